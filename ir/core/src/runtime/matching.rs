//! The tests that patterns make.

use std::any::Any;

use crate::def::{OpDef, Slot};
use crate::dialects::builtin;
use crate::rewrite::scene::Miss;
use crate::rewrite::{Port, Rewrite};
use crate::{Attr, Block, Body, Op, Region, Value};

/// Tries one rule. Returns whether that settles the op.
pub fn try_rule(
    rewrite: &mut Rewrite<'_>,
    name: &'static str,
    rule: &mut dyn FnMut(&mut Rewrite<'_>) -> Option<()>,
) -> bool {
    rewrite.trial = (name, Miss::Result);
    let has_applied = rule(rewrite).is_some();
    rewrite.finish(has_applied)
}

/// Notes that a part of the matchers of these rules does not match.
#[inline]
pub fn missed(rewrite: &Rewrite<'_>, rules: &[&'static str], matcher: &'static str) {
    if rewrite.scene.misses.is_some() {
        rules.iter().for_each(|rule| rewrite.scene.miss(rule, Miss::Matcher(matcher)));
    }
}

/// The value of a guard. If it has none, the guard is why its rule does not apply.
#[inline]
pub fn guarded<T>(value: Option<T>, rewrite: &mut Rewrite<'_>, guard: &'static str) -> Option<T> {
    if value.is_none() {
        rewrite.trial.1 = Miss::Guard(guard);
    }
    value
}

/// Something, if a condition is known to be true.
#[inline]
pub fn is_true(condition: Option<bool>) -> Option<()> {
    condition?.then_some(())
}

/// Runs a rule that is written in Rust, and says whether it changed anything.
pub fn by_hook(rewrite: &mut Rewrite<'_>, hook: impl FnOnce(&mut Body) -> bool) -> Option<()> {
    rewrite.has_changed = hook(&mut rewrite.target);
    rewrite.has_changed.then_some(())
}

/// The op that a value is a result of.
pub fn producer_of(ir: &Body, value: Value) -> Option<Op> {
    value.op(ir)
}

/// The op, if it is of a class.
#[inline]
pub fn narrowed(ir: &Body, op: Op, admits: fn(&'static OpDef) -> bool) -> Option<Op> {
    admits(op.def(ir)).then_some(op)
}

/// A member of an interface, which `pick` finds among its methods.
pub fn member<Methods: Any, T>(ir: &Body, op: Op, pick: fn(&Methods) -> Member<T>) -> Option<T> {
    pick(op.def(ir).interface()?)(op, ir)
}

type Member<T> = fn(Op, &Body) -> Option<T>;

/// The first block of a region.
pub fn entry_of(ir: &Body, region: Region) -> Option<Block> {
    region.blocks(ir).first().copied()
}

/// A marker of a value that is an argument of the function.
pub fn argument_marker(ir: &Body, value: Value, key: &str) -> Option<Attr> {
    ir.arg_attrs(value.function_arg_index(ir)?).named(key)
}

/// A marker of a function's argument or result.
pub fn port_marker(rewrite: &Rewrite<'_>, port: Port, key: &str) -> Option<Attr> {
    port.attrs(&rewrite.target)?.named(key)
}

/// The op declared by `def` that has `value` as, or among, its declared result number `result`.
pub fn producer(ir: &Body, value: Value, def: &OpDef, result: usize) -> Option<Op> {
    let op = value.op(ir).filter(|op| op.def(ir) == def)?;
    (def.results.len() == 1 || op.slot(ir, Slot::Result(result)).contains(&value)).then_some(op)
}

/// The value of a constant.
pub fn constant(ir: &Body, value: Value) -> Option<Attr> {
    builtin::constant(ir, value)
}

/// Whether the run allows inexact rewrites.
pub fn fast_math(rewrite: &Rewrite<'_>) -> Option<bool> {
    Some(rewrite.context().is_fast_math())
}

/// The arguments of a region of one block.
pub fn region_arguments(ir: &Body, region: Region) -> Option<Vec<Value>> {
    let [block] = region.blocks(ir) else { return None };
    Some(block.args(ir).to_vec())
}

/// What a region of one block yields, if that is all it does: nothing else in it has an effect.
pub fn region_yields(ir: &Body, region: Region) -> Option<Vec<Value>> {
    let [block] = region.blocks(ir) else { return None };
    block.ops_before_terminator(ir).all(|op| op.is_pure(ir)).then(|| block.yielded(ir).to_vec())
}
