//! Sorting and searching along the last axis.

use std::cmp::Reverse;

use opsmith::{Tensor, Type};

use super::layout::transpose;
use super::{axis_below, counts, items_of, result_element, spliced, taken};

/// An integer for each element that is ordered as the elements are. The zeros are equal, and NaN is greatest.
fn keys(x: &Tensor) -> Option<Vec<i128>> {
    let key = |a: f64| match i128::from(a.abs().to_bits()) {
        _ if a.is_nan() => i128::MAX,
        magnitude if a < 0.0 => -magnitude,
        magnitude => magnitude,
    };
    items_of::<i128>(x).or_else(|| Some(items_of::<f64>(x)?.into_iter().map(key).collect()))
}

/// Integers that are ordered as XLA orders the elements: the sign counts, even that of zero and NaN.
fn in_total_order(x: &Tensor) -> Option<Tensor> {
    if x.stored::<f64>().is_none() {
        return Some(x.clone());
    }
    x.map(Type::int(64), |a: f64| {
        let magnitude = i128::from(a.abs().to_bits());
        Some(if a.is_sign_negative() { !magnitude } else { magnitude })
    })
}

/// From each row, the offsets of the elements that stand at `places` once it is sorted. Equal ones keep their order.
fn sorted_offsets(x: &Tensor, places: std::ops::Range<i64>, is_descending: bool) -> Option<Vec<usize>> {
    let width = *x.dims().last()?;
    if places.start < 0 || places.end < places.start || places.end > width {
        return None;
    }
    let keys = keys(x)?;
    let mut offsets = Vec::from_iter(0..x.len());
    let mut chosen = Vec::new();
    for row in offsets.chunks_mut(width.max(1) as usize) {
        if is_descending {
            row.sort_by_key(|&at| Reverse(keys[at]));
        } else {
            row.sort_by_key(|&at| keys[at]);
        }
        chosen.extend(&row[places.start as usize..places.end as usize]);
    }
    Some(chosen)
}

fn top(x: &Tensor, count: i64, is_descending: bool, index_type: Type) -> Option<Vec<Tensor>> {
    let offsets = sorted_offsets(x, 0..count, is_descending)?;
    let (&width, outer) = x.dims().split_last()?;
    let dims = spliced(&[count], 0..0, outer);
    let indices: Vec<i64> = offsets.iter().map(|&at| at as i64 % width).collect();
    Some(vec![taken(x, &dims, &|at| offsets[at])?, counts(index_type, &dims, &indices)?])
}

/// Where NaN stands depends on how the kernel selects, so a tensor with one has no answer.
fn nth(x: &Tensor, place: i64, is_descending: bool) -> Option<Tensor> {
    if items_of::<f64>(x).is_some_and(|items| items.iter().any(|item| item.is_nan())) {
        return None;
    }
    let offsets = sorted_offsets(x, place..place.checked_add(1)?, is_descending)?;
    taken(x, x.dims().split_last()?.1, &|at| offsets[at])
}

/// A tie at the boundary is in. A row with a number that is not finite has no top.
fn is_in_top(predictions: &Tensor, targets: &Tensor, count: i64) -> Option<Tensor> {
    let &[rows, width] = predictions.dims() else { return None };
    if targets.dims() != [rows] {
        return None;
    }
    let items = items_of::<f64>(predictions)?;
    let targets = targets.ints()?;
    predictions.generate(Type::int(1), &[rows], |row| {
        let scores = &items[row * width as usize..][..width as usize];
        let own = usize::try_from(targets[row]).ok().and_then(|target| scores.get(target));
        let is_in = |own: &f64| (scores.iter().filter(|&score| score > own).count() as i64) < count;
        Some(i128::from(scores.iter().all(|score| score.is_finite()) && own.is_some_and(is_in)))
    })
}

/// For each value, how many elements of its row of `sorted` come `before` it.
fn search(
    sorted: &Tensor,
    values: &Tensor,
    element: Type,
    before: fn(&i128, &i128) -> bool,
) -> Option<Tensor> {
    let (&[rows, width], &[value_rows, count]) = (sorted.dims(), values.dims()) else { return None };
    if rows != value_rows {
        return None;
    }
    let bounds = keys(sorted)?;
    // In a row that is not sorted, the answer depends on how the kernel searches.
    if !bounds.chunks(width.max(1) as usize).all(<[i128]>::is_sorted) {
        return None;
    }
    let wanted = keys(values)?;
    values.generate(element, values.dims(), |at| {
        let row = &bounds[at / count as usize * width as usize..][..width as usize];
        Some(row.partition_point(|bound| before(bound, &wanted[at])) as i128)
    })
}

kernels! {
    TopK => |op, ir, [x]| top(x, op.k(ir), true, Type::int(32));
    TopKV2 => |op, ir, [x, count]| top(x, count.int()?, true, op.indices(ir).ty(ir).element());
    // The exact answer meets any target of recall.
    ApproxTopK => |op, ir, [x]| {
        let axis = axis_below(op.reduction_dimension(ir), x.rank()).filter(|_| op.aggregate_to_topk(ir))?;
        let mut swap = Vec::from_iter(0..x.rank() as i64);
        swap.swap(axis, x.rank() - 1);
        let best = top(&transpose(x, &swap)?, op.k(ir), op.is_max_k(ir), Type::int(32))?;
        best.iter().map(|part| transpose(part, &swap)).collect::<Option<Vec<Tensor>>>()
    };
    InTopK => |op, ir, [predictions, targets]| is_in_top(predictions, targets, op.k(ir));
    InTopKV2 => |_, _, [predictions, targets, count]| is_in_top(predictions, targets, count.int()?);
    NthElement => |op, ir, [x, place]| nth(x, place.int()?, op.reverse(ir));
    XlaSort => |_, _, [x]| {
        let offsets = sorted_offsets(x, 0..*x.dims().last()?, false)?;
        taken(x, x.dims(), &|at| offsets[at])
    };
    XlaKeyValueSort => |_, _, [keys, values]| {
        let width = *keys.dims().last().filter(|_| keys.dims() == values.dims())?;
        let offsets = sorted_offsets(&in_total_order(keys)?, 0..width, false)?;
        [keys, values].into_iter().map(|x| taken(x, x.dims(), &|at| offsets[at])).collect::<Option<Vec<Tensor>>>()
    };
    LowerBound => |op, ir, [sorted, values]| search(sorted, values, result_element(*op, ir), i128::lt);
    UpperBound => |op, ir, [sorted, values]| search(sorted, values, result_element(*op, ir), i128::le);
    Bucketize => |op, ir, [x]| {
        let bounds = op.boundaries(ir);
        if !bounds.is_sorted() {
            return None;
        }
        let bucket = |a: f64| Some(bounds.partition_point(|&bound| a.is_nan() || f64::from(bound) <= a) as i128);
        // An integer is compared as an `f32`.
        x.map(Type::int(32), bucket).or_else(|| x.map(Type::int(32), |a: i128| bucket(f64::from(a as f32))))
    };
}
