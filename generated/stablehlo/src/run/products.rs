//! Sums of products: `dot_general` and `convolution`.

use opsmith::tensor::{Complex, offset, position};
use opsmith::{AttrKind, Body, Dims, Op, Tensor, TypeKind};

use super::elementwise::convert;
use super::{Window, axes, is_affordable, other_axes, positions};
use crate::stablehlo::{Convolution, DotGeneral};

/// The positions in the two operands whose products one element of the result adds up.
type Pairs = Vec<[Dims; 2]>;

/// `None` if the op is of another family.
pub(super) fn compute(op: Op, ir: &Body, operands: &[&Tensor], dims: &[i64]) -> Option<Tensor> {
    let &[lhs, rhs] = operands else { return None };
    let pairs = |at: usize| match op.cast::<Convolution>(ir) {
        Some(op) => convolved(op, ir, [lhs.dims(), rhs.dims(), dims], &position(at, dims)),
        None => contracted(op.cast(ir)?, ir, [lhs.dims(), rhs.dims()], &position(at, dims)),
    };
    if !is_affordable(lhs, dims, &picked(rhs.dims(), &summed_axes(op, ir)?)) {
        return None;
    }
    let element = op.result(ir, 0).ty(ir).element();
    let (lhs, rhs) = (convert(lhs, element)?, convert(rhs, element)?);
    macro_rules! sums {
        ($number:ty, $zero:expr, $step:expr) => {{
            let (left, right) = (lhs.elements::<$number>()?, rhs.elements::<$number>()?);
            lhs.generate(element, dims, |at| {
                pairs(at)?.iter().try_fold($zero, |sum: $number, [a, b]| {
                    Some($step(sum, left.at(offset(a, lhs.dims())?), right.at(offset(b, rhs.dims())?)))
                })
            })
        }};
    }
    match element.kind() {
        TypeKind::Float(_) => sums!(f64, 0.0, |sum: f64, a: f64, b: f64| sum + a * b),
        TypeKind::Complex(_) => {
            sums!(Complex, Complex::ZERO, |sum: Complex, a: Complex, b: Complex| sum + a * b)
        }
        _ => sums!(i128, 0, |sum: i128, a: i128, b: i128| sum.wrapping_add(a.wrapping_mul(b))),
    }
}

/// The dimensions of the right operand that each sum goes through.
fn summed_axes(op: Op, ir: &Body) -> Option<Vec<usize>> {
    if let Some(op) = op.cast::<Convolution>(ir) {
        let mut kernel = axes(op.attrs(ir).named(Convolution::DIMENSION_NUMBERS.name())?, "kernel")?;
        // All but the output features.
        kernel.remove(1);
        return Some(kernel);
    }
    let op = op.cast::<DotGeneral>(ir)?;
    axes(op.attrs(ir).named(DotGeneral::DOT_DIMENSION_NUMBERS.name())?, "rhs_contracting_dimensions")
}

/// Whether the window is turned round along each of `count` dimensions; `None` if the attribute does not say.
fn reversals(op: Convolution, ir: &Body, count: usize) -> Option<Vec<bool>> {
    let Some(flags) = op.window_reversal(ir) else { return Some(vec![false; count]) };
    let AttrKind::DenseArray { items, .. } = flags.kind() else { return None };
    (items.len() == count).then(|| items.iter().map(|&flag| flag != 0).collect())
}

/// A position whose items at `axes` are `items`.
fn placed(axes: &[usize], items: &[i64]) -> Dims {
    let mut at = Dims::from_elem(0, axes.len());
    axes.iter().zip(items).for_each(|(&axis, &item)| at[axis] = item);
    at
}

fn picked(at: &[i64], axes: &[usize]) -> Vec<i64> {
    axes.iter().map(|&axis| at[axis]).collect()
}

fn contracted(op: DotGeneral, ir: &Body, [lhs, rhs]: [&[i64]; 2], at: &[i64]) -> Option<Pairs> {
    let numbers = op.attrs(ir).named(DotGeneral::DOT_DIMENSION_NUMBERS.name())?;
    // The batching, free and contracting dimensions of one side.
    let roles = |side: &str, rank: usize| {
        let batching = axes(numbers, &format!("{side}_batching_dimensions"))?;
        let contracting = axes(numbers, &format!("{side}_contracting_dimensions"))?;
        let free = other_axes(&[batching.clone(), contracting.clone()].concat(), rank);
        Some([batching, free, contracting])
    };
    let (left, right) = (roles("lhs", lhs.len())?, roles("rhs", rhs.len())?);
    let (batch, free) = at.split_at(left[0].len());
    let (left_free, right_free) = free.split_at(left[1].len());
    let pair = |inner: Dims| {
        [
            placed(&left.concat(), &[batch, left_free, &inner].concat()),
            placed(&right.concat(), &[batch, right_free, &inner].concat()),
        ]
    };
    Some(positions(&picked(lhs, &left[2])).map(pair).collect())
}

fn convolved(op: Convolution, ir: &Body, [lhs, rhs, result]: [&[i64]; 3], at: &[i64]) -> Option<Pairs> {
    let numbers = op.attrs(ir).named(Convolution::DIMENSION_NUMBERS.name())?;
    // Each lists the batch or the input features, then the features or output features, then the spatial dimensions.
    let (input, kernel, output) =
        (axes(numbers, "input")?, axes(numbers, "kernel")?, axes(numbers, "output")?);
    let (image, filter, sizes, at) =
        (picked(lhs, &input), picked(rhs, &kernel), picked(result, &output), picked(at, &output));
    let lists = [op.window_strides(ir), op.lhs_dilation(ir), op.rhs_dilation(ir)];
    let window = Window::new(input.len() - 2, op.padding(ir), lists);
    let group_of = |groups: i64| at[1] / (sizes[1] / groups);
    let batch = group_of(op.batch_group_count(ir)) * sizes[0] + at[0];
    let first_feature = group_of(op.feature_group_count(ir)) * filter[0];
    let is_reversed = reversals(op, ir, input.len() - 2)?;
    let mut pairs = Vec::new();
    for tap in positions(&filter[2..]) {
        let Some(pixel) = window.covered(&at[2..], &tap, &image[2..]) else { continue };
        let along =
            |axis: usize| if is_reversed[axis] { filter[2 + axis] - 1 - tap[axis] } else { tap[axis] };
        let weight: Dims = (0..tap.len()).map(along).collect();
        for feature in 0..filter[0] {
            let left = placed(&input, &[&[batch, first_feature + feature], &pixel[..]].concat());
            pairs.push([left, placed(&kernel, &[&[feature, at[1]], &weight[..]].concat())]);
        }
    }
    Some(pairs)
}
