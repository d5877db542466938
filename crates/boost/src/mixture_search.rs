//! The `α` of a mixture that a [`WeakLearner`] reads.
//!
//! Such a learner has no gradient in its input. Line 3 of Algorithm 3 maximises over `α` as well
//! as over the block, so this tries one change of `α` after another, and keeps those with which
//! the learner follows the descent better on rows that it was not fitted to.

use ndarray::{ArrayView2, Axis};
use rand::Rng;
use rand::seq::index;

use crate::engine::Layers;
use crate::error::Result;
use crate::network::{Block, Source};
use crate::portable;
use crate::shape::Shape;
use crate::weak_learner::{WeakLearner, WeakTask};

/// Each trial fits on half of this many rows, and is judged by the other half.
const TRIAL_ROWS: usize = 4096;

/// Takes three trials for each layer of the mixture but the last. Other sources stay as they are.
pub(crate) fn search(
    source: &mut Source,
    layers: &Layers,
    descent: ArrayView2<f32>,
    learner: &dyn WeakLearner,
    rng: &mut impl Rng,
) -> Result<()> {
    let terms = source.alpha().map_or(0, |alpha| alpha.len());
    // Beside the input even a lone share matters. On its own it only scales what the learner reads.
    let beside_input = matches!(source, Source::InputAndMixture(_));
    let searched = terms.saturating_sub(usize::from(!beside_input));
    if searched == 0 || layers.rows() < 2 {
        return Ok(());
    }
    let sample = index::sample(rng, layers.rows(), layers.rows().min(TRIAL_ROWS)).into_vec();
    let (layers, descent) = (layers.select(&sample)?, descent.select(Axis(0), &sample));
    let (shape, seed) = (Shape::flat(descent.ncols()), rng.r#gen());
    let (to_fit, to_judge) = descent.view().split_at(Axis(0), sample.len() / 2);

    let alignment = |source: &Source| -> Result<f32> {
        let inputs = portable::read(source, &layers, shape)?;
        let (inputs, unseen) = inputs.view().split_at(Axis(0), sample.len() / 2);
        let block = Block::Custom(learner.fit(&WeakTask {
            inputs: inputs.reborrow(),
            descent: to_fit.reborrow(),
            seed,
        })?);
        let output = portable::transform(&block, unseen, shape)?;
        Ok((&output * &to_judge).sum() / output.pow2().sum().sqrt().max(f32::MIN_POSITIVE))
    };
    let mut best = alignment(source)?;
    for term in (0..searched).rev() {
        let start = source.clone();
        // The layer is added, taken away, or read alone.
        for (kept, change) in [(1.0, 1.0), (1.0, -1.0), (0.0, 1.0)] {
            let mut trial = start.clone();
            if let Some(alpha) = trial.alpha_mut() {
                *alpha *= kept;
                alpha[term] += change;
            }
            let found = alignment(&trial)?;
            if found > best {
                (best, *source) = (found, trial);
            }
        }
    }
    Ok(())
}
