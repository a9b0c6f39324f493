//! The verifier.
//!
//! It checks only what the IR's record says has changed, so an unchanged module costs one look at each
//! function. Within a function it checks every signature before any rule, so accessors, clauses and
//! hooks can trust the ops that they look at. Functions are checked in parallel, and the error
//! comes from the first that fails.

mod attributes;
mod dominance;
mod likeness;
mod rules;
mod scope;
mod signature;
mod structure;
mod symbols;
mod type_list;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

pub use symbols::callee;
pub use type_list::TypeList;

use crate::module::is_worth_sharing;
use crate::{Body, FuncId, Module, Op, Registry, Result};
use dominance::Dominance;
use likeness::{Likeness, Passed, Precedents};
use scope::Scope;

/// A function with more changed ops than this shares them among threads.
const OPS_PER_TASK: usize = 1024;

/// Checks all that has changed in `module` since it last passed, and returns the first error.
pub fn verify(module: &mut Module, registry: &Registry) -> Result {
    module.modules_mut().try_for_each(|nested| verify(nested, registry))?;
    let changed: Vec<&Body> = module.functions().map(|(_, ir)| ir).filter(|ir| has_changed(ir)).collect();
    if changed.is_empty() && !has_changed(module.globals()) {
        return Ok(());
    }
    let symbols_changed =
        has_changed(module.globals()) || changed.iter().any(|ir| ir.is_unverified(ir.root()));
    let verifier = Verifier { module, registry, symbols_changed };
    let (globals, functions) = (verifier.globals()?, verifier.functions()?);
    functions.into_iter().for_each(|(id, symbol_users)| module[id].accept_changes(symbol_users));
    module.globals_mut().accept_changes(globals);
    Ok(())
}

/// Checks one op's signature, clauses and hooks, in a module where at most the types of values are amiss.
pub fn verify_op(op: Op, ir: &Body, module: &Module) -> Result {
    signature::check(op, ir)?;
    rules::check(op, ir, module)
}

fn has_changed(ir: &Body) -> bool {
    ir.change_count() > 0
}

/// Those of the ops that passed which a change to another function may make invalid.
type SymbolUsers = Vec<Op>;

struct Verifier<'a> {
    module: &'a Module,
    registry: &'a Registry,
    /// Whether a symbol came, went or may have another signature.
    symbols_changed: bool,
}

impl Verifier<'_> {
    fn globals(&self) -> Result<SymbolUsers> {
        let globals = self.module.globals();
        // What a module's attributes promise may be broken by a change anywhere in it.
        attributes::Checker::new(globals, self.module, self.registry).check(globals.root())?;
        let symbol_users = self.body(globals)?;
        if has_changed(globals) {
            symbols::check_definitions(self.module)?;
        }
        Ok(symbol_users)
    }

    fn functions(&self) -> Result<Vec<(FuncId, SymbolUsers)>> {
        let functions: Vec<(FuncId, &Body)> = (self.module.functions())
            .filter(|(_, ir)| has_changed(ir) || self.symbols_changed && !ir.symbol_users().is_empty())
            .collect();
        let check = |&(id, ir): &(FuncId, &Body)| Ok((id, self.body(ir)?));
        if !is_worth_sharing(functions.iter().map(|(_, ir)| ir.change_count() + ir.symbol_users().len())) {
            return functions.iter().map(check).collect();
        }
        in_parallel(&functions, check)
    }

    fn body(&self, ir: &Body) -> Result<SymbolUsers> {
        if ir.is_as_read()
            && let Ok(symbol_users) = self.check(ir, &Scope::as_read(ir))
        {
            return Ok(symbol_users);
        }
        if ir.is_mostly_unverified() {
            return self.check(ir, &Scope::whole(ir));
        }
        self.check(ir, &Scope::changed(ir, self.symbols_changed)).map_err(|unordered| {
            // Changes are not recorded in the order of the text, so find the first error afresh.
            self.check(ir, &Scope::whole(ir)).err().unwrap_or(unordered)
        })
    }

    fn check(&self, ir: &Body, scope: &Scope) -> Result<SymbolUsers> {
        let unsettled = in_tasks(scope.changed.chunks(OPS_PER_TASK), |ops| self.check_form(ir, ops, scope))?;
        scope.neighbors.iter().try_for_each(|&op| structure::check(op, ir))?;
        if scope.reordered {
            let unchanged: Vec<Op> = ir.walk().filter(|&op| !ir.is_unverified(op)).collect();
            in_tasks(unchanged.chunks(OPS_PER_TASK), |ops| {
                let mut dominance = Dominance::new(ir);
                ops.iter().try_for_each(|&op| dominance.check(op))
            })?;
        }
        let symbol_users = in_tasks(unsettled.iter().map(Vec::as_slice), |ops| self.check_rules(ir, ops))?;
        scope.neighbors.iter().try_for_each(|&op| rules::check(op, ir, self.module))?;
        Ok(symbol_users.concat())
    }

    /// Does all that needs no signature to hold, and returns the ops that leave more to check.
    fn check_form(&self, ir: &Body, ops: &[Op], scope: &Scope) -> Result<Vec<(Op, Likeness)>> {
        let mut dominance = Dominance::new(ir);
        let mut precedents = Precedents::new(ir, self.registry);
        let mut unsettled = Vec::new();
        for &op in ops {
            let (likeness, passed) = precedents.find_or_add(op, || signature::check(op, ir))?;
            structure::check(op, ir)?;
            if !scope.is_in_order {
                dominance.check(op)?;
            }
            if passed != Passed::Everything || rules::has_far(op, ir) || op == ir.root() {
                unsettled.push((op, likeness));
            }
        }
        Ok(unsettled)
    }

    fn check_rules(&self, ir: &Body, ops: &[(Op, Likeness)]) -> Result<SymbolUsers> {
        let mut attributes = attributes::Checker::new(ir, self.module, self.registry);
        let mut precedents = Precedents::new(ir, self.registry);
        let mut symbol_users = Vec::new();
        for &(op, likeness) in ops {
            if rules::depends_on_symbols(op, ir) {
                symbol_users.push(op);
            }
            let (likeness, passed) = match precedents.passed(likeness) {
                Some(passed) => (likeness, passed),
                // Its signature has been checked by now.
                None => precedents.find_or_add(op, || Ok(()))?,
            };
            if passed == Passed::Everything && op != ir.root() {
                rules::check_far(op, ir, self.module)?;
                continue;
            }
            if op != ir.root() || ir.is_function() {
                attributes.check(op)?;
            }
            rules::check(op, ir, self.module)?;
            if attributes.is_verdict_general(op) {
                precedents.settle(likeness);
            }
        }
        Ok(symbol_users)
    }
}

/// Runs `check` on each run of ops, in parallel if they are many, and returns the first error.
fn in_tasks<'a, T: Sync + 'a, R: Send>(
    runs: impl Iterator<Item = &'a [T]> + Clone,
    check: impl Fn(&[T]) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if runs.clone().map(<[T]>::len).sum::<usize>() <= OPS_PER_TASK {
        return runs.map(check).collect();
    }
    let mut runs = Vec::from_iter(runs);
    // An op is read after those in it, and its rules may go through them all. So the last run starts early.
    let last = runs.pop().unwrap_or_default();
    let (earlier, last) = rayon::join(|| in_parallel(&runs, |run| check(run)), || check(last));
    let mut outcomes = earlier?;
    outcomes.push(last?);
    Ok(outcomes)
}

/// The error is that of the first item that fails. Later ones are skipped, as a message may take long to make.
fn in_parallel<T: Sync, R: Send>(items: &[T], check: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let outcome = |(at, item): (usize, &T)| {
        let is_wanted = at < first_failure.load(Relaxed);
        is_wanted.then(|| check(item).inspect_err(|_| _ = first_failure.fetch_min(at, Relaxed)))
    };
    items.par_iter().enumerate().map(outcome).collect::<Vec<_>>().into_iter().flatten().collect()
}

/// A count with its noun: "1 operand", "2 operands".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text that may run to megabytes.
fn abridged(text: impl ToString) -> String {
    const LONGEST: usize = 200;
    let text = text.to_string();
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
