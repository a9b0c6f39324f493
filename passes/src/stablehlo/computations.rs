//! The computations that the TPU pipelines embed, lowered.

use opsmith::dialects::builtin;
use opsmith::pass::Pipeline;
use opsmith::text::{PrintOptions, ReadOptions, print, read};
use opsmith::{Body, Diagnostic, Key, Module, Registry, Severity};
use opsmith_generated::tf::_TPUCompileMlir as Compile;
use opsmith_generated::tf_device::ClusterFunc;
use opsmith_generated::wire::Message;
use opsmith_generated::wire::compile_metadata::Metadata;

use super::facts::has_seed;
use super::{StatefulDraws, ToStablehlo};

const REPLICAS: Key<i32> = Key::new("mhlo.num_replicas");
const PARTITIONS: Key<i32> = Key::new("mhlo.num_partitions");
/// What `--split-input-file` cuts at.
const SEPARATOR: &str = "\n// -----\n\n";

/// The StableHLO of each computation that a `tf._TPUCompileMlir` holds, with its replica and partition counts.
///
/// Each is a module of its own, and lines of `// -----` part them. A module without any is lowered whole. Warnings
/// and errors are added to `diagnostics`, and after an error there is no text.
pub fn emit(
    module: &Module,
    registry: &Registry,
    options: &PrintOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<String> {
    if let Some(&(id, cluster)) = module.all::<ClusterFunc>().first() {
        let error = cluster.error(&module[id], "is a computation that has not been given its devices yet");
        diagnostics.push(error.with_help("add `-tfrt-lower-cluster-to-runtime-ops-tpu` to the passes"));
        return None;
    }
    let compiles = module.all::<Compile>();
    if compiles.is_empty() {
        return Some(print(&lowered(module.clone(), "", registry, diagnostics)?, options));
    }
    let mut texts = Vec::new();
    for (number, (id, compile)) in compiles.into_iter().enumerate() {
        let ir = &module[id];
        let mut own = Vec::new();
        let computation = match embedded(compile, ir, number, registry) {
            Ok(computation) => {
                // A TPU draws from its own generator already, so lowering takes no seed's effect away.
                own.extend(idle_seed(&computation, compile, ir));
                lowered(computation, "ignore-seeds=true", registry, &mut own)
            }
            Err(error) => {
                own.push(error);
                None
            }
        };
        let located = |diagnostic: Diagnostic| match diagnostic.severity() {
            Severity::Error => {
                diagnostic.with_note(compile.loc(ir), "in the computation that is compiled here")
            }
            _ => diagnostic,
        };
        diagnostics.extend(own.into_iter().map(located));
        texts.push(computation.map(|computation| print(&computation, options)));
    }
    Some(texts.into_iter().collect::<Option<Vec<String>>>()?.join(SEPARATOR))
}

fn embedded(compile: Compile, ir: &Body, number: usize, registry: &Registry) -> opsmith::Result<Module> {
    let metadata = Metadata::decode(compile.metadata(ir).as_bytes())
        .map_err(|why| compile.error(ir, format_args!("has metadata that cannot be read: {why}")))?;
    let name = Compile::MLIR_MODULE.name().into();
    let mut computation = read(compile.mlir_module(ir).as_bytes(), name, registry, &ReadOptions::default())?;
    let globals = computation.globals_mut();
    let root = globals.root();
    globals.set(root, builtin::Module::SYM_NAME, format!("computation_{number}"));
    globals.set(root, REPLICAS, metadata.replicas);
    globals.set(root, PARTITIONS, metadata.cores_per_replica);
    Ok(computation)
}

/// A warning, if a random op of the computation has a seed.
fn idle_seed(computation: &Module, compile: Compile, ir: &Body) -> Option<Diagnostic> {
    let (id, draw) = computation
        .all::<StatefulDraws>()
        .into_iter()
        .find(|&(id, draw)| has_seed(&computation[id], *draw))?;
    let name = draw.name(&computation[id]);
    let message = format!(
        "the computation that this op belongs to gives `{name}` a seed, which has no effect on a TPU or in StableHLO"
    );
    Some(
        Diagnostic::warning(compile.loc(ir), message)
            .with_help("to repeat a run, use a stateless op such as `tf.random.stateless_uniform`"),
    )
}

fn lowered(
    module: Module,
    options: &str,
    registry: &Registry,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let mut pipeline = Pipeline::new();
    if let Err(error) = pipeline.add_with_text(ToStablehlo::DEF, options) {
        diagnostics.push(Diagnostic::error(module.loc(), error.to_string()));
        return None;
    }
    let (module, outcome) = pipeline.transform(module, registry, ());
    diagnostics.extend(outcome.diagnostics);
    module
}
