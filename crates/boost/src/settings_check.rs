//! The ranges of the settings, and the combinations that make no sense.

use crate::error::{Result, require};
use crate::loss::Loss;
use crate::method::Method;
use crate::schedule::{Schedule, StepSize};
use crate::settings::{BlockKind, FirstBlock, Optimizer, Settings, Update};

const MAX_ROUNDS: usize = 10_000;
/// An image has some thousands of draws, which must cover its shifts several times.
const MAX_SHIFT: usize = 16;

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
        for (name, counts) in [
            ("head_squares", &self.head_squares),
            ("layers", &self.layers),
            ("epochs_by_round", &self.epochs_by_round),
        ] {
            require(!counts.contains(&0), name, 0, "at least 1 in every round")?;
        }
        require(self.shift <= MAX_SHIFT, "shift", self.shift, "at most 16")?;
        positive("learning_rate", self.learning_rate)?;
        for &rate in &self.learning_rates {
            positive("learning_rates", rate)?;
        }
        if let Loss::Huber { delta } = self.loss {
            positive("loss.delta", delta)?;
        }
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
        let rule = "0 with any loss but cross-entropy";
        require(smoothable, "label_smoothing", smoothing, rule)?;
        let moves_images = self.block == BlockKind::Conv || !self.augments();
        require(
            moves_images,
            "block",
            "dense",
            "conv for `shift` and `flip`",
        )?;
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
