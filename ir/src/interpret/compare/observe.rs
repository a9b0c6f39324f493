//! Pairing up what two runs leave behind.

use super::judge::{Judge, Ruling, Witness};
use super::{Verdict, effects};
use crate::interpret::datum::Item;
use crate::interpret::plan::{Plans, Site};
use crate::interpret::resources::Resource;
use crate::interpret::terms::{Content, Term, Terms};
use crate::interpret::world::Trace;
use crate::interpret::{Datum, Flow};
use crate::{Diagnostic, IndexMap, Loc, Severity, Tensor};

pub(super) const SIDES: [&str; 2] = ["first", "second"];

/// One program on one trial.
pub(super) struct Run {
    pub returned: Flow<Vec<Datum>>,
    pub resources: IndexMap<Term, Resource>,
    pub trace: Trace,
    /// Whether it lacked a shape that the other program may since have given.
    pub missed_refinement: bool,
}

/// Why two runs do not count as the same.
pub(super) struct Mismatch {
    pub verdict: Verdict,
    pub headline: String,
    pub diagnostics: Vec<Diagnostic>,
    pub is_not_run: bool,
    /// How many values were not one term in both runs.
    pub unlike: usize,
}

impl Mismatch {
    pub fn new(verdict: Verdict, headline: impl Into<String>, diagnostics: Vec<Diagnostic>) -> Self {
        Self { verdict, headline: headline.into(), diagnostics, is_not_run: false, unlike: 0 }
    }

    pub fn differ(headline: &str, why: Diagnostic) -> Self {
        Self::new(Verdict::Differ, headline, vec![why])
    }

    pub fn not_run(side: usize, why: Diagnostic) -> Self {
        let headline = format!("The {} program cannot be run to its end.", SIDES[side]);
        Self { is_not_run: true, ..Self::new(Verdict::CannotTell, headline, vec![why]) }
    }
}

/// A value of both runs, with the op that gave it in each.
pub(super) struct Observation {
    /// Starts a sentence.
    pub name: String,
    pub values: [(Term, Site); 2],
}

/// The first difference between two finished runs, or else the first doubt.
pub(super) fn mismatch(
    runs: [&Run; 2],
    terms: &mut Terms,
    plans: &[Plans; 2],
    is_pipelined: bool,
) -> Option<Mismatch> {
    let mut observations = Vec::new();
    let [before, after] = runs.map(|run| run.returned.as_deref().unwrap_or_default());
    for (index, data) in before.iter().zip(after).enumerate() {
        // Only the first replica's value reaches the host.
        let first = [data.0.of_replica(0), data.1.of_replica(0)];
        pair(runs, first.each_ref(), || format!("Result {index}"), &mut observations);
    }
    let only_after =
        runs[1].resources.iter().filter(|(identity, _)| !runs[0].resources.contains_key(*identity));
    for (identity, resource) in runs[0].resources.iter().chain(only_after) {
        // A run that does not tell a resource's copies apart holds the same in all.
        let held =
            runs.map(|run| run.resources.get(identity).or_else(|| run.resources.get(&resource.original?)));
        if let (Some(name), [Some(before), Some(after)]) = (resource.name, held) {
            pair(
                runs,
                [&before.contents, &after.contents],
                || format!("The final value of `{name}`"),
                &mut observations,
            );
        }
    }
    if observations.is_empty() && effects::are_identical(runs) {
        return None;
    }
    let mut judge = Judge::new(terms);
    let of_effects = effects::mismatch(runs, &judge, plans, is_pipelined, &mut observations);
    let unlike = observations.len();
    // Constants are the quickest to settle, and the plainest to read.
    observations.sort_by_key(|it| !it.values.iter().all(|(term, _)| judge.terms().value(*term).is_some()));
    let of_values = worst(observations, &mut judge, plans);
    [of_effects, of_values]
        .into_iter()
        .flatten()
        .max_by_key(|it| it.verdict)
        .map(|it| Mismatch { unlike, ..it })
}

/// Adds the replicas' values that are not one term in both runs.
fn pair(runs: [&Run; 2], data: [&Datum; 2], name: impl Fn() -> String, observations: &mut Vec<Observation>) {
    for (before, after) in data[0].leaves().into_iter().zip(data[1].leaves()) {
        let replicas = before.items().len().max(after.items().len());
        for replica in 0..replicas {
            let value = |side: usize, datum: &Datum| match datum.item(replica) {
                Item::Term(term, site) => Some((*term, *site)),
                Item::Handle(position) => {
                    let (identity, resource) = runs[side].resources.get_index(*position)?;
                    resource.name.map(|_| (*identity, Site::default()))
                }
                _ => None,
            };
            if let Some((before, after)) = value(0, before).zip(value(1, after)).filter(|(a, b)| a.0 != b.0) {
                let name = if replicas > 1 { format!("{} in replica {replica}", name()) } else { name() };
                observations.push(Observation { name, values: [before, after] });
            }
        }
    }
}

pub(super) fn worst(
    observations: Vec<Observation>,
    judge: &mut Judge<'_>,
    plans: &[Plans; 2],
) -> Option<Mismatch> {
    let mut doubt = None;
    for observation in observations {
        let (verdict, predicate, witness) = match judge.rule(observation.values.map(|(term, _)| term)) {
            Ruling::Same => continue,
            Ruling::Differs(witness) => (Verdict::Differ, "differs", witness),
            Ruling::Unknown(_) if doubt.is_some() => continue,
            Ruling::Unknown(witness) => {
                (Verdict::CannotTell, "may differ; neither algebra nor numbers settle it", witness)
            }
        };
        let blame = |side: usize| blame(judge.terms(), &plans[side], side, &observation, &witness);
        let found =
            Mismatch::new(verdict, format!("{} {predicate}.", observation.name), vec![blame(0), blame(1)]);
        if verdict == Verdict::Differ {
            return Some(found);
        }
        doubt = Some(found);
    }
    doubt
}

/// Says where one program computes the earliest value that is in question, and where it uses it.
fn blame(
    terms: &Terms,
    plans: &Plans,
    side: usize,
    observation: &Observation,
    witness: &Witness,
) -> Diagnostic {
    let (term, (observed, observed_at)) = (witness.pair[side], observation.values[side]);
    let origin = |term: Term| plans.at(terms.nodes[term].origins[side]);
    let producer = if term == observed { plans.at(observed_at) } else { origin(term) };
    let value = match (terms.nodes[term].content, producer) {
        (Content::Input(name), _) => format!("what `{name}` was at the start"),
        (Content::Constant(value), _) => {
            Tensor::from_dense(value).map_or("a constant".to_owned(), |it| it.to_string())
        }
        (Content::Output { .. }, Some((def, _))) => format!("what `{}` gives", def.name),
        (Content::Output { .. }, None) => "another value".to_owned(),
    };
    let remark = |loc: Loc, text: String| {
        Diagnostic::new(Severity::Remark, loc, format!("in the {} program, {text}", SIDES[side]))
    };

    match witness.users.and_then(|users| origin(users[side])) {
        Some((user, loc)) => {
            let used = remark(loc, format!("`{}` is given {value}", user.name));
            producer.into_iter().fold(used, |used, (_, loc)| used.with_note(loc, "that comes from here"))
        }
        None => remark(producer.map(|(_, loc)| loc).unwrap_or_default(), format!("it is {value}")),
    }
}
