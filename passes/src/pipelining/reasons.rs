//! Why a loop has its schedule, and each op its stage.
//!
//! The chains are found by walking a finished split as it grew, so a run without remarks keeps no record.

use opsmith::{Body, CallGraph, HashSet, IndexMap, Module, Op, PassContext, Remark};
use opsmith_generated::tf;

use super::Stage;
use super::marks::MarkedStep;
use super::split::Split;

/// How many links a chain gives before it skips to its end.
const MAX_LINKS: usize = 12;
const FEEDS: &str = "feeds";
const USES: &str = "uses";

/// The op that runs a step, which is usually a loop, or else the step's function.
pub(super) fn runner<'a>(module: &'a Module, step: &MarkedStep) -> (Op, &'a Body) {
    let ir = &module[step.function];
    let call = module.analysis::<CallGraph>().to(step.function).first().copied();
    call.map_or((ir.root(), ir), |call| (call.op, &module[call.caller]))
}

/// A remark about a step's schedule.
pub(super) fn schedule(module: &Module, step: &MarkedStep, reason: impl Into<String>) -> Remark {
    let (op, ir) = runner(module, step);
    Remark::new(op, ir, reason).detail(format!("the step is {}", module[step.function].name()))
}

/// Says why `step` is left to sequencing.
pub(super) fn not_pipelined(module: &Module, step: &MarkedStep, because: &str) -> Remark {
    schedule(module, step, format!("is not pipelined, and falls back to sequencing, because {because}"))
}

/// Says which mark asks for sequencing.
pub(super) fn marked_sequential(module: &Module, step: &MarkedStep) -> Remark {
    let ir = &module[step.function];
    let asks =
        |op: &Op| op.get(ir, tf::EMBEDDING_PIPELINING).is_some_and(|mark| mark.ends_with("_sequential"));
    let remark = not_pipelined(module, step, "a stage mark ends in `_sequential`");
    step.marked
        .iter()
        .map(|&(op, _)| op)
        .find(asks)
        .into_iter()
        .fold(remark, |remark, op| remark.via("runs", op, ir))
}

/// How an op came into a stage.
#[derive(Clone, Copy)]
struct Way {
    /// What it does to the next op on the way, and that op. `None` where the stage starts.
    next: Option<(&'static str, Op)>,
    /// The last link of the way, and how many there are.
    last: Option<(&'static str, Op)>,
    links: usize,
}

impl Way {
    const START: Self = Self { next: None, last: None, links: 0 };

    fn through(self, relation: &'static str, op: Op) -> Self {
        Self { next: Some((relation, op)), last: self.last.or(Some((relation, op))), links: self.links + 1 }
    }
}

/// Remarks on the stage of each op of a step, whose function was `original` before the split.
pub(super) fn stages(split: &Split, step: &MarkedStep, original: &Body, cx: &PassContext<'_>) {
    if !cx.explains() {
        return;
    }
    let ir = &split.ir;
    let old: HashSet<Op> = original.entry().ops(original).collect();
    for stage in Stage::ALL {
        let (ways, name) = (ways(split, step, stage), stage.name());
        let is_in = |because: &str| format!("is in the {name} stage, because {because}");
        let mut ops = split.ops(stage);
        ops.sort_by_key(|op| (!old.contains(op), ways.get(op).map_or(2, |way| way.links.min(1))));
        for op in ops {
            let reason = match (stage, ways.get(&op).map(|way| way.links)) {
                (Stage::Host, _) if old.contains(&op) => {
                    is_in("it is not on the TPU, and no other stage draws it in")
                }
                (Stage::Host, _) => {
                    "is computed in the host stage too, because the loop's condition needs it".to_owned()
                }
                _ if !old.contains(&op) => {
                    format!("is added to the {name} stage, to carry a value in or out")
                }
                (Stage::Dense, Some(0)) => {
                    is_in("it is on the TPU, feeds no lookup and follows no table update")
                }
                (Stage::Dense, _) => {
                    is_in("values tie it to the TPU ops of that stage, or to a lookup's result")
                }
                (_, Some(0)) => is_in(&format!("it is marked \"{name}\"")),
                (Stage::Forward, Some(_)) => is_in("a lookup needs its result"),
                (Stage::Backward, Some(_)) => is_in("it needs the result of a table update"),
                (_, None) => is_in("it carries a value into or out of that stage"),
            };
            cx.remark(|| with_chain(Remark::new(op, ir, reason), op, &ways, ir));
        }
    }
    for &op in &split.preamble {
        cx.remark(|| {
            Remark::new(op, ir, "is in each stage on the TPU, because it describes the computation")
        });
    }
}

/// The shortest way from each op of a stage to one at which the stage starts.
fn ways(split: &Split, step: &MarkedStep, stage: Stage) -> IndexMap<Op, Way> {
    let ir = &split.ir;
    let producers = |op: Op| op.inputs(ir).filter_map(|value| value.op(ir));
    let marked = step.marked.iter().filter(|(_, marked)| *marked == stage).map(|&(op, _)| (op, Way::START));
    let mut ways: IndexMap<Op, Way> = marked.collect();
    if stage == Stage::Dense {
        ways.extend(split.ops(stage).into_iter().filter_map(|op| {
            let lookup = || producers(op).find(|&producer| split.stage(producer) == Some(Stage::Forward));
            let way = if op.has(ir, tf::REPLICATION_INFO) {
                Way::START
            } else {
                Way::START.through(USES, lookup()?)
            };
            Some((op, way))
        }));
    }
    let mut next = 0;
    while let Some((&op, &way)) = ways.get_index(next) {
        let before = producers(op).filter(|_| stage != Stage::Backward).map(|other| (other, FEEDS));
        let users = op.users(ir).filter_map(|user| user.ancestor_in(ir, ir.entry()));
        let after = users.filter(|_| stage != Stage::Forward).map(|other| (other, USES));
        for (other, relation) in before.chain(after).filter(|&(other, _)| split.stage(other) == Some(stage)) {
            ways.entry(other).or_insert(way.through(relation, op));
        }
        next += 1;
    }
    ways
}

fn with_chain(remark: Remark, op: Op, ways: &IndexMap<Op, Way>, ir: &Body) -> Remark {
    let Some(way) = ways.get(&op) else { return remark };
    let links = std::iter::successors(way.next, |(_, op)| ways.get(op)?.next).take(MAX_LINKS);
    let remark = links.fold(remark, |remark, (relation, op)| remark.via(relation, op, ir));
    match way.last.zip(way.links.checked_sub(MAX_LINKS + 1)) {
        Some(((relation, op), skipped)) => remark.via_skipping(skipped, relation, op, ir),
        None => remark,
    }
}
