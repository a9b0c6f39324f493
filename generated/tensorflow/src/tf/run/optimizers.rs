//! The steps of optimizers, from the formulas that TensorFlow documents for its kernels.

use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::{Body, Op, Type};

use super::expression::Expression::{self, Known, Number};
use super::{meanings, variables};
use crate::tf::*;
use crate::tf_type::is_handle;

const ONE: Expression = Number(1);
const TWO: Expression = Number(2);

/// Gives `step` the operands, with each variable's value for its handle, and assigns the variables what it returns.
fn update<const OPERANDS: usize, const VARIABLES: usize>(
    op: Op,
    ir: &Body,
    machine: &mut Machine<'_>,
    step: impl FnOnce(&[Expression; OPERANDS]) -> [Expression; VARIABLES],
) -> Flow<Vec<Datum>> {
    let element = op.operand(ir, VARIABLES).ty(ir).element().resolved();
    if element.int_width() == Some(1) {
        return Err(op.error(ir, "cannot compute with truth values").into());
    }
    let handles = machine.get_all(&op.operands(ir)[..VARIABLES]);
    if (0..VARIABLES).any(|at| handles[..at].iter().any(|earlier| earlier.is(&handles[at]))) {
        machine.doubt(op.error(ir, "is given one variable twice, so its result depends on its kernel"));
    }
    if VARIABLES > 2 && element.int_width().is_some() {
        machine.doubt(op.error(ir, "has no kernel for integers, so nothing says in which order it divides"));
    }
    if VARIABLES > 1 {
        machine.approximate();
    }
    let mut operands = [const { Number(0) }; OPERANDS];
    for (operand, &value) in operands.iter_mut().zip(op.operands(ir)) {
        let datum = machine.get(value);
        let is_variable = is_handle(value.ty(ir));
        *operand = Known(if is_variable {
            variables::read(machine, &datum, Type::unranked(element))?
        } else {
            datum
        });
    }
    for (new, &handle) in step(&operands).iter().zip(op.operands(ir)) {
        let new = new.value(machine, element)?;
        variables::write(machine, &machine.get(handle), &new)?;
    }
    Ok(Vec::new())
}

/// FTRL's operands after its three variables and its gradient.
fn require_scalar_settings(op: Op, ir: &Body) -> Flow<()> {
    if op.operands(ir)[4..].iter().any(|setting| setting.ty(ir).dims().is_some_and(|dims| !dims.is_empty())) {
        return Err(op.error(ir, "takes only scalars after its gradient").into());
    }
    Ok(())
}

fn root(x: &Expression) -> Expression {
    x.by(Sqrt::DEF, &[])
}

/// An average that keeps the share `decay` of `old`.
fn decayed(old: &Expression, new: Expression, decay: &Expression) -> Expression {
    old * decay + new * (ONE - decay)
}

fn adagrad([var, accum, lr, epsilon, grad]: [&Expression; 5], updates_slots: bool) -> [Expression; 2] {
    let accum = if updates_slots { accum + grad * grad } else { accum.clone() };
    [var - grad * lr / (root(&accum) + epsilon), accum]
}

fn ftrl(
    [var, accum, linear, grad, lr, l1, l2, shrinkage, power]: [&Expression; 9],
    is_scaled: bool,
) -> [Expression; 3] {
    let (squares, exponent) = (accum + grad * grad, Number(0) - power);
    let [old, new] = [accum, &squares].map(|sum| sum.by(Pow::DEF, &[&exponent]));
    // A `linear` that is scaled by the rate is never divided by it, so the rate may be zero.
    let scale = if is_scaled { lr } else { &ONE };
    let divisor = if is_scaled { &ONE } else { lr };
    let linear = linear + ((grad + TWO * shrinkage * var) * scale - (&new - old) / divisor * var);
    let bound = l1 * scale;
    let clipped = linear.by(ClipByValue::DEF, &[&(Number(0) - &bound), &bound]);
    let quotient = (clipped - &linear) / (new / divisor + TWO * l2 * scale);
    let is_beyond = linear.by(Abs::DEF, &[]).by(Greater::DEF, &[&bound]);
    [is_beyond.by(SelectV2::DEF, &[&quotient, &Number(0)]), squares, linear]
}

/// Moves `value` towards zero by the penalties, at the step size `rate`.
fn proximal(value: Expression, rate: &Expression, l1: &Expression, l2: &Expression) -> Expression {
    let size = (value.by(Abs::DEF, &[]) - rate * l1).by(Maximum::DEF, &[&Number(0)]);
    let shrunk = value.by(Sign::DEF, &[]) * size;
    l1.by(Greater::DEF, &[&Number(0)]).by(SelectV2::DEF, &[&shrunk, &value]) / (ONE + rate * l2)
}

meanings! {
    ResourceApplyProximalGradientDescent => |op, ir, machine| {
        update(*op, ir, machine, |[var, lr, l1, l2, grad]| [proximal(var - grad * lr, lr, l1, l2)])
    };
    ResourceApplyProximalAdagrad => |op, ir, machine| update(*op, ir, machine, |[var, accum, lr, l1, l2, grad]| {
        let accum = accum + grad * grad;
        let rate = lr / root(&accum);
        [proximal(var - grad * &rate, &rate, l1, l2), accum]
    });
    ResourceApplyAdaMax => |op, ir, machine| {
        update(*op, ir, machine, |[var, m, v, beta1_power, lr, beta1, beta2, epsilon, grad]| {
            let m = m + (grad - m) * (ONE - beta1);
            let v = (v * beta2).by(Maximum::DEF, &[&grad.by(Abs::DEF, &[])]);
            [var - lr / (ONE - beta1_power) * &m / (&v + epsilon), m, v]
        })
    };
    ResourceApplyAdadelta => |op, ir, machine| update(*op, ir, machine, |[var, accum, updates, lr, rho, epsilon, grad]| {
        let accum = decayed(accum, grad * grad, rho);
        let step = root(&(updates + epsilon)) / root(&(&accum + epsilon)) * grad;
        [var - &step * lr, accum, decayed(updates, &step * &step, rho)]
    });
    AssignAddVariableOp => |op, ir, machine| update(*op, ir, machine, |[var, delta]| [var + delta]);
    AssignSubVariableOp => |op, ir, machine| update(*op, ir, machine, |[var, delta]| [var - delta]);
    ResourceApplyGradientDescent => |op, ir, machine| update(*op, ir, machine, |[var, lr, grad]| [var - grad * lr]);
    ResourceApplyMomentum => |op, ir, machine| update(*op, ir, machine, |[var, accum, lr, grad, momentum]| {
        let accum = accum * momentum + grad;
        [var - if op.use_nesterov(ir) { grad * lr + &accum * (momentum * lr) } else { &accum * lr }, accum]
    });
    ResourceApplyKerasMomentum => |op, ir, machine| update(*op, ir, machine, |[var, accum, lr, grad, momentum]| {
        let accum = accum * momentum - grad * lr;
        [var + if op.use_nesterov(ir) { &accum * momentum - grad * lr } else { accum.clone() }, accum]
    });
    ResourceApplyAdagrad => |op, ir, machine| update(*op, ir, machine, |[var, accum, lr, grad]| {
        adagrad([var, accum, lr, &Number(0), grad], op.update_slots(ir))
    });
    ResourceApplyAdagradV2 => |op, ir, machine| {
        update(*op, ir, machine, |operands| adagrad(operands.each_ref(), op.update_slots(ir)))
    };
    ResourceApplyAdam => |op, ir, machine| {
        update(*op, ir, machine, |[var, m, v, beta1_power, beta2_power, lr, beta1, beta2, epsilon, grad]| {
            let alpha = lr * (root(&(ONE - beta2_power)) / (ONE - beta1_power));
            let (m, v) = (decayed(m, grad.clone(), beta1), decayed(v, grad * grad, beta2));
            let direction = if op.use_nesterov(ir) { decayed(&m, grad.clone(), beta1) } else { m.clone() };
            [var - direction * alpha / (root(&v) + epsilon), m, v]
        })
    };
    ResourceApplyRMSProp => |op, ir, machine| update(*op, ir, machine, |[var, ms, mom, lr, rho, momentum, epsilon, grad]| {
        let ms = decayed(ms, grad * grad, rho);
        let mom = mom * momentum + grad * lr / root(&(&ms + epsilon));
        [var - &mom, ms, mom]
    });
    ResourceApplyCenteredRMSProp => |op, ir, machine| {
        update(*op, ir, machine, |[var, mg, ms, mom, lr, rho, momentum, epsilon, grad]| {
            let (mg, ms) = (decayed(mg, grad.clone(), rho), decayed(ms, grad * grad, rho));
            let mom = mom * momentum + grad * lr / root(&(&ms - &mg * &mg + epsilon));
            [var - &mom, mg, ms, mom]
        })
    };
    ResourceApplyFtrl => |op, ir, machine| {
        require_scalar_settings(*op, ir)?;
        update(*op, ir, machine, |[var, accum, linear, grad, lr, l1, l2, power]| {
            ftrl([var, accum, linear, grad, lr, l1, l2, &Number(0), power], op.multiply_linear_by_lr(ir))
        })
    };
    ResourceApplyFtrlV2 => |op, ir, machine| {
        require_scalar_settings(*op, ir)?;
        update(*op, ir, machine, |operands| ftrl(operands.each_ref(), op.multiply_linear_by_lr(ir)))
    };
}
