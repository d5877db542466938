//! The outputs of frozen stages for one set of rows.
//!
//! They are computed once and kept, as far as memory allows. Layers past that point are computed
//! again from the kept ones, for a window of rows at a time.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};

use crate::engine::{Evaluator, Layers};
use crate::error::Result;
use crate::forward::extend;
use crate::network::{Head, Stage};
use crate::plan::{MAX_WINDOW_ROWS, Plan};

pub(crate) struct Frozen {
    evaluator: Arc<dyn Evaluator>,
    plan: Arc<Plan>,
    kept: Layers,
    /// The last layer that fits in memory.
    cache_depth: usize,
}

impl Frozen {
    pub(crate) fn new(
        evaluator: Arc<dyn Evaluator>,
        plan: Arc<Plan>,
        input: ArrayView2<f32>,
        cache_depth: usize,
    ) -> Result<Self> {
        Ok(Self {
            kept: Layers::new(&*evaluator, input, plan.shape(0))?,
            evaluator,
            plan,
            cache_depth,
        })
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
        visit(&self.window(stages, rows)?, &Vec::from_iter(0..rows.len()))
    }

    /// The layers of `stages` for just these rows.
    pub(crate) fn window(&self, stages: &[Stage], rows: &[usize]) -> Result<Layers> {
        let mut window = self.kept.select(rows)?;
        extend(&mut window, &*self.evaluator, stages)?;
        Ok(window)
    }

    /// Every row's scores from `head` on the last of `stages`.
    pub(crate) fn scores(&self, stages: &[Stage], head: &Head) -> Result<Array2<f32>> {
        if self.keeps(stages) {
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
            part.assign(&self.evaluator.scores(head, &self.window(stages, rows)?)?);
        }
        Ok(scores)
    }

    fn keeps(&self, stages: &[Stage]) -> bool {
        self.kept.depth() == stages.len()
    }
}
