//! Running a SavedModel as a server does: its initializers first, and then a signature.

use opsmith::dialects::func;
use opsmith::interpret::Options;
use opsmith::{Attr, Body, Dense, FuncId, Module, NewOp, Result, Str, Symbol, Value};
use opsmith_generated::tf;
use opsmith_generated::tf_saved_model::{BOUND_INPUT, SEMANTICS, exported_names};
use opsmith_passes::saved_model::freeze::chosen_signature;
use opsmith_passes::saved_model::initializers;

/// Chooses the signature in `options`. If the model has initializers, returns one whose signature calls them.
pub fn loaded(module: &Module, options: &mut Options) -> Result<Option<Module>> {
    if !module.attrs().has(SEMANTICS) {
        return Ok(None);
    }
    let is_exported_as =
        |name: Symbol| move |(_, ir): &(FuncId, &Body)| exported_names(ir.root(), ir).contains(&name.0);
    let entry = match options.entry {
        Some(name) => module.functions().find(is_exported_as(name)).map(|(id, _)| id).or(module.lookup(name)),
        None => Some(chosen_signature(module, None)?),
    };
    let Some(entry) = entry.filter(|&id| !module[id].is_declaration()) else { return Ok(None) };
    options.entry = Some(module[entry].name());
    let first: Vec<Symbol> =
        initializers(module).into_iter().filter(|&name| name != module[entry].name()).collect();
    if first.is_empty() {
        return Ok(None);
    }
    let mut loaded = module.clone();
    let ir = &mut loaded[entry];
    let place = ir.start_of(ir.entry());
    for initializer in first.into_iter().filter_map(|name| module.function(name)) {
        let operands: Vec<Value> =
            (0..initializer.args().len()).map(|index| operand(ir, initializer, index)).collect();
        let call =
            NewOp::of(func::Call::DEF).with_operands(operands).with(func::Call::CALLEE, initializer.name());
        ir.at(place, initializer.root().loc(initializer)).add(call);
    }
    Ok(Some(loaded))
}

/// What the signature `ir` gives an initializer: the same global, or else a checkpoint's name, which no op here reads.
fn operand(ir: &mut Body, initializer: &Body, index: usize) -> Value {
    let argument = initializer.args()[index];
    let ty = argument.ty(initializer);
    let Some(global) = initializer.arg_attrs(index).get(BOUND_INPUT) else {
        let name = Dense::from_strings(ty.with_dims(&[]), [Str::default()]);
        return ir.at_start(ir.entry()).value(tf::Const::new(Attr::from(name)));
    };
    let known = (0..ir.args().len()).find(|&index| ir.arg_attrs(index).get(BOUND_INPUT) == Some(global));
    known.map(|index| ir.args()[index]).unwrap_or_else(|| {
        let added = ir.add_block_arg(ir.entry(), ty, argument.loc(initializer));
        ir.arg_attrs_mut(added.index(ir)).set(BOUND_INPUT, global);
        added
    })
}
