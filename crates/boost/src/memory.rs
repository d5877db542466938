//! How much of a plan's frozen features fits in a given amount of memory.

use crate::error::{Error, Result};
use crate::plan::Plan;

const F32_BYTES: f64 = size_of::<f32>() as f64;

/// The sizes of a fit. Bytes are counted in f64, which no plan can overflow.
pub(crate) struct Budget<'a> {
    pub(crate) plan: &'a Plan,
    /// Training and validation rows together.
    pub(crate) rows: usize,
    pub(crate) classes: usize,
    pub(crate) batch_size: usize,
    /// The bytes in which the engine keeps each value of a stage's output.
    pub(crate) value_bytes: usize,
}

impl Budget<'_> {
    /// The last layer that can be kept for all rows within `limit` bytes. Later ones are
    /// computed again, a window at a time.
    pub(crate) fn cache_depth(&self, limit: u64) -> Result<usize> {
        let working = self.working_bytes();
        let peak = |depth| (working + self.cached_bytes_while_making(depth)) as u64;
        let needed = peak(0);
        if needed > limit {
            return Err(Error::Memory { needed, limit });
        }
        Ok((1..=self.plan.stages())
            .take_while(|&depth| peak(depth) <= limit)
            .count())
    }

    fn cached_bytes_while_making(&self, depth: usize) -> f64 {
        let live = (0..depth).filter(|&layer| self.plan.is_needed(layer, depth - 1));
        let row_bytes = live.chain([depth]).map(|layer| {
            let bytes = if layer == 0 {
                F32_BYTES
            } else {
                self.value_bytes as f64
            };
            self.plan.shape(layer).values() as f64 * bytes
        });
        self.rows as f64 * row_bytes.sum::<f64>()
    }

    /// An upper estimate of all but the cached layers, the caller's own rows included.
    fn working_bytes(&self) -> f64 {
        let plan = self.plan;
        let weights = (1..=plan.stages()).map(|stage| {
            let wiring = plan.wiring(stage);
            let fan_in: usize = wiring
                .reads
                .iter()
                .map(|&reads| plan.fan_in(stage, reads) + 1)
                .sum();
            wiring.width as f64 * fan_in as f64
                + plan.head_input(stage).values() as f64 * self.classes as f64
        });
        // Each weight is in the model, and in an engine beside its gradient and two moments.
        let optimiser = 5.0 * weights.sum::<f64>();
        // The input, the scores before and after a round and the targets, and a few indices.
        let by_row = self.rows as f64 * (plan.shape(0).values() + 4 * self.classes + 8) as f64;
        // A window's layers, and three times as much for an engine's scratch and gradients.
        let window_rows = plan
            .window_rows(self.batch_size.min(self.rows))
            .min(self.rows);
        let window = 4.0 * window_rows as f64 * plan.total_width() as f64;
        (optimiser + by_row + window) * F32_BYTES
    }
}
