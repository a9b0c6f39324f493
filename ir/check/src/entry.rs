//! Where a run starts: its function, options and inputs.

use super::datum::Item;
use super::kind::{plain_element, unknown};
use super::resources::contents;
use super::{Datum, Machine, Semantics, Stored};
use opsmith_core::limits::MAX_INTERPRETED_STEPS;
use opsmith_core::{
    Body, CallGraph, Diagnostic, HashMap, Loc, Module, Registry, Result, Str, Symbol, Tensor, Type,
};

/// How to run or compare programs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The function to start from, if it is not the usual one.
    pub entry: Option<Symbol>,
    /// Runs a loop as its pipelined form does: see [`Phase`](super::Phase). A comparison decides this itself.
    pub reads_late: bool,
    /// How many ops one run may take, counting each replica's.
    pub max_steps: usize,
    /// Seeds random ops, and the batches that iterators make up.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { entry: None, reads_late: false, max_steps: MAX_INTERPRETED_STEPS, seed: 0 }
    }
}

/// A value that a program starts from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Input {
    /// `arg0` and so on for the function's arguments, or the name of a variable that an op opens.
    pub name: Str,
    /// The position of the argument, if it is one.
    pub argument: Option<usize>,
    /// The type of the value, or of what the variable holds; `none` for a handle that does not say.
    pub ty: Type,
    /// Whether the program gets a handle to it.
    pub is_variable: bool,
    /// Where it is declared.
    pub loc: Loc,
    /// The earlier input that is the same variable, if there is one. That gives both their value.
    pub same_as: Option<Str>,
    /// What the module holds for it.
    pub stored: Option<Stored>,
}

impl Input {
    /// The arguments of `function`, then the variables that the module's ops open by name.
    pub fn all(module: &Module, function: &Body, registry: &Registry) -> Vec<Self> {
        let stored: HashMap<Str, Stored> = stored(module, registry).map(|it| (it.name, it)).collect();
        let mut first_names = HashMap::<Str, Str>::default();
        let mut inputs = Vec::new();
        for (index, &value) in function.args().iter().enumerate() {
            let name = Str::from(format!("arg{index}"));
            let identity = semantics(registry).find_map(|it| it.argument_identity(function, index));
            let first = identity.map(|identity| *first_names.entry(identity).or_insert(name));
            let mut held = contents(registry, value.ty(function));
            if held == Some(unknown()) {
                let used = semantics(registry).find_map(|it| it.used_element(module, function, value));
                held = used.map(Type::unranked).or(held);
            }
            inputs.push(Self {
                name,
                argument: Some(index),
                ty: held.unwrap_or_else(|| with_computed_elements(registry, value.ty(function).as_tensor())),
                is_variable: held.is_some(),
                loc: value.loc(function),
                same_as: first.filter(|&first| first != name),
                stored: identity.and_then(|identity| stored.get(&identity).copied()),
            });
        }
        let mut names = opsmith_core::HashSet::default();
        for (_, ir) in module.functions() {
            for op in ir.walk() {
                let named = op.def(ir).dialect_hooks().semantics().named_variable(op, ir);
                if let Some((name, ty)) = named.filter(|&(name, _)| names.insert(name)) {
                    let loc = op.loc(ir);
                    inputs.push(Self {
                        name,
                        argument: None,
                        ty,
                        is_variable: true,
                        loc,
                        same_as: None,
                        stored: None,
                    });
                }
            }
        }
        inputs
    }

    /// What the run knows its variable by, which two programs agree on.
    pub(super) fn identity(&self) -> Str {
        self.stored.map(|stored| stored.name).or(self.same_as).unwrap_or(self.name)
    }

    /// The numbers that the module holds for it.
    pub fn stored_value(&self) -> Option<Tensor> {
        Tensor::from_dense(self.stored?.value?)
    }
}

fn semantics(registry: &Registry) -> impl Iterator<Item = &'static dyn Semantics> {
    registry.libraries().iter().map(|library| library.hooks.semantics())
}

/// A tensor of a dialect's own numbers as one of those that they are computed as. Any other type stays.
pub(super) fn with_computed_elements(registry: &Registry, ty: Type) -> Type {
    if !ty.is_tensor() || ty.element().def().is_none() {
        return ty;
    }
    match semantics(registry).find_map(|it| it.computed_as(ty.element())) {
        Some(number) if number.rank() == Some(0) => ty.with_element(number.element()),
        _ => ty,
    }
}

pub(super) fn stored(module: &Module, registry: &Registry) -> impl Iterator<Item = Stored> {
    semantics(registry).flat_map(|semantics| semantics.stored(module))
}

/// The functions that callers outside the module start from.
pub(super) fn entries<'m>(module: &'m Module, options: &Options) -> Result<Vec<&'m Body>> {
    let defined = || module.functions().filter(|(_, ir)| !ir.is_declaration());
    if let Some(name) = options.entry {
        let nearest = opsmith_core::nearest(name.as_str(), defined().map(|(_, ir)| ir.name().as_str()));
        let unknown =
            Diagnostic::error(module.loc(), format!("the module has no function {name} with a body"));
        let found = module.function(name).filter(|ir| !ir.is_declaration());
        return found.map(|ir| vec![ir]).ok_or_else(|| match nearest {
            Some(other) => unknown.with_help(format!("did you mean `{other}`?")),
            None => unknown,
        });
    }
    let graph = module.analysis::<CallGraph>();
    let is_entry = |id, ir: &Body| ir.name().0 == "main" || ir.is_public() && graph.to(id).is_empty();
    let found: Vec<&Body> = defined().filter(|(id, ir)| is_entry(*id, ir)).map(|(_, ir)| ir).collect();
    if found.is_empty() {
        let error = Diagnostic::error(
            module.loc(),
            "the module has no @main, and no public function that nothing calls",
        );
        return Err(error.with_help("name a function with `--entry`"));
    }
    Ok(found)
}

/// The function that [`run`](super::run()) starts from: the one in `options`, or `@main`, or the only public one.
pub fn entry<'m>(module: &'m Module, options: &Options) -> Result<&'m Body> {
    let found = entries(module, options)?;
    match (found.iter().find(|ir| ir.name().0 == "main"), found.as_slice()) {
        (Some(&ir), _) | (None, &[ir]) => Ok(ir),
        (None, _) => {
            Err(Diagnostic::error(module.loc(), "the module has several public functions, and no @main")
                .with_help("name one with `--entry`"))
        }
    }
}

impl Machine<'_> {
    /// Sets up the inputs, and gives the arguments among them. One without a value becomes a term.
    pub(super) fn provide(&mut self, inputs: &[Input], values: &[Option<Tensor>]) -> Vec<Datum> {
        let mut args = Vec::new();
        for (input, value) in inputs.iter().zip(values) {
            let ty = Type::shaped(input.ty.dims(), plain_element(input.ty));
            let identity = self.world.terms.input(input.identity(), ty);
            let mut item = match value {
                Some(tensor) => self.constant(tensor.clone()).item(0).clone(),
                None if self.is_numeric() => Item::Missing(Diagnostic::error(
                    input.loc,
                    format!("the input `{}` has no value", input.name),
                )),
                None => Item::Term(identity, Default::default()),
            };
            if input.is_variable {
                item = self.resource(identity, Some(input.name), item);
            }
            args.extend(input.argument.map(|_| item.into()));
        }
        args
    }
}
