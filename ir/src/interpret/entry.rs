//! Where a run starts: its function, options and inputs.

use super::datum::Item;
use super::kind::plain_element;
use super::resources::contents;
use super::{Datum, Machine};
use crate::limits::MAX_INTERPRETED_STEPS;
use crate::{Body, CallGraph, Diagnostic, Loc, Module, Registry, Result, Str, Symbol, Tensor, Type};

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
}

impl Default for Options {
    fn default() -> Self {
        Self { entry: None, reads_late: false, max_steps: MAX_INTERPRETED_STEPS }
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
}

impl Input {
    /// The arguments of `function`, then the variables that the module's ops open by name.
    pub fn all(module: &Module, function: &Body, registry: &Registry) -> Vec<Self> {
        let argument = |(index, value): (usize, &crate::Value)| {
            let (name, ty) = (format!("arg{index}").into(), value.ty(function));
            let (held, loc) = (contents(registry, ty), value.loc(function));
            Self { name, argument: Some(index), ty: held.unwrap_or(ty), is_variable: held.is_some(), loc }
        };
        let mut inputs: Vec<Self> = function.args().iter().enumerate().map(argument).collect();
        let mut names = crate::HashSet::default();
        for (_, ir) in module.functions() {
            for op in ir.walk() {
                let named = op.def(ir).dialect_hooks().semantics().named_variable(op, ir);
                let fresh = named.filter(|&(name, _)| names.insert(name));
                let loc = op.loc(ir);
                inputs.extend(fresh.map(|(name, ty)| Self {
                    name,
                    argument: None,
                    ty,
                    is_variable: true,
                    loc,
                }));
            }
        }
        inputs
    }
}

/// The functions that callers outside the module start from.
pub(super) fn entries<'m>(module: &'m Module, options: &Options) -> Result<Vec<&'m Body>> {
    let defined = || module.functions().filter(|(_, ir)| !ir.is_declaration());
    if let Some(name) = options.entry {
        let nearest = crate::nearest(name.as_str(), defined().map(|(_, ir)| ir.name().as_str()));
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
            let identity =
                self.world.terms.input(input.name, Type::shaped(input.ty.dims(), plain_element(input.ty)));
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
