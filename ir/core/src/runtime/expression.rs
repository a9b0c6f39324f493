//! The operators of the expression language. `None` is unknown.
//!
//! Those that take a body share one calling convention with declared functions.
#![expect(missing_docs, reason = "docs/language.md describes each operator")]

use std::ops::Deref;

use super::Storable;
use crate::def::{AttrConstraint, Slot};
use crate::hooks::Inferred;
use crate::{Attr, Body, DYNAMIC, Op, Type, Value};

/// The longest list that `a..b` makes. A longer one is unknown.
const LONGEST_RANGE: i64 = 1 << 20;

/// A member of an interface that an op does not give.
pub fn unknown<T>(_: Op, _: &Body) -> Option<T> {
    None
}

/// `left && right`, where `left` is not false.
#[inline]
pub fn and(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    settle(false, left, right)
}

/// `left || right`, where `left` is not true.
#[inline]
pub fn or(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    settle(true, left, right)
}

/// Joins two truth values, of which `left` is not the `decisive` one.
fn settle(decisive: bool, left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if right == Some(decisive) { right } else { left.and(right) }
}

/// One turn of a comprehension. It gives whether the filter is known, whether it passed, and the item.
///
/// It is `dyn`, like the other closures of generated code, so that what calls it is not compiled anew for each.
type Turn<'a, From, To> = &'a mut dyn FnMut(Option<From>) -> Option<Option<Option<To>>>;

pub fn items<T>(list: Vec<T>) -> impl Iterator<Item = Option<T>> {
    list.into_iter().map(Some)
}

pub fn dims(shape: Vec<i64>) -> impl Iterator<Item = Option<i64>> {
    shape.into_iter().map(|dim| (dim != DYNAMIC).then_some(dim))
}

/// The items that pass the filter. Where that is unknown, so is the item.
fn passing<A, T>(
    list: impl Iterator<Item = Option<A>>,
    turn: Turn<'_, A, T>,
) -> impl Iterator<Item = Option<T>> {
    list.filter_map(|item| turn(item).unwrap_or(Some(None)))
}

pub fn gather<A, T>(list: impl Iterator<Item = Option<A>>, turn: Turn<'_, A, T>) -> Option<Vec<T>> {
    passing(list, turn).collect()
}

pub fn gather_shape<A>(list: impl Iterator<Item = Option<A>>, turn: Turn<'_, A, i64>) -> Option<Vec<i64>> {
    gather(list, &mut |item| Some(turn(item)?.map(|dim| dim.or(Some(DYNAMIC)))))
}

pub fn all<A>(list: impl Iterator<Item = Option<A>>, turn: Turn<'_, A, bool>) -> Option<bool> {
    search(false, passing(list, turn))
}

pub fn any<A>(list: impl Iterator<Item = Option<A>>, turn: Turn<'_, A, bool>) -> Option<bool> {
    search(true, passing(list, turn))
}

fn search(decisive: bool, items: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(!decisive);
    for item in items {
        outcome = settle(decisive, outcome, item);
        if outcome == Some(decisive) {
            break;
        }
    }
    outcome
}

pub fn not(_: &Body, value: bool) -> Option<bool> {
    Some(!value)
}

/// Arithmetic whose overflow is unknown.
pub trait Number: Sized + Default {
    fn apply(self, other: Self, int: fn(i64, i64) -> Option<i64>, float: fn(f64, f64) -> f64)
    -> Option<Self>;
}

impl Number for i64 {
    fn apply(self, other: Self, int: fn(i64, i64) -> Option<i64>, _: fn(f64, f64) -> f64) -> Option<Self> {
        int(self, other)
    }
}

impl Number for f64 {
    fn apply(self, other: Self, _: fn(i64, i64) -> Option<i64>, float: fn(f64, f64) -> f64) -> Option<Self> {
        Some(float(self, other))
    }
}

pub fn add<T: Number>(_: &Body, left: T, right: T) -> Option<T> {
    left.apply(right, i64::checked_add, |a, b| a + b)
}

pub fn subtract<T: Number>(_: &Body, left: T, right: T) -> Option<T> {
    left.apply(right, i64::checked_sub, |a, b| a - b)
}

pub fn multiply<T: Number>(_: &Body, left: T, right: T) -> Option<T> {
    left.apply(right, i64::checked_mul, |a, b| a * b)
}

pub fn divide<T: Number>(_: &Body, left: T, right: T) -> Option<T> {
    left.apply(right, i64::checked_div, |a, b| a / b)
}

pub fn remainder<T: Number>(_: &Body, left: T, right: T) -> Option<T> {
    left.apply(right, i64::checked_rem, |a, b| a % b)
}

pub fn negate<T: Number>(ir: &Body, value: T) -> Option<T> {
    subtract(ir, T::default(), value)
}

pub fn to_float(_: &Body, value: i64) -> Option<f64> {
    Some(value as f64)
}

pub fn to_attr<T: Storable>(_: &Body, value: T) -> Option<Attr> {
    Some(value.store(&AttrConstraint::Any))
}

pub fn range(_: &Body, start: i64, end: i64) -> Option<Vec<i64>> {
    (end.checked_sub(start)? <= LONGEST_RANGE).then(|| (start..end).collect())
}

pub fn len<T>(_: &Body, list: impl Deref<Target = [T]>) -> Option<i64> {
    Some(list.len() as i64)
}

pub fn contains<T: PartialEq>(_: &Body, list: impl Deref<Target = [T]>, item: T) -> Option<bool> {
    Some(list.contains(&item))
}

pub fn join<T>(_: &Body, mut left: Vec<T>, right: Vec<T>) -> Option<Vec<T>> {
    left.extend(right);
    Some(left)
}

fn position<T>(list: &[T], at: i64) -> Option<usize> {
    usize::try_from(if at < 0 { at + list.len() as i64 } else { at }).ok()
}

pub fn item<T: Clone>(_: &Body, list: impl Deref<Target = [T]>, at: i64) -> Option<T> {
    list.get(position(&list, at)?).cloned()
}

pub fn dim(ir: &Body, shape: impl Deref<Target = [i64]>, at: i64) -> Option<i64> {
    item(ir, shape, at).filter(|&dim| dim != DYNAMIC)
}

pub fn slice<T: Clone>(_: &Body, list: Vec<T>, start: i64, end: i64) -> Option<Vec<T>> {
    list.get(position(&list, start)?..position(&list, end)?).map(<[T]>::to_vec)
}

pub fn slice_from<T: Clone>(_: &Body, list: Vec<T>, start: i64) -> Option<Vec<T>> {
    list.get(position(&list, start)?..).map(<[T]>::to_vec)
}

pub fn operands(ir: &Body, op: Op) -> Option<Vec<Value>> {
    Some(op.operands(ir).to_vec())
}

pub fn results(ir: &Body, op: Op) -> Option<Vec<Value>> {
    Some(op.results(ir).to_vec())
}

#[inline]
pub fn value_in(ir: &Body, op: Op, slot: Slot) -> Option<Value> {
    op.slot(ir, slot).first().copied()
}

pub fn only_result(ir: &Body, op: Op) -> Option<Value> {
    op.results(ir).first().copied()
}

pub fn type_of(ir: &Body, value: Value) -> Option<Type> {
    Some(value.ty(ir))
}

pub fn types_of(ir: &Body, values: Vec<Value>) -> Option<Vec<Type>> {
    Some(ir.types_of(&values))
}

pub fn elements_of(ir: &Body, values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty(ir).element()).collect()
}

pub fn attr_type(_: &Body, attr: Attr) -> Option<Type> {
    attr.ty()
}

pub fn shape_of(_: &Body, ty: Type) -> Option<Vec<i64>> {
    ty.dims().map(<[i64]>::to_vec)
}

pub fn shapes_of(ir: &Body, types: Vec<Type>) -> Option<Vec<Vec<i64>>> {
    types.into_iter().map(|ty| shape_of(ir, ty)).collect()
}

pub fn infer_shape(ir: &Body, inferred: &mut Inferred, results: &[Value], shape: Option<Vec<i64>>) {
    if let Some(shape) = shape {
        results.iter().for_each(|&result| inferred.set_shape(ir, result, &shape));
    }
}

pub fn infer_type(_: &Body, inferred: &mut Inferred, results: &[Value], ty: Option<Type>) {
    if let Some(ty) = ty {
        results.iter().for_each(|&result| inferred.set_type(result, ty));
    }
}
