//! Blocks and heads as tensors.

use genboost_boost::network::{Activation, Block, Head};
use ndarray::{Array1, Array2};
use tch::{Device, Kind, Tensor};

use crate::batch::{Dropout, masked};
use crate::conv::{TorchConv, channels_first, channels_last};
use crate::module::Built;
use crate::tensors::{Result, download_into, unsupported, upload};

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

    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        Ok(input.f_linear(&self.weight, Some(&self.bias))?)
    }

    fn store(&self, weight: &mut Array2<f32>, bias: &mut Array1<f32>) -> Result<()> {
        download_into(&self.weight, weight)?;
        download_into(&self.bias, bias)
    }
}

pub(crate) struct TorchHead {
    linear: Linear,
    pool: i64,
}

impl TorchHead {
    pub(crate) fn new(head: &Head, device: Device) -> Result<Self> {
        Ok(Self {
            linear: Linear::new(&head.weight, &head.bias, device)?,
            pool: head.pool as i64,
        })
    }

    pub(crate) fn forward(&self, mut features: Tensor, dropout: Dropout) -> Result<Tensor> {
        if self.pool > 1 {
            let side = [self.pool; 2];
            let averages =
                channels_first(&features)?.f_avg_pool2d(side, side, [0, 0], false, true, None)?;
            features = channels_last(&averages)?;
        }
        if features.dim() > 2 {
            features = features.f_flatten(1, -1)?;
        }
        self.linear
            .forward(&masked(features.f_to_kind(Kind::Float)?, dropout)?)
    }

    pub(crate) fn parameters(&self) -> [&Tensor; 2] {
        [&self.linear.weight, &self.linear.bias]
    }

    pub(crate) fn store(&self, head: &mut Head) -> Result<()> {
        self.linear.store(&mut head.weight, &mut head.bias)
    }
}

pub(crate) enum TorchBlock {
    Dense(Linear, Activation),
    Conv(TorchConv, Activation),
    Module(Built),
}

impl TorchBlock {
    /// `widths` are those of its input and its output.
    pub(crate) fn new(block: &Block, widths: [usize; 2], device: Device) -> Result<Self> {
        Ok(match block {
            Block::Dense(dense) => Self::Dense(
                Linear::new(&dense.weight, &dense.bias, device)?,
                dense.activation,
            ),
            Block::Conv(conv) => Self::Conv(TorchConv::new(conv, device)?, conv.activation),
            Block::Module(module) => Self::Module(Built::new(module, widths, device)?),
            _ => return Err(unsupported("this kind of block")),
        })
    }

    /// `training_step` counts from 1, and is `None` for a frozen block.
    pub(crate) fn forward(&self, input: &Tensor, training_step: Option<u64>) -> Result<Tensor> {
        let activate = |mut linear: Tensor, activation| match activation {
            Activation::Relu => Ok(linear.f_relu_()?),
            Activation::Sigmoid => Ok(linear.f_sigmoid_()?),
            _ => Err(unsupported("this activation")),
        };
        match self {
            Self::Dense(linear, activation) => activate(linear.forward(input)?, *activation),
            Self::Module(module) => module.forward(input, training_step.is_some()),
            Self::Conv(conv, activation) => {
                let maps = conv.forward(&channels_first(input)?, training_step)?;
                channels_last(&activate(maps, *activation)?)
            }
        }
    }

    pub(crate) fn parameters(&self) -> Vec<&Tensor> {
        match self {
            Self::Dense(linear, _) => vec![&linear.weight, &linear.bias],
            Self::Conv(conv, _) => conv.parameters().into(),
            Self::Module(module) => module.parameters(),
        }
    }

    /// What training changes besides the parameters. A module may draw from libtorch's own
    /// generator, so that is unknown.
    pub(crate) fn statistics(&self) -> Option<Vec<&Tensor>> {
        match self {
            Self::Dense(..) => Some(Vec::new()),
            Self::Conv(conv, _) => Some(conv.statistics().into()),
            Self::Module(_) => None,
        }
    }

    pub(crate) fn store(&self, block: &mut Block) -> Result<()> {
        match (self, block) {
            (Self::Dense(linear, _), Block::Dense(dense)) => {
                linear.store(&mut dense.weight, &mut dense.bias)
            }
            (Self::Conv(trained, _), Block::Conv(conv)) => trained.store(conv),
            (Self::Module(trained), Block::Module(module)) => {
                trained.weights().map(|weights| module.weights = weights)
            }
            _ => Err(unsupported("storing a block as another kind")),
        }
    }
}
