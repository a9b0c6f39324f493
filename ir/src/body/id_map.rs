//! Sets and maps of ops or values that keep neighbouring ids together.
//!
//! A hash table scatters its keys, so a sweep over a large function misses the cache at every op.
//! These hash a run of ids at a time. Unlike a vector, they cost nothing for the ids that are absent.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

use crate::HashMap;

/// How many ids share a page of an [`IdMap`].
const PAGE: usize = 16;

/// A set of [`Op`](super::Op)s, [`Value`](super::Value)s or other ids, for when it may hold most of a function's.
#[derive(Clone, Debug)]
pub struct IdSet<K> {
    words: HashMap<usize, u64>,
    key: PhantomData<K>,
}

impl<K> Default for IdSet<K> {
    fn default() -> Self {
        Self { words: HashMap::default(), key: PhantomData }
    }
}

impl<K: EntityRef> IdSet<K> {
    /// Whether `id` is in the set.
    #[inline]
    pub fn contains(&self, id: K) -> bool {
        self.words.get(&(id.index() / 64)).is_some_and(|word| word >> (id.index() % 64) & 1 == 1)
    }

    /// Adds `id`, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, id: K) -> bool {
        let (word, bit) = (self.words.entry(id.index() / 64).or_default(), 1 << (id.index() % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// Takes `id` out.
    #[inline]
    pub fn remove(&mut self, id: K) {
        if let Some(word) = self.words.get_mut(&(id.index() / 64)) {
            *word &= !(1 << (id.index() % 64));
        }
    }
}

impl<K: EntityRef> FromIterator<K> for IdSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(ids: I) -> Self {
        let mut set = Self::default();
        for id in ids {
            set.insert(id);
        }
        set
    }
}

/// A map from [`Op`](super::Op)s, [`Value`](super::Value)s or other ids, for when it may hold most of a function's.
#[derive(Clone, Debug)]
pub struct IdMap<K, V> {
    pages: HashMap<u32, u32>,
    slots: Vec<[Option<V>; PAGE]>,
    key: PhantomData<K>,
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { pages: HashMap::default(), slots: Vec::new(), key: PhantomData }
    }
}

impl<K: EntityRef, V> IdMap<K, V> {
    /// What `id` maps to.
    #[inline]
    pub fn get(&self, id: K) -> Option<&V> {
        let page = *self.pages.get(&((id.index() / PAGE) as u32))?;
        self.slots[page as usize][id.index() % PAGE].as_ref()
    }

    /// What `id` maps to, to set, change or take.
    #[inline]
    pub fn slot(&mut self, id: K) -> &mut Option<V> {
        let page = *self.pages.entry((id.index() / PAGE) as u32).or_insert_with(|| {
            self.slots.push([const { None }; PAGE]);
            (self.slots.len() - 1) as u32
        });
        &mut self.slots[page as usize][id.index() % PAGE]
    }

    /// Maps `id` to `value`, and returns what it mapped to before.
    #[inline]
    pub fn insert(&mut self, id: K, value: V) -> Option<V> {
        self.slot(id).replace(value)
    }
}

impl<K: EntityRef, V> FromIterator<(K, V)> for IdMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        for (id, value) in entries {
            map.insert(id, value);
        }
        map
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Op;

    #[test]
    fn ids_on_either_side_of_a_page_stay_apart() {
        let ids = [0, 15, 16, 63, 64, 1 << 30].map(Op::new);
        let mut set: IdSet<Op> = ids.into_iter().collect();
        let mut map: IdMap<Op, usize> = ids.into_iter().zip(0..).collect();
        for id in (0..130).chain([1 << 30]).map(Op::new) {
            let at = ids.iter().position(|&other| other == id);
            assert_eq!((set.contains(id), map.get(id).copied()), (at.is_some(), at));
            assert_eq!((set.insert(id), map.insert(id, 9)), (at.is_none(), at));
            set.remove(id);
            assert!(!set.contains(id));
        }
    }
}
