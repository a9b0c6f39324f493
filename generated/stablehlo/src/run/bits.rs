//! Random bits from a state. Only Philox is computed, with its words in the order in which XLA gives them.

use opsmith::tensor::philox;
use opsmith::{Body, Tensor};

use super::word;
use crate::stablehlo::RngBitGenerator;

/// Whether the interpreter knows the op's generator.
pub(super) fn is_known(op: RngBitGenerator, ir: &Body) -> bool {
    word(*op, ir, RngBitGenerator::RNG_ALGORITHM.name()).is_some_and(|name| name == "PHILOX")
}

/// The next state and the bits. A state is a key and a counter, of which the key may be the high half.
pub(super) fn generate(op: RngBitGenerator, ir: &Body, state: &Tensor) -> Option<[Tensor; 2]> {
    let &[count @ (2 | 3)] = state.dims() else { return None };
    let items = state.elements::<i128>().filter(|_| state.element().int_width() == Some(64))?;
    let [key, low, high] = [0, 1, 2].map(|at| items.at(at % count as usize) as u64);
    let counter = u128::from(high) << 64 | u128::from(low);
    let word = |at: usize| i128::from(philox(key, counter.wrapping_add(at as u128 / 4))[at % 4]);

    let ty = op.output(ir).ty(ir);
    let is_long = ty.element().int_width()? == 64;
    let bits = state.generate(ty.element(), ty.static_dims()?, |at| {
        Some(if is_long { word(2 * at + 1) << 32 | word(2 * at) } else { word(at) })
    })?;
    let next = counter.wrapping_add(bits.len().div_ceil(if is_long { 2 } else { 4 }) as u128);
    let next = [key, next as u64, (next >> 64) as u64].map(i128::from);
    Some([Tensor::new(state.element(), state.dims(), next[..count as usize].to_vec())?, bits])
}
