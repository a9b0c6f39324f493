//! TensorFlow's operations, and the markers that steer the bridge.

mod canonical;
mod effects;
mod eval;
mod fold;
mod infer;
mod inlining;
mod rules;
pub(crate) mod run;
mod syntax;
pub(crate) mod verify;
mod xla_window;

use opsmith_wire::device::DeviceName;

opsmith::include_ops!("tf.ops");

impl opsmith::hooks::DialectHooks for Dialect {
    fn constant(&self, value: opsmith::Attr, ty: opsmith::Type) -> Option<opsmith::NewOp> {
        value.ty().filter(|own| own.is_tensor() && ty.is_tensor())?;
        Some(Const::new(value).with_type(ty).untyped())
    }

    fn semantics(&self) -> &'static dyn opsmith::interpret::Semantics {
        &run::TensorFlow
    }

    fn may_evaluate(&self, op: opsmith::Op, ir: &opsmith::Body) -> bool {
        fold::may_evaluate(op, ir)
    }

    fn may_inline(&self, call: opsmith::Op, ir: &opsmith::Body, callee: &opsmith::Body) -> bool {
        inlining::may_inline(call, ir, callee)
    }

    fn may_duplicate(&self, op: opsmith::Op, ir: &opsmith::Body) -> bool {
        inlining::may_duplicate(op, ir)
    }

    fn after_inlining(&self, call: opsmith::Op, inlined: &[opsmith::Op], ir: &mut opsmith::Body) {
        inlining::place(call, inlined, ir);
    }

    fn cast(&self, ir: &opsmith::Body, value: opsmith::Value, ty: opsmith::Type) -> Option<opsmith::NewOp> {
        let cast = || Cast::new(value, ty).with(Cast::TRUNCATE, false).untyped();
        (value.ty(ir).is_tensor() && ty.is_tensor() && value.ty(ir).shape_fits(ty)).then(cast)
    }
}
