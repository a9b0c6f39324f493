//! Rounding floats to fewer bits, in their own type.

use opsmith::tensor::element_count;
use opsmith::{FloatKind, Tensor};

use super::{items_of, room};
use crate::tf::DequantizeRounding;

/// The integers that numbers are scaled to, and how.
struct Levels {
    bits: i64,
    is_signed: bool,
    is_narrow: bool,
    is_range_given: bool,
    rounding: DequantizeRounding,
    /// The axis whose slices each have a range of their own, or -1.
    axis: i64,
}

impl Levels {
    fn least_and_greatest(&self) -> Option<[f64; 2]> {
        if self.is_signed {
            let half = (1..62).contains(&self.bits).then(|| 1i64 << (self.bits - 1))?;
            Some([(i64::from(self.is_narrow) - half) as f64, (half - 1) as f64])
        } else {
            (1..63).contains(&self.bits).then(|| [0.0, ((1i64 << self.bits) - 1) as f64])
        }
    }

    /// A function that rounds numbers of this range. Each step is rounded to `kind`, since that decides near a tie.
    fn rounder(&self, [low, high]: [f64; 2], kind: FloatKind) -> Option<impl Fn(f64) -> f64> {
        let fit = move |number: f64| kind.decode(kind.encode(number));
        let [least, greatest] = self.least_and_greatest()?.map(fit);
        let largest = kind.decode(kind.encode(f64::INFINITY) - 1);
        let scale_for = |level: f64, end: f64| if level * end > 0.0 { fit(level / end) } else { largest };
        // The end that allows the smaller scale keeps its place, and the other moves.
        let (scale, step, low, high) = if scale_for(least, low) < scale_for(greatest, high) {
            let step = fit(low / least);
            (scale_for(least, low), step, low, fit(greatest * step))
        } else {
            let step = fit(high / greatest);
            (scale_for(greatest, high), step, fit(least * step), high)
        };
        Some(move |number: f64| {
            let clips = self.is_range_given && !number.is_nan();
            let scaled = fit(scale * if clips { number.min(high).max(low) } else { number });
            step * match self.rounding {
                DequantizeRounding::HalfToEven => scaled.round_ties_even(),
                DequantizeRounding::HalfUp => fit(scaled + 0.5).floor(),
            }
        })
    }

    fn apply(&self, x: &Tensor, lows: &Tensor, highs: &Tensor) -> Option<Tensor> {
        self.least_and_greatest()?;
        let (slices, stride) = match self.axis {
            -1 => (&[][..], 1),
            axis => {
                let axis = usize::try_from(axis).ok()?;
                (x.dims().get(axis..=axis)?, element_count(&x.dims()[axis + 1..])?)
            }
        };
        let count = room(x, slices)?;
        let items = items_of::<f64>(x)?;
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; count];
        if self.is_range_given {
            if lows.dims() != slices || highs.dims() != slices {
                return None;
            }
            let ends = items_of::<f64>(lows)?.into_iter().zip(items_of::<f64>(highs)?);
            ranges = ends.map(|(low, high)| (low <= high).then_some([low, high])).collect::<Option<_>>()?;
        } else {
            for (at, &item) in items.iter().enumerate() {
                let [low, high] = &mut ranges[at / stride % count];
                *low = low.min(item);
                *high = high.max(item);
            }
        }
        let kind = x.element().float_kind()?;
        let rounders: Vec<_> =
            ranges.into_iter().map(|range| self.rounder(range, kind)).collect::<Option<_>>()?;
        x.generate(x.element(), x.dims(), |at| Some(rounders[at / stride % count](items[at])))
    }
}

/// Rounds to the nearest even, as a float with so many bits would. That has no subnormals if its exponent is shorter.
fn with_bits(x: &Tensor, exponent_bits: i64, fraction_bits: i64) -> Option<Tensor> {
    let kind = x.element().float_kind().filter(|_| exponent_bits >= 1 && fraction_bits >= 0)?;
    let own_fraction = i64::from(kind.encode(1.0).trailing_zeros());
    let has_less_range = exponent_bits < i64::from(kind.width()) - 1 - own_fraction;
    let dropped = (own_fraction - fraction_bits).max(0);
    x.map(x.element(), |number: f64| {
        let mut bits = kind.encode(number.abs());
        if dropped > 0 && number.is_finite() {
            bits = (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
        }
        let mut size = kind.decode(bits);
        if has_less_range {
            let bias = (1 << (exponent_bits - 1)) - 1;
            if size >= libm::scalbn(1.0, bias + 1) {
                size = f64::INFINITY;
            } else if size < libm::scalbn(1.0, 1 - bias) {
                size = 0.0;
            }
        }
        Some(size.copysign(number))
    })
}

kernels! {
    QuantizeAndDequantizeV2 | QuantizeAndDequantizeV4 => |op, ir, [x, lows, highs]| Levels {
        bits: op.num_bits(ir),
        is_signed: op.signed_input(ir),
        is_narrow: op.narrow_range(ir),
        is_range_given: op.range_given(ir),
        rounding: op.round_mode(ir),
        axis: op.axis(ir),
    }
    .apply(x, lows, highs);
    QuantizeAndDequantizeV3 => |op, ir, [x, lows, highs, bits]| Levels {
        bits: bits.int().filter(|_| bits.rank() == 0)?,
        is_signed: op.signed_input(ir),
        is_narrow: op.narrow_range(ir),
        is_range_given: op.range_given(ir),
        rounding: DequantizeRounding::HalfToEven,
        axis: op.axis(ir),
    }
    .apply(x, lows, highs);
    XlaReducePrecision => |op, ir, [x]| with_bits(x, op.exponent_bits(ir), op.mantissa_bits(ir));
}
