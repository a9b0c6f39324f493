//! The scatters into a tensor that a variable's scatter is decomposed into.

use opsmith::interpret::{Flow, Machine};
use opsmith::{Body, Op};

use super::meanings;
use crate::tf::{TensorScatterAdd, TensorScatterUpdate};

/// XLA spreads a scalar over the slices that a scatter names, but TensorFlow's own kernels refuse one.
/// So only under `--fast-math` may a rule count on that.
pub(super) fn require_slices(op: Op, ir: &Body, machine: &Machine<'_>) -> Flow {
    if machine.checks_default_rule() && op.operand(ir, 2).ty(ir).rank() == Some(0) {
        return Err(op.error(ir, "scatters one number, which only XLA can").into());
    }
    Ok(())
}

meanings! {
    TensorScatterAdd | TensorScatterUpdate => |op, ir, machine| {
        require_slices(*op, ir, machine)?;
        machine.apply(*op, ir)
    };
}
