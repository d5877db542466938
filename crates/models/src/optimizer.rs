//! The optimisers, over parameters that lie side by side in one tensor.
//!
//! libtorch's launch several kernels for each tensor, and at a small batch a GPU's step costs about
//! as much as its launches.

use genboost_boost::Optimizer;
use tch::{COptimizer, Kind, Tensor};

use crate::tensors::{Result, unsupported};

const ADAM_EPSILON: f64 = 1e-8;

/// Weight decay is applied here, because libtorch's covers a whole tensor.
enum Rule {
    /// Written out, as libtorch's keeps its velocity to itself. The last three hold one number
    /// each, since tch's sums take no factor.
    Sgd {
        velocity: Tensor,
        momentum: Tensor,
        decay: Tensor,
        /// Minus `rate`.
        descent: Tensor,
        rate: f64,
    },
    /// The weights shrink by `decay` times the rate.
    AdamW { optimizer: COptimizer, decay: f64 },
}

pub(crate) struct FlatOptimizer {
    parameters: Vec<Tensor>,
    /// Those of all parameters.
    values: Tensor,
    gradients: Tensor,
    /// The part of the values that decays, and of the gradients.
    weights: Tensor,
    weight_gradients: Tensor,
    rule: Rule,
}

impl FlatOptimizer {
    /// Trains `weights`, which decay, and `others`. They become views of one new tensor.
    pub(crate) fn new(
        rule: Optimizer,
        weight_decay: f64,
        weights: &[&Tensor],
        others: &[&Tensor],
    ) -> Result<Self> {
        let mut parameters =
            Vec::from_iter(weights.iter().chain(others).map(|t| t.shallow_clone()));
        let all = Tensor::f_cat(&flattened(&parameters)?, 0)?;
        let lengths = Vec::from_iter(parameters.iter().map(|one| one.numel() as i64));
        let decayed = lengths[..weights.len()].iter().sum::<i64>();
        for (parameter, part) in parameters
            .iter_mut()
            .zip(all.f_split_with_sizes(lengths, 0)?)
        {
            parameter.f_set_data(&part.f_view_as(parameter)?)?;
            let _ = parameter.f_set_requires_grad(true)?;
        }
        let values = all.f_detach()?;

        // tch cannot assign a gradient, so a backward pass makes one to write into.
        let all = all.f_set_requires_grad(true)?;
        tch::with_grad(|| all.f_sum(Kind::Float)?.f_backward())?;
        let gradients = all.f_grad()?;
        let number = |value: f64| Tensor::f_full([1], value, (Kind::Float, all.device()));
        let rule = match rule {
            Optimizer::Sgd { momentum } => Rule::Sgd {
                velocity: values.f_zeros_like()?,
                momentum: number(momentum)?,
                decay: number(weight_decay)?,
                descent: number(0.0)?,
                rate: 0.0,
            },
            Optimizer::AdamW { beta1, beta2 } => {
                let mut optimizer = COptimizer::adamw(0.0, beta1, beta2, 0.0, ADAM_EPSILON, false)?;
                optimizer.add_parameters(&all, 0)?;
                let decay = weight_decay;
                Rule::AdamW { optimizer, decay }
            }
            _ => return Err(unsupported("this optimiser")),
        };
        Ok(Self {
            parameters,
            weights: values.f_narrow(0, 0, decayed)?,
            weight_gradients: gradients.f_narrow(0, 0, decayed)?,
            values,
            gradients,
            rule,
        })
    }

    /// Takes one step down the gradient of `loss`.
    pub(crate) fn step(&mut self, loss: &Tensor, rate: f64) -> Result<()> {
        let gradients = Tensor::f_run_backward(&[loss], &self.parameters, false, false)?;
        let _ = Tensor::f_cat_out(&self.gradients, &flattened(&gradients)?, 0)?;
        match &mut self.rule {
            Rule::Sgd {
                velocity,
                momentum,
                decay,
                descent,
                rate: last_rate,
            } => {
                if std::mem::replace(last_rate, rate) != rate {
                    let _ = descent.f_fill_(-rate)?;
                }
                let _ = self.weight_gradients.f_addcmul_(&self.weights, decay)?;
                let _ = self.gradients.f_addcmul_out(velocity, velocity, momentum)?;
                let _ = self.values.f_addcmul_(velocity, descent)?;
            }
            Rule::AdamW { optimizer, decay } => {
                let _ = self.weights.f_mul_scalar_(1.0 - rate * *decay)?;
                optimizer.set_learning_rate(rate)?;
                optimizer.step()?;
            }
        }
        Ok(())
    }

    /// All that a step changes, unless libtorch holds some of it.
    pub(crate) fn state(&self) -> Option<[&Tensor; 2]> {
        match &self.rule {
            Rule::Sgd { velocity, .. } => Some([&self.values, velocity]),
            Rule::AdamW { .. } => None,
        }
    }
}

fn flattened(tensors: &[Tensor]) -> Result<Vec<Tensor>> {
    let rows = tensors.iter().map(|tensor| Ok(tensor.f_flatten(0, -1)?));
    rows.collect()
}
