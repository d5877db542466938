//! Blocks and heads as tensors.

use genboost_boost::network::{Activation, Block, Head};
use ndarray::{Array1, Array2};
use tch::{Device, Tensor};

use crate::tensors::{Result, download, unsupported, upload};

/// `weight · input + bias`.
pub(crate) struct Linear {
    weight: Tensor,
    bias: Tensor,
}

impl Linear {
    fn new(weight: &Array2<f32>, bias: &Array1<f32>, device: Device) -> Result<Self> {
        Ok(Self {
            weight: upload(weight.view(), device)?,
            bias: upload(bias.view(), device)?,
        })
    }

    pub(crate) fn head(head: &Head, device: Device) -> Result<Self> {
        Self::new(&head.weight, &head.bias, device)
    }

    pub(crate) fn forward(&self, input: &Tensor) -> Result<Tensor> {
        Ok(input.f_linear(&self.weight, Some(&self.bias))?)
    }

    pub(crate) fn parameters(&self) -> [&Tensor; 2] {
        [&self.weight, &self.bias]
    }

    pub(crate) fn store(&self, weight: &mut Array2<f32>, bias: &mut Array1<f32>) -> Result<()> {
        *weight = download(&self.weight, weight.raw_dim())?;
        *bias = download(&self.bias, bias.raw_dim())?;
        Ok(())
    }
}

pub(crate) struct TorchBlock {
    linear: Linear,
    activation: Activation,
}

impl TorchBlock {
    pub(crate) fn new(block: &Block, device: Device) -> Result<Self> {
        let Block::Dense(dense) = block else {
            return Err(unsupported("this kind of block"));
        };
        Ok(Self {
            linear: Linear::new(&dense.weight, &dense.bias, device)?,
            activation: dense.activation,
        })
    }

    pub(crate) fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let mut linear = self.linear.forward(input)?;
        match self.activation {
            Activation::Relu => Ok(linear.f_relu_()?),
            Activation::Sigmoid => Ok(linear.f_sigmoid_()?),
            _ => Err(unsupported("this activation")),
        }
    }

    pub(crate) fn parameters(&self) -> [&Tensor; 2] {
        self.linear.parameters()
    }

    pub(crate) fn store(&self, block: &mut Block) -> Result<()> {
        let Block::Dense(dense) = block else {
            return Err(unsupported("this kind of block"));
        };
        self.linear.store(&mut dense.weight, &mut dense.bias)
    }
}
