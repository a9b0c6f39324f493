//! Combining updates into the slices that indices name.

use opsmith::Tensor;
use opsmith::tensor::{Scalar, element_count, offset};

use super::binary::{greater_or_nan, lesser_or_nan};
use super::{Number, spliced};

/// `target` with each update's slice combined into the one at that offset, in slices. `None` drops an update.
fn scattered<S: Scalar>(
    target: &Tensor,
    places: &[Option<usize>],
    slice: usize,
    updates: &Tensor,
    combine: impl Fn(S, S) -> S,
) -> Option<Tensor> {
    let (old, new) = (target.elements::<S>()?, updates.elements::<S>()?);
    let fits = updates.len() == places.len().checked_mul(slice)? || updates.rank() == 0;
    if !fits || target.len().max(places.len().checked_mul(slice)?) > updates.limit() {
        return None;
    }
    let mut items: Vec<S> = (0..target.len()).map(|at| old.at(at)).collect();
    for (row, place) in places.iter().enumerate().filter_map(|(row, place)| Some((row, (*place)?))) {
        for (at, item) in items[place * slice..][..slice].iter_mut().enumerate() {
            *item = combine(item.clone(), new.at(row * slice + at));
        }
    }
    Some(Tensor::new(target.element(), target.dims(), items)?.with_limit(updates.limit()))
}

/// The last axis of `indices` is a position among the first axes of `target`.
fn at_positions<S: Scalar>(operands: &[Tensor], combine: impl Fn(S, S) -> S) -> Option<Tensor> {
    let [target, indices, updates] = operands else { return None };
    let depth = usize::try_from(*indices.dims().last()?).ok().filter(|&depth| depth > 0)?;
    let (outer, inner) = target.dims().split_at_checked(depth)?;
    let places =
        indices.ints()?.chunks(depth).map(|at| offset(at, outer).map(Some)).collect::<Option<Vec<_>>>()?;
    scattered(target, &places, element_count(inner)?, updates, combine)
}

/// Negative segment ids are left out.
fn by_segment<S: Scalar>(operands: &[Tensor], initial: S, combine: impl Fn(S, S) -> S) -> Option<Tensor> {
    let [data, ids, count] = operands else { return None };
    let (count, inner) = (count.int()?, data.dims().strip_prefix(ids.dims())?);
    let place = |id: i64| (id < count).then(|| usize::try_from(id).ok());
    let places = ids.ints()?.into_iter().map(place).collect::<Option<Vec<_>>>()?;
    let target = Tensor::new(data.element(), &spliced(inner, 0..0, &[count]), vec![initial])?;
    scattered(&target, &places, element_count(inner)?, data, combine)
}

/// An empty segment gets the type's most extreme finite float.
fn extreme(operands: &[Tensor], sign: f64, combine: fn(f64, f64) -> f64) -> Option<Tensor> {
    let kind = operands.first()?.element().float_kind()?;
    by_segment(operands, sign * kind.decode(kind.encode(f64::INFINITY) - 1), combine)
}

kernels! {
    TensorScatterAdd => |_, _, operands| on_numbers!(N => at_positions::<N>(operands, Number::plus));
    TensorScatterSub => |_, _, operands| on_numbers!(N => at_positions::<N>(operands, |old, new| old - new));
    TensorScatterUpdate => |_, _, operands| on_numbers!(N => at_positions::<N>(operands, |_, new| new));
    UnsortedSegmentSum => |_, _, operands| on_numbers!(N => by_segment::<N>(operands, Number::ZERO, Number::plus));
    UnsortedSegmentProd => |_, _, operands| on_numbers!(N => by_segment::<N>(operands, Number::ONE, Number::times));
    UnsortedSegmentMax => |_, _, operands| extreme(operands, -1.0, greater_or_nan);
    UnsortedSegmentMin => |_, _, operands| extreme(operands, 1.0, lesser_or_nan);
}
