//! The sigmoid blocks of Corollaries 4.2 and 4.3, whose complexities have closed forms.

use crate::boosting::Round;
use crate::bound::Printed;
use crate::error::{Result, count, non_negative, positive, representable, require};
use crate::schedule::Schedule;

const MOST_ROUNDS: u64 = 1_000_000;

/// The class of blocks `z ↦ sigmoid(Cz)`.
///
/// As it stands it gives each round of additive boosting (Corollary 4.2);
/// [`layerwise`](Self::layerwise) gives the classes of Corollary 4.3.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SigmoidBlocks {
    /// `D`, the number of outputs.
    pub width: u64,
    /// `d`, the number of inputs.
    pub inputs: u64,
    /// `Λ`, the largest sum of absolute values in a row of `C`.
    pub row_norm: f64,
    /// `X`, the largest absolute value that any input can take.
    pub input_norm: f64,
    /// `n`, the rows in each round's batch.
    pub batch: u64,
}

impl SigmoidBlocks {
    /// The class with a bias: one more input, always 1, whose weight counts in `row_norm`.
    pub fn with_bias(&self) -> Result<Self> {
        self.check()?;
        Ok(Self {
            inputs: self.inputs.saturating_add(1),
            input_norm: self.input_norm.max(1.0),
            ..*self
        })
    }

    /// The class of each of up to a million `rounds`, when blocks read the features so far.
    /// `input_norm` bounds the starting features, and each step adds to it. Add a bias afterwards.
    pub fn layerwise(&self, schedule: Schedule, rounds: u64) -> Result<Vec<Self>> {
        self.check()?;
        let holds = (1..=MOST_ROUNDS).contains(&rounds);
        require(holds, "rounds", "from 1 to 1000000", rounds)?;
        let mut next = Self {
            inputs: self.width,
            ..*self
        };
        let class = |round| {
            let class = next;
            representable("the features' norm", class.input_norm)?;
            next.input_norm += schedule.step(round)?;
            Ok(class)
        };
        (1..=rounds).map(class).collect()
    }

    /// `B = √D`, a bound on the Euclidean norm of a block's output.
    pub fn block_norm(&self) -> Result<f64> {
        Ok(count("width", self.width)?.sqrt())
    }

    /// The blocks' complexity: `(DΛX/4) √(2 ln(2d) / n)`.
    pub fn block_complexity(&self) -> Result<f64> {
        let complexity = self.unit()? * self.width as f64 / (self.batch as f64).sqrt();
        representable("the blocks' complexity", complexity)
    }

    /// The complexity of a head applied to a block: `σK √(D/n) (1/2 + (ΛX/4) √(2 ln 2d))`.
    /// Derived for this project, and not peer reviewed.
    pub fn score_complexity(&self, scores: u64, head_norm: f64) -> Result<f64> {
        let unit = 0.5 + self.unit()?;
        let head = count("scores", scores)? * positive("head_norm", head_norm)?;
        let complexity = head * (self.width as f64 / self.batch as f64).sqrt() * unit;
        representable("the scores' complexity", complexity)
    }

    /// A round of [`BoostingBound`](crate::BoostingBound) that picks its block from this class.
    pub fn round(&self, scores: u64, head_norm: f64, slack: f64) -> Result<Round> {
        self.check()?;
        let rule = "at least the number of scores, for a head to have full rank";
        require(self.width >= scores, "width", rule, self.width)?;
        Ok(Round {
            slack: non_negative("slack", slack)?,
            block_complexity: self.block_complexity()?,
            score_complexity: self.score_complexity(scores, head_norm)?,
        })
    }

    /// The blocks' complexity as the paper prints it: `2DΛX √(ln d / n)`.
    pub fn printed_block_complexity(&self) -> Result<Printed> {
        let reach = self.check()? * self.width as f64;
        let root = ((self.inputs as f64).ln() / self.batch as f64).sqrt();
        Printed::new(
            "the printed complexity of sigmoid blocks",
            "it has ln d for ln 2d, and so is 0 for one input",
            &[("complexity", 2.0 * reach * root)],
        )
    }

    /// Checks the inputs and returns `ΛX`.
    fn check(&self) -> Result<f64> {
        count("width", self.width)?;
        count("inputs", self.inputs)?;
        count("batch", self.batch)?;
        Ok(non_negative("row_norm", self.row_norm)? * non_negative("input_norm", self.input_norm)?)
    }

    /// One unit's complexity times `√n`. The sigmoid's slope is at most 1/4.
    fn unit(&self) -> Result<f64> {
        Ok(self.check()? / 4.0 * (2.0 * (2.0 * self.inputs as f64).ln()).sqrt())
    }
}
