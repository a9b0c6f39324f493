//! The verifier.
//!
//! It checks only what the IR's record says has changed, so an unchanged module costs one look at each
//! function. Within a function it checks every signature before any rule, so accessors, clauses and
//! hooks can trust the ops that they look at. Functions are checked in parallel, and the error
//! comes from the first that fails.

mod attributes;
mod dominance;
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
        if ir.is_mostly_unverified() {
            return self.check(ir, &Scope::whole(ir));
        }
        self.check(ir, &Scope::changed(ir, self.symbols_changed)).map_err(|unordered| {
            // Changes are not recorded in the order of the text, so find the first error afresh.
            self.check(ir, &Scope::whole(ir)).err().unwrap_or(unordered)
        })
    }

    fn check(&self, ir: &Body, scope: &Scope) -> Result {
        // One sweep does all that needs no signature to hold, as each costs a trip through memory.
        in_tasks(&scope.changed, |ops| {
            let mut dominance = Dominance::new(ir);
            signature::with_checker(|signatures| {
                ops.iter().try_for_each(|&op| {
                    signatures.check(op, ir)?;
                    structure::check(op, ir)?;
                    dominance.check(op)
                })
            })
        })?;
        scope.neighbors.iter().try_for_each(|&op| structure::check(op, ir))?;
        if scope.reordered {
            let unchanged: Vec<Op> = ir.walk().filter(|&op| !ir.is_unverified(op)).collect();
            in_tasks(&unchanged, |ops| {
                let mut dominance = Dominance::new(ir);
                ops.iter().try_for_each(|&op| dominance.check(op))
            })?;
        }
        in_tasks(&scope.changed, |ops| {
            let mut attributes = attributes::Checker::new(ir, self.module, self.registry);
            ops.iter().try_for_each(|&op| {
                if op != ir.root() || ir.is_function() {
                    attributes.check(op)?;
                }
                rules::check(op, ir, self.module)
            })
        })?;
        scope.neighbors.iter().try_for_each(|&op| rules::check(op, ir, self.module))
    }
}

/// Runs `check` on runs of `ops`, in parallel if there are many, and returns the first error.
fn in_tasks(ops: &[Op], check: impl Fn(&[Op]) -> Result + Sync) -> Result {
    if ops.len() <= OPS_PER_TASK {
        return check(ops);
    }
    ops.par_chunks(OPS_PER_TASK).find_map_first(|ops| check(ops).err()).map_or(Ok(()), Err)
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
