//! Reading and assigning variables, be they whole or in shards.

use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::{Body, NewOp, Op, Str, Type};

use super::shards::Layout;
use super::{computed, meanings, scalar};
use crate::tf::*;

/// The name that TensorFlow gives a variable which is new each time.
const ANONYMOUS: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

/// What a variable is known by outside the run, unless it is anonymous.
pub(super) fn shared_name(op: VarHandleOp, ir: &Body) -> Option<Str> {
    match (op.container(ir).as_str(), op.shared_name(ir)) {
        (_, name) if name.is_empty() || name == ANONYMOUS => None,
        ("", name) => Some(name),
        (container, name) => Some(format!("{container}/{name}").into()),
    }
}

pub(super) fn read(machine: &mut Machine<'_>, handle: &Datum, ty: Type) -> Flow<Datum> {
    let Some((layout, handles)) = Layout::of_group(handle) else { return machine.read(handle, ty) };
    let shards = handles.iter().map(|shard| read(machine, shard, Type::unranked(ty.element())));
    let shards: Vec<Datum> = shards.collect::<Flow<_>>()?;
    layout.assemble(machine, &shards)
}

pub(super) fn write(machine: &mut Machine<'_>, handle: &Datum, value: &Datum) -> Flow {
    let Some((layout, handles)) = Layout::of_group(handle) else { return machine.write(handle, value) };
    let shards = layout.split(machine, value, handles.len())?;
    handles.iter().zip(&shards).try_for_each(|(handle, shard)| write(machine, handle, shard))
}

/// What the first operand's variable holds, taken to have the elements of `like`.
fn held(op: Op, ir: &Body, machine: &mut Machine<'_>, like: Type) -> Flow<Datum> {
    read(machine, &machine.get(op.operand(ir, 0)), Type::unranked(like.element()))
}

/// Assigns the variable what `scatter` makes of it, of one index a row, and of the updates.
fn scatter(
    op: Op,
    ir: &Body,
    machine: &mut Machine<'_>,
    scatter: &'static opsmith::def::OpDef,
) -> Flow<Vec<Datum>> {
    let (indices, updates) = (op.operand(ir, 1), op.operand(ir, 2));
    let (old, last_axis) =
        (held(op, ir, machine, updates.ty(ir))?, scalar(machine, indices.ty(ir).element(), -1));
    let rows = computed(machine, ExpandDims::DEF, &[machine.get(indices), last_axis])?;
    let new = computed(machine, scatter, &[old, rows, machine.get(updates)])?;
    write(machine, &machine.get(op.operand(ir, 0)), &new).map(|()| Vec::new())
}

meanings! {
    VarHandleOp => |op, ir, machine| Ok(vec![match shared_name(op, ir) {
        Some(name) => machine.variable(name),
        None => machine.local_variable()?,
    }]);
    MlirLocalVarOp => |_, _, machine| Ok(vec![machine.local_variable()?]);
    ReadVariableOp => |op, ir, machine| Ok(vec![read(machine, &machine.get(op.resource(ir)), op.value(ir).ty(ir))?]);
    AssignVariableOp => |op, ir, machine| {
        write(machine, &machine.get(op.resource(ir)), &machine.get(op.value(ir))).map(|()| Vec::new())
    };
    VarIsInitializedOp => |_, _, machine| Ok(vec![scalar(machine, Type::int(1), 1)]);
    VariableShape => |op, ir, machine| {
        let ty = crate::tf_type::subtypes(op.input(ir).ty(ir)).first().copied();
        let value = read(machine, &machine.get(op.input(ir)), ty.unwrap_or(Type::new(opsmith::TypeKind::None)))?;
        let element = op.output(ir).ty(ir).element();
        match machine.shape(&value).and_then(|dims| opsmith::Tensor::vector(element, &dims)) {
            Some(dims) => Ok(vec![machine.constant(dims)]),
            None => machine.compute(NewOp::of(Shape::DEF).with_type(Type::unranked(element)), &[value]),
        }
    };
    ResourceGather => |op, ir, machine| {
        let (whole, batch_dims) = (held(*op, ir, machine, op.output(ir).ty(ir))?, op.batch_dims(ir));
        let operands = [whole, machine.get(op.indices(ir)), scalar(machine, Type::int(64), batch_dims as i32)];
        machine.compute(NewOp::of(GatherV2::DEF).with(GatherV2::BATCH_DIMS, batch_dims), &operands)
    };
    ResourceScatterAdd => |op, ir, machine| scatter(*op, ir, machine, TensorScatterAdd::DEF);
    ResourceScatterSub => |op, ir, machine| scatter(*op, ir, machine, TensorScatterSub::DEF);
    ResourceScatterUpdate => |op, ir, machine| scatter(*op, ir, machine, TensorScatterUpdate::DEF);
}
