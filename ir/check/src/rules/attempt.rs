//! Trying a subject on one program.

use super::Failure;
use super::generate::Sample;
use super::judge::{Inputs, Judgement, Leeway, judge};
use super::numbers::Range;
use super::running::{End, Runner};
use super::subject::{Rule, Subject, What, unchecked_among};
use crate::Options;
use crate::compare::is_proved;
use crate::entry::entries;
use crate::terms::Terms;
use opsmith_core::hooks::Folded;
use opsmith_core::pass::{Observer, Pipeline};
use opsmith_core::rewrite::{Progress, Rewriter, Trial};
use opsmith_core::text::{PrintOptions, print};
use opsmith_core::verify::verify;
use opsmith_core::{Body, FuncId, Module, Op, Registry, Symbol, Type};

/// How far an attempt got, from the least to the furthest.
pub(super) enum Reached {
    /// No valid program was made, though so many of its ops were.
    Unbuilt(usize, String),
    /// The subject did not apply: at its matcher (0), a guard (1) or its result (2).
    Missed(usize, String),
    /// It applied to a program that no input was valid for.
    Invalid(String),
    /// It applied, but nothing shows whether rightly.
    Unknown(String),
    /// It refused, warned or remarked, and that is all that it can do.
    Reported,
    Proved,
    Compared,
    Failed(Box<Failure>),
}

impl Reached {
    pub fn shows_something(&self) -> bool {
        matches!(self, Self::Reported | Self::Proved | Self::Compared | Self::Failed(_))
    }
}

/// One program, and how to go about it.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub module: &'a Module,
    /// The op to try the subject on. A pass finds its own.
    pub root: Option<(FuncId, Op)>,
    /// Whether the program was made up, so that it may verify and still be nonsense.
    pub is_generated: bool,
    pub samples: &'a [Sample],
    pub seed: u64,
    pub runs: u64,
    pub is_fast_math: bool,
    /// The options of the pass, as on the command line.
    pub options: &'a str,
}

pub(super) struct Tester<'a> {
    pub registry: &'a Registry,
    pub subject: Subject,
    rewriter: Option<Rewriter>,
    pub is_approximate: bool,
}

#[derive(Default)]
struct Watcher(Vec<Trial>);

impl Observer for Watcher {
    /// Some rules run only to explain.
    fn wants_remarks(&self) -> bool {
        true
    }

    fn trials(&mut self) -> Option<&mut Vec<Trial>> {
        Some(&mut self.0)
    }
}

impl<'a> Tester<'a> {
    pub fn new(registry: &'a Registry, subject: Subject) -> Self {
        let rule = if let What::Rule(rule) = subject.what { Some(rule) } else { None };
        let rewriter = rule.map(|rule| Rewriter::new([rule.set]));
        Self {
            registry,
            subject,
            rewriter,
            is_approximate: rule.is_some_and(|rule| rule.is_approximate(registry)),
        }
    }

    pub fn attempt(&self, case: Case<'_>) -> Reached {
        let mut after = case.module.clone();
        let mut watcher = Watcher::default();
        let applied = match (self.subject.what, case.root) {
            (What::Rule(rule), _) => self.apply(rule, &mut after, case, &mut watcher),
            (What::Fold(_), Some((function, op))) => fold(op, &mut after[function]),
            (What::Shape(_), Some((function, op))) => {
                return self.check_shapes(op, &case.module[function], case);
            }
            (_, None) => Err(Reached::Missed(0, "there is no such op".to_owned())),
        };
        if let Err(reached) = applied {
            return reached;
        }
        if let Err(error) = verify(&mut after, self.registry) {
            // Many a program verifies that could never run, and a rule need not care about those.
            match self.by_itself(case) {
                Judgement::Invalid(why) => return Reached::Invalid(why),
                Judgement::Unknown(why) if case.is_generated => {
                    return Reached::Unknown(format!(
                        "{why}, and a program that may be wrong already became invalid"
                    ));
                }
                _ => {}
            }
            return failed(
                format!("the program is no longer valid: {}", error.message()),
                "",
                case,
                Some(&after),
            );
        }
        self.compare(&after, case, &watcher.0)
    }

    /// Lets the rule change `after`. The error says why there is nothing to compare.
    fn apply(
        &self,
        rule: Rule,
        after: &mut Module,
        case: Case<'_>,
        watcher: &mut Watcher,
    ) -> Result<(), Reached> {
        let mut refusal = None;
        if let Some(pass) = rule.pass {
            let mut pipeline = Pipeline::new();
            pipeline
                .add_with_text(pass, case.options)
                .map_err(|error| Reached::Missed(0, error.to_string()))?;
            pipeline.set_fast_math(case.is_fast_math);
            let outcome = pipeline.run(after, self.registry, &mut *watcher);
            refusal = outcome
                .diagnostics
                .last()
                .filter(|_| outcome.failed())
                .map(|error| error.message().to_owned());
        } else if let (Some(rewriter), Some(root)) = (&self.rewriter, case.root) {
            watcher.0 = rewriter.try_once(after, root, self.registry, case.is_fast_math);
        }
        let own = watcher.0.iter().filter(|trial| trial.is_of(rule.set, rule.def.name));
        let missed = |depth: usize, why: String| Err(Reached::Missed(depth, why));
        match own.map(|trial| trial.progress).max_by_key(|&progress| rank(progress)) {
            None if let Some(error) = refusal => missed(0, format!("its pass refuses the program: {error}")),
            None => missed(0, "another rule applies first, or its phase does not run".to_owned()),
            Some(Progress::Matcher(text)) => missed(0, format!("`{text}` does not match")),
            Some(Progress::Guard(text)) => missed(1, format!("`{text}` is false or unknown")),
            Some(Progress::Declined) => missed(2, "its result is unknown, or its hook declines".to_owned()),
            Some(Progress::Refused | Progress::Kept) if !rule.def.may_change => Err(Reached::Reported),
            Some(Progress::Refused) => missed(2, "it refuses the op".to_owned()),
            Some(Progress::Kept) => missed(2, "it changes nothing".to_owned()),
            // A pass that refuses leaves a valid module, unless the fault is its own.
            Some(Progress::Changed)
                if let Some(error) = refusal
                    && verify(after, self.registry).is_ok() =>
            {
                missed(2, format!("its pass refuses the program: {error}"))
            }
            Some(Progress::Changed) => {
                if let (None, Some((function, _))) = (rule.pass, case.root)
                    && verify(after, self.registry).is_ok()
                {
                    erase_unused(&mut after[function]);
                }
                Ok(())
            }
        }
    }

    /// What running the program against itself shows, which is whether it can run.
    fn by_itself(&self, case: Case<'_>) -> Judgement {
        match case.root {
            _ if is_unseen(case) => Judgement::Invalid(UNSEEN.to_owned()),
            Some((function, _)) => judge(
                [case.module; 2],
                case.module[function].name(),
                self.registry,
                self.inputs(case),
                self.leeway(case),
            ),
            None => Judgement::Agree,
        }
    }

    fn leeway(&self, case: Case<'_>) -> Leeway {
        match (case.is_fast_math, self.is_approximate) {
            (true, _) => Leeway::Inexact,
            (false, true) => Leeway::Approximate,
            (false, false) => Leeway::None,
        }
    }

    /// Holds `after` against the program that the rules in `trials` have made it from.
    pub fn compare(&self, after: &Module, case: Case<'_>, trials: &[Trial]) -> Reached {
        let starts: Vec<Symbol> = match entries(case.module, &Options::default()) {
            Ok(functions) => functions.iter().map(|ir| ir.name()).collect(),
            Err(_) => case
                .module
                .functions()
                .filter(|(_, ir)| !ir.is_declaration())
                .map(|(_, ir)| ir.name())
                .collect(),
        };
        let changed =
            case.root.map(|(function, _)| case.module[function].name()).filter(|name| starts.contains(name));
        let mut reached = Reached::Compared;
        for function in changed.map_or(starts, |name| vec![name]) {
            let modules = [case.module, after];
            match judge(modules, function, self.registry, self.inputs(case), self.leeway(case)) {
                Judgement::Agree => {}
                // The difference may be that rule's, so the program counts neither for nor against this one.
                Judgement::Differ { .. } if let Some(other) = unchecked_among(trials, self.registry) => {
                    return Reached::Unknown(format!("`{other}`, which is `unchecked`, applied too"));
                }
                Judgement::Differ { what, inputs } => return failed(what, &inputs, case, Some(after)),
                Judgement::Invalid(why) if case.samples.iter().any(|it| it.numbers.is_some()) => {
                    return Reached::Invalid(why);
                }
                _ if is_proved(modules, function, self.registry, case.is_fast_math) => {
                    reached = Reached::Proved
                }
                Judgement::Invalid(why) => return Reached::Invalid(why),
                Judgement::Unknown(why) => return Reached::Unknown(why),
            }
        }
        if is_unseen(case) {
            return Reached::Invalid(UNSEEN.to_owned());
        }
        reached
    }

    fn inputs<'c>(&self, case: Case<'c>) -> Inputs<'c> {
        let numbers = if let What::Rule(rule) = self.subject.what { rule.def.numbers } else { &[] };
        Inputs { known: case.samples, numbers, seed: case.seed, count: case.runs }
    }

    /// Holds the types that are inferred for `op` against its results, all of which the function returns.
    fn check_shapes(&self, op: Op, ir: &Body, case: Case<'_>) -> Reached {
        let inferred: Vec<(usize, Type)> =
            op.infer_result_types(ir).into_iter().map(|(it, ty)| (it.index(ir), ty)).collect();
        let Some(mut runner) =
            Runner::new(case.module, ir.name(), self.registry).filter(|_| !inferred.is_empty())
        else {
            return Reached::Missed(2, "its rules infer nothing".to_owned());
        };
        let (inputs, mut terms) = (self.inputs(case), Terms::default());
        let mut reached = Reached::Invalid("it gives no tensor".to_owned());
        for run in 0..case.runs.min(2) {
            let values: Vec<_> =
                runner.inputs.iter().map(|input| inputs.value(input, run, Range::Mild)).collect();
            let seen = runner.run(&mut terms, &values, false);
            match seen.end {
                End::Unknown(why) => return Reached::Unknown(why),
                End::Invalid(why) if run == 0 => return Reached::Invalid(why),
                End::Invalid(_) | End::Open(_) | End::FailedAssertion | End::TooLong => continue,
                End::Returned => {}
            }
            for index in 0..op.results(ir).len() {
                let ty =
                    inferred.iter().rfind(|(own, _)| *own == index).map(|&(_, ty)| ty.as_tensor().resolved());
                let (Some(ty), Some(tensor)) = (ty, seen.values.get(&format!("result {index}"))) else {
                    continue;
                };
                let actual = Type::tensor(tensor.dims(), tensor.element());
                let has_other_elements =
                    ty.element().bit_width().is_some() && ty.element() != actual.element();
                if ty.is_tensor() && (!actual.shape_fits(ty) || has_other_elements) {
                    let what = format!("result {index} is inferred to be a {ty}, but is a {actual}");
                    return failed(what, &Inputs::describe(&runner.inputs, &values), case, None);
                }
                reached = Reached::Compared;
            }
        }
        reached
    }
}

const UNSEEN: &str = "nothing uses its results";

/// Whether nothing depends on the root, so that a run shows neither that it is valid nor that a rule is right.
fn is_unseen(case: Case<'_>) -> bool {
    case.root.is_some_and(|(function, op)| {
        let ir = &case.module[function];
        !op.results(ir).is_empty() && !op.is_used(ir) && op.is_removable(ir)
    })
}

fn rank(progress: Progress) -> u8 {
    match progress {
        Progress::Matcher(_) => 0,
        Progress::Guard(_) => 1,
        Progress::Declined => 2,
        Progress::Kept => 3,
        Progress::Refused => 4,
        Progress::Changed => 5,
    }
}

fn failed(what: String, inputs: &str, case: Case<'_>, after: Option<&Module>) -> Reached {
    let text = |module: &Module| print(module, &PrintOptions::default());
    Reached::Failed(Box::new(Failure {
        what,
        inputs: inputs.to_owned(),
        before: text(case.module),
        after: after.map(text),
        is_fast_math: case.is_fast_math,
    }))
}

/// Replaces an op as its `fold` hooks say.
fn fold(op: Op, ir: &mut Body) -> Result<(), Reached> {
    let def = op.def(ir);
    let declined = || Reached::Missed(2, "its hook declines".to_owned());
    let folded = def.behaviors().find_map(|behavior| behavior.fold?(op, ir)).ok_or_else(declined)?;
    let mut values = Vec::new();
    for (folded, result) in folded.into_iter().zip(op.results(ir).to_vec()) {
        values.push(match folded {
            Folded::Value(value) if value.op(ir) == Some(op) => return Err(declined()),
            Folded::Value(value) => value,
            Folded::Constant(value) => {
                let new = def.constant(value, result.ty(ir)).ok_or_else(declined)?;
                ir.before(op).value(new)
            }
        });
    }
    if values.len() != op.results(ir).len() {
        return Err(declined());
    }
    ir.replace(op, &values);
    erase_unused(ir);
    Ok(())
}

/// Erases what the rewriter would, so that it shows if a rule has hidden effects in an op that claims to have none.
fn erase_unused(ir: &mut Body) {
    let ops: Vec<Op> = ir.root().descendants(ir).collect();
    for op in ops.into_iter().rev() {
        let is_unused = !op.is_erased(ir) && op.next(ir).is_some() && !op.is_used(ir);
        if is_unused && op.is_removable(ir) {
            ir.erase(op);
        }
    }
}
