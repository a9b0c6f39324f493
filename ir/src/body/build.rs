//! Creating ops.

use std::ops::{Deref, DerefMut};

use cranelift_entity::EntityRef;

use super::new_op::Parts;
use super::{Block, Body, Fact, NewOp, Op, OpData, OpView, Owner, Value};
use crate::Loc;
use crate::def::Arity;

/// A position in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Just before an op.
    Before(Op),
    /// Just after an op.
    After(Op),
    /// Before a block's first op.
    Start(Block),
    /// After a block's last op.
    End(Block),
}

/// Creates ops one after another at a place. It also stands for its [`Body`].
pub struct Builder<'a> {
    ir: &'a mut Body,
    place: Place,
    loc: Loc,
}

impl Body {
    /// A builder at `place`, whose ops get the location `loc`.
    pub fn at(&mut self, place: Place, loc: Loc) -> Builder<'_> {
        Builder { ir: self, place, loc }
    }

    /// A builder just before `op`, with its location.
    pub fn before(&mut self, op: impl Into<Op>) -> Builder<'_> {
        let op = op.into();
        self.at(Place::Before(op), op.loc(self))
    }

    /// A builder just after `op`, with its location.
    pub fn after(&mut self, op: impl Into<Op>) -> Builder<'_> {
        let op = op.into();
        self.at(Place::After(op), op.loc(self))
    }

    /// A builder at the start of `block`, with the location of the op around it.
    pub fn at_start(&mut self, block: Block) -> Builder<'_> {
        self.at(Place::Start(block), self.loc_around(block))
    }

    /// A builder at the end of `block`, with the location of the op around it.
    pub fn at_end(&mut self, block: Block) -> Builder<'_> {
        self.at(Place::End(block), self.loc_around(block))
    }

    fn loc_around(&self, block: Block) -> Loc {
        block.parent(self).map(|op| op.loc(self)).unwrap_or_default()
    }

    /// Creates an op that stands nowhere until [`Body::move_op`] places it.
    pub fn create<T: OpView>(&mut self, new: NewOp<T>, loc: Loc) -> T {
        T::wrap(self.create_op(new.untyped(), loc))
    }

    fn create_op(&mut self, mut new: NewOp, loc: Loc) -> Op {
        let def = new.def;
        let declared_regions = def.regions.iter().filter(|region| region.arity == Arity::One).count();
        while new.parts.regions.len() < declared_regions {
            new.parts.regions.push(self.new_region());
        }
        let infer = new.parts.result_types.is_none();
        if infer {
            new.parts.result_types =
                Some(def.unshaped_result_types(&new.parts.operands, &new.parts.attrs, self));
        }
        let op = self.create_as_given(new, loc);
        if infer {
            for (result, ty) in op.infer_result_types(self) {
                self.values[result].ty = ty;
            }
        }
        op
    }

    /// Creates an op with just the parts given, right or wrong, for the verifier to judge.
    pub(crate) fn create_as_given(&mut self, new: NewOp, loc: Loc) -> Op {
        let Parts { operands, result_types, mut attrs, regions, successors } = new.parts;
        let facts = self.census.add(new.def);
        if facts.has(Fact::StoresDefaults) {
            new.def.store_defaults(&mut attrs, |attr| attr.always_stored);
            if operands.is_empty() {
                new.def.store_empty_operand_sizes(&mut attrs);
            }
        }
        let (op, first_result) = (self.ops.next_key(), self.values.len());
        for (index, &ty) in result_types.as_deref().unwrap_or_default().iter().enumerate() {
            self.new_value(ty, Owner::Op(op), index);
        }
        regions.iter().for_each(|&region| self.regions[region].parent = op.into());
        if !successors.is_empty() {
            self.successors.insert(op, self.block_lists.add(successors));
        }
        let loc = self.store_loc(loc);
        self.ops.push(OpData {
            def: new.def,
            facts,
            loc,
            operands: self.operands.add(operands.iter().copied()),
            results: self.defined.add((first_result..self.values.len()).map(Value::new)),
            regions: self.region_lists.add(regions.iter().copied()),
            attrs: (!attrs.is_empty()).then(|| self.attrs.push(attrs)).into(),
            parent: None.into(),
            prev: None.into(),
            next: None.into(),
            order: 0,
            erased: false,
            unverified: false,
        });
        self.link_operands(op, 0);
        self.touch(op);
        op
    }
}

impl Builder<'_> {
    /// Creates an op here. The next one comes after it.
    pub fn add<T: OpView>(&mut self, new: NewOp<T>) -> T {
        let op = self.ir.create_op(new.untyped(), self.loc);
        T::wrap(self.insert(op))
    }

    /// Creates an op here, and returns its first result.
    pub fn value<T>(&mut self, new: NewOp<T>) -> Value {
        self.add(new.untyped()).result(self, 0)
    }

    /// Moves an op here. The next one comes after it.
    pub fn insert(&mut self, op: impl Into<Op>) -> Op {
        let op = op.into();
        self.ir.move_op(op, self.place);
        if let Place::After(_) | Place::Start(_) = self.place {
            self.place = Place::After(op);
        }
        op
    }

    /// Gives later ops another location.
    pub fn located(&mut self, loc: Loc) -> &mut Self {
        self.loc = loc;
        self
    }

    /// The location that new ops get.
    pub fn loc(&self) -> Loc {
        self.loc
    }

    /// Where the next op goes.
    pub fn place(&self) -> Place {
        self.place
    }
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.ir
    }
}
