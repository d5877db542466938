//! The weights of a boosted network, which belong to no engine.
//!
//! Layer 0 is the input `x`, and stage `t` makes layer `t` from the layers before it:
//!
//! ```text
//! φ_t = rescale(shortcut(φ_{t-1}) + step · Σ_branches block(source))
//! ```
//!
//! A block of several layers is a stage for each. Only the last has a shortcut, which skips the others.
//! Wherever two layers of different widths are added, the earlier is padded with zeros or cut.
//! A stage max-pools any feature maps that it reads down to its own size.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::architecture::Module;
use crate::shape::Shape;
use crate::weak_learner::Transformer;
use crate::wiring::Reads;

/// One step from a layer of features to the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// The width of the layer that it makes: its channels, if it makes feature maps.
    pub width: usize,
    /// The height and width of those maps, or `[1, 1]`.
    pub size: [usize; 2],
    /// Whether an [earlier layer](Self::added_layer) is added.
    pub shortcut: bool,
    /// The stages just before it that are hidden layers of the same block.
    pub hidden_layers: usize,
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
    /// `x` plus that sum, as wide as the wider of the two.
    InputAndMixture(Array1<f32>),
    /// The input and every layer up to this one, side by side.
    Concatenation(usize),
}

/// One layer's part in a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Term {
    /// The layer.
    pub layer: usize,
    /// The factor on it.
    pub share: f32,
    /// The column of the block's input at which it starts.
    pub offset: usize,
}

/// A weak feature transformer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Block {
    /// One fully connected layer.
    Dense(Dense),
    /// One convolutional layer.
    Conv(Conv),
    /// Of an [`Architecture`](crate::Architecture).
    Module(Module),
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

/// The map from a layer to the scores: `scores = weight · φ + bias`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Head {
    /// A stage whose output takes the place of `φ`, and which no later round reads. On feature
    /// maps it has half their size. Engines get it as one more stage, and so ignore it here.
    pub hidden: Option<Stage>,
    /// One row for each score, one column for each feature.
    pub weight: Array2<f32>,
    /// One value for each score.
    pub bias: Array1<f32>,
    /// Feature maps are first averaged over squares of this side. It is 1 after dense blocks.
    pub pool: usize,
}

impl Source {
    /// What `reads` stands for in stage `number`. A mixture starts at `α = (0, …, 0, 1)`.
    pub(crate) fn new(reads: Reads, number: usize) -> Self {
        let alpha = || (1..number).map(|i| f32::from(i + 1 == number)).collect();
        match reads {
            Reads::Input => Self::Layer(0),
            Reads::Round(layer) => Self::Layer(layer),
            Reads::Mixture => Self::Mixture(alpha()),
            Reads::InputAndMixture => Self::InputAndMixture(alpha()),
            Reads::Concatenation => Self::Concatenation(number - 1),
        }
    }

    pub(crate) fn reads(&self) -> Reads {
        match self {
            Self::Layer(0) => Reads::Input,
            Self::Layer(layer) => Reads::Round(*layer),
            Self::Mixture(_) => Reads::Mixture,
            Self::InputAndMixture(_) => Reads::InputAndMixture,
            Self::Concatenation(_) => Reads::Concatenation,
        }
    }

    /// The layers that it reads.
    pub fn layers(&self) -> RangeInclusive<usize> {
        match self {
            Self::Layer(layer) => *layer..=*layer,
            Self::Mixture(alpha) => 1..=alpha.len(),
            Self::InputAndMixture(alpha) => 0..=alpha.len(),
            Self::Concatenation(last) => 0..=*last,
        }
    }

    /// The last of those.
    pub fn last_layer(&self) -> usize {
        *self.layers().end()
    }

    /// The share of each layer from 1 on, if they are learnt.
    pub fn alpha(&self) -> Option<&Array1<f32>> {
        match self {
            Self::Mixture(alpha) | Self::InputAndMixture(alpha) => Some(alpha),
            _ => None,
        }
    }

    /// The same, to be trained.
    pub fn alpha_mut(&mut self) -> Option<&mut Array1<f32>> {
        match self {
            Self::Mixture(alpha) | Self::InputAndMixture(alpha) => Some(alpha),
            _ => None,
        }
    }

    /// Its columns or channels, among layers of these `shapes`.
    pub fn width(&self, shapes: &[Shape]) -> usize {
        let last = shapes[self.last_layer()].channels;
        match self {
            Self::Layer(_) | Self::Mixture(_) => last,
            Self::InputAndMixture(_) => last.max(shapes[0].channels),
            Self::Concatenation(_) => self.layers().map(|layer| shapes[layer].channels).sum(),
        }
    }

    /// The terms whose sum it is, each padded with zeros or cut to its [width](Self::width).
    pub fn terms(&self, shapes: &[Shape]) -> Vec<Term> {
        let mut next = 0;
        let term = |layer: usize| {
            let offset = next;
            if let Self::Concatenation(_) = self {
                next += shapes[layer].channels;
            }
            let learnt = self.alpha().zip(layer.checked_sub(1));
            let share = learnt.map_or(1.0, |(alpha, index)| alpha[index]);
            Term {
                layer,
                share,
                offset,
            }
        };
        self.layers().map(term).collect()
    }
}

impl Block {
    /// The number of its weights. A [`Block::Custom`] does not tell, and counts for none.
    pub fn parameters(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.weight.len() + dense.bias.len(),
            Self::Conv(conv) => conv.weight.len() + 2 * conv.scale.len(),
            Self::Module(module) => module.weights.values().map(|array| array.len()).sum(),
            Self::Custom(_) => 0,
        }
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Self) -> bool {
        fn blocks(head: &Head) -> impl Iterator<Item = (Option<&Dense>, Option<&Conv>)> {
            let branches = head.hidden.iter().flat_map(|stage| &stage.branches);
            branches.map(|branch| match &branch.block {
                Block::Dense(dense) => (Some(dense), None),
                Block::Conv(conv) => (None, Some(conv)),
                _ => (None, None),
            })
        }
        (&self.weight, &self.bias, self.pool) == (&other.weight, &other.bias, other.pool)
            && blocks(self).eq(blocks(other))
    }
}

impl Stage {
    /// The layer that its shortcut adds, if it follows layer `previous`: the last of the round before.
    pub fn added_layer(&self, previous: usize) -> Option<usize> {
        (self.shortcut).then(|| previous.saturating_sub(self.hidden_layers))
    }

    /// The shape of the layer that it makes.
    pub fn shape(&self) -> Shape {
        Shape::new(self.size[0], self.size[1], self.width)
    }
}
