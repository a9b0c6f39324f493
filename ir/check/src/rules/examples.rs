//! Trying a rule on the programs that authors have written: for it, for its set, or to test a pass.

use super::attempt::{Case, Reached, Tester};
use super::recording::{Recording, Step};
use super::subject::Rule;
use crate::entry::stored;
use crate::{Options, Verdict, compare};
use opsmith_core::rewrite::{Progress, Rewriter};
use opsmith_core::text::read;
use opsmith_core::verify::verify;
use opsmith_core::{Diagnostic, FuncId, Module, Op, Result, Str};

/// On how many inputs an example is run.
const RUNS: u64 = 24;
/// How many recorded steps may be looked at for one rule, and how many are enough if they show something.
const MOST_STEPS: usize = 12;
const ENOUGH_STEPS: usize = 2;

impl Tester<'_> {
    /// Tries the rule wherever it applies in the `mlir` blocks of its own doc comment and of its set's.
    pub fn on_examples(&self, rule: Rule, seed: u64) -> Vec<Reached> {
        let mut all = Vec::new();
        for text in rule.def.examples.iter().chain(rule.set.examples) {
            let module = match self.parsed(text) {
                Ok(module) => module,
                Err(error) => return vec![invalid_example(text, &error)],
            };
            let mut reached = self.on_module(rule, case(&module, seed, false));
            if reached.iter().all(|reached| matches!(reached, Reached::Missed(..))) {
                reached = self.on_module(rule, case(&module, seed, true));
            }
            all.extend(reached);
        }
        all
    }

    /// Judges the smallest programs in which the rule has applied.
    pub fn on_recording(&self, rule: Rule, recording: &Recording, seed: u64) -> Vec<Reached> {
        let counts = |progress: Progress| !rule.def.may_change || progress == Progress::Changed;
        let has_applied = |step: &&Step| {
            step.trials.iter().any(|trial| trial.is_of(rule.set, rule.def.name) && counts(trial.progress))
        };
        let mut all = Vec::new();
        for step in recording.0.iter().filter(has_applied).take(MOST_STEPS) {
            all.extend(self.on_step(rule, step, seed));
            if all.iter().filter(|reached| reached.shows_something()).count() >= ENOUGH_STEPS {
                break;
            }
        }
        all
    }

    fn on_step(&self, rule: Rule, step: &Step, seed: u64) -> Vec<Reached> {
        let case = case(&step.before, seed, step.is_fast_math);
        let after = match &step.after {
            _ if !rule.def.may_change => return vec![Reached::Reported],
            None => return Vec::new(),
            Some(after) if rule.pass.is_some() => return vec![self.compare(after, case, &step.trials)],
            Some(after) => after,
        };
        let mut alone = self.on_module(rule, case);
        // It may apply only half-way through a pass in Rust, which is then held to a proof as a whole.
        if !alone.iter().any(Reached::shows_something) {
            if compare(&step.before, after, self.registry, &Options::default()).verdict == Verdict::Agree {
                alone.push(Reached::Proved);
            } else if self.has_frozen(&step.before, after) {
                // A proof needs the same arguments on both sides, and a run does not.
                alone.push(self.compare(after, case, &step.trials));
            }
        }
        alone
    }

    /// Whether the values that a module stored for its arguments have become constants.
    fn has_frozen(&self, before: &Module, after: &Module) -> bool {
        stored(before, self.registry).next().is_some() && stored(after, self.registry).next().is_none()
    }

    fn parsed(&self, text: &str) -> Result<Module> {
        let mut module = read(text.as_bytes(), Str::new("example"), self.registry, &Default::default())?;
        verify(&mut module, self.registry)?;
        Ok(module)
    }

    fn on_module(&self, rule: Rule, case: Case<'_>) -> Vec<Reached> {
        if rule.pass.is_some() {
            return vec![self.attempt(case)];
        }
        let ops = case.module.functions().flat_map(|(id, ir)| ir.root().walk(ir).map(move |op| (id, op)));
        let is_root = |&(id, op): &(FuncId, Op)| {
            rule.set.trees.iter().any(|tree| tree.root.admits(op.def(&case.module[id])))
        };
        let rewriter = Rewriter::new([rule.set]);
        let is_tried = |&root: &(FuncId, Op)| {
            let trials = rewriter.try_once(&mut case.module.clone(), root, self.registry, case.is_fast_math);
            trials.iter().any(|trial| trial.is_of(rule.set, rule.def.name))
        };
        let roots = ops.filter(is_root).filter(is_tried);
        roots.map(|root| self.attempt(Case { root: Some(root), ..case })).collect()
    }
}

fn case(module: &Module, seed: u64, is_fast_math: bool) -> Case<'_> {
    Case {
        module,
        root: None,
        is_generated: false,
        samples: &[],
        seed,
        runs: RUNS,
        is_fast_math,
        options: "",
    }
}

fn invalid_example(text: &str, error: &Diagnostic) -> Reached {
    Reached::Failed(Box::new(super::Failure {
        what: format!("line {} of its example is not valid: {}", error.loc().line, error.message()),
        inputs: String::new(),
        before: text.to_owned(),
        after: None,
        is_fast_math: false,
    }))
}
