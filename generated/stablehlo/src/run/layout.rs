//! Ops that make tensors, or only move elements about.

use opsmith::tensor::{offset, position};
use opsmith::{Attr, Body, Dims, Op, Tensor, Type};

use super::elementwise::convert;
use super::{axes, other_axes, param};
use crate::stablehlo::*;

/// `None` if the op is of another family.
pub(super) fn compute(op: Op, ir: &Body, operands: &[&Tensor], dims: &[i64]) -> Option<Tensor> {
    if let Some(iota) = op.cast::<Iota>(ir) {
        let axis = iota.iota_dimension(ir) as usize;
        let count = |at: usize| Some(i128::from(position(at, dims)[axis]));
        let counts = Tensor::filled(Type::int(64), &[], 0)?.generate(Type::int(64), dims, count)?;
        return convert(&counts, op.result(ir, 0).ty(ir).element());
    }
    let (x, others) = operands.split_first()?;
    let each_axis = |source: &dyn Fn(usize, i64) -> i64| {
        x.rearranged(dims, |at| at.iter().enumerate().map(|(axis, &at)| source(axis, at)).collect())
    };
    match () {
        _ if op.is::<Reshape>(ir) => x.reshaped(dims),
        _ if op.is::<Broadcast>(ir) => x.broadcast(dims),
        _ if let Some(op) = op.cast::<BroadcastInDim>(ir) => {
            let places = op.broadcast_dimensions(ir).0;
            x.rearranged(dims, |at| {
                places.iter().zip(x.dims()).map(|(&to, &size)| at[to as usize] % size).collect()
            })
        }
        _ if let Some(op) = op.cast::<Transpose>(ir) => {
            let order = op.permutation(ir).0;
            x.rearranged(dims, |at| {
                let mut source = Dims::from_slice(at);
                order.iter().zip(at).for_each(|(&from, &at)| source[from as usize] = at);
                source
            })
        }
        _ if let Some(op) = op.cast::<Reverse>(ir) => {
            let flipped = op.dimensions(ir).0;
            each_axis(&|axis, at| if flipped.contains(&(axis as i64)) { dims[axis] - 1 - at } else { at })
        }
        _ if let Some(op) = op.cast::<Slice>(ir) => {
            let (starts, strides) = (op.start_indices(ir).0, op.strides(ir).0);
            each_axis(&|axis, at| starts[axis] + at * strides[axis])
        }
        _ if op.is::<DynamicSlice>(ir) => {
            let starts = clamped_starts(others, x.dims(), dims)?;
            each_axis(&|axis, at| starts[axis] + at)
        }
        _ if op.is::<DynamicUpdateSlice>(ir) => update_slice(x, others),
        _ if let Some(op) = op.cast::<Concatenate>(ir) => {
            concatenate(operands, op.dimension(ir) as usize, dims)
        }
        _ if let Some(op) = op.cast::<Pad>(ir) => pad(op, ir, [x, others.first()?], dims),
        _ if let Some(op) = op.cast::<Gather>(ir) => gather(op, ir, x, others.first()?, dims),
        _ => None,
    }
}

/// Starts that are moved as far as it takes for a slice to fit.
fn clamped_starts(starts: &[&Tensor], whole: &[i64], slice: &[i64]) -> Option<Dims> {
    let clamped = |axis: usize| Some(starts.get(axis)?.int()?.min(whole[axis] - slice[axis]).max(0));
    (0..whole.len()).map(clamped).collect()
}

fn update_slice(x: &Tensor, others: &[&Tensor]) -> Option<Tensor> {
    let (update, starts) = others.split_first()?;
    let starts = clamped_starts(starts, x.dims(), update.dims())?;
    Tensor::assembled(&[x, update], x.dims(), |at| {
        let within: Dims = at.iter().zip(&starts).map(|(at, start)| at - start).collect();
        let is_updated = within.iter().zip(update.dims()).all(|(at, &size)| (0..size).contains(at));
        Some(if is_updated { (1, within) } else { (0, at.into()) })
    })
}

pub(super) fn concatenate(parts: &[&Tensor], axis: usize, dims: &[i64]) -> Option<Tensor> {
    Tensor::assembled(parts, dims, |at| {
        let mut within = Dims::from_slice(at);
        for (number, part) in parts.iter().enumerate() {
            if within[axis] < part.dims()[axis] {
                return Some((number, within));
            }
            within[axis] -= part.dims()[axis];
        }
        None
    })
}

fn pad(op: Pad, ir: &Body, parts: [&Tensor; 2], dims: &[i64]) -> Option<Tensor> {
    let (low, interior) = (op.edge_padding_low(ir).0, op.interior_padding(ir).0);
    Tensor::assembled(&parts, dims, |at| {
        let along = |axis: usize| {
            let (at, step) = (at[axis].checked_sub(low[axis])?, interior[axis].saturating_add(1));
            (at >= 0 && at % step == 0 && at / step < parts[0].dims()[axis]).then(|| at / step)
        };
        Some(
            (0..dims.len())
                .map(along)
                .collect::<Option<Dims>>()
                .map_or((1, Dims::new()), |source| (0, source)),
        )
    })
}

/// How a gather's result, or a scatter's updates, map to the operand.
pub(super) struct Indexing<'a> {
    /// The dimensions of the result that go through a window, and those of the operand that they go along.
    window_axes: Vec<usize>,
    kept_axes: Vec<usize>,
    /// Each batching dimension of the operand with that of the indices.
    batching: Vec<(usize, usize)>,
    /// The dimension of the operand that each item of an index vector is a start in.
    started_axes: Vec<usize>,
    vector_axis: usize,
    index_dims: &'a [i64],
    indices: Vec<i64>,
    rank: usize,
}

impl<'a> Indexing<'a> {
    /// `names` are those of the five lists in `numbers`, which come in the same order for both ops.
    pub fn new(numbers: Attr, names: [&str; 5], indices: &'a Tensor, rank: usize) -> Option<Self> {
        let [window_axes, dropped, own_batching, index_batching, started_axes] =
            names.map(|name| axes(numbers, name));
        let own_batching = own_batching?;
        Some(Self {
            window_axes: window_axes?,
            kept_axes: other_axes(&[dropped?, own_batching.clone()].concat(), rank),
            batching: own_batching.into_iter().zip(index_batching?).collect(),
            started_axes: started_axes?,
            vector_axis: param(numbers, "index_vector_dim")?.to::<i64>()? as usize,
            index_dims: indices.dims(),
            indices: indices.ints()?,
            rank,
        })
    }

    /// The position in the operand. `adjust` gets each dimension and the start in it.
    pub fn source(&self, at: &[i64], adjust: impl Fn(usize, i64) -> i64) -> Option<Dims> {
        let mut index_at: Dims =
            other_axes(&self.window_axes, at.len()).into_iter().map(|axis| at[axis]).collect();
        let has_vectors = self.vector_axis < self.index_dims.len();
        if has_vectors {
            index_at.insert(self.vector_axis, 0);
        }
        let mut source = Dims::from_elem(0, self.rank);
        for (item, &axis) in self.started_axes.iter().enumerate() {
            if has_vectors {
                index_at[self.vector_axis] = item as i64;
            }
            source[axis] = adjust(axis, self.indices[offset(&index_at, self.index_dims)?]);
        }
        self.batching.iter().for_each(|&(own, of_indices)| source[own] += index_at[of_indices]);
        self.kept_axes
            .iter()
            .zip(&self.window_axes)
            .for_each(|(&own, &window)| source[own] = source[own].saturating_add(at[window]));
        Some(source)
    }
}

fn gather(op: Gather, ir: &Body, x: &Tensor, indices: &Tensor, dims: &[i64]) -> Option<Tensor> {
    let names = [
        "offset_dims",
        "collapsed_slice_dims",
        "operand_batching_dims",
        "start_indices_batching_dims",
        "start_index_map",
    ];
    let indexing =
        Indexing::new(op.attrs(ir).named(Gather::DIMENSION_NUMBERS.name())?, names, indices, x.rank())?;
    let sizes = op.slice_sizes(ir).0;
    let clamped = |axis: usize, start: i64| start.min(x.dims()[axis] - sizes[axis]).max(0);
    Tensor::assembled(&[x], dims, |at| Some((0, indexing.source(at, clamped)?)))
}
