//! Comparing outside effects, assertions and decisions, which have no names to pair them by.

use std::collections::VecDeque;

use super::Verdict;
use super::judge::Judge;
use super::observe::{Mismatch, Observation, Run, SIDES, worst};
use crate::interpret::plan::{Plans, Site};
use crate::interpret::terms::{Term, Terms};
use crate::interpret::world::{Event, Strand};
use crate::{HashMap, IndexMap};

pub(super) fn are_identical([before, after]: [&Run; 2]) -> bool {
    let events =
        |run: &Run| run.trace.events.iter().map(|event| (event.term, event.replica)).collect::<Vec<_>>();
    events(before) == events(after)
        && before.trace.assertions.keys().all(|term| after.trace.assertions.contains_key(term))
}

/// Which of the second list goes with each of the first, and which are left over.
struct Pairing {
    partners: Vec<Option<usize>>,
    spare: Vec<usize>,
}

impl Pairing {
    /// Pairs the terms that algebra shows equal, then the others that one op gives, in order.
    fn new(lists: [&[(Term, Site)]; 2], judge: &Judge<'_>) -> Self {
        let mut pairing = Self { partners: vec![None; lists[0].len()], spare: (0..lists[1].len()).collect() };
        pairing.pair_by(lists, |term| judge.first(term));
        pairing.pair_by(lists, |term| {
            judge.terms().definition(term).map(|(kind, ..)| judge.terms().kind(kind).def)
        });
        pairing
    }

    fn pair_by<K: Eq + std::hash::Hash>(&mut self, lists: [&[(Term, Site)]; 2], key: impl Fn(Term) -> K) {
        let mut queues: IndexMap<K, VecDeque<usize>> = IndexMap::default();
        self.spare.iter().for_each(|&at| queues.entry(key(lists[1][at].0)).or_default().push_back(at));
        for (partner, (term, _)) in
            self.partners.iter_mut().zip(lists[0]).filter(|(partner, _)| partner.is_none())
        {
            *partner = queues.get_mut(&key(*term)).and_then(VecDeque::pop_front);
        }
        self.spare = queues.into_values().flatten().collect();
        self.spare.sort_unstable();
    }

    fn observations(&self, lists: [&[(Term, Site)]; 2], name: &str) -> impl Iterator<Item = Observation> {
        let values = self
            .partners
            .iter()
            .zip(lists[0])
            .filter_map(move |(partner, &own)| Some([own, lists[1][(*partner)?]]));
        values.filter(|[a, b]| a.0 != b.0).map(|values| Observation { name: name.to_owned(), values })
    }

    /// The first of each list that has no partner.
    fn strays(&self, lists: [&[(Term, Site)]; 2]) -> [Option<Site>; 2] {
        let first = [self.partners.iter().position(Option::is_none), self.spare.first().copied()];
        [0, 1].map(|side| first[side].map(|at| lists[side][at].1))
    }
}

fn listed(map: &IndexMap<Term, Site>) -> Vec<(Term, Site)> {
    map.iter().map(|(term, site)| (*term, *site)).collect()
}

/// What only one run did, or did in another order. What both did with other operands joins `observations`.
pub(super) fn mismatch(
    runs: [&Run; 2],
    judge: &Judge<'_>,
    plans: &[Plans; 2],
    is_pipelined: bool,
    observations: &mut Vec<Observation>,
) -> Option<Mismatch> {
    let [before, after] = runs.map(|run| listed(&run.trace.assertions));
    let assertions = Pairing::new([&before, &after], judge);
    observations.extend(assertions.observations([&before, &after], "The condition of an assertion"));
    // A new assertion is a precondition, not a difference.
    let lost = assertions.strays([&before, &after]);
    let lost = lost[0].and_then(|_| stray(lost, plans, "assertion"));

    let events = runs.map(|run| &run.trace.events);
    let [before, after] = events.map(|events| events.iter().map(|it| (it.term, it.site)).collect::<Vec<_>>());
    let pairing = Pairing::new([&before, &after], judge);
    observations.extend(pairing.observations([&before, &after], "An outside effect"));
    let moved = || {
        let pairs = events[0].iter().zip(&pairing.partners).filter_map(|(own, at)| Some((own, (*at)?)));
        reordered(pairs, events[1], is_pipelined).map(|sites| {
            let precedes = |side: usize| {
                let (earlier, later) = (sites[side][side], sites[1 - side][side]);
                let (other, loc) =
                    plans[side].at(later).map(|(def, loc)| (def.name, loc)).unwrap_or_default();
                let message = format!("comes before `{other}` in the {} program", SIDES[side]);
                plans[side].error(earlier, message).with_note(loc, "the later effect")
            };
            let (verdict, headline) =
                if sites.iter().all(|site| plans[0].at(site[0]).is_some_and(|(def, _)| def.is_declared)) {
                    (Verdict::Differ, "The order of outside effects differs.")
                } else {
                    (
                        Verdict::CannotTell,
                        "The order of two ops differs, and whether both have effects is not declared.",
                    )
                };
            Mismatch::new(verdict, headline, vec![precedes(0), precedes(1)])
        })
    };
    let of_events = stray(pairing.strays([&before, &after]), plans, "outside effect").or_else(moved);
    [lost, of_events].into_iter().flatten().max_by_key(|mismatch| mismatch.verdict)
}

/// If both runs have one left over, one op may have been rewritten as another.
fn stray(sites: [Option<Site>; 2], plans: &[Plans; 2], what: &str) -> Option<Mismatch> {
    let only = |side: usize| {
        Some(plans[side].error(sites[side]?, format!("runs here in the {} program alone", SIDES[side])))
    };
    let is_declared = |side: usize| {
        sites[side].and_then(|site| plans[side].at(site)).is_none_or(|(def, _)| def.is_declared)
    };
    let (verdict, headline) = match sites {
        [None, None] => return None,
        _ if !(is_declared(0) && is_declared(1)) => (
            Verdict::CannotTell,
            "Only one program runs an op, and whether it has effects is not declared.".to_owned(),
        ),
        [Some(_), None] => (Verdict::Differ, format!("The second program lacks an {what}.")),
        [None, Some(_)] => (Verdict::Differ, format!("The second program has an extra {what}.")),
        [Some(_), Some(_)] => {
            (Verdict::CannotTell, format!("Each program has an {what} that the other lacks."))
        }
    };
    Some(Mismatch::new(verdict, headline, [0, 1].into_iter().filter_map(only).collect()))
}

/// Two effects of one replica that both runs order, but not alike: the site of each in both programs.
fn reordered<'a>(
    pairs: impl Iterator<Item = (&'a Event, usize)>,
    after: &[Event],
    is_pipelined: bool,
) -> Option<[[Site; 2]; 2]> {
    // For each stream and pair of regions, the effect so far that comes last in the second run.
    let mut streams: HashMap<_, IndexMap<[Strand; 2], (Site, usize)>> = HashMap::default();
    for (own, at) in pairs.filter(|(own, _)| own.is_ordered) {
        let strands = [own.strand, after[at].strand];
        let lasts = streams.entry((own.replica, own.phase.filter(|_| is_pipelined))).or_default();
        let is_ordered = |others: &[Strand; 2]| !(0..2).any(|side| others[side].is_beside(strands[side]));
        if let Some((_, &(site, last))) =
            lasts.iter().find(|(others, (_, last))| *last > at && is_ordered(others))
        {
            return Some([[site, after[last].site], [own.site, after[at].site]]);
        }
        // Regions of earlier parallel ops can no longer run beside anything, so the latest of them will do.
        let is_over =
            |others: &[Strand; 2]| (0..2).all(|side| others[side].parallel != strands[side].parallel);
        lasts.retain(|others, (_, last)| !is_over(others) || *last > at);
        lasts.insert(strands, (own.site, at));
    }
    None
}

/// A condition of the second run that the oracle took for a new one, though the first may have its equal.
pub(super) fn doubtful_decision(runs: [&Run; 2], terms: &mut Terms, plans: &[Plans; 2]) -> Option<Mismatch> {
    let [before, after] = runs.map(|run| listed(&run.trace.decisions));
    if after.iter().all(|(term, _)| runs[0].trace.decisions.contains_key(term)) {
        return None;
    }
    let mut judge = Judge::new(terms);
    let mut pairing = Pairing { partners: vec![None; before.len()], spare: (0..after.len()).collect() };
    pairing.pair_by([&before, &after], |term| judge.first(term));
    let new = after[*pairing.spare.first()?];
    let old = pairing.partners.iter().position(Option::is_none).map(|at| before[at]);
    let observation = old.map(|old| Observation { name: "A condition".to_owned(), values: [old, new] });
    if worst(observation.into_iter().collect(), &mut judge, plans)
        .is_some_and(|it| it.verdict == Verdict::Differ)
    {
        return None;
    }
    let why = plans[1].error(new.1, "has a condition that is not one of the first program's");
    Some(Mismatch::new(Verdict::CannotTell, "The programs may have been sent different ways.", vec![why]))
}
