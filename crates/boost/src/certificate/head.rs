//! Bounds for a network's head, on features that were learnt from other rows.
//!
//! The bias is the weight of one more feature, always 1. Each bound first divides the head by its
//! own norm, which changes no prediction. The class is then a unit ball, fixed in advance, and only
//! the margin or the noise needs a grid.

use genboost_theory::{
    Bound, GaussianHead, LinearClass, MarginBound, MarginTrial, Margins, NormBoundedHead,
    best_margin, gaussian_head_loss, geometric_grid,
};
use ndarray::{Array1, Array2, Axis, s};

use super::claims::Worked;
use crate::diagnosis::head_input;
use crate::engine::Evaluator;
use crate::error::{Result, require};
use crate::examples::Examples;
use crate::model::Model;

/// The grid of margins and of noise levels, in units of the head's norm.
const GRID: (f64, f64, usize) = (1e-5, 1e3, 65);
/// The noise is picked on this many rows, as each trial costs a normal tail for every score.
const TRIAL_ROWS: usize = 1000;

#[derive(Clone, Debug)]
pub(super) struct HeadEvidence {
    pub(super) margins: Margins,
    scores: Array2<f32>,
    labels: Array1<usize>,
    feature_norms: Array1<f32>,
    largest_row_norm: f64,
    frobenius_norm: f64,
}

impl HeadEvidence {
    pub(super) fn measure(
        model: &Model,
        evaluator: &dyn Evaluator,
        examples: Examples,
    ) -> Result<Self> {
        let equal = examples.weights.is_none();
        require(equal, "weights", "given", "left out of a certificate")?;
        model.check_examples(&examples)?;
        let (round, target) = (model.best_round(), examples.target()?);
        let (labels, (_, head)) = (
            Array1::from(target.labels()?.to_vec()),
            model.network(round)?,
        );
        let mut scores = Array2::zeros((examples.rows(), model.outputs()));
        let mut feature_norms = Array1::zeros(examples.rows());
        model.walk(evaluator, examples.features, &[round], |rows, _, layers| {
            let norms = head_input(head, layers)?.map_axis(Axis(1), |row| row.dot(&row) + 1.0);
            feature_norms
                .slice_mut(s![rows.clone()])
                .assign(&norms.sqrt());
            scores
                .slice_mut(s![rows, ..])
                .assign(&evaluator.scores(head, layers)?);
            Ok(())
        })?;
        let square = |weight: f32| f64::from(weight).powi(2);
        let squares = head.weight.mapv(square).sum_axis(Axis(1)) + head.bias.mapv(square);
        // A head of zeros lies in every ball.
        let norm = |square: f64| square.sqrt().max(1e-30);
        Ok(Self {
            margins: Margins::from_scores(scores.view(), labels.view())?,
            scores,
            labels,
            feature_norms,
            largest_row_norm: norm(squares.fold(0.0, |most, &square| square.max(most))),
            frobenius_norm: norm(squares.sum()),
        })
    }

    /// Theorem 2, with the complexity measured on the rows.
    pub(super) fn margin(&self, delta: f64) -> Result<Worked> {
        let class = LinearClass {
            weight_norm: self.largest_row_norm,
            feature_norm: self.feature_norm(),
            samples: self.margins.samples(),
        };
        let complexity = class.l2()?;
        self.at_best_margin(self.largest_row_norm, delta, |trial| {
            let inputs = MarginBound {
                loss: trial.ramp_loss,
                classes: self.scores.ncols() as u64,
                margin: trial.margin,
                complexity,
                samples: trial.samples,
                delta: trial.delta,
            };
            inputs.linear_empirical()
        })
    }

    pub(super) fn norm(&self, delta: f64) -> Result<Worked> {
        let feature_norm = self.feature_norm();
        self.at_best_margin(self.frobenius_norm, delta, |trial| {
            let inputs = NormBoundedHead {
                loss: trial.ramp_loss,
                classes: self.scores.ncols() as u64,
                margin: trial.margin,
                weight_norm: self.frobenius_norm,
                feature_norm,
                samples: trial.samples,
                delta: trial.delta,
            };
            inputs.bound()
        })
    }

    /// The prior is centred on the head of zeros.
    pub(super) fn gaussian(&self, delta: f64) -> Result<Worked> {
        let grid = grid(self.frobenius_norm)?;
        let at = |noise: f64, stride: usize| {
            let rows = s![..;stride];
            let scores = self.scores.slice(s![..;stride, ..]);
            let (labels, norms) = (self.labels.slice(rows), self.feature_norms.slice(rows));
            let inputs = GaussianHead {
                loss: gaussian_head_loss(scores, labels, norms, noise)?,
                distance: self.frobenius_norm,
                noise,
                samples: self.margins.samples(),
                delta: delta / grid.len() as f64,
            };
            inputs.bound()
        };
        let (mut noise, mut least) = (grid[0], f64::INFINITY);
        for &trial in &grid {
            let estimate = at(trial, self.labels.len().div_ceil(TRIAL_ROWS))?.total();
            if estimate < least {
                (noise, least) = (trial, estimate);
            }
        }
        let detail = format!("noise {noise:.2e}, one of {}", grid.len());
        Ok(Worked::new(at(noise, 1)?, detail))
    }

    fn at_best_margin(
        &self,
        norm: f64,
        delta: f64,
        bound: impl FnMut(MarginTrial) -> genboost_theory::Result<Bound>,
    ) -> Result<Worked> {
        let grid = grid(norm)?;
        // Past the rows' margins a bound only tends to 1, which would hide by how much it is
        // vacuous. The points that are left out keep their shares of `delta`.
        let largest = self.margins.quantile(1.0)?;
        let tried = grid
            .len()
            .min(1 + grid.partition_point(|&margin| margin < largest));
        let share = delta * tried as f64 / grid.len() as f64;
        let best = best_margin(&self.margins, &grid[..tried], share, bound)?;
        Ok(Worked::at_margin(best, grid.len()))
    }

    /// The root mean square over the rows.
    fn feature_norm(&self) -> f64 {
        let squares = self.feature_norms.iter().map(|&n| f64::from(n).powi(2));
        (squares.sum::<f64>() / self.labels.len() as f64).sqrt()
    }
}

fn grid(norm: f64) -> Result<Vec<f64>> {
    let (low, high, points) = GRID;
    Ok(geometric_grid(low * norm, high * norm, points)?)
}
