//! Choosing the inputs.
//!
//! Tensors stay terms, which stand for any value. Scalar integers and booleans first take small
//! values, so that loops count. Then they are terms too, and the oracle sends each branch each way.

use super::Verdict;
use super::tally::Tally;
use crate::interpret::Input;
use crate::interpret::random::mix;
use crate::interpret::world::Bias;
use crate::{Tensor, Type};

/// Two comes first: it is the shortest loop that is worth pipelining.
const TRIP_COUNTS: [usize; 5] = [2, 3, 0, 1, 5];
/// After this many trials, ways of branches that have not been taken stay untried.
const MOST_TRIALS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalars {
    /// k, 2k, 3k...: one is k, and two are k apart.
    Rising,
    Falling,
    Terms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Trial {
    pub scalars: Scalars,
    /// The k of the scalars, and how often a loop on a term goes round.
    pub turns: usize,
    pub bias: Bias,
}

fn is_scalar(input: &Input) -> bool {
    input.ty.element().int_width().is_some_and(|width| width <= 64) && input.ty.rank() == Some(0)
}

/// The next trial that is worth running.
pub(super) fn next(inputs: &[Input], tally: &Tally) -> Option<Trial> {
    let scalars = inputs.iter().filter(|input| is_scalar(input)).count();
    let counted = |scalars: Scalars, turns: usize| Trial { scalars, turns, bias: Bias::Way(turns + 1) };
    let on_terms = |bias: Bias| Trial { scalars: Scalars::Terms, turns: 2, bias };
    let mut plan = Vec::new();
    let rising = if scalars > 0 { Scalars::Rising } else { Scalars::Terms };
    plan.extend(
        TRIP_COUNTS
            .iter()
            .take(if tally.has_control_flow() { usize::MAX } else { 1 })
            .map(|&k| counted(rising, k)),
    );
    let bounds = inputs.iter().filter(|input| is_scalar(input) && !input.is_variable).count();
    if bounds > 1 && tally.has_control_flow() && tally.is_quick() {
        plan.extend([2, 3].map(|k| counted(Scalars::Falling, k)));
    }
    plan.insert(1, counted(Scalars::Terms, 2));
    if let Some(ways) = tally.most_ways_left() {
        plan.extend((0..ways).map(|way| on_terms(Bias::Way(way))));
        plan.extend((0..MOST_TRIALS as u64).map(|seed| on_terms(Bias::Random(seed))));
    }
    let goes_on = tally.verdict_so_far() != Verdict::Differ
        && !tally.is_cut_short()
        && tally.tried().count() < MOST_TRIALS;
    plan.into_iter().find(|trial| goes_on && tally.tried().all(|tried| tried != trial))
}

impl Trial {
    /// A loop that counts up to its end never gets there from a start that is past it.
    pub fn most_turns(&self) -> Option<usize> {
        (self.scalars == Scalars::Falling).then_some(1000)
    }

    /// The value of each input that is not to be a term.
    pub fn values(&self, inputs: &[Input]) -> Vec<Option<Tensor>> {
        let mut integers = 0;
        let mut value = |(position, input): (usize, &Input)| {
            let number = if input.ty.element() == Type::int(1) {
                if self.turns < 4 { self.turns + 1 } else { mix(0, position as u64) as usize }
            } else {
                // Only four sizes, or a late argument would make a long loop.
                let (round, place) = (integers / 4, integers % 4);
                integers += 1;
                round + self.turns * if self.scalars == Scalars::Rising { place + 1 } else { 4 - place }
            };
            Tensor::new(input.ty.element(), &[], vec![number as i128])
        };
        let is_concrete = |input: &Input| self.scalars != Scalars::Terms && is_scalar(input);
        inputs.iter().enumerate().map(|input| is_concrete(input.1).then(|| value(input)).flatten()).collect()
    }

    /// The inputs in words. `decides` says whether any condition was a term.
    pub fn describe(&self, inputs: &[Input], decides: bool) -> String {
        let given = |(input, value): (&Input, Option<Tensor>)| Some(format!("{} = {}", input.name, value?));
        let mut parts: Vec<String> = inputs.iter().zip(self.values(inputs)).filter_map(given).collect();
        if parts.len() < inputs.len() || parts.is_empty() {
            parts.push(if parts.is_empty() { "any inputs" } else { "any other inputs" }.to_owned());
        }
        if decides {
            let way = match self.bias {
                Bias::Way(way) if way % 2 == 0 => "go the false way",
                Bias::Way(_) => "go the true way",
                Bias::Random(_) => "go either way",
            };
            parts.push(format!("where open loops run {} turns and open branches {way}", self.turns));
        }
        parts.join(", ")
    }
}
