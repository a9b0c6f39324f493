//! Functions of the corresponding elements of several tensors, with broadcasting.

use std::cmp::Ordering;

use opsmith::tensor::{Bytes, Complex, Scalar, broadcast_dims, offset};
use opsmith::{Dims, Tensor, Type};

use super::unary::{SELU_ALPHA, SELU_SCALE};
use super::{Number, result_element};

fn each<S: Scalar>(x: &Tensor, y: &Tensor, f: fn(S, S) -> Option<S>) -> Option<Tensor> {
    x.zip(y, x.element(), f)
}

pub(super) fn floats(x: &Tensor, y: &Tensor, f: fn(f64, f64) -> f64) -> Option<Tensor> {
    x.zip(y, x.element(), |a, b| Some(f(a, b)))
}

/// Real numbers as TensorFlow's test for zero sees them: it takes a subnormal for zero, and a narrow float for an `f32`.
fn flushed(x: &Tensor) -> Option<Tensor> {
    if x.stored::<f64>().is_none() {
        return Some(x.clone());
    }
    let least =
        if x.element().bit_width() == Some(64) { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
    x.map(x.element(), |number: f64| Some(if number.abs() < least { 0.0 } else { number }))
}

fn reals(
    x: &Tensor,
    y: &Tensor,
    on_ints: fn(i128, i128) -> Option<i128>,
    on_floats: fn(f64, f64) -> f64,
) -> Option<Tensor> {
    each(x, y, on_ints).or_else(|| floats(x, y, on_floats))
}

fn squares(x: &Tensor) -> Option<Tensor> {
    floats(x, x, |a, b| a * b)
}

fn add(x: &Tensor, y: &Tensor) -> Option<Tensor> {
    on_numbers!(N => each::<N>(x, y, |a, b| Some(a.plus(b))))
}

fn maximum(x: &Tensor, y: &Tensor) -> Option<Tensor> {
    reals(x, y, |a, b| Some(a.max(b)), greater_or_nan)
}

fn minimum(x: &Tensor, y: &Tensor) -> Option<Tensor> {
    reals(x, y, |a, b| Some(a.min(b)), lesser_or_nan)
}

/// A bound that is NaN clips nothing.
fn clipped(x: &Tensor, low: &Tensor, high: &Tensor) -> Option<Tensor> {
    if [low, high].iter().any(|bound| bound.rank() > 0 && bound.dims() != x.dims()) {
        return None;
    }
    let capped = reals(x, high, |a, b| Some(a.min(b)), |a, b| if b < a { b } else { a })?;
    reals(&capped, low, |a, b| Some(a.max(b)), |a, b| if a < b { b } else { a })
}

pub(super) fn greater_or_nan(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() { b } else { a }
}

pub(super) fn lesser_or_nan(a: f64, b: f64) -> f64 {
    if b < a || b.is_nan() { b } else { a }
}

fn compare(x: &Tensor, y: &Tensor, accepts: fn(Ordering) -> bool) -> Option<Tensor> {
    let truth = |order: Option<Ordering>| Some(i128::from(order.is_some_and(accepts)));
    x.zip(y, Type::int(1), |a: i128, b| truth(Some(a.cmp(&b))))
        .or_else(|| x.zip(y, Type::int(1), |a: f64, b| truth(a.partial_cmp(&b))))
}

fn equality(x: &Tensor, y: &Tensor, wanted: bool, must_broadcast: bool) -> Option<Tensor> {
    if !must_broadcast && broadcast_dims(x.dims(), y.dims()).is_none() {
        return Tensor::filled(Type::int(1), &[], i32::from(!wanted));
    }
    on_numbers!(N => x.zip(y, Type::int(1), |a: N, b| Some(i128::from((a == b) == wanted))))
        .or_else(|| x.zip(y, Type::int(1), |a: Bytes, b| Some(i128::from((a == b) == wanted))))
}

/// The remainder that has the sign of the divisor.
fn floor_mod<N: Number + PartialOrd>(remainder: N, divisor: N) -> N {
    let is_wrong_side = remainder != N::ZERO && (remainder < N::ZERO) != (divisor < N::ZERO);
    if is_wrong_side { remainder.plus(divisor) } else { remainder }
}

/// A quotient is rounded to its type before it is made whole, so 1 / 0.1 is 10.
fn whole_quotients(x: &Tensor, y: &Tensor, whole: fn(f64) -> f64) -> Option<Tensor> {
    floats(x, y, |a, b| a / b)?.map(x.element(), |quotient| Some(whole(quotient)))
}

fn power(base: i128, exponent: i128) -> Option<i128> {
    Some(base.wrapping_pow(exponent.try_into().ok()?))
}

/// A count that is out of range is clamped.
fn shift(x: &Tensor, y: &Tensor, f: fn(i128, i128) -> i128) -> Option<Tensor> {
    let most = i128::from(x.element().int_width()?) - 1;
    x.zip(y, x.element(), |a: i128, b| Some(f(a, b.clamp(0, most))))
}

fn select(condition: &Tensor, then: &Tensor, otherwise: &Tensor) -> Option<Tensor> {
    let dims = broadcast_dims(condition.dims(), &broadcast_dims(then.dims(), otherwise.dims())?)?;
    let (condition, choices) =
        (condition.broadcast(&dims)?, [otherwise.broadcast(&dims)?, then.broadcast(&dims)?]);
    let truths = condition.elements::<i128>()?;
    if condition.is_splat() {
        return Some(choices[usize::from(truths.at(0) != 0)].clone());
    }
    let source = |at: &[i64]| Some((usize::from(truths.at(offset(at, &dims)?) != 0), at.into()));
    Tensor::assembled(&choices.each_ref(), &dims, source)
}

/// `x` with dimensions of size 1 appended, up to `rank`.
fn leading(x: &Tensor, rank: usize) -> Option<Tensor> {
    let mut dims = Dims::from_slice(x.dims());
    dims.resize(rank.max(x.rank()), 1);
    x.reshaped(&dims)
}

kernels! {
    Add | AddV2 => |_, _, [x, y]| add(x, y).or_else(|| each::<Bytes>(x, y, |a, b| Some([a, b].concat().into())));
    AddN => |_, _, [first, rest @ ..]| {
        rest.iter().try_fold(first.clone(), |sum, x| add(&sum, x).filter(|_| x.dims() == first.dims()))
    };
    BiasAdd => |op, ir, [x, bias]| {
        let is_last = op.data_format(ir) == crate::tf::DataFormat::Nhwc;
        add(x, &leading(bias, if is_last { 1 } else { x.rank().checked_sub(1)? })?).filter(|sum| sum.dims() == x.dims())
    };
    BiasAddV1 => |_, _, [x, bias]| add(x, bias).filter(|sum| sum.dims() == x.dims());
    Sub => |_, _, [x, y]| on_numbers!(N => each::<N>(x, y, |a, b| Some(a - b)));
    Mul => |_, _, [x, y]| on_numbers!(N => each::<N>(x, y, |a, b| Some(a.times(b))));
    Div | RealDiv => |_, _, [x, y]| on_numbers!(N => each::<N>(x, y, Number::over));
    TruncateDiv => |_, _, [x, y]| each(x, y, i128::checked_div).or_else(|| whole_quotients(x, y, f64::trunc));
    FloorDiv => |_, _, [x, y]| {
        each::<i128>(x, y, |a, b| Some((a - floor_mod(a.checked_rem(b)?, b)) / b)).or_else(|| whole_quotients(x, y, f64::floor))
    };
    Mod | TruncateMod => |_, _, [x, y]| reals(x, y, i128::checked_rem, |a, b| a % b);
    FloorMod => |_, _, [x, y]| reals(x, y, |a, b| Some(floor_mod(a.checked_rem(b)?, b)), |a, b| floor_mod(a % b, b));
    Pow => |_, _, [x, y]| reals(x, y, power, libm::pow).or_else(|| each::<Complex>(x, y, |a, b| Some(super::complex::power(a, b))));
    SquaredDifference => |_, _, [x, y]| {
        on_numbers!(N => each::<N>(x, y, |a, b| Some(a - b))?.map(x.element(), |d: N| Some(d.times(d.conjugate()))))
    };
    Maximum => |_, _, [x, y]| maximum(x, y);
    Minimum => |_, _, [x, y]| minimum(x, y);
    ClipByValue => |_, _, [x, low, high]| clipped(x, low, high);
    Atan2 => |_, _, [y, x]| floats(y, x, libm::atan2);
    Complex => |op, ir, [re, im]| re.zip(im, result_element(*op, ir), |re, im| Some(Complex::new(re, im)));

    DivNoNan => |_, _, [x, y]| on_numbers!(N => each::<N>(x, &flushed(y)?, |a, b| if b == <N as Number>::ZERO { Some(Number::ZERO) } else { a.over(b) }));
    MulNoNan => |_, _, [x, y]| on_numbers!(N => each::<N>(x, &flushed(y)?, |a, b| Some(if b == <N as Number>::ZERO { Number::ZERO } else { a.times(b) })));
    Xdivy => |_, _, [x, y]| on_numbers!(N => each::<N>(x, y, |a, b| if a == <N as Number>::ZERO { Some(a) } else { a.over(b) }));
    Xlogy => |_, _, [x, y]| floats(x, y, |a, b| if a == 0.0 { a } else { a * libm::log(b) });
    Xlog1py => |_, _, [x, y]| floats(x, y, |a, b| if a == 0.0 { a } else { a * libm::log1p(b) });

    ReluGrad => |_, _, [dy, x]| floats(dy, x, |dy, x| if x > 0.0 { dy } else { dy * 0.0 });
    Relu6Grad => |_, _, [dy, x]| floats(dy, x, |dy, x| if x > 0.0 && x < 6.0 { dy } else { dy * 0.0 });
    LeakyReluGrad => |op, ir, [dy, x]| {
        dy.zip(x, dy.element(), |dy: f64, x| Some(if x > 0.0 { dy } else { dy * f64::from(op.alpha(ir)) }))
    };
    EluGrad => |_, _, [dy, y]| floats(dy, y, |dy, y| if y < 0.0 { dy * (y + 1.0) } else { dy });
    SeluGrad => |_, _, [dy, y]| floats(dy, y, |dy, y| dy * if y < 0.0 { y + SELU_SCALE * SELU_ALPHA } else { SELU_SCALE });
    SoftplusGrad => |_, _, [dy, x]| floats(dy, x, |dy, x| dy / (1.0 + libm::exp(-x)));
    SoftsignGrad => |_, _, [dy, x]| floats(dy, x, |dy, x| dy / (1.0 + x.abs()).powi(2));
    SigmoidGrad => |_, _, [y, dy]| floats(&floats(y, y, |y, _| (1.0 - y) * y)?, dy, |slope, dy| slope * dy);
    TanhGrad => |_, _, [y, dy]| floats(&squares(y)?, dy, |square, dy| dy * (1.0 - square));
    // A gradient of zero stays zero, also where the slope is infinite.
    ReciprocalGrad => |_, _, [y, dy]| floats(&squares(y)?, dy, |square, dy| if dy == 0.0 { 0.0 } else { -dy * square });
    RsqrtGrad => |_, _, [y, dy]| floats(y, dy, |y, dy| if dy == 0.0 { 0.0 } else { -0.5 * dy * y * y * y });
    SqrtGrad => |_, _, [y, dy]| floats(y, dy, |y, dy| if dy == 0.0 { 0.0 } else { 0.5 * dy / y });

    BitwiseAnd | LogicalAnd => |_, _, [x, y]| each::<i128>(x, y, |a, b| Some(a & b));
    BitwiseOr | LogicalOr => |_, _, [x, y]| each::<i128>(x, y, |a, b| Some(a | b));
    BitwiseXor => |_, _, [x, y]| each::<i128>(x, y, |a, b| Some(a ^ b));
    LeftShift => |_, _, [x, y]| shift(x, y, |a, b| a << b);
    RightShift => |_, _, [x, y]| shift(x, y, |a, b| a >> b);

    Less => |_, _, [x, y]| compare(x, y, Ordering::is_lt);
    LessEqual => |_, _, [x, y]| compare(x, y, Ordering::is_le);
    Greater => |_, _, [x, y]| compare(x, y, Ordering::is_gt);
    GreaterEqual => |_, _, [x, y]| compare(x, y, Ordering::is_ge);
    Equal => |op, ir, [x, y]| equality(x, y, true, op.incompatible_shape_error(ir));
    NotEqual => |op, ir, [x, y]| equality(x, y, false, op.incompatible_shape_error(ir));
    ApproximateEqual => |op, ir, [x, y]| {
        // The distance and the tolerance are both rounded to the operands' type.
        let distance = floats(x, y, |a, b| (a - b).abs())?;
        let tolerance = distance.map(x.element(), |_: f64| Some(f64::from(op.tolerance(ir))))?;
        distance.zip(&tolerance, Type::int(1), |distance: f64, tolerance| Some(i128::from(distance < tolerance)))
    };

    Select => |_, _, [condition, then, otherwise]| {
        let fits = then.dims() == otherwise.dims() && then.dims().starts_with(condition.dims());
        select(&leading(condition, then.rank()).filter(|_| fits)?, then, otherwise)
    };
    SelectV2 => |_, _, [condition, then, otherwise]| select(condition, then, otherwise);
}
