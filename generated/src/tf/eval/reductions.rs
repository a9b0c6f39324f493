//! Reductions and scans.

use opsmith::tensor::{Scalar, element_count, offset, position};
use opsmith::{Dims, Tensor, Type};

use super::binary::{greater_or_nan, lesser_or_nan};
use super::{Number, affords, axis_below, result_element};

/// A tensor seen as the runs of elements along some of its axes.
struct Runs<'a> {
    x: &'a Tensor,
    /// The shape with those axes cut to size 1.
    outer: Dims,
    /// The shape with the other axes cut to size 1.
    inner: Dims,
    reduced_dims: Dims,
}

impl<'a> Runs<'a> {
    fn new(x: &'a Tensor, axes: &[i64], keeps_dims: bool) -> Option<Self> {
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
    fn reduce<S: Scalar, R: Scalar>(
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
        on_numbers!(N => self.fold::<N>(Number::ZERO, Number::plus))
    }

    fn extreme(
        &self,
        ints: fn(i128, i128) -> i128,
        floats: fn(f64, f64) -> f64,
        initial: f64,
    ) -> Option<Tensor> {
        self.reduce(self.x.element(), &|run| run.reduce(ints)).or_else(|| self.fold(initial, floats))
    }

    /// The position of the first element of each run that no other beats.
    fn best(&self, element: Type, wanted: std::cmp::Ordering) -> Option<Tensor> {
        fn find<S: PartialOrd>(
            run: &mut dyn ExactSizeIterator<Item = S>,
            wanted: std::cmp::Ordering,
        ) -> Option<i128> {
            let better = |best: (i128, S), next: (i128, S)| {
                if next.1.partial_cmp(&best.1) == Some(wanted) { next } else { best }
            };
            Some((0..).zip(run).reduce(better)?.0)
        }
        self.reduce::<i128, _>(element, &|run| find(run, wanted))
            .or_else(|| self.reduce::<f64, _>(element, &|run| find(run, wanted)))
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
    let mut normalizer = 0.0;
    x.generate(x.element(), x.dims(), |at| {
        if at % length == 0 {
            let row = (at..at + length).map(|at| items.at(at));
            let peak = row.clone().reduce(greater_or_nan)?;
            normalizer = peak + libm::log(row.map(|a| libm::exp(a - peak)).sum());
        }
        Some(finish(items.at(at) - normalizer))
    })
}

kernels! {
    Sum => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.sum();
    Prod | All => |op, ir, [x, axes]| {
        on_numbers!(N => Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.fold::<N>(Number::ONE, Number::times))
    };
    Any => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.fold(0, i128::max);
    Mean => |op, ir, [x, axes]| {
        on_numbers!(N => Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.reduce::<N, N>(x.element(), &|run| {
            let count = N::from_count(run.len());
            run.fold(<N as Number>::ZERO, Number::plus).over(count)
        }))
    };
    Max => |op, ir, [x, axes]| {
        Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.extreme(i128::max, greater_or_nan, f64::NEG_INFINITY)
    };
    Min => |op, ir, [x, axes]| Runs::new(x, &axes.ints()?, op.keep_dims(ir))?.extreme(i128::min, lesser_or_nan, f64::INFINITY);
    ArgMax => |op, ir, [x, axis]| Runs::new(x, &[axis.int()?], false)?.best(result_element(*op, ir), std::cmp::Ordering::Greater);
    ArgMin => |op, ir, [x, axis]| Runs::new(x, &[axis.int()?], false)?.best(result_element(*op, ir), std::cmp::Ordering::Less);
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
    Softmax => |_, _, [x]| log_softmax(x, libm::exp);
    LogSoftmax => |_, _, [x]| log_softmax(x, |a| a);
}
