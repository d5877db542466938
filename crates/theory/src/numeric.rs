//! Root finding, and special functions arranged so that large arguments do not cancel.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::{erf::erfc, gamma::ln_gamma};

/// The least integer in `low + 1..=high` where `holds` turns true; `high` if it never does.
pub(crate) fn first_integer(mut low: u64, mut high: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}

/// The same for non-negative floats. Their bits sort as they do, so 64 halvings reach the last
/// place whatever the scale, and the answer is the upper end: the safe side of an upper bound.
pub(crate) fn first_float(low: f64, high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let holds = |bits| holds(f64::from_bits(bits));
    f64::from_bits(first_integer(low.to_bits(), high.to_bits(), holds))
}

/// `ln x!` less Stirling's approximation of it, for `x >= 1`.
fn stirling_error(x: f64) -> f64 {
    if x < 30.0 {
        return ln_gamma(x + 1.0) - (x * x.ln() - x + 0.5 * (TAU * x).ln());
    }
    let square = x * x;
    (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / (1260.0 * square)) / square) / x
}

/// `ln C(a + b, a)` less its entropy part, for `a, b >= 1`.
pub(crate) fn ln_choose_remainder(a: f64, b: f64) -> f64 {
    0.5 * ((a + b) / (TAU * a * b)).ln() + stirling_error(a + b)
        - stirling_error(a)
        - stirling_error(b)
}

/// `ln C(a + b, a)`. A difference of three log-gammas has no digit left once `a / b` nears 1e15.
pub(crate) fn ln_choose(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 {
        return 0.0;
    }
    a * (b / a).ln_1p() + b * (a / b).ln_1p() + ln_choose_remainder(a, b)
}

/// The divergence of a coin of bias `q` from one of bias `p`, accurate when they are close.
pub(crate) fn coin_kl(q: f64, p: f64) -> f64 {
    let side = |own: f64, other: f64, shift: f64| {
        if own == 0.0 {
            0.0
        } else if shift.abs() < own / 2.0 {
            -own * (shift / own).ln_1p()
        } else {
            own * (own.ln() - other.ln())
        }
    };
    (side(q, p, p - q) + side(1.0 - q, 1.0 - p, q - p)).max(0.0)
}

pub(crate) fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc(-z / SQRT_2)
}
