//! The functions that a lowered module offers, and what is said of their inputs and outputs.

use opsmith::{
    Attr, Attrs, Body, Diagnostic, FuncId, HashSet, Key, Module, ModulePass, Op, PassContext, Result, Str,
    Symbol, Value,
};
use opsmith_generated::{mhlo, tf, tf_saved_model};

use super::facts::printed_sharding;
use super::{ExportEntryPoints, KeepEntryPoints};
use crate::saved_model::freeze::signatures;

const PRODUCER: Key<i32> = Key::new("producer");
/// A version of GraphDef since which no shape rule has changed.
const RECENT_PRODUCER: i32 = 2000;
/// The name of an input or output, as IREE reads it.
const IDENTIFIER: Key<Str> = Key::new("ml_program.identifier");
const OUTPUTS: Key<Str> = Key::new("outputs");
const MAIN: &str = "main";

impl ModulePass for KeepEntryPoints {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        if module.attrs().has(tf_saved_model::SEMANTICS) {
            keep_signatures(module)?;
        }
        let mut versions = module.attrs().get(tf::VERSIONS).unwrap_or_default();
        if !versions.has(PRODUCER) {
            versions.set(PRODUCER, RECENT_PRODUCER);
            let globals = module.globals_mut();
            globals.set(globals.root(), tf::VERSIONS, versions);
        }
        Ok(())
    }
}

fn keep_signatures(module: &mut Module) -> Result {
    let public = module.functions().filter(|(_, ir)| ir.is_public());
    let kept: HashSet<FuncId> = signatures(module).into_iter().map(|(id, _)| id).collect();
    let others: Vec<FuncId> = public.map(|(id, _)| id).filter(|id| !kept.contains(id)).collect();
    if kept.is_empty() {
        let error = Diagnostic::error(module.loc(), "the model has no signature to lower");
        return Err(error
            .with_help("export it with `model.export()`, or give `tf.saved_model.save` its `signatures`"));
    }
    for id in others {
        module.remove_function(id);
    }
    let globals = module.globals_mut();
    for initializers in globals.all::<tf_saved_model::SessionInitializer>() {
        globals.erase(initializers);
    }
    Ok(())
}

impl ModulePass for ExportEntryPoints {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        let exported_name = |(id, ir): (FuncId, &Body)| {
            Some((id, *ir.root().get(ir, tf_saved_model::EXPORTED_NAMES)?.first()?))
        };
        let signatures: Vec<(FuncId, Str)> = module.functions().filter_map(exported_name).collect();
        for &(id, name) in &signatures {
            sort_by_keys(&mut module[id]);
            let name = Symbol(if signatures.len() == 1 { MAIN.into() } else { name });
            if module[id].name() != name {
                module.rename(id, name);
            }
        }
        module.map_functions(|_, ir| export_attributes(ir));

        let globals = module.globals_mut();
        let is_stored = |op: &Op| {
            op.is::<tf_saved_model::GlobalTensor>(globals) || op.is::<tf_saved_model::Asset>(globals)
        };
        let stored: Vec<Op> = globals.walk().filter(is_stored).collect();
        stored.into_iter().for_each(|op| globals.erase(op));
        export(globals.attrs_mut(globals.root()));
        Ok(())
    }
}

/// The key of an input or output in its signature, or else the name that its model gave it.
pub(super) fn key_of(attrs: &Attrs) -> Option<String> {
    let step = |step: &Attr| {
        step.to::<Str>().map(|name| name.to_string()).or_else(|| Some(step.to::<i64>()?.to_string()))
    };
    let path =
        attrs.get(tf_saved_model::INDEX_PATH).or_else(|| Some(vec![attrs.get(tf::USER_SPECIFIED_NAME)?]))?;
    let steps: Vec<String> = path.iter().filter_map(step).collect();
    (!steps.is_empty()).then(|| steps.join("."))
}

/// The order of ports by their paths, in which numbers count as numbers.
fn key_order(ports: &[Attrs]) -> Vec<usize> {
    let path = |&index: &usize| -> Vec<(Option<i64>, Option<Str>)> {
        let steps = ports[index].get(tf_saved_model::INDEX_PATH).unwrap_or_default();
        steps.into_iter().map(|step| (step.to(), step.to())).collect()
    };
    let mut order: Vec<usize> = (0..ports.len()).collect();
    order.sort_by_cached_key(path);
    order
}

fn sort_by_keys(ir: &mut Body) {
    if ir.is_declaration() {
        return;
    }
    let old = ir.args().to_vec();
    let attrs: Vec<Attrs> = (0..old.len()).map(|index| ir.arg_attrs(index).clone()).collect();
    for (position, index) in key_order(&attrs).into_iter().enumerate() {
        let new = ir.add_block_arg(ir.entry(), old[index].ty(ir), old[index].loc(ir));
        ir.replace_uses(old[index], new);
        *ir.arg_attrs_mut(old.len() + position) = attrs[index].clone();
    }
    ir.retain_block_args(ir.entry(), |index| index >= old.len());

    let attrs: Vec<Attrs> = (0..ir.returned().len()).map(|index| ir.result_attrs(index).clone()).collect();
    let order = key_order(&attrs);
    let returned: Vec<Value> = order.iter().map(|&index| ir.returned()[index]).collect();
    ir.set_returned(&returned);
    for (position, index) in order.into_iter().enumerate() {
        *ir.result_attrs_mut(position) = attrs[index].clone();
    }
}

fn export_attributes(ir: &mut Body) {
    // Freezing leaves the keys of the outputs here.
    let outputs =
        ir.root().get(ir, tf::ENTRY_FUNCTION).and_then(|ends| ends.get(OUTPUTS)).unwrap_or_default();
    for (index, name) in outputs.as_str().split_terminator(',').enumerate().take(ir.result_types().len()) {
        ir.result_attrs_mut(index).set(IDENTIFIER, name);
    }
    export(ir.attrs_mut(ir.root()));
    for index in 0..ir.signature().inputs.len() {
        export(ir.arg_attrs_mut(index));
    }
    for index in 0..ir.result_types().len() {
        export(ir.result_attrs_mut(index));
    }
}

/// Keeps of TensorFlow's attributes only what XLA reads.
fn export(attrs: &mut Attrs) {
    if let Some(key) = key_of(attrs) {
        attrs.set(IDENTIFIER, key);
    }
    if let Some(sharding) = attrs.get(mhlo::SHARDING).and_then(printed_sharding) {
        attrs.set(mhlo::SHARDING, sharding);
    }
    let is_own = |name: Str| {
        ["tf.", "tf_saved_model.", "tf_device.", "opsmith.", "_"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    };
    attrs.retain(|name, _| !is_own(name) || name == tf::ALIASING_OUTPUT.name());
}
