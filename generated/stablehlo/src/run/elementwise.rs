//! Ops that work on each element alone.

use std::cmp::Ordering;

use opsmith::def::OpDef;
use opsmith::tensor::{Complex, special};
use opsmith::{Body, Dense, FloatKind, Op, Tensor, Type, TypeKind};

use super::{verified_dims, word};
use crate::chlo;
use crate::stablehlo::{self as hlo, *};

/// An op, and what it computes of each element.
type OfOne<X, R> = (&'static OpDef, fn(X) -> R);
type OfTwo<X, Y> = (&'static OpDef, fn(X, Y) -> X);

const OF_ONE_REAL: [OfOne<f64, f64>; 37] = [
    (Abs::DEF, f64::abs),
    (Cbrt::DEF, f64::cbrt),
    (Ceil::DEF, f64::ceil),
    (Cosine::DEF, f64::cos),
    (Exponential::DEF, f64::exp),
    (ExponentialMinusOne::DEF, f64::exp_m1),
    (Floor::DEF, f64::floor),
    (ImagPart::DEF, |_| 0.0),
    (Log::DEF, f64::ln),
    (LogPlusOne::DEF, f64::ln_1p),
    (Logistic::DEF, |x| 1.0 / (1.0 + (-x).exp())),
    (Negate::DEF, |x| -x),
    (RealPart::DEF, |x| x),
    (RoundNearestAfz::DEF, f64::round),
    (RoundNearestEven::DEF, f64::round_ties_even),
    (Rsqrt::DEF, |x| x.sqrt().recip()),
    (Sign::DEF, |x| if x == 0.0 { x } else { x.signum() }),
    (Sine::DEF, f64::sin),
    (Sqrt::DEF, f64::sqrt),
    (Tan::DEF, f64::tan),
    (Tanh::DEF, f64::tanh),
    (chlo::Acos::DEF, f64::acos),
    (chlo::Acosh::DEF, f64::acosh),
    (chlo::Asin::DEF, f64::asin),
    (chlo::Asinh::DEF, f64::asinh),
    (chlo::Atan::DEF, f64::atan),
    (chlo::Atanh::DEF, f64::atanh),
    (chlo::BesselI1e::DEF, special::scaled_bessel_i1),
    (chlo::Cosh::DEF, f64::cosh),
    // Unlike `special::digamma`, CHLO's is NaN at 0.
    (chlo::Digamma::DEF, |x| special::polygamma(0.0, x)),
    (chlo::Erf::DEF, libm::erf),
    (chlo::Erfc::DEF, libm::erfc),
    (chlo::ErfInv::DEF, special::inverse_erf),
    (chlo::Lgamma::DEF, libm::lgamma),
    (chlo::Sinh::DEF, f64::sinh),
    (chlo::Square::DEF, |x| x * x),
    (chlo::Tan::DEF, f64::tan),
];

const OF_ONE_COMPLEX: [OfOne<Complex, Complex>; 14] = [
    (Cosine::DEF, Complex::cos),
    (Exponential::DEF, Complex::exp),
    (ExponentialMinusOne::DEF, |z| z.exp() - 1.0),
    (Log::DEF, Complex::ln),
    (LogPlusOne::DEF, |z| (z + 1.0).ln()),
    (Logistic::DEF, |z| 1.0 / (1.0 + (-z).exp())),
    (Negate::DEF, |z| -z),
    (Rsqrt::DEF, |z| 1.0 / z.sqrt()),
    (Sign::DEF, |z| if z == Complex::ZERO { z } else { z / z.norm() }),
    (Sine::DEF, Complex::sin),
    (Sqrt::DEF, Complex::sqrt),
    (Tan::DEF, Complex::tan),
    (Tanh::DEF, Complex::tanh),
    (chlo::Square::DEF, |z| z * z),
];

const PARTS_OF_COMPLEX: [OfOne<Complex, f64>; 3] =
    [(Abs::DEF, Complex::norm), (RealPart::DEF, |z| z.re), (ImagPart::DEF, |z| z.im)];

/// These also get the width.
const OF_ONE_INTEGER: [OfTwo<i128, u32>; 7] = [
    (Abs::DEF, |x, _| x.abs()),
    (CountLeadingZeros::DEF, |x, width| (unsigned(x, width).leading_zeros() - (128 - width)).into()),
    (Negate::DEF, |x, _| -x),
    (Not::DEF, |x, _| !x),
    (Popcnt::DEF, |x, width| unsigned(x, width).count_ones().into()),
    (Sign::DEF, |x, _| x.signum()),
    (chlo::Square::DEF, |x, _| x.wrapping_mul(x)),
];

const OF_TWO_REALS: [OfTwo<f64, f64>; 11] = [
    (Add::DEF, |a, b| a + b),
    (Atan2::DEF, f64::atan2),
    (Divide::DEF, |a, b| a / b),
    (Maximum::DEF, greater),
    (Minimum::DEF, |a, b| -greater(-a, -b)),
    (Multiply::DEF, |a, b| a * b),
    (Power::DEF, f64::powf),
    (Remainder::DEF, |a, b| a % b),
    (Subtract::DEF, |a, b| a - b),
    (chlo::Polygamma::DEF, special::polygamma),
    (chlo::Zeta::DEF, special::zeta),
];

const OF_TWO_COMPLEX: [OfTwo<Complex, Complex>; 5] = [
    (Add::DEF, |a, b| a + b),
    (Divide::DEF, |a, b| a / b),
    (Multiply::DEF, |a, b| a * b),
    (Power::DEF, Complex::powc),
    (Subtract::DEF, |a, b| a - b),
];

type OfTwoIntegers = fn(i128, i128, u32) -> i128;

/// XLA gives a division by zero a result, as it does a shift by the width or more.
const OF_TWO_INTEGERS: [(&OpDef, OfTwoIntegers); 14] = [
    (Add::DEF, |a, b, width| if width == 1 { a | b } else { a + b }),
    (And::DEF, |a, b, _| a & b),
    (Divide::DEF, |a, b, _| a.checked_div(b).unwrap_or(-1)),
    (Maximum::DEF, |a, b, _| a.max(b)),
    (Minimum::DEF, |a, b, _| a.min(b)),
    (Multiply::DEF, |a, b, _| a.wrapping_mul(b)),
    (Or::DEF, |a, b, _| a | b),
    (Power::DEF, |a, b, _| if b < 0 && a.abs() != 1 { 0 } else { a.wrapping_pow(b.unsigned_abs() as u32) }),
    (Remainder::DEF, |a, b, _| a.checked_rem(b).unwrap_or(a)),
    (ShiftLeft::DEF, |a, b, width| a << unsigned(b, width).min(64)),
    (ShiftRightArithmetic::DEF, |a, b, width| {
        a << (128 - width) >> (128 - width) >> unsigned(b, width).min(64)
    }),
    (ShiftRightLogical::DEF, |a, b, width| unsigned(a, width) >> unsigned(b, width).min(64)),
    (Subtract::DEF, |a, b, _| a - b),
    (Xor::DEF, |a, b, _| a ^ b),
];

fn unsigned(number: i128, width: u32) -> i128 {
    number & ((1 << width) - 1)
}

fn greater(a: f64, b: f64) -> f64 {
    if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_ge() { a } else { b }
}

fn entry<F: Copy>(table: &[(&OpDef, F)], def: &OpDef) -> Option<F> {
    table.iter().find(|(own, _)| *own == def).map(|&(_, function)| function)
}

/// The same bytes as another type. A truth value takes a byte here, so it cannot be packed into another type.
fn bitcast(x: &Tensor, ty: Type) -> Option<Tensor> {
    if x.len() > x.limit() || (x.element() == Type::int(1)) != (ty.element() == Type::int(1)) {
        return None;
    }
    let bytes = x.to_dense();
    let all = bytes.bytes().repeat(if bytes.is_splat() { x.len() } else { 1 });
    Tensor::from_dense(Dense::from_bytes(ty, all))
}

/// `None` if the op is of another family.
pub(super) fn compute(op: Op, ir: &Body, operands: &[&Tensor]) -> Option<Tensor> {
    let element = op.results(ir).first()?.ty(ir).element();
    match *operands {
        [x] if op.is::<Convert>(ir) => convert(x, element),
        [x] if op.is::<BitcastConvert>(ir) => bitcast(x, Type::tensor(verified_dims(op, ir, [x])?, element)),
        [x] if op.is::<IsFinite>(ir) => x.map(element, |x: f64| Some(i128::from(x.is_finite()))),
        [x] if let Some(op) = op.cast::<ReducePrecision>(ir) => reduce_precision(op, ir, x),
        [x] => of_one(op.def(ir), x, element),
        [re, im] if op.is::<hlo::Complex>(ir) => {
            re.zip(im, element, |re: f64, im| Some(Complex::new(re, im)))
        }
        [a, b] if let Some(op) = op.cast::<Compare>(ir) => compare(op, ir, a, b),
        [a, b] if op.is::<chlo::NextAfter>(ir) => {
            let kind = element.float_kind()?;
            a.zip(b, element, |a, b| Some(next_after(a, b, kind)))
        }
        [a, b] => of_two(op.def(ir), a, b),
        [truths, if_true, if_false] if op.is::<Select>(ir) => {
            let truths = truths.broadcast(if_true.dims())?.ints()?;
            let source =
                |at: &[i64]| Some((truths[opsmith::tensor::offset(at, if_true.dims())?] as usize, at.into()));
            Tensor::assembled(&[if_false, if_true], if_true.dims(), source)
        }
        [low, x, high] if op.is::<Clamp>(ir) => of_two(Minimum::DEF, &of_two(Maximum::DEF, x, low)?, high),
        _ => None,
    }
}

fn of_one(def: &OpDef, x: &Tensor, element: Type) -> Option<Tensor> {
    match x.element().kind() {
        TypeKind::Float(_) => entry(&OF_ONE_REAL, def).and_then(|f| x.map(element, |x| Some(f(x)))),
        TypeKind::Complex(_) if let Some(f) = entry(&PARTS_OF_COMPLEX, def) => x.map(element, |z| Some(f(z))),
        TypeKind::Complex(_) => entry(&OF_ONE_COMPLEX, def).and_then(|f| x.map(element, |z| Some(f(z)))),
        _ => entry(&OF_ONE_INTEGER, def).and_then(|f| x.map(element, |x| Some(f(x, element.int_width()?)))),
    }
}

fn of_two(def: &OpDef, a: &Tensor, b: &Tensor) -> Option<Tensor> {
    let element = a.element();
    match element.kind() {
        TypeKind::Float(_) => entry(&OF_TWO_REALS, def).and_then(|f| a.zip(b, element, |a, b| Some(f(a, b)))),
        TypeKind::Complex(_) => {
            entry(&OF_TWO_COMPLEX, def).and_then(|f| a.zip(b, element, |a, b| Some(f(a, b))))
        }
        _ => entry(&OF_TWO_INTEGERS, def)
            .and_then(|f| a.zip(b, element, |a, b| Some(f(a, b, element.int_width()?)))),
    }
}

fn next_after(from: f64, to: f64, kind: FloatKind) -> f64 {
    match from.partial_cmp(&to) {
        None => f64::NAN,
        Some(Ordering::Equal) => to,
        _ if from == 0.0 => kind.decode(1).copysign(to),
        // The bits of a float count its steps from zero.
        _ if (from < to) == (from > 0.0) => kind.decode(kind.encode(from) + 1),
        _ => kind.decode(kind.encode(from) - 1),
    }
}

fn reduce_precision(op: ReducePrecision, ir: &Body, x: &Tensor) -> Option<Tensor> {
    let kind = x.element().float_kind()?;
    let fraction_bits = kind.encode(1.0).trailing_zeros();
    let unit = 1 << fraction_bits.saturating_sub(op.mantissa_bits(ir) as u32);
    // The stored exponents that fewer bits still hold lie around that of 1.
    let one = (kind.encode(1.0) >> fraction_bits) as i64;
    let reach = (1 << (op.exponent_bits(ir).min(32) - 1)) - 1;
    x.map(x.element(), |number: f64| {
        if !number.is_finite() {
            return Some(number);
        }
        let bits = kind.encode(number.abs());
        let rounds_up = (2 * (bits % unit), bits / unit % 2) > (unit, 0);
        let bits = (bits / unit + u128::from(rounds_up)) * unit;
        let size = match (bits >> fraction_bits) as i64 - one {
            exponent if reach < one && exponent > reach => f64::INFINITY,
            exponent if reach < one && exponent <= -reach => 0.0,
            _ => kind.decode(bits),
        };
        Some(size.copysign(number))
    })
}

fn compare(op: Compare, ir: &Body, a: &Tensor, b: &Tensor) -> Option<Tensor> {
    let direction = word(*op, ir, Compare::COMPARISON_DIRECTION.name())?;
    let is_total =
        word(*op, ir, Compare::COMPARE_TYPE.name()).is_some_and(|ordering| ordering == "TOTALORDER");
    let holds = |order: Option<Ordering>| {
        Some(i128::from(match direction.as_str() {
            "EQ" => order.is_some_and(Ordering::is_eq),
            "NE" => order.is_none_or(Ordering::is_ne),
            "GE" => order.is_some_and(Ordering::is_ge),
            "GT" => order.is_some_and(Ordering::is_gt),
            "LE" => order.is_some_and(Ordering::is_le),
            _ => order.is_some_and(Ordering::is_lt),
        }))
    };
    let truth = Type::int(1);
    match a.element().kind() {
        TypeKind::Float(_) if is_total => a.zip(b, truth, |a: f64, b| holds(Some(a.total_cmp(&b)))),
        TypeKind::Float(_) => a.zip(b, truth, |a: f64, b| holds(a.partial_cmp(&b))),
        TypeKind::Complex(_) => {
            a.zip(b, truth, |a: Complex, b| holds((a.re, a.im).partial_cmp(&(b.re, b.im))))
        }
        _ => a.zip(b, truth, |a: i128, b| holds(Some(a.cmp(&b)))),
    }
}

/// The type of complex numbers that holds any other number.
pub(super) fn widest() -> Type {
    Type::new(TypeKind::Complex(Type::float(FloatKind::F64)))
}

/// A float that an integer type cannot hold becomes the nearest that it can.
pub(super) fn convert(x: &Tensor, to: Type) -> Option<Tensor> {
    if x.element() == to {
        return Some(x.clone());
    }
    let wide = match (x.element().kind(), to.int_width()) {
        (TypeKind::Complex(_), _) => x.clone(),
        (TypeKind::Float(_), _) => x.map(widest(), |x: f64| Some(Complex::from(x)))?,
        (_, Some(2..)) => return x.map(to, |x: i128| Some(x)),
        _ => x.map(widest(), |x: i128| Some(Complex::from(x as f64)))?,
    };
    match (to.kind(), to.int_width()) {
        (TypeKind::Complex(_), _) => wide.map(to, |z: Complex| Some(z)),
        (_, None) => wide.map(to, |z: Complex| Some(z.re)),
        (_, Some(1)) => wide.map(to, |z: Complex| Some(i128::from(z != Complex::ZERO))),
        (_, Some(width)) => {
            let least = if to.is_unsigned() { 0 } else { -(1i128 << (width - 1)) };
            wide.map(to, |z: Complex| Some((z.re as i128).clamp(least, least + (1 << width) - 1)))
        }
    }
}
