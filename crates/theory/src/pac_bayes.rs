//! PAC-Bayes bounds, for randomised classifiers and for weighted votes.
//!
//! The prior, and a vote's voters, must not depend on the sample. The weights may.

use std::f64::consts::LN_2;

use statrs::function::gamma::{digamma, ln_gamma};

use crate::bound::{Bound, LOSS};
use crate::error::{
    Result, bad_entry, count, non_negative, normalised, positive, representable, require, several,
    share, surprise,
};
use crate::numeric::{coin_kl, first_float};

/// The divergence is a small difference of terms near `κ ln κ`, whose rounding reaches 1e-5 here.
const MOST_CONCENTRATION: f64 = 1e9;

/// The largest error rate whose divergence from the rate `loss` is within `budget`, rounded up.
/// It is 1 for a `loss` of 1 or more.
pub fn kl_inverse(loss: f64, budget: f64) -> Result<f64> {
    let loss = non_negative("loss", loss)?;
    if non_negative("budget", budget)? == 0.0 || loss >= 1.0 {
        return Ok(loss.min(1.0));
    }
    Ok(first_float(loss, 1.0, |rate| coin_kl(loss, rate) > budget))
}

/// The divergence of the voters' `weights`, scaled to sum to 1, from equal weights.
pub fn vote_kl(weights: &[f64]) -> Result<f64> {
    let voters = weights.len() as f64;
    let used = normalised(weights)?.into_iter().filter(|&w| w > 0.0);
    Ok(used.map(|w| w * (voters * w).ln()).sum::<f64>().max(0.0))
}

fn concentration(value: f64) -> Result<f64> {
    let holds = value > 0.0 && value <= MOST_CONCENTRATION;
    require(holds, "concentration", "above 0 and at most 1e9", value)
}

/// The divergence from the flat Dirichlet distribution of the one with this `concentration`
/// around `weights`, which are positive and are scaled to sum to 1.
pub fn dirichlet_kl(weights: &[f64], concentration: f64) -> Result<f64> {
    let total = self::concentration(concentration)?;
    let shares = normalised(weights)?;
    if let Some(at) = weights.iter().position(|&weight| weight == 0.0) {
        return Err(bad_entry("weights", "above 0", at, weights[at]));
    }
    let centre = digamma(total);
    let part = |share: &f64| {
        let own = total * share;
        (own - 1.0) * (digamma(own) - centre) - ln_gamma(own)
    };
    let parts: f64 = shares.iter().map(part).sum();
    let kl = ln_gamma(total) - ln_gamma(shares.len() as f64) + parts;
    Ok(representable("the divergence", kl)?.max(0.0))
}

/// The inputs of the PAC-Bayes-kl bound and of the two vote bounds that follow from it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PacBayes {
    /// The sample's mean loss; each method says which.
    pub loss: f64,
    /// The divergence of the posterior from the prior, such as [`vote_kl`].
    pub kl: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl PacBayes {
    /// The error of a classifier drawn afresh from the posterior for each prediction, whose mean
    /// error on the sample is `loss`: `kl_inverse(loss, (KL + ln(2√m/δ)) / m)`.
    pub fn gibbs(&self) -> Result<Bound> {
        self.scaled("PAC-Bayes-kl bound", 1.0, 1.0)
    }

    /// The error of the weighted vote, where `loss` is the mean weight on wrong voters:
    /// twice [`gibbs`](Self::gibbs).
    pub fn first_order_vote(&self) -> Result<Bound> {
        self.scaled("first-order vote bound", 2.0, 1.0)
    }

    /// The error of the weighted vote, where `loss` is the mean *square* of the weight on wrong
    /// voters: four times [`gibbs`](Self::gibbs) at twice the divergence (Masegosa et al., 2020).
    pub fn tandem_vote(&self) -> Result<Bound> {
        self.scaled("tandem vote bound", 4.0, 2.0)
    }

    pub(crate) fn scaled(&self, name: &'static str, factor: f64, copies: f64) -> Result<Bound> {
        let loss = share("loss", self.loss)?;
        let upper = self.invert(loss, copies)?;
        let terms = [
            (LOSS, loss),
            ("divergence and confidence", upper - loss),
            ("derandomisation", (factor - 1.0) * upper),
        ];
        Bound::on_error(name, &terms[..if factor > 1.0 { 3 } else { 2 }])
    }

    fn invert(&self, loss: f64, copies: f64) -> Result<f64> {
        let samples = count("samples", self.samples)?;
        let confidence = surprise(self.delta)? + LN_2 + samples.ln() / 2.0;
        let budget = (copies * non_negative("kl", self.kl)? + confidence) / samples;
        kl_inverse(loss, representable("the divergence", budget)?)
    }
}

/// The inputs of a margin bound for a weighted vote, whose scores are the classes' shares of the
/// weight. It follows Biggs, Zantedeschi and Guedj (2022), with constants derived for this project.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DirichletVote {
    /// The margin loss at `margin`.
    pub loss: f64,
    /// `c`, at least 2.
    pub classes: u64,
    /// `ρ`, fixed before sampling or paid for by a grid.
    pub margin: f64,
    /// `κ`, above 0 and at most 1e9. It may be chosen freely after seeing the data.
    pub concentration: f64,
    /// [`dirichlet_kl`] of the weights at this `concentration`.
    pub kl: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl DirichletVote {
    /// [`PacBayes::gibbs`] at `loss + (c - 1)ε`, plus `ε = exp(-(κ + 1)ρ²/8)`.
    pub fn bound(&self) -> Result<Bound> {
        let loss = share("loss", self.loss)?;
        let margin = positive("margin", self.margin)?;
        let tail = (-(concentration(self.concentration)? + 1.0) * margin * margin / 8.0).exp();
        let blurred = (loss + (several("classes", self.classes)? - 1.0) * tail).min(1.0);
        let gibbs = PacBayes {
            loss,
            kl: self.kl,
            samples: self.samples,
            delta: self.delta,
        };
        let upper = gibbs.invert(blurred, 1.0)?;
        let terms = [
            (LOSS, loss),
            ("divergence and confidence", upper - blurred),
            ("derandomisation", blurred - loss + tail),
        ];
        Bound::on_error("Dirichlet margin bound", &terms).map(Bound::derived)
    }
}
