//! Branches, loops and assertions.

use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::{Body, NewOp, Op, Region, Tensor, Type};

use super::{computed, meanings, scalar, string};
use crate::tf::{
    Assert, Case, CaseRegion, CheckNumerics, CheckNumericsV2, GlobalIterId, If, IfRegion, IsFinite, NotEqual,
    ToBool, While, WhileRegion,
};

meanings! {
    If => |op, ir, machine| {
        let condition = truth(machine, machine.get(op.cond(ir)), op.cond(ir).ty(ir))?;
        let (branches, args) = ([op.else_branch(ir), op.then_branch(ir)], machine.get_all(op.input(ir)));
        machine.branch(&condition, 2, |machine, way| machine.call(branches[way], args.clone()))
    };
    Case => |op, ir, machine| {
        let (index, branches, args) = (machine.get(op.branch_index(ir)), op.branches(ir), machine.get_all(op.input(ir)));
        machine.branch(&index, branches.len(), |machine, way| machine.call(branches[way], args.clone()))
    };
    IfRegion => |op, ir, machine| one_region(*op, &[op.else_branch(ir), op.then_branch(ir)], ir, machine);
    CaseRegion => |op, ir, machine| one_region(*op, op.regions(ir), ir, machine);
    While => |op, ir, machine| {
        let declared = machine.module().function(op.cond(ir)).and_then(|cond| cond.result_types().first().copied());
        let condition = |machine: &mut Machine<'_>, state: Vec<Datum>| {
            let goes_on = machine.call(op.cond(ir), state.clone())?.pop().unwrap_or_default();
            Ok((truth(machine, goes_on, declared.unwrap_or(Type::int(1)))?, state))
        };
        machine.repeat(machine.get_all(op.input(ir)), condition, |machine, state| machine.call(op.body(ir), state))
    };
    WhileRegion => |op, ir, machine| {
        let condition = |machine: &mut Machine<'_>, state: Vec<Datum>| {
            let mut yielded = machine.block(op.cond(ir).entry(ir), ir, state.clone())?;
            // The condition may go on to yield the values for the body.
            let passed = yielded.split_off(yielded.len().min(1));
            Ok((yielded.pop().unwrap_or_default(), if passed.is_empty() { state } else { passed }))
        };
        let body = |machine: &mut Machine<'_>, state| machine.block(op.body(ir).entry(ir), ir, state);
        machine.repeat(machine.get_all(op.input(ir)), condition, body)
    };
    ToBool => |op, ir, machine| Ok(vec![truth(machine, machine.get(op.input(ir)), op.input(ir).ty(ir))?]);
    Assert => |op, ir, machine| {
        let shown = op.data(ir).iter().filter_map(|&value| machine.tensor(&machine.get(value)));
        let shown: Vec<Tensor> = shown.collect();
        let message = || shown.iter().map(Tensor::to_string).collect::<Vec<String>>().join(" ");
        machine.assert(&machine.get(op.condition(ir)), message).map(|()| Vec::new())
    };
    CheckNumerics | CheckNumericsV2 => |op, ir, machine| {
        let value = machine.get(op.tensor(ir));
        let is_finite = computed(machine, IsFinite::DEF, std::slice::from_ref(&value))?;
        machine.assert(&is_finite, || format!("`{}` is not finite", op.message(ir))).map(|()| vec![value])
    };
    GlobalIterId => |op, ir, machine| {
        if machine.reads_late() {
            return Err(op.error(ir, "counts steps on the TPU, which the interpreter cannot follow through pipelining").into());
        }
        machine.apply(*op, ir)
    };
}

fn one_region(op: Op, regions: &[Region], ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    let selector = machine.get(op.operand(ir, 0));
    machine.branch(&selector, regions.len(), |machine, way| {
        machine.block(regions[way].entry(ir), ir, Vec::new())
    })
}

/// A scalar is true unless it is zero or empty, and any other tensor unless it has no element.
fn truth(machine: &mut Machine<'_>, value: Datum, declared: Type) -> Flow<Datum> {
    let (element, boolean) = (declared.element().resolved(), Type::int(1));
    match machine.shape(&value) {
        Some(dims) if !dims.is_empty() => Ok(scalar(machine, boolean, i32::from(!dims.contains(&0)))),
        _ if element == boolean => Ok(value),
        Some(_) => {
            let zero = if element.bit_width().is_some() {
                scalar(machine, element, 0)
            } else {
                string(machine, b"")
            };
            computed(machine, NotEqual::DEF, &[value, zero])
        }
        None => Ok(machine.compute(NewOp::of(ToBool::DEF), &[value])?.pop().unwrap_or_default()),
    }
}
