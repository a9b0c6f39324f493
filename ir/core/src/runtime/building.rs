//! Building ops and regions in a rule, and ending it.

use super::Storable;
use crate::def::{AttrConstraint, OpDef};
use crate::rewrite::rule::Cursor;
use crate::rewrite::tables::ConstantValue;
use crate::rewrite::{Edit, Rewrite};
use crate::{Attr, Attrs, Block, Body, Loc, NewOp, Op, Place, Region, Str, Type, Value};

/// A part of a rule's result.
type Part<'p, 'a, T> = &'p mut dyn FnMut(&mut Rewrite<'a>) -> Option<T>;

/// Runs a part of a rule, and takes back what it did if it is unknown.
pub fn tentatively<'a, T>(rewrite: &mut Rewrite<'a>, part: Part<'_, 'a, T>) -> Option<T> {
    rewrite.tentatively(part)
}

/// Ends a rule by replacing its root.
pub fn replace_root(rewrite: &mut Rewrite<'_>, values: Vec<Value>) -> Option<()> {
    rewrite.end_with(values)
}

/// Ends a rule by erasing its root.
pub fn erase_root(rewrite: &mut Rewrite<'_>) -> Option<()> {
    rewrite.end_erased()
}

/// The result types of the op that replaces the root: the root's own, or in a conversion their new types.
pub fn root_types(rewrite: &Rewrite<'_>) -> Option<Vec<Type>> {
    let converted =
        |ty: Type| rewrite.scene.converter.get().and_then(|convert| convert(rewrite, ty)).unwrap_or(ty);
    Some(rewrite.root().results(rewrite).iter().map(|result| converted(result.ty(rewrite))).collect())
}

/// Creates a constant of the root's dialect.
pub fn new_constant(rewrite: &mut Rewrite<'_>, value: impl ConstantValue, ty: Type) -> Option<Value> {
    let (value, ty) = value.typed(ty)?;
    let root = rewrite.root();
    let def = root.def(rewrite);
    match def.constant(value, ty) {
        Some(new) => Some(rewrite.add(new.with_defaults()).result(rewrite, 0)),
        None if def.constant_ops().next().is_some() => None,
        None => {
            let rule = rewrite.trial.0;
            let error = root.error(
                rewrite,
                format_args!("needs a constant for the rule {rule}, but its dialect makes none"),
            );
            rewrite.refuse(
                error.with_help("give the dialect an op that is `ConstantLike`, or a `constant` hook"),
            )
        }
    }
}

/// Creates a scalar constant with the element type of the first of `others`.
pub fn scalar_like(rewrite: &mut Rewrite<'_>, value: impl ConstantValue, others: &[Value]) -> Option<Value> {
    let ty = others.first()?.ty(rewrite).resolved();
    new_constant(rewrite, value, if ty.is_tensor() { ty.with_dims(&[]) } else { ty })
}

/// The attribute for a value, if that is known.
pub fn store_known(value: Option<impl Storable>, kind: &AttrConstraint) -> Option<Attr> {
    Some(value?.store(kind))
}

/// A `unit` attribute, if it is known to be set.
pub fn store_unit(is_set: Option<bool>) -> Option<Attr> {
    is_set?.then(|| Attr::of(()))
}

/// An attribute with its name, if there is one.
pub fn entry(key: &str, value: Option<Attr>) -> Option<(Str, Attr)> {
    value.map(|value| (Str::new(key), value))
}

/// The entries of a dictionary.
pub fn entries(dictionary: Attr) -> Option<Vec<(Str, Attr)>> {
    Some(dictionary.to::<Attrs>()?.iter().collect())
}

/// A region without a block.
pub fn empty_region(rewrite: &mut Rewrite<'_>) -> Region {
    rewrite.target.new_region()
}

/// Regions that a new op can have: those that are new, and for each other one that its blocks will move to.
pub fn adopt(rewrite: &mut Rewrite<'_>, mut regions: Vec<Region>) -> Vec<Region> {
    for region in &mut regions {
        if region.parent(rewrite).is_some() {
            let (old, new) = (*region, empty_region(rewrite));
            rewrite.later(move |ir| ir.move_blocks(old, new));
            *region = new;
        }
    }
    regions
}

/// A new region of one block, which `fill` builds in.
pub fn build_region<'a>(
    rewrite: &mut Rewrite<'a>,
    fill: &mut dyn FnMut(&mut Rewrite<'a>, Block) -> Option<()>,
) -> Option<Region> {
    let (region, block) = rewrite.target.new_region_with_block();
    rewrite.queue(Edit::Region(region));
    at_end(rewrite, block, &mut |rewrite| fill(rewrite, block))?;
    Some(region)
}

/// Gives a new block an argument.
pub fn add_argument(rewrite: &mut Rewrite<'_>, block: Block, ty: Type) -> Value {
    let loc = rewrite.loc();
    rewrite.target.add_block_arg(block, ty, loc)
}

/// Gives a new block several.
pub fn add_arguments(rewrite: &mut Rewrite<'_>, block: Block, types: Vec<Type>) -> Vec<Value> {
    types.into_iter().map(|ty| add_argument(rewrite, block, ty)).collect()
}

/// Ends a new block.
pub fn terminate(rewrite: &mut Rewrite<'_>, terminator: &'static OpDef, values: Vec<Value>) {
    rewrite.add(NewOp::of(terminator).with_operands(values));
}

/// An op or a value.
pub trait Located: Copy {
    /// Where it came from.
    fn location(self, ir: &Body) -> Loc;
}

impl Located for Op {
    fn location(self, ir: &Body) -> Loc {
        self.loc(ir)
    }
}

impl Located for Value {
    fn location(self, ir: &Body) -> Loc {
        self.loc(ir)
    }
}

fn with_cursor<'a, T>(
    rewrite: &mut Rewrite<'a>,
    cursor: Cursor,
    build: impl FnOnce(&mut Rewrite<'a>) -> T,
) -> T {
    let outer = std::mem::replace(&mut rewrite.cursor, cursor);
    let value = build(rewrite);
    rewrite.cursor = outer;
    value
}

fn at<'a, T>(rewrite: &mut Rewrite<'a>, place: Place, build: impl FnOnce(&mut Rewrite<'a>) -> T) -> T {
    let cursor = Cursor { place: Some(place), ..rewrite.cursor };
    with_cursor(rewrite, cursor, build)
}

/// Builds just before an op. Nothing stands before the function itself.
pub fn before<'a, T>(rewrite: &mut Rewrite<'a>, op: Op, build: Part<'_, 'a, T>) -> Option<T> {
    op.parent_block(rewrite)?;
    at(rewrite, Place::Before(op), build)
}

/// Builds just after an op.
pub fn after<'a, T>(rewrite: &mut Rewrite<'a>, op: Op, build: Part<'_, 'a, T>) -> Option<T> {
    op.parent_block(rewrite)?;
    let place = rewrite.place_after(op);
    at(rewrite, place, build)
}

/// Builds at the start of a block.
pub fn at_start<'a, T>(rewrite: &mut Rewrite<'a>, block: Block, build: Part<'_, 'a, T>) -> Option<T> {
    let place = rewrite.start_of(block);
    at(rewrite, place, build)
}

/// Builds at the end of a block.
pub fn at_end<'a, T>(rewrite: &mut Rewrite<'a>, block: Block, build: Part<'_, 'a, T>) -> Option<T> {
    at(rewrite, Place::End(block), build)
}

/// Builds ops that have the location of `source`.
pub fn located<'a, T>(rewrite: &mut Rewrite<'a>, source: impl Located, build: Part<'_, 'a, T>) -> Option<T> {
    let cursor = Cursor { loc: Some(source.location(rewrite)), ..rewrite.cursor };
    with_cursor(rewrite, cursor, build)
}
