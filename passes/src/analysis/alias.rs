//! Which resources a handle may stand for.
//!
//! As in TensorFlow, the arguments of a function or region are taken to be different resources,
//! unless `tf._resource_arg_unique_id` says otherwise. A handle that a function makes is unknown to
//! its callers.

use std::ops::Range;

use opsmith::def::Access;
use opsmith::{Block, Body, HashMap, HashSet, IdMap, IndexSet, Op, Str, Symbol, Value};
use opsmith_generated::tf;
use smallvec::{SmallVec, smallvec};

use super::calls::{call_arguments, callees, forwards_region_results};
use crate::support::is_handle;

/// A handle with more candidates than this is unknown, which keeps the analysis linear.
const MAX_CANDIDATES: usize = 1024;
/// The shared name that asks TensorFlow's runtime for a new resource each time.
const ANONYMOUS: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

/// A piece of state. Two different ones are independent, except that [`Resource::Unknown`] may be
/// any other but a [`Resource::Channel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Resource {
    /// Any state.
    Unknown,
    /// What an argument stands for, or what an op has newly made, by that value.
    Handle(Value),
    /// What the runtime looks up by name. It is the same in every function.
    Named { container: Str, name: Str, device: Str },
    /// Any resource of a kind whose handles cannot be told apart, such as iterators.
    Kind(&'static str),
    /// State without a handle, such as the embedding engine of one device.
    Shared { kind: &'static str, instance: Str, ordinal: Option<i64> },
    /// A stream of sends or receives, which is ordered only with itself.
    Channel { kind: &'static str, key: Str },
}

/// A run of [`Aliases::candidates`].
type Candidates = Range<u32>;
/// Positions among the arguments of a block, if a value is one of those and nothing else.
type Positions = Option<SmallVec<[usize; 2]>>;

/// The resources behind the handles of one function.
#[derive(Default)]
pub struct Aliases {
    handles: IdMap<Value, Candidates>,
    candidates: Vec<Resource>,
    /// For each result of the function, the positions of the arguments that it may be.
    returned: Vec<Positions>,
}

impl Aliases {
    /// Analyses a function, given the analyses of those that it calls, as far as they are known.
    pub fn new<'a>(ir: &Body, callee: impl Fn(Symbol) -> Option<&'a Aliases>) -> Self {
        Self::of_ops(&ir.root().descendants_inner_first(ir), ir, callee)
    }

    /// `ops` are all of the function's, each after those inside it.
    pub(super) fn of_ops<'a>(ops: &[Op], ir: &Body, callee: impl Fn(Symbol) -> Option<&'a Aliases>) -> Self {
        let mut aliases = Self::default();
        let mut first_with_id = HashMap::<i64, Value>::default();
        for (index, &arg) in ir.args().iter().enumerate().filter(|(_, arg)| is_handle(arg.ty(ir))) {
            let id = ir.arg_attrs(index).get(tf::RESOURCE_ARG_UNIQUE_ID);
            let first = id.map_or(arg, |id| *first_with_id.entry(id).or_insert(arg));
            let candidates = aliases.store([Resource::Handle(first)]);
            aliases.handles.insert(arg, candidates);
        }
        for block in ops.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir)) {
            for &arg in block.args(ir).iter().filter(|arg| is_handle(arg.ty(ir))) {
                let candidates = aliases.store([Resource::Handle(arg)]);
                aliases.handles.insert(arg, candidates);
            }
        }
        for &op in ops {
            if op.results(ir).iter().any(|result| is_handle(result.ty(ir))) {
                aliases.add_results(op, ir, &callee);
            }
        }
        if ir.root().regions(ir)[0].blocks(ir).len() == 1 {
            aliases.returned = aliases.forwarded_args(ir.entry(), ir.returned(), ir);
        }
        aliases
    }

    /// The resources that a handle may stand for: known ones, or only [`Resource::Unknown`].
    #[inline]
    pub fn resources(&self, handle: Value) -> &[Resource] {
        self.handles
            .get(handle)
            .map_or(&[Resource::Unknown], |run| &self.candidates[run.start as usize..run.end as usize])
    }

    /// Whether nothing is known of what a handle stands for.
    pub fn is_unknown(&self, handle: Value) -> bool {
        self.handles.get(handle).is_none()
    }

    /// Whether two handles may stand for one resource.
    pub fn may_alias(&self, a: Value, b: Value) -> bool {
        let others: HashSet<&Resource> = self.resources(b).iter().collect();
        self.is_unknown(a) || self.is_unknown(b) || self.resources(a).iter().any(|one| others.contains(one))
    }

    fn add_results<'a>(&mut self, op: Op, ir: &Body, callee: impl Fn(Symbol) -> Option<&'a Aliases>) {
        let flow = Flow::of(op, ir, self, callee);
        for &result in op.results(ir).iter().filter(|result| is_handle(result.ty(ir))) {
            let candidates = match &flow {
                Some(flow) => flow.sources(op, result.index(ir), ir).and_then(|sources| self.union(&sources)),
                None => allocated(op, result, ir).map(|resource| self.store([resource])),
            };
            *self.handles.slot(result) = candidates;
        }
    }

    fn store(&mut self, resources: impl IntoIterator<Item = Resource>) -> Candidates {
        let start = self.candidates.len() as u32;
        self.candidates.extend(resources);
        start..self.candidates.len() as u32
    }

    fn union(&mut self, handles: &[Value]) -> Option<Candidates> {
        let first = self.handles.get(*handles.first()?)?;
        if handles[1..].iter().all(|&other| self.handles.get(other) == Some(first)) {
            return Some(first.clone());
        }
        let mut all = IndexSet::<Resource>::default();
        for &handle in handles {
            self.handles.get(handle)?;
            all.extend(self.resources(handle));
        }
        (all.len() <= MAX_CANDIDATES).then(|| self.store(all))
    }

    /// For each of `values`, the positions of the block's arguments that it may be, if it is nothing else.
    fn forwarded_args(&self, block: Block, values: &[Value], ir: &Body) -> Vec<Positions> {
        let position = |resource: &Resource| match *resource {
            Resource::Handle(arg) if arg.argument_of(ir) == Some(block) => Some(arg.index(ir)),
            _ => None,
        };
        values.iter().map(|&value| self.resources(value).iter().map(position).collect()).collect()
    }
}

/// How an op passes on the handles that it is given.
enum Flow<'a> {
    /// Each result is the operand at its position.
    Identity,
    /// The result is any of the operands.
    AnyOperand,
    /// Each result is what one of the regions yields.
    Regions,
    /// Each result is what one of the callees returns of the arguments.
    Call { arguments: Vec<Value>, callees: Option<Vec<&'a Aliases>> },
    /// One step makes each value of the loop out of those at the given positions.
    Loop(Vec<Positions>),
}

impl<'a> Flow<'a> {
    fn of(op: Op, ir: &Body, own: &Aliases, callee: impl Fn(Symbol) -> Option<&'a Aliases>) -> Option<Self> {
        Some(if op.is::<tf::Identity>(ir) || op.is::<tf::IdentityN>(ir) {
            Self::Identity
        } else if op.is::<tf::TPUReplicatedInput>(ir) {
            Self::AnyOperand
        } else if forwards_region_results(op, ir) {
            Self::Regions
        } else if let Some(looped) = op.cast::<tf::While>(ir) {
            Self::Loop(callee(looped.body(ir)).map(|body| body.returned.clone()).unwrap_or_default())
        } else if let Some(looped) = op.cast::<tf::WhileRegion>(ir) {
            let body = looped.body(ir).entry(ir);
            Self::Loop(own.forwarded_args(body, body.yielded(ir), ir))
        } else {
            let arguments = call_arguments(op, ir)?;
            Self::Call { arguments, callees: callees(op, ir).into_iter().map(callee).collect() }
        })
    }

    /// The handles that result number `index` may be; `None` if it may be others too.
    fn sources(&self, op: Op, index: usize, ir: &Body) -> Option<SmallVec<[Value; 4]>> {
        match self {
            Self::Identity => Some(smallvec![*op.operands(ir).get(index)?]),
            Self::AnyOperand => Some(op.operands(ir).into()),
            Self::Regions => {
                op.regions(ir).iter().map(|region| region.entry(ir).yielded(ir).get(index).copied()).collect()
            }
            Self::Call { arguments, callees } => {
                let mut positions = SmallVec::<[usize; 2]>::new();
                for callee in callees.as_ref()? {
                    positions.extend_from_slice(callee.returned.get(index)?.as_ref()?);
                }
                positions.into_iter().map(|position| arguments.get(position).copied()).collect()
            }
            Self::Loop(step) if step.get(index)?.as_deref() == Some(&[index]) => {
                Some(smallvec![*op.operands(ir).get(index)?])
            }
            Self::Loop(step) => {
                let (mut positions, mut visited) = (IndexSet::<usize>::from_iter([index]), 0);
                while let Some(&position) = positions.get_index(visited) {
                    positions.extend(step.get(position)?.as_ref().filter(|_| visited < MAX_CANDIDATES)?);
                    visited += 1;
                }
                positions.into_iter().map(|position| op.operands(ir).get(position).copied()).collect()
            }
        }
    }
}

/// The resource for which `op` makes the handle `result`.
fn allocated(op: Op, result: Value, ir: &Body) -> Option<Resource> {
    if let Some(named) = op.cast::<tf::NamedResource>(ir) {
        let (container, name) = (named.container(ir), named.shared_name(ir));
        let device = op.get(ir, tf::DEVICE).unwrap_or_default();
        return Some(if is_anonymous(name) {
            Resource::Handle(result)
        } else {
            Resource::Named { container, name, device }
        });
    }
    if op.has_trait(ir, &tf::UNIQUE_RESOURCE_ALLOCATION) {
        return Some(Resource::Handle(result));
    }
    let mut effects = op.effects(ir)?.into_iter();
    let allocation =
        effects.find(|effect| effect.access == Access::Allocate && effect.handle == Some(result))?;
    Some(Resource::Kind(allocation.resource.name))
}

/// Whether a shared name asks for a new resource each time, which nothing else can look up.
pub fn is_anonymous(shared_name: Str) -> bool {
    shared_name == ANONYMOUS
}
