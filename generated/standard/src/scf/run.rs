//! What the ops do in the interpreter.

use opsmith::hooks::Run;
use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::{Body, NewOp, Region};

use super::{ExecuteRegion, For, If, IndexSwitch, Parallel, While};
use crate::arith::{AddI, CmpIPredicate};
use crate::cf::{compare, first_equal};

/// A region without a block does nothing.
fn run_region(region: Region, ir: &Body, machine: &mut Machine<'_>, args: Vec<Datum>) -> Flow<Vec<Datum>> {
    region.blocks(ir).first().map_or(Ok(Vec::new()), |&entry| machine.block(entry, ir, args))
}

impl Run for If {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let ways = [self.else_region(ir), self.then_region(ir)];
        machine.branch(&machine.get(self.condition(ir)), 2, |machine, way| {
            run_region(ways[way], ir, machine, Vec::new())
        })
    }
}

impl Run for IndexSwitch {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let case = first_equal(machine, &machine.get(self.selector(ir)), &self.cases(ir).0)?;
        let region = case.map_or(self.default_region(ir), |case| self.case_regions(ir)[case]);
        run_region(region, ir, machine, Vec::new())
    }
}

impl Run for ExecuteRegion {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        run_region(self.body(ir), ir, machine, Vec::new())
    }
}

impl Run for While {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let test = |machine: &mut Machine<'_>, state| {
            let mut passed = run_region(self.before(ir), ir, machine, state)?;
            Ok((passed.remove(0), passed))
        };
        machine.repeat(machine.get_all(self.inits(ir)), test, |machine, state| {
            run_region(self.after(ir), ir, machine, state)
        })
    }
}

/// Runs `turn` on a counter and `carried`, as `scf.for` runs its body.
fn count(
    machine: &mut Machine<'_>,
    [lower, upper, step]: [Datum; 3],
    mut carried: Vec<Datum>,
    turn: &mut Turn<'_>,
) -> Flow<Vec<Datum>> {
    carried.insert(0, lower);
    let test = |machine: &mut Machine<'_>, state: Vec<Datum>| {
        Ok((compare(machine, CmpIPredicate::Slt, &state[0], &upper)?, state))
    };
    let mut last = machine.repeat(carried, test, |machine, state| {
        let counter = state[0].clone();
        let yielded = turn(machine, state)?;
        let add = NewOp::of(AddI::DEF).with_type(machine.element(&counter));
        let next = machine.compute(add, &[counter.clone(), step.clone()])?;
        let [from, by, to] = [&counter, &step, &next[0]].map(|datum| machine.tensor(datum)?.int());
        if from.zip(by).zip(to).is_some_and(|((from, by), to)| by > 0 && to < from) {
            return Err(machine.error("has a counter that overflows").into());
        }
        Ok([next, yielded].concat())
    })?;
    Ok(last.split_off(1))
}

impl Run for For {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let range = [self.lower(ir), self.upper(ir), self.step(ir)].map(|value| machine.get(value));
        let inits = machine.get_all(self.inits(ir));
        count(machine, range, inits, &mut |machine, state| run_region(self.body(ir), ir, machine, state))
    }
}

/// The turns are taken in row-major order.
impl Run for Parallel {
    fn run(self, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
        let inits = machine.get_all(self.inits(ir));
        self.run_from(Vec::new(), inits, ir, machine)
    }
}

impl Parallel {
    /// Takes the turns that have these outer `counters`.
    fn run_from(
        self,
        counters: Vec<Datum>,
        totals: Vec<Datum>,
        ir: &Body,
        machine: &mut Machine<'_>,
    ) -> Flow<Vec<Datum>> {
        let dimension = counters.len();
        if dimension < self.lowers(ir).len() {
            let range = [self.lowers(ir), self.uppers(ir), self.steps(ir)]
                .map(|values| machine.get(values[dimension]));
            return count(machine, range, totals, &mut |machine, mut state| {
                let counter = state.remove(0);
                self.run_from([&counters[..], &[counter]].concat(), state, ir, machine)
            });
        }
        let body = self.body(ir).entry(ir);
        let values = machine.block(body, ir, counters)?;
        let mut combined = Vec::new();
        for (&reduction, (total, value)) in
            body.terminator(ir).regions(ir).iter().zip(totals.into_iter().zip(values))
        {
            combined.extend(run_region(reduction, ir, machine, vec![total, value])?);
        }
        Ok(combined)
    }
}

/// One turn of a loop, from the values that it takes to those that it yields.
type Turn<'a> = dyn FnMut(&mut Machine<'_>, Vec<Datum>) -> Flow<Vec<Datum>> + 'a;
