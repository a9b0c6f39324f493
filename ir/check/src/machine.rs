//! Running ops, blocks and functions.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use super::datum::Item;
use super::entry::with_computed_elements;
use super::jumps::Visits;
use super::kind::unknown;
use super::parallel::Baton;
use super::plan::{Action, Plan, Site};
use super::terms::Term;
use super::world::World;
use super::{Datum, Flow, Phase};
use opsmith_core::dialects::builtin::{Call, TERMINATOR};
use opsmith_core::limits::MAX_INTERPRETED_DEPTH;
use opsmith_core::{
    Analysis, Block, Body, Dense, Diagnostic, Dims, Module, Op, Registry, Str, Symbol, Tensor, Type, Value,
};

/// A run in progress, as `run` hooks see it.
pub struct Machine<'m> {
    pub(super) module: &'m Module,
    /// The program itself, which is another module while an embedded one runs.
    pub(super) outermost: &'m Module,
    pub(super) registry: &'m Registry,
    pub(super) world: Box<World>,
    pub(super) frame: Frame,
    pub(super) context: Context,
    /// How a parallel region hands the world back while it waits.
    pub(super) baton: Option<Baton>,
}

/// The values of one call of a function.
#[derive(Clone, Default)]
pub(super) struct Frame {
    values: SecondaryMap<Value, Datum>,
    pub plan: Arc<Plan>,
}

impl Frame {
    pub fn size(&self) -> usize {
        self.values.capacity()
    }
}

/// What an op inherits from those that it runs within.
#[derive(Clone, Default)]
pub(super) struct Context {
    /// `None` on the host.
    pub replicas: Option<usize>,
    /// The replicas that have come this way, unless all have.
    pub active: Option<Arc<[usize]>>,
    /// Whether the other replicas run in other regions, not in lockstep.
    pub is_apart: bool,
    pub phase: Option<Phase>,
    /// The turn of the innermost loop, and that of the loop that may be pipelined.
    pub turn: Option<Turn>,
    pub phased_turn: Option<Turn>,
    /// The footprint that takes what is touched.
    pub watch: Option<usize>,
    pub core: Option<usize>,
    pub site: Site,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Turn {
    /// Tells the runs of loops apart.
    pub of: usize,
    pub index: usize,
}

impl<'m> Machine<'m> {
    pub(super) fn new(module: &'m Module, registry: &'m Registry, world: Box<World>) -> Self {
        Self {
            module,
            outermost: module,
            registry,
            world,
            frame: Frame::default(),
            context: Context::default(),
            baton: None,
        }
    }

    /// The module that is running.
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// The analysis `A` of the program, and of each module that has been [`embedded`](Self::embedded).
    pub fn analyses<A: Analysis<Module>>(&self) -> Vec<Arc<A>> {
        let embedded = self.world.plans.embedded.values().map(|module| module.analysis());
        embedded.chain([self.outermost.analysis()]).collect()
    }

    /// Whether the run computes with numbers. If not, it computes with terms.
    pub fn is_numeric(&self) -> bool {
        self.world.is_numeric
    }

    /// Whether the run is held against that of another program.
    pub fn is_compared(&self) -> bool {
        self.world.is_compared
    }

    /// Whether early phases miss what the previous turn's late phase wrote.
    pub fn reads_late(&self) -> bool {
        self.world.options.reads_late
    }

    /// What a value of the running function holds.
    pub fn get(&self, value: Value) -> Datum {
        self.frame.values[value].clone()
    }

    /// What each of these values holds.
    pub fn get_all(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// Gives a value of the running function its content.
    pub fn set(&mut self, value: Value, datum: Datum) {
        self.frame.values[value] = datum;
    }

    /// Runs one op of the running function, and sets its results.
    pub fn op(&mut self, op: Op, ir: &Body) -> Flow {
        let step = self.frame.plan.steps[op];
        let outer = (self.context.replicas, self.context.phase, self.context.site);
        self.context.replicas = outer.0.or(step.placement.replicas.filter(|&count| count > 1));
        self.context.phase = outer.1.or(step.placement.phase);
        self.context.site = step.site;
        // What a hook does for each replica is paid for before it starts.
        self.spend(if matches!(step.action, Action::Hook(_)) { self.replicas().div_ceil(8) } else { 1 })?;
        let results = match step.action {
            Action::Hook(hook) => hook(op, ir, self)?,
            Action::Constant(value) => vec![self.dense(value)],
            Action::Call => match op.cast::<Call>(ir).map(|call| (call.callee(ir), call.arguments(ir))) {
                Some((callee, args)) if self.defines(callee) => self.call(callee, self.get_all(&args))?,
                _ => self.apply(op, ir)?,
            },
            Action::NameFunction => {
                Vec::from_iter(op.attrs(ir).named("value").map(|name| Datum::group(name, Vec::new())))
            }
            Action::CallIndirect => {
                let callee = self.get(op.operand(ir, 0)).parts().and_then(|(name, _)| name.to());
                let callee = callee.ok_or_else(|| self.error("calls a function that is not known"))?;
                self.call(callee, self.get_all(&op.operands(ir)[1..]))?
            }
            Action::Apply => self.apply(op, ir)?,
        };
        if results.len() != op.results(ir).len() {
            let counts = (op.results(ir).len(), results.len());
            return Err(self
                .error(format!("has {} results, but running it gave {}", counts.0, counts.1))
                .into());
        }
        for (&value, datum) in op.results(ir).iter().zip(results) {
            self.declare(&datum, value.ty(ir).as_tensor());
            if let Some(turn) = self.context.phased_turn.filter(|_| self.reads_late() && !self.is_numeric()) {
                self.world.induction.record(turn, step.site, &datum);
            }
            self.set(value, datum);
        }
        (self.context.replicas, self.context.phase, self.context.site) = outer;
        Ok(())
    }

    /// Runs a block of the running function, and those that it branches to. Gives what the last one yields.
    pub fn block(&mut self, block: Block, ir: &Body, args: Vec<Datum>) -> Flow<Vec<Datum>> {
        if args.len() != block.args(ir).len() {
            let counts = (args.len(), block.args(ir).len());
            return Err(self
                .error(format!("gives {} values to a block that takes {}", counts.0, counts.1))
                .into());
        }
        if self.context.depth == MAX_INTERPRETED_DEPTH {
            let message =
                format!("is within more than {MAX_INTERPRETED_DEPTH} calls and regions, which is the limit");
            return Err(self.error(message).with_help("look for recursion that does not end").into());
        }
        self.context.depth += 1;
        let mut next = Some(block);
        let mut yielded = args;
        let mut visits = Visits::default();
        while let Some(block) = next.take() {
            block.args(ir).iter().zip(yielded.drain(..)).for_each(|(&value, datum)| self.set(value, datum));
            for op in block.ops(ir) {
                if op.next(ir).is_some() || !op.has_trait(ir, &TERMINATOR) {
                    self.op(op, ir)?;
                } else if op.successors(ir).is_empty() {
                    yielded = self.get_all(op.operands(ir));
                } else {
                    let jump = self.jump(op, ir, &mut visits)?;
                    yielded = self.get_all(&jump.values);
                    next = Some(jump.target);
                }
            }
        }
        self.context.depth -= 1;
        Ok(yielded)
    }

    /// Whether the module has a function of this name with a body.
    pub fn defines(&self, name: Symbol) -> bool {
        self.module.function(name).is_some_and(|function| !function.is_declaration())
    }

    /// Runs a function of the module.
    pub fn call(&mut self, name: Symbol, args: Vec<Datum>) -> Flow<Vec<Datum>> {
        let Some(ir) = self.module.function(name).filter(|ir| !ir.is_declaration()) else {
            return Err(self.error(format!("needs the body of {name}, which is not in the module")).into());
        };
        let plan = self.world.plans.of(ir, self.module, &mut self.world.terms);
        let phased_turn = self.context.phased_turn;
        self.context.phased_turn = phased_turn.or(self.context.turn.filter(|_| plan.has_phases));
        let caller = std::mem::replace(&mut self.frame, Frame { values: SecondaryMap::new(), plan });
        let results = self.block(ir.entry(), ir, args);
        (self.frame, self.context.phased_turn) = (caller, phased_turn);
        results
    }

    /// Runs a function of the module that `text` holds.
    pub fn call_embedded(&mut self, text: Str, name: Symbol, args: Vec<Datum>) -> Flow<Vec<Datum>> {
        let module = self.embedded(text)?;
        let mut inner = Machine::new(&module, self.registry, std::mem::take(&mut self.world));
        inner.outermost = self.outermost;
        (inner.context, inner.baton) = (self.context.clone(), self.baton.take());
        let results = inner.call(name, args);
        (self.world, self.baton) = (inner.world, inner.baton);
        results
    }

    /// The module that `text` holds.
    pub fn embedded(&mut self, text: Str) -> Flow<Arc<Module>> {
        if let Some(known) = self.world.plans.embedded.get(&text) {
            return Ok(known.clone());
        }
        let file = Str::new("<embedded module>");
        let module = opsmith_core::text::read(text.as_bytes(), file, self.registry, &Default::default())
            .and_then(|mut module| opsmith_core::verify::verify(&mut module, self.registry).map(|()| module))
            .map_err(|error| self.error(format!("holds a module that is not valid: {}", error.message())))?;
        Ok(self.world.plans.embedded.entry(text).or_insert(Arc::new(module)).clone())
    }

    /// These numbers, for every replica.
    pub fn constant(&mut self, value: Tensor) -> Datum {
        if self.is_numeric() { self.held(value).into() } else { self.dense(value.to_dense()) }
    }

    fn dense(&mut self, value: Dense) -> Datum {
        if !self.is_numeric() {
            let term = self.world.terms.constant(value);
            return self.computed(term).into();
        }
        let tensor = Tensor::from_dense(value).map(|tensor| Item::Tensor(tensor.into()));
        tensor.unwrap_or_else(|| Item::Missing(self.error("holds numbers wider than 64 bits"))).into()
    }

    /// The numbers, if they are known and all replicas have the same.
    pub fn tensor(&self, datum: &Datum) -> Option<Tensor> {
        if let [item] = datum.items() { self.tensor_of(item) } else { None }
    }

    pub(super) fn tensor_of(&self, item: &Item) -> Option<Tensor> {
        match item {
            Item::Tensor(tensor) => Some(Tensor::clone(tensor)),
            Item::Term(term, _) => Tensor::from_dense(self.world.terms.value(*term)?),
            _ => None,
        }
    }

    /// The dimensions, if they are known and all replicas have the same.
    pub fn shape(&mut self, datum: &Datum) -> Option<Dims> {
        let mut types =
            datum.items().iter().filter(|item| !matches!(item, Item::Nothing)).map(|it| self.type_of(it));
        let shape = types.next().filter(|&first| types.all(|ty| ty == first)).and_then(Type::static_dims);
        self.world.trace.lacked_shape |= shape.is_none();
        shape.map(Dims::from_slice)
    }

    /// The type of the elements; `none` if it is not known.
    pub fn element(&self, datum: &Datum) -> Type {
        self.type_of(datum.item(self.active().next().unwrap_or(0))).element()
    }

    pub(super) fn type_of(&self, item: &Item) -> Type {
        match item {
            Item::Tensor(tensor) => Type::tensor(tensor.dims(), tensor.element()),
            Item::Term(term, _) => self.world.terms.nodes[*term].ty,
            _ => Type::unranked(unknown()),
        }
    }

    /// Records that the program gives the datum this type.
    pub(super) fn declare(&mut self, datum: &Datum, ty: Type) {
        let ty = with_computed_elements(self.registry, ty);
        let world = &mut *self.world;
        for item in datum.items() {
            if let Some(sampling) = world.sampling.as_mut().filter(|sampling| sampling.holds_promises) {
                sampling.watch(item, ty);
            }
            match (item, &mut world.sampling) {
                (Item::Term(term, _), _) => world.terms.refine(*term, ty),
                // A string may stand for a status or a key, whatever shape that has.
                (Item::Tensor(tensor), Some(sampling))
                    if ty.dims().is_some() && tensor.element().bit_width().is_some() =>
                {
                    sampling.is_void |= !Type::tensor(tensor.dims(), tensor.element()).shape_fits(ty);
                }
                _ => {}
            }
        }
    }

    /// The term as the running op's result.
    pub(super) fn computed(&mut self, term: Term) -> Item {
        let origin = &mut self.world.terms.nodes[term].origins[self.world.side];
        if *origin == Site::default() {
            *origin = self.context.site;
        }
        Item::Term(term, self.context.site)
    }

    /// Says that the program may or may not do something here, so that a comparison can neither prove nor refute.
    pub fn doubt(&mut self, why: Diagnostic) {
        self.world.trace.doubt.get_or_insert(why);
    }

    /// Adds to what the program prints.
    pub fn print(&mut self, text: &[u8]) {
        self.world.trace.printed.extend_from_slice(text);
    }

    pub(super) fn spend(&mut self, steps: usize) -> Flow {
        self.world.trace.steps = self.world.trace.steps.saturating_add(steps);
        let limit = self.world.options.max_steps;
        if self.world.trace.steps <= limit {
            return Ok(());
        }
        let error = self.error(format!("is past the limit of {limit} steps of the interpreter"));
        Err(error.with_help("shorten the loops, or raise the limit with `--max-steps`").into())
    }

    /// An error about the running op.
    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.world.plans.error(self.context.site, message)
    }
}
