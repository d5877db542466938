//! The Clopper-Pearson bound on a model's error, from rows that played no part in choosing it.

use crate::bound::{Bound, LOSS};
use crate::error::{Result, count, require, surprise};
use crate::numeric::{coin_kl, first_float, ln_choose_remainder, normal_cdf};

/// The binomial tail takes about `√(np(1 - p))` terms, so past this many errors (or right answers)
/// it is bounded instead.
const MOST_SUMMED: u64 = 100_000_000;

/// The inputs of the hold-out bound.
///
/// ```
/// let held_out = genboost_theory::HoldOut { errors: 200, samples: 5000, delta: 0.05 };
/// assert_eq!(format!("{:.3}", held_out.bound()?.total()), "0.045");
/// # Ok::<(), genboost_theory::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HoldOut {
    /// `k`, the number of misclassified rows.
    pub errors: u64,
    /// `n`, the number of held-out rows.
    pub samples: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl HoldOut {
    /// The error rate at which `errors` or fewer would be seen with probability `delta`.
    ///
    /// With over 10^8 errors and as many right answers, it is too high by at most one more error's worth.
    pub fn bound(&self) -> Result<Bound> {
        let samples = count("samples", self.samples)?;
        let holds = self.errors <= self.samples;
        require(holds, "errors", "at most samples", self.errors)?;
        let surprise = surprise(self.delta)?;
        let right = self.samples - self.errors;
        let upper = if right == 0 {
            1.0
        } else if self.errors == 0 {
            -(-surprise / samples).exp_m1()
        } else if self.errors.min(right) <= MOST_SUMMED {
            first_float(0.0, 1.0, |rate| self.ln_tail(rate) <= -surprise)
        } else {
            first_float(0.0, 1.0, |rate| self.tail_bound(rate) <= self.delta)
        };
        let loss = self.errors as f64 / samples;
        let terms = [(LOSS, loss), ("confidence", upper - loss)];
        Bound::on_error("hold-out bound (Clopper-Pearson)", &terms)
    }

    /// `ln P[Binomial(n, rate) <= k]` for `0 < k < n`. The incomplete beta function of statrs stops
    /// after 140 terms and subtracts log-gammas, which is too coarse for millions of rows.
    fn ln_tail(&self, rate: f64) -> f64 {
        let (wrong, right) = (self.errors as f64, (self.samples - self.errors) as f64);
        let seen = wrong / (wrong + right);
        let divergence = if seen < 0.5 {
            coin_kl(seen, rate)
        } else {
            coin_kl(right / (wrong + right), 1.0 - rate)
        };
        let ln_mass = ln_choose_remainder(wrong, right) - (wrong + right) * divergence;
        // Sum on the side where the masses fall away from the one at k.
        if rate >= seen {
            ln_mass + falling_masses(wrong, right, (1.0 - rate) / rate).ln_1p()
        } else {
            (-ln_mass.exp() * falling_masses(right, wrong, rate / (1.0 - rate))).ln_1p()
        }
    }

    /// An upper bound on the same tail that stays below the tail at `k + 1` (Zubkov and Serov, 2013).
    fn tail_bound(&self, rate: f64) -> f64 {
        let samples = self.samples as f64;
        let next = (self.errors + 1) as f64 / samples;
        let distance = (2.0 * samples * coin_kl(next, rate)).sqrt();
        normal_cdf(distance.copysign(next - rate))
    }
}

/// The binomial masses met as `from` counts down to 0 and `to` counts up, over the mass at the start.
fn falling_masses(mut from: f64, mut to: f64, odds: f64) -> f64 {
    let (mut mass, mut sum) = (1.0, 0.0);
    while from > 0.0 && mass > 1e-18 * sum {
        to += 1.0;
        mass *= odds * from / to;
        from -= 1.0;
        sum += mass;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::HoldOut;

    #[test]
    fn the_tail_bound_lies_between_two_exact_tails() {
        for (errors, samples) in [(3, 40), (500, 10_000), (400_000, 1_000_000)] {
            let at = |errors| HoldOut {
                errors,
                samples,
                delta: 0.05,
            };
            for deviations in [-1.0, 0.0, 1.6, 5.0] {
                let rate = (errors as f64 + deviations * (errors as f64).sqrt()) / samples as f64;
                let bound = at(errors).tail_bound(rate).ln();
                assert!(at(errors).ln_tail(rate) <= bound && bound <= at(errors + 1).ln_tail(rate));
            }
        }
    }
}
