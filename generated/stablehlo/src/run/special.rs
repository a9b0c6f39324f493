//! The special functions of CHLO that `libm` lacks.

use std::f64::consts::PI;

/// `B(2k) / (2k)!` for the Bernoulli numbers `B`, from `k = 1` on.
const CORRECTIONS: [f64; 5] =
    [1.0 / 12.0, -1.0 / 720.0, 1.0 / 30240.0, -1.0 / 1_209_600.0, 1.0 / 47_900_160.0];
/// How many terms of a series are added one by one.
const TERMS: f64 = 32.0;

/// The sum of `(start + k)^-power` over all natural `k`, less the integral of that function from `start + TERMS` on.
fn sum_less_integral(power: f64, start: f64) -> f64 {
    let end = start + TERMS;
    let mut sum = end.powf(-power) / 2.0;
    let mut derivative = power * end.powf(-power - 1.0);
    for (step, correction) in (0..).map(f64::from).zip(CORRECTIONS) {
        sum += correction * derivative;
        derivative = derivative * (power + 2.0 * step + 1.0) / end * (power + 2.0 * step + 2.0) / end;
    }
    (0..TERMS as i32).rev().fold(sum, |sum, k| sum + (start + f64::from(k)).powf(-power))
}

pub(super) fn digamma(x: f64) -> f64 {
    match x {
        ..=0.0 if x.fract() == 0.0 => f64::NAN,
        ..=0.0 => digamma(1.0 - x) - PI / (PI * x.fract()).tan(),
        _ => (x + TERMS).ln() - sum_less_integral(1.0, x),
    }
}

pub(super) fn zeta(power: f64, start: f64) -> f64 {
    match start {
        _ if power == 1.0 => f64::INFINITY,
        _ if power < 1.0 => f64::NAN,
        0.0.. if power.is_infinite() => start.powf(-power),
        ..=0.0 if start.fract() == 0.0 => {
            if power % 2.0 == 0.0 {
                f64::INFINITY
            } else {
                f64::NAN
            }
        }
        // The negative terms are those of a sum from the one nearest to zero, less those that lie past the start.
        ..=0.0 => {
            let negative = zeta(power, -start.fract()) - zeta(power, 1.0 - start);
            zeta(power, 1.0 + start.fract()) + (-1.0f64).powf(power) * negative
        }
        _ => sum_less_integral(power, start) + (start + TERMS).powf(1.0 - power) / (power - 1.0),
    }
}

pub(super) fn polygamma(order: f64, x: f64) -> f64 {
    match order {
        0.0 => digamma(x),
        1.0.. if order.fract() == 0.0 => {
            -(-1.0f64).powf(order) * libm::tgamma(order + 1.0) * zeta(order + 1.0, x)
        }
        _ => f64::NAN,
    }
}

/// By Newton's method, which rises to the root from 0 since `erf` is concave there.
pub(super) fn erf_inv(x: f64) -> f64 {
    let size = x.abs();
    if size == 1.0 {
        return x * f64::INFINITY;
    }
    let mut root = if size < 1.0 { 0.0 } else { f64::NAN };
    for _ in 0..64 {
        let missing = if size < 0.5 { size - libm::erf(root) } else { libm::erfc(root) - (1.0 - size) };
        root += missing * PI.sqrt() / 2.0 * (root * root).exp();
    }
    root.copysign(x)
}

/// The integral of `x / pi * exp(abs(x) * (cos(t) - 1)) * sin(t)^2` up to `pi`, or to where it has died away.
pub(super) fn bessel_i1e(x: f64) -> f64 {
    const POINTS: i32 = 64;
    if x.is_infinite() {
        return x.recip();
    }
    let step = PI.min(14.0 / x.abs().sqrt()) / f64::from(POINTS);
    let height = |t: f64| (-2.0 * (x.abs() * (t / 2.0).sin().powi(2))).exp() * (x * t.sin()) * t.sin();
    (0..POINTS).map(|point| height((f64::from(point) + 0.5) * step)).sum::<f64>() * step / PI
}
