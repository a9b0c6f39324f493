//! Holding a program against what a rule has made of it.

use super::agreement::{Strictness, difference, is_finite};
use super::generate::Sample;
use super::numbers::{self, Range};
use super::running::{End, Runner, Seen};
use crate::Input;
use crate::random::{mix, mix_text};
use crate::terms::Terms;
use opsmith_core::dialects::builtin;
use opsmith_core::{Body, Dims, Module, Registry, Symbol, Tensor};

/// What runs have shown.
pub(super) enum Judgement {
    Agree,
    /// No run showed anything, for this reason.
    Unknown(String),
    /// The first program was valid for none of the inputs, for this reason.
    Invalid(String),
    Differ {
        what: String,
        inputs: String,
    },
}

/// How far a result may be from the old one, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leeway {
    None,
    /// Floats are held to a tolerance, on ordinary numbers and zeros.
    Approximate,
    /// The same, but only on ordinary numbers that give finite results.
    Inexact,
}

/// The inputs that a program is run on.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    /// For a generated program, what its arguments are like.
    pub known: &'a [Sample],
    /// The numbers in the rule.
    pub numbers: &'a [f64],
    pub seed: u64,
    pub count: u64,
}

impl Inputs<'_> {
    /// The numbers for one input in the run with this number.
    pub fn value(&self, input: &Input, run: u64, range: Range) -> Option<Tensor> {
        if let Some(stored) = input.stored_value() {
            return Some(stored);
        }
        // In some runs the inputs are equal.
        let own = if run % 8 == 7 { 0 } else { mix_text(&input.name) };
        let seed = mix(mix(self.seed, run), own);
        let dims: Dims = match input.argument.and_then(|index| self.known.get(index)) {
            Some(Sample { numbers: Some(known), is_index })
                if run == 0 || *is_index && !seed.is_multiple_of(4) =>
            {
                return Some(known.clone());
            }
            Some(Sample { numbers: Some(known), is_index }) => {
                let range = if *is_index { Range::Indices } else { range };
                return numbers::tensor(known.element(), known.dims(), range, self.numbers, seed);
            }
            _ => {
                let open_size = [2, 3, 1, 2, 0][(run % 5) as usize];
                let sized = |&size: &i64| if size < 0 { open_size } else { size };
                input.ty.dims().map_or_else(Dims::new, |dims| dims.iter().map(sized).collect())
            }
        };
        // An example's integers are as likely to count or to index as to be data.
        let is_index = input.ty.element().int_width().is_some() && run % 4 == 2;
        let range = if is_index { Range::Indices } else { range };
        numbers::tensor(input.ty.element().resolved(), &dims, range, self.numbers, seed)
    }

    pub fn describe(inputs: &[Input], values: &[Option<Tensor>]) -> String {
        let given =
            |(input, value): (&Input, &Option<Tensor>)| Some(format!("{} = {}", input.name, value.as_ref()?));
        inputs.iter().zip(values).filter_map(given).collect::<Vec<_>>().join(", ")
    }
}

/// Compares `function` in the two modules.
pub(super) fn judge(
    [before, after]: [&Module; 2],
    function: Symbol,
    registry: &Registry,
    inputs: Inputs<'_>,
    leeway: Leeway,
) -> Judgement {
    let (Some(mut old), Some(mut new)) =
        (Runner::new(before, function, registry), Runner::new(after, function, registry))
    else {
        return Judgement::Unknown(format!("{function} is gone"));
    };
    old.checks_default_rule = leeway != Leeway::Inexact;
    new.checks_default_rule = old.checks_default_rule;
    let numbers: Vec<f64> = inputs.numbers.iter().copied().chain(constants(before)).collect();
    let inputs = Inputs { numbers: &numbers, ..inputs };
    let is_inexact = leeway == Leeway::Inexact || before.functions().any(|(_, ir)| allows_inexact(ir));
    let mut is_tolerant = is_inexact || leeway == Leeway::Approximate;
    let mut terms = Terms::default();
    let mut best = Judgement::Invalid("no input gives finite results".to_owned());
    let count = if old.inputs.is_empty() { 1 } else { inputs.count };
    for run in 0..count {
        let range = match run % 4 {
            _ if run == 0 || is_inexact => Range::Ordinary,
            2 => Range::Mild,
            0 if is_tolerant => Range::Ordinary,
            _ if is_tolerant => Range::Mild,
            _ => Range::Edges,
        };
        let values: Vec<_> = old.inputs.iter().map(|input| inputs.value(input, run, range)).collect();
        let same = |input: &Input| match counterpart(input, &new.inputs, &old.inputs) {
            Some(position) => values[position].clone(),
            None => inputs.value(input, run, range),
        };
        let new_values: Vec<_> = new.inputs.iter().map(same).collect();
        let mut both = |is_wide: bool| {
            let first = old.run(&mut terms, &values, is_wide);
            let second = matches!(first.end, End::Returned | End::FailedAssertion)
                .then(|| new.run(&mut terms, &new_values, is_wide));
            (first, second)
        };
        let (first, second) = both(false);
        let is_approximate =
            first.is_approximate || second.as_ref().is_some_and(|second| second.is_approximate);
        is_tolerant |= is_approximate;
        if is_approximate && range == Range::Edges || is_inexact && !first.values.values().all(is_finite) {
            continue;
        }
        let strictness = if is_tolerant { Strictness::Tolerant } else { Strictness::Exact };
        match compare(&first, second.as_ref(), strictness) {
            Err(what) => {
                // Rounding that cancellation has blown up goes away in wider floats.
                let is_confirmed = !is_tolerant || {
                    let (first, second) = both(true);
                    compare(&first, second.as_ref(), strictness).is_err()
                };
                if is_confirmed {
                    return Judgement::Differ { what, inputs: Inputs::describe(&old.inputs, &values) };
                }
            }
            Ok(unknown @ Judgement::Unknown(_)) if run == 0 && !inputs.known.is_empty() => return unknown,
            Ok(found) if matches!(best, Judgement::Invalid(_)) || matches!(found, Judgement::Agree) => {
                best = found
            }
            Ok(_) => {}
        }
    }
    best
}

/// The position among the `old` inputs of one of the `new` ones.
fn counterpart(input: &Input, new: &[Input], old: &[Input]) -> Option<usize> {
    let is_frozen = new.iter().all(|new| new.stored.is_none());
    match input.argument {
        // The arguments whose values the module stored have become constants, and the others have moved up.
        Some(index) if is_frozen => {
            (0..old.len()).filter(|&at| old[at].argument.is_some() && old[at].stored.is_none()).nth(index)
        }
        _ => old.iter().position(|old| old.name == input.name),
    }
}

/// The error says how two runs differ. A rule may do anything where the first program is not valid.
fn compare(first: &Seen, second: Option<&Seen>, strictness: Strictness) -> Result<Judgement, String> {
    let second = match (&first.end, second) {
        (End::Invalid(why) | End::Open(why), _) => return Ok(Judgement::Invalid(why.clone())),
        (End::TooLong, _) | (_, Some(Seen { end: End::TooLong, .. })) => {
            return Ok(Judgement::Invalid("the run takes too long".to_owned()));
        }
        (End::Unknown(why), _) | (_, Some(Seen { end: End::Unknown(why) | End::Open(why), .. })) => {
            return Ok(Judgement::Unknown(why.clone()));
        }
        (_, Some(second)) => second,
        (_, None) => unreachable!("the second program runs whenever the first ends well"),
    };
    match (&first.end, &second.end) {
        (End::FailedAssertion, End::FailedAssertion) => return Ok(Judgement::Agree),
        (End::FailedAssertion, _) => return Err("an assertion failed, and no longer does".to_owned()),
        (_, End::FailedAssertion) => return Err("an assertion held, and now fails".to_owned()),
        (_, End::Invalid(why)) => return Err(format!("the program ran, and now {why}")),
        _ => {}
    }
    if first.effects != second.effects {
        let [old, new] =
            [first, second].map(|seen| seen.effects.iter().map(|(_, name)| *name).collect::<Vec<_>>());
        // Nothing says what an op without a kernel does, so it may well do the same as what it replaces.
        let changed =
            || first.effects.iter().find(|effect| !second.effects.contains(effect)).map_or(old[0], |it| it.1);
        if let Some(name) =
            new.iter().copied().find(|name| !old.contains(name)).or_else(|| (old == new).then(changed))
        {
            return Ok(Judgement::Unknown(format!("`{name}` has no kernel")));
        }
        return Err(format!("the outside effects were {old:?}, and are {new:?}"));
    }
    if first.printed != second.printed {
        return Err("the program prints something else".to_owned());
    }
    for (name, old) in &first.values {
        if let Some(how) = second.values.get(name).and_then(|new| difference(old, new, strictness)) {
            return Err(format!("{name} {how}"));
        }
    }
    Ok(Judgement::Agree)
}

fn allows_inexact(ir: &Body) -> bool {
    ir.walk().any(|op| op.def(ir).dialect_hooks().semantics().allows_inexact(op, ir))
}

/// The first number of each constant.
fn constants(module: &Module) -> impl Iterator<Item = f64> {
    module.functions().flat_map(|(_, ir)| {
        ir.walk().filter_map(move |op| {
            let dense = builtin::constant(ir, *op.results(ir).first()?)?.numbers()?;
            let whole = || Some(dense.ints()?.next()? as f64);
            dense.floats().map_or_else(whole, |mut floats| floats.next())
        })
    })
}
