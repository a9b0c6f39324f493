//! What the casts compute. The interpreter holds quantized numbers as the integers that they are stored as.

use std::cell::Cell;

use opsmith::hooks::Run;
use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::tensor::{Scalar, element_count};
use opsmith::{Body, Key, NewOp, Op, Tensor, Type};

use super::{DequantizeCast, QuantizeCast, Statistics, StorageCast};
use crate::quant::{UniformType, stored};

/// A number within this share of a step from the middle is a tie, since kernels divide in `f32`.
const TIE_WIDTH: f64 = 1e-4;
/// Tells casts apart in a proof, which does not look at the parameters of types.
const SCHEME: Key<Type> = Key::new("scheme");

impl Run for QuantizeCast {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let quantized = self.output(ir).ty(ir).element();
        let has_tie = Cell::new(false);
        let results = convert(*self, ir, machine, quantized, |reals| {
            let scheme = UniformType::cast(quantized)?;
            let (least, greatest) = (scheme.least(), scheme.greatest());
            map_by_channel(reals, scheme, scheme.storage(), |real: f64, scale, zero_point| {
                let steps = real / scale;
                // NaN becomes the zero point.
                let nearest =
                    |steps: f64| (steps.round() as i64).saturating_add(zero_point).max(least).min(greatest);
                if nearest(steps - TIE_WIDTH) != nearest(steps + TIE_WIDTH) {
                    has_tie.set(true);
                }
                Some(i128::from(nearest(steps)))
            })
        })?;
        if has_tie.get() {
            machine
                .doubt(self.error(ir, "rounds a number that lies half-way between two, and may give either"));
        }
        Ok(results)
    }
}

impl Run for DequantizeCast {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let quantized = self.input(ir).ty(ir).element();
        convert(*self, ir, machine, quantized, |integers| {
            let scheme = UniformType::cast(quantized)?;
            let range = i128::from(scheme.least())..=i128::from(scheme.greatest());
            map_by_channel(integers, scheme, scheme.expressed(), |integer: i128, scale, zero_point| {
                range.contains(&integer).then(|| (integer - i128::from(zero_point)) as f64 * scale)
            })
        })
    }
}

impl Run for StorageCast {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let from = computed_element(self.input(ir).ty(ir));
        let to = computed_element(self.output(ir).ty(ir));
        if from == to {
            return Ok(vec![machine.get(self.input(ir))]);
        }
        // Integers of one width but another sign keep their bits.
        convert(*self, ir, machine, to, |integers| {
            if from.int_width()? != to.int_width()? {
                return None;
            }
            integers.map(to, |integer: i128| Some(integer))
        })
    }
}

impl Run for Statistics {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        Ok(vec![machine.get(self.input(ir))])
    }
}

/// The type of the elements that the interpreter holds for a value of this type.
fn computed_element(ty: Type) -> Type {
    stored(ty).unwrap_or(ty).element()
}

/// Runs a cast by `kernel` on numbers, and in a proof as an unknown function of its operand and `scheme`.
fn convert(
    op: Op,
    ir: &Body,
    machine: &mut Machine<'_>,
    scheme: Type,
    kernel: impl Fn(&Tensor) -> Option<Tensor>,
) -> Flow<Vec<Datum>> {
    if machine.is_numeric() {
        return machine
            .apply_to_objects(op, ir, |operands, _| Some(vec![kernel(operands[0].tensor()?)?.into()]));
    }
    let result = Type::unranked(computed_element(op.result(ir, 0).ty(ir)));
    let function = NewOp::of(op.def(ir)).with(SCHEME, scheme).with_type(result);
    machine.compute(function, &machine.get_all(op.operands(ir)))
}

/// Applies `item` to each element, with the scale and the zero point of its position.
fn map_by_channel<S: Scalar, R: Scalar>(
    x: &Tensor,
    scheme: UniformType,
    element: Type,
    item: impl Fn(S, f64, i64) -> Option<R>,
) -> Option<Tensor> {
    let steps: Vec<(f64, i64)> = scheme.scales().into_iter().zip(scheme.zero_points()).collect();
    let Some(axis) = scheme.axis() else {
        let &(scale, zero_point) = steps.first()?;
        return x.map(element, |number| item(number, scale, zero_point));
    };
    let (&channels, inner) = x.dims().get(usize::try_from(axis).ok()?..)?.split_first()?;
    if channels != steps.len() as i64 {
        return None;
    }
    let run = element_count(inner)?;
    let numbers = x.elements::<S>()?;
    x.generate(element, x.dims(), |at| {
        let (scale, zero_point) = steps[at / run % steps.len()];
        item(numbers.at(at), scale, zero_point)
    })
}
