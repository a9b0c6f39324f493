//! Reductions and scans.

use std::cmp::Ordering;

use opsmith::tensor::{Complex, Scalar, element_count, offset, position};
use opsmith::{Dims, Tensor, Type};

use super::binary::{greater_or_nan, lesser_or_nan};
use super::{Number, affords, axis_below, int_range, result_element};

/// A tensor seen as the runs of elements along some of its axes.
pub(super) struct Runs<'a> {
    x: &'a Tensor,
    /// The shape with those axes cut to size 1.
    outer: Dims,
    /// The shape with the other axes cut to size 1.
    inner: Dims,
    reduced_dims: Dims,
}

impl<'a> Runs<'a> {
    pub(super) fn new(x: &'a Tensor, axes: &[i64], keeps_dims: bool) -> Option<Self> {
        affords(x, x.dims())?;
        let (mut outer, mut inner) = (Dims::from_slice(x.dims()), Dims::from_elem(1, x.rank()));
        let mut stays = vec![true; x.rank()];
        for &axis in axes {
            let axis = axis_below(axis, x.rank()).filter(|&axis| stays[axis])?;
            (outer[axis], inner[axis], stays[axis]) = (1, x.dims()[axis], false);
        }
        let reduced_dims =
            outer.iter().zip(stays).filter(|(_, stays)| *stays || keeps_dims).map(|(size, _)| *size);
        Some(Self { x, reduced_dims: reduced_dims.collect(), outer, inner })
    }

    /// One element for each run.
    pub(super) fn reduce<S: Scalar, R: Scalar>(
        &self,
        element: Type,
        f: &dyn Fn(&mut dyn ExactSizeIterator<Item = S>) -> Option<R>,
    ) -> Option<Tensor> {
        let (items, length, dims) = (self.x.elements::<S>()?, element_count(&self.inner)?, self.x.dims());
        let start = |at: usize, within: &[i64]| offset(&position(at, within), dims).unwrap_or(0);
        self.x.generate(element, &self.reduced_dims, |run| {
            let first = start(run, &self.outer);
            f(&mut (0..length).map(|at| items.at(first + start(at, &self.inner))))
        })
    }

    fn fold<S: Scalar>(&self, initial: S, f: fn(S, S) -> S) -> Option<Tensor> {
        self.reduce(self.x.element(), &|run| Some(run.fold(initial.clone(), f)))
    }

    fn sum(&self) -> Option<Tensor> {
        // Adding to zero would lose the sign of a lone negative zero.
        if element_count(&self.inner) == Some(1) {
            return self.x.reshaped(&self.reduced_dims);
        }
        on_numbers!(N => self.fold::<N>(Number::ZERO, Number::plus))
    }

    /// Integers of any width are added up in 64 bits.
    pub(super) fn mean(&self) -> Option<Tensor> {
        let element = self.x.element();
        let of_ints = self.reduce::<i128, i128>(element, &|run| {
            let count = run.len() as i128;
            let sum = run.fold(0, i128::wrapping_add);
            if element.is_unsigned() { i128::from(sum as u64) } else { i128::from(sum as i64) }
                .checked_div(count)
        });
        of_ints.or_else(|| {
            on_numbers!(N => self.reduce::<N, N>(element, &|run| {
                let count = N::from_count(run.len());
                run.fold(<N as Number>::ZERO, Number::plus).over(count)
            }))
        })
    }

    /// Integers whose squares add up to more than their type holds have no norm.
    fn norm(&self) -> Option<Tensor> {
        let element = self.x.element();
        let of_ints = self.reduce::<i128, i128>(element, &|run| {
            let squares = run.fold(0i128, |sum, a| sum.saturating_add(a.saturating_mul(a)));
            int_range(element)?.contains(&squares).then(|| (squares as f64).sqrt() as i128)
        });
        of_ints
            .or_else(|| {
                self.reduce::<f64, f64>(element, &|run| Some(run.fold(0.0, |sum, a| sum + a * a).sqrt()))
            })
            .or_else(|| {
                self.reduce::<Complex, Complex>(element, &|run| {
                    Some(run.fold(0.0, |sum, a| sum + a.norm_sqr()).sqrt().into())
                })
            })
    }

    fn greatest(&self) -> Option<Tensor> {
        match int_range(self.x.element()) {
            Some(range) => self.fold(*range.start(), i128::max),
            None => self.fold(f64::NEG_INFINITY, greater_or_nan),
        }
    }

    fn least(&self) -> Option<Tensor> {
        match int_range(self.x.element()) {
            Some(range) => self.fold(*range.end(), i128::min),
            None => self.fold(f64::INFINITY, lesser_or_nan),
        }
    }

    /// The position of the first element of each run that no other beats. A NaN beats none.
    fn best(&self, element: Type, wanted: Ordering) -> Option<Tensor> {
        fn find<S: PartialOrd>(run: impl Iterator<Item = S>, wanted: Ordering) -> Option<i128> {
            let better = |best: (i128, S), next: (i128, S)| {
                if next.1.partial_cmp(&best.1) == Some(wanted) { next } else { best }
            };
            Some((0..).zip(run).reduce(better)?.0)
        }
        let worst = if wanted == Ordering::Greater { f64::NEG_INFINITY } else { f64::INFINITY };
        let ordered = |a: f64| if a.is_nan() { worst } else { a };
        self.reduce::<i128, _>(element, &|run| find(run, wanted))
            .or_else(|| self.reduce::<f64, _>(element, &|run| find(run.map(ordered), wanted)))
    }
}

fn scan<N: Number>(
    x: &Tensor,
    axis: i64,
    modes: (bool, bool),
    initial: N,
    f: fn(N, N) -> N,
) -> Option<Tensor> {
    let ((is_exclusive, is_reversed), axis) = (modes, axis_below(axis, x.rank())?);
    let items = x.elements::<N>().filter(|_| x.len() <= x.limit())?;
    let (size, step) = (x.dims()[axis] as usize, element_count(&x.dims()[axis + 1..])?);
    let mut totals = vec![initial; x.len()];
    let place = |turn: usize| if is_reversed { x.len() - 1 - turn } else { turn };
    for turn in 0..x.len() {
        let earlier = (turn / step % size > 0).then(|| place(turn - step));
        let total = earlier.map_or(initial, |at| totals[at]);
        let added = if is_exclusive { earlier } else { Some(place(turn)) };
        totals[place(turn)] = added.map_or(total, |at| f(total, items.at(at)));
    }
    Tensor::new(x.element(), x.dims(), totals)
}

/// The logarithm of the softmax along the last axis, passed through `finish`.
pub(super) fn log_softmax(x: &Tensor, finish: fn(f64) -> f64) -> Option<Tensor> {
    let (length, items) = (*x.dims().last()? as usize, x.elements::<f64>()?);
    let mut peak = 0.0;
    let mut log_sum = 0.0;
    x.generate(x.element(), x.dims(), |at| {
        if at % length == 0 {
            let row = (at..at + length).map(|at| items.at(at));
            peak = row.clone().reduce(greater_or_nan)?;
            log_sum = libm::log(row.map(|a| libm::exp(a - peak)).sum());
        }
        // The peak goes first: a large one would swallow the logarithm.
        Some(finish(items.at(at) - peak - log_sum))
    })
}

/// The logarithm of the sum of two exponentials.
fn log_add_exp(a: f64, b: f64) -> f64 {
    let greater = greater_or_nan(a, b);
    if greater.is_infinite() { greater } else { greater + libm::log1p(libm::exp(-(a - b).abs())) }
}

kernels! {
    Sum => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.sum();
    Prod | All => |op, ir, [x, axes]| {
        on_numbers!(N => Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.fold::<N>(Number::ONE, Number::times))
    };
    Any => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.fold(0, i128::max);
    Mean => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.mean();
    EuclideanNorm => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.norm();
    Max => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.greatest();
    Min => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.least();
    ArgMax => |op, ir, [x, axis]| Runs::new(x, &[axis.int()?], false)?.best(result_element(*op, ir), Ordering::Greater);
    ArgMin => |op, ir, [x, axis]| Runs::new(x, &[axis.int()?], false)?.best(result_element(*op, ir), Ordering::Less);
    BiasAddGrad => |op, ir, [x]| {
        let channels = if op.data_format(ir) == crate::tf::DataFormat::Nhwc { x.rank() as i64 - 1 } else { 1 };
        Runs::new(x, &Vec::from_iter((0..x.rank() as i64).filter(|&axis| axis != channels)), false)?.sum()
    };
    L2Loss => |_, _, [x]| {
        Runs::new(&x.reshaped(&[x.len() as i64])?, &[0], false)?.fold(0.0, |sum, a| sum + a * a / 2.0)
    };
    Cumsum => |op, ir, [x, axis]| {
        on_numbers!(N => scan::<N>(x, axis.int()?, (op.exclusive(ir), op.reverse(ir)), Number::ZERO, Number::plus))
    };
    Cumprod => |op, ir, [x, axis]| {
        on_numbers!(N => scan::<N>(x, axis.int()?, (op.exclusive(ir), op.reverse(ir)), Number::ONE, Number::times))
    };
    CumulativeLogsumexp => |op, ir, [x, axis]| {
        scan(x, axis.int()?, (op.exclusive(ir), op.reverse(ir)), f64::NEG_INFINITY, log_add_exp)
    };
    Softmax => |_, _, [x]| log_softmax(x, libm::exp);
    LogSoftmax => |_, _, [x]| log_softmax(x, |a| a);
}
