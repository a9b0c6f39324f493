//! Control flow, and ops that take a function of scalars as a region.

use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::limits::MAX_INTERPRETED_STEPS;
use opsmith::tensor::{element_count, offset};
use opsmith::{Body, Diagnostic, Dims, Op, Tensor};

use super::layout::Indexing;
use super::{Window, is_affordable, ones_unless, other_axes, positions, verified_dims};
use crate::stablehlo::*;

/// One scalar of each of an op's inputs.
type Row = Vec<Tensor>;

pub(super) fn run(op: Op, ir: &Body, machine: &mut Machine<'_>) -> Flow<Vec<Datum>> {
    let operands = machine.get_all(op.operands(ir));
    let regions = op.regions(ir);
    let region =
        |number: usize, machine: &mut Machine<'_>, args| machine.block(regions[number].entry(ir), ir, args);
    if op.is::<While>(ir) {
        let test = |machine: &mut Machine<'_>, state: Vec<Datum>| {
            Ok((region(0, machine, state.clone())?.remove(0), state))
        };
        return machine.repeat(operands, test, |machine, state| region(1, machine, state));
    }
    if op.is::<If>(ir) || op.is::<Case>(ir) {
        // The first region of an `if` is the one for true.
        let number = |way: usize| if op.is::<If>(ir) { 1 - way } else { way };
        return machine
            .branch(&operands[0], regions.len(), |machine, way| region(number(way), machine, Vec::new()));
    }
    let tensors: Option<Vec<Tensor>> = operands.iter().map(|operand| machine.tensor(operand)).collect();
    let tensors = tensors.ok_or_else(|| op.error(ir, "can only be run on numbers"))?;
    let mut scalars = Scalars { op, ir, machine };
    let dims = scalars.known(verified_dims(op, ir, &tensors))?;
    // Each element is held as a tensor of its own.
    if element_count(dims).is_none_or(|count| count > MAX_INTERPRETED_STEPS) {
        return Err(op
            .error(ir, format!("can only be run for up to {MAX_INTERPRETED_STEPS} elements"))
            .into());
    }
    let rows = match () {
        _ if let Some(op) = op.cast::<Reduce>(ir) => scalars.reduce(op, &tensors, dims)?,
        _ if let Some(op) = op.cast::<ReduceWindow>(ir) => scalars.reduce_window(op, &tensors, dims)?,
        _ if let Some(op) = op.cast::<SelectAndScatter>(ir) => scalars.select_and_scatter(op, &tensors)?,
        _ if let Some(op) = op.cast::<Sort>(ir) => scalars.sort(op, &tensors)?,
        _ => scalars.scatter(&tensors)?,
    };
    let mut results = Vec::new();
    for (column, result) in op.results(ir).iter().enumerate() {
        let parts: Vec<&Tensor> = rows.iter().map(|row| &row[column]).collect();
        let whole = Tensor::assembled(&parts, dims, |at| Some((offset(at, dims)?, Dims::new())));
        let whole = scalars.known(if rows.is_empty() {
            Tensor::filled(result.ty(ir).element(), dims, 0)
        } else {
            whole
        })?;
        results.push(scalars.machine.constant(whole));
    }
    Ok(results)
}

/// Runs an op element by element. Each method gives a row for each position of the results.
pub(super) struct Scalars<'a, 'm> {
    pub op: Op,
    pub ir: &'a Body,
    pub machine: &'a mut Machine<'m>,
}

impl Scalars<'_, '_> {
    pub fn known<T>(&self, value: Option<T>) -> Result<T, Diagnostic> {
        value.ok_or_else(|| self.op.error(self.ir, "cannot be computed for its operands"))
    }

    fn row(&self, inputs: &[Tensor], at: &[i64]) -> Result<Row, Diagnostic> {
        self.known(inputs.iter().map(|input| input.rearranged(&[], |_| at.into())).collect())
    }

    fn call(&mut self, region: usize, args: Row) -> Flow<Row> {
        let args = args.into_iter().map(|arg| self.machine.constant(arg)).collect();
        let results = self.machine.block(self.op.regions(self.ir)[region].entry(self.ir), self.ir, args)?;
        Ok(self.known(results.iter().map(|result| self.machine.tensor(result)).collect())?)
    }

    fn holds(&mut self, args: Row) -> Flow<bool> {
        Ok(self.call(0, args)?.first().and_then(Tensor::int) != Some(0))
    }

    /// Tensors of one shape, combined element by element.
    pub fn combined(&mut self, tensors: &[&Tensor]) -> Flow<Tensor> {
        let mut whole = tensors[0].clone();
        for &next in &tensors[1..] {
            let pair = [whole, next.clone()];
            let mut items = Vec::new();
            for at in positions(next.dims()) {
                items.extend(self.call(0, self.row(&pair, &at)?)?);
            }
            // The first part is never read, but gives an empty result its type.
            let parts = Vec::from_iter([next].into_iter().chain(&items));
            let source = |at: &[i64]| Some((1 + offset(at, next.dims())?, Dims::new()));
            whole = self.known(Tensor::assembled(&parts, next.dims(), source))?;
        }
        Ok(whole)
    }

    fn reduce(&mut self, op: Reduce, operands: &[Tensor], dims: &[i64]) -> Flow<Vec<Row>> {
        let (inputs, initial) = operands.split_at(operands.len() / 2);
        let reduced: Vec<usize> = op.dimensions(self.ir).0.iter().map(|&axis| axis as usize).collect();
        let kept = other_axes(&reduced, inputs[0].rank());
        let mut rows: Vec<Row> = positions(dims).map(|_| initial.to_vec()).collect();
        for at in positions(inputs[0].dims()) {
            let to = self.known(offset(&kept.iter().map(|&axis| at[axis]).collect::<Dims>(), dims))?;
            rows[to] = self.call(0, [rows[to].clone(), self.row(inputs, &at)?].concat())?;
        }
        Ok(rows)
    }

    fn reduce_window(&mut self, op: ReduceWindow, operands: &[Tensor], dims: &[i64]) -> Flow<Vec<Row>> {
        let (ir, (inputs, initial)) = (self.ir, operands.split_at(operands.len() / 2));
        let lists = [op.window_strides(ir), op.base_dilations(ir), op.window_dilations(ir)];
        let window = Window::new(dims.len(), op.padding(ir), lists);
        let mut rows = Vec::new();
        for place in positions(dims) {
            let mut row = initial.to_vec();
            for tap in positions(&op.window_dimensions(ir).0) {
                let covered = window.covered(&place, &tap, inputs[0].dims());
                let next = covered.map_or(Ok(initial.to_vec()), |at| self.row(inputs, &at))?;
                row = self.call(0, [row, next].concat())?;
            }
            rows.push(row);
        }
        Ok(rows)
    }

    fn select_and_scatter(&mut self, op: SelectAndScatter, operands: &[Tensor]) -> Flow<Vec<Row>> {
        let (ir, dims) = (self.ir, operands[0].dims());
        let window = Window::new(dims.len(), op.padding(ir), [op.window_strides(ir), None, None]);
        let taps = ones_unless(op.window_dimensions(ir), dims.len());
        let places = operands[1].dims();
        self.known((places.len() == dims.len() && is_affordable(&operands[0], places, &taps)).then_some(()))?;
        let mut rows: Vec<Row> = positions(dims).map(|_| operands[2..].to_vec()).collect();
        for place in positions(places) {
            let mut chosen: Option<Dims> = None;
            for next in positions(&taps).filter_map(|tap| window.covered(&place, &tap, dims)) {
                let stays = match &chosen {
                    Some(at) => self
                        .holds([self.row(&operands[..1], at)?, self.row(&operands[..1], &next)?].concat())?,
                    None => false,
                };
                if !stays {
                    chosen = Some(next);
                }
            }
            if let Some(to) = chosen.and_then(|at| offset(&at, dims)) {
                rows[to] = self.call(1, [rows[to].clone(), self.row(&operands[1..2], &place)?].concat())?;
            }
        }
        Ok(rows)
    }

    fn scatter(&mut self, operands: &[Tensor]) -> Flow<Vec<Row>> {
        let (inputs, others) = operands.split_at(operands.len() / 2);
        let (indices, updates, dims) = (&others[0], &others[1..], inputs[0].dims());
        let numbers = self.known(self.op.attrs(self.ir).named(Scatter::SCATTER_DIMENSION_NUMBERS.name()))?;
        let names = [
            "update_window_dims",
            "inserted_window_dims",
            "input_batching_dims",
            "scatter_indices_batching_dims",
            "scatter_dims_to_operand_dims",
        ];
        let indexing = self.known(Indexing::new(numbers, names, indices, dims.len()))?;
        let mut rows: Vec<Row> = positions(dims).map(|at| self.row(inputs, &at)).collect::<Result<_, _>>()?;
        for at in positions(updates[0].dims()) {
            if let Some(to) = offset(&self.known(indexing.source(&at, |_, start| start))?, dims) {
                rows[to] = self.call(0, [rows[to].clone(), self.row(updates, &at)?].concat())?;
            }
        }
        Ok(rows)
    }

    /// Sorts by insertion, which is stable.
    fn sort(&mut self, op: Sort, inputs: &[Tensor]) -> Flow<Vec<Row>> {
        let dims = inputs[0].dims();
        let axis = op.dimension(self.ir).unwrap_or(-1).rem_euclid(dims.len().max(1) as i64) as usize;
        let stride: i64 = dims.iter().skip(axis + 1).product();
        let mut rows: Vec<Row> = Vec::new();
        for at in positions(dims) {
            let mut place = rows.len();
            rows.push(self.row(inputs, &at)?);
            for _ in 0..at[axis] {
                let before = place - stride as usize;
                let pairs = rows[place].iter().zip(&rows[before]).flat_map(|(a, b)| [a.clone(), b.clone()]);
                if !self.holds(pairs.collect())? {
                    break;
                }
                rows.swap(place, before);
                place = before;
            }
        }
        Ok(rows)
    }
}
