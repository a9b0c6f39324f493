//! What ops compute, one file for each family.
//!
//! A kernel gives `None` for operands on which TensorFlow's would fail, and the op then stays.

/// Implements `Eval` for the ops before each `=>`. A kernel gives an `Option` of one tensor or of a list.
macro_rules! kernels {
    ($($($op:ident)|+ => |$this:pat_param, $ir:pat_param, $operands:pat_param| $body:expr;)*) => {$($(
        impl opsmith::hooks::Eval for crate::tf::$op {
            #[allow(irrefutable_let_patterns, reason = "a kernel may take any number of operands")]
            fn eval(self, ir: &opsmith::Body, operands: &[opsmith::Tensor]) -> Option<Vec<opsmith::Tensor>> {
                if !super::domain::admits(*self, ir, operands) {
                    return None;
                }
                let ($this, $ir, $operands) = (self, ir, operands) else { return None };
                $body.map(super::Results::list)
            }
        }
    )+)*};
}

/// Tries an expression with `$number` as each kind of [`Number`] in turn.
macro_rules! on_numbers {
    ($number:ident => $body:expr) => {
        None.or_else(|| {
            type $number = i128;
            $body
        })
        .or_else(|| {
            type $number = f64;
            $body
        })
        .or_else(|| {
            type $number = opsmith::tensor::Complex;
            $body
        })
    };
}

/// Like `on_numbers`, and then with strings.
macro_rules! on_scalars {
    ($scalar:ident => $body:expr) => {
        on_numbers!($scalar => $body).or_else(|| {
            type $scalar = opsmith::tensor::Bytes;
            $body
        })
    };
}

mod binary;
mod blocks;
mod boxes;
mod colors;
mod complex;
mod convert;
mod convolution;
mod counting;
mod diagonals;
mod domain;
mod einsum;
mod formats;
mod fourier;
mod images;
mod joining;
mod layout;
mod linear;
mod local_response;
mod losses;
mod normalization;
mod number;
mod ordering;
mod philox;
mod pooling;
mod precision;
mod ragged;
mod random;
mod reductions;
mod scatter;
mod segments;
mod shapes;
mod slicing;
mod sparse;
mod special;
mod strings;
mod systems;
mod unary;
mod window;
mod xla;

use opsmith::tensor::{Scalar, element_count};
use opsmith::{Body, Dims, Op, Tensor, Type};

pub(super) use convert::cast;
use number::{Number, int_range};
pub(super) use shapes::{range, range_length};
pub(super) use slicing::Stride;

trait Results {
    fn list(self) -> Vec<Tensor>;
}

impl Results for Tensor {
    fn list(self) -> Vec<Tensor> {
        vec![self]
    }
}

impl Results for Vec<Tensor> {
    fn list(self) -> Vec<Tensor> {
        self
    }
}

/// The element type of an op's first result.
fn result_element(op: Op, ir: &Body) -> Type {
    op.result(ir, 0).ty(ir).element()
}

/// An axis below `rank`, which counts from the last if it is negative.
pub(super) fn axis_below(axis: i64, rank: usize) -> Option<usize> {
    usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok().filter(|&axis| axis < rank)
}

/// `dims` with the items in `range` replaced.
pub(super) fn spliced(dims: &[i64], range: std::ops::Range<usize>, items: &[i64]) -> Dims {
    dims[..range.start].iter().chain(items).chain(&dims[range.end..]).copied().collect()
}

/// Whether a kernel on `x` may take a step for each element of this shape.
fn affords(x: &Tensor, steps: &[i64]) -> Option<()> {
    (element_count(steps)? <= x.limit().saturating_mul(opsmith::limits::KERNEL_STEPS_PER_ELEMENT))
        .then_some(())
}

/// How many elements a shape holds, if a tensor computed from `x` may store so many.
fn room(x: &Tensor, dims: &[i64]) -> Option<usize> {
    element_count(dims).filter(|&count| count <= x.limit())
}

/// Every element of `x`, with a splat spread out.
fn items_of<S: Scalar>(x: &Tensor) -> Option<Vec<S>> {
    let items = x.elements::<S>()?;
    Some((0..room(x, x.dims())?).map(|at| items.at(at)).collect())
}

/// A tensor with the element type and the limit of `x`.
fn like<S: Scalar>(x: &Tensor, dims: &[i64], items: Vec<S>) -> Option<Tensor> {
    Some(Tensor::new(x.element(), dims, items)?.with_limit(x.limit()))
}

/// A tensor of sizes, counts or indices; `None` if one is too large for the type.
pub(super) fn counts(element: Type, dims: &[i64], items: &[i64]) -> Option<Tensor> {
    let range = int_range(element)?;
    let exact = items.iter().map(|&item| range.contains(&item.into()).then_some(i128::from(item)));
    Tensor::new(element, dims, exact.collect::<Option<_>>()?)
}

/// Like [`counts`], for a vector.
pub(super) fn count_vector(element: Type, items: &[i64]) -> Option<Tensor> {
    counts(element, &[items.len() as i64], items)
}

/// At each offset, the element of `x` at the offset that `source` gives.
fn taken(x: &Tensor, dims: &[i64], source: &dyn Fn(usize) -> usize) -> Option<Tensor> {
    taken_or(x, x, dims, &|at| Some(source(at)))
}

/// Like [`taken`], with the elements of `filler`, repeated as needed, where `source` gives none.
fn taken_or(
    x: &Tensor,
    filler: &Tensor,
    dims: &[i64],
    source: &dyn Fn(usize) -> Option<usize>,
) -> Option<Tensor> {
    on_scalars!(S => {
        let items = x.elements::<S>()?;
        let spare = filler.elements::<S>()?;
        x.generate(x.element(), dims, |at| match source(at) {
            Some(from) => (from < x.len()).then(|| items.at(from)),
            None => Some(spare.at(at.checked_rem(filler.len())?)),
        })
    })
}

/// These rows of `x`, in this order.
fn rows_of(x: &Tensor, rows: &[i64]) -> Option<Tensor> {
    let (&count, row_dims) = x.dims().split_first()?;
    if rows.iter().any(|row| !(0..count).contains(row)) {
        return None;
    }
    let width = element_count(row_dims)?;
    taken(x, &spliced(row_dims, 0..0, &[rows.len() as i64]), &|at| {
        rows[at / width] as usize * width + at % width
    })
}
