use opsmith::{Attr, Body, FunctionPass, Op, PassContext, Result, Str};
use opsmith_generated::tf::{
    DEVICE, REPLICATION_INFO, TPU_REPLICATE, XLA_COMPILE_DEVICE_TYPE, XLA_MUST_COMPILE,
};

use super::CanonicalizeCompileAndReplicateAttributes;
use crate::support::{DEVICE_TYPES, TPU, device_type};

impl FunctionPass for CanonicalizeCompileAndReplicateAttributes {
    fn run(&self, ir: &mut Body, _: &PassContext<'_>) -> Result {
        let tpu = Attr::string(TPU);
        let marks = [TPU_REPLICATE.name(), XLA_MUST_COMPILE.name()].map(Str::new);
        let marked =
            ir.root().walk(ir).filter(|op| op.attrs(ir).iter().any(|(name, _)| marks.contains(&name)));
        let targets: Vec<(Op, Option<Attr>)> =
            marked.map(|op| Ok((op, target(op, tpu, ir)?))).collect::<Result<_>>()?;
        let (computation_key, target_key) =
            (Str::new(REPLICATION_INFO.name()), Str::new(XLA_COMPILE_DEVICE_TYPE.name()));
        for (op, target) in targets {
            let attrs = ir.attrs_mut(op);
            attrs.unset(XLA_MUST_COMPILE);
            if let Some(computation) = attrs.unset(TPU_REPLICATE) {
                attrs.insert(computation_key, computation);
            }
            if let Some(target) = target {
                attrs.insert(target_key, target);
            }
        }
        Ok(())
    }
}

/// The device type that the op is to be compiled for, if it is to be.
fn target(op: Op, tpu: Attr, ir: &Body) -> Result<Option<Attr>> {
    let given =
        if op.has(ir, TPU_REPLICATE) { Some(tpu) } else { op.get(ir, XLA_COMPILE_DEVICE_TYPE).map(Attr::of) };
    match (op.get(ir, XLA_MUST_COMPILE), given) {
        (Some(false), Some(given)) => Err(op
            .error(
                ir,
                format_args!(
                    "has `{XLA_MUST_COMPILE} = false`, but is also marked to be compiled for {:?}",
                    given.to::<Str>().unwrap_or_default()
                ),
            )
            .with_help("remove one of the two markers")),
        (Some(true), None) => type_of_device(op, ir).map(|ty| Some(Attr::of(ty))),
        _ => Ok(given),
    }
}

fn type_of_device(op: Op, ir: &Body) -> Result<Str> {
    let device = op.get(ir, DEVICE).unwrap_or_default();
    match device_type(&device) {
        Some(ty) if !DEVICE_TYPES.contains(&ty) => Err(op
            .error(ir, format_args!("must be compiled, but XLA cannot compile for its device {device:?}"))
            .with_help(format!("place it on one of {}", DEVICE_TYPES.join(", ")))),
        ty => Ok(ty.unwrap_or_default().into()),
    }
}
