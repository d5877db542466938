//! The description of a fit.

use serde::{Deserialize, Serialize};

use crate::guarantee::Guarantee;
use crate::loss::Loss;
use crate::method::Method;
use crate::network::Activation;
use crate::schedule::{Schedule, StepSize};

/// Everything that decides a fit but the data. The default is the paper's recipe.
///
/// Later releases may add fields, so fill the rest with `..Settings::default()`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What each new block reads.
    pub method: Method,
    /// How a round is solved.
    pub update: Update,
    /// The loss that is minimised.
    pub loss: Loss,
    /// The number of blocks: one a round, or all at once for [`Method::EndToEnd`].
    pub rounds: usize,
    /// The width of the first block.
    pub width: usize,
    /// The change of width each round for `cmplx` and `hybrid`; a negative one narrows.
    /// By default a fifth of `width`, or an eighth for convolutions.
    pub growth: Option<isize>,
    /// The width of each round, the last going on for any further rounds. If given, it replaces
    /// `width` and `growth` for every method.
    pub widths: Vec<usize>,
    /// The [layers](crate::Wiring::layers) in the block of each round, as in `widths`. By
    /// default one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<usize>,
    /// Whether dense blocks that read the input read it whitened.
    #[serde(skip_serializing_if = "is_default")]
    pub whiten: bool,
    /// The kind of block. A convolution's width is its number of channels.
    pub block: BlockKind,
    /// Halve the feature maps with a max-pool before each convolution that widens them.
    pub pool: bool,
    /// The side of the squares that the head averages, in pixels of the image.
    pub head_pool: usize,
    /// The least number of such squares along the maps' shorter side, for each round as in
    /// `widths`. If given, it replaces `head_pool`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub head_squares: Vec<usize>,
    /// The width of a [hidden layer](crate::network::Head::hidden) in each round's head, as in
    /// `widths`. At 0, and by default, the head is linear.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub head_widths: Vec<usize>,
    /// The blocks' nonlinearity.
    pub activation: Activation,
    /// The factor on each round's block.
    pub step: StepSize,
    /// Whether the first block is trained.
    pub first_block: FirstBlock,
    /// Algorithm 4's threshold: stop after a round whose [`gain`](crate::Edge::gain) is no higher.
    pub min_edge: Option<f64>,
    /// The passes over the training rows in each round.
    pub epochs: usize,
    /// The passes of each round as in `widths`. If given, it replaces `epochs`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub epochs_by_round: Vec<usize>,
    /// The rows in a step. The last batch of an epoch may be shorter.
    pub batch_size: usize,
    /// The rule of a step.
    pub optimizer: Optimizer,
    /// The optimiser's rate, before the schedule.
    pub learning_rate: f64,
    /// The rate of each round as in `widths`. If given, it replaces `learning_rate`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub learning_rates: Vec<f64>,
    /// How the rate changes within a round.
    pub schedule: Schedule,
    /// The decay of every weight and bias, but not of the mixture's `α`.
    pub weight_decay: f64,
    /// The share of the target spread over all classes. Cross-entropy only.
    pub label_smoothing: f64,
    /// The share of the head's inputs dropped in training.
    pub dropout: f64,
    /// The share of a block's frozen inputs dropped in training.
    pub input_dropout: f64,
    /// Each time that an image is trained on, it is moved by up to this many pixels each way.
    /// As with `flip`, no features are then kept, and each epoch applies the frozen blocks again.
    #[serde(skip_serializing_if = "is_default")]
    pub shift: usize,
    /// Whether it is mirrored left to right, half of those times.
    #[serde(skip_serializing_if = "is_default")]
    pub flip: bool,
    /// Start each round from the previous head instead of a new one.
    pub carry_head: bool,
    /// Centre the features and scale them to unit size after each round.
    pub normalize: bool,
    /// Decides the starting weights, the order of the rows and the dropout.
    pub seed: u64,
    /// Train within the assumptions of Theorem 4.1: see [`Settings::guaranteed`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guarantee: Option<Guarantee>,
}

/// The weak feature transformers that an engine trains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BlockKind {
    /// A fully connected layer.
    #[default]
    Dense,
    /// A 3 × 3 convolution with batch normalisation, for [images](crate::Examples::images).
    Conv,
}

/// The update routine of Algorithm 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Update {
    /// Algorithm 2: train the block and the head together.
    #[default]
    Exact,
    /// Algorithm 3: align the block with the negative functional gradient, then train the head.
    Gradient,
}

/// A first block can be spoilt on purpose, to see whether later rounds recover (Table 3).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FirstBlock {
    /// Trained like any other.
    #[default]
    Trained,
    /// Frozen at its random start.
    Random,
    /// Frozen at zero.
    Zero,
}

/// The rule of a step. Both follow PyTorch's optimiser of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Optimizer {
    /// `v = momentum·v + gradient + decay·w`, then `w -= rate·v`.
    Sgd {
        /// The share of the velocity that is kept.
        momentum: f64,
    },
    /// Adam with decoupled weight decay and an `ε` of 1e-8.
    AdamW {
        /// The decay of the gradient's running mean.
        beta1: f64,
        /// The decay of its running mean square.
        beta2: f64,
    },
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            update: Update::default(),
            loss: Loss::default(),
            rounds: 10,
            width: 256,
            growth: None,
            widths: Vec::new(),
            layers: Vec::new(),
            whiten: false,
            block: BlockKind::default(),
            pool: false,
            head_pool: 8,
            head_squares: Vec::new(),
            head_widths: Vec::new(),
            activation: Activation::default(),
            step: StepSize::default(),
            first_block: FirstBlock::default(),
            min_edge: None,
            epochs: 30,
            epochs_by_round: Vec::new(),
            batch_size: 64,
            optimizer: Optimizer::Sgd { momentum: 0.9 },
            learning_rate: 0.01,
            learning_rates: Vec::new(),
            schedule: Schedule::Plateau { patience: 2800 },
            weight_decay: 1e-4,
            label_smoothing: 0.0,
            dropout: 0.0,
            input_dropout: 0.0,
            shift: 0,
            flip: false,
            carry_head: false,
            normalize: false,
            seed: 0,
            guarantee: None,
        }
    }
}

impl Settings {
    /// Whether the number of rounds decides how each is trained: together, or on a batch of its own.
    pub(crate) fn has_fixed_rounds(&self) -> bool {
        self.method == Method::EndToEnd || self.guarantee.is_some()
    }

    pub(crate) fn augments(&self) -> bool {
        self.shift > 0 || self.flip
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The value for `round`, counted from 1. The last goes on for any further rounds.
pub(crate) fn by_round<T: Copy>(values: &[T], round: usize) -> Option<T> {
    values.get(round - 1).or(values.last()).copied()
}
