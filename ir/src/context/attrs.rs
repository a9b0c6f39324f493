use super::{Attr, AttrValue, Key, Str};

/// Named attributes, sorted by name: an op's, an argument's or a dictionary's. Plain mutable data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs(Vec<(Str, Attr)>);

/// Up to this many entries, comparing for equality in turn beats a binary search.
const SHORT: usize = 16;

impl Attrs {
    /// No attributes.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The value under `key`, if it is there and of the key's kind.
    pub fn get<T: AttrValue>(&self, key: Key<T>) -> Option<T> {
        T::from_attr(self.named(key.name())?)
    }

    /// Whether anything stands under `key`.
    pub fn has<T>(&self, key: Key<T>) -> bool {
        self.position(key.name()).is_some()
    }

    /// Sets `key`, replacing any value that it had.
    pub fn set<T: AttrValue>(&mut self, key: Key<T>, value: impl Into<T>) {
        self.insert(Str::new(key.name()), value.into().into_attr());
    }

    /// Removes `key`, and returns what stood there.
    pub fn unset<T>(&mut self, key: Key<T>) -> Option<Attr> {
        self.remove(key.name())
    }

    /// The attribute called `name`.
    #[inline]
    pub fn named(&self, name: &str) -> Option<Attr> {
        self.position(name).map(|at| self.0[at].1)
    }

    /// Sets the attribute called `name`, and returns what stood there.
    pub fn insert(&mut self, name: Str, value: Attr) -> Option<Attr> {
        if self.0.last().is_none_or(|(last, _)| *last < name) {
            self.0.push((name, value));
            return None;
        }
        match self.0.binary_search_by_key(&name, |entry| entry.0) {
            Ok(at) => Some(std::mem::replace(&mut self.0[at].1, value)),
            Err(at) => {
                self.0.insert(at, (name, value));
                None
            }
        }
    }

    /// Removes the attribute called `name`, and returns what stood there.
    pub fn remove(&mut self, name: &str) -> Option<Attr> {
        self.position(name).map(|at| self.0.remove(at).1)
    }

    /// Keeps the attributes that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(Str, Attr) -> bool) {
        self.0.retain(|&(name, value)| keep(name, value));
    }

    /// The attributes, in the order of their names.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Str, Attr)> + ExactSizeIterator + Clone {
        self.0.iter().copied()
    }

    /// How many attributes there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    fn position(&self, name: &str) -> Option<usize> {
        if self.0.len() <= SHORT {
            return self.0.iter().position(|entry| entry.0 == name);
        }
        self.0.binary_search_by_key(&name.as_bytes(), |entry| entry.0.as_bytes()).ok()
    }
}

/// Of two entries with one name, the later wins.
impl FromIterator<(Str, Attr)> for Attrs {
    fn from_iter<I: IntoIterator<Item = (Str, Attr)>>(entries: I) -> Self {
        let mut entries: Vec<(Str, Attr)> = entries.into_iter().collect();
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.reverse();
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by_key(|entry| entry.0);
        }
        Self(entries)
    }
}

impl Extend<(Str, Attr)> for Attrs {
    fn extend<I: IntoIterator<Item = (Str, Attr)>>(&mut self, entries: I) {
        *self = std::mem::take(&mut self.0).into_iter().chain(entries).collect();
    }
}
