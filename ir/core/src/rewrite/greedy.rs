//! The worklist that drives folds and patterns until nothing changes.
//!
//! Results should not depend on the order of visits, but where a set of rules is not confluent they
//! do. So the order is MLIR's: ops from the top, and what a rewrite touched before anything else.

use super::scene::{Scene, Target};
use super::table::{Table, trace};
use super::{blocks, constants, fold};
use crate::body::Fact;
use crate::limits::MAX_BLOCK_ROUNDS;
use crate::{Body, Diagnostic, IdSet, IndexSet, Loc, Op, Result};

/// A function of `n` ops may be rewritten `REWRITES_PER_OP * n + SPARE_REWRITES` times.
const REWRITES_PER_OP: usize = 64;
const SPARE_REWRITES: usize = 1024;
/// The rules that fire in this many last rewrites are the ones blamed for a loop.
const BLAMED_REWRITES: usize = 256;

const DEAD_OP_REMOVAL: &str = "dead-op removal";
const FOLDING: &str = "folding";

pub(super) fn apply(table: &Table, target: &mut Target<'_>, scene: &Scene<'_>) -> Result {
    let identity =
        [&table.identity[..], &[usize::from(scene.cx.is_fast_math()), usize::from(table.is_canonical)]]
            .concat();
    // What rules make of a function may also depend on a pass's options, or on other functions.
    let can_settle = scene.options.is::<()>() && !table.needs.module;
    if can_settle && target.is_settled(&identity) {
        return Ok(());
    }
    let mut run = Run::new(table, scene, target.op_count() - 1, Reach::Body);
    // An op that never runs may use its own result, and a rule that regroups it would never end.
    blocks::simplify(target, false);
    let mut rounds = 0;
    loop {
        constants::gather(target);
        let budget = run.budget.left;
        let gathered = target.revision();
        run.exhaust(target.walk().collect(), target)?;
        // In a chain of branches that each decide the next, a round settles only one.
        rounds += 1;
        let is_cut_short = rounds > MAX_BLOCK_ROUNDS;
        let has_fewer_blocks = blocks::simplify(target, table.is_canonical && !is_cut_short);
        if run.budget.left == budget && !has_fewer_blocks {
            if can_settle && !is_cut_short && target.revision() == gathered {
                target.settle(&identity);
            }
            return Ok(());
        }
    }
}

pub(super) fn apply_to(
    table: &Table,
    ops: Vec<Op>,
    reach: Reach,
    target: &mut Target<'_>,
    scene: &Scene<'_>,
) -> Result {
    Run::new(table, scene, ops.len(), reach).exhaust(ops, target)
}

/// Which ops a run goes on to after a rewrite.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Body,
    Within(Op),
    /// Only new ops, and nothing is folded or erased.
    Replacements,
}

/// How many more rewrites may be made before the rules are taken to loop.
pub(super) struct Budget {
    left: usize,
    blamed: IndexSet<&'static str>,
}

impl Budget {
    pub fn for_ops(count: usize) -> Self {
        Self { left: REWRITES_PER_OP * count + SPARE_REWRITES, blamed: IndexSet::default() }
    }

    pub fn spend(&mut self, rule: &'static str, loc: Loc) -> Result {
        self.left -= 1;
        if self.left < BLAMED_REWRITES && rule != DEAD_OP_REMOVAL {
            self.blamed.insert(rule);
        }
        if self.left > 0 {
            return Ok(());
        }
        self.blamed.sort();
        let rules = Vec::from_iter(self.blamed.iter().copied()).join(", ");
        Err(Diagnostic::error(loc, format!("the patterns do not converge: these rules keep firing: {rules}"))
            .with_help("guard one of them so that it does not undo another, or match its own result"))
    }
}

struct Run<'a> {
    table: &'a Table,
    scene: &'a Scene<'a>,
    reach: Reach,
    budget: Budget,
    pending: Vec<Op>,
    is_pending: IdSet<Op>,
}

impl<'a> Run<'a> {
    fn new(table: &'a Table, scene: &'a Scene<'a>, size: usize, reach: Reach) -> Self {
        Self {
            table,
            scene,
            reach,
            budget: Budget::for_ops(size),
            pending: Vec::new(),
            is_pending: IdSet::default(),
        }
    }

    fn push(&mut self, op: Op) {
        if self.is_pending.insert(op) {
            self.pending.push(op);
        }
    }

    fn exhaust(&mut self, ops: Vec<Op>, target: &mut Target<'_>) -> Result {
        ops.into_iter().rev().for_each(|op| self.push(op));
        target.listen(true);
        let outcome = self.drain(target);
        target.listen(false);
        outcome
    }

    fn drain(&mut self, target: &mut Target<'_>) -> Result {
        let first_new = target.next_op();
        let is_thorough = self.reach != Reach::Replacements;
        while let Some(op) = self.pending.pop() {
            self.is_pending.remove(op);
            if op.is_erased(target) || !self.is_in_reach(op, target) {
                continue;
            }
            let revision = target.revision();
            let fired = self.visit(op, target)?;
            if fired.is_none() && target.revision() == revision {
                continue;
            }
            // A rule that gave up may have built and erased ops, which is no reason to look again.
            let revisits =
                target.drain_revisits().filter(|&op| fired.is_some() && (is_thorough || op >= first_new));
            revisits.for_each(|op| self.push(op));
            if let Some(rule) = fired {
                self.budget.spend(rule, op.loc(target))?;
            }
        }
        Ok(())
    }

    fn is_in_reach(&self, op: Op, ir: &Body) -> bool {
        match self.reach {
            Reach::Within(scope) => op == scope || (!scope.is_erased(ir) && scope.contains(ir, op)),
            Reach::Body | Reach::Replacements => op != ir.root(),
        }
    }

    /// Returns the name of what has changed the function.
    fn visit(&self, op: Op, target: &mut Target<'_>) -> Result<Option<&'static str>> {
        if self.reach != Reach::Replacements
            && let Some(step) = simplify(op, target, self.scene.cx.is_fast_math())
        {
            trace(step, op, target, self.scene);
            return Ok(Some(step));
        }
        let fired = self.table.try_on(op, target, self.scene)?;
        Ok(fired.filter(|fired| fired.has_changed).map(|fired| fired.rule))
    }
}

/// Erases or folds an op, and says which.
fn simplify(op: Op, ir: &mut Body, is_fast_math: bool) -> Option<&'static str> {
    if is_dead(op, ir) {
        ir.erase(op);
        return Some(DEAD_OP_REMOVAL);
    }
    fold::apply(op, ir, is_fast_math).then_some(FOLDING)
}

/// Whether an op can be erased as it is.
#[inline]
pub(crate) fn is_dead(op: Op, ir: &Body) -> bool {
    !op.is_used(ir) && !op.fact(ir, Fact::Terminator) && op.is_removable(ir)
}
