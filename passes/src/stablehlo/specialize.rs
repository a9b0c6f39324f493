//! Making sizes static, by turns of inference and simplification.

use opsmith::rewrite::{Order, Rewriter};
use opsmith::{Attr, Body, Module, ModulePass, Op, PassContext, Result, Str};
use opsmith_generated::tf;

use super::refusals::is_fit;
use super::{BatchNorms, PROVEN_CHECKS, SPECIALIZATION, Specialize, lists};
use crate::prepare::decompose::{CHECK_UPDATES, OPTIMIZERS, VARIABLES};
use crate::prepare::shapes::ShapeInference;

impl ModulePass for Specialize {
    fn run(&self, module: &mut Module, cx: &PassContext<'_>) -> Result {
        specialize(module, cx)
    }
}

pub(super) fn specialize(module: &mut Module, cx: &PassContext<'_>) -> Result {
    let own = Rewriter::new([&SPECIALIZATION, &PROVEN_CHECKS, &tf::DROP_ZEROS, &VARIABLES, &OPTIMIZERS]);
    let checker = Rewriter::new([&CHECK_UPDATES]);
    let canonical = Rewriter::canonical(cx.registry());
    let simplify = |ir: &mut Body, cx: &PassContext<'_>| {
        checker.sweep(ir, Order::Forward, cx)?;
        own.apply(ir, cx)?;
        canonical.apply(ir, cx)
    };
    let mut fewest = None;
    loop {
        module.map_functions(|_, ir| store_defaults(ir));
        ShapeInference::default().run(module, cx)?;
        cx.on_functions(module, simplify)?;
        let has_lowered_lists = module.map_functions(|_, ir| lists::lower(ir)).contains(&true);
        let left: usize = module.functions().map(|(_, ir)| unknowns(ir)).sum();
        if has_lowered_lists {
            fewest = None;
        } else if left == 0 || fewest.is_some_and(|fewest| left >= fewest) {
            return Ok(());
        } else {
            fewest = Some(left);
        }
    }
}

/// A SavedModel leaves out the attributes that have their defaults, and inference, like TensorFlow's, needs some.
fn store_defaults(ir: &mut Body) {
    let lacking: Vec<Op> = ir.walk().filter(|&op| missing_defaults(op, ir).next().is_some()).collect();
    for op in lacking {
        let missing: Vec<(Str, Attr)> = missing_defaults(op, ir).collect();
        ir.attrs_mut(op).extend(missing);
    }
}

fn missing_defaults(op: Op, ir: &Body) -> impl Iterator<Item = (Str, Attr)> {
    let absent = op.def(ir).attrs.iter().filter(move |attr| op.attrs(ir).named(attr.name).is_none());
    absent.filter_map(|attr| attr.default.map(|default| (Str::new(attr.name), default())))
}

/// How many values still lack a static shape, or are no numbers.
fn unknowns(ir: &Body) -> usize {
    let unfit = |op: Op| {
        let results =
            op.results(ir).iter().filter(move |result| !op.is::<BatchNorms>(ir) || result.is_used(ir));
        results.filter(|result| !is_fit(result.ty(ir)))
    };
    ir.walk().flat_map(unfit).count()
}
