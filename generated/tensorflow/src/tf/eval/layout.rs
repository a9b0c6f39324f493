//! Ops that give the elements of one tensor a new arrangement.

use opsmith::tensor::{element_count, offset, position};
use opsmith::{Dims, Tensor};

use super::scatter::{Combine, scatter};
use super::unary::zeros;
use super::{axis_below, room, spliced};
use crate::tf::MirrorMode;

/// A shape of `count` elements, from sizes of which one may be -1, for whatever is left.
pub(super) fn completed(mut dims: Vec<i64>, count: usize) -> Option<Vec<i64>> {
    if let Some(open) = dims.iter().position(|&size| size == -1) {
        dims[open] = count.checked_div(element_count(&spliced(&dims, open..open + 1, &[]))?)? as i64;
    }
    (element_count(&dims)? == count).then_some(dims)
}

/// If both shapes are empty, a size of -1 is what their other sizes leave.
fn reshape(x: &Tensor, mut dims: Vec<i64>) -> Option<Tensor> {
    if dims.contains(&0) && x.is_empty() {
        let without_zeros =
            |dims: &[i64]| Vec::from_iter(dims.iter().map(|&size| if size == 0 { 1 } else { size }));
        if let Some(open) = dims.iter().position(|&size| size == -1) {
            dims[open] = completed(without_zeros(&dims), element_count(&without_zeros(x.dims()))?)?[open];
        }
        return x.reshaped(&dims);
    }
    x.reshaped(&completed(dims, x.len())?)
}

fn axes_of(x: &Tensor, axes: &[i64]) -> Option<Vec<usize>> {
    axes.iter().map(|&axis| axis_below(axis, x.rank())).collect()
}

fn squeeze(x: &Tensor, axes: &[i64]) -> Option<Tensor> {
    let axes = axes_of(x, axes).filter(|axes| axes.iter().all(|&axis| x.dims()[axis] == 1))?;
    let stays = |axis: &usize| if axes.is_empty() { x.dims()[*axis] != 1 } else { !axes.contains(axis) };
    x.reshaped(&(0..x.rank()).filter(stays).map(|axis| x.dims()[axis]).collect::<Dims>())
}

pub(super) fn transpose(x: &Tensor, order: &[i64]) -> Option<Tensor> {
    let order = axes_of(x, order).filter(|order| order.len() == x.rank())?;
    let places = (0..x.rank()).map(|axis| order.iter().position(|&from| from == axis));
    let places: Vec<usize> = places.collect::<Option<_>>()?;
    let dims: Dims = order.iter().map(|&axis| x.dims()[axis]).collect();
    x.rearranged(&dims, |at| places.iter().map(|&place| at[place]).collect())
}

/// Moves elements along each axis alone: `source` takes the axis, a position on it and its size.
fn remap(x: &Tensor, dims: &[i64], source: impl Fn(usize, i64, i64) -> i64) -> Option<Tensor> {
    x.rearranged(dims, |at| (0..x.rank()).map(|axis| source(axis, at[axis], x.dims()[axis])).collect())
}

/// What is added before each axis, and the padded shape.
fn margins(x: &Tensor, paddings: &Tensor) -> Option<(Dims, Dims)> {
    let pairs =
        paddings.ints().filter(|pairs| pairs.len() == 2 * x.rank() && pairs.iter().all(|&n| n >= 0))?;
    let padded =
        |(pair, size): (&[i64], &i64)| Some((pair[0], size.checked_add(pair[0])?.checked_add(pair[1])?));
    pairs.chunks(2).zip(x.dims()).map(padded).collect()
}

pub(super) fn pad(x: &Tensor, paddings: &Tensor, filler: &Tensor) -> Option<Tensor> {
    let (before, dims) = margins(x, paddings)?;
    Tensor::assembled(&[x, filler], &dims, |at| {
        let inner: Dims = at.iter().zip(&before).map(|(at, before)| at - before).collect();
        Some(if offset(&inner, x.dims()).is_some() { (0, inner) } else { (1, Dims::new()) })
    })
}

/// The position within an axis whose mirror image lies at `at`.
fn mirrored(at: i64, size: i64, mode: MirrorMode) -> i64 {
    let edge = i64::from(mode == MirrorMode::Symmetric);
    match at {
        at if at < 0 => -at - edge,
        at if at >= size => size - (at - size) - 2 + edge,
        at => at,
    }
}

/// Adds what lies in the margins to the elements that it mirrors.
fn fold_margins(padded: &Tensor, pairs: &[i64], mode: MirrorMode) -> Option<Tensor> {
    if pairs.len() != 2 * padded.rank() || pairs.iter().any(|&margin| margin < 0) {
        return None;
    }
    let inner = |(size, pair): (&i64, &[i64])| (size - pair[0]).checked_sub(pair[1]);
    let dims: Dims = padded.dims().iter().zip(pairs.chunks(2)).map(inner).collect::<Option<_>>()?;
    let target = zeros(padded.element(), &dims)?;
    let place = |at: usize| {
        let at = position(at, padded.dims());
        let source = (0..dims.len()).map(|axis| mirrored(at[axis] - pairs[2 * axis], dims[axis], mode));
        offset(&source.collect::<Dims>(), &dims).map(Some)
    };
    let places: Vec<Option<usize>> = (0..room(padded, padded.dims())?).map(place).collect::<Option<_>>()?;
    scatter(&target, &places, 1, padded, Combine::Add)
}

kernels! {
    Reshape => |_, _, [x, dims]| reshape(x, dims.ints()?);
    ExpandDims => |_, _, [x, axis]| {
        let axis = axis_below(axis.int()?, x.rank() + 1)?;
        x.reshaped(&spliced(x.dims(), axis..axis, &[1]))
    };
    Squeeze => |op, ir, [x]| squeeze(x, &op.squeeze_dims(ir));
    Transpose => |_, _, [x, order]| transpose(x, &order.ints()?);
    ConjugateTranspose => |_, _, [x, order]| {
        let transposed = transpose(x, &order.ints()?)?;
        on_numbers!(N => transposed.map(x.element(), |a: N| Some(super::Number::conjugate(a))))
    };
    BroadcastTo => |_, _, [x, dims]| x.broadcast(&dims.ints()?);
    Tile => |_, _, [x, multiples]| {
        let multiples = multiples.ints().filter(|multiples| multiples.len() == x.rank())?;
        let dims = x.dims().iter().zip(multiples).map(|(size, times)| size.checked_mul(times).filter(|_| times >= 0));
        remap(x, &dims.collect::<Option<Dims>>()?, |_, at, size| at % size)
    };
    ReverseV2 => |_, _, [x, axes]| {
        let axes = axes_of(x, &axes.ints()?)?;
        remap(x, x.dims(), |axis, at, size| if axes.contains(&axis) { size - 1 - at } else { at })
    };
    Reverse => |_, _, [x, flags]| {
        let flags = flags.ints().filter(|_| flags.dims() == [x.rank() as i64])?;
        remap(x, x.dims(), |axis, at, size| if flags[axis] != 0 { size - 1 - at } else { at })
    };
    Roll => |_, _, [x, shifts, axes]| {
        let (shifts, axes) = (shifts.ints()?, axes_of(x, &axes.ints()?).filter(|_| shifts.len() == axes.len())?);
        remap(x, x.dims(), |axis, at, size| {
            let own = axes.iter().zip(&shifts).filter(|(shifted, _)| **shifted == axis);
            own.fold(at, |at, (_, shift)| (at - shift.rem_euclid(size)).rem_euclid(size))
        })
    };
    Pad => |_, _, [x, paddings]| pad(x, paddings, &zeros(x.element(), &[])?);
    PadV2 => |_, _, [x, paddings, filler]| pad(x, paddings, filler);
    MirrorPad => |op, ir, [x, paddings]| {
        let (before, dims) = margins(x, paddings)?;
        remap(x, &dims, |axis, at, size| mirrored(at - before[axis], size, op.mode(ir)))
    };
    MirrorPadGrad => |op, ir, [gradient, paddings]| fold_margins(gradient, &paddings.ints()?, op.mode(ir));
    ReverseSequence => |op, ir, [x, lengths]| {
        let batch = axis_below(op.batch_dim(ir), x.rank())?;
        let axis = axis_below(op.seq_dim(ir), x.rank())?;
        let lengths = lengths.ints().filter(|_| lengths.rank() == 1)?;
        if lengths.len() as i64 != x.dims()[batch] || lengths.iter().any(|length| !(0..=x.dims()[axis]).contains(length)) {
            return None;
        }
        x.rearranged(x.dims(), |at| {
            let length = lengths[at[batch] as usize];
            spliced(at, axis..axis + 1, &[if at[axis] < length { length - 1 - at[axis] } else { at[axis] }])
        })
    };
}
