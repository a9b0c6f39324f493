use std::hash::Hash;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

pub(super) type Table<K, V> = DashMap<K, V, FxBuildHasher>;

/// The number of shards is given, since finding that of the cores takes a dozen system calls.
pub(super) fn table<K: Eq + Hash, V>() -> Table<K, V> {
    DashMap::with_hasher_and_shard_amount(FxBuildHasher, 32)
}

/// A thread-safe set that hands out one permanent reference for each distinct value.
pub(super) struct Interner<T: 'static>(LazyLock<Table<&'static T, ()>>);

impl<T: Eq + Hash> Interner<T> {
    pub(super) const fn new() -> Self {
        Self(LazyLock::new(table))
    }

    pub(super) fn intern(&self, value: T) -> &'static T {
        if let Some(known) = self.0.get(&value) {
            return known.key();
        }
        // Another thread may have got there first.
        self.0.entry(Box::leak(Box::new(value))).or_default().key()
    }
}

/// Makes a wrapper of `&'static T` compare and hash by address.
macro_rules! compare_by_address {
    ($handle:ty) => {
        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self.0, state);
            }
        }
    };
}
pub(super) use compare_by_address;
