//! The names by which a model's functions, inputs and nodes are found.

use opsmith::{Attr, AttrKind, Body, DebugLoc, FuncId, Key, Loc, Module, Str, Type, Value};
use opsmith_generated::tf::ENTRY_FUNCTION;
use opsmith_generated::tf_saved_model::{INDEX_PATH, INITIALIZER_TYPE};
use opsmith_generated::tf_type;

use crate::saved_model::initializer_functions;

pub(super) const MAIN: &str = "main";
pub(super) const SAVE: &str = "tf_quant__save";
/// The type of the initializer that fills the variables.
pub(super) const RESTORE: &str = "restore_op";
/// The path of the argument that names the checkpoint.
pub(super) const FILE_PREFIX: &str = "__tf_file_prefix";

pub(super) const INPUTS: Key<Str> = Key::new("inputs");
pub(super) const OUTPUTS: Key<Str> = Key::new("outputs");

/// The functions that run when the model is loaded, and have a body.
pub(super) fn initializers(module: &Module) -> Vec<FuncId> {
    initializer_functions(module).into_iter().filter(|&id| !module[id].is_declaration()).collect()
}

pub(super) fn is_restorer(ir: &Body) -> bool {
    ir.root().get(ir, INITIALIZER_TYPE).is_some_and(|kind| kind == RESTORE)
}

/// The initializer that fills the variables.
pub(super) fn restorer(module: &Module) -> Option<FuncId> {
    initializers(module).into_iter().find(|&id| is_restorer(&module[id]))
}

/// The names of the tensors that are the [`INPUTS`] or [`OUTPUTS`] of an entry function.
pub(super) fn tensor_names(ir: &Body, side: Key<Str>) -> Vec<String> {
    let listed = ir.root().get(ir, ENTRY_FUNCTION).and_then(|entry| entry.get(side)).unwrap_or_default();
    listed.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Adds an argument, which is the first output of the node `name` if the function names its inputs.
pub(super) fn add_input(ir: &mut Body, ty: Type, name: &str) -> Value {
    if let Some(mut entry) = ir.root().get(ir, ENTRY_FUNCTION) {
        let mut names = tensor_names(ir, INPUTS);
        names.push(format!("{name}:0"));
        entry.set(INPUTS, Str::new(names.join(",")));
        ir.set(ir.root(), ENTRY_FUNCTION, entry);
    }
    ir.add_block_arg(ir.entry(), ty, ir.root().loc(ir))
}

/// The argument that names the checkpoint, which is added if there is none.
pub(super) fn file_prefix(ir: &mut Body) -> Value {
    let path = vec![Attr::string(FILE_PREFIX)];
    let found =
        (0..ir.args().len()).find(|&index| ir.arg_attrs(index).get(INDEX_PATH).as_ref() == Some(&path));
    if let Some(index) = found {
        return ir.args()[index];
    }
    let index = ir.args().len();
    let prefix = add_input(ir, Type::scalar(tf_type::StringType::new().ty()), FILE_PREFIX);
    ir.arg_attrs_mut(index).set(INDEX_PATH, path);
    prefix
}

/// A location from which an op's node takes its name when it is exported.
pub(super) fn named(loc: Loc, name: &str) -> Loc {
    let debug = DebugLoc::Name { name: Str::new(name), child: None };
    Loc { debug: Some(Attr::new(AttrKind::Location(debug))), ..loc }
}
