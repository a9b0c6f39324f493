//! Turning the body of a cluster or launch into a function.

use opsmith::{Module, ModulePass, NewOp, Op, OpView, PassContext, Result, Symbol, Type, Value};
use opsmith_generated::tf;
use opsmith_generated::tf_device::{Cluster, ClusterFunc, Launch, LaunchFunc};

use super::{ClusterOutlining, LaunchOutlining};

impl ModulePass for ClusterOutlining {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        outline_all::<Cluster>(module, |args, callee, types| ClusterFunc::new(args, callee, types).untyped());
        Ok(())
    }
}

impl ModulePass for LaunchOutlining {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        // The device comes with the launch's other attributes.
        outline_all::<Launch>(module, |args, callee, types| {
            LaunchFunc::new(args, "", callee, types).untyped()
        });
        Ok(())
    }
}

fn outline_all<T: OpView + Into<Op>>(
    module: &mut Module,
    call: impl Fn(Vec<Value>, Symbol, Vec<Type>) -> NewOp,
) {
    for id in module.function_ids() {
        for op in module[id].all_inner_first::<T>().into_iter().map(T::into) {
            let ir = &module[id];
            let (block, inputs, mut attrs) = (op.inner_block(ir), op.captures(ir), op.attrs(ir).clone());
            let name = attrs.get(tf::CLUSTER_OUTLINED_FUNCTION_NAME).map_or("_func", |name| name.as_str());
            attrs.unset(tf::CLUSTER_OUTLINED_FUNCTION_NAME);
            let ops: Vec<Op> = block.ops_before_terminator(ir).collect();
            let function =
                module.add_function(ir.outline(name, &ops, &inputs, block.yielded(ir), op.loc(ir)));

            let (callee, ir) = (module[function].name(), &mut module[id]);
            let call = call(inputs, callee, op.result_types(ir)).with_attrs(attrs.iter());
            let call = ir.before(op).add(call);
            ir.replace_with_op(op, call);
        }
    }
}
