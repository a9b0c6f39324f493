//! A run of conditionals merges where the last of them stands, so the ops between them that depend on
//! one move behind it. The run ends at a conditional that depends on such an op.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use opsmith::{
    Block, Body, FuncId, HashMap, HashSet, IdMap, IdSet, IndexMap, Module, ModulePass, Op, PassContext,
    Place, Result, Value,
};
use opsmith_generated::tf::{IfRegion, Yield};
use opsmith_generated::tf_device::Cluster;

use super::{MergeControlFlow, branch_names};
use crate::analysis::{EffectOrder, FunctionEffects, SideEffects};

impl ModulePass for MergeControlFlow {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        let mut work: Vec<(FuncId, Vec<Vec<IfRegion>>)> =
            module.functions().map(|(id, ir)| (id, sharing_a_condition(ir))).collect();
        work.retain(|(_, groups)| !groups.is_empty());
        if work.is_empty() {
            return Ok(());
        }
        let effects = SideEffects::reachable_from(module, work.iter().map(|&(id, _)| id));
        for (id, groups) in work {
            let ir = &mut module[id];
            let effects = effects.function(ir.name()).expect("a function with ops has been analysed");
            let mut order = Order::new(&groups, ir, effects);
            groups.iter().for_each(|group| merge_group(group, &mut order, ir));
        }
        Ok(())
    }
}

fn merge_group(group: &[IfRegion], order: &mut Order, ir: &mut Body) {
    // Earlier merges may have reordered the group. A merged branch still has its ops in the first order.
    let ranks: HashMap<Op, usize> = group.iter().enumerate().map(|(rank, op)| (**op, rank)).collect();
    let mut group = group.to_vec();
    group.sort_unstable_by_key(|op| op.position(ir));
    let mut rest = &mut group[..];
    while rest.len() > 1 {
        let (length, delayed) = order.longest_run(rest, ir);
        let run;
        (run, rest) = rest.split_at_mut(length);
        if let [_, .., last] = *run {
            run.sort_unstable_by_key(|op| ranks[&**op]);
            let merged = merge(run, *last, ir);
            ir.move_ops(delayed, Place::After(merged));
            order.record_merge(run, merged);
        }
    }
}

/// The groups of several conditionals, within clusters, that share a block and a condition.
fn sharing_a_condition(ir: &Body) -> Vec<Vec<IfRegion>> {
    if !ir.has_any::<IfRegion>() {
        return Vec::new();
    }
    let mut groups = IndexMap::<(Block, Value), Vec<IfRegion>>::default();
    for cluster in
        ir.all::<Cluster>().into_iter().filter(|cluster| cluster.enclosing::<Cluster>(ir).is_none())
    {
        for op in cluster.descendants_inner_first(ir).into_iter().filter_map(|op| op.cast::<IfRegion>(ir)) {
            groups.entry((op.block(ir), op.cond(ir))).or_default().push(op);
        }
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// The order of effects, kept true through merges instead of being computed again.
#[derive(Default)]
struct Order {
    successors: IdMap<Op, Vec<Op>>,
    merged_into: IdMap<Op, Op>,
}

impl Order {
    fn new(groups: &[Vec<IfRegion>], ir: &Body, effects: &FunctionEffects) -> Self {
        let (mut order, mut seen) = (Self::default(), HashSet::default());
        for block in groups.iter().map(|group| group[0].block(ir)).filter(|&block| seen.insert(block)) {
            for (earlier, later) in EffectOrder::of(block, ir, effects).edges() {
                order.successors.slot(earlier).get_or_insert_default().push(later);
            }
        }
        order
    }

    fn record_merge(&mut self, run: &[IfRegion], merged: Op) {
        let successors = run.iter().filter_map(|op| self.successors.slot(**op).take()).flatten().collect();
        self.successors.insert(merged, successors);
        for op in run {
            self.merged_into.insert(**op, merged);
        }
    }

    /// The ops of its block that must come directly after an op.
    fn followers(&self, op: Op, ir: &Body) -> impl Iterator<Item = Op> {
        let by_effect = self.successors.get(op).into_iter().flatten();
        let by_effect = by_effect.map(|later| *self.merged_into.get(*later).unwrap_or(later));
        let by_value = op.users(ir).filter_map(move |user| user.ancestor_in(ir, op.block(ir)));
        by_value.chain(by_effect.filter(move |&later| later != op && !later.is_erased(ir)))
    }

    /// How many of the first `candidates` can merge, and the ops between them that must then come later.
    fn longest_run(&self, candidates: &[IfRegion], ir: &Body) -> (usize, Vec<Op>) {
        let (mut pending, mut reached, mut blocked) =
            (BinaryHeap::<Reverse<(u64, Op)>>::new(), IdSet::default(), IdSet::default());
        let mut delayed = Vec::new();
        for (length, &candidate) in candidates.iter().enumerate() {
            let (settled, end) = (delayed.len(), candidate.position(ir));
            while let Some(Reverse((_, op))) =
                pending.peek_mut().filter(|next| next.0.0 <= end).map(PeekMut::pop)
            {
                if op == *candidate {
                    break;
                }
                delayed.push(op);
                self.followers(op, ir).for_each(|follower| {
                    blocked.insert(follower);
                    if reached.insert(follower) {
                        pending.push(Reverse((follower.position(ir), follower)));
                    }
                });
            }
            if blocked.contains(*candidate) {
                delayed.truncate(settled);
                return (length, delayed);
            }
            let followers = self.followers(*candidate, ir).filter(|&follower| reached.insert(follower));
            pending.extend(followers.map(|follower| Reverse((follower.position(ir), follower))));
        }
        (candidates.len(), delayed)
    }
}

/// Replaces a run with one conditional after `last`, which gives the results that are used outside the run.
fn merge(run: &[IfRegion], last: Op, ir: &mut Body) -> Op {
    let first = run[0];
    let new = IfRegion::new(first.cond(ir), run.iter().all(|op| op.is_stateless(ir)), [])
        .with_attrs(branch_names(first, ir));
    let loc = first.loc(ir);
    let merged = *ir.after(last).located(loc).add(new);

    let results: Vec<Value> = run.iter().flat_map(|op| op.results(ir)).copied().collect();
    let mut branches = Vec::new();
    for (side, region) in merged.regions(ir).to_vec().into_iter().enumerate() {
        let (block, mut yielded) = (ir.add_block(region, []), Vec::new());
        for op in run {
            let branch = op.regions(ir)[side].entry(ir);
            yielded.extend(ir.splice_block(branch, &[], Place::End(block)));
            ir.set_operands(branch.terminator(ir), []);
        }
        branches.push(ir.at_end(block).add(Yield::new(yielded)));
    }
    // In order, so that a value that one conditional only hands on is already the branch's own.
    for (index, &result) in results.iter().enumerate() {
        for end in &branches {
            let (own, block) = (end.operand(ir, index), end.block(ir));
            ir.replace_uses_if(result, own, |ir, used| used.op.ancestor_in(ir, block).is_some());
        }
    }
    let is_kept: Vec<bool> = results.iter().map(|result| result.is_used(ir)).collect();
    for (&result, _) in results.iter().zip(&is_kept).filter(|&(_, &kept)| kept) {
        let new = ir.add_result(merged, result.ty(ir));
        ir.replace_uses(result, new);
    }
    branches.into_iter().for_each(|end| ir.retain_operands(end, |index| is_kept[index]));
    run.iter().for_each(|&op| ir.erase(op));
    merged
}
