//! Fake quantization and calibration.
//!
//! These are no `eval` hooks, since folding such an op on weights would lose the range that a quantizer needs.

use opsmith::hooks::Run;
use opsmith::interpret::{Datum, Flow, Machine, Object};
use opsmith::{Body, Tensor};

use super::kernels;
use crate::tf::*;

/// The numbers that a range is rounded to. All arithmetic is in `f32`, which decides where ties go.
#[derive(Clone, Copy)]
struct Grid {
    lowest: f32,
    highest: f32,
    step: f32,
    /// About `1 / step`, but computed from the range.
    density: f32,
    /// Whether the range is just 0, which means that training has not measured it yet.
    is_unmeasured: bool,
}

impl Grid {
    /// The grid that covers about this range, moved so that it holds 0.
    fn new(min: f32, max: f32, bits: i64, is_narrow: bool) -> Option<Self> {
        if !(2..=16).contains(&bits) {
            return None;
        }
        let first = f32::from(u8::from(is_narrow));
        let last = ((1 << bits) - 1) as f32;
        let step = (max - min) / (last - first);
        let zero = (first - min / step).clamp(first, last).round();
        Some(Self {
            lowest: (first - zero) * step,
            highest: (last - zero) * step,
            step,
            density: (last - first) / (max - min),
            is_unmeasured: min == 0.0 && max == 0.0,
        })
    }

    /// The grid of a range that is given by attributes, and so must not be empty.
    fn fixed(min: f32, max: f32, bits: i64, is_narrow: bool) -> Option<Vec<Self>> {
        if min < max { Some(vec![Self::new(min, max, bits, is_narrow)?]) } else { None }
    }

    /// A grid for each pair of ends, which have the shape `dims`.
    fn learnt(ends: [&Object; 2], dims: &[i64], bits: i64, is_narrow: bool) -> Option<Vec<Self>> {
        let [min, max] = ends.map(|end| floats(end.tensor().filter(|end| end.dims() == dims)?));
        min?.into_iter().zip(max?).map(|(min, max)| Self::new(min, max, bits, is_narrow)).collect()
    }

    /// The number of the grid that is nearest to `x`. `in_steps` measures a distance.
    fn nearest(self, x: f32, in_steps: fn(Self, f32) -> f32) -> f32 {
        if self.is_unmeasured {
            return 0.0;
        }
        // Unlike `f32::min` and `f32::max`, these keep NaN.
        let capped = if x > self.highest { self.highest } else { x };
        let bounded = if capped < self.lowest { self.lowest } else { capped };
        let zero = (in_steps(self, -self.lowest) + 0.5).floor();
        (in_steps(self, bounded - self.lowest) - zero + 0.5).floor() * self.step
    }

    fn by_product(self, distance: f32) -> f32 {
        distance * self.density
    }

    fn by_quotient(self, distance: f32) -> f32 {
        distance / self.step
    }

    /// Whether the gradient at `x` goes to `x`, to the least end of the range, and to the greatest.
    fn takers(self, x: f32) -> [bool; 3] {
        if self.is_unmeasured {
            return [true, false, false];
        }
        [self.lowest <= x && x <= self.highest, x < self.lowest, x > self.highest]
    }
}

fn floats(x: &Tensor) -> Option<Vec<f32>> {
    let items = x.elements::<f64>()?;
    (x.len() <= x.limit()).then(|| (0..x.len()).map(|at| items.at(at) as f32).collect())
}

/// The last dimension of a tensor, as a shape.
fn channels(x: &Object) -> Option<&[i64]> {
    x.tensor()?.dims().last().map(std::slice::from_ref)
}

/// Rounds each element to a grid. The grids take turns.
fn rounded(x: &Object, grids: &[Grid], in_steps: fn(Grid, f32) -> f32) -> Option<Vec<Object>> {
    let x = x.tensor()?;
    let pairs = floats(x)?.into_iter().zip(grids.iter().cycle());
    let items: Vec<f64> = pairs.map(|(item, grid)| grid.nearest(item, in_steps).into()).collect();
    Some(vec![Tensor::new(x.element(), x.dims(), items)?.into()])
}

/// The gradients for `x` and for the two ends, which have the shape `dims`.
fn gradients(dy: &Object, x: &Object, grids: &[Grid], dims: &[i64]) -> Option<Vec<Object>> {
    let dy = dy.tensor()?;
    let x = x.tensor().filter(|x| x.dims() == dy.dims())?;
    let mut own = Vec::new();
    let mut of_min = vec![0.0; grids.len()];
    let mut of_max = vec![0.0; grids.len()];
    for (at, (gradient, item)) in floats(dy)?.into_iter().zip(floats(x)?).enumerate() {
        let channel = at % grids.len();
        let grid = grids[channel];
        // With one range, the kernel multiplies by a mask, so that an infinite gradient becomes NaN.
        let left_out = if dims.is_empty() && !grid.is_unmeasured { gradient * 0.0 } else { 0.0 };
        let shares = grid.takers(item).map(|takes| f64::from(if takes { gradient } else { left_out }));
        own.push(shares[0]);
        of_min[channel] += shares[1];
        of_max[channel] += shares[2];
    }
    let results = [(dy.dims(), own), (dims, of_min), (dims, of_max)];
    results.into_iter().map(|(dims, items)| Some(Tensor::new(dy.element(), dims, items)?.into())).collect()
}

kernels! {
    FakeQuantWithMinMaxArgs => |op, ir, [x], _| {
        let grids = Grid::fixed(op.min(ir), op.max(ir), op.num_bits(ir), op.narrow_range(ir))?;
        rounded(x, &grids, Grid::by_product)?
    };
    FakeQuantWithMinMaxVars => |op, ir, [x, min, max], _| {
        let grids = Grid::learnt([min, max], &[], op.num_bits(ir), op.narrow_range(ir))?;
        rounded(x, &grids, Grid::by_quotient)?
    };
    FakeQuantWithMinMaxVarsPerChannel => |op, ir, [x, min, max], _| {
        let grids = Grid::learnt([min, max], channels(x)?, op.num_bits(ir), op.narrow_range(ir))?;
        rounded(x, &grids, Grid::by_product)?
    };
    FakeQuantWithMinMaxArgsGradient => |op, ir, [dy, x], _| {
        let grids = Grid::fixed(op.min(ir), op.max(ir), op.num_bits(ir), op.narrow_range(ir))?;
        gradients(dy, x, &grids, &[])?[..1].to_vec()
    };
    FakeQuantWithMinMaxVarsGradient => |op, ir, [dy, x, min, max], _| {
        let grids = Grid::learnt([min, max], &[], op.num_bits(ir), op.narrow_range(ir))?;
        gradients(dy, x, &grids, &[])?
    };
    FakeQuantWithMinMaxVarsPerChannelGradient => |op, ir, [dy, x, min, max], _| {
        let grids = Grid::learnt([min, max], channels(x)?, op.num_bits(ir), op.narrow_range(ir))?;
        gradients(dy, x, &grids, channels(x)?)?
    };
}

/// It hands its operand on. What it measures depends on the method of calibration, and stays unknown.
impl Run for CustomAggregator {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let mut results = machine.apply(*self, ir)?;
        results[0] = machine.get(self.input(ir));
        Ok(results)
    }
}
