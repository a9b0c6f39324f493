//! Systems of linear equations, and the factors and determinants of their matrices.

use opsmith::Tensor;
use opsmith::tensor::{Complex, broadcast_dims};

use super::{Number, affords, items_of, like, room, spliced};

/// A matrix, by its rows.
type Matrix<N> = Vec<Vec<N>>;

/// Floats and complex numbers.
trait Field: Number + From<f64> + Into<Complex> {
    fn magnitude(self) -> f64 {
        self.into().norm()
    }
}

impl Field for f64 {}
impl Field for Complex {}

/// Calls a generic function for the one [`Field`] that suits its operands.
macro_rules! on_fields {
    ($function:ident($($argument:expr),*)) => {
        $function::<f64>($($argument),*).or_else(|| $function::<Complex>($($argument),*))
    };
}

/// The matrices in the last two axes, if a step for each element and row can be afforded.
fn matrices<N: Field>(x: &Tensor) -> Option<Vec<Matrix<N>>> {
    let (batch, &[rows, columns]) = x.dims().split_last_chunk()?;
    affords(x, &spliced(x.dims(), 0..0, &[rows]))?;
    room(x, &spliced(batch, 0..0, &[rows]))?;
    let items = items_of::<N>(x)?;
    let [rows, columns] = [rows, columns].map(|size| size as usize);
    let row = |number: usize| items[number * columns..][..columns].to_vec();
    Some((0..room(x, batch)?).map(|matrix| (matrix * rows..(matrix + 1) * rows).map(row).collect()).collect())
}

/// Square matrices, or their adjoints.
fn squares<N: Field>(x: &Tensor, is_adjoint: bool) -> Option<Vec<Matrix<N>>> {
    x.dims().last_chunk().filter(|[rows, columns]| rows == columns)?;
    let adjoint = |matrix: Matrix<N>| {
        (0..matrix.len()).map(|column| matrix.iter().map(|row| row[column].conjugate()).collect()).collect()
    };
    let given = matrices(x)?;
    Some(if is_adjoint { given.into_iter().map(adjoint).collect() } else { given })
}

/// Takes `factor` times one row from another.
fn subtract_row<N: Field>(matrix: &mut Matrix<N>, from: usize, row: usize, factor: N) {
    for column in 0..matrix[row].len() {
        matrix[from][column] = matrix[from][column] - factor.times(matrix[row][column]);
    }
}

/// Leaves an equivalent system in the upper triangle, by Gaussian elimination. Gives the sign of its swaps of rows.
fn eliminate<N: Field>(matrix: &mut Matrix<N>, sides: &mut Matrix<N>) -> Option<N> {
    let mut sign = N::ONE;
    for step in 0..matrix.len() {
        let size = |row: usize| matrix[row][step].magnitude();
        let best =
            (step..matrix.len()).fold(step, |best, row| if size(row) > size(best) { row } else { best });
        if best != step {
            matrix.swap(step, best);
            sides.swap(step, best);
            sign = -sign;
        }
        let pivot = matrix[step][step];
        if pivot == N::ZERO {
            continue;
        }
        for row in step + 1..matrix.len() {
            let factor = matrix[row][step].over(pivot)?;
            subtract_row(matrix, row, step, factor);
            subtract_row(sides, row, step, factor);
        }
    }
    Some(sign)
}

/// Turns the right-hand sides of a triangular system into its solutions. The other triangle is not read.
fn substitute<N: Field>(matrix: &Matrix<N>, sides: &mut Matrix<N>, is_lower: bool) -> Option<()> {
    let size = matrix.len();
    for step in 0..size {
        let (row, solved) = if is_lower { (step, 0..step) } else { (size - 1 - step, size - step..size) };
        for earlier in solved {
            subtract_row(sides, row, earlier, matrix[row][earlier]);
        }
        for item in &mut sides[row] {
            *item = item.over(matrix[row][row])?;
        }
    }
    Some(())
}

/// Whether there are right-hand sides for each matrix, with a row for each of its rows.
fn fit(systems: &Tensor, sides: &Tensor) -> bool {
    systems.rank() >= 2
        && systems.rank() == sides.rank()
        && systems.dims()[..systems.rank() - 1] == sides.dims()[..sides.rank() - 1]
}

/// A singular matrix has no solutions.
fn solve<N: Field>(systems: &Tensor, sides: &Tensor, is_adjoint: bool) -> Option<Tensor> {
    if !fit(systems, sides) {
        return None;
    }
    let mut solutions = matrices::<N>(sides)?;
    for (mut matrix, sides) in squares::<N>(systems, is_adjoint)?.into_iter().zip(&mut solutions) {
        eliminate(&mut matrix, sides)?;
        if (0..matrix.len()).any(|at| matrix[at][at] == N::ZERO && !sides[at].is_empty()) {
            return None;
        }
        substitute(&matrix, sides, false)?;
    }
    like(sides, sides.dims(), solutions.concat().concat())
}

fn invert<N: Field>(x: &Tensor, is_adjoint: bool) -> Option<Tensor> {
    let size = *x.dims().last()? as usize;
    let entry = |at: usize| if at / size % size == at % size { N::ONE } else { N::ZERO };
    solve::<N>(x, &like(x, x.dims(), (0..room(x, x.dims())?).map(entry).collect())?, is_adjoint)
}

/// The batches broadcast.
fn solve_triangular<N: Field>(
    systems: &Tensor,
    sides: &Tensor,
    is_lower: bool,
    is_adjoint: bool,
) -> Option<Tensor> {
    let batch =
        broadcast_dims(systems.dims().split_last_chunk::<2>()?.0, sides.dims().split_last_chunk::<2>()?.0)?;
    let spread = |x: &Tensor| x.broadcast(&spliced(x.dims(), 0..x.rank() - 2, &batch));
    let systems = spread(systems)?;
    let sides = spread(sides).filter(|sides| fit(&systems, sides))?;
    let mut solutions = matrices::<N>(&sides)?;
    for (matrix, sides) in squares::<N>(&systems, is_adjoint)?.iter().zip(&mut solutions) {
        substitute(matrix, sides, is_lower != is_adjoint)?;
    }
    like(&sides, sides.dims(), solutions.concat().concat())
}

/// The lower factor, from the lower triangle alone; `None` if the matrix is not positive definite.
fn factor<N: Field>(matrix: &Matrix<N>) -> Option<Matrix<N>> {
    let mut lower = vec![vec![N::ZERO; matrix.len()]; matrix.len()];
    for row in 0..matrix.len() {
        for column in 0..=row {
            let products = (0..column).map(|k| lower[row][k].times(lower[column][k].conjugate()));
            let rest = matrix[row][column] - products.fold(N::ZERO, N::plus);
            lower[row][column] = match rest.into().re {
                _ if column < row => rest.over(lower[column][column])?,
                ..=0.0 => return None,
                square => square.sqrt().into(),
            };
        }
    }
    Some(lower)
}

/// A matrix that has no factor gives NaN.
fn cholesky<N: Field>(x: &Tensor) -> Option<Tensor> {
    let entries = |matrix: &Matrix<N>| match factor(matrix) {
        Some(lower) => lower.concat(),
        None => vec![N::from(f64::NAN).times(N::ONE); matrix.len() * matrix.len()],
    };
    like(x, x.dims(), squares::<N>(x, false)?.iter().flat_map(entries).collect())
}

/// For each matrix, numbers whose product is its determinant.
fn pivots<N: Field>(x: &Tensor) -> Option<Vec<Vec<N>>> {
    let of_matrix = |mut matrix: Matrix<N>| {
        let mut no_sides = vec![Vec::new(); matrix.len()];
        let sign = eliminate(&mut matrix, &mut no_sides)?;
        Some((0..matrix.len()).map(|at| matrix[at][at]).chain([sign]).collect())
    };
    squares::<N>(x, false)?.into_iter().map(of_matrix).collect()
}

/// The sign of a product and the logarithm of its magnitude, which do not overflow.
fn sign_and_logarithm<N: Field>(factors: &[N]) -> (N, f64) {
    let sign = |factor: &N| factor.over(factor.magnitude().into()).filter(|_| *factor != N::ZERO);
    let signs = factors.iter().map(|factor| sign(factor).unwrap_or(N::ZERO));
    (signs.fold(N::ONE, N::times), factors.iter().map(|factor| libm::log(factor.magnitude())).sum())
}

fn determinants<N: Field>(x: &Tensor) -> Option<Tensor> {
    let product = |factors: &Vec<N>| {
        let plain = factors.iter().copied().fold(N::ONE, N::times);
        if plain.magnitude().is_normal() {
            return plain;
        }
        // It may have left the range of floats only on the way.
        let (sign, logarithm) = sign_and_logarithm(factors);
        sign.times(libm::exp(logarithm).into())
    };
    let products = pivots::<N>(x)?.iter().map(product).collect();
    like(x, &x.dims()[..x.rank() - 2], products)
}

fn log_determinants<N: Field>(x: &Tensor) -> Option<Vec<Tensor>> {
    let pivots = pivots::<N>(x)?;
    let parts = pivots.iter().map(|factors| sign_and_logarithm(factors));
    let (signs, logarithms) = parts.map(|(sign, logarithm)| (sign, N::from(logarithm))).unzip();
    let batch = &x.dims()[..x.rank() - 2];
    Some(vec![like::<N>(x, batch, signs)?, like::<N>(x, batch, logarithms)?])
}

kernels! {
    Cholesky => |_, _, [x]| on_fields!(cholesky(x));
    MatrixSolve => |op, ir, [systems, sides]| on_fields!(solve(systems, sides, op.adjoint(ir)));
    MatrixInverse => |op, ir, [x]| on_fields!(invert(x, op.adjoint(ir)));
    MatrixTriangularSolve => |op, ir, [systems, sides]| {
        on_fields!(solve_triangular(systems, sides, op.lower(ir), op.adjoint(ir)))
    };
    MatrixDeterminant => |_, _, [x]| on_fields!(determinants(x));
    LogMatrixDeterminant => |_, _, [x]| on_fields!(log_determinants(x));
}
