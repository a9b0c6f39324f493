//! Choosing scales and zero points.

use opsmith::{Attr, Body, Dense, FloatKind, Key, Op, Type, Value};
use opsmith_generated::quant::{UniformType, full_range};
use opsmith_generated::quantization::Statistics;
use opsmith_generated::tf;

use super::constants::{computed, numbers};

/// A narrower range is widened to this, so that no scale is zero.
const NARROWEST_RANGE: f64 = 1e-6;
/// The attributes in which calibration leaves the range that it has seen.
const OBSERVED: [Key<f32>; 2] = [Key::new("min"), Key::new("max")];

/// The least and the greatest of some numbers.
type Range = (f64, f64);

/// The type of 8 bits that spans each range. A narrow one leaves -128 out, so that it can be symmetric.
fn spanning(ranges: &[Range], axis: Option<i64>, is_narrow: bool, expressed: Type) -> Option<Type> {
    let least: i64 = if is_narrow { -127 } else { -128 };
    let greatest: i64 = 127;
    let mut scales = Vec::new();
    let mut zero_points = Vec::new();
    for &(mut low, mut high) in ranges {
        if !(low.is_finite() && high.is_finite() && low <= high) {
            return None;
        }
        if high - low <= NARROWEST_RANGE {
            low = low.min(-NARROWEST_RANGE / 2.0);
            high = high.max(NARROWEST_RANGE / 2.0);
        }
        let scale = (high - low) / (greatest - least) as f64;
        // Either end gives the zero point. That with the smaller terms has the smaller rounding error.
        let is_low_nearer = least.abs() as f64 + (low / scale).abs() < greatest as f64 + (high / scale).abs();
        let zero = if is_low_nearer { least as f64 - low / scale } else { greatest as f64 - high / scale };
        scales.push(scale);
        zero_points.push((zero.round() as i64).clamp(least, greatest));
    }
    let is_valid = !scales.is_empty() && expressed.float_kind().is_some();
    is_valid
        .then(|| UniformType::new(Type::int(8), least, greatest, expressed, axis, scales, zero_points).ty())
}

/// Like [`spanning`], with the zero points that a fake quantization has.
///
/// Its kernel counts from 0 and in `f32`. Where zero lies between two steps, as in a symmetric range, that decides.
fn nudged(ranges: &[Range], axis: Option<i64>, is_narrow: bool, expressed: Type) -> Option<Type> {
    let spanned = UniformType::cast(spanning(ranges, axis, is_narrow, expressed)?)?;
    let first = f32::from(u8::from(is_narrow));
    let last = f32::from(u8::MAX);
    let mut zero_points = spanned.zero_points();
    for (zero_point, &(low, high)) in zero_points.iter_mut().zip(ranges) {
        if high - low > NARROWEST_RANGE {
            let step = (high as f32 - low as f32) / (last - first);
            let unsigned = (first - low as f32 / step).clamp(first, last).round();
            *zero_point = unsigned as i64 + i64::from(i8::MIN);
        }
    }
    let (least, greatest) = (spanned.least(), spanned.greatest());
    Some(
        UniformType::new(spanned.storage(), least, greatest, expressed, axis, spanned.scales(), zero_points)
            .ty(),
    )
}

fn last_axis(ty: Type) -> Option<i64> {
    Some(ty.rank()?.checked_sub(1)? as i64)
}

pub(super) fn trained(ir: &Body, fake: Op, is_narrow: bool) -> Option<Type> {
    let input = fake.operand(ir, 0).ty(ir);
    if let Some(fake) = fake.cast::<tf::FakeQuantWithMinMaxArgs>(ir) {
        return nudged(&[(fake.min(ir).into(), fake.max(ir).into())], None, is_narrow, input.element());
    }
    let lows = computed(ir, fake.operand(ir, 1))?.dense()?;
    let highs = computed(ir, fake.operand(ir, 2))?.dense()?;
    let mut axis = None;
    let mut count = 1;
    if fake.is::<tf::FakeQuantWithMinMaxVarsPerChannel>(ir) {
        axis = Some(last_axis(input)?);
        count = usize::try_from(*input.dims()?.last()?).unwrap_or(lows.len());
    }
    if lows.len() != count || highs.len() != count {
        return None;
    }
    let ranges: Vec<Range> = lows.floats()?.zip(highs.floats()?).collect();
    nudged(&ranges, axis, is_narrow, input.element())
}

pub(super) fn observed_range(ir: &Body, aggregator: Op) -> Option<Attr> {
    let [low, high] = OBSERVED.map(|key| aggregator.get(ir, key));
    let ty = Type::tensor(&[2], Type::float(FloatKind::F32));
    Some(Dense::from_floats(ty, [low?.into(), high?.into()]).into())
}

pub(super) fn calibrated(ir: &Body, seen: Statistics) -> Option<Type> {
    let mut ends = seen.layer_stats(ir).dense()?.floats()?;
    let low = ends.next()?;
    let high = ends.next()?;
    if low.is_nan() || high.is_nan() || low > high {
        return None;
    }
    spanning(&[(low.min(0.0), high.max(0.0))], None, false, seen.input(ir).ty(ir).element())
}

pub(super) fn symmetric(ir: &Body, weights: Value, channel_dims: i64) -> Option<Type> {
    let weights = numbers(ir, weights).filter(|weights| !weights.is_empty())?;
    let ty = weights.ty();
    let axis = if channel_dims > 0 { Some(last_axis(ty)?) } else { None };
    let channels = ty.dims()?.iter().rev().take(channel_dims as usize).product::<i64>() as usize;
    let mut peaks = vec![0.0_f64; channels];
    let distinct = if weights.is_splat() { channels } else { weights.len() };
    for (index, number) in weights.floats()?.take(distinct).enumerate() {
        if !number.is_finite() {
            return None;
        }
        peaks[index % channels] = peaks[index % channels].max(number.abs());
    }
    let ranges: Vec<Range> = peaks.into_iter().map(|peak| (-peak, peak)).collect();
    spanning(&ranges, axis, true, ty.element())
}

pub(super) fn for_bias(ir: &Body, bias: Value, input: Type, weights: Type) -> Option<Type> {
    let bias = numbers(ir, bias).filter(|bias| bias.ty().rank() == Some(1))?;
    let [input_scale] = UniformType::cast(input)?.scales()[..] else { return None };
    let weights = UniformType::cast(weights)?;
    let scales: Vec<f64> = weights.scales().into_iter().map(|scale| scale * input_scale).collect();
    let axis = weights.axis().map(|_| 0);
    let (least, greatest) = full_range(Type::int(32));
    // Half of the range is left for the products that the bias is added to.
    let fits = |(number, scale): (f64, &f64)| (number / scale).abs() <= greatest as f64 / 2.0;
    if (axis.is_some() && scales.len() != bias.len()) || !bias.floats()?.zip(scales.iter().cycle()).all(fits)
    {
        return None;
    }
    let zero_points = vec![0_i64; scales.len()];
    Some(
        UniformType::new(Type::int(32), least, greatest, bias.ty().element(), axis, scales, zero_points).ty(),
    )
}

pub(super) fn scaled(ir: &Body, weights: Type, factors: Value) -> Option<Type> {
    let old = UniformType::cast(weights.element())?;
    let axis = last_axis(weights)?;
    let factors = numbers(ir, factors)?;
    if old.axis().is_some_and(|own| own != axis) || *weights.dims()?.last()? != factors.len() as i64 {
        return None;
    }
    // A negative factor mirrors the range, which only a symmetric one survives.
    let may_mirror = is_symmetric(weights)? && old.least() == -old.greatest();
    let mut scales = Vec::new();
    for (factor, scale) in factors.floats()?.zip(old.scales().into_iter().cycle()) {
        if !(scale * factor).is_normal() || (factor < 0.0 && !may_mirror) {
            return None;
        }
        scales.push(scale * factor.abs());
    }
    let zero_points: Vec<i64> = old.zero_points().into_iter().cycle().take(scales.len()).collect();
    let new = UniformType::new(
        old.storage(),
        old.least(),
        old.greatest(),
        old.expressed(),
        Some(axis),
        scales,
        zero_points,
    );
    Some(new.ty())
}

pub(super) fn is_symmetric(quantized: Type) -> Option<bool> {
    Some(UniformType::cast(quantized.element())?.zero_points().iter().all(|&zero| zero == 0))
}
