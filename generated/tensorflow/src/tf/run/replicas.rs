//! Values entering and leaving replicas, and passing between them.

use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::{Body, IndexMap, Op, Type, Value};

use super::shards::{joined, parted};
use super::{computed, meanings, scalar};
use crate::tf::*;

meanings! {
    TPUReplicatedInput => |op, ir, machine| {
        let inputs = machine.get_all(op.inputs(ir));
        if op.is_packed(ir) {
            inputs.iter().for_each(|input| machine.pack(input));
        }
        // Each replica takes the first's view of its input, which is the host's.
        Ok(vec![Datum::per_replica(&inputs.iter().map(|input| input.of_replica(0)).collect::<Vec<Datum>>())])
    };
    TPUReplicatedOutput => |op, ir, machine| {
        let value = machine.get(op.input(ir));
        Ok((0..op.outputs(ir).len()).map(|replica| value.of_replica(replica)).collect())
    };
    XlaReplicaId => |_, _, machine| {
        let ids: Vec<Datum> = (0..machine.replicas()).map(|id| scalar(machine, Type::int(32), id as i32)).collect();
        Ok(vec![Datum::per_replica(&ids)])
    };
    CrossReplicaSum => |op, ir, machine| all_reduce(*op, ir, machine, XlaReduceOp::Add);
    XlaAllReduce => |op, ir, machine| all_reduce(*op, ir, machine, op.reduce_op(ir));
    XlaReduceScatter => |op, ir, machine| {
        let axis = machine.tensor(&machine.get(op.scatter_dimension(ir))).and_then(|axis| axis.int());
        let Some(axis) = axis else { return machine.apply(*op, ir) };
        within_groups(*op, ir, machine, &|machine, values| {
            let whole = merged(machine, &values, op.reduce_op(ir), op.input(ir).ty(ir))?;
            parted(machine, &whole, axis, values.len())
        })
    };
    CollectiveReduceV2 => |op, ir, machine| collective_reduce(op, ir, machine);
    AllToAll => |op, ir, machine| within_groups(*op, ir, machine, &|machine, values| {
        if values.len() as i64 != op.split_count(ir) {
            return Err(op.error(ir, "has a group whose size is not its `split_count`").into());
        }
        let blocks = values.iter().map(|value| parted(machine, value, op.split_dimension(ir), values.len()));
        let blocks: Vec<Vec<Datum>> = blocks.collect::<Flow<_>>()?;
        let received = |to: usize| blocks.iter().map(|from| from[to].clone()).collect::<Vec<Datum>>();
        (0..values.len()).map(|to| joined(machine, &received(to), op.concat_dimension(ir))).collect()
    });
    CollectivePermute => |op, ir, machine| {
        let is_table = op.operand(ir, 1).ty(ir).dims().is_none_or(|dims| matches!(dims, &[_, size] if size == 2 || size < 0));
        let Some(pairs) = replica_lists(*op, ir, machine).filter(|_| is_table) else { return machine.apply(*op, ir) };
        let value = machine.gather(&machine.get(op.input(ir)))?;
        let mut received = vec![computed(machine, ZerosLike::DEF, std::slice::from_ref(&value))?; machine.replicas()];
        for pair in pairs {
            if let [from, to] = pair[..] {
                received[to] = value.of_replica(from);
            }
        }
        Ok(vec![Datum::per_replica(&received)])
    };
}

/// The values of a group, which are of type `ty`, combined into one.
fn merged(machine: &mut Machine<'_>, values: &[Datum], how: XlaReduceOp, ty: Type) -> Flow<Datum> {
    let by = match how {
        XlaReduceOp::Add => return computed(machine, AddN::DEF, values),
        XlaReduceOp::Mean => {
            let sum = computed(machine, AddN::DEF, values)?;
            return shared_out(machine, sum, values.len(), ty);
        }
        XlaReduceOp::Mul => Mul::DEF,
        XlaReduceOp::Min => Minimum::DEF,
        XlaReduceOp::Max => Maximum::DEF,
    };
    let combined = |so_far: Datum, next: &Datum| computed(machine, by, &[so_far, next.clone()]);
    values[1..].iter().try_fold(values[0].clone(), combined)
}

fn shared_out(machine: &mut Machine<'_>, whole: Datum, count: usize, ty: Type) -> Flow<Datum> {
    let count = scalar(machine, ty.element(), count as i32);
    computed(machine, Div::DEF, &[whole, count])
}

fn all_reduce(op: Op, ir: &Body, machine: &mut Machine<'_>, how: XlaReduceOp) -> Flow<Vec<Datum>> {
    within_groups(op, ir, machine, &|machine, values| {
        Ok(vec![merged(machine, &values, how, op.operand(ir, 0).ty(ir))?; values.len()])
    })
}

/// A group is the replicas that have one key. If it has members outside the run, the op is an unknown function.
fn collective_reduce(op: CollectiveReduceV2, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    if !machine.is_numeric() || machine.active().count() < machine.replicas() {
        return machine.apply(*op, ir);
    }
    let number =
        |value: Value, replica: usize| machine.tensor(&machine.get(value).of_replica(replica))?.int();
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::default();
    for replica in 0..machine.replicas() {
        let identity =
            [op.group_size(ir), op.group_key(ir), op.instance_key(ir)].map(|it| number(it, replica));
        groups.entry(identity).or_default().push(replica);
    }
    if groups
        .iter()
        .any(|(identity, group)| identity.contains(&None) || identity[0] != Some(group.len() as i64))
    {
        return machine.apply(*op, ir);
    }
    let how = match op.merge_op(ir) {
        MergeOp::Add => XlaReduceOp::Add,
        MergeOp::Mul => XlaReduceOp::Mul,
        MergeOp::Min => XlaReduceOp::Min,
        MergeOp::Max => XlaReduceOp::Max,
    };
    let ty = op.input(ir).ty(ir);
    exchanged(*op, ir, machine, groups.into_values().collect(), &|machine, values| {
        let mut whole = merged(machine, &values, how, ty)?;
        if op.final_op(ir) == FinalOp::Div {
            whole = shared_out(machine, whole, values.len(), ty)?;
        }
        Ok(vec![whole; values.len()])
    })
}

/// What the replicas of a group get, from what each has.
type Exchange<'a> = &'a dyn Fn(&mut Machine<'_>, Vec<Datum>) -> Flow<Vec<Datum>>;

/// Makes an exchange within the groups that the second operand lists.
fn within_groups(op: Op, ir: &Body, machine: &mut Machine<'_>, exchange: Exchange<'_>) -> Flow<Vec<Datum>> {
    let Some(mut groups) = replica_lists(op, ir, machine) else { return machine.apply(op, ir) };
    if groups.is_empty() {
        groups.push((0..machine.replicas()).collect());
    }
    exchanged(op, ir, machine, groups, exchange)
}

/// Gives the replicas of each group what `exchange` makes of their first operands.
fn exchanged(
    op: Op,
    ir: &Body,
    machine: &mut Machine<'_>,
    groups: Vec<Vec<usize>>,
    exchange: Exchange<'_>,
) -> Flow<Vec<Datum>> {
    let value = machine.gather(&machine.get(op.operand(ir, 0)))?;
    let mut results = vec![value.clone(); machine.replicas()];
    for group in groups {
        let exchanged = exchange(machine, group.iter().map(|&replica| value.of_replica(replica)).collect())?;
        group.into_iter().zip(exchanged).for_each(|(replica, result)| results[replica] = result);
    }
    Ok(vec![Datum::per_replica(&results)])
}

/// The rows of the second operand; `None` if they are not known, or name replicas that the run does not have.
fn replica_lists(op: Op, ir: &Body, machine: &Machine<'_>) -> Option<Vec<Vec<usize>>> {
    let table = machine.tensor(&machine.get(op.operand(ir, 1)).of_replica(machine.active().next()?))?;
    let replica = |id: i64| usize::try_from(id).ok().filter(|&id| id < machine.replicas());
    let ids: Vec<usize> = table.ints()?.into_iter().map(replica).collect::<Option<_>>()?;
    Some(ids.chunks((*table.dims().last()? as usize).max(1)).map(<[usize]>::to_vec).collect())
}
