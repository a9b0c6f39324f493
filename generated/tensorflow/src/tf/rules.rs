//! The functions of `rules.ops` that are written in Rust.

use std::borrow::Cow;

use opsmith::dialects::builtin::broadcast;
use opsmith::{Body, DYNAMIC, Dims, Op, Type, Value};

/// Marks a dimension in which two values differ.
const DIFFERS: i64 = i64::MIN;

fn types(ir: &Body, op: Op) -> impl Iterator<Item = Type> {
    op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir))
}

pub(super) fn has_one_element_type(ir: &Body, op: Op) -> bool {
    let mut elements = types(ir, op).map(Type::element);
    elements.next().is_none_or(|first| {
        elements.all(|element| element == first || element.resolved() == first.resolved())
    })
}

pub(super) fn has_one_shape(ir: &Body, op: Op) -> bool {
    let mut rest = types(ir, op);
    rest.next().is_none_or(|first| rest.all(|ty| ty == first)) || count_differing(types(ir, op)) == Some(0)
}

pub(super) fn differing_dimensions(ir: &Body, values: &[Value]) -> Option<i64> {
    count_differing(values.iter().map(|value| value.ty(ir)))
}

fn count_differing(types: impl Iterator<Item = Type>) -> Option<i64> {
    let mut shapes = types.filter_map(Type::dims);
    let mut common = Dims::from_slice(shapes.next().unwrap_or_default());
    for shape in shapes {
        if shape.len() != common.len() {
            return None;
        }
        for (known, &size) in common.iter_mut().zip(shape) {
            if size != DYNAMIC && size != *known {
                *known = if *known == DYNAMIC { size } else { DIFFERS };
            }
        }
    }
    Some(common.iter().filter(|&&size| size == DIFFERS).count() as i64)
}

/// The type of the two operands of most ops that broadcast, or of the one that is not a scalar.
#[inline]
fn plain_broadcast(ir: &Body, op: Op) -> Option<Type> {
    let &[left, right] = op.operands(ir) else { return None };
    let (left, right) = (left.ty(ir), right.ty(ir));
    if left == right || right.rank() == Some(0) {
        Some(left)
    } else {
        (left.rank() == Some(0)).then_some(right)
    }
}

/// What the ranked operands broadcast to.
fn ranked_broadcast(ir: &Body, op: Op) -> Option<Cow<'static, [i64]>> {
    let mut shapes = op.operands(ir).iter().filter_map(|operand| operand.ty(ir).dims());
    let first = Cow::Borrowed(shapes.next().unwrap_or_default());
    shapes.try_fold(first, |common, shape| {
        if common.ends_with(shape) { Some(common) } else { broadcast(&common, shape).map(Cow::Owned) }
    })
}

pub(super) fn operands_broadcast(ir: &Body, op: Op) -> bool {
    plain_broadcast(ir, op).is_some() || ranked_broadcast(ir, op).is_some()
}

/// An unranked operand may add leading dimensions, so only the last ones are compared. It may also widen a size of 1.
pub(super) fn result_fits_broadcast(ir: &Body, op: Op) -> bool {
    let ty = op.result(ir, 0).ty(ir);
    let Some(actual) = ty.dims().filter(|_| plain_broadcast(ir, op) != Some(ty)) else { return true };
    let may_widen = op.operands(ir).iter().any(|operand| operand.ty(ir).rank().is_none());
    let fits = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC || (b == 1 && may_widen);
    ranked_broadcast(ir, op).is_none_or(|wanted| {
        let mut pairs = actual.iter().rev().zip(wanted.iter().rev());
        actual.len() >= wanted.len() && pairs.all(fits)
    })
}

pub(super) fn broadcast_shape(ir: &Body, op: Op) -> Option<Vec<i64>> {
    let all_ranked = op.operands(ir).iter().all(|operand| operand.ty(ir).rank().is_some());
    ranked_broadcast(ir, op).filter(|_| all_ranked).map(Cow::into_owned)
}

pub(super) fn bit_width(ty: Type) -> Option<i64> {
    ty.element().bit_width().map(i64::from)
}

pub(super) fn count_ones(mask: i64) -> i64 {
    (mask as u32).count_ones().into()
}
