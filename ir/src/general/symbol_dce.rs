use super::SymbolDce;
use crate::{CallGraph, FuncId, IdSet, Module, ModulePass, PassContext, Result};

impl ModulePass for SymbolDce {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        erase_unreachable(module);
        Ok(())
    }
}

fn erase_unreachable(module: &mut Module) {
    let live: IdSet<FuncId> =
        module.analysis::<CallGraph>().reachable_from(roots(module)).into_iter().collect();
    for id in module.function_ids().into_iter().filter(|&id| !live.contains(id)) {
        module.remove_function(id);
    }
    module.modules_mut().for_each(erase_unreachable);
}

/// The functions that are needed whether or not another names them.
pub(super) fn roots(module: &Module) -> Vec<FuncId> {
    let globals = module.globals();
    let named = globals
        .root()
        .walk(globals)
        .flat_map(|op| op.symbols(globals))
        .filter_map(|name| module.lookup(name));
    module.functions().filter(|(_, ir)| ir.is_public()).map(|(id, _)| id).chain(named).collect()
}
