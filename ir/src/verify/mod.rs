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

use rayon::prelude::*;

pub use symbols::callee;
pub use type_list::TypeList;

use crate::module::is_worth_sharing;
use crate::{Body, Module, Op, Registry, Result};
use dominance::Dominance;
use likeness::{Likeness, Passed, Precedents};
use scope::Scope;

/// A function with more changed ops than this shares them among threads.
const OPS_PER_TASK: usize = 1024;

/// Checks all that has changed in `module` since it last passed, and returns the first error.
pub fn verify(module: &mut Module, registry: &Registry) -> Result {
    module.modules_mut().try_for_each(|nested| verify(nested, registry))?;
    let changed: Vec<_> = module.functions().filter(|(_, ir)| has_changed(ir)).map(|(id, _)| id).collect();
    if changed.is_empty() && !has_changed(module.globals()) {
        return Ok(());
    }
    let verifier = Verifier {
        symbols_changed: has_changed(module.globals())
            || changed.iter().any(|&id| module[id].is_unverified(module[id].root())),
        module,
        registry,
    };
    verifier.module()?;
    changed.into_iter().for_each(|id| module[id].accept_changes(rules::depends_on_symbols));
    module.globals_mut().accept_changes(rules::depends_on_symbols);
    Ok(())
}

fn has_changed(ir: &Body) -> bool {
    !ir.changes().ops.is_empty()
}

struct Verifier<'a> {
    module: &'a Module,
    registry: &'a Registry,
    /// Whether a symbol came, went or may have another signature.
    symbols_changed: bool,
}

impl Verifier<'_> {
    fn module(&self) -> Result {
        let globals = self.module.globals();
        // What a module's attributes promise may be broken by a change anywhere in it.
        attributes::Checker::new(globals, self.module, self.registry).check(globals.root())?;
        self.body(globals)?;
        if has_changed(globals) {
            symbols::check_definitions(self.module)?;
        }
        let functions: Vec<&Body> = (self.module.functions().map(|(_, ir)| ir))
            .filter(|ir| has_changed(ir) || self.symbols_changed && !ir.symbol_users().is_empty())
            .collect();
        if !is_worth_sharing(functions.iter().map(|ir| ir.changes().ops.len() + ir.symbol_users().len())) {
            return functions.into_iter().try_for_each(|ir| self.body(ir));
        }
        functions.into_par_iter().find_map_first(|ir| self.body(ir).err()).map_or(Ok(()), Err)
    }

    fn body(&self, ir: &Body) -> Result {
        if ir.is_as_read() && self.check(ir, &Scope::as_read(ir)).is_ok() {
            return Ok(());
        }
        if ir.is_mostly_unverified() {
            return self.check(ir, &Scope::whole(ir));
        }
        self.check(ir, &Scope::changed(ir, self.symbols_changed)).map_err(|unordered| {
            // Changes are not recorded in the order of the text, so find the first error afresh.
            self.check(ir, &Scope::whole(ir)).err().unwrap_or(unordered)
        })
    }

    fn check(&self, ir: &Body, scope: &Scope) -> Result {
        let unsettled = in_tasks(scope.changed.chunks(OPS_PER_TASK), |ops| self.check_form(ir, ops))?;
        scope.neighbors.iter().try_for_each(|&op| structure::check(op, ir))?;
        if scope.reordered {
            let unchanged: Vec<Op> = ir.walk().filter(|&op| !ir.is_unverified(op)).collect();
            in_tasks(unchanged.chunks(OPS_PER_TASK), |ops| {
                let mut dominance = Dominance::new(ir);
                ops.iter().try_for_each(|&op| dominance.check(op))
            })?;
        }
        in_tasks(unsettled.iter().map(Vec::as_slice), |ops| self.check_rules(ir, ops))?;
        scope.neighbors.iter().try_for_each(|&op| rules::check(op, ir, self.module))
    }

    /// Does all that needs no signature to hold, and returns the ops that leave more to check.
    fn check_form(&self, ir: &Body, ops: &[Op]) -> Result<Vec<(Op, Likeness)>> {
        let (mut dominance, mut unsettled) = (Dominance::new(ir), Vec::new());
        Precedents::with(|precedents| {
            for &op in ops {
                let likeness = Likeness::of(op, ir, self.registry);
                let passed = precedents.passed(likeness);
                if passed.is_none() {
                    signature::check(op, ir)?;
                    precedents.record(likeness, Passed::Signature);
                }
                structure::check(op, ir)?;
                dominance.check(op)?;
                if passed != Some(Passed::Everything) || rules::has_far(op, ir) || op == ir.root() {
                    unsettled.push((op, likeness));
                }
            }
            Ok(unsettled)
        })
    }

    fn check_rules(&self, ir: &Body, ops: &[(Op, Likeness)]) -> Result {
        let mut attributes = attributes::Checker::new(ir, self.module, self.registry);
        Precedents::with(|precedents| {
            for &(op, likeness) in ops {
                if precedents.passed(likeness) == Some(Passed::Everything) && op != ir.root() {
                    rules::check_far(op, ir, self.module)?;
                    continue;
                }
                if op != ir.root() || ir.is_function() {
                    attributes.check(op)?;
                }
                rules::check(op, ir, self.module)?;
                if attributes.is_verdict_general(op) {
                    precedents.record(likeness, Passed::Everything);
                }
            }
            Ok(())
        })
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
    Vec::from_iter(runs).into_par_iter().map(&check).collect::<Vec<Result<R>>>().into_iter().collect()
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
