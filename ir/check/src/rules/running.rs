//! Running a function on numbers, and keeping all that can be seen of the run.

use crate::datum::Item;
use crate::entry::with_computed_elements;
use crate::hook::RunHook;
use crate::plan::Plans;
use crate::resources::contents;
use crate::sampling::Sampling;
use crate::stop::Cause;
use crate::terms::{KindId, Terms};
use crate::world::World;
use crate::{Input, Machine, Options};
use opsmith_core::def::OpDef;
use opsmith_core::{IndexMap, Module, Registry, Symbol, Tensor, Type};

/// A run that takes longer was given a number that is no good as a trip count.
const MOST_STEPS: usize = 1 << 9;

/// Whether the interpreter knows what an op does.
pub(super) fn can_run(def: &'static OpDef) -> bool {
    RunHook::of(def).is_some() || def.behaviors().any(|behavior| behavior.eval.is_some())
}

/// The type of the tensor that stands for a value of type `ty`, or for what that is a handle to.
pub(super) fn computed_type(registry: &Registry, ty: Type) -> Type {
    let mut dialects = registry.libraries().iter().map(|library| library.hooks.semantics());
    let own = ty.def().and_then(|_| dialects.find_map(|dialect| dialect.computed_as(ty)));
    let held = || ty.element().def().and_then(|_| contents(registry, ty));
    own.or_else(held).unwrap_or_else(|| with_computed_elements(registry, ty.as_tensor()))
}

/// How a run ended.
#[derive(PartialEq, Eq)]
pub(super) enum End {
    Returned,
    FailedAssertion,
    TooLong,
    /// The program leaves open whether, or in what order, its effects happen.
    Open(String),
    /// The program is not valid for its inputs, for this reason.
    Invalid(String),
    /// The interpreter cannot tell what it does, for this reason.
    Unknown(String),
}

/// What can be seen of a run.
pub(super) struct Seen {
    pub end: End,
    /// The results, the final variables and the operands of outside effects, by names for messages.
    pub values: IndexMap<String, Tensor>,
    /// The ops without a kernel that act on the outside.
    pub effects: Vec<(KindId, &'static str)>,
    pub printed: Vec<u8>,
    /// Whether an op ran whose kernel may order its arithmetic otherwise.
    pub is_approximate: bool,
}

/// One function, ready for many runs.
pub(super) struct Runner<'a> {
    module: &'a Module,
    registry: &'a Registry,
    function: Symbol,
    pub inputs: Vec<Input>,
    /// Whether the runs check a rule without `--fast-math`.
    pub checks_default_rule: bool,
    plans: Plans,
}

impl<'a> Runner<'a> {
    pub fn new(module: &'a Module, function: Symbol, registry: &'a Registry) -> Option<Self> {
        let mut inputs = Input::all(module, module.function(function)?, registry);
        for input in inputs.iter_mut().filter(|input| !input.is_variable) {
            input.ty = computed_type(registry, input.ty);
        }
        Some(Self { module, registry, function, inputs, checks_default_rule: false, plans: Plans::default() })
    }

    /// Runs that are compared share their `terms`. A run that `is_wide` computes floats in 64 bits.
    pub fn run(&mut self, terms: &mut Terms, values: &[Option<Tensor>], is_wide: bool) -> Seen {
        let world = World {
            is_numeric: true,
            options: Options { max_steps: MOST_STEPS, ..Options::default() },
            sampling: Some(Sampling {
                is_wide,
                holds_promises: true,
                checks_default_rule: self.checks_default_rule,
                ..Sampling::default()
            }),
            terms: std::mem::take(terms),
            plans: std::mem::take(&mut self.plans),
            ..World::default()
        };
        let mut machine = Machine::new(self.module, self.registry, Box::new(world));
        let args = machine.provide(&self.inputs, values);
        let returned = machine.call(self.function, args);
        let mut world = machine.world;
        let sampling = world.sampling.take().unwrap_or_default();
        let mut seen = Seen {
            end: End::Returned,
            values: IndexMap::default(),
            effects: sampling
                .effects
                .iter()
                .map(|it| (it.kind, world.terms.kind(it.kind).def.name))
                .collect(),
            printed: std::mem::take(&mut world.trace.printed),
            is_approximate: sampling.is_approximate,
        };
        let mut failure = None;
        let mut add = |name: String, item: &Item| match item {
            Item::Tensor(tensor) => _ = seen.values.insert(name, Tensor::clone(tensor)),
            Item::Missing(why) => _ = failure.get_or_insert_with(|| why.message().to_owned()),
            _ => {}
        };
        for (index, datum) in returned.iter().flatten().enumerate() {
            add(format!("result {index}"), datum.item(0));
        }
        let given = self.inputs.iter().zip(values).filter(|(_, value)| value.is_some());
        let given: Vec<_> = given.map(|(input, _)| input.name).collect();
        for resource in world.resources.values() {
            if let Some(name) = resource.name.filter(|name| given.contains(name)) {
                add(format!("the final value of `{name}`"), resource.contents.item(0));
            }
        }
        for (position, effect) in sampling.effects.iter().enumerate() {
            for (index, operand) in effect.operands.iter().enumerate() {
                add(format!("operand {index} of outside effect {position}"), operand);
            }
        }
        seen.end = match (returned.err(), failure) {
            (Some(stop), _) if stop.cause == Cause::Assertion => End::FailedAssertion,
            (Some(_), _) if world.trace.steps > MOST_STEPS => End::TooLong,
            (Some(stop), _) => stopped(stop.diagnostic.message().to_owned(), &world),
            (None, Some(why)) => stopped(why, &world),
            _ if let Some(doubt) = &world.trace.doubt => End::Open(doubt.message().to_owned()),
            _ if sampling.skips_assertion => End::Unknown("what it asserts cannot be computed".to_owned()),
            _ if sampling.is_void => stopped("a value does not have its type".to_owned(), &world),
            _ if let Some(name) = left_out(&world, &seen) => End::Unknown(format!("`{name}` has no kernel")),
            _ => End::Returned,
        };
        *terms = std::mem::take(&mut world.terms);
        self.plans = std::mem::take(&mut world.plans);
        seen
    }
}

fn stopped(why: String, world: &World) -> End {
    match world.trace.lacked_kernel {
        Some(name) => End::Unknown(format!("`{name}` has no kernel")),
        None => End::Invalid(why),
    }
}

/// An op whose effects were neither computed nor recorded.
fn left_out(world: &World, seen: &Seen) -> Option<&'static str> {
    let mut names =
        world.trace.skipped.iter().filter_map(|&site| world.plans.at(site)).map(|(def, _)| def.name);
    names.find(|name| seen.effects.iter().all(|(_, recorded)| recorded != name))
}
