//! Computing two terms on random numbers.
//!
//! Only the ops near the two are computed: what lies beneath them takes any value. So equal numbers
//! show that the terms are equal. Unequal ones count only if all that took any value is common to both
//! programs, and if computing more of it does not make them equal.

use std::ops::Range;

use cranelift_entity::EntityRef;

use super::judge::Knowledge;
use crate::interpret::kind::Kind;
use crate::interpret::random::{mix, random_tensor};
use crate::interpret::terms::{Term, Terms};
use crate::tensor::{Bytes, Complex, element_count};
use crate::{Dims, FloatKind, HashMap, Tensor, Type, TypeKind};

/// No tensor of a sample has more elements.
const MOST_ELEMENTS: usize = 1 << 18;
/// How many elements one judge may compute in all.
const BUDGET: usize = 1 << 23;
/// How many ops a sample near two terms may have, and one of a whole program.
const MOST_OPS: (usize, usize) = (200, 4000);
/// How far to go on into what both programs computed.
const DEPTHS: [usize; 3] = [0, 2, 8];
/// What a shrunk sample cuts each dimension to.
const SHRUNK_SIZE: i64 = 5;
/// Floats of 64 bits that are this close, relatively, differ only by the order of their arithmetic.
const EXACT: f64 = 1e-11;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Equal,
    /// As near as the rounding of the programs' own float type explains.
    Close,
    Unsettled,
    Unequal,
}

/// The numbers that free values are drawn from.
#[derive(Clone, Copy)]
enum Draw {
    Positive,
    Signed,
    /// Whole numbers, which tie.
    Whole,
    /// Each tensor has a scale of its own, so that no term drowns out another.
    Scaled,
}

/// The ops beneath two terms that are to be computed.
struct Cone {
    /// Oldest first, with whether each is computed or free.
    terms: Vec<(Term, bool)>,
    /// Whether all that is free is common to both programs.
    is_closed: bool,
    /// Whether tensors are cut down, which only pointwise ops bear.
    is_shrunk: bool,
}

#[derive(Default)]
pub(super) struct Sampler {
    spent: usize,
}

impl Sampler {
    pub fn near(&mut self, terms: &mut Terms, known: &Knowledge, pair: [Term; 2]) -> Likeness {
        let (mut found, mut last_size) = (Vec::new(), [0; 2]);
        for (depth, is_shrunk) in DEPTHS.into_iter().flat_map(|depth| [(depth, true), (depth, false)]) {
            let Some(cone) = Cone::new(terms, known, pair, depth, MOST_OPS.0, is_shrunk) else { continue };
            let computed = 1 + cone.terms.iter().filter(|(_, is_computed)| *is_computed).count();
            if std::mem::replace(&mut last_size[usize::from(is_shrunk)], computed) != computed {
                match self.sample(terms, known, pair, &cone) {
                    Likeness::Equal => return Likeness::Equal,
                    Likeness::Unsettled => {}
                    likeness => found.push(likeness),
                }
            }
        }
        match found.first() {
            Some(Likeness::Unequal) if found.contains(&Likeness::Close) => Likeness::Unsettled,
            first => first.copied().unwrap_or(Likeness::Unsettled),
        }
    }

    pub fn whole(&mut self, terms: &mut Terms, known: &Knowledge, pair: [Term; 2]) -> Likeness {
        let cone =
            (self.spent < BUDGET).then(|| Cone::new(terms, known, pair, usize::MAX, MOST_OPS.1, false));
        self.spent += MOST_OPS.1;
        cone.flatten().map_or(Likeness::Unsettled, |cone| self.sample(terms, known, pair, &cone))
    }

    fn sample(&mut self, terms: &mut Terms, known: &Knowledge, pair: [Term; 2], cone: &Cone) -> Likeness {
        let elements = || cone.terms.iter().map(|(term, _)| terms.nodes[*term].ty.element());
        let part =
            |element: Type| if let TypeKind::Complex(part) = element.kind() { Some(*part) } else { None };
        let mut floats: Vec<FloatKind> =
            elements().filter_map(|it| part(it).unwrap_or(it).float_kind()).collect();
        floats.dedup();
        // Widening would hide a conversion from one float type to another.
        let widens = floats.len() == 1 && elements().all(|element| part(element).is_none());
        let tolerance = 8.0 * floats.iter().map(|&kind| epsilon(kind)).fold(f64::EPSILON, f64::max);
        let mut found = None;
        let (mut compared, mut seed) = (0, 0);
        // Small tensors get more draws.
        while seed < 4 || compared < 256 && seed < 32 {
            let draw = [Draw::Positive, Draw::Signed, Draw::Whole, Draw::Scaled][seed as usize % 4];
            let mut compute = |widens| self.compute(terms, known, cone, draw, seed, widens);
            if let Some(values) = compute(widens).or_else(|| widens.then(|| compute(false)).flatten()) {
                let [a, b] = pair.map(|term| &values[&known.first(term)]);
                compared += a.len().max(1);
                // Other draws leave the domain of many functions, where algebra is not held to account.
                let is_lost = matches!(draw, Draw::Positive) && has_number(a) != has_number(b);
                found = found.max(if is_lost { Some(Likeness::Unequal) } else { likeness(a, b, tolerance) });
            }
            seed += 1;
            if found == Some(Likeness::Unequal) || self.spent > BUDGET {
                break;
            }
        }
        match found {
            Some(Likeness::Unequal) if cone.is_closed => Likeness::Unequal,
            Some(likeness) if likeness < Likeness::Unsettled && self.spent <= BUDGET => likeness,
            _ => Likeness::Unsettled,
        }
    }

    fn compute(
        &mut self,
        terms: &mut Terms,
        known: &Knowledge,
        cone: &Cone,
        draw: Draw,
        seed: u64,
        widens: bool,
    ) -> Option<HashMap<Term, Tensor>> {
        let wide = |element: Type| {
            if widens && element.float_kind().is_some() { Type::float(FloatKind::F64) } else { element }
        };
        let mut values: HashMap<Term, Tensor> = HashMap::default();
        for &(term, is_computed) in &cone.terms {
            let ty = terms.nodes[term].ty;
            let (element, dims) = (wide(ty.element()), sampled_dims(ty, cone.is_shrunk));
            let value = if let Some((kind, operands, index)) = terms.definition(term).filter(|_| is_computed)
            {
                let operands: Vec<Tensor> =
                    operands.iter().map(|&it| values[&known.first(it)].clone()).collect();
                let kind = terms.kind(kind).clone();
                let kind = Kind { elements: kind.elements.iter().copied().map(wide).collect(), ..kind };
                let result = terms.scratch.evaluate(&kind, &operands)?.swap_remove(index);
                Some(result).filter(|it| cone.is_shrunk || Type::tensor(it.dims(), element).shape_fits(ty))?
            } else if let Some(constant) = terms.value(term).filter(|_| is_computed) {
                let value = Tensor::from_dense(constant)?;
                let value = value.map(element, |number: f64| Some(number)).unwrap_or(value);
                if value.dims() == dims.as_slice() {
                    value
                } else {
                    value.rearranged(&dims, |at| at.iter().map(|_| 0).collect())?
                }
            } else {
                element_count(&dims).filter(|&count| count <= MOST_ELEMENTS)?;
                draw.tensor(Type::tensor(&dims, element), mix(seed, term.index() as u64))?
            };
            self.spent += 64 + if value.is_splat() { 1 } else { value.len() };
            if self.spent > BUDGET {
                return None;
            }
            values.insert(term, value.with_limit(MOST_ELEMENTS));
        }
        Some(values)
    }
}

impl Cone {
    fn new(
        terms: &Terms,
        known: &Knowledge,
        pair: [Term; 2],
        depth: usize,
        most: usize,
        is_shrunk: bool,
    ) -> Option<Self> {
        let fits = |term: Term| {
            let ty = terms.nodes[known.first(term)].ty;
            terms.value(known.first(term)).is_some_and(|value| value.is_splat())
                || element_count(&sampled_dims(ty, is_shrunk)).is_some_and(|count| count <= MOST_ELEMENTS)
        };
        let mut found: crate::IndexMap<Term, usize> =
            pair.iter().map(|&term| (known.first(term), depth)).collect();
        let mut cone = Self { terms: Vec::new(), is_closed: true, is_shrunk };
        while let Some((&term, &depth)) = found.get_index(cone.terms.len()) {
            let is_common = known.is_common(terms, term);
            let is_computed = if let Some(value) = terms.value(term) {
                value.is_splat()
                    || value.ty().dims() == Some(&sampled_dims(value.ty(), is_shrunk)) && fits(term)
            } else if let Some((kind, operands, _)) =
                terms.definition(term).filter(|_| !is_common || depth > 0)
            {
                let kind = terms.kind(kind);
                let is_computed = kind.has_kernel()
                    && (!is_shrunk || kind.is_pointwise())
                    && operands.iter().chain([&term]).all(|&term| fits(term));
                for &operand in operands.iter().filter(|_| is_computed) {
                    found.entry(known.first(operand)).or_insert(depth - usize::from(is_common));
                }
                is_computed
            } else {
                false
            };
            cone.is_closed &= is_computed || is_common;
            cone.terms.push((term, is_computed));
            if found.len() > most {
                return None;
            }
        }
        cone.terms.sort_unstable();
        Some(cone)
    }
}

/// The dimensions that a value takes in a sample, with some size for those that are not known.
fn sampled_dims(ty: Type, is_shrunk: bool) -> Dims {
    let size = |&size: &i64| {
        if size < 0 {
            SHRUNK_SIZE
        } else if is_shrunk {
            size.min(SHRUNK_SIZE)
        } else {
            size
        }
    };
    ty.dims().unwrap_or(&[-1]).iter().map(size).collect()
}

impl Draw {
    fn tensor(self, ty: Type, seed: u64) -> Option<Tensor> {
        let is_float = ty.element().int_width().is_none();
        let scale = 0.1f64.powi((seed % 5) as i32);
        let range: Range<f64> = match self {
            Self::Positive if is_float => 0.5..1.5,
            Self::Scaled if is_float => scale..2.0 * scale,
            // Integers are often indices.
            Self::Positive => 0.0..2.0,
            Self::Scaled => 1.0..100.0,
            Self::Signed => -8.0..8.0,
            Self::Whole => -2.0..3.0,
        };
        let tensor = random_tensor(ty, range, seed)?;
        let whole = matches!(self, Self::Whole).then(|| tensor.map(ty.element(), |it: f64| Some(it.floor())));
        Some(whole.flatten().unwrap_or(tensor))
    }
}

fn has_number(tensor: &Tensor) -> bool {
    tensor.stored::<f64>().is_none_or(|reals| !reals.iter().all(|real| real.is_nan()))
}

/// The gap between 1 and the next float.
fn epsilon(kind: FloatKind) -> f64 {
    kind.decode(kind.encode(1.0) + 1) - 1.0
}

/// `None` if no element is a finite number on both sides.
fn likeness(a: &Tensor, b: &Tensor, tolerance: f64) -> Option<Likeness> {
    let verdict = |is_equal: bool| Some(if is_equal { Likeness::Equal } else { Likeness::Unequal });
    if a.dims() != b.dims() || a.element() != b.element() {
        return verdict(false);
    }
    let offsets = 0..if a.is_splat() && b.is_splat() { 1 } else { a.len() };
    if let Some((a, b)) = a.elements::<i128>().zip(b.elements::<i128>()) {
        return verdict(offsets.into_iter().all(|at| a.at(at) == b.at(at)));
    }
    if let Some((a, b)) = a.elements::<Bytes>().zip(b.elements::<Bytes>()) {
        return verdict(offsets.into_iter().all(|at| a.at(at) == b.at(at)));
    }
    let number = |x: &Tensor, at: usize| match x.elements::<f64>() {
        Some(reals) => Some(Complex::from(reals.at(at))),
        None => Some(x.elements::<Complex>()?.at(at)),
    };
    let gaps: Vec<(f64, f64)> = offsets
        .filter_map(|at| number(a, at).zip(number(b, at)))
        .filter(|(a, b): &(Complex, Complex)| a.is_finite() && b.is_finite())
        .map(|(a, b)| ((a - b).norm(), a.norm().max(b.norm())))
        .collect();
    let largest = gaps.iter().map(|(_, size)| *size).reduce(f64::max).or(a.is_empty().then_some(0.0))?;
    // Cancellation leaves a few elements far apart, so those are measured against the largest.
    let share_past = |bound: f64| {
        gaps.iter().filter(|(gap, size)| *gap > bound * size).count() as f64 / gaps.len().max(1) as f64
    };
    let any_past = |bound: f64| gaps.iter().any(|(gap, _)| *gap > bound * largest);
    Some(if !any_past(EXACT) && share_past(EXACT) <= 0.125 {
        Likeness::Equal
    } else if !any_past(tolerance) && share_past(tolerance) <= 0.125 {
        Likeness::Close
    } else if largest > 1e-9 && any_past((100.0 * tolerance).min(0.25)) {
        Likeness::Unequal
    } else {
        Likeness::Unsettled
    })
}
