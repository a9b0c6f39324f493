//! From a module with one entry to a GraphDef.

use std::io::{BufWriter, Write};
use std::path::Path;

use opsmith::driver::write_output_with;
use opsmith::{Body, CallGraph, Diagnostic, HashMap, Module, Registry, Result, Symbol};
use opsmith_generated::tf_saved_model::{BOUND_INPUT, SEMANTICS, SessionInitializer};
use opsmith_generated::wire::Message;
use opsmith_generated::wire::graph::GraphDef;
use opsmith_generated::wire::model::MetaGraphDef;
use opsmith_passes::saved_model::freeze::signatures;

use super::library::{self, Effects, FunctionNames};
use super::main_graph::MainGraph;
use super::weights::Weights;
use super::{carried, check_size, constant_bytes, damaged_carried, entry, prepare, versions};
use crate::error;
use crate::protobuf::{self, Kind};

/// Writes a GraphDef to `path`, or to standard output. It is text if the name ends in `.pbtxt`. Returns any warnings.
pub fn write_graph(mut module: Module, path: Option<&Path>, registry: &Registry) -> Result<Vec<Diagnostic>> {
    let warnings = prepare::prepare(&mut module, registry)?;
    check_size(constant_bytes(&module))?;
    let weights = Weights::take(&mut module)?;
    let graph = graph(&module, registry)?;
    check_size(graph.encoded_len().saturating_add(weights.most_bytes()))?;

    let as_text = path.is_some_and(protobuf::is_text);
    let GraphDef { node, library, versions, .. } = graph;
    let written = write_output_with(path, |output| {
        let mut output = BufWriter::new(output);
        for mut node in node {
            weights.put_back(&mut node)?;
            protobuf::write_part(
                &GraphDef { node: vec![node], ..GraphDef::default() },
                Kind::GraphDef,
                as_text,
                &mut output,
            )?;
        }
        protobuf::write_part(
            &GraphDef { library, versions, ..GraphDef::default() },
            Kind::GraphDef,
            as_text,
            &mut output,
        )?;
        output.flush()
    });
    written.map_err(error).map(|()| warnings)
}

fn graph(module: &Module, registry: &Registry) -> Result<GraphDef> {
    let main = main_function(module)?;
    let is_model = module.attrs().has(SEMANTICS);
    let mut carried =
        match carried(module)?.filter(|_| !is_model).and_then(|model| model.meta_graphs.into_iter().next()) {
            Some(bytes) => MetaGraphDef::decode(bytes).map_err(|_| damaged_carried())?.graph_def,
            None => GraphDef::default(),
        };
    let calls = module.analysis::<CallGraph>();
    let needed = module.lookup(main.name()).filter(|_| is_model).map(|id| calls.reachable_from([id]));
    let needed = needed.unwrap_or_else(|| module.function_ids());
    let bodies =
        needed.into_iter().filter(|&id| module[id].name() != main.name() || !calls.to(id).is_empty());
    let effects = Effects::of(module);
    let functions = library::functions(&bodies.map(|id| &module[id]).collect::<Vec<&Body>>(), &effects)?;
    let mut library = carried.library.take().unwrap_or_default();
    let names = FunctionNames::new(&functions, HashMap::default(), &library, registry);
    names.add_to(&mut library, functions, module);

    let mut part = entry::write(main, &effects, &HashMap::default())?;
    names.apply(&mut part.nodes);
    let mut graph = MainGraph::new(carried.node);
    graph.join(&mut part);
    Ok(GraphDef {
        node: graph.finish(),
        library: Some(library),
        versions: Some(versions(module)),
        debug_info: None,
    })
}

/// The function that becomes the graph itself.
pub fn main_function(module: &Module) -> Result<&Body> {
    let functions = || module.functions().map(|(_, ir)| ir);
    if !module.attrs().has(SEMANTICS) {
        let public: Vec<&Body> = functions().filter(|ir| ir.is_public()).collect();
        let is_entry = |ir: &&Body| ir.root().has(ir, opsmith_generated::tf::ENTRY_FUNCTION);
        let main = module.function(Symbol::new("main"));
        let only = public.first().copied().filter(|_| public.len() == 1);
        let found = main.filter(is_entry).or_else(|| public.iter().copied().find(is_entry)).or(main).or(only);
        return found
            .ok_or_else(|| error("no function is the one to start from").with_help("call it `@main`"));
    }
    let signatures: Vec<&Body> = signatures(module).into_iter().map(|(_, ir)| ir).collect();
    let globals = module.globals();
    let has_initializers =
        globals.all::<SessionInitializer>().iter().any(|list| !list.initializers(globals).is_empty());
    let has_bindings = |ir: &Body| (0..ir.args().len()).any(|index| ir.arg_attrs(index).has(BOUND_INPUT));
    match signatures.as_slice() {
        [only] if !has_initializers && !has_bindings(only) => Ok(only),
        _ => Err(error("a GraphDef holds one signature, and no variables' values, assets or initializers")
            .with_help("add `--signature=NAME -tf-freeze`, or use `--emit=saved-model`")),
    }
}
