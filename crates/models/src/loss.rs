//! The loss of a batch, for each objective.

use std::ops::Range;

use genboost_boost::Target;
use genboost_boost::engine::Objective;
use ndarray::{ArrayView1, Axis, aview1};
use tch::{Device, Kind, Reduction, Tensor};

use crate::tensors::{Result, download_matrix, indices, unsupported, upload};

/// An objective, and the target of a run of steps on the device.
pub(crate) struct BatchLoss<'a> {
    objective: Objective,
    target: &'a Target,
    /// The labels, or the numbers by row.
    answers: Tensor,
    /// `None` if all are 1.
    weights: Option<Tensor>,
}

impl<'a> BatchLoss<'a> {
    pub(crate) fn new(objective: &Objective, target: &'a Target, device: Device) -> Result<Self> {
        let answers = match target.labels() {
            Ok(labels) => indices(labels, device)?,
            Err(_) => {
                let of_row = |row| target.truth(row).numbers();
                let numbers = Vec::from_iter((0..target.rows()).flat_map(of_row).copied());
                upload(ArrayView1::from(&numbers), device)?.f_view([target.rows() as i64, -1])?
            }
        };
        let is_weighted = target.weights().iter().any(|&weight| weight != 1.0);
        Ok(Self {
            objective: objective.clone(),
            target,
            answers,
            weights: (is_weighted.then(|| upload(aview1(target.weights()), device))).transpose()?,
        })
    }

    /// For the `scores` of these `rows` of the target: a number that has the loss's gradient, and
    /// the loss's value.
    pub(crate) fn of(&self, scores: &Tensor, rows: Range<usize>) -> Result<(Tensor, Tensor)> {
        if let Objective::Custom(_) = self.objective {
            return self.on_host(scores, rows);
        }
        let part = |all: &Tensor| all.f_narrow(0, rows.start as i64, rows.len() as i64);
        let weights = self.weights.as_ref().map(part).transpose()?;
        let loss = built_in(
            &self.objective,
            scores,
            &part(&self.answers)?,
            weights.as_ref(),
        )?;
        let value = loss.f_detach()?;
        Ok((loss, value))
    }

    /// The user's loss is Rust, so each step waits for its scores.
    fn on_host(&self, scores: &Tensor, rows: Range<usize>) -> Result<(Tensor, Tensor)> {
        let (values, target) = (
            download_matrix(scores)?,
            self.target.select(&Vec::from_iter(rows)),
        );
        let shares = &aview1(target.weights()).insert_axis(Axis(1)) / target.rows() as f32;
        let gradient = self.objective.gradients(values.view(), &target)? * &shares;
        let mean = match shares.sum() {
            0.0 => 0.0,
            total => f64::from(total) * self.objective.score(values.view(), &target)?.loss,
        };
        let linear = scores.f_mul(&upload(gradient.view(), scores.device())?)?;
        let value =
            Tensor::f_scalar_tensor(f64::from(mean as f32), (Kind::Float, scores.device()))?;
        Ok((linear.f_sum(Kind::Float)?, value))
    }
}

fn built_in(
    objective: &Objective,
    scores: &Tensor,
    targets: &Tensor,
    weights: Option<&Tensor>,
) -> Result<Tensor> {
    let row_sums = |terms: Tensor| terms.f_sum_dim_intlist(1, false, Kind::Float);
    let mean = |by_row: Tensor| match weights {
        Some(weights) => by_row.f_mul(weights)?.f_mean(Kind::Float),
        None => by_row.f_mean(Kind::Float),
    };
    Ok(match *objective {
        Objective::CrossEntropy { label_smoothing } => {
            let no_class_weights = None::<Tensor>;
            let cross_entropy = |reduction| {
                scores.f_cross_entropy_loss(
                    targets,
                    no_class_weights,
                    reduction,
                    -1,
                    label_smoothing,
                )
            };
            match weights {
                Some(_) => mean(cross_entropy(Reduction::None)?)?,
                None => cross_entropy(Reduction::Mean)?,
            }
        }
        Objective::Exponential => {
            let labels = targets.f_unsqueeze(1)?;
            let gaps = scores.f_sub(&scores.f_gather(1, &labels, false)?)?;
            // Taking the largest gap out of the logarithm keeps the exponentials finite.
            let largest = gaps.f_detach()?.f_max()?;
            let costs = gaps
                .f_sub(&largest)?
                .f_exp()?
                .f_scatter_value(1, &labels, 0.0)?;
            let one = largest.f_neg()?.f_exp()?;
            mean(row_sums(costs)?)?
                .f_add(&one)?
                .f_log()?
                .f_add(&largest)?
        }
        Objective::Huber { delta } if delta > f32::MAX.into() => {
            mean(row_sums(scores.f_mse_loss(targets, Reduction::None)?)?)?.f_div_scalar(2.0)?
        }
        Objective::Huber { delta } => mean(row_sums(scores.f_huber_loss(
            targets,
            Reduction::None,
            delta,
        )?)?)?,
        _ => return Err(unsupported("this loss")),
    })
}
