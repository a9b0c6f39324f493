//! Which tensor lists can become tensors, and of what type.
//!
//! The lists that loops, branches and updates connect form a *family*. They share one type of buffer, with a row for
//! each item that any of them can hold.

use opsmith::control::{Routine, Sink, Source, edges};
use opsmith::dialects::builtin::{Conditional, Loop, constant, int, ints};
use opsmith::{Attr, Body, HashMap, IndexMap, IndexSet, Op, Type, Value};
use opsmith_generated::{tf, tf_type};

use super::refusals::{is_fit, is_list};
use super::{ListReads, ListSizes, ListSources, ListUpdates, SizeQueries};
use crate::build::is_tf_op;

/// What the ops on one family of lists say of it.
#[derive(Default)]
struct Family {
    /// The most that is known of its items' type.
    item: Option<Type>,
    /// The lengths of the lists that start full.
    lengths: Vec<i64>,
    /// The bounds of those that start empty. One that is negative is none.
    bounds: Vec<i64>,
    pushes_in_loop: bool,
    has_pop: bool,
    /// The constant of each push, if it pushes one.
    pushed: Vec<Option<Attr>>,
    /// Whether an op other than a push changes the items.
    is_edited: bool,
    /// The length that a scatter is known to need. It would make a shorter list grow.
    scattered: i64,
    /// Whether something is done with it that cannot be lowered, or not yet.
    is_blocked: bool,
}

/// What a family of lists becomes.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub ty: Type,
    /// Whether every list of the family fills it.
    pub is_full: bool,
    /// The constant that every item is. A loop's gradient gets the sizes of its tensors through such lists.
    pub every_item: Option<Attr>,
}

impl Family {
    fn learn_item(&mut self, ty: Type) {
        match self.item.map_or(Some(ty), |known| tf_type::most_refined(known, ty)) {
            Some(refined) => self.item = Some(refined),
            None => self.is_blocked = true,
        }
    }

    /// Takes in the components of an optional, which can be lowered if they are one.
    fn learn_only(&mut self, components: &[Value], ir: &Body) {
        match components {
            [item] => self.learn_item(item.ty(ir)),
            _ => self.is_blocked = true,
        }
    }

    fn learn_length(&mut self, length: Option<i64>) {
        self.is_blocked |= length.is_none_or(|length| length < 0);
        self.lengths.extend(length);
    }

    /// Takes in what `op`, which has a list of the family as its first operand or its result, says.
    fn learn(&mut self, op: Op, ir: &Body, is_own: impl Fn(Value) -> bool) {
        let row_of = |x: Value| Some(x.ty(ir).with_dims(x.ty(ir).dims()?.get(1..)?));
        if let Some(op) = op.cast::<tf::TensorListReserve>(ir) {
            // A gradient reserves as many items as the list that it is added to has.
            let measured = op.num_elements(ir).defined_by::<tf::TensorListLength>(ir);
            if !measured.is_some_and(|length| is_own(length.input_handle(ir))) {
                self.learn_length(int(ir, op.num_elements(ir)));
            }
        } else if let Some(op) = op.cast::<tf::EmptyTensorList>(ir) {
            self.bounds.push(int(ir, op.max_num_elements(ir)).unwrap_or(-1));
        } else if let Some(op) = op.cast::<tf::TensorListFromTensor>(ir) {
            self.learn_length(op.tensor(ir).ty(ir).dims().and_then(<[i64]>::first).copied());
            row_of(op.tensor(ir)).into_iter().for_each(|row| self.learn_item(row));
        } else if let Some(op) = op.cast::<tf::TensorListPushBack>(ir) {
            self.pushed.push(constant(ir, op.tensor(ir)));
            // A size that is pushed becomes a constant in a later turn.
            let is_size = |source: Op| source.is::<SizeQueries>(ir) || source.is::<ListSizes>(ir);
            self.is_blocked |= op.tensor(ir).op(ir).is_some_and(is_size);
            self.pushes_in_loop |= op.enclosing::<Loop>(ir).is_some();
            self.learn_item(op.tensor(ir).ty(ir));
        } else if let Some(op) = op.cast::<tf::TensorListPopBack>(ir) {
            self.has_pop = true;
            self.learn_item(op.tensor(ir).ty(ir));
        } else if let Some(op) = op.cast::<tf::TensorListSetItem>(ir) {
            self.is_blocked |= op.resize_if_index_out_of_bounds(ir);
            self.learn_item(op.item(ir).ty(ir));
        } else if let Some(op) = op.cast::<tf::TensorListGetItem>(ir) {
            self.learn_item(op.item(ir).ty(ir));
        } else if let Some(op) = op.cast::<tf::TensorListScatterIntoExistingList>(ir) {
            let last = ints(ir, op.indices(ir)).and_then(|indices| indices.into_iter().max());
            let count = op.indices(ir).ty(ir).element_count();
            self.scattered =
                self.scattered.max(last.map(|last| last.saturating_add(1)).or(count).unwrap_or(0));
            row_of(op.tensor(ir)).into_iter().for_each(|row| self.learn_item(row));
        }
        self.is_edited |= op.is::<ListUpdates>(ir)
            && !op.is::<tf::TensorListPushBack>(ir)
            && !op.is::<tf::TensorListPopBack>(ir)
            && !op.is::<tf::Cast>(ir);
        if op.is::<tf::OptionalNone>(ir) {
            self.bounds.push(0);
        } else if op.is::<tf::OptionalFromValue>(ir) {
            self.learn_length(Some(1));
            self.learn_only(op.operands(ir), ir);
        } else if op.is::<tf::OptionalGetValue>(ir) {
            self.learn_only(op.results(ir), ir);
        } else if op.is::<tf::TensorListReserve>(ir) || op.is::<tf::EmptyTensorList>(ir) {
            let sizes = op.operand(ir, 0);
            let dims = ints(ir, sizes)
                .filter(|dims| sizes.ty(ir).rank() == Some(1) && dims.iter().all(|&size| size >= -1));
            self.item.zip(dims).into_iter().for_each(|(item, dims)| self.learn_item(item.with_dims(&dims)));
        }
    }

    fn buffer(&self) -> Option<Buffer> {
        let item = self.item.filter(|&item| is_fit(item) && !self.is_blocked)?;
        let longest = self.lengths.iter().chain(&self.bounds).copied().max()?.max(0);
        let is_bounded = self.lengths.is_empty() && self.bounds.iter().all(|&bound| bound >= 0);
        let rows = match (is_bounded, self.pushes_in_loop) {
            (true, _) => longest,
            (false, false) => longest.checked_add(self.pushed.len() as i64)?,
            (false, true) => return None,
        };
        if self.scattered > self.lengths.iter().copied().min().unwrap_or(0) {
            return None;
        }
        let keeps_length = self.bounds.is_empty() && self.pushed.is_empty() && !self.has_pop;
        let is_full = keeps_length && self.lengths.iter().all(|&length| length == rows);
        let first = self.pushed.first().copied().flatten();
        let is_uniform =
            self.lengths.is_empty() && !self.is_edited && self.pushed.iter().all(|&item| item == first);
        let every_item = if is_uniform { first } else { None };
        Some(Buffer { ty: item.with_dims(&[&[rows], item.dims()?].concat()), is_full, every_item })
    }
}

/// The pairs of values that an op hands on to each other.
fn connections(op: Op, ir: &Body) -> Vec<(Value, Value)> {
    if op.is::<ListUpdates>(ir) {
        return op.operands(ir).iter().map(|&operand| (operand, op.result(ir, 0))).collect();
    }
    let mut pairs = Vec::new();
    for edge in edges(op, ir).unwrap_or_default() {
        let from = match &edge.from {
            Source::Values(values) => &values[..],
            Source::Yielded(Routine::Region(region), skipped) => &region.entry(ir).yielded(ir)[*skipped..],
            Source::Yielded(..) => continue,
        };
        let to = match edge.to {
            Sink::Arguments(Routine::Region(region), skipped) => &region.entry(ir).args(ir)[skipped..],
            Sink::Results(skipped) => &op.results(ir)[skipped..],
            _ => continue,
        };
        pairs.extend(from.iter().copied().zip(to.iter().copied()));
    }
    pairs
}

/// Whether it is one of TensorFlow's loops or conditionals with regions, whose `tf.Yield`s can hand on a count too.
pub(super) fn is_control_flow(op: Op, ir: &Body) -> bool {
    (op.is::<Loop>(ir) || op.is::<Conditional>(ir)) && is_tf_op(op, ir) && !op.regions(ir).is_empty()
}

fn can_lower(op: Op, ir: &Body) -> bool {
    if op.is::<tf::Yield>(ir) {
        return op.parent(ir).is_some_and(|parent| is_control_flow(parent, ir));
    }
    is_control_flow(op, ir) || op.is::<ListSources>(ir) || op.is::<ListUpdates>(ir) || op.is::<ListReads>(ir)
}

pub(super) fn lists_of(op: Op, ir: &Body) -> impl Iterator<Item = Value> {
    let arguments =
        op.regions(ir).iter().flat_map(|region| region.blocks(ir)).flat_map(|block| block.args(ir));
    op.operands(ir)
        .iter()
        .chain(op.results(ir))
        .chain(arguments)
        .copied()
        .filter(|value| is_list(value.ty(ir)))
}

/// For each list, the first of its family.
fn founders(lists: &IndexSet<Value>, ops: &[Op], ir: &Body) -> HashMap<Value, Value> {
    let mut neighbours: HashMap<Value, Vec<Value>> = HashMap::default();
    for (a, b) in ops.iter().flat_map(|&op| connections(op, ir)) {
        if lists.contains(&a) && lists.contains(&b) {
            neighbours.entry(a).or_default().push(b);
            neighbours.entry(b).or_default().push(a);
        }
    }
    let mut founders = HashMap::default();
    for &founder in lists {
        let mut pending = vec![founder];
        while let Some(list) = pending.pop() {
            founders.entry(list).or_insert(founder);
            pending.extend(neighbours.remove(&list).unwrap_or_default());
        }
    }
    founders
}

/// The buffer of each list whose family can be lowered.
pub(super) fn buffers(ops: &[Op], ir: &Body) -> IndexMap<Value, Buffer> {
    let lists: IndexSet<Value> = ops.iter().flat_map(|&op| lists_of(op, ir)).collect();
    let founders = founders(&lists, ops, ir);
    let family_of = |list: Value| founders.get(&list).copied();
    let mut families: HashMap<Option<Value>, Family> = HashMap::default();
    for &list in &lists {
        let family = families.entry(family_of(list)).or_default();
        family.is_blocked |= list.function_arg_index(ir).is_some();
        tf_type::subtypes(list.ty(ir)).into_iter().for_each(|item| family.learn_item(item));
    }
    for &op in ops {
        for list in lists_of(op, ir) {
            families.entry(family_of(list)).or_default().is_blocked |= !can_lower(op, ir);
        }
        if let Some(first) = lists_of(op, ir).next() {
            families
                .entry(family_of(first))
                .or_default()
                .learn(op, ir, |list| family_of(list) == family_of(first));
        }
    }
    lists.iter().filter_map(|&list| Some((list, families[&family_of(list)].buffer()?))).collect()
}
