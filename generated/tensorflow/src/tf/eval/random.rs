//! Stateless random numbers, as TensorFlow draws them on the CPU. Other devices draw others, so none is folded.

use opsmith::{FloatKind, Tensor, Type};

use super::philox::Philox;
use super::{items_of, result_element, room};

/// The values of an `alg` operand that mean Philox on the CPU.
const PHILOX: i64 = 1;
const AUTOMATIC: i64 = 3;
/// A truncated normal number lies within so many standard deviations.
const TRUNCATION: f64 = 2.0;
/// Each truncated normal number has so many blocks of the stream to itself.
const BLOCKS_PER_TRUNCATED: usize = 64;

fn from_seed(seed: &Tensor) -> Option<Philox> {
    let [first, second] = items_of::<i128>(seed).filter(|_| seed.rank() == 1)?[..] else { return None };
    Some(Philox::seeded(first as u64, second as u64))
}

/// The stream that a seed names, or a key, a counter and an algorithm.
fn stream(operands: &[Tensor]) -> Option<Philox> {
    match operands {
        [seed] => from_seed(seed),
        [key, counter, algorithm] if [PHILOX, AUTOMATIC].contains(&algorithm.int()?) => {
            let [key] = items_of::<i128>(key)?[..] else { return None };
            let [low, high, ..] = items_of::<i128>(counter)?[..] else { return None };
            Some(Philox::new(key as u64, u128::from(high as u64) << 64 | u128::from(low as u64)))
        }
        _ => None,
    }
}

fn key_and_counter(seed: &Tensor) -> Option<Vec<Tensor>> {
    let Philox { key, counter, .. } = from_seed(seed)?;
    let halves = vec![i128::from(counter as u64), (counter >> 64) as i128];
    Some(vec![
        Tensor::new(Type::uint(64), &[1], vec![i128::from(key)])?,
        Tensor::new(Type::uint(64), &[2], halves)?,
    ])
}

/// A number from 0 up to 1, with as many random bits as the fraction of this kind of float has.
fn uniform(stream: &mut Philox, kind: FloatKind) -> f64 {
    let (bits, width) = match kind {
        FloatKind::F64 => (stream.long().rotate_left(32), 52),
        FloatKind::F16 => (stream.word().into(), 10),
        FloatKind::BF16 => (stream.word().into(), 7),
        _ => (stream.word().into(), 23),
    };
    (bits % (1 << width)) as f64 / (1u64 << width) as f64
}

/// Two normal numbers, by the transform of Box and Muller. Narrow floats are drawn as `f32`.
fn normal_pair(stream: &mut Philox, kind: FloatKind) -> [f64; 2] {
    if kind == FloatKind::F64 {
        let radius = (-2.0 * libm::log(uniform(stream, kind).max(1e-7))).sqrt();
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * uniform(stream, kind));
        return [radius * sin, radius * cos];
    }
    let radius = (-2.0 * libm::logf((uniform(stream, FloatKind::F32) as f32).max(1e-7))).sqrt();
    let (sin, cos) = libm::sincosf((std::f64::consts::TAU * uniform(stream, FloatKind::F32)) as f32);
    [radius * sin, radius * cos].map(f64::from)
}

fn normals(mut stream: Philox, kind: FloatKind) -> impl Iterator<Item = f64> {
    std::iter::repeat_with(move || normal_pair(&mut stream, kind)).flatten()
}

/// Each group of numbers that one block would give draws from a part of the stream of its own.
fn truncated_normals(stream: Philox, kind: FloatKind) -> impl Iterator<Item = f64> {
    let group = if kind == FloatKind::F64 { 2 } else { 4 };
    (0..).step_by(group * BLOCKS_PER_TRUNCATED).flat_map(move |skipped| {
        normals(stream.skipping(skipped), kind).filter(|number| number.abs() < TRUNCATION).take(group)
    })
}

fn drawn(shape: &Tensor, element: Type, mut numbers: impl Iterator<Item = f64>) -> Option<Tensor> {
    shape.generate(element, &shape.ints()?, |_| numbers.next())
}

/// Integers from `least` on, of which there are `span` to choose from.
fn integers(shape: &Tensor, element: Type, mut stream: Philox, least: i128, span: i128) -> Option<Tensor> {
    let is_long = element.int_width()? == 64;
    shape.generate(element, &shape.ints()?, |_| {
        let bits = if is_long { stream.long() } else { stream.word().into() };
        (span > 0).then(|| least + i128::from(bits) % span)
    })
}

/// So many classes for each row of logits. One whose logit is not finite is never drawn.
fn classes(logits: &Tensor, count: i64, element: Type, mut stream: Philox) -> Option<Tensor> {
    let &[rows, width @ (1..)] = logits.dims() else { return None };
    let mut drawn = Vec::with_capacity(room(logits, &[rows, count])?);
    for row in items_of::<f64>(logits)?.chunks(width as usize) {
        let peak = row.iter().copied().filter(|logit| logit.is_finite()).fold(f64::MIN, f64::max);
        let mut total = 0.0;
        let mut bounds = Vec::new();
        for logit in row {
            total += if logit.is_finite() { libm::exp(logit - peak) } else { 0.0 };
            bounds.push(total);
        }
        for _ in 0..count {
            let target = uniform(&mut stream, FloatKind::F64) * total;
            drawn.push(bounds.partition_point(|&bound| bound <= target) as i128);
        }
    }
    Tensor::new(element, &[rows, count], drawn)
}

/// The state after some bits, and those bits. A state is a key and a counter, of which the key may be the high half.
fn bits_from(state: &Tensor, shape: &Tensor, element: Type) -> Option<Vec<Tensor>> {
    let words = items_of::<i128>(state).filter(|_| state.rank() == 1 && shape.rank() == 1)?;
    let ([key @ high, low] | [key, low, high]) = words[..] else { return None };
    let stream = Philox::new(key as u64, (high as u128) << 64 | low as u128);
    let bits = integers(shape, element, stream.clone(), 0, 1 << 64).filter(|_| element.is_unsigned())?;
    let per_block = if element.int_width()? == 64 { 2 } else { 4 };
    let counter = stream.skipping(bits.len().div_ceil(per_block) as u128).counter;
    let next = [key, i128::from(counter as u64), (counter >> 64) as i128];
    Some(vec![Tensor::new(state.element(), state.dims(), next[..words.len()].to_vec())?, bits])
}

kernels! {
    StatelessRandomGetKeyCounter => |_, _, [seed]| key_and_counter(seed);
    StatelessRandomGetKeyCounterAlg => |_, _, [seed]| {
        Some([key_and_counter(seed)?, vec![Tensor::new(Type::int(32), &[], vec![i128::from(PHILOX)])?]].concat())
    };
    StatelessRandomUniform | StatelessRandomUniformV2 => |op, ir, [shape, source @ ..]| {
        let element = result_element(*op, ir);
        let kind = element.float_kind()?;
        let mut stream = stream(source)?;
        drawn(shape, element, std::iter::repeat_with(|| uniform(&mut stream, kind)))
    };
    StatelessRandomNormal | StatelessRandomNormalV2 => |op, ir, [shape, source @ ..]| {
        let element = result_element(*op, ir);
        drawn(shape, element, normals(stream(source)?, element.float_kind()?))
    };
    StatelessTruncatedNormal | StatelessTruncatedNormalV2 => |op, ir, [shape, source @ ..]| {
        let element = result_element(*op, ir);
        drawn(shape, element, truncated_normals(stream(source)?, element.float_kind()?))
    };
    StatelessRandomUniformInt | StatelessRandomUniformIntV2 => |_, _, [shape, source @ .., least, limit]| {
        let from = *least.stored::<i128>()?.first()?;
        let to = *limit.stored::<i128>()?.first()?;
        integers(shape, least.element(), stream(source)?, from, to - from)
    };
    StatelessRandomUniformFullInt | StatelessRandomUniformFullIntV2 => |op, ir, [shape, source @ ..]| {
        integers(shape, result_element(*op, ir), stream(source)?, 0, 1 << 64)
    };
    StatelessMultinomial => |op, ir, [logits, count, seed]| {
        classes(logits, count.int()?, result_element(*op, ir), from_seed(seed)?)
    };
    XlaRngBitGenerator => |op, ir, [algorithm, state, shape]| {
        algorithm.int().filter(|&algorithm| algorithm == PHILOX)?;
        bits_from(state, shape, op.output(ir).ty(ir).element())
    };
}
