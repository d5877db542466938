//! Bounds for a linear head on features that were learned without the sample.

use std::f64::consts::{LN_2, SQRT_2};

use ndarray::{ArrayView1, ArrayView2};

use crate::bound::{Bound, LOSS};
use crate::concentration::deviation;
use crate::error::{
    Result, bad_entry, count, non_negative, positive, representable, same_length, several, share,
    surprise,
};
use crate::margin::{check_labelled, check_row};
use crate::numeric::normal_cdf;
use crate::pac_bayes::PacBayes;

/// The inputs of the margin bound for heads of bounded Frobenius norm, by Maurer's contraction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NormBoundedHead {
    /// The ramp loss, or the margin loss, at `margin`.
    pub loss: f64,
    /// `c`, at least 2.
    pub classes: u64,
    /// `ρ`, fixed before sampling or paid for by a grid.
    pub margin: f64,
    /// `Λ`, the largest Frobenius norm of a head, fixed or paid for in the same way.
    pub weight_norm: f64,
    /// `X`, the sample's root mean square of the features' Euclidean norm.
    pub feature_norm: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl NormBoundedHead {
    /// `loss + 4ΛX √(c/m) / ρ + 3H(m, δ/2)`.
    pub fn bound(&self) -> Result<Bound> {
        let samples = count("samples", self.samples)?;
        let reach = non_negative("weight_norm", self.weight_norm)?
            / positive("margin", self.margin)?
            * non_negative("feature_norm", self.feature_norm)?;
        let root = (several("classes", self.classes)? / samples).sqrt();
        let confidence = 3.0 * deviation(samples, surprise(self.delta)? + LN_2);
        let terms = [
            (LOSS, share("loss", self.loss)?),
            ("complexity", 4.0 * reach * root),
            ("confidence", confidence),
        ];
        Bound::on_error("norm-bounded head bound (Maurer)", &terms)
    }
}

/// The inputs of the PAC-Bayes bound that adds Gaussian noise to a head's weights.
/// A bias is one more column of the head, and one more feature that is always 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GaussianHead {
    /// [`gaussian_head_loss`] at this `noise`.
    pub loss: f64,
    /// The Frobenius distance from a prior head that does not depend on the sample.
    pub distance: f64,
    /// The noise's standard deviation, fixed before sampling or paid for by a grid.
    pub noise: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl GaussianHead {
    /// The error of the head without noise: twice [`PacBayes::gibbs`] at `KL = distance² / 2 noise²`.
    pub fn bound(&self) -> Result<Bound> {
        let ratio = non_negative("distance", self.distance)? / positive("noise", self.noise)?;
        let gibbs = PacBayes {
            loss: self.loss,
            kl: representable("the divergence", ratio * ratio / 2.0)?,
            samples: self.samples,
            delta: self.delta,
        };
        let bound = gibbs.scaled("Gaussian head bound", 2.0, 1.0)?;
        Ok(bound.derived())
    }
}

/// A bound on the sample's mean error once each weight of the head gets Gaussian `noise`.
///
/// `scores` is rows by classes, and `feature_norms` holds the Euclidean norm of each row's features.
pub fn gaussian_head_loss<F: Copy + Into<f64>>(
    scores: ArrayView2<F>,
    labels: ArrayView1<usize>,
    feature_norms: ArrayView1<F>,
    noise: f64,
) -> Result<f64> {
    check_labelled(&scores, &labels)?;
    same_length("feature_norms", labels.len(), feature_norms.len())?;
    positive("noise", noise)?;
    let mut sum = 0.0;
    for (index, (row, &label)) in scores.outer_iter().zip(labels).enumerate() {
        check_row("scores", index, row)?;
        let norm: f64 = feature_norms[index].into();
        if !norm.is_finite() || norm < 0.0 {
            let rule = "finite and at least 0";
            return Err(bad_entry("feature_norms", rule, index, norm));
        }
        if norm == 0.0 {
            sum += 1.0;
            continue;
        }
        let own: f64 = row[label].into();
        let overtakes = |score: F| normal_cdf((score.into() - own) / norm / noise / SQRT_2);
        let rivals = row.iter().enumerate().filter(|(class, _)| *class != label);
        let chance: f64 = rivals.map(|(_, &score)| overtakes(score)).sum();
        sum += chance.min(1.0);
    }
    Ok(sum / labels.len() as f64)
}
