//! Whether two programs do the same.
//!
//! Both run on each of a few `trials`, on one table of terms. What they leave behind is paired up in
//! `observe`. Where a pair of terms is not one term, `judge` says whether they differ, by algebra and
//! by the numbers of `sample`.

mod effects;
mod judge;
mod observe;
mod sample;
mod tally;
mod trials;

use super::algebra::Classes;
use super::entry::entries;
use super::plan::{Plans, placements};
use super::stop::Cause;
use super::terms::Terms;
use super::world::{Oracle, World};
use super::{Input, Machine, Options, Phase};
use crate::{Body, Diagnostic, Module, Registry};
use observe::{Mismatch, Run};
use tally::Tally;
use trials::Trial;

/// The answer of a comparison, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The programs did the same on all that was tried.
    Agree,
    /// Something could not be run, or two values could not be shown equal or unequal.
    CannotTell,
    /// They did not do the same.
    Differ,
}

/// What a comparison found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The answer.
    pub verdict: Verdict,
    /// Sentences that say what was tried, and what came of it.
    pub summary: Vec<String>,
    /// The ops behind a difference, a doubt or a precondition. Each points into one of the two programs.
    pub diagnostics: Vec<Diagnostic>,
}

impl Comparison {
    fn cannot_tell(why: Diagnostic) -> Self {
        Self {
            verdict: Verdict::CannotTell,
            summary: vec!["Nothing was run.".to_owned()],
            diagnostics: vec![why],
        }
    }
}

/// Compares the results, final variables and outside effects of two verified modules, on inputs of its choice.
///
/// Run this [`on_large_stacks`](crate::driver::on_large_stacks).
pub fn compare(before: &Module, after: &Module, registry: &Registry, options: &Options) -> Comparison {
    let functions = match entries(before, options) {
        Ok(functions) => functions,
        Err(error) => return Comparison::cannot_tell(error),
    };
    let mut bench = Bench {
        modules: [before, after],
        registry,
        options,
        terms: Terms::default(),
        plans: Default::default(),
    };
    let may_be_pipelined = early_ops(after) < early_ops(before);
    let mut all = Comparison { verdict: Verdict::Agree, summary: Vec::new(), diagnostics: Vec::new() };
    for function in functions {
        let found = bench.function(function, may_be_pipelined);
        if found.verdict > all.verdict {
            (all.verdict, all.summary, all.diagnostics) = (found.verdict, Vec::new(), Vec::new());
        }
        if found.verdict == all.verdict {
            all.summary.extend(found.summary);
            all.diagnostics.extend(found.diagnostics);
        }
        if all.verdict == Verdict::Differ {
            break;
        }
    }
    all
}

fn early_ops(module: &Module) -> usize {
    let all = module.functions().flat_map(|(_, ir)| placements(ir));
    all.filter(|(_, placement)| placement.phase == Some(Phase::Early)).count()
}

/// The two programs, and what is kept from one trial to the next.
struct Bench<'a> {
    modules: [&'a Module; 2],
    registry: &'a Registry,
    options: &'a Options,
    terms: Terms,
    plans: [Plans; 2],
}

/// A function of both programs, with the inputs that each has.
struct Subject<'a> {
    function: &'a Body,
    inputs: [Vec<Input>; 2],
    reads_late: bool,
}

/// What came of one trial.
enum Finding {
    Agreed,
    /// The first program does not take these inputs.
    Invalid(Diagnostic),
    /// Only the second program refuses them.
    Refused(Diagnostic),
    Mismatch(Mismatch),
}

impl Bench<'_> {
    fn function(&mut self, function: &Body, may_be_pipelined: bool) -> Comparison {
        let counts = |ir: &Body| (ir.args().len(), ir.result_types().len());
        let namesake = self.modules[1].function(function.name());
        let Some(other) =
            namesake.filter(|other| !other.is_declaration() && counts(other) == counts(function))
        else {
            let message =
                format!("the second program has no {} with as many arguments and results", function.name());
            let error = Diagnostic::error(function.root().loc(function), message);
            return Comparison::cannot_tell(error.with_help("name a function that both have with `--entry`"));
        };
        let inputs =
            [(0, function), (1, other)].map(|(side, ir)| Input::all(self.modules[side], ir, self.registry));
        let mut subject = Subject { function, inputs, reads_late: may_be_pipelined };
        let first = self.tally(&subject);
        if !may_be_pipelined || first.verdict() == Verdict::Agree {
            return first.comparison(&subject);
        }
        // The stages may have been put in sequence instead. Of two failures, the slighter one is the real one.
        subject.reads_late = false;
        let second = self.tally(&subject);
        subject.reads_late = first.gravity() <= second.gravity();
        if subject.reads_late { first } else { second }.comparison(&subject)
    }

    fn tally(&mut self, subject: &Subject<'_>) -> Tally {
        let mut tally = Tally::default();
        while let Some(trial) = trials::next(&subject.inputs[0], &tally) {
            self.terms.clear();
            let (mut finding, mut runs) = self.trial(subject, &trial);
            // The second program may say more of a shape that the first asked for.
            if matches!(finding, Finding::Mismatch(_)) && runs.iter().any(|run| run.missed_refinement) {
                (finding, runs) = self.trial(subject, &trial);
            }
            tally.add(trial, finding, runs, &self.plans);
        }
        tally
    }

    fn trial(&mut self, subject: &Subject<'_>, trial: &Trial) -> (Finding, Vec<Run>) {
        let mut oracle = Oracle { turns: trial.turns, bias: trial.bias, ..Oracle::default() };
        let mut before = self.run(subject, trial, 0, &mut oracle, trial.most_turns());
        let failed = before.returned.as_ref().err().map(|stop| (stop.cause, stop.diagnostic.clone()));
        match failed {
            Some((Cause::Unsupported, why)) => {
                return (Finding::Mismatch(Mismatch::not_run(0, why)), vec![before]);
            }
            Some((Cause::Endless | Cause::Impossible, why)) => return (Finding::Invalid(why), vec![before]),
            Some((Cause::Assertion, _)) | None => {}
        }
        let refinements = self.terms.refinements;
        let after = self.run(subject, trial, 1, &mut oracle, Some(4 * before.trace.turns + 100));
        before.missed_refinement = before.trace.lacked_shape && self.terms.refinements > refinements;
        let stop = after.returned.as_ref().err().map(|stop| (stop.cause, stop.diagnostic.clone()));
        let finding = match (failed, stop) {
            (Some((_, why)), Some(_)) => Finding::Invalid(why),
            (Some((_, why)), None) => {
                Finding::Mismatch(Mismatch::differ("Only the first program fails an assertion.", why))
            }
            (None, Some((Cause::Assertion, why))) => Finding::Refused(why),
            (None, Some((Cause::Endless, why))) => {
                Finding::Mismatch(Mismatch::differ("The second program does not end.", why))
            }
            (None, Some((_, why))) => Finding::Mismatch(Mismatch::not_run(1, why)),
            (None, None) => {
                let found =
                    observe::mismatch([&before, &after], &mut self.terms, &self.plans, subject.reads_late);
                found.map_or(Finding::Agreed, Finding::Mismatch)
            }
        };
        (self.guard(finding, &before, &after), vec![before, after])
    }

    /// A difference does not count if a program leaves it open, or the oracle sent the two different ways.
    fn guard(&mut self, finding: Finding, before: &Run, after: &Run) -> Finding {
        match finding {
            Finding::Mismatch(found) if found.verdict == Verdict::Differ => {
                let open = [before, after].into_iter().find_map(|run| run.trace.doubt.clone());
                let open = open.map(|why| {
                    Mismatch::new(
                        Verdict::CannotTell,
                        "The programs may differ; that depends on what this op does.",
                        vec![why],
                    )
                });
                let doubt = open
                    .or_else(|| effects::doubtful_decision([before, after], &mut self.terms, &self.plans));
                Finding::Mismatch(doubt.unwrap_or(found))
            }
            other => other,
        }
    }

    fn run(
        &mut self,
        subject: &Subject<'_>,
        trial: &Trial,
        side: usize,
        oracle: &mut Oracle,
        most_turns: Option<usize>,
    ) -> Run {
        let world = World {
            options: Options { reads_late: subject.reads_late && side == 0, ..self.options.clone() },
            side,
            terms: std::mem::take(&mut self.terms),
            plans: std::mem::take(&mut self.plans[side]),
            oracle: std::mem::take(oracle),
            most_turns,
            ..World::default()
        };
        let mut machine = Machine::new(self.modules[side], self.registry, Box::new(world));
        let values = trial.values(&subject.inputs[0]);
        // Each side gets the other's variables too, so that one which a side leaves alone has its first value.
        let named =
            subject.inputs[1].iter().filter(|input| input.argument.is_none()).map(|&input| (input, None));
        let (inputs, values): (Vec<Input>, Vec<_>) =
            subject.inputs[0].iter().copied().zip(values).chain(named).unzip();
        let args = machine.provide(&inputs, &values);
        subject.inputs[1].iter().for_each(|input| _ = machine.world.terms.input(input.name, input.ty));
        let returned = machine.call(subject.function.name(), args);
        let World { terms, plans, oracle: used, resources, trace, .. } = *machine.world;
        (self.terms, self.plans[side], *oracle) = (terms, plans, used);
        Run { returned, resources, trace, missed_refinement: false }
    }
}

fn classes(terms: &Terms) -> Classes {
    let mut classes = Classes::default();
    classes.update(terms);
    classes
}
