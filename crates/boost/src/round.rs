//! One round of Algorithm 1, and its exact greedy update.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array1, Axis};
use rand::seq::{SliceRandom, index};
use rand_chacha::ChaCha8Rng;

use crate::booster::{Blocks, Booster};
use crate::deadline::Deadline;
use crate::error::Result;
use crate::frozen::Frozen;
use crate::init;
use crate::input_gradient::input_gradients;
use crate::input_map::{self, InputMap};
use crate::loss::Objective;
use crate::network::{Block, Conv, Dense, Head, Rescale, Stage};
use crate::observer::Observer;
use crate::plan::Plan;
use crate::settings::FirstBlock;
use crate::snapshot::Snapshot;
use crate::target::Target;

/// Enough rows to estimate the features' means to within a few hundredths of their spread.
const NORMALIZING_ROWS: usize = 4096;
/// Fewer images will do, as each has many pixels.
const NORMALIZING_IMAGES: usize = 256;

/// What a round works with.
pub(crate) struct Round<'a> {
    pub(crate) number: usize,
    pub(crate) rounds: usize,
    pub(crate) booster: &'a Booster,
    pub(crate) objective: &'a Objective,
    pub(crate) plan: &'a Plan,
    pub(crate) target: &'a Target,
    /// Those of the target's rows that the round trains on.
    pub(crate) rows: &'a [usize],
    /// Where an interrupted fit stood in this round.
    pub(crate) snapshot: Option<Snapshot>,
    /// Whether each epoch draws its rows by weight.
    pub(crate) resampled: bool,
    pub(crate) deadline: Option<Deadline>,
    pub(crate) frozen: &'a mut Frozen,
    pub(crate) observer: &'a mut dyn Observer,
    pub(crate) rng: ChaCha8Rng,
    /// Set when the observer or the deadline has ended the fit.
    pub(crate) cut_short: bool,
    /// Through which its blocks read the input.
    pub(crate) input_map: Option<Arc<InputMap>>,
}

/// What the scores are trained toward.
pub(crate) struct Goal<'a> {
    pub(crate) objective: &'a Objective,
    pub(crate) target: &'a Target,
    pub(crate) trains_head: bool,
    /// The part of the round, from 0 to 1, that training toward this goal takes up.
    pub(crate) span: Range<f64>,
}

impl<'a> Round<'a> {
    /// Finds the map that the round's wiring asks for, after these `stages` and their `head`.
    pub(crate) fn fit_input_map(&mut self, stages: &[Stage], head: Option<&Head>) -> Result<()> {
        let wiring = self.plan.wiring(stages.len() + 1);
        if !wiring.maps_input() {
            return Ok(());
        }
        let mut rows = self.rows.to_vec();
        rows.retain(|&row| self.target.weights()[row] > 0.0);
        let (rows, _) = rows.partial_shuffle(&mut self.rng, input_map::SAMPLE_ROWS);
        let (sample, target) = (self.frozen.input(rows)?, self.target.select(rows));
        let gradients =
            |head| input_gradients((stages, head), sample.view(), self.objective, &target);
        let gradients = head.filter(|_| wiring.reweighted).map(gradients);
        let map = InputMap::fit(sample.view(), wiring.whitened, gradients.transpose()?);
        self.input_map = Some(map.into());
        Ok(())
    }

    /// Algorithm 2: appends stages up to `depth`, and trains them together with a head.
    pub(crate) fn exact_greedy(
        &mut self,
        stages: &mut Vec<Stage>,
        depth: usize,
        previous: Option<&Head>,
    ) -> Result<Head> {
        let earlier = stages.len();
        while stages.len() < depth {
            self.add_stage(stages)?;
        }
        let mut head = self.new_head(depth, previous.filter(|_| self.booster.settings.carry_head));
        let settings = &self.booster.settings;
        stages.extend(init::head_layer(depth, self.plan, settings, &mut self.rng));
        let (frozen, new) = stages.split_at_mut(earlier);
        self.train(frozen, new, &mut head, &self.loss_goal(0.0..1.0))?;
        head.hidden = stages.drain(depth..).next();
        self.normalize(stages, &mut head)?;
        Ok(head)
    }

    /// Appends a first block that is frozen untrained, and trains a head on it.
    pub(crate) fn spoilt_first_block(&mut self, stages: &mut Vec<Stage>) -> Result<Head> {
        self.add_stage(stages)?;
        if self.booster.settings.first_block == FirstBlock::Zero {
            for branch in &mut stages[0].branches {
                match &mut branch.block {
                    Block::Dense(Dense { weight, .. }) | Block::Conv(Conv { weight, .. }) => {
                        weight.fill(0.0)
                    }
                    Block::Module(module) => module
                        .weights
                        .values_mut()
                        .for_each(|array| array.fill(0.0)),
                    Block::Custom(_) => {}
                }
            }
        }
        let head = self.new_head(1, None);
        self.train_head(stages, head, 0.0..1.0)
    }

    /// Freezes the last stage, and trains `head` on its output.
    pub(crate) fn train_head(
        &mut self,
        stages: &mut [Stage],
        mut head: Head,
        span: Range<f64>,
    ) -> Result<Head> {
        self.normalize(stages, &mut head)?;
        self.frozen.freeze(stages)?;
        self.train(stages, &mut [], &mut head, &self.loss_goal(span))?;
        Ok(head)
    }

    pub(crate) fn add_stage(&mut self, stages: &mut Vec<Stage>) -> Result<()> {
        let architecture = match &self.booster.blocks {
            Blocks::Modules(architecture) => Some(architecture),
            _ => None,
        };
        let (number, settings) = (stages.len() + 1, &self.booster.settings);
        stages.push(init::stage(
            number,
            self.plan,
            settings,
            architecture,
            &mut self.rng,
        )?);
        Ok(())
    }

    pub(crate) fn new_head(&mut self, depth: usize, carried: Option<&Head>) -> Head {
        let outputs = self.target.task().outputs();
        init::head(outputs, depth, self.plan, carried, &mut self.rng)
    }

    fn loss_goal(&self, span: Range<f64>) -> Goal<'a> {
        Goal {
            objective: self.objective,
            target: self.target,
            trains_head: true,
            span,
        }
    }

    /// Centres and scales the last stage's output, and changes `head` so that the scores stay.
    fn normalize(&mut self, stages: &mut [Stage], head: &mut Head) -> Result<()> {
        if !self.booster.settings.normalize {
            return Ok(());
        }
        let rows = self.target.rows();
        let shape = self.plan.shape(stages.len());
        let wanted = (NORMALIZING_ROWS / shape.pixels()).max(NORMALIZING_IMAGES);
        let sample = index::sample(&mut self.rng, rows, rows.min(wanted)).into_vec();
        let mut sum = Array1::<f64>::zeros(shape.channels);
        let mut square_sum = 0.0;
        for rows in sample.chunks(self.plan.window_rows(1)) {
            let layers = self.frozen.window(stages, rows)?;
            let features = layers.untyped(stages.len())?.to_array()?.mapv(f64::from);
            // Row by row, so that the sums do not depend on the size of a window.
            for row in features.outer_iter() {
                for pixel in row.exact_chunks(shape.channels) {
                    sum += &pixel;
                    square_sum += pixel.dot(&pixel);
                }
            }
        }
        let count = (sample.len() * shape.pixels()) as f64;
        // A convolution pads with zeros, so a head's hidden layer could not undo a new centre.
        let mean = sum / count * f64::from(head.hidden.is_none());
        let variance = (square_sum / count - mean.dot(&mean)) / mean.len() as f64;
        // Constant features have nothing to scale up but rounding noise.
        let spread = if variance > 1e-10 {
            variance.sqrt() as f32
        } else {
            1.0
        };

        let centre = mean.mapv(|value| value as f32);
        match head
            .hidden
            .as_mut()
            .map(|hidden| &mut hidden.branches[0].block)
        {
            Some(Block::Dense(Dense { weight, .. }) | Block::Conv(Conv { weight, .. })) => {
                *weight *= spread;
            }
            _ => {
                for cell in head.weight.axis_chunks_iter(Axis(1), shape.channels) {
                    head.bias += &cell.dot(&centre);
                }
                head.weight *= spread;
            }
        }
        let factor = spread.recip();
        stages[stages.len() - 1].rescale = Some(Rescale { centre, factor });
        Ok(())
    }
}
