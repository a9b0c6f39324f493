//! Products of matrices and of vectors.

use opsmith::Tensor;
use opsmith::tensor::{Complex, broadcast_dims};

use super::{Number, affords, cast, result_element, spliced};

/// An operand of a product: a batch of matrices, and whether to transpose them.
type Factor<'a> = (&'a Tensor, bool);

pub(super) fn product<N: Number>(left: Factor<'_>, right: Factor<'_>, conjugates: bool) -> Option<Tensor> {
    let parts = |(x, is_transposed): Factor<'_>| {
        let (batch, &[rows, columns]) = x.dims().split_last_chunk().filter(|_| x.stored::<N>().is_some())?;
        Some(if is_transposed { (batch.to_vec(), columns, rows) } else { (batch.to_vec(), rows, columns) })
    };
    let ((left_batch, rows, depth), (right_batch, right_depth, columns)) = (parts(left)?, parts(right)?);
    let batch = broadcast_dims(&left_batch, &right_batch).filter(|_| depth == right_depth)?;
    let dims = spliced(&[rows, columns], 0..0, &batch);
    affords(left.0, &spliced(&dims, 0..0, &[depth]))?;
    let spread = |x: &Tensor| x.broadcast(&spliced(x.dims(), 0..x.rank() - 2, &batch));
    let (a, b) = (spread(left.0)?, spread(right.0)?);
    let (a, b) = (a.elements::<N>()?, b.elements::<N>()?);
    let (rows, depth, columns) = (rows as usize, depth as usize, columns as usize);
    let adjusted =
        |item: N, is_transposed: bool| if is_transposed && conjugates { item.conjugate() } else { item };
    left.0.generate(left.0.element(), &dims, |at| {
        let (matrix, row, column) = (at / (rows * columns), at / columns % rows, at % columns);
        let term = |k: usize| {
            let a = a.at(matrix * rows * depth + if left.1 { k * rows + row } else { row * depth + k });
            let b = b
                .at(matrix * depth * columns
                    + if right.1 { column * depth + k } else { k * columns + column });
            adjusted(a, left.1).times(adjusted(b, right.1))
        };
        Some((0..depth).map(term).fold(N::ZERO, N::plus))
    })
}

fn cross<N: Number>(a: &Tensor, b: &Tensor) -> Option<Tensor> {
    if a.dims() != b.dims() || a.dims().last() != Some(&3) {
        return None;
    }
    let left = a.elements::<N>()?;
    let right = b.elements::<N>()?;
    a.generate(a.element(), a.dims(), |at| {
        let [next, last] = [1, 2].map(|step| at - at % 3 + (at + step) % 3);
        Some(left.at(next).times(right.at(last)).plus(-left.at(last).times(right.at(next))))
    })
}

/// The diagonals go from the upper to the lower. Each is a matrix of one row, with an item for each row of `x`.
fn tridiagonal_product<N: Number>(diagonals: [&Tensor; 3], x: &Tensor) -> Option<Tensor> {
    let (batch, &[rows, columns]) = x.dims().split_last_chunk()?;
    if diagonals.iter().any(|diagonal| diagonal.dims() != [batch, &[1, rows]].concat()) {
        return None;
    }
    let [Some(upper), Some(main), Some(lower)] = diagonals.map(Tensor::elements::<N>) else { return None };
    let items = x.elements::<N>()?;
    let [rows, columns] = [rows, columns].map(|size| size as usize);
    x.generate(x.element(), x.dims(), |at| {
        let row = at / columns;
        let mut sum = main.at(row).times(items.at(at));
        if row % rows > 0 {
            sum = sum.plus(lower.at(row).times(items.at(at - columns)));
        }
        if row % rows + 1 < rows {
            sum = sum.plus(upper.at(row).times(items.at(at + columns)));
        }
        Some(sum)
    })
}

kernels! {
    MatMul => |op, ir, [a, b]| {
        if a.rank() != 2 || b.rank() != 2 {
            return None;
        }
        on_numbers!(N => product::<N>((a, op.transpose_a(ir)), (b, op.transpose_b(ir)), false))
    };
    BatchMatMul | BatchMatMulV2 | BatchMatMulV3 => |op, ir, [a, b]| {
        // The result may be wider than the operands.
        let a = cast(a, result_element(*op, ir), false)?;
        let b = cast(b, a.element(), false)?;
        on_numbers!(N => product::<N>((&a, op.adj_x(ir)), (&b, op.adj_y(ir)), true))
    };
    Cross => |_, _, [a, b]| cross::<f64>(a, b).or_else(|| cross::<i128>(a, b));
    TridiagonalMatMul => |_, _, [upper, main, lower, x]| {
        let diagonals = [upper, main, lower];
        tridiagonal_product::<f64>(diagonals, x).or_else(|| tridiagonal_product::<Complex>(diagonals, x))
    };
}
