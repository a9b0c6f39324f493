//! Each limit of `docs/limits.md` on passes, and small inputs that describe something huge.

use std::fmt::Write;

use opsmith::Registry;
use opsmith::limits::MAX_NESTING;
use opsmith::testing::transcript;
use opsmith_passes::LIBRARIES;

pub(crate) const PIPELINES: [&str; 4] = [
    "-tf-replicated-clustering-bridge-v2 -tfrt-lower-cluster-to-runtime-ops-tpu -tf-dialect-to-executor-v2",
    "-tf-non-replicated-clustering-bridge-v2 -tfrt-lower-cluster-to-runtime-ops-non-tpu",
    "-tfrt-lower-cluster-to-runtime-ops-tpu",
    "-tf-dialect-to-executor-v2",
];

fn opt(flags: &str, source: &str) -> String {
    transcript(&Registry::new(LIBRARIES), flags, "in.mlir", source.as_bytes())
}

#[track_caller]
fn assert_refused(flags: &str, source: &str, words: &str) {
    let all = opt(flags, source);
    let error = all.lines().find(|line| line.starts_with("error")).unwrap_or("no error");
    assert!(error.contains(words), "{flags}: {error}");
}

fn module(functions: &str) -> String {
    let devices =
        ["CPU:0", "TPU_SYSTEM:0", "TPU:0"].map(|device| format!("/job:w/replica:0/task:0/device:{device}"));
    format!(
        "module attributes {{tf.devices = {devices:?}, tf.versions = {{producer = 2000 : i32}}}} {{\n{functions}}}"
    )
}

/// `@main` and `levels` more functions. Each holds `body`, in which `@next` is the one after it.
fn call_chain(levels: usize, body: &str, last: &str) -> String {
    let mut text = String::new();
    for level in 0..=levels {
        let name = if level == 0 { "@main".to_owned() } else { format!("private @f{level}") };
        let body = if level == levels { last } else { body }.replace("@next", &format!("@f{}", level + 1));
        writeln!(text, "func.func {name}() {{\n{body}\nreturn\n}}").unwrap();
    }
    module(&text)
}

const CALL: &str = "func.call @next() : () -> ()\n";
const EFFECT: &str = r#""tf.Effect"() : () -> ()"#;

#[test]
fn a_call_graph_that_doubles_is_refused_or_left_alone() {
    let doubling = call_chain(70, &CALL.repeat(2), EFFECT);
    assert_refused("-inline", &doubling, "more than 4000000 ops");
    for pipeline in &PIPELINES[..2] {
        assert_refused(pipeline, &doubling, "limit of 100000 functions");
    }
    for pipeline in &PIPELINES[2..] {
        assert_eq!(opt(pipeline, &doubling).matches("func.func").count(), 71);
    }
}

#[test]
fn few_copies_of_a_large_function_are_refused() {
    let wide = call_chain(14, &CALL.repeat(2), &format!("{EFFECT}\n").repeat(700));
    assert_refused("-tf-guarantee-all-funcs-one-use", &wide, "10000000 ops");
}

#[test]
fn conditionals_that_become_calls_count_as_calls() {
    let taken = r#""tf.If"(%yes) {then_branch = @next, else_branch = @next, is_stateless = false} : (tensor<i1>) -> ()"#;
    let body = format!(
        "%yes = \"tf.Const\"() {{value = dense<true> : tensor<i1>}} : () -> tensor<i1>\n{taken}\n{taken}"
    );
    let effect = r#""tf.NoOp"() : () -> ()"#;
    assert_refused("-inline", &call_chain(70, &body, effect), "more than 4000000 ops");
}

#[test]
fn inlining_does_not_nest_past_the_limit() {
    let nested =
        "\"tf_device.cluster\"() ({\n".repeat(64) + CALL + &"tf_device.return\n}) : () -> ()\n".repeat(64);
    assert_refused("-inline", &call_chain(MAX_NESTING / 64 + 1, &nested, EFFECT), "limit of 4096 levels");
}

#[test]
fn recursion_is_refused_or_left_alone() {
    let recursive = call_chain(2, &CALL.repeat(2), "func.call @f1() : () -> ()");
    for pipeline in &PIPELINES[..2] {
        assert_refused(pipeline, &recursive, "recursive");
    }
    for flags in ["-inline", PIPELINES[2], PIPELINES[3]] {
        assert!(opt(flags, &recursive).contains("call @f1()"), "{flags}");
    }
}

fn cluster(replicas: u64, cores: u64, ops: &str) -> String {
    let ops = ops.replace("TPU", r#"_tpu_replicate = "c""#);
    module(&format!(
        r#"func.func @main() -> tensor<*xf32> {{
          "tf.TPUReplicateMetadata"() {{_tpu_replicate = "c", num_replicas = {replicas}, num_cores_per_replica = {cores},
            topology = "", device_assignment = [], step_marker_location = "", use_spmd_for_xla_partitioning = false}} : () -> ()
          {ops}
          return %result : tensor<*xf32>
        }}"#
    ))
}

/// A splat of the shape `dims`, added to itself and summed.
fn splat_ops(dims: &str) -> String {
    format!(
        r#"%splat = "tf.Const"() {{TPU, value = dense<1.5> : tensor<{dims}xf32>}} : () -> tensor<{dims}xf32>
        %zero = "tf.Const"() {{TPU, value = dense<0> : tensor<i32>}} : () -> tensor<i32>
        %twice = "tf.AddV2"(%splat, %splat) {{TPU}} : (tensor<{dims}xf32>, tensor<{dims}xf32>) -> tensor<*xf32>
        %result = "tf.Cumsum"(%twice, %zero) {{TPU}} : (tensor<*xf32>, tensor<i32>) -> tensor<*xf32>"#
    )
}

#[test]
fn replicas_and_cores_are_limited() {
    assert_refused(PIPELINES[0], &cluster(65_537, 1, &splat_ops("2")), "from 1 to 65536");
    assert_refused(PIPELINES[0], &cluster(1, 65_537, &splat_ops("2")), "from 1 to 65536");
    assert_refused("", &replicate(65_537, 1), "65536");
}

fn replicate(replicas: u32, ops: usize) -> String {
    let ops = format!("{EFFECT}\n").repeat(ops);
    module(&format!(
        "func.func @main() {{\ntf_device.replicate {{n = {replicas} : i32}} {{\n{ops}}}\nreturn\n}}"
    ))
}

#[test]
fn the_copies_for_replicas_are_limited() {
    assert_refused(PIPELINES[3], &replicate(65_536, 100), "limit of 4000000");
}

#[test]
fn a_huge_splat_stays_short_through_every_pipeline() {
    for (pipeline, dims) in
        PIPELINES.iter().flat_map(|flags| [(flags, "4000x4000"), (flags, "2147483647x2147483647")])
    {
        let output = opt(pipeline, &cluster(1, 1, &splat_ops(dims)));
        assert!(
            output.starts_with("module") && output.contains("tf.Cumsum") && output.len() < 10_000,
            "{pipeline}: {output:.2000}"
        );
    }
}

#[test]
fn folding_stops_at_its_limits() {
    let is_folded = |op: &str, operands: &[(&str, &str)], result: &str| {
        let (mut text, mut names, mut types) = (String::new(), Vec::new(), Vec::new());
        for (at, (value, ty)) in operands.iter().enumerate() {
            let ty = format!("tensor<{ty}>");
            writeln!(text, "%{at} = \"tf.Const\"() {{value = dense<{value}> : {ty}}} : () -> {ty}").unwrap();
            names.push(format!("%{at}"));
            types.push(ty);
        }
        let (names, types) = (names.join(", "), types.join(", "));
        let output = opt(
            "-canonicalize",
            &format!(
                "func.func @f() -> tensor<{result}> {{\n{text}%r = \"{op}\"({names}) : ({types}) -> tensor<{result}>\nreturn %r : tensor<{result}>\n}}"
            ),
        );
        assert!(output.starts_with("module"), "{output}");
        !output.contains(op)
    };
    let negated = |ty: &str| is_folded("tf.Neg", &[("2.0", ty)], ty);
    assert!(negated("33554432xf32") && !negated("33554433xf32"));
    let tiled = |times: usize| {
        is_folded(
            "tf.Tile",
            &[("[1, 2]", "2xi32"), (&times.to_string(), "1xi32")],
            &format!("{}xi32", 2 * times),
        )
    };
    assert!(tiled(1024) && !tiled(1025));
    let range =
        |end: &str| is_folded("tf.Range", &[("0", "i32"), (end, "i32"), ("1", "i32")], &format!("{end}xi32"));
    assert!(range("4096") && !range("1048577"));
}

#[test]
fn aliases_that_are_written_out_are_limited() {
    let doubling = |first: &str, next: &str, levels: usize| {
        let line = |n: usize| format!("#a{} = {}\n", n + 1, next.replace("#a", &format!("#a{n}")));
        format!("#a0 = {first}\n{}", (0..levels).map(line).collect::<String>())
    };
    let arrays = |levels| doubling("0", "[#a, #a]", levels);
    assert_refused("", &arrays(64), "limit of 64 MiB");
    assert_refused(
        "",
        &(arrays(20) + &"\"tf.NoOp\"() {a = #a20} : () -> ()\n".repeat(99)),
        "limit of 256 MiB",
    );
    let locations = doubling("loc(\"x\")", "loc(callsite(#a at #a))", 80);
    assert_refused("", &format!("{locations}module attributes {{t.a = #a80}} {{}}"), "limit of 256 MiB");
    assert!(opt("--mlir-print-debuginfo", &format!("{locations}module {{}} loc(#a80)")).contains("#loc80 ="));
    assert_refused("", "#a = [#a]", "is not defined");
    assert_refused("", "module {} loc(#a)\n#a = loc(\"x\"(#a))", "in terms of itself");
}

#[test]
fn counts_and_integers_in_text_are_limited() {
    let switch = "func.func @f(%x: tensor<f32>, %i: tensor<i32>) { tf_executor.graph {
        tf_executor._SwitchN %x, %i of 4194305 : tensor<f32> } return }";
    assert_refused("", switch, "4194304 results");
    let number = format!("module attributes {{t.a = 0x1{} : i256}} {{}}", "0".repeat(32));
    assert_refused("", &number, "out of range");
    let pipeline = "builtin.module(".repeat(66) + &")".repeat(66);
    let error = opsmith::pass::Pipeline::default().add_text(&pipeline, &Registry::new(&[])).unwrap_err();
    assert!(error.to_string().contains("64"), "{error}");
}
