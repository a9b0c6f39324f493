//! Choosing a signature, and making it the module's `@main`.

use opsmith::{
    Attr, Attrs, Body, Diagnostic, FuncId, HashSet, Module, ModulePass, Op, PassContext, Result, Str, Symbol,
};
use opsmith_generated::tf;
use opsmith_generated::tf_saved_model::{
    self, BOUND_INPUT, EXPORTED_NAMES, INDEX_PATH, INITIALIZER_TYPE, SEMANTICS, SessionInitializer,
    exported_names,
};

use super::KeepSignature;
use crate::saved_model::{initializers, storage};

const DEFAULT_SIGNATURE: &str = "serving_default";

impl ModulePass for KeepSignature {
    fn run(&self, module: &mut Module, _: &PassContext<'_>) -> Result {
        let kept = chosen(module, self.signature.as_deref())?;
        // The globals already have the values that a restore would give them.
        let restores =
            |ir: &Body| ir.root().get(ir, INITIALIZER_TYPE).is_some_and(|kind| kind == "restore_op");
        let mut initializers = initializers(module);
        initializers.retain(|&name| !module.function(name).is_some_and(restores));
        for id in module.function_ids() {
            if id != kept && module[id].is_public() && !initializers.contains(&module[id].name()) {
                module.remove_function(id);
            }
        }
        let globals = module.globals_mut();
        for list in globals.all::<SessionInitializer>() {
            globals.set(list, SessionInitializer::INITIALIZERS, initializers.clone());
        }
        Ok(())
    }
}

/// The functions that are exported for callers to run, and are no initializer, saver or Python function.
pub fn signatures(module: &Module) -> Vec<(FuncId, &Body)> {
    let initializers: HashSet<Symbol> = initializers(module).into_iter().collect();
    let is_signature = |ir: &Body| {
        let root = ir.root();
        !exported_names(root, ir).is_empty()
            && !root.has(ir, storage::PYTHON_FUNCTION)
            && !root.has(ir, storage::SAVES)
            && !initializers.contains(&ir.name())
    };
    module.functions().filter(|(_, ir)| is_signature(ir)).collect()
}

/// The signature called `wanted`, or else the only one, or else the default one.
pub fn chosen(module: &Module, wanted: Option<&str>) -> Result<FuncId> {
    if !module.attrs().has(SEMANTICS) {
        let error = Diagnostic::error(
            module.loc(),
            "the module is not a SavedModel, so it has no signature to freeze",
        );
        return Err(error.with_help("give the folder that `model.export()` or `tf.saved_model.save` wrote"));
    }
    let signatures = signatures(module);
    if let ([(only, _)], None) = (signatures.as_slice(), wanted) {
        return Ok(*only);
    }
    let wanted = wanted.unwrap_or(DEFAULT_SIGNATURE);
    let names = |ir: &Body| exported_names(ir.root(), ir);
    let found = signatures.iter().find(|(_, ir)| names(ir).contains(&Str::new(wanted)));
    found.map(|&(id, _)| id).ok_or_else(|| {
        let known: Vec<String> =
            signatures.iter().flat_map(|(_, ir)| names(ir)).map(|name| format!("`{name}`")).collect();
        let error = Diagnostic::error(module.loc(), format!("the model has no signature `{wanted}`"));
        match known.is_empty() {
            true => error.with_help("export it with a signature"),
            false => error.with_help(format!(
                "choose among {} with `--signature`, or `-tf-freeze=signature=NAME`",
                known.join(", ")
            )),
        }
    })
}

/// What a signature calls an argument or result with these attributes. The steps of a path are joined by `_`.
pub fn key_of(attrs: &Attrs, unnamed: impl FnOnce() -> String) -> String {
    let path = attrs.get(INDEX_PATH).unwrap_or_default();
    if !path.iter().any(|step| step.to::<Str>().is_some()) {
        return unnamed();
    }
    let spell = |step: &Attr| match step.to::<Str>() {
        Some(key) => key.to_string(),
        None => step.to::<i64>().unwrap_or_default().to_string(),
    };
    path.iter().map(spell).collect::<Vec<String>>().join("_")
}

/// Erases all that makes the module a SavedModel, and names the signature's inputs and outputs by their keys.
pub(super) fn make_main(module: &mut Module, signature: FuncId, cx: &PassContext<'_>) {
    for id in module.function_ids() {
        if id != signature && module[id].is_public() {
            module.remove_function(id);
        }
    }
    let globals = module.globals_mut();
    let is_saved_models = |op: &Op| op.def(globals).dialect == Some(&tf_saved_model::LIBRARY);
    for op in globals.walk().filter(is_saved_models).collect::<Vec<Op>>() {
        globals.erase(op);
    }
    for key in
        [SEMANTICS.name(), storage::CARRIED.name(), storage::GRAPH_INDEX.name(), storage::FOLDER.name()]
    {
        globals.attrs_mut(globals.root()).remove(key);
    }
    name_ends(&mut module[signature], cx);
    rename_to_main(module, signature);
}

fn name_ends(ir: &mut Body, cx: &PassContext<'_>) {
    let mut taken = HashSet::default();
    let loc = ir.root().loc(ir);
    let mut node_name = |key: String| {
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "._/".contains(letter);
        let mut name = key.replace(|letter| !is_allowed(letter), "_");
        if !name.starts_with(|letter: char| letter.is_ascii_alphanumeric()) {
            name.insert_str(0, "key");
        }
        while !taken.insert(name.clone()) {
            name += "_1";
        }
        if name != key {
            cx.report(Diagnostic::warning(
                loc,
                format!("the key {key:?} cannot name a node here, so that is {name:?}"),
            ));
        }
        name
    };
    let mut inputs = Vec::new();
    for index in 0..ir.args().len() {
        let attrs = ir.arg_attrs_mut(index);
        let name = node_name(key_of(attrs, || format!("input_{index}")));
        attrs.unset(INDEX_PATH);
        attrs.unset(BOUND_INPUT);
        attrs.set(tf::USER_SPECIFIED_NAME, Attr::string(&name));
        inputs.push(name);
    }
    let mut outputs = Vec::new();
    for index in 0..ir.result_types().len() {
        let attrs = ir.result_attrs_mut(index);
        outputs.push(node_name(key_of(attrs, || format!("output_{index}"))));
        attrs.unset(INDEX_PATH);
    }
    let ends = [("control_outputs", Vec::new()), ("inputs", inputs), ("outputs", outputs)];
    let ends = ends.map(|(end, names)| (Str::new(end), Attr::string(names.join(","))));
    ir.set(ir.root(), tf::ENTRY_FUNCTION, Attrs::from_iter(ends));
    ir.unset(ir.root(), EXPORTED_NAMES);
}

fn rename_to_main(module: &mut Module, signature: FuncId) {
    let main = Symbol::new("main");
    if let Some(namesake) = module.lookup(main).filter(|&id| id != signature) {
        let moved = module.rename(namesake, Symbol::new("main_body"));
        for id in module.function_ids() {
            let ir = &mut module[id];
            for op in ir.walk().collect::<Vec<Op>>() {
                ir.rename_symbols(op, |name| if name == main { moved } else { name });
            }
        }
    }
    if module[signature].name() != main {
        module.rename(signature, main);
    }
}
