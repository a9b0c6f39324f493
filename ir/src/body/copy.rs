//! Copying ops within an arena or between two: the one primitive behind cloning, outlining and inlining.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, Body, Builder, IdMap, NewOp, Op, Place, Region, Use, Value};

/// The copy of each value. Seed it with what the copied ops take from outside.
pub type ValueMap = FxHashMap<Value, Value>;

/// Where a copier keeps the copy of each value.
pub(crate) trait Copies {
    fn copy_of(&self, value: Value) -> Option<Value>;
    fn record(&mut self, value: Value, copy: Value);
}

impl Copies for ValueMap {
    fn copy_of(&self, value: Value) -> Option<Value> {
        self.get(&value).copied()
    }

    fn record(&mut self, value: Value, copy: Value) {
        self.insert(value, copy);
    }
}

impl Copies for IdMap<Value, Value> {
    fn copy_of(&self, value: Value) -> Option<Value> {
        self.get(value).copied()
    }

    fn record(&mut self, value: Value, copy: Value) {
        self.insert(value, copy);
    }
}

struct Copier<'a, C> {
    to: &'a mut Body,
    /// `None` when copying within `to`.
    from: Option<&'a Body>,
    values: &'a mut C,
    blocks: FxHashMap<Block, Block>,
    /// Uses that were copied before the value that they name.
    early_uses: Vec<(Use, Value)>,
}

impl<'a, C: Copies> Copier<'a, C> {
    fn new(to: &'a mut Body, from: Option<&'a Body>, values: &'a mut C) -> Self {
        Self { to, from, values, blocks: FxHashMap::default(), early_uses: Vec::new() }
    }

    fn source(&self) -> &Body {
        self.from.unwrap_or(self.to)
    }

    fn op(&mut self, op: Op) -> Op {
        let from = self.source();
        let mut new = NewOp::of(op.def(from));
        // Plain loops, as collecting into a `SmallVec` is slow.
        let types = new.parts.result_types.insert(SmallVec::new());
        op.results(from).iter().for_each(|result| types.push(result.ty(from)));
        new.parts.attrs = op.attrs(from).clone();
        new.parts.operands = SmallVec::from_slice(op.operands(from));
        for block in op.successors(from) {
            new.parts.successors.push(*self.blocks.get(block).unwrap_or(block));
        }
        let (loc, regions) = (op.loc(from), op.regions(from).to_vec());
        regions.iter().for_each(|_| new.parts.regions.push(self.to.new_region()));

        let copy = self.to.ops.next_key();
        for (index, operand) in new.parts.operands.iter_mut().enumerate() {
            *operand = self.operand(*operand, Use { op: copy, index });
        }
        self.to.create_as_given(new, loc);
        for index in 0..copy.results(self.to).len() {
            self.values.record(op.result(self.source(), index), copy.result(self.to, index));
        }
        for (index, region) in regions.into_iter().enumerate() {
            self.region(region, copy.regions(self.to)[index]);
        }
        copy
    }

    fn operand(&mut self, value: Value, used: Use) -> Value {
        if let Some(copy) = self.values.copy_of(value) {
            return copy;
        }
        self.early_uses.push((used, value));
        self.from.map_or(value, |from| self.to.placeholder(value.ty(from)))
    }

    fn region(&mut self, region: Region, into: Region) {
        let blocks = region.blocks(self.source()).to_vec();
        for &block in &blocks {
            let copy = self.to.add_block(into, []);
            self.blocks.insert(block, copy);
            for arg in block.args(self.source()).to_vec() {
                let (ty, loc) = (arg.ty(self.source()), arg.loc(self.source()));
                self.values.record(arg, self.to.add_block_arg(copy, ty, loc));
            }
        }
        for block in blocks {
            for op in block.ops(self.source()).collect::<Vec<Op>>() {
                let copy = self.op(op);
                self.to.move_op(copy, Place::End(self.blocks[&block]));
            }
        }
    }

    fn finish(self) {
        for (Use { op, index }, value) in self.early_uses {
            if let Some(copy) = self.values.copy_of(value) {
                self.to.set_operand(op, index, copy);
            }
        }
    }
}

impl Builder<'_> {
    /// Copies an op of another body here, and adds its results to `values`.
    /// An operand that `values` lacks becomes a placeholder, which fails verification.
    pub fn copy(&mut self, from: &Body, op: impl Into<Op>, values: &mut ValueMap) -> Op {
        self.copy_op(Some(from), op.into(), values)
    }

    /// Copies an op of this body here, and adds its results to `values`.
    /// An operand that `values` lacks stays as it is.
    pub fn duplicate(&mut self, op: impl Into<Op>, values: &mut ValueMap) -> Op {
        self.copy_op(None, op.into(), values)
    }

    pub(super) fn copy_op(&mut self, from: Option<&Body>, op: Op, values: &mut impl Copies) -> Op {
        let mut copier = Copier::new(self, from, values);
        let copy = copier.op(op);
        copier.finish();
        self.insert(copy)
    }

    /// Copies the ops of another body's block here, with `args` for its arguments.
    /// Returns what its terminator yields, without copying that.
    pub fn copy_block(
        &mut self,
        from: &Body,
        block: Block,
        args: &[Value],
        values: &mut ValueMap,
    ) -> Vec<Value> {
        values.reserve(block.ops(from).count());
        self.copy_block_into(from, block, args, values)
    }

    pub(crate) fn copy_block_into(
        &mut self,
        from: &Body,
        block: Block,
        args: &[Value],
        values: &mut impl Copies,
    ) -> Vec<Value> {
        block.args(from).iter().zip(args).for_each(|(&old, &new)| values.record(old, new));
        for op in block.ops_before_terminator(from) {
            self.copy_op(Some(from), op, values);
        }
        let yielded = block.yielded(from).iter();
        yielded
            .map(|&value| values.copy_of(value).unwrap_or_else(|| self.placeholder(value.ty(from))))
            .collect()
    }
}

impl Body {
    /// Appends copies of a region's blocks to `into`. The region is in `from`, or else in this body.
    pub fn copy_region(&mut self, from: Option<&Body>, region: Region, into: Region, values: &mut ValueMap) {
        let mut copier = Copier::new(self, from, values);
        copier.region(region, into);
        copier.finish();
    }
}
