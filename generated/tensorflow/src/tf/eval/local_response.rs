//! Dividing each channel by a power of the squares of those near it.

use std::ops::Range;

use opsmith::Tensor;

use super::{affords, items_of, spliced};

/// Images whose channels come last, and how they are normalized.
struct Response {
    pixels: Vec<f64>,
    depth: usize,
    radius: usize,
    bias: f64,
    alpha: f64,
    beta: f64,
}

impl Response {
    fn new(x: &Tensor, radius: i64, [bias, alpha, beta]: [f32; 3]) -> Option<Self> {
        let &[_, _, _, depth] = x.dims() else { return None };
        let radius = usize::try_from(i32::try_from(radius).ok()?).ok()?;
        affords(x, &spliced(x.dims(), 0..0, &[depth.min(2 * radius as i64 + 1)]))?;
        let [bias, alpha, beta] = [bias, alpha, beta].map(f64::from);
        Some(Self { pixels: items_of(x)?, depth: depth as usize, radius, bias, alpha, beta })
    }

    /// The offsets of the channels within the radius of one.
    fn near(&self, at: usize) -> Range<usize> {
        let channel = at % self.depth;
        at - self.radius.min(channel)..at + (self.radius + 1).min(self.depth - channel)
    }

    fn norm(&self, at: usize) -> f64 {
        self.bias + self.alpha * self.pixels[self.near(at)].iter().map(|a| a * a).sum::<f64>()
    }
}

kernels! {
    LRN => |op, ir, [x]| {
        let response = Response::new(x, op.depth_radius(ir), [op.bias(ir), op.alpha(ir), op.beta(ir)])?;
        x.generate(x.element(), x.dims(), |at| Some(response.pixels[at] * libm::pow(response.norm(at), -response.beta)))
    };
    LRNGrad => |op, ir, [dy, x, y]| {
        if dy.dims() != x.dims() || y.dims() != x.dims() {
            return None;
        }
        let response = Response::new(x, op.depth_radius(ir), [op.bias(ir), op.alpha(ir), op.beta(ir)])?;
        let slopes = items_of::<f64>(dy)?;
        let outputs = items_of::<f64>(y)?;
        let norms = Vec::from_iter((0..x.len()).map(|at| response.norm(at)));
        x.generate(x.element(), x.dims(), |at| {
            let through_norms: f64 = response.near(at).map(|near| slopes[near] * outputs[near] / norms[near]).sum();
            let direct = slopes[at] * libm::pow(norms[at], -response.beta);
            Some(direct - 2.0 * response.alpha * response.beta * response.pixels[at] * through_norms)
        })
    };
}
