//! What each round of a fit did to some rows: its weak-learning edge, and its margins.

use std::ops::{Range, RangeInclusive};

use genboost_theory::Margins;
use ndarray::{Array2, ArrayView2, Axis, s};

use crate::engine::{Evaluator, Layers};
use crate::error::{Error, Result};
use crate::examples::Examples;
use crate::model::Model;
use crate::network::{Head, Stage};
use crate::plan::window_rows;
use crate::portable_images::average_pool;

/// One round, measured on some rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The round, from 1.
    pub round: usize,
    /// The edge `β` of Definition 4.1 at no slack, from -1 to 1, where `B` is the block's own norm:
    /// the cosine between the round's block and the negative gradient of the loss in the previous
    /// round's features. Feature maps are compared as the head sees them, averaged.
    ///
    /// Round 1 has no head to take a gradient through, and so no edge. Nor has a round that pools,
    /// or one whose block or gradient is zero.
    pub edge: Option<f64>,
    /// Each row's score for its own class, less the best other score.
    pub margins: Margins,
}

/// A window of rows at one round.
pub(crate) struct Seen {
    pub(crate) rows: Range<usize>,
    pub(crate) round: usize,
    /// What the head multiplies.
    pub(crate) features: Array2<f32>,
    pub(crate) scores: Array2<f32>,
}

/// Sums over rows, from which a cosine follows.
#[derive(Clone, Copy, Default)]
struct Alignment {
    inner: f64,
    block: f64,
    gradient: f64,
}

impl Model {
    /// Measures every round on these rows, which count equally whatever their weights.
    pub fn diagnose(
        &self,
        evaluator: &dyn Evaluator,
        examples: Examples,
    ) -> Result<Vec<Diagnosis>> {
        self.check_examples(&examples)?;
        let rounds = self.reports.len();
        let mut margins = vec![Vec::new(); rounds];
        let mut alignments = vec![Alignment::default(); rounds];
        let mut previous: Option<Seen> = None;
        self.walk(evaluator, examples.features, 1..=rounds, |seen| {
            let (index, window) = (seen.round - 1, s![seen.rows.clone()]);
            let labels = examples.labels.slice(window);
            margins[index].push(Margins::from_scores(seen.scores.view(), labels));
            if let Some(before) = previous.take().filter(|_| index > 0) {
                let stages = &self.stages[..self.reports[index].depth];
                let mut rows = examples.reborrow();
                rows.labels = labels;
                let slope = self.settings.loss.gradient(before.scores, &rows);
                let gradient = slope.dot(&self.heads[index - 1].weight);
                alignments[index].add(stages, &before.features, &seen.features, &gradient);
            }
            previous = Some(seen);
        })?;
        let mut diagnoses = Vec::new();
        for ((round, windows), alignment) in (1..).zip(margins).zip(alignments) {
            let mut values = Vec::with_capacity(examples.rows());
            for window in windows {
                values.extend(window?.as_slice());
            }
            diagnoses.push(Diagnosis {
                round,
                edge: alignment.cosine(),
                margins: Margins::new(values)?,
            });
        }
        Ok(diagnoses)
    }

    /// Shows `visit` each window of rows at each of `rounds` in turn.
    pub(crate) fn walk(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
        rounds: RangeInclusive<usize>,
        mut visit: impl FnMut(Seen),
    ) -> Result<()> {
        let widths = self.stages.iter().map(|stage| stage.shape().values());
        let window = window_rows(self.input_width() + widths.sum::<usize>());
        for (index, rows) in features.axis_chunks_iter(Axis(0), window).enumerate() {
            let mut layers = Layers::new(evaluator, rows, self.input)?;
            for round in rounds.clone() {
                let (stages, head) = self.network(round)?;
                layers.extend(evaluator, stages)?;
                visit(Seen {
                    rows: index * window..index * window + rows.nrows(),
                    round,
                    features: head_input(head, &layers)?,
                    scores: evaluator.scores(head, &layers)?,
                });
            }
        }
        Ok(())
    }
}

fn head_input(head: &Head, layers: &Layers) -> Result<Array2<f32>> {
    let values = layers.untyped(layers.depth())?.to_array()?;
    if head.pool == 1 {
        return Ok(values);
    }
    let (rows, shape) = (layers.rows(), layers.shapes()[layers.depth()]);
    let by_pixel = values.into_shape_clone((rows * shape.pixels(), shape.channels));
    let averages = by_pixel.and_then(|by_pixel| {
        average_pool(by_pixel.view(), shape, head.pool)
            .into_shape_clone((rows, head.weight.ncols()))
    });
    averages.map_err(|error| Error::Engine(error.into()))
}

impl Alignment {
    /// Adds the rows that the last of `stages` took from `before` to `after`.
    fn add(
        &mut self,
        stages: &[Stage],
        before: &Array2<f32>,
        after: &Array2<f32>,
        gradient: &Array2<f32>,
    ) {
        let [.., earlier, stage] = stages else { return };
        if earlier.size != stage.size {
            return;
        }
        let cells = |values| Array2::exact_chunks(values, (1, earlier.width)).into_iter();
        let old = cells(before).zip(cells(gradient));
        for (new, (old, gradient)) in after.exact_chunks((1, stage.width)).into_iter().zip(old) {
            for (channel, &value) in new.iter().enumerate() {
                let padded = |cell: ArrayView2<f32>| cell.get([0, channel]).map_or(0.0, |&v| v);
                let sum = match &stage.rescale {
                    Some(rescale) => value / rescale.factor + rescale.centre[channel],
                    None => value,
                };
                let block = f64::from(sum - if stage.shortcut { padded(old) } else { 0.0 });
                self.inner -= block * f64::from(padded(gradient));
                self.block += block * block;
            }
        }
        self.gradient += gradient.fold(0.0, |sum, &value| sum + f64::from(value).powi(2));
    }

    fn cosine(self) -> Option<f64> {
        let cosine = self.inner / (self.block * self.gradient).sqrt();
        cosine.is_finite().then(|| cosine.clamp(-1.0, 1.0))
    }
}
