//! The step size `η_t` between rounds, and the learning rate within one.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use crate::method::Method;

/// The factor `η_t` on the block of round `t`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum StepSize {
    /// What the authors ran: 1, but ½ from the eighth block on for `std` and `dense`. Other forms
    /// of `dense`, and compositions of your own, take its steps.
    #[default]
    Paper,
    /// The same in every round.
    Constant(f64),
    /// `c·t^-s`, as in Theorem 4.1.
    Decaying {
        /// The first step, `c`.
        scale: f64,
        /// The exponent `s`.
        power: f64,
    },
}

impl StepSize {
    pub(crate) fn at(self, round: usize, method: Method) -> f32 {
        use Method::{Custom, Dense, DenseConcat, DenseSum, Std};
        let halves = matches!(method, Std | Dense | DenseSum | DenseConcat | Custom);
        match self {
            Self::Paper if round >= 8 && halves => 0.5,
            Self::Paper => 1.0,
            Self::Constant(size) => size as f32,
            Self::Decaying { scale, power } => (scale * (round as f64).powf(-power)) as f32,
        }
    }
}

/// How the learning rate changes within a round. Each round starts it anew.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Schedule {
    /// It does not.
    Constant,
    /// It halves when the mini-batch loss stalls, as with PyTorch's `ReduceLROnPlateau`.
    Plateau {
        /// The steps without a new low that pass before it does.
        patience: usize,
    },
    /// It rises linearly, then falls to zero along half a cosine.
    Cosine {
        /// The share of the steps that it spends rising.
        warmup: f64,
    },
}

/// PyTorch's defaults: the relative fall that counts as a new low, and the least change of rate.
const PLATEAU_THRESHOLD: f64 = 1e-4;
const LEAST_RATE_CHANGE: f64 = 1e-8;

/// A schedule under way.
///
/// It hands out rates only as far ahead as no loss could change them. An engine can so run many
/// steps without reporting back, and still follow the step-by-step schedule exactly.
pub(crate) struct Rates {
    schedule: Schedule,
    total_steps: usize,
    pub(crate) reached: Reached,
}

/// What the steps so far have made of a schedule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reached {
    pub(crate) rate: f64,
    pub(crate) steps_done: usize,
    pub(crate) lowest_loss: f64,
    pub(crate) stalled_steps: usize,
}

impl Rates {
    pub(crate) fn new(schedule: Schedule, rate: f64, total_steps: usize) -> Self {
        Self {
            schedule,
            total_steps,
            reached: Reached {
                rate,
                steps_done: 0,
                lowest_loss: f64::INFINITY,
                stalled_steps: 0,
            },
        }
    }

    /// The rates of the next steps: at least one, and at most `most`.
    pub(crate) fn ahead(&self, most: usize) -> Vec<f32> {
        let Reached {
            rate,
            steps_done,
            stalled_steps,
            ..
        } = self.reached;
        match self.schedule {
            Schedule::Constant => vec![rate as f32; most],
            Schedule::Plateau { patience } => {
                let certain = patience.saturating_sub(stalled_steps).saturating_add(1);
                vec![rate as f32; most.min(certain)]
            }
            Schedule::Cosine { warmup } => (steps_done..steps_done + most)
                .map(|step| {
                    let time = (step as f64 + 0.5) / self.total_steps as f64;
                    let factor = if time < warmup {
                        time / warmup
                    } else {
                        0.5 + 0.5 * (PI * (time - warmup) / (1.0 - warmup)).cos()
                    };
                    (rate * factor) as f32
                })
                .collect(),
        }
    }

    pub(crate) fn record(&mut self, losses: &[f32]) {
        let reached = &mut self.reached;
        reached.steps_done += losses.len();
        let Schedule::Plateau { patience } = self.schedule else {
            return;
        };
        for loss in losses.iter().copied().map(f64::from) {
            reached.stalled_steps += 1;
            if loss < reached.lowest_loss * (1.0 - PLATEAU_THRESHOLD) {
                reached.lowest_loss = loss;
                reached.stalled_steps = 0;
            } else if reached.stalled_steps > patience {
                reached.stalled_steps = 0;
                if reached.rate / 2.0 > LEAST_RATE_CHANGE {
                    reached.rate /= 2.0;
                }
            }
        }
    }

    pub(crate) fn share_done(&self) -> f64 {
        self.reached.steps_done as f64 / self.total_steps as f64
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn rates_for(losses: &[f32], lookahead: usize) -> Vec<f32> {
        let mut rates = Rates::new(Schedule::Plateau { patience: 2 }, 1.0, losses.len());
        let mut used = Vec::new();
        while used.len() < losses.len() {
            let next = rates.ahead(lookahead.min(losses.len() - used.len()));
            rates.record(&losses[used.len()..][..next.len()]);
            used.extend(next);
        }
        used
    }

    #[test]
    fn plateau_halves_at_the_same_steps_however_far_it_looks_ahead() {
        let losses = [3.0, 2.0, 2.0, 2.5, 2.0, 2.0, 1.0, 1.0, 1.0, 1.0, 1.0];
        let expected = [1.0, 1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.25];
        for lookahead in [1, 2, 100] {
            assert_eq!(rates_for(&losses, lookahead), expected);
        }
    }

    #[test]
    fn cosine_peaks_after_the_warm_up_and_ends_near_zero() {
        let rates = Rates::new(Schedule::Cosine { warmup: 0.1 }, 2.0, 1000).ahead(1000);
        assert_relative_eq!(rates[49], 0.99, epsilon = 1e-5);
        assert_relative_eq!(rates[100], 2.0, epsilon = 1e-4);
        assert_relative_eq!(rates[550], 1.0, epsilon = 1e-2);
        assert!(rates[999] < 1e-5);
    }

    #[test]
    fn step_sizes() {
        assert_eq!(StepSize::Paper.at(7, Method::Dense), 1.0);
        assert_eq!(StepSize::Paper.at(8, Method::Dense), 0.5);
        assert_eq!(StepSize::Paper.at(8, Method::Cmplx), 1.0);
        let (scale, power) = (3.0, 0.5);
        assert_eq!(StepSize::Decaying { scale, power }.at(4, Method::Std), 1.5);
    }
}
