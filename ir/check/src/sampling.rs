//! What is special to a run on numbers that looks for a difference between two programs.

use super::datum::Item;
use super::kind::Kind;
use super::plan::Site;
use super::terms::KindId;
use super::{Datum, Machine};
use opsmith_core::{Body, FloatKind, Op, Tensor, Type};

/// No tensor of a sample stores more elements.
pub(super) const MOST_SAMPLED_ELEMENTS: usize = 1 << 18;
/// So many elements given to a kernel count as one step.
const ELEMENTS_PER_STEP: usize = 32;

#[derive(Default)]
pub(super) struct Sampling {
    /// Whether floats are computed in 64 bits, which tells a difference from rounding.
    pub is_wide: bool,
    /// Whether ops are held to their types, and to promises such as that they will not overflow.
    pub holds_promises: bool,
    /// Whether it checks a rule that runs without `--fast-math`.
    pub checks_default_rule: bool,
    /// Whether the run shows nothing: its values do not suit the program's types, or a call was left out.
    pub is_void: bool,
    /// Whether a condition was asserted that could not be computed.
    pub skips_assertion: bool,
    /// Whether an op ran whose order of arithmetic is up to its kernel.
    pub is_approximate: bool,
    pub effects: Vec<Effect>,
}

impl Sampling {
    /// Voids the run if a result has other elements than its type promises.
    pub fn watch(&mut self, item: &Item, ty: Type) {
        let Item::Tensor(tensor) = item else { return };
        let promised = ty.element().resolved();
        let is_number =
            promised.bit_width().is_some() || tensor.element().bit_width().is_some() && ty.is_tensor();
        let is_widened = self.is_wide && promised.float_kind().is_some();
        self.is_void |= is_number && !is_widened && promised != tensor.element();
    }
}

/// A run of an op that acts on the outside.
pub(super) struct Effect {
    pub kind: KindId,
    pub site: Site,
    pub replica: usize,
    pub operands: Vec<Item>,
}

impl Machine<'_> {
    /// Says that the running op's kernel may order its arithmetic otherwise, so infinities and NaN show nothing.
    pub fn approximate(&mut self) {
        self.world.sampling.iter_mut().for_each(|sampling| sampling.is_approximate = true);
    }

    /// Whether this run checks a rule without `--fast-math`. A hook should then refuse what only some devices can run.
    pub fn checks_default_rule(&self) -> bool {
        self.world.sampling.as_ref().is_some_and(|sampling| sampling.checks_default_rule)
    }

    /// Whether the op breaks a promise for these operands, in a run that holds it to them.
    pub(super) fn breaks_promise(&self, op: Op, ir: &Body, operands: &[Datum]) -> bool {
        if !self.world.sampling.as_ref().is_some_and(|sampling| sampling.holds_promises) {
            return false;
        }
        let tensors: Option<Vec<Tensor>> = operands.iter().map(|operand| self.tensor(operand)).collect();
        tensors.is_some_and(|tensors| !op.def(ir).dialect_hooks().semantics().is_defined(op, ir, &tensors))
    }

    /// Fits a kernel and its operands to the sample, if this is one, and counts the work.
    pub(super) fn for_sample(&mut self, id: KindId, operands: &mut [Tensor]) -> KindId {
        let Some(&Sampling { is_wide, .. }) = self.world.sampling.as_ref() else { return id };
        let wide = |element: Type| match element.float_kind() {
            Some(_) if is_wide => Type::float(FloatKind::F64),
            _ => element,
        };
        for operand in operands {
            self.world.trace.steps += if operand.is_splat() { 0 } else { operand.len() / ELEMENTS_PER_STEP };
            let element = wide(operand.element());
            let widened =
                if element == operand.element() { None } else { operand.map(element, |it: f64| Some(it)) };
            *operand = widened.unwrap_or_else(|| operand.clone()).with_limit(MOST_SAMPLED_ELEMENTS);
        }
        let kind = self.world.terms.kind(id);
        if !is_wide || kind.def.dialect_hooks().semantics().is_conversion(kind.def) {
            return id;
        }
        let kind = Kind { elements: kind.elements.iter().copied().map(wide).collect(), ..kind.clone() };
        self.world.terms.intern(kind)
    }
}
