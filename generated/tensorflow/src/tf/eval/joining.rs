//! Joining tensors and taking them apart.

use opsmith::tensor::{element_count, offset, position};
use opsmith::{Dims, HashMap, Tensor};

use super::unary::zeros;
use super::{axis_below, room, rows_of, spliced};

fn concat(parts: &[Tensor], axis: i64) -> Option<Tensor> {
    let first = parts.first()?;
    let axis = axis_below(axis, first.rank())?;
    let others = |x: &Tensor| (x.rank() == first.rank()).then(|| spliced(x.dims(), axis..axis + 1, &[]));
    let (mut starts, mut total) = (Vec::new(), 0i64);
    for part in parts {
        starts.push(total);
        total = total.checked_add(*part.dims().get(axis).filter(|_| others(part) == others(first))?)?;
    }
    Tensor::assembled(&Vec::from_iter(parts), &spliced(first.dims(), axis..axis + 1, &[total]), |at| {
        let part = starts.partition_point(|&start| start <= at[axis]) - 1;
        Some((part, spliced(at, axis..axis + 1, &[at[axis] - starts[part]])))
    })
}

/// One of the sizes may be -1, for whatever is left.
fn split(x: &Tensor, axis: usize, sizes: &[i64]) -> Option<Vec<Tensor>> {
    let given =
        sizes.iter().filter(|&&size| size != -1).try_fold(0i64, |sum, &size| sum.checked_add(size))?;
    let (rest, mut end) = (x.dims()[axis].checked_sub(given)?, 0i64);
    let piece = |&size: &i64| {
        let (size, start) = (if size == -1 { rest } else { size }, end);
        end = end.checked_add(size)?;
        x.rearranged(&spliced(x.dims(), axis..axis + 1, &[size]), |at| {
            spliced(at, axis..axis + 1, &[start + at[axis]])
        })
    };
    sizes.iter().map(piece).collect::<Option<_>>().filter(|_| end == x.dims()[axis])
}

/// Of two rows with one index, the later wins. A row that none fills is undefined, so it is not folded.
fn stitch(indices: &[Tensor], data: &[Tensor]) -> Option<Tensor> {
    let row_dims = data.first()?.dims().get(indices.first()?.rank()..)?;
    let mut rows: HashMap<i64, (usize, Dims)> = HashMap::default();
    for (part, (indices, data)) in indices.iter().zip(data).enumerate() {
        let indices_dims = data.dims().strip_suffix(row_dims).filter(|dims| *dims == indices.dims())?;
        rows.extend(
            indices
                .ints()?
                .into_iter()
                .enumerate()
                .map(|(at, row)| (row, (part, position(at, indices_dims)))),
        );
    }
    let count = Some(rows.len() as i64).filter(|count| rows.keys().all(|row| (0..*count).contains(row)))?;
    Tensor::assembled(&Vec::from_iter(data), &spliced(row_dims, 0..0, &[count]), |at| {
        let (part, row) = rows.get(&at[0])?;
        Some((*part, spliced(at, 0..1, row)))
    })
}

/// What is added at the end of each axis of a tensor that is cut into a grid of so many tiles.
fn grid_paddings(grid: &[i64], paddings: Vec<i64>, rank: usize, tiles: usize) -> Option<Vec<i64>> {
    let paddings = if paddings.is_empty() { vec![0; rank] } else { paddings };
    let fits = rank > 0 && grid.len() == rank && paddings.len() == rank && element_count(grid)? == tiles;
    (fits && tiles > 0 && paddings.iter().all(|&padding| padding >= 0)).then_some(paddings)
}

fn join_grid(tiles: &[Tensor], grid: &[i64], paddings: Vec<i64>) -> Option<Tensor> {
    let tile =
        tiles.first().map(Tensor::dims).filter(|&dims| tiles.iter().all(|tile| tile.dims() == dims))?;
    let paddings = grid_paddings(grid, paddings, tile.len(), tiles.len())?;
    let size = |axis: usize| Some(tile[axis].checked_mul(grid[axis])? - paddings[axis]);
    let dims: Dims = (0..tile.len()).map(size).collect::<Option<_>>()?;
    Tensor::assembled(&Vec::from_iter(tiles), &dims, |at| {
        let (cell, within): (Dims, Dims) =
            at.iter().zip(tile).map(|(at, size)| (at / size, at % size)).unzip();
        Some((offset(&cell, grid)?, within))
    })
}

fn split_grid(x: &Tensor, grid: &[i64], paddings: Vec<i64>, count: usize) -> Option<Vec<Tensor>> {
    let paddings = grid_paddings(grid, paddings, x.rank(), count)?;
    let padded =
        |axis: usize| x.dims()[axis].checked_add(paddings[axis]).filter(|size| size % grid[axis] == 0);
    let tile: Dims = (0..x.rank()).map(|axis| Some(padded(axis)? / grid[axis])).collect::<Option<_>>()?;
    room(x, &[grid, &tile].concat())?;
    let zero = zeros(x.element(), &[])?;
    let piece = |number: usize| {
        let cell = position(number, grid);
        Tensor::assembled(&[x, &zero], &tile, |at| {
            let source: Dims = (0..at.len()).map(|axis| cell[axis] * tile[axis] + at[axis]).collect();
            Some(if offset(&source, x.dims()).is_some() { (0, source) } else { (1, Dims::new()) })
        })
    };
    (0..count).map(piece).collect()
}

kernels! {
    Concat => |_, _, [axis, parts @ ..]| concat(parts, axis.int()?);
    ConcatV2 => |_, _, [parts @ .., axis]| concat(parts, axis.int()?);
    Pack => |op, ir, parts| {
        let first = parts.first().filter(|first| parts.iter().all(|part| part.dims() == first.dims()))?;
        let axis = axis_below(op.axis(ir), first.rank() + 1)?;
        let dims = spliced(first.dims(), axis..axis, &[parts.len() as i64]);
        Tensor::assembled(&Vec::from_iter(parts), &dims, |at| Some((at[axis] as usize, spliced(at, axis..axis + 1, &[]))))
    };
    Unpack => |op, ir, [x]| {
        let count = op.results(ir).len() as i64;
        let axis = axis_below(op.axis(ir), x.rank()).filter(|&axis| x.dims()[axis] == count)?;
        let dims = spliced(x.dims(), axis..axis + 1, &[]);
        (0..count).map(|part| x.rearranged(&dims, |at| spliced(at, axis..axis, &[part]))).collect::<Option<Vec<Tensor>>>()
    };
    Split => |op, ir, [axis, x]| {
        let (axis, count) = (axis_below(axis.int()?, x.rank())?, op.results(ir).len());
        split(x, axis, &vec![x.dims()[axis].checked_div(count as i64)?; count])
    };
    SplitV => |op, ir, [x, sizes, axis]| {
        split(x, axis_below(axis.int()?, x.rank())?, &sizes.ints().filter(|sizes| sizes.len() == op.results(ir).len())?)
    };
    DynamicPartition => |op, ir, [x, partitions]| {
        let row_dims = x.dims().strip_prefix(partitions.dims())?;
        let rows = x.reshaped(&spliced(row_dims, 0..0, &[partitions.len() as i64]))?;
        let mut parts = vec![Vec::new(); op.results(ir).len()];
        for (row, part) in (0..).zip(partitions.ints()?) {
            parts.get_mut(usize::try_from(part).ok()?)?.push(row);
        }
        parts.iter().map(|part| rows_of(&rows, part)).collect::<Option<Vec<Tensor>>>()
    };
    DynamicStitch | ParallelDynamicStitch => |_, _, all| stitch(&all[..all.len() / 2], &all[all.len() / 2..]);
    XlaConcatND => |op, ir, tiles| join_grid(tiles, &op.num_concats(ir), op.paddings(ir));
    XlaSplitND => |op, ir, [x]| split_grid(x, &op.num_splits(ir), op.paddings(ir), op.results(ir).len());
}
