use opsmith::dialects::builtin::Call;
use opsmith::{Body, CallGraph, FuncId, HashSet, Module, ModulePass, Op, PassContext, Result};
use opsmith_generated::tf;
use opsmith_generated::tf_device::{Cluster, Launch};

use super::CleanupClusterAttributes;
use crate::support::is_replicated_core;

impl ModulePass for CleanupClusterAttributes {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        let within = called_from_clusters(module);
        module.map_functions(|id, ir| {
            let holders: Vec<Op> = if within.contains(&id) {
                vec![ir.root()]
            } else {
                ir.all::<Cluster>().into_iter().map(Op::from).collect()
            };
            let ops = holders
                .iter()
                .flat_map(|holder| holder.descendants(ir))
                .filter(|op| !op.attrs(ir).is_empty() && !op.is::<Cluster>(ir));
            ops.collect::<Vec<Op>>().into_iter().for_each(|op| clean(ir, op));
        });
        Ok(())
    }
}

/// Loops and conditionals are not followed: the bridge makes regions of them, and then cleans again.
fn called_from_clusters(module: &Module) -> HashSet<FuncId> {
    let graph = module.analysis::<CallGraph>();
    let calls = |id: FuncId| graph.from(id).iter().filter(move |named| named.op.is::<Call>(&module[id]));
    let mut pending: Vec<FuncId> = (module.function_ids().into_iter().flat_map(calls))
        .filter(|call| call.op.enclosing::<Cluster>(&module[call.caller]).is_some())
        .map(|call| call.callee)
        .collect();
    let mut called = HashSet::default();
    while let Some(id) = pending.pop() {
        if called.insert(id) {
            pending.extend(calls(id).map(|call| call.callee));
        }
    }
    called
}

fn clean(ir: &mut Body, op: Op) {
    ir.unset(op, tf::REPLICATION_INFO);
    ir.unset(op, tf::XLA_COMPILE_DEVICE_TYPE);
    ir.unset(op, tf::CLASS);
    // A logical core says how the op is sharded, which the cluster does not.
    if !op.is::<Launch>(ir) && op.get(ir, tf::DEVICE).is_some_and(|device| !is_replicated_core(&device)) {
        ir.unset(op, tf::DEVICE);
    }
}
