//! `--explain` and `--print-changed` on real models.

use std::fs;

use super::{CLUSTER, model, opsmith};

fn messages(name: &str, flags: &[&str]) -> String {
    let (code, _, messages) = opsmith(&[&["opt", &model(name)], flags].concat());
    assert_eq!(code, 0, "{messages}");
    messages
}

/// The reasons under which an explanation lists a line.
fn reasons_for(explanation: &str, line: usize) -> Vec<&str> {
    let groups = explanation.split("\n  … ").filter(|group| group.contains(&format!("    line {line} ")));
    groups.map(|group| group.lines().next().unwrap()).collect()
}

#[test]
fn each_op_of_a_pipelined_step_has_a_stage_and_a_reason() {
    let explanation = messages("tiny_pipelined_1", &[CLUSTER, "--explain"]);
    assert!(explanation.contains("is pipelined, because"));
    assert!(explanation.contains("feeds tf.TPUReplicatedInput:34 → tf.Identity:35 → tf.GatherV2:42"));
    // The lines of the ops that reach the pass.
    let flags = [
        "-tf-executor-graph-pruning=ops-to-preserve=tf.TPUReplicateMetadata,tf.TPUCompilationResult",
        "-tf-executor-to-functional-conversion",
    ];
    let input = fs::read_to_string(model("tiny_pipelined_1")).unwrap();
    let (_, pruned, _) = opsmith(&[&["opt", &model("tiny_pipelined_1")], &flags[..]].concat());
    let step = |text: &str| {
        text.split("func.func private @while_body")
            .nth(1)
            .unwrap()
            .split("func.func")
            .next()
            .unwrap()
            .to_owned()
    };
    let is_staged =
        |line: &usize| reasons_for(&explanation, *line).iter().any(|reason| reason.starts_with("is in "));
    let staged = (1..=input.lines().count()).filter(is_staged).count();
    assert_eq!(staged, step(&pruned).lines().filter(|line| line.contains("\"tf.")).count());
}

#[test]
fn each_host_op_has_a_reason() {
    let (_, output, explanation) = opsmith(&["opt", &model("summaries_outside"), CLUSTER, "--explain"]);
    let (mut launch_indent, mut host_ops) = (None, 0);
    for line in output.lines() {
        let indent = line.len() - line.trim_start().len();
        launch_indent = launch_indent.filter(|&outer| indent > outer);
        let op = line
            .split('"')
            .nth(1)
            .filter(|op| op.starts_with("tf.") && !op.starts_with("tf._") && *op != "tf.Yield");
        if let Some(op) = op.filter(|_| launch_indent.is_some()) {
            host_ops += 1;
            assert!(explanation.lines().any(|row| row.split_whitespace().nth(2) == Some(op)), "{op}");
        }
        launch_indent = launch_indent.or(line.contains("\"tf_device.launch\"").then_some(indent));
    }
    assert_eq!(host_ops, 15);
    assert!(reasons_for(&explanation, 132)[1].contains("the device both feeds it and waits for its result"));
}

#[test]
fn a_fall_back_to_sequencing_names_its_switch() {
    let functional =
        ["-tf-canonicalize-compile-and-replicate-attributes", "-tf-executor-to-functional-conversion"];
    let off = [
        "-tf-embedding-pipelining=tf_xla_disable_full_embedding_pipelining",
        "-tf-embedding-sequencing",
        "--explain=While",
    ];
    let explanation = messages("tiny_pipelined_1", &[&functional[..], &off].concat());
    assert!(
        explanation
            .contains("falls back to sequencing, because `tf_xla_disable_full_embedding_pipelining` is set")
    );
    assert!(explanation.contains("`tf.While` is sequenced"));
}

#[test]
fn a_large_model_is_explained_in_brief_unless_more_is_asked_for() {
    let rows = |flag: &str| messages("transformer_spmd", &[CLUSTER, flag]).matches("    line ").count();
    assert!(rows("--explain") < 20);
    // 105 inputs and 104 outputs.
    assert_eq!(rows("--explain=all"), 209);
    let narrowed = messages("transformer_spmd", &[CLUSTER, "--explain=gatherv2"]);
    assert!(narrowed.contains("\"gatherv2\", tensor<8192x256xf32>: split 2×1 over cores 0, 1"), "{narrowed}");
    assert!(!narrowed.contains("layer_0"));
}

#[test]
fn an_explanation_with_nothing_in_it_says_so() {
    assert!(
        messages("tiny_pipelined_1", &["--explain"])
            .starts_with("No pass of this run has anything to explain")
    );
    assert!(
        messages("tiny_pipelined_1", &[CLUSTER, "--explain=tf.Matmul"])
            .contains("the nearest op is `tf.MatMul`")
    );
}

#[test]
fn watching_a_run_leaves_its_output_as_it_is() {
    for name in ["tiny_pipelined_1", "summaries_outside"] {
        let output = |flags: &[&str]| opsmith(&[&["opt", &model(name), CLUSTER], flags].concat()).1;
        assert!(output(&[]) == output(&["--explain", "--print-changed"]), "{name}");
    }
}

#[test]
fn changes_are_printed_for_the_passes_that_made_them() {
    let log = messages("summaries_outside", &[CLUSTER, "--print-changed"]);
    let row = |flag: &str| {
        log.lines()
            .find(|line| line.ends_with(&format!("  {flag}")))
            .unwrap()
            .split_whitespace()
            .skip(1)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert!(!log.contains("Changed by -tf-embedding-pipelining"));
    assert_eq!(row("-tf-embedding-pipelining"), "236 unchanged -tf-embedding-pipelining");
    // It wraps four ops, and renumbers a hundred values.
    assert_eq!(row("-tf-device-attribute-to-launch"), "234 +8 +16 -4 -tf-device-attribute-to-launch");
    assert!(log.lines().all(|line| line.len() < 270));

    let log = messages("summaries_outside", &[CLUSTER, "--print-changed=tf-device-attribute-to-launch"]);
    assert_eq!(log.matches("Changed by").count(), 1);
}
