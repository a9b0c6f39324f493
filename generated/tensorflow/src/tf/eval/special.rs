//! The kernels of special functions.

use opsmith::FloatKind;
use opsmith::tensor::special::{digamma, inverse_erf, normal_quantile, polygamma, scaled_bessel_i1, zeta};

use super::{binary, unary};

kernels! {
    Digamma => |_, _, [x]| unary::floats(x, digamma);
    Erfinv => |_, _, [x]| unary::floats(x, inverse_erf);
    Ndtri => |_, _, [x]| unary::floats(x, normal_quantile);
    BesselI1e => |_, _, [x]| unary::floats(x, scaled_bessel_i1);
    BesselI1 => |_, _, [x]| unary::floats(x, |a| scaled_bessel_i1(a) * libm::exp(a.abs()));
    Zeta => |_, _, [power, start]| binary::floats(power, start, zeta);
    Polygamma => |_, _, [order, x]| binary::floats(order, x, polygamma);
    NextAfter => |_, _, [x, target]| match x.element().float_kind()? {
        FloatKind::F64 => binary::floats(x, target, libm::nextafter),
        _ => binary::floats(x, target, |a, b| libm::nextafterf(a as f32, b as f32).into()),
    };
}
