use std::marker::PhantomData;

use smallvec::{Array, SmallVec};

use super::{Block, Op, Region, Value};
use crate::def::{OPERAND_SEGMENT_SIZES, OpDef};
use crate::{AttrValue, Attrs, Key, Str, Type};

/// An op that is described but not yet created. Each declared op's `new` returns one.
///
/// Result types that are not given are inferred, and regions that are not given start empty.
#[must_use = "hand it to a Builder to create the op"]
pub struct NewOp<T = Op> {
    pub(crate) def: &'static OpDef,
    pub(crate) parts: Parts,
    view: PhantomData<T>,
}

/// What an op is made of.
#[derive(Default)]
pub(crate) struct Parts {
    pub(crate) operands: SmallVec<[Value; 4]>,
    /// `None` asks for inference.
    pub(crate) result_types: Option<SmallVec<[Type; 2]>>,
    pub(crate) attrs: Attrs,
    pub(crate) regions: SmallVec<[Region; 4]>,
    pub(crate) successors: SmallVec<[Block; 4]>,
}

impl NewOp {
    /// An op of any definition, with nothing in it yet.
    #[inline]
    pub fn of(def: &'static OpDef) -> Self {
        Self { def, parts: Parts::default(), view: PhantomData }
    }
}

impl<T> NewOp<T> {
    pub(crate) fn viewed<U>(self) -> NewOp<U> {
        NewOp { def: self.def, parts: self.parts, view: PhantomData }
    }

    /// The same description without its view, so that one `match` can describe different ops.
    pub fn untyped(self) -> NewOp {
        self.viewed()
    }

    /// Appends operands.
    #[inline]
    pub fn with_operands(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        append(&mut self.parts.operands, values);
        self
    }

    /// Appends the values of the next declared operand, for an op that stores the sizes of its lists.
    pub fn with_operand_list(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        let before = self.parts.operands.len();
        self.parts.operands.extend(values);
        let mut sizes = self.parts.attrs.get(OPERAND_SEGMENT_SIZES).unwrap_or_default();
        sizes.0.push((self.parts.operands.len() - before) as i32);
        self.with(OPERAND_SEGMENT_SIZES, sizes)
    }

    /// Gives the type of the only result.
    pub fn with_type(self, ty: Type) -> Self {
        self.with_types([ty])
    }

    /// Gives the types of all results.
    #[inline]
    pub fn with_types(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        append(self.parts.result_types.insert(SmallVec::new()), types);
        self
    }

    /// Sets an attribute or marker.
    pub fn with<V: AttrValue>(mut self, key: Key<V>, value: impl Into<V>) -> Self {
        self.parts.attrs.set(key, value);
        self
    }

    /// Sets many attributes.
    pub fn with_attrs(mut self, attrs: impl IntoIterator<Item = (Str, crate::Attr)>) -> Self {
        self.parts.attrs.extend(attrs);
        self
    }

    /// Removes an attribute, such as a default that has been stored.
    pub fn without(mut self, name: &str) -> Self {
        self.parts.attrs.remove(name);
        self
    }

    /// Takes the attributes of `source` that its dialect `carries` through a rewrite.
    pub fn with_carried(mut self, source: impl Into<Op>, ir: &super::Body) -> Self {
        let source = source.into();
        if self.parts.attrs.is_empty() && source.carried_attrs(ir).count() == source.attrs(ir).len() {
            self.parts.attrs = source.attrs(ir).clone();
            return self;
        }
        self.with_attrs(source.carried_attrs(ir))
    }

    /// Stores the default of each attribute that has one and is not set, so that it is printed.
    pub fn with_defaults(mut self) -> Self {
        self.def.store_defaults(&mut self.parts.attrs, |_| true);
        self
    }

    /// Hands over regions from [`Body::new_region`](super::Body::new_region).
    #[inline]
    pub fn with_regions(mut self, regions: impl IntoIterator<Item = Region>) -> Self {
        append(&mut self.parts.regions, regions);
        self
    }

    /// Appends successors.
    pub fn with_successors(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.parts.successors.extend(blocks);
        self
    }
}

/// Most lists have an item or two, for which `extend` is slower.
#[inline(always)]
fn append<A: Array>(list: &mut SmallVec<A>, items: impl IntoIterator<Item = A::Item>) {
    let items = items.into_iter();
    if items.size_hint().0 > A::size() {
        list.reserve(items.size_hint().0);
    }
    items.for_each(|item| list.push(item));
}
