//! The loss of a batch, for each objective.

use genboost_boost::Loss;
use genboost_boost::engine::Objective;
use tch::{Kind, Reduction, Tensor};

use crate::tensors::{Result, unsupported};

pub(crate) fn batch_loss(
    objective: Objective,
    scores: &Tensor,
    targets: &Tensor,
    weights: Option<&Tensor>,
) -> Result<Tensor> {
    let row_sums = |terms: Tensor| terms.f_sum_dim_intlist(1, false, Kind::Float);
    let mean = |by_row: Tensor| match weights {
        Some(weights) => by_row.f_mul(weights)?.f_mean(Kind::Float),
        None => by_row.f_mean(Kind::Float),
    };
    Ok(match objective {
        Objective::Classify {
            loss: Loss::CrossEntropy,
            label_smoothing,
        } => {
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
        Objective::Classify {
            loss: Loss::Exponential,
            ..
        } => {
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
        Objective::Regress => mean(row_sums(scores.f_huber_loss(
            targets,
            Reduction::None,
            1.0,
        )?)?)?,
        _ => return Err(unsupported("this loss")),
    })
}
