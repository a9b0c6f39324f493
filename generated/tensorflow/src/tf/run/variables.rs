//! Reading and assigning variables, be they whole or in shards.

use opsmith::def::OpDef;
use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::{Body, NewOp, Op, Str, Type};

use super::scatters::require_slices;
use super::shards::Layout;
use super::{computed, meanings, scalar};
use crate::tf::*;

/// The name that TensorFlow gives a variable which is new each time.
const ANONYMOUS: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

/// The ops that open a resource by its `shared_name`.
const OPENERS: [&OpDef; 8] = [
    VarHandleOp::DEF,
    HashTable::DEF,
    HashTableV2::DEF,
    MutableHashTableV2::DEF,
    MutableHashTableOfTensorsV2::DEF,
    MutableDenseHashTableV2::DEF,
    IteratorV2::DEF,
    SummaryWriter::DEF,
];

/// What the op's resource is known by outside the run, unless it is anonymous.
///
/// That is its `shared_name`, and then `@` and its container if the name alone could mean something else.
pub(super) fn shared_name(op: Op, ir: &Body) -> Option<Str> {
    if !OPENERS.contains(&op.def(ir)) {
        return None;
    }
    let name = op.get(ir, VarHandleOp::SHARED_NAME).filter(|name| !name.is_empty() && *name != ANONYMOUS)?;
    let container = op.get(ir, VarHandleOp::CONTAINER).unwrap_or_default();
    let is_position = ["arg", "result"].contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()))
        && name.ends_with(|c: char| c.is_ascii_digit());
    let is_plain = container.is_empty() && !is_position && !name.contains('@');
    Some(if is_plain { name } else { format!("{name}@{container}").into() })
}

/// Gives the handle of the resource that the op names, or of a new one.
pub(in crate::tf) fn open(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    Ok(vec![match shared_name(op, ir) {
        Some(name) => machine.variable(name),
        None if op.is::<VarHandleOp>(ir) || machine.is_numeric() && !op.is::<IteratorV2>(ir) => {
            machine.local_variable()?
        }
        // It lasts as long as the op's kernel does, so what it holds at the start is unknown.
        None => return machine.apply(op, ir),
    }])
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
fn scatter(op: Op, ir: &Body, machine: &mut Machine<'_>, scatter: &'static OpDef) -> Flow<Vec<Datum>> {
    let (indices, updates) = (op.operand(ir, 1), op.operand(ir, 2));
    let (old, last_axis) =
        (held(op, ir, machine, updates.ty(ir))?, scalar(machine, indices.ty(ir).element(), -1));
    let rows = computed(machine, ExpandDims::DEF, &[machine.get(indices), last_axis])?;
    let new = computed(machine, scatter, &[old, rows, machine.get(updates)])?;
    write(machine, &machine.get(op.operand(ir, 0)), &new).map(|()| Vec::new())
}

/// Assigns the variable what `new`, with the op's attributes, makes of it and of the op's other operands.
fn update_by(op: Op, ir: &Body, machine: &mut Machine<'_>, new: NewOp) -> Flow<Vec<Datum>> {
    let mut operands = machine.get_all(op.operands(ir));
    let updates = op.operand(ir, operands.len() - 1);
    let handle = std::mem::replace(&mut operands[0], held(op, ir, machine, updates.ty(ir))?);
    let attrs = op.attrs(ir).iter().filter(|(name, _)| *name != ResourceScatterNdAdd::USE_LOCKING.name());
    let updated = machine.compute(new.with_attrs(attrs), &operands)?.remove(0);
    write(machine, &handle, &updated).map(|()| Vec::new())
}

meanings! {
    VarHandleOp => |op, ir, machine| open(*op, ir, machine);
    DestroyResourceOp => |op, ir, machine| {
        if machine.is_local(&machine.get(op.resource(ir))) { Ok(Vec::new()) } else { machine.apply(*op, ir) }
    };
    MlirLocalVarOp => |_, _, machine| Ok(vec![machine.local_variable()?]);
    ReadVariableOp => |op, ir, machine| Ok(vec![read(machine, &machine.get(op.resource(ir)), op.value(ir).ty(ir))?]);
    AssignVariableOp => |op, ir, machine| {
        write(machine, &machine.get(op.resource(ir)), &machine.get(op.value(ir))).map(|()| Vec::new())
    };
    VarIsInitializedOp => |op, ir, machine| {
        let is_assigned = !machine.is_unassigned(&machine.get(op.resource(ir)));
        Ok(vec![scalar(machine, Type::int(1), is_assigned.into())])
    };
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
    ResourceScatterMin => |op, ir, machine| scatter(*op, ir, machine, TensorScatterMin::DEF);
    ResourceScatterMax => |op, ir, machine| scatter(*op, ir, machine, TensorScatterMax::DEF);
    ResourceScatterNdAdd => |op, ir, machine| {
        require_slices(*op, ir, machine)?;
        update_by(*op, ir, machine, NewOp::of(TensorScatterAdd::DEF))
    };
    ResourceScatterNdSub => |op, ir, machine| update_by(*op, ir, machine, NewOp::of(TensorScatterSub::DEF));
    ResourceScatterNdUpdate => |op, ir, machine| {
        require_slices(*op, ir, machine)?;
        update_by(*op, ir, machine, NewOp::of(TensorScatterUpdate::DEF))
    };
    ResourceStridedSliceAssign => |op, ir, machine| {
        update_by(*op, ir, machine, NewOp::of(TensorStridedSliceUpdate::DEF))
    };
    ResourceGatherNd => |op, ir, machine| {
        let whole = held(*op, ir, machine, op.output(ir).ty(ir))?;
        Ok(vec![computed(machine, GatherNd::DEF, &[whole, machine.get(op.indices(ir))])?])
    };
    ResourceScatterUpdate => |op, ir, machine| scatter(*op, ir, machine, TensorScatterUpdate::DEF);
}
