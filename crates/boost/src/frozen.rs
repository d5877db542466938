//! The outputs of frozen stages for one set of rows.
//!
//! They are computed once and kept, as far as memory allows. Layers past that point are computed
//! again from the kept ones, for a window of rows at a time.

use std::sync::Arc;

use ndarray::{Array2, Axis};

use crate::engine::{Evaluator, Features, Layers};
use crate::error::Result;
use crate::forward::{extend, under_head};
use crate::input_map::InputMap;
use crate::network::{Head, Stage};
use crate::plan::{MAX_WINDOW_ROWS, Plan};
use crate::streamed::Unloaded;
use crate::training::Given;

pub(crate) struct Frozen {
    evaluator: Arc<dyn Evaluator>,
    plan: Arc<Plan>,
    kept: Layers,
    /// The last layer that fits in memory.
    cache_depth: usize,
    /// Whether an engine can read the kept input as it is.
    is_loaded: bool,
    /// While a round trains on a mapped input.
    mapped: Option<Mapped>,
}

enum Mapped {
    /// The kept input is the mapped one, and this the plain one.
    Kept(Box<dyn Features>),
    /// The frozen stages still need the plain input, so each window is mapped after them.
    ByWindow(Arc<InputMap>),
}

impl Frozen {
    pub(crate) fn new(
        evaluator: Arc<dyn Evaluator>,
        plan: Arc<Plan>,
        rows: &Given,
        cache_depth: usize,
    ) -> Result<Self> {
        let input = match rows {
            Given::Held(examples) => evaluator.load(examples.features)?,
            Given::Streamed(rows) => Box::new(Unloaded {
                source: rows.source.clone(),
                width: rows.shape.values(),
                evaluator: evaluator.clone(),
            }),
        };
        Ok(Self {
            kept: Layers::of_input(input, rows.rows(), plan.shape(0)),
            is_loaded: matches!(rows, Given::Held(_)),
            mapped: None,
            evaluator,
            plan,
            cache_depth,
        })
    }

    /// These rows of the input, which a later stage must read.
    pub(crate) fn input(&self, rows: &[usize]) -> Result<Array2<f32>> {
        self.kept.untyped(0)?.select(rows)?.to_array()
    }

    /// Until [`Self::unmap_input`], shows the trainer after `stages` a mapped input.
    pub(crate) fn map_input(&mut self, stages: &[Stage], map: &Arc<InputMap>) -> Result<()> {
        self.mapped = match self.keeps(stages) {
            true => {
                let mapped = self.mapped_input(&self.kept, map)?;
                self.kept.replace_input(mapped).map(Mapped::Kept)
            }
            false => Some(Mapped::ByWindow(map.clone())),
        };
        Ok(())
    }

    pub(crate) fn unmap_input(&mut self) {
        if let Some(Mapped::Kept(plain)) = self.mapped.take() {
            self.kept.replace_input(plain);
        }
    }

    fn mapped_input(&self, layers: &Layers, map: &InputMap) -> Result<Box<dyn Features>> {
        let mapped = map.apply(layers.untyped(0)?.to_array()?);
        self.evaluator.load(mapped.view())
    }

    /// The stages whose outputs are kept.
    pub(crate) fn depth(&self) -> usize {
        self.kept.depth()
    }

    /// Computes and keeps the outputs of `stages`, which will not change again.
    pub(crate) fn freeze(&mut self, stages: &[Stage]) -> Result<()> {
        for depth in self.kept.depth() + 1..=stages.len().min(self.cache_depth) {
            let stage = &stages[depth - 1];
            if self.evaluator.applies(stage) && !self.plan.is_needed(depth - 1, depth) {
                let next = self.evaluator.apply_over(stage, &mut self.kept)?;
                self.kept.push(next, stage.shape());
            } else {
                extend(&mut self.kept, &*self.evaluator, &stages[..depth])?;
            }
            self.kept.retain(|layer| self.plan.is_needed(layer, depth));
        }
        Ok(())
    }

    /// The most batches that [`Self::with_layers`] should be asked for at once.
    pub(crate) fn batches_at_once(&self, stages: &[Stage], batch_size: usize) -> usize {
        if self.keeps(stages) {
            MAX_WINDOW_ROWS.div_ceil(batch_size)
        } else {
            self.plan.window_rows(batch_size) / batch_size
        }
    }

    /// Calls `visit` with the layers of `stages`, and the places of `rows` in them.
    pub(crate) fn with_layers<T>(
        &self,
        stages: &[Stage],
        rows: &[usize],
        visit: impl FnOnce(&Layers, &[usize]) -> Result<T>,
    ) -> Result<T> {
        if self.keeps(stages) {
            return visit(&self.kept, rows);
        }
        let mut window = self.window(stages, rows)?;
        if let Some(Mapped::ByWindow(map)) = &self.mapped {
            window.replace_input(self.mapped_input(&window, map)?);
        }
        visit(&window, &Vec::from_iter(0..rows.len()))
    }

    /// The layers of `stages` for just these rows.
    pub(crate) fn window(&self, stages: &[Stage], rows: &[usize]) -> Result<Layers> {
        let mut window = self.kept.select(rows)?;
        extend(&mut window, &*self.evaluator, stages)?;
        Ok(window)
    }

    /// Every row's scores from `head` on the last of `stages`.
    pub(crate) fn scores(&self, stages: &[Stage], head: &Head) -> Result<Array2<f32>> {
        if self.keeps(stages) && head.hidden.is_none() {
            return self.evaluator.scores(head, &self.kept);
        }
        self.scores_of(stages, head, &Vec::from_iter(0..self.kept.rows()))
    }

    /// The scores of just these rows.
    pub(crate) fn scores_of(
        &self,
        stages: &[Stage],
        head: &Head,
        rows: &[usize],
    ) -> Result<Array2<f32>> {
        let mut scores = Array2::zeros((rows.len(), head.bias.len()));
        let at_once = self.plan.window_rows(1);
        for (rows, mut part) in rows
            .chunks(at_once)
            .zip(scores.axis_chunks_iter_mut(Axis(0), at_once))
        {
            let (evaluator, window) = (&*self.evaluator, &mut self.window(stages, rows)?);
            let score = |layers: &Layers| evaluator.scores(head, layers);
            part.assign(&under_head(window, evaluator, head, score)?);
        }
        Ok(scores)
    }

    fn keeps(&self, stages: &[Stage]) -> bool {
        self.is_loaded && self.kept.depth() == stages.len()
    }
}
