//! Checking only the first of the ops that are alike, as a program repeats a few many times over.
//!
//! Ops are alike if they have one definition, equal attributes, and values of the same types and
//! constants. That is all that a signature, a marker or a local clause looks at.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::body::Fact;
use crate::context::Digest;
use crate::def::OpDef;
use crate::dialects::builtin;
use crate::{Attr, Attrs, Body, Op, Registry, Result, Type};

/// How far some op of a likeness has come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passed {
    Signature,
    /// Its markers and local clauses too, and no dialect has a say in its attributes.
    Everything,
}

/// An op that passed, by all that it shares with those like it.
struct Precedent {
    serial_number: u64,
    registry: u64,
    def: &'static OpDef,
    counts: [usize; 3],
    attrs: Attrs,
    values: Vec<ValueLook>,
    passed: Passed,
}

/// A value's type, and its constant if the op has clauses that could ask.
type ValueLook = (Type, Option<Attr>);

static PRECEDENTS_MADE: AtomicU64 = AtomicU64::new(0);

const SLOTS: usize = 2048;

/// The precedent that an op was found to be like. Another may take its slot later.
#[derive(Clone, Copy)]
pub(super) struct Likeness {
    slot: usize,
    serial_number: u64,
}

#[derive(Default)]
struct Table {
    slots: Vec<Option<Precedent>>,
    /// Those of the op in hand.
    values: Vec<ValueLook>,
}

thread_local!(static TABLE_OF_THREAD: Cell<Table> = Cell::default());

/// The last op that passed in each slot.
pub(super) struct Precedents<'a> {
    table: Table,
    ir: &'a Body,
    registry: u64,
}

impl<'a> Precedents<'a> {
    /// Borrows those of this thread, for the ops of `ir`.
    pub(super) fn new(ir: &'a Body, registry: &Registry) -> Self {
        let mut table = TABLE_OF_THREAD.take();
        table.slots.resize_with(SLOTS, || None);
        Self { table, ir, registry: registry.serial_number() }
    }

    /// The precedent of an op. If there is none, the op becomes one once it passes `check_signature`.
    #[inline(always)]
    pub(super) fn find_or_add(
        &mut self,
        op: Op,
        check_signature: impl FnOnce() -> Result,
    ) -> Result<(Likeness, Passed)> {
        let ir = self.ir;
        let (def, attrs) = (op.def(ir), op.attrs(ir));
        let counts = [op.operands(ir).len(), op.regions(ir).len(), op.successors(ir).len()];
        let slot = self.look_at(op);
        if let Some(known) = &self.table.slots[slot]
            && std::ptr::eq(known.def, def)
            && known.registry == self.registry
            && known.counts == counts
            && known.values == self.table.values
            && known.attrs == *attrs
        {
            return Ok((Likeness { slot, serial_number: known.serial_number }, known.passed));
        }
        check_signature()?;
        let serial_number = PRECEDENTS_MADE.fetch_add(1, Relaxed);
        self.table.slots[slot] = Some(Precedent {
            serial_number,
            registry: self.registry,
            def,
            counts,
            attrs: attrs.clone(),
            values: self.table.values.clone(),
            passed: Passed::Signature,
        });
        Ok((Likeness { slot, serial_number }, Passed::Signature))
    }

    /// Takes the op in hand, and gives its slot. Ops that differ may share one.
    #[inline(always)]
    fn look_at(&mut self, op: Op) -> usize {
        let (ir, values) = (self.ir, &mut self.table.values);
        let mut digest = Digest::default();
        std::ptr::hash(op.def(ir), &mut digest);
        op.attrs(ir).hash(&mut digest);
        values.clear();
        let has_clauses = op.fact(ir, Fact::Checks);
        for &operand in op.operands(ir) {
            let constant = if has_clauses { builtin::constant(ir, operand) } else { None };
            if let Some(constant) = constant {
                constant.hash(&mut digest);
            }
            operand.ty(ir).hash(&mut digest);
            values.push((operand.ty(ir), constant));
        }
        for &result in op.results(ir) {
            result.ty(ir).hash(&mut digest);
            values.push((result.ty(ir), None));
        }
        digest.finish() as usize % SLOTS
    }

    /// How far that precedent has come by now, unless it is gone or is another thread's.
    #[inline]
    pub(super) fn passed(&self, likeness: Likeness) -> Option<Passed> {
        let known = self.table.slots[likeness.slot].as_ref()?;
        (known.serial_number == likeness.serial_number).then_some(known.passed)
    }

    /// Notes that an op of this likeness has passed everything.
    pub(super) fn settle(&mut self, likeness: Likeness) {
        if let Some(known) = &mut self.table.slots[likeness.slot]
            && known.serial_number == likeness.serial_number
        {
            known.passed = Passed::Everything;
        }
    }
}

impl Drop for Precedents<'_> {
    fn drop(&mut self) {
        TABLE_OF_THREAD.set(std::mem::take(&mut self.table));
    }
}
