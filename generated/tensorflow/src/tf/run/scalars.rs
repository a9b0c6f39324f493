//! XLA's ops that take a function of scalars: reductions, windows and sorting.

use std::slice::from_ref;

use opsmith::interpret::{Datum, Flow, Machine};
use opsmith::tensor::{element_count, offset, position};
use opsmith::{Body, Diagnostic, Dims, Op, Symbol, Tensor};

use super::meanings;
use crate::tf::xla_window::Window;
use crate::tf::{
    XlaReduce, XlaReduceWindow, XlaSelectAndScatter, XlaVariadicReduce, XlaVariadicReduceV2, XlaVariadicSort,
    eval,
};

/// One scalar of each of an op's inputs.
type Row = Vec<Tensor>;

meanings! {
    XlaReduce | XlaVariadicReduce | XlaVariadicReduceV2 => |op, ir, machine| {
        on_numbers(*op, ir, machine, &|scalars, operands| {
            scalars.reduce(op.reducer(ir), operands, &op.dimensions_to_reduce(ir))
        })
    };
    XlaReduceWindow => |op, ir, machine| {
        on_numbers(*op, ir, machine, &|scalars, operands| scalars.reduce_window(op.computation(ir), operands))
    };
    XlaSelectAndScatter => |op, ir, machine| on_numbers(*op, ir, machine, &|scalars, operands| {
        scalars.select_and_scatter(op.select(ir), op.scatter(ir), operands)
    });
    XlaVariadicSort => |op, ir, machine| {
        on_numbers(*op, ir, machine, &|scalars, operands| scalars.sort(op.comparator(ir), operands))
    };
}

type Kernel<'a> = &'a dyn Fn(&mut Scalars<'_, '_>, &[Tensor]) -> Flow<Vec<Tensor>>;

/// Runs `kernel` for each replica. Without numbers, the op is an unknown function.
fn on_numbers(op: Op, ir: &Body, machine: &mut Machine<'_>, kernel: Kernel<'_>) -> Flow<Vec<Datum>> {
    if !machine.is_numeric() {
        return machine.apply(op, ir);
    }
    let operands = machine.get_all(op.operands(ir));
    let mut results = vec![vec![Datum::default(); machine.replicas()]; op.results(ir).len()];
    for replica in machine.active() {
        let own = operands.iter().map(|operand| machine.tensor(&operand.of_replica(replica)));
        let Some(own) = own.collect::<Option<Vec<Tensor>>>() else { return machine.apply(op, ir) };
        let tensors = kernel(&mut Scalars { machine }, &own)?;
        for (result, tensor) in results.iter_mut().zip(tensors) {
            result[replica] = machine.constant(tensor);
        }
    }
    Ok(results.iter().map(|each| Datum::per_replica(each)).collect())
}

/// Runs an op element by element. Each call of its function counts towards the limit of steps.
struct Scalars<'a, 'm> {
    machine: &'a mut Machine<'m>,
}

impl Scalars<'_, '_> {
    fn known<T>(&self, value: Option<T>) -> Result<T, Diagnostic> {
        value.ok_or_else(|| self.machine.error("cannot be computed for its operands"))
    }

    fn require(&self, holds: bool) -> Result<(), Diagnostic> {
        self.known(holds.then_some(()))
    }

    /// How many elements a shape holds, if a tensor computed from `x` may store so many.
    fn count(&self, x: &Tensor, dims: &[i64]) -> Result<usize, Diagnostic> {
        self.known(element_count(dims).filter(|&count| count <= x.limit()))
    }

    fn row(&self, inputs: &[Tensor], at: &[i64]) -> Result<Row, Diagnostic> {
        self.known(inputs.iter().map(|input| input.rearranged(&[], |_| at.into())).collect())
    }

    /// Calls a function that gives so many scalars.
    fn call(&mut self, function: Symbol, args: Row, count: usize) -> Flow<Row> {
        let args = args.into_iter().map(|arg| self.machine.constant(arg)).collect();
        let results = self.machine.call(function, args)?;
        self.require(results.len() == count)?;
        let scalar = |result: &Datum| self.machine.tensor(result).filter(|it| it.rank() == 0);
        Ok(self.known(results.iter().map(scalar).collect())?)
    }

    fn combine(&mut self, function: Symbol, so_far: &[Tensor], next: &[Tensor]) -> Flow<Row> {
        self.call(function, [so_far, next].concat(), so_far.len())
    }

    fn holds(&mut self, function: Symbol, args: Row) -> Flow<bool> {
        let verdict = self.call(function, args, 1)?;
        Ok(self.known(verdict[0].int())? != 0)
    }

    /// Tensors of this shape with the elements of `inputs`, from a row for each position.
    fn tensors(&self, inputs: &[Tensor], dims: &[i64], rows: &[&Row]) -> Flow<Vec<Tensor>> {
        let column = |(column, input): (usize, &Tensor)| {
            let parts = Vec::from_iter([input].into_iter().chain(rows.iter().map(|row| &row[column])));
            Tensor::assembled(&parts, dims, |at| Some((1 + offset(at, dims)?, Dims::new())))
        };
        Ok(self.known(inputs.iter().enumerate().map(column).collect())?)
    }

    fn reduce(&mut self, function: Symbol, operands: &[Tensor], axes: &[i64]) -> Flow<Vec<Tensor>> {
        let (inputs, initial) = operands.split_at(operands.len() / 2);
        let first = self.known(inputs.first())?;
        let kept = |items: &[i64]| -> Dims {
            (0..).zip(items).filter(|(axis, _)| !axes.contains(axis)).map(|(_, &item)| item).collect()
        };
        let dims = kept(first.dims());
        self.require(dims.len() + axes.len() == first.rank())?;
        self.require(inputs.iter().all(|input| input.dims() == first.dims()))?;
        let initial = self.row(initial, &[])?;
        let mut rows = vec![None; self.count(first, &dims)?];
        for at in (0..self.count(first, first.dims())?).map(|at| position(at, first.dims())) {
            let row: &mut Option<Row> = &mut rows[self.known(offset(&kept(&at), &dims))?];
            *row = Some(self.combine(function, row.as_ref().unwrap_or(&initial), &self.row(inputs, &at)?)?);
        }
        self.tensors(inputs, &dims, &Vec::from_iter(rows.iter().map(|row| row.as_ref().unwrap_or(&initial))))
    }

    /// The window's sizes, and the number of its places along each axis of `x`.
    fn placed(&self, window: &Window, x: &Tensor, extents: &Tensor) -> Result<(Vec<i64>, Dims), Diagnostic> {
        let extents = self.known(extents.ints().filter(|_| extents.rank() == 1))?;
        let places = self.known(window.places(x.dims(), &extents))?;
        self.count(x, &[&extents, &places[..]].concat())?;
        Ok((extents, places))
    }

    /// The padding and the gaps hold the initial value.
    fn reduce_window(&mut self, function: Symbol, operands: &[Tensor]) -> Flow<Vec<Tensor>> {
        let [x, initial, extents, strides, base_dilations, dilations, paddings] =
            self.known(operands.as_array())?;
        let window =
            self.known(Window::of_operands(x.rank(), [strides, paddings, base_dilations, dilations]))?;
        let (extents, places) = self.placed(&window, x, extents)?;
        let initial = self.row(from_ref(initial), &[])?;
        let mut rows = Vec::new();
        for place in positions(&places) {
            let mut row = initial.clone();
            for tap in positions(&extents) {
                let next = match window.covered(&place, &tap, x.dims()) {
                    Some(at) => self.row(from_ref(x), &at)?,
                    None => initial.clone(),
                };
                row = self.combine(function, &row, &next)?;
            }
            rows.push(row);
        }
        self.tensors(from_ref(x), &places, &Vec::from_iter(&rows))
    }

    fn select_and_scatter(
        &mut self,
        select: Symbol,
        scatter: Symbol,
        operands: &[Tensor],
    ) -> Flow<Vec<Tensor>> {
        let [x, extents, strides, paddings, source, initial] = self.known(operands.as_array())?;
        let ones = self.known(Tensor::filled(strides.element(), strides.dims(), 1))?;
        let window = self.known(Window::of_operands(x.rank(), [strides, paddings, &ones, &ones]))?;
        let (extents, places) = self.placed(&window, x, extents)?;
        self.require(source.dims() == &places[..])?;
        let initial = self.row(from_ref(initial), &[])?;
        let mut rows: Vec<Option<Row>> = vec![None; self.count(x, x.dims())?];
        for place in positions(&places) {
            let mut covered = positions(&extents).filter_map(|tap| window.covered(&place, &tap, x.dims()));
            let Some(mut chosen) = covered.next() else { continue };
            for next in covered {
                let pair = [self.row(from_ref(x), &chosen)?, self.row(from_ref(x), &next)?];
                if !self.holds(select, pair.concat())? {
                    chosen = next;
                }
            }
            let row = &mut rows[self.known(offset(&chosen, x.dims()))?];
            let added = self.row(from_ref(source), &place)?;
            *row = Some(self.combine(scatter, row.as_ref().unwrap_or(&initial), &added)?);
        }
        let rows = Vec::from_iter(rows.iter().map(|row| row.as_ref().unwrap_or(&initial)));
        self.tensors(from_ref(x), x.dims(), &rows)
    }

    /// Sorts positions by merging, which is stable, and ends whatever the function says.
    fn merge_sort(&mut self, function: Symbol, inputs: &[Tensor], line: &[Dims]) -> Flow<Vec<Dims>> {
        if line.len() < 2 {
            return Ok(line.to_vec());
        }
        let (front, back) = line.split_at(line.len() / 2);
        let mut front = self.merge_sort(function, inputs, front)?.into_iter().peekable();
        let mut back = self.merge_sort(function, inputs, back)?.into_iter().peekable();
        let mut merged = Vec::new();
        while let (Some(early), Some(late)) = (front.peek(), back.peek()) {
            let pairs = self.row(inputs, late)?.into_iter().zip(self.row(inputs, early)?);
            let overtakes = self.holds(function, pairs.flat_map(<[Tensor; 2]>::from).collect())?;
            merged.extend(if overtakes { back.next() } else { front.next() });
        }
        Ok(merged.into_iter().chain(front).chain(back).collect())
    }

    fn sort(&mut self, function: Symbol, operands: &[Tensor]) -> Flow<Vec<Tensor>> {
        let (axis, inputs) = self.known(operands.split_last())?;
        let first = self.known(inputs.first())?;
        let dims = first.dims();
        let axis = self.known(axis.int().and_then(|axis| eval::axis_below(axis, dims.len())))?;
        self.require(inputs.iter().all(|input| input.dims() == dims))?;
        // For each element, where along the axis it comes from.
        let mut sources = vec![0; self.count(first, dims)?];
        let moved = |at: &[i64], to: i64| eval::spliced(at, axis..axis + 1, &[to]);
        for start in positions(dims).filter(|at| at[axis] == 0) {
            let line = Vec::from_iter((0..dims[axis]).map(|to| moved(&start, to)));
            for (at, source) in line.iter().zip(self.merge_sort(function, inputs, &line)?) {
                sources[self.known(offset(at, dims))?] = source[axis];
            }
        }
        let sorted = |input: &Tensor| {
            Tensor::assembled(&[input], dims, |at| Some((0, moved(at, sources[offset(at, dims)?]))))
        };
        Ok(self.known(inputs.iter().map(sorted).collect())?)
    }
}

/// Every position in a shape, in order.
fn positions(dims: &[i64]) -> impl Iterator<Item = Dims> {
    (0..element_count(dims).unwrap_or(0)).map(move |at| position(at, dims))
}
