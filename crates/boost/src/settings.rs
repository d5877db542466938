//! The description of a fit, and its checks.

use serde::{Deserialize, Serialize};

use crate::error::{Result, require};
use crate::guarantee::Guarantee;
use crate::loss::Loss;
use crate::method::Method;
use crate::network::Activation;
use crate::schedule::{Schedule, StepSize};

const MAX_ROUNDS: usize = 10_000;

/// Everything that decides a fit but the data. The default is the paper's recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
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
    /// The kind of block. A convolution's width is its number of channels.
    pub block: BlockKind,
    /// Halve the feature maps with a max-pool before each convolution that widens them.
    pub pool: bool,
    /// The side of the squares that the head averages, in pixels of the image.
    pub head_pool: usize,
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
    /// The rows in a step. The last batch of an epoch may be shorter.
    pub batch_size: usize,
    /// The rule of a step.
    pub optimizer: Optimizer,
    /// The optimiser's rate, before the schedule.
    pub learning_rate: f64,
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
            block: BlockKind::default(),
            pool: false,
            head_pool: 8,
            activation: Activation::default(),
            step: StepSize::default(),
            first_block: FirstBlock::default(),
            min_edge: None,
            epochs: 30,
            batch_size: 64,
            optimizer: Optimizer::Sgd { momentum: 0.9 },
            learning_rate: 0.01,
            schedule: Schedule::Plateau { patience: 2800 },
            weight_decay: 1e-4,
            label_smoothing: 0.0,
            dropout: 0.0,
            input_dropout: 0.0,
            carry_head: false,
            normalize: false,
            seed: 0,
            guarantee: None,
        }
    }
}

impl Settings {
    /// Fails on the first setting that is out of range, or at odds with another.
    pub fn check(&self) -> Result<()> {
        let in_range = (1..=MAX_ROUNDS).contains(&self.rounds);
        require(in_range, "rounds", self.rounds, "from 1 to 10,000")?;
        for (name, count) in [
            ("width", self.width),
            ("head_pool", self.head_pool),
            ("epochs", self.epochs),
            ("batch_size", self.batch_size),
        ] {
            require(count >= 1, name, count, "at least 1")?;
        }
        positive("learning_rate", self.learning_rate)?;
        not_negative("weight_decay", self.weight_decay)?;
        share("label_smoothing", self.label_smoothing)?;
        share("dropout", self.dropout)?;
        share("input_dropout", self.input_dropout)?;
        share("min_edge", self.min_edge.unwrap_or(0.0))?;
        match self.step {
            StepSize::Paper => {}
            StepSize::Constant(size) => positive("step", size)?,
            StepSize::Decaying { scale, power } => {
                positive("step.scale", scale)?;
                not_negative("step.power", power)?;
            }
        }
        match self.optimizer {
            Optimizer::Sgd { momentum } => share("momentum", momentum)?,
            Optimizer::AdamW { beta1, beta2 } => {
                share("beta1", beta1).and(share("beta2", beta2))?
            }
        }
        if let Schedule::Cosine { warmup } = self.schedule {
            share("warmup", warmup)?;
        }
        if let Some(guarantee) = self.guarantee {
            guarantee.check(self)?;
        }
        self.check_combinations()
    }

    fn check_combinations(&self) -> Result<()> {
        let smoothing = self.label_smoothing;
        let smoothable = self.loss == Loss::CrossEntropy || smoothing == 0.0;
        let rule = "0 with the exponential loss";
        require(smoothable, "label_smoothing", smoothing, rule)?;
        if self.method == Method::EndToEnd {
            let exact = self.update == Update::Exact;
            require(exact, "update", "gradient", "exact for end-to-end")?;
            let trained = self.first_block == FirstBlock::Trained;
            require(trained, "first_block", "frozen", "trained for end-to-end")?;
        }
        Ok(())
    }
}

fn positive(name: &'static str, value: f64) -> Result<()> {
    let holds = value.is_finite() && value > 0.0;
    require(holds, name, value, "a positive number")
}

fn not_negative(name: &'static str, value: f64) -> Result<()> {
    let holds = value.is_finite() && value >= 0.0;
    require(holds, name, value, "zero or a positive number")
}

fn share(name: &'static str, value: f64) -> Result<()> {
    let holds = (0.0..1.0).contains(&value);
    require(holds, name, value, "at least 0 and below 1")
}
