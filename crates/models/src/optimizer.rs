//! libtorch's optimisers, over parameters that lie side by side in one tensor.
//!
//! They launch several kernels for each tensor, and at a small batch a GPU's step costs about as
//! much as its launches.

use genboost_boost::Optimizer;
use tch::{COptimizer, Kind, Tensor};

use crate::tensors::{Result, unsupported};

const ADAM_EPSILON: f64 = 1e-8;

/// Weight decay is applied here, because libtorch's covers a whole tensor.
enum Decay {
    /// SGD adds `weights` times `factor` to their `gradients`.
    InGradient { gradients: Tensor, factor: Tensor },
    /// AdamW shrinks the weights by this share, times the rate.
    Decoupled(f64),
}

pub(crate) struct FlatOptimizer {
    optimizer: COptimizer,
    parameters: Vec<Tensor>,
    /// Those of all parameters, where `optimizer` reads them.
    gradients: Tensor,
    /// The part of the parameters that decays.
    weights: Tensor,
    decay: Decay,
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
        let weights = all.f_narrow(0, 0, decayed)?.f_detach()?;

        // tch cannot assign a gradient, so a backward pass makes one to write into.
        let all = all.f_set_requires_grad(true)?;
        tch::with_grad(|| all.f_sum(Kind::Float)?.f_backward())?;
        let gradients = all.f_grad()?;
        let (mut optimizer, decay) = match rule {
            Optimizer::Sgd { momentum } => (
                COptimizer::sgd(0.0, momentum, 0.0, 0.0, false)?,
                Decay::InGradient {
                    gradients: gradients.f_narrow(0, 0, decayed)?,
                    factor: Tensor::f_full([1], weight_decay, (Kind::Float, all.device()))?,
                },
            ),
            Optimizer::AdamW { beta1, beta2 } => (
                COptimizer::adamw(0.0, beta1, beta2, 0.0, ADAM_EPSILON, false)?,
                Decay::Decoupled(weight_decay),
            ),
            _ => return Err(unsupported("this optimiser")),
        };
        optimizer.add_parameters(&all, 0)?;
        Ok(Self {
            optimizer,
            parameters,
            gradients,
            weights,
            decay,
        })
    }

    /// Takes one step down the gradient of `loss`.
    pub(crate) fn step(&mut self, loss: &Tensor, rate: f64) -> Result<()> {
        let gradients = Tensor::f_run_backward(&[loss], &self.parameters, false, false)?;
        let _ = Tensor::f_cat_out(&self.gradients, &flattened(&gradients)?, 0)?;
        let _ = match &mut self.decay {
            Decay::InGradient { gradients, factor } => {
                gradients.f_addcmul_(&self.weights, factor)?
            }
            Decay::Decoupled(share) => self.weights.f_mul_scalar_(1.0 - rate * *share)?,
        };
        self.optimizer.set_learning_rate(rate)?;
        Ok(self.optimizer.step()?)
    }
}

fn flattened(tensors: &[Tensor]) -> Result<Vec<Tensor>> {
    let rows = tensors.iter().map(|tensor| Ok(tensor.f_flatten(0, -1)?));
    rows.collect()
}
