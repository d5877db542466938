//! The weights of a boosted network, which belong to no engine.
//!
//! Layer 0 is the input `x`, and stage `t` makes layer `t` from the layers before it:
//!
//! ```text
//! φ_t = rescale(shortcut(φ_{t-1}) + step · Σ_branches block(source))
//! ```
//!
//! Wherever two layers of different widths are added, the earlier is padded with zeros or cut.
//! A stage max-pools any feature maps that it reads down to its own size.

use std::sync::Arc;

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::shape::Shape;
use crate::weak_learner::Transformer;

/// One step from a layer of features to the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// The width of the layer that it makes: its channels, if it makes feature maps.
    pub width: usize,
    /// The height and width of those maps, or `[1, 1]`.
    pub size: [usize; 2],
    /// Whether the previous layer is added.
    pub shortcut: bool,
    /// The factor `η` on the sum of the branches.
    pub step: f32,
    /// The blocks, each with what it reads.
    pub branches: Vec<Branch>,
    /// Applied last. It is fixed after training, so a stage in training has none.
    pub rescale: Option<Rescale>,
}

/// A block and its input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Branch {
    /// What the block reads.
    pub source: Source,
    /// The weak feature transformer.
    pub block: Block,
}

/// The input of a block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Source {
    /// One layer.
    Layer(usize),
    /// `Σ α[i]·φ_{i+1}`, as wide as the last of these layers. `α` is trained without decay.
    Mixture(Array1<f32>),
}

/// A weak feature transformer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Block {
    /// One fully connected layer.
    Dense(Dense),
    /// One convolutional layer.
    Conv(Conv),
    /// Made by a [`WeakLearner`](crate::WeakLearner). Engines never see one.
    Custom(Arc<dyn Transformer>),
}

/// `activation(weight · input + bias)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dense {
    /// One row for each output, one column for each input.
    pub weight: Array2<f32>,
    /// One value for each output.
    pub bias: Array1<f32>,
    /// The nonlinearity.
    pub activation: Activation,
}

/// A 3 × 3 convolution with stride 1, padding 1 and no bias, then batch normalisation:
/// `activation((z - mean) / √(variance + ε) · scale + shift)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conv {
    /// One row for each output channel. Its columns run over kernel row, kernel column and input
    /// channel, the last fastest.
    pub weight: Array2<f32>,
    /// Trained, by channel.
    pub scale: Array1<f32>,
    /// Trained, by channel.
    pub shift: Array1<f32>,
    /// The running mean, by channel. Training uses each batch's own.
    pub mean: Array1<f32>,
    /// The running variance, likewise.
    pub variance: Array1<f32>,
    /// The nonlinearity.
    pub activation: Activation,
}

impl Conv {
    /// The `ε` of the batch normalisation.
    pub const EPSILON: f32 = 1e-5;
    /// The pixels under the kernel.
    pub(crate) const TAPS: usize = 9;
}

/// The nonlinearity of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Activation {
    /// `max(z, 0)`, as in the paper's experiments.
    #[default]
    Relu,
    /// `1 / (1 + e^-z)`, as in its corollaries.
    Sigmoid,
}

/// `(φ - centre) · factor`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rescale {
    /// One value for each feature, or for each channel.
    pub centre: Array1<f32>,
    /// The same for all features.
    pub factor: f32,
}

/// The linear classifier on a layer: `scores = weight · φ + bias`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Head {
    /// One row for each class, one column for each feature.
    pub weight: Array2<f32>,
    /// One value for each class.
    pub bias: Array1<f32>,
    /// Feature maps are first averaged over squares of this side. It is 1 after dense blocks.
    pub pool: usize,
}

impl Source {
    /// The layer that gives this source its width.
    pub fn last_layer(&self) -> usize {
        match self {
            Self::Layer(layer) => *layer,
            Self::Mixture(alpha) => alpha.len(),
        }
    }
}

impl Stage {
    /// The shape of the layer that it makes.
    pub fn shape(&self) -> Shape {
        Shape::new(self.size[0], self.size[1], self.width)
    }

    pub(crate) fn has_custom_block(&self) -> bool {
        let custom = |branch: &Branch| matches!(branch.block, Block::Custom(_));
        self.branches.iter().any(custom)
    }
}
