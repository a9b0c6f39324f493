//! The streams of random words that TensorFlow's random ops draw from Philox.

use opsmith::tensor::philox;

/// The key under which TensorFlow scrambles a seed.
const SEEDING_KEY: u64 = 0x0246_1E29_3EC8_F720;

/// A stream of random words. Each value of the counter gives four.
#[derive(Clone)]
pub(super) struct Philox {
    pub key: u64,
    pub counter: u128,
    /// The words of the last block that have not been drawn, the next last.
    spare: Vec<u32>,
}

impl Philox {
    pub(super) fn new(key: u64, counter: u128) -> Self {
        Self { key, counter, spare: Vec::new() }
    }

    /// The stream of a stateless op with this pair of seeds.
    pub(super) fn seeded(first: u64, second: u64) -> Self {
        let mut mixer = Self::new(SEEDING_KEY, u128::from(second) << 64 | u128::from(first));
        let key = mixer.long();
        Self::new(key, u128::from(mixer.long()) << 64)
    }

    /// The stream from so many blocks further on.
    pub(super) fn skipping(&self, blocks: u128) -> Self {
        Self::new(self.key, self.counter.wrapping_add(blocks))
    }

    pub(super) fn word(&mut self) -> u32 {
        if let Some(word) = self.spare.pop() {
            return word;
        }
        let [first, second, third, fourth] = philox(self.key, self.counter);
        self.counter = self.counter.wrapping_add(1);
        self.spare.extend([fourth, third, second]);
        first
    }

    /// Two words, the low one first.
    pub(super) fn long(&mut self) -> u64 {
        let low = self.word();
        u64::from(self.word()) << 32 | u64::from(low)
    }
}
