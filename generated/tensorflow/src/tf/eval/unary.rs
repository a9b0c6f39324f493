//! Functions of each element.

use opsmith::tensor::{Bytes, Complex};
use opsmith::{Tensor, Type};

use super::{Number, complex, result_element};

pub(super) const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
pub(super) const SELU_ALPHA: f64 = 1.673_263_242_354_377_3;

fn ints(x: &Tensor, f: fn(i128) -> i128) -> Option<Tensor> {
    x.map(x.element(), |a| Some(f(a)))
}

pub(super) fn floats(x: &Tensor, f: impl Fn(f64) -> f64) -> Option<Tensor> {
    x.map(x.element(), &(|a| Some(f(a))) as &dyn Fn(f64) -> Option<f64>)
}

fn reals(x: &Tensor, on_ints: fn(i128) -> i128, on_floats: fn(f64) -> f64) -> Option<Tensor> {
    ints(x, on_ints).or_else(|| floats(x, on_floats))
}

fn analytic(x: &Tensor, on_floats: fn(f64) -> f64, on_complexes: fn(Complex) -> Complex) -> Option<Tensor> {
    floats(x, on_floats).or_else(|| x.map(x.element(), |a| Some(on_complexes(a))))
}

fn test(x: &Tensor, f: fn(f64) -> bool) -> Option<Tensor> {
    x.map(Type::int(1), |a| Some(i128::from(f(a))))
}

fn part(x: &Tensor, element: Type, f: fn(Complex) -> f64) -> Option<Tensor> {
    x.map(element, |a| Some(f(a)))
}

fn elu(a: f64, alpha: f64) -> f64 {
    if a < 0.0 { alpha * libm::expm1(a) } else { a }
}

// `libm` gives the same digits on every platform, which the standard library does not promise.
kernels! {
    Abs => |_, _, [x]| reals(x, i128::abs, f64::abs);
    Neg => |_, _, [x]| on_numbers!(N => x.map(x.element(), |a: N| Some(-a)));
    Square => |_, _, [x]| on_numbers!(N => x.map(x.element(), |a: N| Some(a.times(a))));
    Reciprocal | Inv => |_, _, [x]| on_numbers!(N => x.map(x.element(), |a: N| <N as Number>::ONE.over(a)));
    Sign => |_, _, [x]| ints(x, i128::signum).or_else(|| analytic(
        x,
        |a| if a == 0.0 { 0.0 } else { a.signum() },
        |a| if a.norm() == 0.0 { a } else { a / a.norm() },
    ));
    Invert | LogicalNot => |_, _, [x]| ints(x, |a| !a);
    PopulationCount => |_, _, [x]| {
        let unused = 128 - x.element().int_width()?;
        x.map(Type::uint(8), |a: i128| Some(i128::from((a << unused).count_ones())))
    };

    Ceil => |_, _, [x]| floats(x, f64::ceil);
    Floor => |_, _, [x]| floats(x, f64::floor);
    Rint | Round => |_, _, [x]| reals(x, |a| a, f64::round_ties_even);
    IsFinite => |_, _, [x]| test(x, f64::is_finite);
    IsInf => |_, _, [x]| test(x, f64::is_infinite);
    IsNan => |_, _, [x]| test(x, f64::is_nan);

    Sqrt => |_, _, [x]| analytic(x, f64::sqrt, complex::sqrt);
    Rsqrt => |_, _, [x]| analytic(x, |a| a.sqrt().recip(), |a| complex::quotient(Complex::ONE, complex::sqrt(a)));
    Exp => |_, _, [x]| analytic(x, libm::exp, Complex::exp);
    Expm1 => |_, _, [x]| analytic(x, libm::expm1, complex::expm1);
    Log => |_, _, [x]| analytic(x, libm::log, Complex::ln);
    Log1p => |_, _, [x]| analytic(x, libm::log1p, complex::log1p);
    Sin => |_, _, [x]| analytic(x, libm::sin, Complex::sin);
    Cos => |_, _, [x]| analytic(x, libm::cos, Complex::cos);
    Tan => |_, _, [x]| analytic(x, libm::tan, complex::tan);
    Asin => |_, _, [x]| analytic(x, libm::asin, complex::asin);
    Acos => |_, _, [x]| analytic(x, libm::acos, complex::acos);
    Atan => |_, _, [x]| analytic(x, libm::atan, complex::atan);
    Sinh => |_, _, [x]| analytic(x, libm::sinh, Complex::sinh);
    Cosh => |_, _, [x]| analytic(x, libm::cosh, Complex::cosh);
    Tanh => |_, _, [x]| analytic(x, libm::tanh, complex::tanh);
    Asinh => |_, _, [x]| analytic(x, libm::asinh, complex::asinh);
    Acosh => |_, _, [x]| analytic(x, libm::acosh, complex::acosh);
    Atanh => |_, _, [x]| analytic(x, libm::atanh, complex::atanh);
    Erf => |_, _, [x]| floats(x, libm::erf);
    Erfc => |_, _, [x]| floats(x, libm::erfc);
    Lgamma => |_, _, [x]| floats(x, libm::lgamma);

    Sigmoid => |_, _, [x]| analytic(x, |a| (1.0 + libm::exp(-a)).recip(), complex::sigmoid);
    Relu => |_, _, [x]| reals(x, |a| a.max(0), |a| if a < 0.0 { 0.0 } else { a });
    Relu6 => |_, _, [x]| reals(x, |a| a.clamp(0, 6), |a| a.clamp(0.0, 6.0));
    LeakyRelu => |op, ir, [x]| floats(x, |a| if a > 0.0 { a } else { a * f64::from(op.alpha(ir)) });
    Elu => |_, _, [x]| floats(x, |a| elu(a, 1.0));
    Selu => |_, _, [x]| floats(x, |a| SELU_SCALE * elu(a, SELU_ALPHA));
    Softplus => |_, _, [x]| floats(x, |a| a.max(0.0) + libm::log1p(libm::exp(-a.abs())));
    Softsign => |_, _, [x]| floats(x, |a| a / (1.0 + a.abs()));

    Conj => |_, _, [x]| x.map(x.element(), |a: Complex| Some(a.conj()));
    Real => |op, ir, [x]| part(x, result_element(*op, ir), |a| a.re);
    Imag => |op, ir, [x]| part(x, result_element(*op, ir), |a| a.im);
    Angle => |op, ir, [x]| part(x, result_element(*op, ir), Complex::arg);
    ComplexAbs => |op, ir, [x]| part(x, result_element(*op, ir), Complex::norm);

    OnesLike => |_, _, [x]| Tensor::filled(x.element(), x.dims(), 1);
    ZerosLike => |_, _, [x]| zeros(x.element(), x.dims());
}

/// A tensor of zeros or of empty strings.
pub(super) fn zeros(element: Type, dims: &[i64]) -> Option<Tensor> {
    let is_string = crate::tf_type::StringType::cast(element).is_some();
    if is_string {
        Tensor::new(element, dims, vec![Bytes::default()])
    } else {
        Tensor::filled(element, dims, 0)
    }
}
