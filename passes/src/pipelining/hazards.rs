//! What makes a split, or a schedule of it, change the program's meaning.

use opsmith::def::Access;
use opsmith::{Body, Diagnostic, Op, Result, Value};
use opsmith_generated::{tf, tf_type};

use super::Stage;
use super::split::Split;

/// One op that uses a variable or other resource of the step.
#[derive(Clone, Copy)]
struct Touch {
    op: Op,
    stage: Stage,
    writes: bool,
}

/// A variable must come in whole and once, so that each stage can have a copy of its input op.
pub(super) fn check_handles(ir: &Body) -> Result {
    for handle in handles(ir) {
        let users = || handle.users(ir).filter(|&user| user != ir.entry().terminator(ir));
        let Some(input) = users().filter_map(|user| user.cast::<tf::TPUReplicatedInput>(ir)).last() else {
            continue;
        };
        if !input.is_packed(ir) {
            return Err((input.error(
                ir,
                "brings in a variable that is not packed, which a step with stage marks cannot use",
            ))
            .with_help("pack the replicas' variables into one handle, and set `is_packed`"));
        }
        if let Some(other) = users().find(|&user| user != *input) {
            return Err((other.error(ir, "uses a variable that the step already brings to the TPU"))
                .with_note(input.loc(ir), "brought in here")
                .with_help(
                    "in a step with stage marks, use a variable only through its one replicated input",
                ));
        }
    }
    Ok(())
}

/// TensorFlow's embedding stages take a table by value, so it is read and written whole.
pub(super) fn check_tables(split: &Split) -> Result {
    let ir = &split.ir;
    for handle in
        handles(ir).filter(|handle| handle.users(ir).any(|user| user.is::<tf::TPUReplicatedInput>(ir)))
    {
        let touches = touches(split, handle);
        let is_whole = |op: Op| op.is::<tf::ReadVariableOp>(ir) || op.is::<tf::AssignVariableOp>(ir);
        let lookup = touches.iter().find(|touch| touch.stage == Stage::Forward);
        if let Some(other) = lookup.and(touches.iter().find(|touch| !is_whole(touch.op))) {
            return Err((other.op.error(
                ir,
                "uses an embedding table in place, but the stages may only read or assign all of it",
            ))
            .with_help("read the table with `tf.ReadVariableOp`, and work on its value"));
        }
    }
    Ok(())
}

/// The handles that a lookup reads and an update writes.
pub(super) fn updated_tables(split: &Split) -> impl Iterator<Item = Value> {
    handles(&split.ir).filter(|&handle| {
        let touches = touches(split, handle);
        touches.iter().any(|touch| touch.stage == Stage::Forward)
            && touches.iter().any(|touch| touch.stage == Stage::Backward && touch.writes)
    })
}

fn handles(ir: &Body) -> impl Iterator<Item = Value> {
    ir.args().iter().copied().filter(|arg| tf_type::is_handle(arg.ty(ir)))
}

/// The ops that use a handle, directly or through replicated inputs, in program order.
fn touches(split: &Split, handle: Value) -> Vec<Touch> {
    let ir = &split.ir;
    let through =
        |user: Op| if user.is::<tf::TPUReplicatedInput>(ir) { user.users(ir).collect() } else { vec![user] };
    let touch = |op: Op| {
        let writes = !op.effects_all(ir, |_, effect| effect.access == Access::Read);
        Some(Touch { op, stage: split.stage(op)?, writes })
    };
    let mut touches: Vec<Touch> = handle.users(ir).flat_map(through).filter_map(touch).collect();
    touches.sort_by_key(|touch| touch.op.ancestor_in(ir, ir.entry()).map(|op| op.position(ir)));
    touches
}

/// Running the stages in turn must keep each value before its users, and each write in its place.
pub(super) fn check_order(split: &Split) -> Result {
    let ir = &split.ir;
    for (op, stage) in ir.entry().ops(ir).filter_map(|op| Some((op, split.stage(op)?))) {
        let mut producers = op.inputs(ir).filter_map(|value| value.op(ir));
        if let Some(producer) =
            producers.find(|&producer| split.stage(producer).is_none_or(|other| other > stage))
        {
            return Err((op.error(
                ir,
                format!("is in the {} stage, but needs a result that comes after it", stage.name()),
            ))
            .with_note(producer.loc(ir), "the result is computed here")
            .with_help(
                "a lookup may not depend on a table update or the compilation status of its own step",
            ));
        }
    }
    for handle in handles(ir) {
        // Of the touches so far, and of the writes among them, one in the latest stage.
        let (mut latest, mut latest_write) = (None::<Touch>, None::<Touch>);
        for touch in touches(split, handle) {
            if let Some(earlier) = (if touch.writes { latest } else { latest_write })
                .filter(|earlier| earlier.stage > touch.stage)
            {
                return Err(reordered(ir, touch, earlier, "must follow"));
            }
            latest = latest.filter(|latest| latest.stage >= touch.stage).or(Some(touch));
            latest_write = if touch.writes { Some(touch) } else { latest_write };
        }
    }
    Ok(())
}

fn reordered(ir: &Body, touch: Touch, other: Touch, relation: &str) -> Diagnostic {
    let (stage, other_stage) = (touch.stage.name(), other.stage.name());
    (touch.op.error(
        ir,
        format!(
            "is in the {stage} stage, but {relation} an op of the {other_stage} stage on the same resource"
        ),
    ))
    .with_note(other.op.loc(ir), "that op")
    .with_help("use the resource in one stage only, or change the marks")
}

/// A step starts before the one before it has updated its tables. Only a lookup's reads may be late.
pub(super) fn check_overlap(split: &Split) -> Result {
    let ir = &split.ir;
    for touches in handles(ir).map(|handle| touches(split, handle)) {
        let early = touches.iter().find(|touch| touch.stage <= Stage::Forward && touch.writes);
        if let Some((early, late)) = early.zip(touches.iter().find(|touch| touch.stage == Stage::Backward)) {
            return Err(reordered(ir, *early, *late, "would overtake the previous step's use by"));
        }
    }
    let is_late = |op: &Op| split.stage(*op).is_none_or(|stage| stage == Stage::Backward);
    if let Some(producer) = ir.returned().iter().filter_map(|value| value.op(ir)).find(is_late) {
        return Err((producer.error(
            ir,
            "gives the next step a loop value, but a pipelined loop has it only after that step has begun",
        ))
        .with_help("keep the value in a variable, or use the `_sequential` marks"));
    }
    Ok(())
}

/// The condition decides on a step before the dense stage of the one before it has run.
pub(super) fn check_condition(split: &Split, cond: &Body) -> Result {
    let ir = &split.ir;
    for ((read, &arg), next) in cond.args().iter().zip(ir.args()).zip(ir.returned()) {
        let Some(reader) = read.users(cond).last() else { continue };
        let producer = next.op(ir).filter(|&op| split.stage(op) == Some(Stage::Dense));
        let writer = || {
            touches(split, arg)
                .into_iter()
                .find(|touch| touch.writes && touch.stage >= Stage::Dense)
                .map(|touch| touch.op)
        };
        if let Some(late) = producer.or_else(|| tf_type::is_handle(arg.ty(ir)).then(writer)?) {
            return Err((reader.error(
                cond,
                "makes the loop's condition depend on a TPU result, which pipelining delivers one step late",
            ))
            .with_note(late.loc(ir), "the result comes from here")
            .with_help("end the loop on a count kept by the host, or use the `_sequential` marks"));
        }
    }
    Ok(())
}
