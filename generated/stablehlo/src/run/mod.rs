//! What the ops do in the interpreter, which lets the rule checker test a lowering to them.
//!
//! These are `run` hooks and no `eval` hooks, because nothing is to be folded: XLA does that.

mod bits;
mod elementwise;
mod layout;
mod linear;
mod products;
mod regions;
mod replicas;

use opsmith::hooks::Run;
use opsmith::interpret::{Datum, Flow, Machine, Object};
use opsmith::limits::KERNEL_STEPS_PER_ELEMENT;
use opsmith::tensor::{element_count, position};
use opsmith::{Attr, AttrKind, Body, DenseArray, Dims, Op, Str, Tensor};

use crate::stablehlo::{CustomCall, RngBitGenerator};
pub(crate) use replicas::{exchange, replica_id};

/// The `run` hook of the ops that have the trait `Runnable`.
pub(crate) fn run(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    if !op.regions(ir).is_empty() {
        return regions::run(op, ir, machine);
    }
    machine.apply_to_objects(op, ir, |operands, _| {
        let operands: Vec<&Tensor> = operands.iter().map(Object::tensor).collect::<Option<_>>()?;
        if let Some(result) = elementwise::compute(op, ir, &operands) {
            return Some(vec![result.into()]);
        }
        let dims = verified_dims(op, ir, operands.iter().copied())?;
        let result = layout::compute(op, ir, &operands, dims)
            .or_else(|| products::compute(op, ir, &operands, dims))
            .or_else(|| linear::compute(op, ir, &operands, dims))?;
        Some(vec![result.into()])
    })
}

impl Run for RngBitGenerator {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        if !bits::is_known(self, ir) {
            return machine.apply(*self, ir);
        }
        machine.apply_to_objects(*self, ir, |operands, _| {
            Some(bits::generate(self, ir, operands.first()?.tensor()?)?.map(Object::from).into())
        })
    }
}

/// A sharding only says where a value lies. Any other call is an unknown function.
impl Run for CustomCall {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        match (self.inputs(ir), self.outputs(ir)) {
            (&[input], [_]) if self.call_target_name(ir) == "Sharding" => Ok(vec![machine.get(input)]),
            _ => machine.apply(*self, ir),
        }
    }
}

/// The shape of the op's first result, if that is static and the operands have just the shapes of their types.
///
/// Only then has the verifier checked the op's attributes against these operands, on which the kernels rely.
fn verified_dims<'a>(
    op: Op,
    ir: &Body,
    operands: impl IntoIterator<Item = &'a Tensor>,
) -> Option<&'static [i64]> {
    let mut pairs = op.operands(ir).iter().zip(operands);
    if !pairs.all(|(value, tensor)| value.ty(ir).static_dims() == Some(tensor.dims())) {
        return None;
    }
    op.results(ir).first()?.ty(ir).static_dims()
}

/// Whether a kernel may take so many steps for each element of a result in this shape.
fn is_affordable(x: &Tensor, dims: &[i64], steps: &[i64]) -> bool {
    let work = element_count(&[dims, steps].concat());
    work.is_some_and(|work| work <= x.limit().saturating_mul(KERNEL_STEPS_PER_ELEMENT))
}

/// A parameter of an attribute such as `#stablehlo.dot<...>`.
fn param(attr: Attr, name: &str) -> Option<Attr> {
    let AttrKind::Dialect { def, params } = attr.kind() else { return None };
    params[def.params.iter().position(|param| param.name == name)?]
}

/// The word in the op's attribute of this name, such as `#stablehlo<fft_type RFFT>`.
fn word(op: Op, ir: &Body, name: &str) -> Option<Str> {
    param(op.attrs(ir).named(name)?, "word")?.to()
}

/// A parameter that lists dimensions.
fn axes(attr: Attr, name: &str) -> Option<Vec<usize>> {
    Some(param(attr, name)?.to::<DenseArray<i64>>()?.0.into_iter().map(|axis| axis as usize).collect())
}

fn other_axes(axes: &[usize], rank: usize) -> Vec<usize> {
    (0..rank).filter(|axis| !axes.contains(axis)).collect()
}

/// Every position in a shape, in order.
fn positions(dims: &[i64]) -> impl Iterator<Item = Dims> {
    (0..element_count(dims).unwrap_or(0)).map(move |offset| position(offset, dims))
}

/// The items of a list, or a 1 for each dimension if it is absent or empty.
fn ones_unless(list: Option<DenseArray<i64>>, rank: usize) -> Vec<i64> {
    list.map(|list| list.0).filter(|items| !items.is_empty()).unwrap_or(vec![1; rank])
}

/// How a window moves over some dimensions.
struct Window {
    strides: Vec<i64>,
    /// Two amounts for each dimension.
    padding: Vec<i64>,
    /// The gaps in the operand, and those in the window.
    base_dilations: Vec<i64>,
    dilations: Vec<i64>,
}

impl Window {
    /// Each attribute that is absent or empty changes nothing.
    fn new(rank: usize, padding: Option<Attr>, lists: [Option<DenseArray<i64>>; 3]) -> Self {
        let [strides, base_dilations, dilations] = lists.map(|list| ones_unless(list, rank));
        let padding = padding.and_then(|padding| Tensor::from_dense(padding.dense()?)?.ints());
        let padding = padding.filter(|amounts| !amounts.is_empty()).unwrap_or(vec![0; 2 * rank]);
        Self { strides, padding, base_dilations, dilations }
    }

    /// What one tap of the window at `place` covers in an operand of these sizes; `None` for padding or a gap.
    fn covered(&self, place: &[i64], tap: &[i64], sizes: &[i64]) -> Option<Dims> {
        let along = |axis: usize| {
            let start = place[axis].checked_mul(self.strides[axis])?.checked_sub(self.padding[2 * axis])?;
            let at = tap[axis].checked_mul(self.dilations[axis])?.checked_add(start)?;
            let gap = self.base_dilations[axis];
            (at >= 0 && at % gap == 0 && at / gap < sizes[axis]).then(|| at / gap)
        };
        (0..sizes.len()).map(along).collect()
    }
}
