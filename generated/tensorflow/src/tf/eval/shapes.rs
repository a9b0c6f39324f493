//! Ops that compute shapes and indices, or make a tensor from them.

use opsmith::tensor::{broadcast_dims, offset};
use opsmith::{Dims, HashSet, Tensor};

use super::{axis_below, count_vector, counts, result_element, spliced};

/// The number in a tensor of one float.
fn only_float(x: &Tensor) -> Option<f64> {
    x.stored::<f64>().filter(|_| x.len() == 1)?.first().copied()
}

/// `value` as the elements of `x` hold it.
fn rounded_like(x: &Tensor, value: f64) -> Option<f64> {
    only_float(&Tensor::new(x.element(), &[], vec![value])?)
}

/// How many numbers lie from `start` up to `limit`.
pub(in crate::tf) fn range_length(start: &Tensor, limit: &Tensor, delta: &Tensor) -> Option<i64> {
    if [start, limit, delta].iter().any(|bound| bound.len() != 1) {
        return None;
    }
    if let (Some(&[from]), Some(&[to]), Some(&[step])) =
        (start.stored::<i128>(), limit.stored::<i128>(), delta.stored::<i128>())
    {
        let span = Some((to - from) * step.signum()).filter(|&span| span >= 0 && step != 0)?;
        return i64::try_from(span.unsigned_abs().div_ceil(step.unsigned_abs())).ok();
    }
    let span = rounded_like(start, only_float(limit)? - only_float(start)?)?;
    let steps = rounded_like(start, span / only_float(delta)?)?;
    (0.0..i64::MAX as f64).contains(&steps).then(|| steps.ceil() as i64)
}

/// The numbers from `start` up to `limit`. Each is computed from its position, so that errors do not add up.
pub(in crate::tf) fn range(start: &Tensor, limit: &Tensor, delta: &Tensor) -> Option<Tensor> {
    let dims = [range_length(start, limit, delta)?];
    if let (Some(&[from]), Some(&[step])) = (start.stored::<i128>(), delta.stored::<i128>()) {
        return start.generate(start.element(), &dims, |at| Some(from + at as i128 * step));
    }
    let from = only_float(start)?;
    let step = only_float(delta)?;
    let positions = start.generate(start.element(), &dims, |at| Some(at as f64))?;
    let distances = positions.map(start.element(), |at: f64| Some(at * step))?;
    distances.map(start.element(), |distance: f64| Some(from + distance))
}

/// The axes to sum over, to take a gradient of the broadcast shape back to each of two shapes.
fn gradient_axes(a: &[i64], b: &[i64]) -> Option<[Vec<i64>; 2]> {
    let rank = broadcast_dims(a, b)?.len();
    let stretched = |own: &[i64]| {
        let is_one = |axis: &usize| (axis + own.len()).checked_sub(rank).is_none_or(|axis| own[axis] == 1);
        (0..rank).filter(is_one).filter(|_| a != b).map(|axis| axis as i64).collect()
    };
    Some([stretched(a), stretched(b)])
}

fn concat_offsets(axis: i64, shapes: &[Tensor]) -> Option<Vec<Tensor>> {
    let first = shapes.first()?.ints()?;
    let axis = axis_below(axis, first.len())?;
    let mut start = vec![0i64; first.len()];
    let next = |shape: &Tensor| {
        let (dims, offsets) = (shape.ints()?, Tensor::vector(shape.element(), &start));
        let is_alike =
            dims.len() == first.len() && (0..dims.len()).all(|at| at == axis || dims[at] == first[at]);
        start[axis] = start[axis].checked_add(*dims.get(axis).filter(|_| is_alike)?)?;
        offsets
    };
    shapes.iter().map(next).collect()
}

fn inverse(permutation: &[i64]) -> Option<Vec<i64>> {
    let mut inverse = vec![None; permutation.len()];
    for (at, &to) in (0..).zip(permutation) {
        *inverse.get_mut(usize::try_from(to).ok()?)? = Some(at);
    }
    inverse.into_iter().collect()
}

/// The position of each offset in a shape, with a row for each axis.
fn unravel(offsets: &Tensor, sizes: &Tensor) -> Option<Tensor> {
    if offsets.rank() > 1 || offsets.is_empty() || sizes.rank() != 1 {
        return None;
    }
    let sizes = sizes.ints()?;
    let count = opsmith::tensor::element_count(&sizes)? as i64;
    let items = offsets.ints().filter(|items| items.iter().all(|item| (0..count).contains(item)))?;
    // The kernel counts in the type of the offsets.
    super::counts(offsets.element(), &[], &[count])?;
    let strides = Vec::from_iter(sizes.iter().scan(count, |stride, size| {
        *stride /= size;
        Some(*stride)
    }));
    offsets.generate(offsets.element(), &[&[sizes.len() as i64], offsets.dims()].concat(), |at| {
        let axis = at / items.len();
        Some(i128::from(items[at % items.len()] / strides[axis] % sizes[axis]))
    })
}

kernels! {
    Shape => |op, ir, [x]| count_vector(result_element(*op, ir), x.dims());
    ShapeN => |op, ir, all| {
        all.iter().map(|x| count_vector(result_element(*op, ir), x.dims())).collect::<Option<Vec<Tensor>>>()
    };
    Rank => |op, ir, [x]| Tensor::new(result_element(*op, ir), &[], vec![x.rank() as i128]);
    Size => |op, ir, [x]| counts(result_element(*op, ir), &[], &[x.len() as i64]);
    BroadcastArgs => |_, _, [a, b]| Tensor::vector(a.element(), &broadcast_dims(&a.ints()?, &b.ints()?)?);
    BroadcastGradientArgs => |_, _, [a, b]| {
        let axes = gradient_axes(&a.ints()?, &b.ints()?)?;
        axes.iter().map(|axes| Tensor::vector(a.element(), axes)).collect::<Option<Vec<Tensor>>>()
    };
    ConcatOffset => |_, _, [axis, shapes @ ..]| concat_offsets(axis.int()?, shapes);
    InvertPermutation => |_, _, [x]| Tensor::vector(x.element(), &inverse(&x.ints()?)?);
    ListDiff => |op, ir, [x, y]| {
        let unwanted: HashSet<i64> = y.ints()?.into_iter().collect();
        let (indices, kept): (Vec<i64>, Vec<i64>) =
            (0..).zip(x.ints()?).filter(|(_, item)| !unwanted.contains(item)).unzip();
        Some(vec![Tensor::vector(x.element(), &kept)?, Tensor::vector(op.idx(ir).ty(ir).element(), &indices)?])
    };

    Fill => |_, _, [dims, value]| value.reshaped(&[])?.broadcast(&dims.ints()?);
    Range => |_, _, [start, limit, delta]| range(start, limit, delta);
    LinSpace => |_, _, [start, stop, count]| {
        let (from, to) = (*start.stored::<f64>()?.first()?, *stop.stored::<f64>()?.first()?);
        let count = count.int().filter(|&count| count > 0)?;
        start.generate(start.element(), &[count], |at| Some(from + (to - from) * at as f64 / (count - 1).max(1) as f64))
    };
    OneHot => |op, ir, [indices, depth, on, off]| {
        let (axis, hot) = (axis_below(op.axis(ir), indices.rank() + 1)?, indices.elements::<i128>()?);
        let dims = spliced(indices.dims(), axis..axis, &[depth.int()?]);
        Tensor::assembled(&[off, on], &dims, |at| {
            let index = hot.at(offset(&spliced(at, axis..axis + 1, &[]), indices.dims())?);
            Some((usize::from(index == i128::from(at[axis])), Dims::new()))
        })
    };
    UnravelIndex => |_, _, [offsets, sizes]| unravel(offsets, sizes);
    CollectiveAssignGroupV2 => |_, _, [table, device, base_key]| {
        let (&[_, size], [], []) = (table.dims(), device.dims(), base_key.dims()) else { return None };
        let place = table.ints()?.into_iter().position(|member| Some(member) == device.int())?;
        let key = base_key.int()? + place as i64 / size;
        [size, key].iter().map(|&number| super::counts(table.element(), &[], &[number])).collect::<Option<Vec<Tensor>>>()
    };
}
