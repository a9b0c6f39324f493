//! Fourier transforms of the last axes.

use std::f64::consts::TAU;
use std::ops::Range;

use opsmith::tensor::{Complex, element_count};
use opsmith::{Dims, FloatKind, Tensor, Type, TypeKind};

use super::{affords, cast, items_of, like, result_element, spliced};

/// The transform of `items`. `roots` has the powers of a root of unity whose order is a multiple of their number.
fn spectrum(items: &[Complex], roots: &[Complex]) -> Vec<Complex> {
    let count = items.len();
    let root = |power: usize| roots[power % count * (roots.len() / count)];
    if count % 2 == 1 {
        let sum = |k: usize| (1..count).fold(items[0], |sum, at| sum + items[at] * root(at * k));
        return (0..count).map(sum).collect();
    }
    let half = |first: usize| spectrum(&Vec::from_iter(items[first..].iter().step_by(2).copied()), roots);
    let [even, odd] = [0, 1].map(half);
    (0..count).map(|k| even[k % (count / 2)] + odd[k % (count / 2)] * root(k)).collect()
}

/// `exp(2 pi i power / order)`, which is exact on the axes.
fn root_of_unity(power: usize, order: usize) -> Complex {
    let (sin, cos) = libm::sincos(TAU / 4.0 * (4 * power % order) as f64 / order as f64);
    Complex::new(cos, sin) * Complex::I.powu((4 * power / order) as u32)
}

/// `x` in the widest complex numbers, so that it is rounded only once.
fn widened(x: &Tensor) -> Option<Tensor> {
    cast(x, Type::new(TypeKind::Complex(Type::float(FloatKind::F64))), false)
}

fn transformed(x: &Tensor, axes: Range<usize>, is_inverse: bool) -> Option<Tensor> {
    if x.is_empty() {
        return Some(x.clone());
    }
    let mut items = items_of::<Complex>(x)?;
    for axis in axes {
        let size = x.dims()[axis] as usize;
        let halvings = size.trailing_zeros();
        affords(x, &[x.len() as i64, (size >> halvings) as i64 + i64::from(halvings)])?;
        let turn = |k: usize| if is_inverse { k } else { (size - k) % size };
        let roots = Vec::from_iter((0..size).map(|k| root_of_unity(turn(k), size)));
        let step = element_count(&x.dims()[axis + 1..])?;
        for first in (0..items.len()).filter(|first| first / step % size == 0) {
            let line = Vec::from_iter((0..size).map(|at| items[first + at * step]));
            for (at, item) in spectrum(&line, &roots).into_iter().enumerate() {
                items[first + at * step] = if is_inverse { item / size as f64 } else { item };
            }
        }
    }
    like(x, x.dims(), items)
}

fn of_complexes(x: &Tensor, count: usize, is_inverse: bool) -> Option<Tensor> {
    transformed(x, x.rank().checked_sub(count)?..x.rank(), is_inverse)
}

/// The shape of the real numbers, and that of the half of their spectrum which tells the rest.
fn real_dims(x: &Tensor, lengths: &Tensor, count: usize) -> Option<[Dims; 2]> {
    if lengths.dims() != [count as i64] {
        return None;
    }
    let lengths = lengths.ints().filter(|lengths| lengths.iter().all(|&length| length > 0))?;
    let whole = spliced(x.dims(), x.rank().checked_sub(count)?..x.rank(), &lengths);
    let half = spliced(&whole, x.rank() - 1..x.rank(), &[lengths[count - 1] / 2 + 1]);
    Some([whole, half])
}

/// The start of each axis, none of which may be too short.
fn cut(x: &Tensor, dims: &[i64]) -> Option<Tensor> {
    x.dims()
        .iter()
        .zip(dims)
        .all(|(own, wanted)| own >= wanted)
        .then(|| x.rearranged(dims, Dims::from_slice))?
}

fn of_reals(x: &Tensor, lengths: &Tensor, count: usize, element: Type) -> Option<Tensor> {
    let [whole, half] = real_dims(x, lengths, count)?;
    let spectra = of_complexes(&widened(&cut(x, &whole)?)?, count, false)?;
    cast(&cut(&spectra, &half)?, element, false)
}

fn to_reals(x: &Tensor, lengths: &Tensor, count: usize, element: Type) -> Option<Tensor> {
    let [whole, half] = real_dims(x, lengths, count)?;
    let last = x.rank() - 1;
    let halves = transformed(&widened(&cut(x, &half)?)?, x.rank() - count..last, true)?;
    let items = halves.elements::<Complex>()?;
    let [size, kept] = [whole[last], half[last]].map(|size| size as usize);
    let spectra = halves.generate(halves.element(), &whole, |at| {
        let first = at / size * kept;
        let k = at % size;
        Some(if k < kept { items.at(first + k) } else { items.at(first + size - k).conj() })
    })?;
    of_complexes(&spectra, 1, true)?.map(element, |item: Complex| Some(item.re))
}

kernels! {
    FFT => |_, _, [x]| of_complexes(x, 1, false);
    FFT2D => |_, _, [x]| of_complexes(x, 2, false);
    FFT3D => |_, _, [x]| of_complexes(x, 3, false);
    IFFT => |_, _, [x]| of_complexes(x, 1, true);
    IFFT2D => |_, _, [x]| of_complexes(x, 2, true);
    IFFT3D => |_, _, [x]| of_complexes(x, 3, true);
    RFFT => |op, ir, [x, lengths]| of_reals(x, lengths, 1, result_element(*op, ir));
    RFFT2D => |op, ir, [x, lengths]| of_reals(x, lengths, 2, result_element(*op, ir));
    RFFT3D => |op, ir, [x, lengths]| of_reals(x, lengths, 3, result_element(*op, ir));
    IRFFT => |op, ir, [x, lengths]| to_reals(x, lengths, 1, result_element(*op, ir));
    IRFFT2D => |op, ir, [x, lengths]| to_reals(x, lengths, 2, result_element(*op, ir));
    IRFFT3D => |op, ir, [x, lengths]| to_reals(x, lengths, 3, result_element(*op, ir));
}
