use opsmith::dialects::{builtin, func};
use opsmith::{Body, FunctionPass, PassContext, Result};
use opsmith_generated::{tf, tf_device};

use super::VerifyClustering;

impl FunctionPass for VerifyClustering {
    fn run(&self, ir: &mut Body, _: &PassContext<'_>) -> Result {
        let allowed = [&tf::LIBRARY, &tf_device::LIBRARY, &func::LIBRARY, &builtin::LIBRARY];
        match ir.walk_kinds(|def| def.dialect.is_none_or(|dialect| !allowed.contains(&dialect))).next() {
            None => Ok(()),
            Some(op) => Err((op.error(
                ir,
                "is left after clustering, but the runtime takes only `tf`, `tf_device` and `func` ops",
            ))
            .with_help("express it with TensorFlow ops")),
        }
    }
}
