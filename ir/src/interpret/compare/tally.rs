//! Summing up the trials of one function.

use super::observe::{Mismatch, Run};
use super::trials::Trial;
use super::{Comparison, Finding, Subject, Verdict};
use crate::interpret::plan::{Plans, Site};
use crate::{Diagnostic, IndexMap, IndexSet, Severity};

/// A program that takes more steps than this in all is spared the less telling trials.
const QUICK_STEPS: usize = 1 << 20;

const MOST_DOUBTS: usize = 3;

struct Tried {
    trial: Trial,
    /// Whether the oracle decided any condition.
    decides: bool,
    trip_counts: IndexSet<usize>,
    finding: Finding,
}

#[derive(Default)]
pub(super) struct Tally {
    trials: Vec<Tried>,
    /// Whether the first program took each way of each branch that it reached.
    ways: IndexMap<Site, Vec<bool>>,
    steps: usize,
    /// The second program's assertions on terms that the first has none like.
    assumptions: Vec<Diagnostic>,
}

impl Tally {
    pub fn add(&mut self, trial: Trial, finding: Finding, runs: Vec<Run>, plans: &[Plans; 2]) {
        let trace = &runs[0].trace;
        self.steps += trace.steps;
        if matches!(finding, Finding::Agreed) {
            for (site, taken) in &trace.ways {
                let all = self.ways.entry(*site).or_insert_with(|| taken.clone());
                all.iter_mut().zip(taken).for_each(|(ever, now)| *ever |= now);
            }
            let extra = runs[1].trace.assertions.len().saturating_sub(trace.assertions.len());
            let is_new = |term| !trace.assertions.contains_key(term) && !trace.decisions.contains_key(term);
            let new = runs[1].trace.assertions.iter().filter(|(term, _)| is_new(*term)).take(extra.min(1));
            self.assumptions
                .extend(new.map(|(_, &site)| plans[1].error(site, "is new, and was taken to hold")));
        }
        let (decides, trip_counts) = (!trace.decisions.is_empty(), trace.trip_counts.clone());
        self.trials.push(Tried { trial, decides, trip_counts, finding });
    }

    pub fn tried(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().map(|tried| &tried.trial)
    }

    /// True until a trial has run to its end without meeting a loop or branch.
    pub fn has_control_flow(&self) -> bool {
        !self.ways.is_empty()
            || self.agreed().next().is_none()
            || self.agreed().any(|it| !it.trip_counts.is_empty())
    }

    pub fn is_quick(&self) -> bool {
        self.steps < QUICK_STEPS
    }

    /// How many ways the widest branch has, of those with a way that has not been taken.
    pub fn most_ways_left(&self) -> Option<usize> {
        self.ways.values().filter(|taken| taken.contains(&false)).map(Vec::len).max()
    }

    /// Whether a program could not be run, or doubts recur, which other inputs are unlikely to mend.
    pub fn is_cut_short(&self) -> bool {
        self.mismatches().any(|(_, mismatch)| mismatch.is_not_run) || self.mismatches().count() >= MOST_DOUBTS
    }

    /// Orders two ways to run the first program by how far the second is from each.
    pub fn gravity(&self) -> impl Ord + use<> {
        let unlike = self.mismatches().map(|(_, mismatch)| mismatch.unlike).max();
        (self.verdict(), std::cmp::Reverse(self.agreed().count()), unlike)
    }

    /// Whether the second program refuses all inputs, or all on which a loop goes round.
    fn refuses_all_work(&self) -> bool {
        let rank = |tried: &Tried| tried.trip_counts.iter().any(|&turns| turns > 0);
        self.refusals().map(|(tried, _)| rank(tried)).max() > self.agreed().map(rank).max()
    }

    fn agreed(&self) -> impl Iterator<Item = &Tried> {
        self.trials.iter().filter(|tried| matches!(tried.finding, Finding::Agreed))
    }

    fn mismatches(&self) -> impl Iterator<Item = (&Tried, &Mismatch)> {
        self.trials.iter().filter_map(|it| {
            if let Finding::Mismatch(found) = &it.finding { Some((it, found)) } else { None }
        })
    }

    fn refusals(&self) -> impl Iterator<Item = (&Tried, &Diagnostic)> {
        self.trials
            .iter()
            .filter_map(|it| if let Finding::Refused(why) = &it.finding { Some((it, why)) } else { None })
    }

    pub fn verdict_so_far(&self) -> Verdict {
        self.mismatches().map(|(_, mismatch)| mismatch.verdict).max().unwrap_or(Verdict::Agree)
    }

    pub fn verdict(&self) -> Verdict {
        match (self.verdict_so_far(), self.agreed().next()) {
            (Verdict::Agree, _) if self.refuses_all_work() => Verdict::Differ,
            (Verdict::Agree, None) => Verdict::CannotTell,
            (verdict, _) => verdict,
        }
    }

    pub fn comparison(self, subject: &Subject<'_>) -> Comparison {
        let (verdict, name) = (self.verdict(), subject.function.name());
        let inputs = |tried: &Tried| tried.trial.describe(&subject.inputs[0], tried.decides);
        let (mut summary, mut diagnostics) = (Vec::new(), Vec::new());
        if let Some((tried, mismatch)) = self.mismatches().find(|(_, mismatch)| mismatch.verdict == verdict) {
            summary
                .extend([mismatch.headline.clone(), format!("That is in {name}, with {}.", inputs(tried))]);
            diagnostics.extend(mismatch.diagnostics.iter().cloned());
        } else if verdict == Verdict::Differ {
            summary.push(format!(
                "The second program's {name} refuses all the inputs that were tried, or all that run a loop."
            ));
        } else if verdict == Verdict::CannotTell {
            summary.push(format!("The first program's {name} ends on none of the inputs that were tried."));
            let why = |tried: &Tried| {
                if let Finding::Invalid(why) = &tried.finding { Some(why.clone()) } else { None }
            };
            diagnostics.extend(self.trials.iter().find_map(why));
        }
        summary.extend(self.coverage(name));
        if subject.reads_late {
            summary.push(
                "The first program was run as a pipelined loop runs: with table reads one update late."
                    .to_owned(),
            );
        }
        if let Some((_, first)) = self.refusals().next() {
            let refused = self.refusals().map(|(tried, _)| match tried.trip_counts.first() {
                Some(turns) => format!("{} ({turns} turns)", inputs(tried)).replace("(1 turns)", "(1 turn)"),
                None => inputs(tried),
            });
            let refused: Vec<String> = refused.map(|inputs| format!("\n  - {inputs}")).collect();
            summary.push(format!("The second program has a precondition. It refuses:{}", refused.concat()));
            diagnostics.push(as_remark(first));
        }
        diagnostics.extend(self.assumptions.first().map(as_remark));
        Comparison { verdict, summary, diagnostics }
    }

    /// What the trials that agreed went through.
    fn coverage(&self, name: crate::Symbol) -> Option<String> {
        let count = Some(self.agreed().count()).filter(|&count| count > 0)?;
        let mut sentence = format!("{name} agreed on {count} of {} sets of inputs", self.trials.len());
        let mut turns: Vec<usize> =
            self.agreed().flat_map(|tried| tried.trip_counts.iter().copied()).collect();
        turns.sort_unstable();
        turns.dedup();
        if !turns.is_empty() {
            let turns: Vec<String> = turns.iter().map(usize::to_string).collect();
            sentence += &format!("; loops ran {} turns", turns.join(", "));
        }
        if !self.ways.is_empty() {
            let covered = self.ways.values().filter(|taken| !taken.contains(&false)).count();
            sentence += &format!("; {covered} of {} branches went every way", self.ways.len());
        }
        Some(sentence + ".")
    }
}

fn as_remark(diagnostic: &Diagnostic) -> Diagnostic {
    Diagnostic::new(Severity::Remark, diagnostic.loc(), diagnostic.message())
}
