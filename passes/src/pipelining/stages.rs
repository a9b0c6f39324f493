//! The stages of a split step as functions, and how values flow between them.

use opsmith::{Body, Builder, IdMap, IdSet, NewOp, Op, Str, Value};
use opsmith_generated::tf;

use super::Stage;
use super::split::Split;

/// Where a value of one step comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// An argument of the step, by position.
    Argument(usize),
    /// A result of one of its stages, by position.
    Result(Stage, usize),
}

pub(super) struct StageFunction {
    pub body: Body,
    pub inputs: Vec<Source>,
}

pub(super) struct Stages {
    /// By [`Stage`].
    pub functions: Vec<StageFunction>,
    /// What the step returns. `None` for the compilation status, which belongs to no stage.
    pub returned: Vec<Option<Source>>,
}

impl Stages {
    /// Outlines each stage, under its usual name after `prefix`.
    pub fn cut(split: &Split, prefix: &str) -> Self {
        let ir = &split.ir;
        let mut sources: IdMap<Value, Source> =
            ir.args().iter().copied().zip((0..).map(Source::Argument)).collect();
        let function = |stage: Stage| {
            let mut ops = split.ops(stage);
            let is_inside = |op: Op| split.stage(op) == Some(stage);
            let inputs =
                ops.iter().flat_map(|op| op.inputs(ir)).filter(|value| !value.op(ir).is_some_and(is_inside));
            let mut seen = IdSet::default();
            let inputs: Vec<Value> = inputs.filter(|&input| seen.insert(input)).collect();
            let results = ops.iter().flat_map(|op| op.results(ir)).copied();
            let outputs: Vec<Value> = results.filter(|result| !result.users(ir).all(is_inside)).collect();
            for (index, &output) in outputs.iter().enumerate() {
                sources.insert(output, Source::Result(stage, index));
            }

            ops.sort_by_key(|op| op.position(ir));
            if stage != Stage::Host && !ops.is_empty() {
                ops.splice(0..0, split.preamble.iter().copied());
            }
            let body = ir.outline(
                &format!("{prefix}{}", stage.function_name()),
                &ops,
                &inputs,
                &outputs,
                ir.root().loc(ir),
            );
            let source =
                |&input: &Value| *sources.get(input).expect("the order of the stages has been checked");
            StageFunction { body, inputs: inputs.iter().map(source).collect() }
        };
        let functions = Stage::ALL.into_iter().map(function).collect();
        Self { functions, returned: ir.returned().iter().map(|&value| sources.get(value).copied()).collect() }
    }

    pub fn of(&self, stage: Stage) -> &StageFunction {
        &self.functions[stage as usize]
    }
}

/// Calls `callee`, and returns the call's results.
pub(super) fn call(builder: &mut Builder<'_>, callee: &Body, args: Vec<Value>) -> Vec<Value> {
    let types = callee.result_types().iter().copied();
    let call: NewOp<_> = tf::StatefulPartitionedCall::new(args, callee.name(), "", "", "", types);
    builder.add(call).results(builder).to_vec()
}

/// Makes all that a function runs on the TPU one computation called `name`.
pub(super) fn name_computation(ir: &mut Body, name: Str) {
    ir.edit_attrs(ir.walk().collect::<Vec<Op>>(), |attrs| {
        for key in [tf::REPLICATION_INFO, tf::TPU_COMPILATION_STATUS] {
            if attrs.has(key) {
                attrs.set(key, name);
            }
        }
    });
}
