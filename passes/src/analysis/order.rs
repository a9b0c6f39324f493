//! The order that effects put on the ops of a block.
//!
//! Two ops conflict if they may touch one resource and one of them writes it. Every conflicting pair
//! is joined by a path of direct edges. Those edges become a graph's control dependencies, so they are
//! the ones that TensorFlow draws: a write waits for the reads since the last write, or else for
//! that write, and an edge from an op of unknown effects is left out if another edge implies it.

use std::ops::Range;
use std::sync::OnceLock;

use opsmith::{Block, Body, IdMap, IndexMap, Op};
use opsmith_generated::tf_executor;
use smallvec::SmallVec;

use super::tally::ResourceId;
use super::{Access, Branches, FunctionEffects, Mode, Resource};

type Ops = SmallVec<[Op; 4]>;

/// For each op of a block, the ops that must run directly before and after it.
///
/// A `tf_executor.fetch` comes after every op that has an effect.
#[derive(Default)]
pub struct EffectOrder {
    /// The ops that have predecessors, in order.
    waiting: Vec<Op>,
    /// The run of `earlier` that each of them waits for.
    predecessors: IdMap<Op, Range<u32>>,
    earlier: Vec<Op>,
    successors: OnceLock<IdMap<Op, Ops>>,
}

impl EffectOrder {
    /// The order of a block whose ops run one after another.
    pub fn of(block: Block, ir: &Body, effects: &FunctionEffects) -> Self {
        Self::with_branches(block, ir, effects, |_| Branches::default())
    }

    /// The order of a block in which ops of different branches run side by side.
    ///
    /// Each change of branch takes time in proportion to the resources in use.
    pub fn with_branches(
        block: Block,
        ir: &Body,
        effects: &FunctionEffects,
        mut branches: impl FnMut(Op) -> Branches,
    ) -> Self {
        let (mut order, mut history) = (Self::default(), BranchingHistory::default());
        for op in block.ops(ir) {
            let current = history.go_to(branches(op));
            let earlier = if op.is::<tf_executor::Fetch>(ir) {
                current.unfinished()
            } else {
                current.record_all(op, effects.numbered(op).iter().map(|&(id, access)| (id, access.mode)))
            };
            order.add_edges(earlier, op, ir);
        }
        order
    }

    /// The order of a block if each access were of the mode that `consider` gives, or absent.
    pub fn considering(
        block: Block,
        ir: &Body,
        effects: &FunctionEffects,
        consider: impl Fn(Op, Resource, Access) -> Option<Mode>,
    ) -> Self {
        let (mut order, mut history) = (Self::default(), History::default());
        for op in block.ops(ir) {
            let accesses @ [_, ..] = effects.numbered(op) else { continue };
            let modes = accesses
                .iter()
                .filter_map(|&(id, access)| Some((id, consider(op, effects.resource(id), access)?)));
            order.add_edges(history.record_all(op, modes), op, ir);
        }
        order
    }

    /// The ops that must run directly before `op`, in the block's order.
    pub fn predecessors(&self, op: Op) -> &[Op] {
        self.predecessors.get(op).map_or(&[], |run| &self.earlier[run.start as usize..run.end as usize])
    }

    /// The ops that must run directly after `op`, in the block's order.
    pub fn successors(&self, op: Op) -> &[Op] {
        let successors = self.successors.get_or_init(|| {
            let mut successors = IdMap::<Op, Ops>::default();
            for (earlier, later) in self.edges() {
                successors.slot(earlier).get_or_insert_default().push(later);
            }
            successors
        });
        successors.get(op).map_or(&[], |ops| ops)
    }

    /// Each op that must run directly before another, with that other, in the order of the later ops.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (Op, Op)> {
        self.waiting.iter().flat_map(|&op| self.predecessors(op).iter().map(move |&earlier| (earlier, op)))
    }

    fn add_edges(&mut self, mut earlier: Ops, op: Op, ir: &Body) {
        earlier.retain(|other| *other != op);
        earlier.sort_unstable_by_key(|other| other.position(ir));
        earlier.dedup();
        if !earlier.is_empty() {
            let start = self.earlier.len() as u32;
            self.earlier.extend_from_slice(&earlier);
            self.predecessors.insert(op, start..self.earlier.len() as u32);
            self.waiting.push(op);
        }
    }
}

/// Appends `more`, unless it has just been. Other repeats are left for later.
#[inline]
fn extend(ops: &mut Ops, more: &[Op]) {
    if !ops.ends_with(more) {
        more.iter().for_each(|&op| ops.push(op));
    }
}

/// The latest accesses to one resource.
#[derive(Default)]
struct Latest {
    /// The last write, or the last accesses of several branches.
    writes: Ops,
    reads_since: Ops,
    /// Whether these accesses are known to follow the last unknown write.
    follows_unknown_write: bool,
    /// If the write is known to follow the last unknown write: how many unknown reads it follows too.
    unknown_reads_followed: Option<usize>,
}

/// By hand, as cloning a `SmallVec` goes item by item.
impl Clone for Latest {
    fn clone(&self) -> Self {
        Self {
            writes: Ops::from_slice(&self.writes),
            reads_since: Ops::from_slice(&self.reads_since),
            ..*self
        }
    }
}

impl Latest {
    fn conflicts(&self, mode: Mode) -> &[Op] {
        if mode == Mode::Write && !self.reads_since.is_empty() { &self.reads_since } else { &self.writes }
    }

    /// Whether an access that waits for these thereby waits for the unknown accesses that it must.
    fn implies(&self, unknown: &Latest, mode: Mode) -> bool {
        match mode {
            Mode::Read => unknown.writes.is_empty() || self.unknown_reads_followed.is_some(),
            Mode::Write => {
                let reads = unknown.reads_since.len();
                (unknown.writes.is_empty() || self.follows_unknown_write)
                    && (reads == 0 || self.unknown_reads_followed == Some(reads))
            }
        }
    }

    fn record(&mut self, op: Op, mode: Mode, unknown_reads: usize) {
        self.follows_unknown_write = true;
        match mode {
            Mode::Read => self.reads_since.push(op),
            Mode::Write => {
                (self.writes, self.reads_since) = (Ops::from_elem(op, 1), Ops::new());
                self.unknown_reads_followed = Some(unknown_reads);
            }
        }
    }

    /// Lets everything that comes later wait for all of `other`'s accesses.
    fn wait_for(&mut self, other: &Latest) {
        let last = other.conflicts(Mode::Write);
        // Branch after branch hands on the accesses that came before all of them.
        if self.writes.len() + last.len() > self.writes.capacity() {
            self.writes.sort_unstable();
            self.writes.dedup();
            self.writes.reserve(self.writes.len());
        }
        extend(&mut self.writes, last);
    }
}

/// The latest accesses to every resource.
#[derive(Clone, Default)]
struct History {
    unknown: Latest,
    /// Only those since the last unknown write, which stands for all before it.
    known: IndexMap<ResourceId, Latest>,
    channels: IndexMap<ResourceId, Latest>,
}

impl History {
    /// Records the accesses of an op, and returns the ops that it must wait for.
    fn record_all(&mut self, op: Op, accesses: impl Iterator<Item = (ResourceId, Mode)> + Clone) -> Ops {
        let mut earlier = Ops::new();
        let unknown =
            accesses.clone().find(|(resource, _)| *resource == ResourceId::UNKNOWN).map(|(_, mode)| mode);
        if let Some(mode) = unknown {
            self.record_unknown(op, mode, &mut earlier);
        }
        for (resource, mode) in accesses.filter(|&(_, mode)| Some(mode) > unknown) {
            let is_channel = resource.is_channel();
            let latest =
                if is_channel { &mut self.channels } else { &mut self.known }.entry(resource).or_default();
            extend(&mut earlier, latest.conflicts(mode));
            if !is_channel && !latest.implies(&self.unknown, mode) {
                extend(&mut earlier, self.unknown.conflicts(mode));
            }
            latest.record(op, mode, self.unknown.reads_since.len());
        }
        earlier
    }

    fn record_unknown(&mut self, op: Op, mode: Mode, earlier: &mut Ops) {
        earlier.extend(self.known.values().flat_map(|latest| latest.conflicts(mode)).copied());
        if !self.known.values().any(|latest| latest.implies(&self.unknown, mode)) {
            earlier.extend_from_slice(self.unknown.conflicts(mode));
        }
        self.unknown.record(op, mode, 0);
        if mode == Mode::Write {
            self.known = IndexMap::default();
        }
    }

    /// The ops that the end of the block must wait for.
    fn unfinished(&self) -> Ops {
        let all = || self.known.values().chain(self.channels.values());
        let is_implied = self.known.values().any(|latest| latest.implies(&self.unknown, Mode::Write));
        let lasts = all().chain((!is_implied).then_some(&self.unknown));
        lasts.flat_map(|latest| latest.conflicts(Mode::Write)).copied().collect()
    }

    fn wait_for(&mut self, other: &History) {
        self.unknown.wait_for(&other.unknown);
        for (own, others) in [(&mut self.known, &other.known), (&mut self.channels, &other.channels)] {
            others.iter().for_each(|(&resource, latest)| own.entry(resource).or_default().wait_for(latest));
        }
    }
}

/// A group of branches that has been entered and not yet left.
#[derive(Default)]
struct Group {
    /// What each branch starts from.
    fork: History,
    /// What the finished branches have left.
    join: History,
}

#[derive(Default)]
struct BranchingHistory {
    branches: Branches,
    current: History,
    open: Vec<Group>,
}

impl BranchingHistory {
    fn go_to(&mut self, branches: Branches) -> &mut History {
        let transition = self.branches.transition_to(&branches);
        for mut group in self.open.drain(self.open.len() - transition.groups_left..).rev() {
            group.join.wait_for(&self.current);
            self.current = group.join;
        }
        if let Some(group) = self.open.last_mut().filter(|_| transition.changes_branch) {
            group.join.wait_for(&self.current);
            self.current = group.fork.clone();
        }
        for _ in 0..transition.groups_entered {
            let mut group = Group::default();
            group.fork.wait_for(&self.current);
            self.current = group.fork.clone();
            self.open.push(group);
        }
        self.branches = branches;
        &mut self.current
    }
}
