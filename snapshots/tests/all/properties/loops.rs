//! Training loops with stage marks, whose values are swapped, repeated or left as they are.

use super::{Choices, Lines, Value, declared, returning, system, types};

const INT: &str = "tensor<i32>";
const REAL: &str = "tensor<f32>";
const TABLE: &str = "tensor<!tf_type.resource<tensor<f32>>>";
const ITERATOR: &str = "tensor<!tf_type.resource>";
const TPU: &str = "_replication_info = \"c\", _xla_compile_device_type = \"TPU\"";

pub fn program(choices: &mut Choices) -> String {
    let replicas = 1 + choices.below(4);
    let carried = (0..1 + choices.below(4)).map(|_| REAL);
    let all = [INT, INT, TABLE, TABLE, ITERATOR].into_iter().chain(carried);
    let state: Vec<Value> = all.enumerate().map(|(at, ty)| (format!("%a{at}"), ty)).collect();
    let (module, metadata) = system(replicas, 1);

    let mut main = Lines::default();
    let same =
        |value: &Value| if value.1 == REAL && choices.one_in(4) { state[5].clone() } else { value.clone() };
    let initial: Vec<Value> = state.iter().map(same).collect();
    let result_types: Vec<&str> = state.iter().map(|(_, ty)| *ty).collect();
    let attrs = "body = @body, cond = @cond, is_stateless = false";
    let mut results = main.op("While", &initial.iter().collect::<Vec<_>>(), attrs, &result_types);
    results.retain(|(_, ty)| [INT, REAL].contains(ty) && !choices.one_in(5));

    let (arguments, state_types) = (declared(&state), types(&state));
    let entry_arguments =
        arguments.replace(TABLE, &format!("{TABLE} {{tf._composite_device = \"/device:COMPOSITE:0\"}}"));
    format!(
        "module attributes {{{module}}} {{\n\
         func.func @main({entry_arguments}) -> ({}) {{\n{}{}}}\n\
         func.func private @cond({arguments}) -> tensor<i1> {{\n  \
         %go = \"tf.Less\"(%a0, %a1) : ({INT}, {INT}) -> tensor<i1>\n  return %go : tensor<i1>\n}}\n\
         func.func private @body({arguments}) -> ({state_types}) {{\n{}}}\n}}\n",
        types(&results),
        main.text,
        returning(&results),
        body(choices, &state, replicas, &metadata),
    )
}

fn body(choices: &mut Choices, state: &[Value], replicas: usize, metadata: &str) -> String {
    let mut lines = Lines::default();
    lines.op("TPUReplicateMetadata", &[], &format!("{TPU}, {metadata}"), &[]);
    lines.op("TPUCompilationResult", &[], "_tpu_compilation_status = \"c\"", &["tensor<!tf_type.string>"]);
    let [table, weights] =
        [2, 3].map(|at| lines.value("TPUReplicatedInput", &[&state[at]], "is_packed = true", TABLE));
    let one = lines.value("Const", &[], "value = dense<1> : tensor<i32>", INT);
    let next = lines.value("AddV2", &[&state[0], &one], "", INT);

    let mut on_host = state[5..].to_vec();
    for _ in 0..choices.below(4) {
        let value = match choices.below(4) {
            0 => lines.arithmetic(choices, &on_host, ""),
            1 => lines.value("Cast", &[&state[0]], "", REAL),
            2 => lines.value("Cast", &[&next], "", REAL),
            _ => lines.value("IteratorGetNext", &[&state[4]], "", REAL),
        };
        on_host.push(value);
    }
    if choices.one_in(6) {
        lines.print(&choices.pick(&on_host), "");
    }

    let (mut on_tpu, mut outputs) = (Vec::new(), Vec::new());
    for (stage, variable) in [("forward", &table), ("", &weights), ("backward", &table)] {
        let mark = if stage.is_empty() {
            TPU.to_owned()
        } else {
            format!("{TPU}, _embedding_pipelining = \"{stage}\"")
        };
        on_tpu.push(lines.value("ReadVariableOp", &[variable], &mark, REAL));
        for _ in 0..choices.below(3) {
            let each: Vec<Value> = (0..replicas).map(|_| choices.pick(&on_host)).collect();
            on_tpu.push(match choices.one_in(3) {
                true => lines.value("Identity", &[&each[0]], &mark, REAL),
                false => lines.value("TPUReplicatedInput", &each.iter().collect::<Vec<_>>(), "", REAL),
            });
        }
        for _ in 0..=choices.below(3) {
            // An op without a stage mark joins the stage that needs it.
            let mark = if choices.one_in(6) { TPU } else { &mark };
            on_tpu.push(lines.arithmetic(choices, &on_tpu, mark));
        }
        let last = on_tpu[on_tpu.len() - 1].clone();
        if stage != "forward" {
            let mixed = lines.value("Sub", &[&last, &choices.pick(&on_tpu)], &mark, REAL);
            lines.op("AssignVariableOp", &[variable, &mixed], &mark, &[]);
        }
        if choices.one_in(if stage.is_empty() { 2 } else { 6 }) {
            outputs.extend(lines.op("TPUReplicatedOutput", &[&last], "", &vec![REAL; replicas]));
        }
    }
    if !outputs.is_empty() && choices.one_in(5) {
        outputs.push(lines.arithmetic(choices, &[&outputs[..], &on_host].concat(), ""));
    }

    let mut next_value = |own: &Value| match choices.below(4) {
        0 => own.clone(),
        3 if !outputs.is_empty() => choices.pick(&outputs),
        _ => choices.pick(&on_host),
    };
    let returned: Vec<Value> = [next]
        .into_iter()
        .chain(state[1..5].iter().cloned())
        .chain(state[5..].iter().map(&mut next_value))
        .collect();
    lines.text + &returning(&returned)
}
