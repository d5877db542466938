//! The weak learning condition of *Generalized Boosting* (Definition 4.1):
//! `⟨g, -∇R⟩ ≥ βB‖∇R‖ - ε` for a block `g`, with edge `β` and slack `ε`.

use ndarray::ArrayView2;

use crate::error::{
    Result, count, edge, finite, non_negative, not_empty, positive, representable, same_length,
};
use crate::margin::check_row;

/// How well one block follows the negative gradient on one batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WeakLearning {
    /// The batch mean of the inner product of the block's output and the negative gradient.
    pub alignment: f64,
    /// The batch's root mean square of the gradient's Euclidean norm.
    pub gradient_norm: f64,
    /// `B`, a bound on the Euclidean norm of any block's output.
    pub block_norm: f64,
}

impl WeakLearning {
    /// Measures a block's `outputs` against the loss's `gradients` with respect to the features.
    /// Both are rows by features.
    pub fn measure<F: Copy + Into<f64>>(
        outputs: ArrayView2<F>,
        gradients: ArrayView2<F>,
        block_norm: f64,
    ) -> Result<Self> {
        not_empty("outputs", outputs.len())?;
        same_length("gradients", outputs.nrows(), gradients.nrows())?;
        same_length("a row of gradients", outputs.ncols(), gradients.ncols())?;
        let (mut inner, mut square) = (0.0, 0.0);
        let rows = outputs.outer_iter().zip(gradients.outer_iter());
        for (index, (output, gradient)) in rows.enumerate() {
            check_row("outputs", index, output)?;
            check_row("gradients", index, gradient)?;
            for (&output, &gradient) in output.iter().zip(gradient) {
                let (output, gradient): (f64, f64) = (output.into(), gradient.into());
                inner -= output * gradient;
                square += gradient * gradient;
            }
        }
        let rows = outputs.nrows() as f64;
        Ok(Self {
            alignment: representable("the alignment", inner / rows)?,
            gradient_norm: representable("the gradient's norm", (square / rows).sqrt())?,
            block_norm: positive("block_norm", block_norm)?,
        })
    }

    /// The largest edge that needs no slack. It is negative for a block that points uphill,
    /// and 1 where the gradient vanishes.
    pub fn edge(&self) -> Result<f64> {
        let (alignment, best) = self.check()?;
        if best == 0.0 {
            return Ok(if alignment < 0.0 { -1.0 } else { 1.0 });
        }
        Ok((alignment / best).clamp(-1.0, 1.0))
    }

    /// The least slack with which the block has this `edge`.
    pub fn slack(&self, edge: f64) -> Result<f64> {
        let (alignment, best) = self.check()?;
        let slack = self::edge(edge)? * best - alignment;
        representable("the slack", slack.max(0.0))
    }

    fn check(&self) -> Result<(f64, f64)> {
        let best = positive("block_norm", self.block_norm)?
            * non_negative("gradient_norm", self.gradient_norm)?;
        let best = representable("block_norm times gradient_norm", best)?;
        Ok((finite("alignment", self.alignment)?, best))
    }
}

/// What one round did to the risk on its own batch, whichever optimiser solved it.
///
/// The slack that follows is valid in [`BoostingBound::bound`](crate::BoostingBound::bound) only,
/// and lets the edge be chosen after training.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Descent {
    /// The batch's risk before the round.
    pub risk_before: f64,
    /// The batch's risk after it.
    pub risk_after: f64,
    /// The batch's root mean square of the gradient's norm, before the round.
    pub gradient_norm: f64,
    /// `η`, the round's step.
    pub step: f64,
    /// `M`, the loss's smoothness.
    pub smoothness: f64,
    /// `σ`, the largest singular value that a head may have.
    pub head_norm: f64,
    /// `B`, a bound on the Euclidean norm of any block's output.
    pub block_norm: f64,
}

impl Descent {
    /// The alignment that would have guaranteed this fall in risk, to ask for an edge or a slack.
    pub fn weak_learning(&self) -> Result<WeakLearning> {
        let reach = positive("step", self.step)?
            * positive("head_norm", self.head_norm)?
            * positive("block_norm", self.block_norm)?;
        let curvature = non_negative("smoothness", self.smoothness)? * reach * reach / 2.0;
        let fall =
            finite("risk_before", self.risk_before)? - finite("risk_after", self.risk_after)?;
        Ok(WeakLearning {
            alignment: representable("the alignment", (fall + curvature) / self.step)?,
            gradient_norm: non_negative("gradient_norm", self.gradient_norm)?,
            block_norm: self.block_norm,
        })
    }
}

/// Proposition 4.1: a binary learner whose weighted error is always at most `(1 - edge) / 2`
/// meets the condition with no slack, and with the edge returned: `edge / √batch`.
pub fn edge_from_weighted_error(edge: f64, batch: u64) -> Result<f64> {
    Ok(self::edge(edge)? / count("batch", batch)?.sqrt())
}
