//! The functions that run when a model is loaded.

use opsmith::dialects::builtin::TERMINATOR;
use opsmith::dialects::func;
use opsmith::{
    Body, FuncId, HashMap, IndexSet, Module, ModulePass, Op, PassContext, Result, Str, Symbol, Value,
};
use opsmith_generated::tf;
use opsmith_generated::tf_saved_model::{BOUND_INPUT, EXPORTED_NAMES, SessionInitializer};

use super::bindings::bound_args;
use super::exports::strip_signature;
use super::{ConvertSessionInitializerToFunction, RemoveVarsInSessionInitializer};

const COMBINED_NAME: &str = "session_initializer";

/// The functions that run when the model is loaded, in their order.
pub fn initializers(module: &Module) -> Vec<Symbol> {
    let globals = module.globals();
    globals.all::<SessionInitializer>().into_iter().flat_map(|list| list.initializers(globals)).collect()
}

/// Those of them that the module has.
pub(crate) fn initializer_functions(module: &Module) -> Vec<FuncId> {
    initializers(module).into_iter().filter_map(|name| module.lookup(name)).collect()
}

impl ModulePass for ConvertSessionInitializerToFunction {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        let Some(&list) = module.globals().all::<SessionInitializer>().first() else { return Ok(()) };
        let functions = initializer_functions(module);
        let mut combined = Body::function(COMBINED_NAME, [], list.loc(module.globals()));
        let mut args = HashMap::default();
        for &id in &functions {
            add_call(&mut combined, &mut args, &module[id])?;
        }
        combined.set_returned(&[]);
        combined.set_public(true);
        combined.set(combined.root(), EXPORTED_NAMES, vec![Str::new(COMBINED_NAME)]);
        for id in functions {
            let ir = &mut module[id];
            ir.unset(ir.root(), EXPORTED_NAMES);
            ir.set_public(false);
            strip_signature(ir);
        }
        module.globals_mut().erase(list);
        match module.function_ids().first() {
            Some(&first) => module.add_function_before(first, combined),
            None => module.add_function(combined),
        };
        Ok(())
    }
}

/// Makes `caller` call an initializer. `args` has the arguments of `caller`, by what they are bound to.
fn add_call(caller: &mut Body, args: &mut HashMap<Symbol, Value>, initializer: &Body) -> Result {
    let bound = bound_args(initializer);
    if bound.len() != initializer.args().len() {
        let error =
            initializer.root().error(initializer, "is an initializer, but has an argument that is not bound");
        return Err(error.with_help("bind each argument to a global tensor or an asset"));
    }
    let mut passed = Vec::new();
    for (arg, name) in bound {
        passed.push(*args.entry(name).or_insert_with(|| {
            let new = caller.add_block_arg(caller.entry(), arg.ty(initializer), arg.loc(initializer));
            caller.arg_attrs_mut(new.index(caller)).set(BOUND_INPUT, name);
            new
        }));
    }
    caller.at_end(caller.entry()).add(func::Call::new(passed, initializer.name(), []));
    Ok(())
}

impl ModulePass for RemoveVarsInSessionInitializer {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        let Some(&list) = module.globals().all::<SessionInitializer>().first() else { return Ok(()) };
        let functions = initializer_functions(module);
        for &id in &functions {
            let ir = &module[id];
            if ir.root().regions(ir)[0].blocks(ir).len() != 1 {
                return Err(ir
                    .root()
                    .error(ir, "is an initializer of several blocks, so its variables cannot be removed")
                    .with_note(list.loc(module.globals()), "it is listed here")
                    .with_help("write its branches as `tf.If` or `tf.While`"));
            }
        }
        functions.into_iter().for_each(|id| remove_variables(&mut module[id]));
        Ok(())
    }
}

fn remove_variables(ir: &mut Body) {
    let entry = ir.entry();
    let source = |value: Value, ir: &Body| value.op(ir).filter(|op| op.parent_block(ir) == Some(entry));
    let mut doomed = IndexSet::<Op>::default();
    for op in entry.ops(ir).filter(|op| !op.has_trait(ir, &TERMINATOR)) {
        let mut sources = op.inputs(ir).filter_map(|value| source(value, ir));
        if op.is::<tf::VarHandleOp>(ir) || sources.any(|source| doomed.contains(&source)) {
            doomed.insert(op);
        }
    }
    let mut served = IndexSet::<Op>::default();
    for op in entry.ops_reversed(ir).collect::<Vec<Op>>() {
        if doomed.contains(&op) || (served.contains(&op) && !op.is_used(ir)) {
            served.extend(op.inputs(ir).filter_map(|value| source(value, ir)));
            ir.erase(op);
        }
    }
}
