//! What ops compute, one file for each family.
//!
//! A kernel gives `None` for operands on which TensorFlow's would fail, and the op then stays.

/// Implements `Eval` for the ops before each `=>`. A kernel gives an `Option` of one tensor or of a list.
macro_rules! kernels {
    ($($($op:ident)|+ => |$this:pat_param, $ir:pat_param, $operands:pat_param| $body:expr;)*) => {$($(
        impl opsmith::hooks::Eval for crate::tf::$op {
            #[allow(irrefutable_let_patterns, reason = "a kernel may take any number of operands")]
            fn eval(self, ir: &opsmith::Body, operands: &[opsmith::Tensor]) -> Option<Vec<opsmith::Tensor>> {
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

mod binary;
mod convert;
mod einsum;
mod joining;
mod layout;
mod linear;
mod losses;
mod reductions;
mod scatter;
mod shapes;
mod slicing;
mod unary;

use opsmith::tensor::{Complex, Scalar};
use opsmith::{Body, Dims, Op, Tensor, Type};

pub(super) use shapes::range;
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

/// The arithmetic that integers, floats and complex numbers share. Integers wrap.
trait Number: Scalar + Copy + std::ops::Sub<Output = Self> + std::ops::Neg<Output = Self> {
    const ZERO: Self;
    const ONE: Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn over(self, other: Self) -> Option<Self>;
    fn from_count(count: usize) -> Self;
    fn conjugate(self) -> Self {
        self
    }
}

impl Number for i128 {
    const ZERO: Self = 0;
    const ONE: Self = 1;
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }
    fn over(self, other: Self) -> Option<Self> {
        self.checked_div(other)
    }
    fn from_count(count: usize) -> Self {
        count as Self
    }
}

impl Number for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    fn plus(self, other: Self) -> Self {
        self + other
    }
    fn times(self, other: Self) -> Self {
        self * other
    }
    fn over(self, other: Self) -> Option<Self> {
        Some(self / other)
    }
    fn from_count(count: usize) -> Self {
        count as Self
    }
}

impl Number for Complex {
    const ZERO: Self = Self::new(0.0, 0.0);
    const ONE: Self = Self::new(1.0, 0.0);
    fn plus(self, other: Self) -> Self {
        self + other
    }
    fn times(self, other: Self) -> Self {
        self * other
    }
    fn over(self, other: Self) -> Option<Self> {
        Some(self / other)
    }
    fn from_count(count: usize) -> Self {
        Self::from(count as f64)
    }
    fn conjugate(self) -> Self {
        self.conj()
    }
}

/// The element type of an op's first result.
fn result_element(op: Op, ir: &Body) -> Type {
    op.result(ir, 0).ty(ir).element()
}

/// An axis below `rank`, which counts from the last if it is negative.
fn axis_below(axis: i64, rank: usize) -> Option<usize> {
    usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok().filter(|&axis| axis < rank)
}

/// `dims` with the items in `range` replaced.
fn spliced(dims: &[i64], range: std::ops::Range<usize>, items: &[i64]) -> Dims {
    dims[..range.start].iter().chain(items).chain(&dims[range.end..]).copied().collect()
}

/// Whether a kernel on `x` may take a step for each element of this shape.
fn affords(x: &Tensor, steps: &[i64]) -> Option<()> {
    (opsmith::tensor::element_count(steps)?
        <= x.limit().saturating_mul(opsmith::limits::KERNEL_STEPS_PER_ELEMENT))
    .then_some(())
}
