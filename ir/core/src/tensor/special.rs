//! The special functions that `libm` lacks, for the kernels of any dialect.

use std::f64::consts::{PI, SQRT_2, TAU};

/// The asymptotic series are exact to the last digit only from here on.
const LARGE: f64 = 16.0;
/// The Bernoulli numbers of index 2, 4, 6 and so on.
const BERNOULLI: [f64; 7] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];

/// The derivative of the logarithm of the gamma function. It is infinite at 0, and NaN at the other poles.
pub fn digamma(mut a: f64) -> f64 {
    if a < 0.0 {
        return if a == a.floor() {
            f64::NAN
        } else {
            digamma(1.0 - a) - PI / libm::tan(PI * (a - a.round()))
        };
    }
    let mut steps = 0.0;
    while a < LARGE {
        steps += a.recip();
        a += 1.0;
    }
    let terms = [1.0 / 132.0, -1.0 / 240.0, 1.0 / 252.0, -1.0 / 120.0, 1.0 / 12.0];
    let series = terms.iter().fold(0.0, |sum, term| (sum + term) / (a * a));
    libm::log(a) - 0.5 / a - series - steps
}

/// The sum of `(start + k)^-power` over all natural numbers `k`.
pub fn zeta(power: f64, start: f64) -> f64 {
    if power == 1.0 {
        return f64::INFINITY;
    }
    if power < 1.0 || start <= 0.0 && power != power.floor() {
        return f64::NAN;
    }
    if start <= 0.0 {
        let sign = if power % 2.0 == 0.0 { 1.0 } else { -1.0 };
        if start == start.floor() {
            return if sign > 0.0 { f64::INFINITY } else { f64::NAN };
        }
        // The terms left of zero may be many, but they are the difference of two such sums.
        let left = zeta(power, start.ceil() - start) - zeta(power, 1.0 - start);
        return zeta(power, start - start.floor()) + sign * left;
    }
    // The formula of Euler and Maclaurin gives what follows the first terms.
    let first: f64 = (0..LARGE as i32).rev().map(|k| libm::pow(start + f64::from(k), -power)).sum();
    let rest = start + LARGE;
    let next = libm::pow(rest, -power);
    let mut sum = first + libm::pow(rest, 1.0 - power) / (power - 1.0) + next / 2.0;
    if next > 0.0 {
        let mut factor = next * power / rest / 2.0;
        for (order, bernoulli) in (2..).step_by(2).map(f64::from).zip(BERNOULLI) {
            sum += bernoulli * factor;
            factor *= (power + order - 1.0) * (power + order) / (rest * rest * (order + 1.0) * (order + 2.0));
        }
    }
    sum
}

/// A derivative of [`digamma`]. That of order 0 is NaN at every pole.
pub fn polygamma(order: f64, a: f64) -> f64 {
    if order < 0.0 || order.fract() != 0.0 {
        return f64::NAN;
    }
    if order == 0.0 {
        return if a == 0.0 { f64::NAN } else { digamma(a) };
    }
    let sign = if order % 2.0 == 0.0 { -1.0 } else { 1.0 };
    sign * libm::tgamma(order + 1.0) * zeta(order + 1.0, a)
}

/// The least number from 0 on of which a test holds that also holds of all greater ones.
fn least_that(holds: &dyn Fn(f64) -> bool) -> f64 {
    // Positive floats are ordered as their bits are.
    let mut low = 0;
    let mut high = f64::INFINITY.to_bits();
    while low < high {
        let middle = low.midpoint(high);
        if holds(f64::from_bits(middle)) { high = middle } else { low = middle + 1 }
    }
    f64::from_bits(low)
}

fn inverse_erfc(tail: f64) -> f64 {
    match tail {
        0.0 => f64::INFINITY,
        0.0.. => least_that(&|a| libm::erfc(a) <= tail),
        _ => f64::NAN,
    }
}

/// The number whose `erf` is `share`.
pub fn inverse_erf(share: f64) -> f64 {
    let size = share.abs();
    // Near 1, the digits are in the distance from 1.
    let root = if size < 0.5 { least_that(&|a| libm::erf(a) >= size) } else { inverse_erfc(1.0 - size) };
    root.copysign(share)
}

/// The number below which this share of the normal distribution lies.
pub fn normal_quantile(share: f64) -> f64 {
    SQRT_2 * if share < 0.25 { -inverse_erfc(2.0 * share) } else { inverse_erf(2.0 * share - 1.0) }
}

/// The modified Bessel function of order 1, times `exp(-abs(a))`.
pub fn scaled_bessel_i1(a: f64) -> f64 {
    let size = a.abs();
    let series = |terms: i32, ratio: &dyn Fn(f64) -> f64| {
        (1..terms).rev().fold(1.0, |rest, k| 1.0 + ratio(f64::from(k)) * rest)
    };
    let scaled = if size < 2.0 * LARGE {
        series(64, &|k| size * size / (4.0 * k * (k + 1.0))) * size / 2.0 * libm::exp(-size)
    } else {
        series(20, &|k| (2.0 * k - 3.0) * (2.0 * k + 1.0) / (8.0 * k * size)) / TAU.sqrt() / size.sqrt()
    };
    scaled.copysign(a)
}
