//! libtorch's optimisers, over parameters that lie side by side in one tensor.
//!
//! They launch several kernels for each tensor, and at a small batch a GPU's step costs about as
//! much as its launches.

use genboost_boost::Optimizer;
use tch::{COptimizer, Kind, Tensor};

use crate::tensors::{Result, unsupported};

const ADAM_EPSILON: f64 = 1e-8;

pub(crate) struct FlatOptimizer {
    optimizer: COptimizer,
    parameters: Vec<Tensor>,
    /// For each group, the number of its parameters and the tensor that takes their gradients.
    groups: Vec<(usize, Tensor)>,
}

impl FlatOptimizer {
    pub(crate) fn new(rule: Optimizer) -> Result<Self> {
        let optimizer = match rule {
            Optimizer::Sgd { momentum } => COptimizer::sgd(0.0, momentum, 0.0, 0.0, false)?,
            Optimizer::AdamW { beta1, beta2 } => {
                COptimizer::adamw(0.0, beta1, beta2, 0.0, ADAM_EPSILON, false)?
            }
            _ => return Err(unsupported("this optimiser")),
        };
        Ok(Self {
            optimizer,
            parameters: Vec::new(),
            groups: Vec::new(),
        })
    }

    /// Trains `parameters`, which become views of one new tensor.
    pub(crate) fn add_group<'a>(
        &mut self,
        parameters: impl Iterator<Item = &'a Tensor>,
        weight_decay: f64,
    ) -> Result<()> {
        let parameters = Vec::from_iter(parameters.map(Tensor::shallow_clone));
        if parameters.is_empty() {
            return Ok(());
        }
        let all = Tensor::f_cat(&flattened(&parameters)?, 0)?;
        let lengths = Vec::from_iter(parameters.iter().map(|one| one.numel() as i64));
        let count = parameters.len();
        for (mut parameter, part) in parameters
            .into_iter()
            .zip(all.f_split_with_sizes(lengths, 0)?)
        {
            parameter.f_set_data(&part.f_view_as(&parameter)?)?;
            self.parameters.push(parameter.f_set_requires_grad(true)?);
        }

        // tch cannot assign a gradient, so a backward pass makes one to write into.
        let all = all.f_set_requires_grad(true)?;
        tch::with_grad(|| all.f_sum(Kind::Float)?.f_backward())?;
        let group = self.groups.len();
        self.optimizer.add_parameters(&all, group)?;
        self.optimizer.set_weight_decay_group(group, weight_decay)?;
        self.groups.push((count, all.f_grad()?));
        Ok(())
    }

    /// Takes one step down the gradient of `loss`.
    pub(crate) fn step(&mut self, loss: &Tensor, rate: f32) -> Result<()> {
        if self.parameters.is_empty() {
            return Ok(());
        }
        let gradients = flattened(&Tensor::f_run_backward(
            &[loss],
            &self.parameters,
            false,
            false,
        )?)?;
        let mut left = &gradients[..];
        for (count, joined) in &self.groups {
            let own;
            (own, left) = left.split_at(*count);
            let _ = Tensor::f_cat_out(joined, own, 0)?;
        }
        self.optimizer.set_learning_rate(rate.into())?;
        Ok(self.optimizer.step()?)
    }
}

fn flattened(tensors: &[Tensor]) -> Result<Vec<Tensor>> {
    let rows = tensors.iter().map(|tensor| Ok(tensor.f_flatten(0, -1)?));
    rows.collect()
}
