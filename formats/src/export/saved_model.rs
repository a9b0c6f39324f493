//! From a module to a SavedModel's folder.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use opsmith::driver::Draft;
use opsmith::{Body, Diagnostic, HashMap, Module, Registry, Result, Symbol};
use opsmith_generated::tf_saved_model::{
    Asset, BOUND_INPUT, INITIALIZER_TYPE, SEMANTICS, SessionInitializer, exported_names,
};
use opsmith_generated::wire::Message;
use opsmith_generated::wire::graph::{FunctionDefLibrary, OpList};
use opsmith_generated::wire::model::{AssetFileDef, MetaGraphDef, NodeList, SavedModel, TensorInfo};
use opsmith_passes::saved_model::freeze;
use opsmith_passes::saved_model::storage;

use super::entry::{self, Part};
use super::library::{self, Effects, FunctionNames};
use super::main_graph::MainGraph;
use super::variables::{self, Global};
use super::{
    carried, check_size, constant_bytes, damaged_carried, graph_def, prepare, python, saver, signature,
    versions,
};
use crate::checkpoint::{self, INDEX_FILE, Item, shard_file};
use crate::folder::{self, Target};
use crate::graph::{control_on, defaults, new_node};
use crate::import::{INIT_COLLECTIONS, INIT_SIGNATURE, drop_python_objects};
use crate::{error, warning};

/// Writes a SavedModel, and returns any warnings. The folder `path` changes in one step, or not at all.
pub fn write_saved_model(mut module: Module, path: &Path, registry: &Registry) -> Result<Vec<Diagnostic>> {
    let target = Target::new(path)?;
    let mut warnings = prepare::prepare(&mut module, registry)?;
    check_size(constant_bytes(&module))?;
    let mut model = carried(&module)?.unwrap_or_else(|| SavedModel {
        saved_model_schema_version: 1,
        meta_graphs: vec![Default::default()],
    });
    let index = module.attrs().get(storage::GRAPH_INDEX).unwrap_or(0) as usize;
    let meta = model.meta_graphs.get(index).and_then(|bytes| MetaGraphDef::decode(bytes.clone()).ok());
    let mut meta = meta.ok_or_else(damaged_carried)?;

    let mut globals = variables::globals(&module)?;
    let has_changed_variables = variables::drop_stale(&mut meta, &globals, &mut warnings)?;
    fill(&mut meta, &mut globals, &module, registry, &mut warnings)?;
    let extras = extras(&module, meta.object_graph_def.is_some())?;
    check_size(meta.encoded_len())?;
    model.meta_graphs[index] = meta.encode_to_vec().into();
    if has_changed_variables && model.meta_graphs.len() > 1 {
        warnings.push(warning(
            "the graphs with other tags used variables that the passes changed, and cannot be kept",
        ));
        model.meta_graphs = vec![model.meta_graphs[index].clone()];
    }
    check_size(model.encoded_len())?;

    let items: Vec<Item> = globals.into_iter().filter_map(|global| Some(global.saved?.0)).collect();
    write_files(&target, &model, &items, &extras).map(|()| warnings)
}

/// Adds the module's functions and variables to what was carried.
fn fill(
    meta: &mut MetaGraphDef,
    globals: &mut [Global],
    module: &Module,
    registry: &Registry,
    warnings: &mut Vec<Diagnostic>,
) -> Result {
    let effects = Effects::of(module);
    let mut library = meta.graph_def.library.take().unwrap_or_default();
    let names = add_functions(meta, &mut library, globals, module, &effects, registry, warnings)?;
    let mut graph = MainGraph::new(std::mem::take(&mut meta.graph_def.node));
    let mut nodes = variables::add_nodes(globals, &mut graph);
    add_assets(meta, module, &mut graph, &mut nodes)?;
    let mut joiner = Joiner { graph, effects: &effects, names: &names, nodes };

    let mut carried = std::mem::take(&mut meta.signature_def);
    for (ir, keys) in signatures(module)? {
        let part = joiner.join(ir, &[])?;
        for key in keys {
            meta.signature_def.insert(key.clone(), signature::of(ir, &part, carried.remove(&key))?);
        }
    }
    meta.signature_def.extend(carried.into_iter().filter(|(name, _)| name.starts_with("__saved_model_")));
    let own = joiner.add_initializers(meta, module)?;
    if own.prefix.is_some() || globals.iter().any(|global| global.saved.is_some()) {
        saver::add(meta, globals, own, &mut joiner.graph);
    } else {
        meta.saver_def = None;
    }

    if meta.meta_info_def.tags.is_empty() {
        meta.meta_info_def.tags.push("serve".into());
    }
    meta.graph_def.node = joiner.graph.finish();
    meta.graph_def.library = Some(library);
    meta.graph_def.versions = Some(versions(module));
    if meta.meta_info_def.stripped_default_attrs {
        let ops =
            OpList::decode(meta.meta_info_def.stripped_op_list.clone()).map_err(|_| damaged_carried())?;
        defaults::strip(&mut meta.graph_def, &ops);
    }
    Ok(())
}

/// Each function that is a signature, with its names. A module that is no SavedModel has one.
fn signatures(module: &Module) -> Result<Vec<(&Body, Vec<String>)>> {
    if !module.attrs().has(SEMANTICS) {
        return Ok(vec![(graph_def::main_function(module)?, vec!["serving_default".to_owned()])]);
    }
    let keys = |ir: &Body| exported_names(ir.root(), ir).iter().map(|name| name.to_string()).collect();
    Ok(freeze::signatures(module).into_iter().map(|(_, ir)| (ir, keys(ir))).collect())
}

fn add_functions(
    meta: &mut MetaGraphDef,
    library: &mut FunctionDefLibrary,
    globals: &[Global],
    module: &Module,
    effects: &Effects,
    registry: &Registry,
    warnings: &mut Vec<Diagnostic>,
) -> Result<FunctionNames> {
    let calls = module.analysis::<opsmith::CallGraph>();
    let is_python = |ir: &Body| ir.root().has(ir, storage::PYTHON_FUNCTION);
    let in_library =
        module.functions().filter(|&(id, ir)| !ir.is_public() || is_python(ir) || !calls.to(id).is_empty());
    let bodies: Vec<&Body> = in_library.map(|(_, ir)| ir).collect();
    let mut functions = library::functions(&bodies, effects)?;
    let mut fixed = HashMap::default();
    if let Some(objects) = &mut meta.object_graph_def {
        let ids = python::update_variables(objects, globals);
        match ids.and_then(|ids| python::update_functions(objects, &bodies, &mut functions, &ids)) {
            Some(names) => fixed = names,
            None => {
                drop_python_objects(meta);
                warnings.push(
                    warning("the model's Python objects need variables or functions that the passes erased, and cannot be kept")
                        .with_help("`tf.saved_model.load` still gives its signatures"),
                );
            }
        }
    }
    let names = FunctionNames::new(&functions, fixed, library, registry);
    names.add_to(library, functions, module);
    Ok(names)
}

/// Gives each asset a node that a loader feeds its path to, unless it still has one.
fn add_assets(
    meta: &mut MetaGraphDef,
    module: &Module,
    graph: &mut MainGraph,
    nodes: &mut HashMap<Symbol, String>,
) -> Result {
    let ir = module.globals();
    for asset in ir.all::<Asset>() {
        let name = Symbol(asset.sym_name(ir));
        if let Some(node) = asset.get(ir, storage::NODE).filter(|node| graph.get(node).is_some()) {
            nodes.insert(name, node.to_string());
            continue;
        }
        let path = asset.filename(ir);
        let filename = path
            .as_str()
            .strip_prefix("assets/")
            .ok_or_else(|| asset.error(ir, "names a file outside `assets/`"))?;
        let node = graph.add(saver::path_placeholder("asset_path"));
        let tensor_info = TensorInfo { name: Some(saver::tensor_name(&node)), ..TensorInfo::default() };
        meta.asset_file_def.push(AssetFileDef { tensor_info, filename: filename.to_owned() });
        nodes.insert(name, node);
    }
    Ok(())
}

/// Adds entries to the graph itself.
struct Joiner<'a> {
    graph: MainGraph,
    effects: &'a Effects,
    names: &'a FunctionNames,
    /// The node of each global.
    nodes: HashMap<Symbol, String>,
}

impl Joiner<'_> {
    /// The entry starts only once the nodes `after` have run.
    fn join(&mut self, ir: &Body, after: &[String]) -> Result<Part> {
        let mut part = entry::write(ir, self.effects, &self.nodes)?;
        self.names.apply(&mut part.nodes);
        if !after.is_empty() {
            let own: opsmith::HashSet<String> = part.nodes.iter().map(|node| node.name.clone()).collect();
            let gate = self.graph.add(new_node(
                format!("{}/after", ir.name().as_str()),
                "NoOp",
                after.iter().map(|node| control_on(node)),
            ));
            let is_first = |node: &&mut opsmith_generated::wire::graph::NodeDef| {
                node.op != "Placeholder"
                    && !node.input.iter().any(|input| own.contains(crate::graph::node_of(input)))
            };
            part.nodes.iter_mut().filter(is_first).for_each(|node| node.input.push(control_on(&gate)));
        }
        self.graph.join(&mut part);
        Ok(part)
    }

    /// Has a loader run the initializers in their order. Returns what the module's own restore and save do.
    fn add_initializers(&mut self, meta: &mut MetaGraphDef, module: &Module) -> Result<saver::Own> {
        let globals = module.globals();
        let listed =
            globals.all::<SessionInitializer>().into_iter().flat_map(|list| list.initializers(globals));
        let mut own = saver::Own::default();
        let mut targets = Vec::new();
        for ir in listed.filter_map(|name| module.function(name)) {
            if ir.root().get(ir, INITIALIZER_TYPE).is_some_and(|kind| kind == "restore_op") {
                own.restore_targets = self.join_on_prefix(ir, &mut own.prefix, &own.restore_targets)?.targets;
                own.restored.extend(variables::bound_by(ir));
            } else {
                targets = self.join(ir, &targets)?.targets;
            }
        }
        for (_, ir) in module.functions().filter(|(_, ir)| ir.root().has(ir, storage::SAVES)) {
            own.saved_path = self.join_on_prefix(ir, &mut own.prefix, &[])?.outputs.pop();
        }
        self.name_initializer(meta, targets);
        Ok(own)
    }

    /// Joins an entry that takes the checkpoint's name, which all such entries must take at one node.
    fn join_on_prefix(&mut self, ir: &Body, prefix: &mut Option<String>, after: &[String]) -> Result<Part> {
        let part = self.join(ir, after)?;
        let fed = (0..ir.args().len())
            .filter(|&index| !ir.arg_attrs(index).has(BOUND_INPUT))
            .map(|index| &part.inputs[index]);
        for input in fed {
            if prefix.get_or_insert_with(|| input.clone()) != input {
                return Err(ir.root().error(
                    ir,
                    format!(
                        "{} takes more than the checkpoint's name, or that under another name",
                        ir.name()
                    ),
                ));
            }
        }
        Ok(part)
    }

    /// Puts the node that runs `targets` wherever the model named its initializer.
    fn name_initializer(&mut self, meta: &mut MetaGraphDef, targets: Vec<String>) {
        let is_named = meta.signature_def.contains_key(INIT_SIGNATURE)
            || INIT_COLLECTIONS.iter().any(|name| meta.collection_def.contains_key(*name));
        if !is_named && targets.is_empty() {
            return;
        }
        let node = match targets.as_slice() {
            [only] => only.clone(),
            _ => self.graph.add(new_node("NoOp", "NoOp", targets.iter().map(|target| control_on(target)))),
        };
        if !is_named {
            meta.collection_def.entry(INIT_COLLECTIONS[0].into()).or_default();
        }
        for (_, collection) in
            meta.collection_def.iter_mut().filter(|(name, _)| INIT_COLLECTIONS.contains(&name.as_str()))
        {
            collection.node_list = Some(NodeList { value: vec![node.clone()] });
        }
        let signed = meta
            .signature_def
            .get_mut(INIT_SIGNATURE)
            .into_iter()
            .flat_map(|signature| signature.outputs.values_mut());
        signed.for_each(|info| info.name = Some(node.clone()));
    }
}

/// The files to copy from the model that was read: the name of each, and where it is.
fn extras(module: &Module, has_python_objects: bool) -> Result<Vec<(PathBuf, PathBuf)>> {
    let ir = module.globals();
    let assets = ir.all::<Asset>();
    let Some(source) = module.attrs().get(storage::FOLDER) else {
        return assets.first().map_or(Ok(Vec::new()), |asset| {
            Err(asset
                .error(ir, "is in no known folder")
                .with_help(format!("give the module `{} = \"PATH\"`", storage::FOLDER)))
        });
    };
    let source = Path::new(source.as_str());
    let mut files = Vec::new();
    for top in folder::EXTRAS.into_iter().filter(|&top| has_python_objects || top != folder::KERAS_FILE) {
        for name in folder::files_under(source, top)? {
            files.push((name.clone(), folder::within(source, &name)?));
        }
    }
    let names: opsmith::HashSet<&Path> = files.iter().map(|(name, _)| name.as_path()).collect();
    match assets.iter().find(|asset| !names.contains(Path::new(asset.filename(ir).as_str()))) {
        Some(asset) => {
            Err(error(format!("the asset `{}` is not in `{}`", asset.filename(ir), source.display())))
        }
        None => Ok(files),
    }
}

fn write_files(target: &Target, model: &SavedModel, items: &[Item], extras: &[(PathBuf, PathBuf)]) -> Result {
    // The long part goes to a file that has no name yet, so that an interrupt leaves nothing behind.
    let write_data = || -> io::Result<(Draft, Vec<u8>)> {
        let mut draft = Draft::new(target.path().to_owned())?;
        let mut data = BufWriter::new(draft.file());
        let index = checkpoint::write(items, &mut data)?;
        data.flush()?;
        drop(data);
        Ok((draft, index))
    };
    let checkpoint = (!items.is_empty()).then(write_data).transpose().map_err(|why| target.fault(why))?;
    target.replace(|new| {
        fs::write(new.join(folder::BINARY_FILE), model.encode_to_vec())?;
        fs::create_dir(new.join("variables"))?;
        if let Some((data, index)) = checkpoint {
            data.move_to(new.join(shard_file(0, 1)))?;
            fs::write(new.join(INDEX_FILE), index)?;
        }
        for (name, source) in extras {
            let copy = new.join(name);
            copy.parent().map(fs::create_dir_all).transpose()?;
            io::copy(&mut fs::File::open(source)?, &mut fs::File::create(copy)?)?;
        }
        Ok(())
    })
}
