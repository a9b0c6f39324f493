//! Fourier transforms, Cholesky factors and triangular systems. All are computed in complex numbers.

use std::f64::consts::TAU;

use opsmith::limits::KERNEL_STEPS_PER_ELEMENT;
use opsmith::tensor::{Complex, element_count};
use opsmith::{Body, Op, Tensor};

use super::elementwise::{convert, widest};
use super::word;
use crate::stablehlo::{Cholesky, Fft, TriangularSolve};

/// `None` if the op is of another family.
pub(super) fn compute(op: Op, ir: &Body, operands: &[&Tensor], dims: &[i64]) -> Option<Tensor> {
    let items = match *operands {
        [x] if let Some(op) = op.cast::<Fft>(ir) => fft(op, ir, x, dims)?,
        [x] if let Some(op) = op.cast::<Cholesky>(ir) => cholesky(x, op.lower(ir) == Some(true))?,
        [a, b] if let Some(op) = op.cast::<TriangularSolve>(ir) => triangular_solve(op, ir, a, b)?,
        _ => return None,
    };
    convert(&Tensor::new(widest(), dims, items)?, op.result(ir, 0).ty(ir).element())
}

/// The elements of `x`, if so many steps can be afforded for each.
fn items_of(x: &Tensor, steps: i64) -> Option<Vec<Complex>> {
    let work = x.len().checked_mul(steps.try_into().ok()?)?;
    if x.len() > x.limit() || work > x.limit().saturating_mul(KERNEL_STEPS_PER_ELEMENT) {
        return None;
    }
    let wide = convert(x, widest())?;
    let items = wide.elements::<Complex>()?;
    Some((0..x.len()).map(|at| items.at(at)).collect())
}

fn fft(op: Fft, ir: &Body, x: &Tensor, result: &[i64]) -> Option<Vec<Complex>> {
    let kind = word(*op, ir, Fft::FFT_TYPE.name())?;
    let lengths = op.fft_length(ir).0;
    let first = x.rank().checked_sub(lengths.len())?;
    let whole = [&x.dims()[..first], &lengths].concat();
    let mut half = whole.clone();
    *half.last_mut()? = match *whole.last()? {
        0 => 0,
        length => length / 2 + 1,
    };
    let (given, wanted) = match kind.as_str() {
        "RFFT" => (&whole, &half),
        "IRFFT" => (&half, &whole),
        _ => (&whole, &whole),
    };
    if x.dims() != given || result != wanted {
        return None;
    }
    let is_inverse = kind.starts_with('I');
    let mut items = items_of(x, lengths.iter().try_fold(0i64, |sum, &length| sum.checked_add(length))?)?;
    if items.is_empty() {
        return Some(items);
    }
    // The last axis goes last, since only it may change its size.
    for axis in first..x.rank() {
        let [length, from, to] = [&whole, given, wanted].map(|dims| dims[axis] as usize);
        let step = element_count(&given[axis + 1..])?;
        let turn = if is_inverse { TAU } else { -TAU } / length as f64;
        let roots = Vec::from_iter((0..length).map(|power| Complex::cis(turn * power as f64)));
        let output = |at: usize| {
            let start = at / step / to * from * step + at % step;
            // What a half leaves out is the conjugate of its mirror image.
            let input = |k: usize| {
                if k < from { items[start + k * step] } else { items[start + (length - k) * step].conj() }
            };
            let sum: Complex = (0..length).map(|k| input(k) * roots[k * (at / step % to) % length]).sum();
            if is_inverse { sum / length as f64 } else { sum }
        };
        items = (0..items.len() / from * to).map(output).collect();
    }
    Some(items)
}

/// The size of square matrices.
fn order(x: &Tensor) -> Option<usize> {
    let &[rows, columns] = x.dims().last_chunk()?;
    (rows == columns).then_some(rows as usize)
}

/// The other triangle is left zero. From where a matrix proves not to be positive definite, its factor is NaN.
fn cholesky(x: &Tensor, is_lower: bool) -> Option<Vec<Complex>> {
    let size = order(x)?;
    let mut items = items_of(x, size as i64)?;
    // The upper factor is the transpose of the lower factor of the transpose.
    let at = |row: usize, column: usize| if is_lower { row * size + column } else { column * size + row };
    for matrix in items.chunks_mut((size * size).max(1)) {
        for column in 0..size {
            let pivot = matrix[at(column, column)].re.sqrt();
            matrix[at(column, column)] = pivot.into();
            for row in column + 1..size {
                matrix[at(row, column)] /= pivot;
                matrix[at(column, row)] = Complex::ZERO;
                for later in column + 1..=row {
                    matrix[at(row, later)] -= matrix[at(row, column)] * matrix[at(later, column)].conj();
                }
            }
        }
    }
    Some(items)
}

fn triangular_solve(op: TriangularSolve, ir: &Body, a: &Tensor, b: &Tensor) -> Option<Vec<Complex>> {
    let size = order(a)?;
    let (batch, &[rows, columns]) = b.dims().split_last_chunk()?;
    let is_left = op.left_side(ir);
    if batch != &a.dims()[..a.rank() - 2] || size as i64 != if is_left { rows } else { columns } {
        return None;
    }
    let matrices = items_of(a, 1)?;
    let mut solutions = items_of(b, size as i64)?;
    if solutions.is_empty() {
        return Some(solutions);
    }
    // An infinite real number must not meet the zero of an imaginary part.
    let is_real = a.element().float_kind().is_some();
    let times = |a: Complex, b: Complex| if is_real { (a.re * b.re).into() } else { a * b };
    let over = |a: Complex, b: Complex| if is_real { (a.re / b.re).into() } else { a.fdiv(b) };
    let flip = word(*op, ir, TriangularSolve::TRANSPOSE_A.name())?;
    // Each row of `x` in `x a = b` solves a system with the transpose of `a`.
    let is_transposed = (flip != "NO_TRANSPOSE") == is_left;
    let mut unknowns = Vec::from_iter(0..size);
    if op.lower(ir) == is_transposed {
        unknowns.reverse();
    }
    let [rows, columns] = [rows, columns].map(|size| size as usize);
    for (matrix, x) in matrices.chunks(size * size).zip(solutions.chunks_mut(rows * columns)) {
        let entry = |row: usize, column: usize| {
            let entry = matrix[if is_transposed { column * size + row } else { row * size + column }];
            if flip == "ADJOINT" { entry.conj() } else { entry }
        };
        for system in 0..x.len() / size {
            let at = |unknown: usize| {
                if is_left { unknown * columns + system } else { system * columns + unknown }
            };
            for (step, &unknown) in unknowns.iter().enumerate() {
                let known: Complex = unknowns[..step]
                    .iter()
                    .map(|&earlier| times(entry(unknown, earlier), x[at(earlier)]))
                    .sum();
                let rest = x[at(unknown)] - known;
                x[at(unknown)] =
                    if op.unit_diagonal(ir) { rest } else { over(rest, entry(unknown, unknown)) };
            }
        }
    }
    Some(solutions)
}
