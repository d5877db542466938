//! The loss of a batch: by a kernel, or row by row for one of the user's own.

use std::ops::Range;
use std::sync::Arc;

use genboost_boost::engine::Objective;
use genboost_boost::{Error, LossFunction, Result, Target, Truth};

use crate::kernels::{Criterion, InstructionSet, Panels};

#[derive(Clone)]
pub(super) enum Rule {
    Kernel(Criterion),
    Custom(Arc<dyn LossFunction>),
}

impl Rule {
    pub(super) fn new(objective: &Objective) -> Result<Self> {
        Ok(Self::Kernel(match *objective {
            Objective::CrossEntropy { label_smoothing } => Criterion::CrossEntropy {
                smoothing: label_smoothing as f32,
            },
            Objective::Exponential => Criterion::Exponential,
            Objective::Huber { delta } => Criterion::Huber {
                delta: (delta as f32).min(f32::MAX),
            },
            Objective::Custom(ref loss) => return Ok(Self::Custom(loss.clone())),
            _ => return Err(Error::Unsupported("this loss")),
        }))
    }
}

/// A rule, and its working memory.
pub(super) struct BatchLoss {
    rule: Rule,
    targets: Panels,
    shares: Panels,
    row: Vec<f32>,
    gradient: Vec<f32>,
}

impl BatchLoss {
    pub(super) fn new(rule: Rule, outputs: usize, padded_batch: usize) -> Self {
        Self {
            rule,
            targets: Panels::zeros(outputs, padded_batch),
            shares: Panels::zeros(1, padded_batch),
            row: vec![0.0; outputs],
            gradient: vec![0.0; outputs],
        }
    }

    /// Returns the loss on the target's `examples`, and replaces `scores` by its gradient. They
    /// have a row for each output, and columns past the examples only fill up the vectors.
    pub(super) fn differentiate(
        &mut self,
        set: InstructionSet,
        scores: &mut Panels,
        target: &Target,
        examples: Range<usize>,
    ) -> f32 {
        let example_at = |column: usize| match examples.clone().nth(column) {
            Some(example) => (
                target.truth(example),
                target.weights()[example] / examples.len() as f32,
            ),
            None => (target.truth(examples.start), 0.0),
        };
        match &self.rule {
            Rule::Kernel(criterion) => {
                self.targets.clear();
                for column in 0..scores.columns() {
                    let (truth, share) = example_at(column);
                    self.shares.set(0, column, share);
                    match truth {
                        Truth::Class(label) => self.targets.set(label, column, 1.0),
                        Truth::Numbers(numbers) => (numbers.iter().enumerate())
                            .for_each(|(output, &number)| self.targets.set(output, column, number)),
                    }
                }
                set.loss(*criterion, scores, &self.targets, &self.shares)
            }
            Rule::Custom(loss) => {
                let mut total = 0.0;
                for column in 0..scores.columns() {
                    let (truth, share) = example_at(column);
                    self.gradient.fill(0.0);
                    if share > 0.0 {
                        (0..)
                            .zip(&mut self.row)
                            .for_each(|(output, score)| *score = scores.get(output, column));
                        total += f64::from(share) * loss.value(&self.row, truth);
                        loss.gradient(&self.row, truth, &mut self.gradient);
                    }
                    for (output, slope) in self.gradient.iter().enumerate() {
                        scores.set(output, column, share * slope);
                    }
                }
                total as f32
            }
        }
    }
}
