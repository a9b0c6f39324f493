//! Random bits from a state. Only Philox is computed, with its words in the order in which XLA gives them.

use opsmith::{Body, Tensor};

use super::word;
use crate::stablehlo::RngBitGenerator;

/// The four words of Philox 4x32 with ten rounds (Salmon and others, 2011) for one value of its counter.
fn philox(key: u64, counter: u128) -> [u32; 4] {
    let round = |[a, b, c, d]: [u32; 4], number: u32| {
        let first = u64::from(a) * 0xD251_1F53;
        let second = u64::from(c) * 0xCD9E_8D57;
        let low_key = (key as u32).wrapping_add(number.wrapping_mul(0x9E37_79B9));
        let high_key = ((key >> 32) as u32).wrapping_add(number.wrapping_mul(0xBB67_AE85));
        [
            (second >> 32) as u32 ^ b ^ low_key,
            second as u32,
            (first >> 32) as u32 ^ d ^ high_key,
            first as u32,
        ]
    };
    (0..10).fold([0, 32, 64, 96].map(|shift| (counter >> shift) as u32), round)
}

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
