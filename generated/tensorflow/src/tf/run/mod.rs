//! What ops do when they are interpreted, beyond the tensors that `eval` computes.
//!
//! Nothing here shares code with the passes that it checks.

mod algebra;
mod arguments;
mod control_flow;
mod expression;
mod host;
mod iterators;
mod lists;
mod optimizers;
mod placement;
mod printing;
mod programs;
mod quantization;
mod random;
mod replicas;
mod scalars;
mod scatters;
mod shards;
mod tables;
mod variables;

use opsmith::def::{OpDef, ResourceDef};
use opsmith::hooks::Run;
use opsmith::interpret::{Datum, Flow, Formula, Machine, Placement, Residue, Semantics, Stored};
use opsmith::tensor::Bytes;
use opsmith::{Body, Module, Op, Str, Tensor, Type, TypeKind, Value};

use super::{AddN, BROADCASTING, Cast, Empty, Fill, NODE_NAME, POINTWISE, TPUDummyInput, ZerosLike};
use crate::tf_type;
pub(super) use host::{receive, send};
pub(super) use programs::launch;
pub(super) use shards::{partitioned_input, partitioned_output};
pub(super) use variables::open;

/// Implements `Run` for the ops before each `=>`.
macro_rules! meanings {
    ($($($op:ident)|+ => |$this:pat_param, $ir:pat_param, $machine:pat_param| $body:expr;)*) => {$($(
        impl opsmith::hooks::Run for $op {
            fn run(
                self,
                ir: &opsmith::Body,
                machine: &mut opsmith::interpret::Machine<'_>,
            ) -> opsmith::interpret::Flow<Vec<opsmith::interpret::Datum>> {
                let ($this, $ir, $machine) = (self, ir, machine);
                $body
            }
        }
    )+)*};
}
pub(crate) use meanings;

/// Implements `Run` by kernels on objects. Each takes the op, its function, its operands and a seed, and may use `?`.
macro_rules! kernels {
    ($($($op:ident)|+ => |$this:pat_param, $ir:pat_param, $operands:pat_param, $seed:pat_param| $body:expr;)*) => {
        $crate::tf::run::meanings! {$(
            $($op)|+ => |op, ir, machine| machine.apply_to_objects(*op, ir, |operands, $seed| {
                let ($this, $ir) = (op, ir);
                #[allow(irrefutable_let_patterns, reason = "some ops take any number of operands")]
                let $operands = operands else { return None };
                Some($body)
            });
        )*}
    };
}
use kernels;

pub(super) struct TensorFlow;

impl Semantics for TensorFlow {
    fn placements(&self, ir: &Body) -> Vec<(Op, Placement)> {
        placement::of_marked_ops(ir)
    }

    fn contents(&self, ty: Type) -> Option<Type> {
        tf_type::is_handle(ty).then(|| match tf_type::subtypes(ty).as_slice() {
            &[held] => held,
            _ => Type::new(TypeKind::None),
        })
    }

    fn named_variable(&self, op: Op, ir: &Body) -> Option<(Str, Type)> {
        Some((variables::shared_name(op, ir)?, self.contents(op.results(ir).first()?.ty(ir))?))
    }

    fn stored(&self, module: &Module) -> Vec<Stored> {
        arguments::stored(module)
    }

    fn argument_identity(&self, function: &Body, argument: usize) -> Option<Str> {
        arguments::identity(function, argument)
    }

    fn used_element(&self, module: &Module, function: &Body, handle: Value) -> Option<Type> {
        arguments::used_element(module, function, handle)
    }

    fn is_incidental(&self, attribute: &str) -> bool {
        attribute == NODE_NAME.name()
    }

    fn is_pointwise(&self, op: &OpDef) -> bool {
        op.has_trait(&BROADCASTING) || op.has_trait(&POINTWISE)
    }

    fn is_conversion(&self, op: &OpDef) -> bool {
        op == Cast::DEF
    }

    fn is_unordered(&self, resource: &ResourceDef) -> bool {
        resource == &super::RANDOM_GENERATOR || resource == &super::MUST_EXECUTE
    }

    fn residue(&self, term: Formula<'_>) -> Option<Residue> {
        algebra::residue(term)
    }
}

/// Each result is the operand at its position.
pub(crate) fn pass_on(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    Ok(op.operands(ir).iter().zip(op.results(ir)).map(|(&operand, _)| machine.get(operand)).collect())
}

/// Does nothing, and gives empty strings, which is how TensorFlow reports success.
pub(super) fn idle(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    Ok(vec![string(machine, b""); op.results(ir).len()])
}

/// Computes the op on zeros of its operands' shapes, where those are known.
pub(super) fn of_shapes(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    let zeros = |&operand: &opsmith::Value| {
        let element = operand.ty(ir).element().resolved();
        Tensor::filled(element, &machine.shape(&machine.get(operand))?, 0)
    };
    let zeros: Option<Vec<Tensor>> = op.operands(ir).iter().map(zeros).collect();
    match zeros.and_then(|zeros| op.def(ir).behaviors().find_map(|it| it.eval)?(op, ir, &zeros)) {
        Some(results) => Ok(results.into_iter().map(|result| machine.constant(result)).collect()),
        None => machine.apply(op, ir),
    }
}

/// What an equality does with shapes that do not broadcast has no bearing where they do.
pub(super) fn equality(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    let operands = machine.get_all(op.operands(ir));
    let do_broadcast = match (machine.shape(&operands[0]), machine.shape(&operands[1])) {
        (Some(x), Some(y)) => opsmith::tensor::broadcast_dims(&x, &y).is_some(),
        (x, y) => x.or(y).is_some_and(|dims| dims.is_empty()),
    };
    if do_broadcast { Ok(vec![computed(machine, op.def(ir), &operands)?]) } else { machine.apply(op, ir) }
}

impl Run for ZerosLike {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        if !tf_type::is_variant(self.x(ir).ty(ir)) {
            return of_shapes(*self, ir, machine);
        }
        machine.apply_to_objects(*self, ir, |operands, _| operands.iter().map(lists::zeros_like).collect())
    }
}

impl Run for AddN {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        if !tf_type::is_variant(self.sum(ir).ty(ir)) {
            return machine.apply(*self, ir);
        }
        machine.apply_to_objects(*self, ir, |operands, _| {
            Some(vec![operands.iter().try_fold(Default::default(), |sum, next| lists::sum(&sum, next))?])
        })
    }
}

impl Run for Cast {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let [from, to] = [self.x(ir), self.y(ir)].map(|value| value.ty(ir).element().resolved());
        let only_retypes = from == to || from.def().is_some() && from.def() == to.def();
        if only_retypes { pass_on(*self, ir, machine) } else { machine.apply(*self, ir) }
    }
}

/// Zeros are as good as any other contents.
impl Run for Empty {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let zero = scalar(machine, self.output(ir).ty(ir).element(), 0);
        Ok(vec![computed(machine, Fill::DEF, &[machine.get(self.operand(ir, 0)), zero])?])
    }
}

/// What the other replicas add to the first one's value in a broadcast.
impl Run for TPUDummyInput {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let ty = self.output(ir).ty(ir);
        match ty.static_dims().and_then(|dims| Tensor::filled(ty.element(), dims, 0)) {
            Some(zeros) => Ok(vec![machine.constant(zeros)]),
            None => machine.apply(*self, ir),
        }
    }
}

fn string(machine: &mut Machine<'_>, text: &[u8]) -> Datum {
    let tensor = Tensor::new(tf_type::StringType::new().ty(), &[], vec![Bytes::from(text)]);
    tensor.map(|tensor| machine.constant(tensor)).unwrap_or_default()
}

pub(crate) fn scalar(machine: &mut Machine<'_>, element: Type, value: i32) -> Datum {
    Tensor::filled(element, &[], value).map(|tensor| machine.constant(tensor)).unwrap_or_default()
}

/// The only result of an op of this definition, with no attribute set.
fn computed(machine: &mut Machine<'_>, op: &'static OpDef, operands: &[Datum]) -> Flow<Datum> {
    Ok(machine.compute(opsmith::NewOp::of(op), operands)?.pop().unwrap_or_default())
}
