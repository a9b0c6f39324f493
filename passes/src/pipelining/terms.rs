//! Names for the values of a pipelined loop.
//!
//! Every value is named by where it comes from, never by what it happens to equal. Steps are counted
//! from the oldest one in flight, so turn i of the new loop knows steps i-2, i-1 and i as 0, 1 and 2.

use std::ops::Index;

use opsmith::Value;

use super::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Term {
    /// A loop value as step 0 gets it.
    Start(usize),
    Result {
        stage: Stage,
        step: usize,
        index: usize,
    },
    /// Whether this step is to run.
    Runs(usize),
}

impl Term {
    /// Which list of values the term belongs to, and its position there.
    fn place(self) -> (usize, usize) {
        match self {
            Self::Start(position) => (0, position),
            Self::Runs(step) => (1, step),
            Self::Result { stage, step, index } => (2 + step * Stage::ALL.len() + stage as usize, index),
        }
    }
}

/// A map from terms. They come in long runs, which a hash table would scatter over memory.
pub(super) struct TermMap<V>(Vec<Vec<Option<V>>>);

/// The value of each term in one function.
pub(super) type Values = TermMap<Value>;

impl<V> TermMap<V> {
    pub fn get(&self, term: Term) -> Option<&V> {
        let (list, position) = term.place();
        self.0.get(list)?.get(position)?.as_ref()
    }

    /// Maps `term` to `value`, and returns what it mapped to before.
    pub fn insert(&mut self, term: Term, value: V) -> Option<V> {
        let (list, position) = term.place();
        grown_to(grown_to(&mut self.0, list), position).replace(value)
    }
}

fn grown_to<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    items.resize_with(items.len().max(index + 1), T::default);
    &mut items[index]
}

impl<V> Index<Term> for TermMap<V> {
    type Output = V;

    fn index(&self, term: Term) -> &V {
        self.get(term).expect("the schedule computes a term before it uses it")
    }
}

impl<V> Extend<(Term, V)> for TermMap<V> {
    fn extend<I: IntoIterator<Item = (Term, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(term, value)| _ = self.insert(term, value));
    }
}

impl<V> FromIterator<(Term, V)> for TermMap<V> {
    fn from_iter<I: IntoIterator<Item = (Term, V)>>(entries: I) -> Self {
        let mut map = Self(Vec::new());
        map.extend(entries);
        map
    }
}

/// The first of each term, in order.
pub(super) fn distinct(terms: impl IntoIterator<Item = Term>) -> Vec<Term> {
    let mut seen = TermMap(Vec::new());
    terms.into_iter().filter(|&term| seen.insert(term, ()).is_none()).collect()
}
