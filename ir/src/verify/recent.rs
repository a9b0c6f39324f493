//! Remembering what has passed. A program repeats a few signatures and names many times over.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// The last key to land in each of `N` slots, with its value. It never grows and never allocates.
pub(super) struct Recent<K, V, const N: usize>([Option<(K, V)>; N]);

impl<K: Copy + Eq + Hash, V: Copy, const N: usize> Recent<K, V, N> {
    pub(super) const fn new() -> Self {
        Self([None; N])
    }

    #[inline]
    pub(super) fn get(&self, key: &K) -> Option<V> {
        self.0[Self::slot(key)].as_ref().filter(|(known, _)| known == key).map(|(_, value)| *value)
    }

    pub(super) fn insert(&mut self, key: K, value: V) {
        self.0[Self::slot(&key)] = Some((key, value));
    }

    #[inline]
    fn slot(key: &K) -> usize {
        FxBuildHasher.hash_one(key) as usize % N
    }
}
