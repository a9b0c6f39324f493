//! Lifting out of calls, conditionals and loops, whose functions take variables as arguments.

use std::collections::VecDeque;

use opsmith::dialects::builtin::{Call, Loop};
use opsmith::verify::TypeList;
use opsmith::{Attrs, Body, FuncId, HashMap, Op, Result, Symbol, Type, Value};
use opsmith_generated::{tf, tf_type};

use super::Lifter;
use super::accesses;
use super::regions::{changing_handle, refuse_writes_in_condition};
use crate::analysis::{Alias, callees};
use crate::build::variable_type;

/// What becomes of an argument.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// It is no handle, or one that is needed as such.
    Stays,
    /// It is a handle that nothing reads or writes.
    Goes,
    /// It becomes the variable's value.
    Value { ty: Type, is_written: bool },
}

/// The copy of a function that takes and gives values.
#[derive(Clone)]
pub(super) struct LiftedCallee {
    id: FuncId,
    fates: Vec<Fate>,
}

impl Fate {
    fn is_written(self) -> bool {
        matches!(self, Fate::Value { is_written: true, .. })
    }

    /// What suits two functions that get the same argument.
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Fate::Stays, _) | (_, Fate::Stays) => Fate::Stays,
            (Fate::Goes, fate) | (fate, Fate::Goes) => fate,
            (Fate::Value { ty, is_written }, _) => {
                Fate::Value { ty, is_written: is_written || other.is_written() }
            }
        }
    }
}

fn fates_in(ir: &Body) -> Vec<Fate> {
    let all = accesses::of_blocks(ir, &[ir.entry()]);
    let fate = |arg: &Value| match all.get(arg) {
        None if tf_type::is_handle(arg.ty(ir)) => Fate::Goes,
        Some(accesses) if !accesses.is_pinned => accesses
            .types(ir)
            .next()
            .map_or(Fate::Goes, |ty| Fate::Value { ty, is_written: !accesses.writes.is_empty() }),
        _ => Fate::Stays,
    };
    ir.args().iter().map(fate).collect()
}

/// Makes a function take values. `returned` chooses its results from the old ones and each argument's last value.
fn take_values(ir: &mut Body, fates: &[Fate], returned: impl FnOnce(&[Value], &[Value]) -> Vec<Value>) {
    let (all, args) = (accesses::of_blocks(ir, &[ir.entry()]), ir.args().to_vec());
    let lifted = args
        .iter()
        .zip(fates)
        .filter_map(|(arg, fate)| if let Fate::Value { ty, .. } = fate { Some((*arg, *ty)) } else { None });
    let lifted: Vec<(Value, Type)> = lifted.collect();
    for &(arg, ty) in &lifted {
        all.get(&arg).into_iter().for_each(|accesses| _ = accesses.dissolve(ir, ir.entry(), Some(arg)));
        ir.set_type(arg, ty);
    }
    let last = |(arg, fate): (&Value, &Fate)| {
        all.get(arg)
            .filter(|_| fate.is_written())
            .and_then(|accesses| Some(accesses.writes.first()?.value(ir)))
            .unwrap_or(*arg)
    };
    let last: Vec<Value> = args.iter().zip(fates).map(last).collect();
    ir.set_returned(&returned(ir.returned(), &last));
    lifted.iter().filter_map(|(arg, _)| all.get(arg)).for_each(|accesses| accesses.erase_writes(ir));
    ir.retain_block_args(ir.entry(), |at| fates[at] != Fate::Goes);
}

/// The old results that are no handles, then the last value of each variable that is written.
fn values_then_updates(old: &[Value], last: &[Value], is_handle: &[bool], fates: &[Fate]) -> Vec<Value> {
    let kept = old.iter().zip(is_handle).filter(|(_, is_handle)| !**is_handle).map(|(value, _)| *value);
    kept.chain(last.iter().zip(fates).filter(|(_, fate)| fate.is_written()).map(|(value, _)| *value))
        .collect()
}

fn handle_results(op: Op, ir: &Body) -> Vec<bool> {
    op.results(ir).iter().map(|result| tf_type::is_handle(result.ty(ir))).collect()
}

/// Has an op pass values, from operand `first` on. Returns the handles that it passed.
fn pass_values(ir: &mut Body, op: Op, first: usize, fates: &[Fate]) -> Vec<Value> {
    let handles = op.operands(ir)[first..].to_vec();
    for (at, (&handle, &fate)) in handles.iter().zip(fates).enumerate() {
        if let Fate::Value { ty, .. } = fate {
            let value = ir.before(op).value(tf::ReadVariableOp::new(handle, ty));
            ir.set_operand(op, first + at, value);
        }
    }
    ir.retain_operands(op, |at| at < first || fates[at - first] != Fate::Goes);
    handles
}

/// Has a call or conditional pass values, and gives it the results of [`values_then_updates`].
fn pass_values_and_update(ir: &mut Body, op: Op, first: usize, fates: &[Fate], result_types: &[Type]) {
    let (handles, is_handle) = (pass_values(ir, op, first, fates), handle_results(op, ir));
    ir.retain_results(op, |at| !is_handle[at]);
    let mut builder = ir.after(op);
    for (handle, _) in handles.into_iter().zip(fates).filter(|(_, fate)| fate.is_written()) {
        let ty = result_types[op.results(&builder).len()];
        let value = builder.add_result(op, ty);
        accesses::write(&mut builder, handle, value, &Attrs::new());
    }
}

/// Whether one variable is passed twice and written, so that its two values would part ways.
fn has_written_twin(handles: &[Value], fates: &[Fate]) -> bool {
    let mut seen = HashMap::<Value, bool>::default();
    let used = handles.iter().zip(fates).filter(|(_, fate)| matches!(fate, Fate::Value { .. }));
    used.into_iter().any(|(&handle, fate)| {
        seen.insert(handle, fate.is_written()).is_some_and(|was_written| was_written || fate.is_written())
    })
}

impl Lifter<'_> {
    /// The functions that an op runs, if all can be lifted and take its operands from `first` on.
    fn liftable_callees(&self, id: FuncId, op: Op, first: usize) -> Option<Vec<FuncId>> {
        let ir = &self.module[id];
        let is_liftable = |callee: &FuncId| {
            self.ready.contains(callee) && self.module[*callee].args().len() + first == op.operands(ir).len()
        };
        let has_handles =
            op.operands(ir).iter().chain(op.results(ir)).any(|value| tf_type::is_handle(value.ty(ir)));
        callees(op, ir)
            .into_iter()
            .map(|name| self.module.lookup(name).filter(is_liftable))
            .collect::<Option<_>>()
            .filter(|_| has_handles)
    }

    fn joint_fates(&self, functions: &[FuncId]) -> Vec<Fate> {
        let each = functions.iter().map(|&function| fates_in(&self.module[function]));
        each.reduce(|joint, next| joint.into_iter().zip(next).map(|(a, b)| a.join(b)).collect())
            .unwrap_or_default()
    }

    /// Checks that each function uses a variable as the type that the op's handle says it holds.
    fn check_held_types(&self, id: FuncId, op: Op, first: usize, functions: &[FuncId]) -> Result {
        let ir = &self.module[id];
        for function in functions.iter().map(|&function| &self.module[function]) {
            for (handle, fate) in op.operands(ir)[first..].iter().zip(fates_in(function)) {
                if let (Some(held), Fate::Value { ty, .. }) = (variable_type(handle.ty(ir)), fate)
                    && held.element() != ty.element()
                    && !tf_type::cast_compatible(held, ty)
                {
                    let name = function.name();
                    return Err(op
                        .error(ir, format_args!("passes a variable of {held} that {name} uses as {ty}"))
                        .with_note(function.root().loc(function), "the function")
                        .with_help("read and write a variable with the element type that it holds"));
                }
            }
        }
        Ok(())
    }

    /// Gives the op a copy of each of its functions that another op also names.
    fn own_callees(&mut self, id: FuncId, op: Op, functions: Vec<FuncId>) -> Vec<FuncId> {
        let own = |function: FuncId| {
            let references = self.references.entry(function).or_insert(1);
            *references -= 1;
            if *references == 0 { function } else { self.module.clone_function(function) }
        };
        let owned: Vec<FuncId> = functions.iter().copied().map(own).collect();
        // One function may be named twice, and then gets two replacements.
        let mut replacements = HashMap::<Symbol, VecDeque<Symbol>>::default();
        for (&old, &new) in functions.iter().zip(&owned) {
            replacements.entry(self.module[old].name()).or_default().push_back(self.module[new].name());
        }
        let mut replace = |name| replacements.get_mut(&name).and_then(VecDeque::pop_front).unwrap_or(name);
        let ir = &mut self.module[id];
        for declared in op.def(ir).attrs {
            if let Some(value) = op.attrs(ir).named(declared.name) {
                ir.attrs_mut(op).insert(declared.name.into(), value.map_symbols(&mut replace));
            }
        }
        owned
    }

    /// Replaces each handle that an op gives with the operand that every one of `functions` returns there.
    fn bypass_handles(&mut self, id: FuncId, op: Op, first: usize, functions: &[FuncId]) -> Result {
        for (at, _) in
            handle_results(op, &self.module[id]).into_iter().enumerate().filter(|(_, is_handle)| *is_handle)
        {
            let origin = |function: &FuncId| {
                self.module[*function].returned().get(at)?.function_arg_index(&self.module[*function])
            };
            let ir = &self.module[id];
            let wanted = if op.is::<Loop>(ir) { Some(at) } else { origin(&functions[0]) };
            let aliases = self.aliases.function(ir.name());
            let is_wanted = |position: Option<usize>| {
                let Some((position, wanted)) = position.zip(wanted) else { return false };
                let [given, wanted] = [position, wanted].map(|position| op.operand(ir, first + position));
                given == wanted || aliases.is_some_and(|aliases| aliases.alias(given, wanted) == Alias::Must)
            };
            let stray = functions.iter().find(|function| !is_wanted(origin(function)));
            if let Some(stray) = stray.map(|&stray| &self.module[stray]) {
                return Err(
                    changing_handle(op, at, ir).with_note(stray.root().loc(stray), "this function gives it")
                );
            }
            let ir = &mut self.module[id];
            ir.replace_uses(op.result(ir, at), op.operand(ir, first + wanted.unwrap_or_default()));
        }
        Ok(())
    }

    pub(super) fn lift_branches(&mut self, id: FuncId, op: Op) -> Result {
        let Some(branches) = self.liftable_callees(id, op, 1) else { return Ok(()) };
        self.check_held_types(id, op, 1, &branches)?;
        self.bypass_handles(id, op, 1, &branches)?;
        let (fates, is_handle) = (self.joint_fates(&branches), handle_results(op, &self.module[id]));
        if has_written_twin(&op.operands(&self.module[id])[1..], &fates) {
            return Ok(());
        }
        let branches = self.own_callees(id, op, branches);
        for &branch in &branches {
            take_values(&mut self.module[branch], &fates, |old, last| {
                values_then_updates(old, last, &is_handle, &fates)
            });
        }
        let types = self.module[branches[0]].result_types().to_vec();
        pass_values_and_update(&mut self.module[id], op, 1, &fates, &types);
        Ok(())
    }

    pub(super) fn lift_loop(&mut self, id: FuncId, op: Op) -> Result {
        let Some(functions) = self.liftable_callees(id, op, 0) else { return Ok(()) };
        if self.module[functions[0]].result_types().iter().any(|&ty| tf_type::is_handle(ty)) {
            let error = op.error(&self.module[id], "has a condition that gives a variable's handle");
            return Err(error.with_help("read the variable in the condition, and give its value"));
        }
        refuse_writes_in_condition(self.module[functions[0]].entry(), &self.module[functions[0]])?;
        self.check_held_types(id, op, 0, &functions)?;
        self.bypass_handles(id, op, 0, &functions[1..])?;
        let fates = self.joint_fates(&functions);
        if has_written_twin(op.operands(&self.module[id]), &fates) {
            return Ok(());
        }
        let functions = self.own_callees(id, op, functions);
        take_values(&mut self.module[functions[0]], &fates, |old, _| old.to_vec());
        take_values(&mut self.module[functions[1]], &fates, |old, last| {
            let kept = (0..fates.len()).filter(|&at| fates[at] != Fate::Goes);
            kept.map(|at| if fates[at] == Fate::Stays { old[at] } else { last[at] }).collect()
        });
        let ir = &mut self.module[id];
        let (handles, mut builder) = (pass_values(ir, op, 0, &fates), ir.after(op));
        for (at, &fate) in fates.iter().enumerate() {
            if let Fate::Value { ty, is_written } = fate {
                let result = op.result(&builder, at);
                builder.set_type(result, ty);
                if is_written {
                    accesses::write(&mut builder, handles[at], result, &Attrs::new());
                }
            }
        }
        ir.retain_results(op, |at| fates[at] != Fate::Goes);
        Ok(())
    }

    pub(super) fn lift_call(&mut self, id: FuncId, op: Op) -> Result {
        let Some(&[callee]) = self.liftable_callees(id, op, 0).as_deref() else { return Ok(()) };
        let (ir, returned) = (&self.module[id], TypeList::returned_by(&self.module[callee]));
        TypeList::results(op, ir).check(&returned, |_, _| true, op, ir)?;
        self.bypass_handles(id, op, 0, &[callee])?;
        if !self.lifted_callees.contains_key(&callee) {
            let lifted = self.copy_with_values(callee, &handle_results(op, &self.module[id]));
            self.lifted_callees.insert(callee, lifted);
        }
        let operands = op.operands(&self.module[id]);
        let Some(lifted) =
            self.lifted_callees[&callee].as_ref().filter(|lifted| !has_written_twin(operands, &lifted.fates))
        else {
            return Ok(());
        };
        let (name, types) = (self.module[lifted.id].name(), self.module[lifted.id].result_types().to_vec());
        let ir = &mut self.module[id];
        let old = op.cast::<Call>(ir).map(|call| call.callee(ir));
        ir.rename_symbols(op, |symbol| if Some(symbol) == old { name } else { symbol });
        pass_values_and_update(ir, op, 0, &lifted.fates, &types);
        Ok(())
    }

    /// `None` if the function has nothing to lift.
    fn copy_with_values(&mut self, callee: FuncId, is_handle: &[bool]) -> Option<LiftedCallee> {
        let fates = Some(fates_in(&self.module[callee]))
            .filter(|fates| fates.iter().any(|&fate| fate != Fate::Stays))?;
        let (id, name) = (
            self.module.clone_function(callee),
            format!("{}_resource_lifted", self.module[callee].name().as_str()),
        );
        self.module.rename(id, Symbol::new(name));
        take_values(&mut self.module[id], &fates, |old, last| {
            values_then_updates(old, last, is_handle, &fates)
        });
        Some(LiftedCallee { id, fates })
    }
}
