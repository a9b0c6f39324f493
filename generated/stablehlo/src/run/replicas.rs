//! What replicas exchange. The interpreter has no partitions, so an op with a channel stays an unknown function.

use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::{Attr, Body, Dims, Op, Tensor, Type};

use super::layout::concatenate;
use super::regions::Scalars;
use crate::stablehlo::*;

pub(crate) fn replica_id(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    let ids = (0..machine.replicas()).map(|id| Tensor::filled(Type::uint(32), &[], id as i32));
    let Some(ids) = ids.collect::<Option<Vec<Tensor>>>() else { return machine.apply(op, ir) };
    Ok(vec![per_replica(machine, ids)])
}

/// The `run` hook of the collectives.
pub(crate) fn exchange(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    let is_computed = machine.is_numeric() && !op.has(ir, AllReduce::CHANNEL_HANDLE);
    let Some(rows) = replica_lists(op, ir, machine.replicas()).filter(|_| is_computed) else {
        return machine.apply(op, ir);
    };
    let mut results = Vec::new();
    for &operand in op.operands(ir) {
        let sent = machine.gather(&machine.get(operand))?;
        let sent = (0..machine.replicas()).map(|replica| machine.tensor(&sent.of_replica(replica)));
        let Some(sent) = sent.collect::<Option<Vec<Tensor>>>() else { return machine.apply(op, ir) };
        let mut scalars = Scalars { op, ir, machine };
        let zeros = scalars.known(Tensor::filled(sent[0].element(), sent[0].dims(), 0))?;
        let mut received = vec![zeros; sent.len()];
        for row in &rows {
            let group = Vec::from_iter(row.iter().map(|&replica| &sent[replica]));
            scalars.known(group.iter().all(|x| x.dims() == sent[0].dims()).then_some(()))?;
            if op.is::<CollectivePermute>(ir) {
                received[row[1]] = group[0].clone();
                continue;
            }
            for (&replica, tensor) in row.iter().zip(within_group(&mut scalars, &group)?) {
                received[replica] = tensor;
            }
        }
        results.push(per_replica(machine, received));
    }
    Ok(results)
}

fn per_replica(machine: &mut Machine<'_>, tensors: Vec<Tensor>) -> Datum {
    Datum::per_replica(&Vec::from_iter(tensors.into_iter().map(|tensor| machine.constant(tensor))))
}

/// The op's groups or pairs; `None` unless they suit a run with so many replicas.
fn replica_lists(op: Op, ir: &Body, replicas: usize) -> Option<Vec<Vec<usize>>> {
    let pairs = op.cast::<CollectivePermute>(ir).map(|op| op.source_target_pairs(ir));
    let table: Attr = pairs.or_else(|| op.get(ir, AllReduce::REPLICA_GROUPS))?;
    let table = Tensor::from_dense(table.dense()?)?;
    let &[_, width] = table.dims() else { return None };
    let replica = |id: i64| usize::try_from(id).ok().filter(|&id| id < replicas);
    let mut ids: Vec<usize> = table.ints()?.into_iter().map(replica).collect::<Option<_>>()?;
    let rows = Vec::from_iter(ids.chunks(width.max(1) as usize).map(<[usize]>::to_vec));
    if pairs.is_some() {
        return (width == 2).then_some(rows);
    }
    if rows.is_empty() {
        return Some(vec![(0..replicas).collect()]);
    }
    ids.sort_unstable();
    ids.into_iter().eq(0..replicas).then_some(rows)
}

/// What each member of a group gets.
fn within_group(scalars: &mut Scalars<'_, '_>, group: &[&Tensor]) -> Flow<Vec<Tensor>> {
    let Scalars { op, ir, .. } = *scalars;
    let count = group.len();
    let received = if let Some(op) = op.cast::<AllGather>(ir) {
        joined(group, op.all_gather_dim(ir)).map(|whole| vec![whole; count])
    } else if let Some(op) = op.cast::<AllToAll>(ir) {
        let receive = |member: usize| {
            let parts = group.iter().map(|x| part(x, op.split_dimension(ir), member, count));
            joined(&Vec::from_iter(&parts.collect::<Option<Vec<Tensor>>>()?), op.concat_dimension(ir))
        };
        (0..count).map(receive).collect::<Option<_>>().filter(|_| op.split_count(ir) == count as i64)
    } else {
        let whole = scalars.combined(group)?;
        match op.cast::<ReduceScatter>(ir) {
            Some(op) => {
                (0..count).map(|member| part(&whole, op.scatter_dimension(ir), member, count)).collect()
            }
            None => Some(vec![whole; count]),
        }
    };
    Ok(scalars.known(received)?)
}

/// One of `count` equal parts along an axis.
fn part(x: &Tensor, axis: i64, number: usize, count: usize) -> Option<Tensor> {
    let axis = axis as usize;
    let mut dims = Dims::from_slice(x.dims());
    *dims.get_mut(axis).filter(|size| **size % count as i64 == 0)? /= count as i64;
    x.rearranged(&dims, |at| {
        let mut source = Dims::from_slice(at);
        source[axis] += number as i64 * dims[axis];
        source
    })
}

/// Parts of one shape, joined along an axis.
fn joined(parts: &[&Tensor], axis: i64) -> Option<Tensor> {
    let mut dims = Dims::from_slice(parts.first()?.dims());
    let size = dims.get_mut(axis as usize)?;
    *size = size.checked_mul(parts.len() as i64)?;
    concatenate(parts, axis as usize, &dims)
}
