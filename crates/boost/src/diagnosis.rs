//! What each round of a fit did to some rows: its weak-learning edge, and its margins.

use genboost_theory::Margins;
use ndarray::{Array2, ArrayView2};

use crate::engine::{Evaluator, Layers};
use crate::error::{Error, Result};
use crate::examples::Examples;
use crate::model::Model;
use crate::network::{Head, Stage};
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
    /// one whose block or gradient is zero, or one where a head has a hidden layer.
    pub edge: Option<f64>,
    /// Each row's score for its own class, less the best other score.
    pub margins: Margins,
}

/// Sums over rows, from which a cosine follows.
#[derive(Clone, Copy, Default)]
struct Alignment {
    inner: f64,
    block: f64,
    gradient: f64,
}

impl Model {
    /// Measures every round on these rows and their classes. They count equally whatever their weights.
    pub fn diagnose(
        &self,
        evaluator: &dyn Evaluator,
        examples: Examples,
    ) -> Result<Vec<Diagnosis>> {
        self.check_examples(&examples)?;
        let (objective, target) = (self.objective()?, examples.target()?);
        let (labels, rounds) = (target.labels()?, Vec::from_iter(1..=self.reports.len()));
        let mut margins = vec![Vec::new(); rounds.len()];
        let mut alignments = vec![Alignment::default(); rounds.len()];
        let mut previous: Option<(Array2<f32>, Array2<f32>)> = None;
        self.walk(
            evaluator,
            examples.features,
            &rounds,
            |rows, index, layers| {
                let head = &self.heads[index];
                let (features, scores) =
                    (head_input(head, layers)?, evaluator.scores(head, layers)?);
                margins[index].push(Margins::from_scores(
                    scores.view(),
                    labels[rows.clone()].into(),
                ));
                if let Some((before, scores)) = previous
                    .take()
                    .filter(|_| index > 0 && head.hidden.is_none())
                {
                    let slope = objective
                        .gradients(scores.view(), &target.select(&Vec::from_iter(rows)))?;
                    let gradient = slope.dot(&self.heads[index - 1].weight);
                    let stages = self.reports[index - 1].depth - 1..self.reports[index].depth;
                    let stages = &self.stages[stages];
                    alignments[index].add(stages, &before, &features, &gradient);
                }
                previous = head.hidden.is_none().then_some((features, scores));
                Ok(())
            },
        )?;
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
}

/// What `head` multiplies.
pub(crate) fn head_input(head: &Head, layers: &Layers) -> Result<Array2<f32>> {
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
    /// Adds the rows that `stages`, but for the first, took from `before` to `after`.
    fn add(
        &mut self,
        stages: &[Stage],
        before: &Array2<f32>,
        after: &Array2<f32>,
        gradient: &Array2<f32>,
    ) {
        let [earlier, .., stage] = stages else {
            return;
        };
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
