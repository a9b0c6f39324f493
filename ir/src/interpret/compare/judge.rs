//! Whether two terms, one of each program, are the same value.
//!
//! The two are followed down, for as long as one op gives both, to where they part. That is a
//! difference only on evidence: unequal constants, a value that both programs compute put in the place
//! of another, or unequal numbers. An op just above may still undo it, so those are sampled too.

use cranelift_entity::SecondaryMap;

use super::sample::{Likeness, Sampler};
use crate::HashMap;
use crate::interpret::algebra::Classes;
use crate::interpret::kind::Nature;
use crate::interpret::plan::Site;
use crate::interpret::terms::{Content, Term, Terms};

/// How many pointwise ops above a difference are asked whether they undo it.
const NEAR: usize = 4;
/// Unrelated terms can pair up in quadratically many ways.
const MOST_PAIRS: usize = 1 << 20;

type Pair = [Term; 2];

/// Where two terms part.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    pub pair: Pair,
    /// The results of the op that uses them.
    pub users: Option<Pair>,
    /// How many ops lie between, or `NEAR` once no op above can undo it.
    distance: usize,
    /// Unequal constants and shapes can be two ways to tell an op one thing.
    is_weak: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Ruling {
    Same,
    Differs(Witness),
    Unknown(Witness),
}

/// Which terms are known to be equal, and which programs computed them.
pub(super) struct Knowledge {
    classes: Classes,
    /// From the first of a class to an older term that numbers showed equal.
    merged: HashMap<Term, Term>,
    seen: SecondaryMap<Term, [bool; 2]>,
}

impl Knowledge {
    /// The oldest term that is known to be equal.
    pub fn first(&self, term: Term) -> Term {
        let older =
            std::iter::successors(Some(self.classes.first(term)), |term| self.merged.get(term).copied());
        older.last().unwrap_or(term)
    }

    /// Whether it is an input, or both programs computed it.
    pub fn is_common(&self, terms: &Terms, term: Term) -> bool {
        match terms.nodes[self.first(term)].content {
            Content::Input(_) => true,
            Content::Constant(_) => false,
            Content::Output { .. } => self.seen[self.first(term)] == [true; 2],
        }
    }

    fn merge(&mut self, pair: Pair) {
        let [a, b] = pair.map(|term| self.first(term));
        if a != b {
            self.merged.insert(a.max(b), a.min(b));
            self.seen[a.min(b)] = [0, 1].map(|side| self.seen[a][side] || self.seen[b][side]);
        }
    }
}

pub(super) struct Judge<'a> {
    terms: &'a mut Terms,
    known: Knowledge,
    sampler: Sampler,
    rulings: HashMap<Pair, Ruling>,
}

impl<'a> Judge<'a> {
    pub fn new(terms: &'a mut Terms) -> Self {
        let (classes, mut seen) = (super::classes(terms), SecondaryMap::<Term, [bool; 2]>::new());
        for (term, node) in &terms.nodes {
            let all = &mut seen[classes.first(term)];
            *all = [0, 1].map(|side| all[side] || node.origins[side] != Site::default());
        }
        let known = Knowledge { classes, merged: HashMap::default(), seen };
        Self { terms, known, sampler: Sampler::default(), rulings: HashMap::default() }
    }

    pub fn terms(&self) -> &Terms {
        self.terms
    }

    pub fn first(&self, term: Term) -> Term {
        self.known.first(term)
    }

    /// The ruling on two values that a user sees.
    pub fn rule(&mut self, pair: Pair) -> Ruling {
        // Terms are as deep as a run is long, so this keeps a stack of its own.
        let mut pending = vec![pair];
        while let Some(&top) = pending.last() {
            if self.rulings.len() + pending.len() > MOST_PAIRS {
                return Ruling::Unknown(Witness::at(pair));
            }
            match self.ruled(top).map_or_else(|| self.consider(top), Ok) {
                Ok(ruling) => {
                    self.record(top, ruling);
                    pending.pop();
                }
                Err(needed) => pending.push(needed),
            }
        }
        match self.ruled(pair) {
            // Small programs can be computed whole.
            Some(Ruling::Unknown(witness)) => match self.sampler.whole(self.terms, &self.known, pair) {
                Likeness::Equal => Ruling::Same,
                Likeness::Unequal => Ruling::Differs(witness),
                Likeness::Close | Likeness::Unsettled => Ruling::Unknown(witness),
            },
            ruling => ruling.unwrap_or(Ruling::Same),
        }
    }

    fn ruled(&self, pair: Pair) -> Option<Ruling> {
        if self.first(pair[0]) == self.first(pair[1]) {
            Some(Ruling::Same)
        } else {
            self.rulings.get(&pair).copied()
        }
    }

    fn record(&mut self, pair: Pair, ruling: Ruling) {
        match ruling {
            Ruling::Same => self.known.merge(pair),
            _ => _ = self.rulings.insert(pair, ruling),
        }
    }

    /// The ruling, or a pair of operands that must be ruled on first.
    fn consider(&mut self, pair: Pair) -> Result<Ruling, Pair> {
        let [a, b] = pair.map(|term| self.known.is_common(self.terms, term));
        let Some(operands) = self.operand_pairs(pair).filter(|_| !(a && b)) else {
            return Ok(self.parted(pair));
        };
        let (mut difference, mut doubt): (Option<Witness>, _) = (None, None);
        for &operand in &operands {
            match self.ruled(operand).ok_or(operand)? {
                Ruling::Same => {}
                Ruling::Differs(witness) if witness.distance >= NEAR => return Ok(Ruling::Differs(witness)),
                Ruling::Differs(witness) => {
                    difference = difference.filter(|it| !it.is_weak).or(Some(witness))
                }
                Ruling::Unknown(witness) => doubt = doubt.or(Some(witness)),
            }
        }
        let Some(below) = difference.or(doubt) else { return Ok(Ruling::Same) };
        let mut witness =
            Witness { users: below.users.or(Some(pair)), distance: below.distance + 1, ..below };
        if below.distance >= NEAR {
            return Ok(Ruling::Unknown(witness));
        }
        let likeness = self.sampler.near(self.terms, &self.known, pair);
        let kind = self.terms.kind(self.terms.definition(pair[0]).map(|(kind, ..)| kind).unwrap_or_default());
        // The last operand numbers an op's runs, and an undeclared op may have no effects to count.
        let is_recount =
            operands.split_last().is_some_and(|(last, _)| *last == below.pair) && !kind.def.is_declared;
        let is_evidence = kind.nature != Nature::Pure && !is_recount || self.is_permutation(&operands);
        let is_plain = !below.is_weak && doubt.is_none();
        witness.is_weak = false;
        Ok(match likeness {
            Likeness::Equal => Ruling::Same,
            Likeness::Close if difference.is_none_or(|it| it.is_weak) => Ruling::Same,
            Likeness::Unequal => Ruling::Differs(witness),
            _ if difference.is_none() || !(is_plain || is_evidence) => Ruling::Unknown(witness),
            _ if kind.is_pointwise() => Ruling::Differs(witness),
            _ => Ruling::Differs(Witness { distance: NEAR, ..witness }),
        })
    }

    /// The operands side by side, if one op gives both terms.
    fn operand_pairs(&self, [a, b]: Pair) -> Option<Vec<Pair>> {
        let ((kind, left, index), (other, right, other_index)) =
            (self.terms.definition(a)?, self.terms.definition(b)?);
        if (kind, index, left.len()) != (other, other_index, right.len()) {
            return None;
        }
        let mut right = right.to_vec();
        if self.terms.kind(kind).is_commutative()
            && let ([a, b], [c, d]) = (left, right.as_slice())
            && (self.first(*a) == self.first(*d) || self.first(*b) == self.first(*c))
        {
            right.reverse();
        }
        Some(left.iter().zip(right).map(|(&a, b)| [a, b]).collect())
    }

    fn is_permutation(&self, operands: &[Pair]) -> bool {
        let [left, right] = [0, 1].map(|side| {
            let mut firsts: Vec<Term> = operands.iter().map(|pair| self.first(pair[side])).collect();
            firsts.sort_unstable();
            firsts
        });
        left == right
    }

    /// An op just beneath the term whose constant operands are in an order that its kernel refuses.
    fn garbled_beneath(&self, term: Term) -> Option<Term> {
        let open_operand = |&term: &Term| {
            self.terms.definition(term)?.1.iter().copied().find(|&it| self.terms.value(it).is_none())
        };
        std::iter::successors(Some(term), open_operand)
            .take(4 * NEAR)
            .find(|&term| self.terms.is_garbled(term))
    }

    /// The ruling on two terms that cannot be followed further.
    fn parted(&mut self, pair: Pair) -> Ruling {
        let terms = &*self.terms;
        let is_common = pair.map(|term| self.known.is_common(terms, term));
        let is_state = pair.map(|term| {
            terms.definition(term).is_some_and(|(kind, ..)| terms.kind(kind).nature != Nature::Pure)
        });
        let is_rewired = is_common == [true; 2] || is_common[0] && is_state[1] || is_state[0] && is_common[1];
        let types = pair.map(|term| terms.nodes[self.first(term)].ty);
        let are_constants = pair.iter().all(|&term| terms.value(self.first(term)).is_some());
        let are_misfits = !types[0].shape_fits(types[1]);
        let witness = Witness { is_weak: are_constants || are_misfits, ..Witness::at(pair) };
        if let Some(garbled) =
            self.garbled_beneath(pair[1]).filter(|_| terms.value(self.first(pair[0])).is_some())
        {
            return Ruling::Differs(Witness { distance: NEAR, ..Witness::at([pair[0], garbled]) });
        }
        if are_misfits {
            return Ruling::Differs(witness);
        }
        match self.sampler.near(self.terms, &self.known, pair) {
            Likeness::Equal => Ruling::Same,
            Likeness::Unequal => Ruling::Differs(witness),
            _ if is_rewired => Ruling::Differs(witness),
            Likeness::Close => Ruling::Same,
            Likeness::Unsettled if are_constants => Ruling::Differs(witness),
            Likeness::Unsettled => Ruling::Unknown(witness),
        }
    }
}

impl Witness {
    fn at(pair: Pair) -> Self {
        Self { pair, users: None, distance: 0, is_weak: false }
    }
}
