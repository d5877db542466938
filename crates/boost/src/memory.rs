//! How much of a plan's frozen features fits in a given amount of memory.

use crate::error::{Error, Result};
use crate::plan::{MAX_WINDOW_ROWS, Plan, WINDOW_BYTES};
use crate::wiring::Reads;

const F32_BYTES: f64 = size_of::<f32>() as f64;

/// The sizes of a fit. Bytes are counted in f64, which no plan can overflow.
pub(crate) struct Budget<'a> {
    pub(crate) plan: &'a Plan,
    /// Training and validation rows together.
    pub(crate) rows: usize,
    pub(crate) outputs: usize,
    /// Whether the rows are in memory, and whether any layer after them may be kept.
    pub(crate) holds_input: bool,
    pub(crate) caches: bool,
    pub(crate) batch_size: usize,
    /// The bytes in which the engine keeps each value of a stage's output.
    pub(crate) value_bytes: usize,
}

/// The bytes that a fit takes, its rows included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// With every layer computed again whenever it is read.
    pub least: u64,
    /// With every layer kept for as long as a later round reads it.
    pub most: u64,
}

impl Budget<'_> {
    pub(crate) fn streamed(self) -> Self {
        Self {
            holds_input: false,
            caches: false,
            ..self
        }
    }

    fn most_depth(&self) -> usize {
        usize::from(self.caches) * self.plan.stages()
    }

    pub(crate) fn memory(&self) -> Memory {
        let peaks = (0..=self.most_depth()).map(|depth| self.peak_bytes(depth));
        Memory {
            least: self.peak_bytes(0),
            most: peaks.max().unwrap_or(0),
        }
    }

    /// The last layer that can be kept for all rows: on the `device` if there is one, and else
    /// within `limit` bytes. Later ones are computed again, a window at a time.
    pub(crate) fn cache_depth(&self, limit: u64, device: Option<u64>) -> Result<usize> {
        let needed = self.peak_bytes(0);
        if needed > limit {
            return Err(Error::Memory { needed, limit });
        }
        if let Some(free) = device.filter(|&free| needed > free) {
            return Err(Error::DeviceMemory { needed, free });
        }
        Ok((1..=self.most_depth())
            .take_while(|&depth| self.peak_bytes(depth) <= device.unwrap_or(limit))
            .count())
    }

    fn peak_bytes(&self, depth: usize) -> u64 {
        (self.working_bytes() + self.cached_bytes_while_making(depth)) as u64
    }

    fn cached_bytes_while_making(&self, depth: usize) -> f64 {
        let live = (0..depth).filter(|&layer| self.plan.is_needed(layer, depth - 1));
        let row_bytes = live.chain([depth]).map(|layer| {
            let bytes = if layer == 0 {
                F32_BYTES * f64::from(self.holds_input)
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
            let hidden = plan.head_layer(stage).map_or(0, |shape| shape.channels);
            wiring.width as f64 * fan_in as f64
                + hidden as f64 * plan.fan_in(stage + 1, Reads::Round(stage)) as f64
                + plan.head_input(stage).values() as f64 * self.outputs as f64
        });
        // Each weight is in the model, and in an engine beside its gradient and two moments.
        let optimiser = 5.0 * weights.sum::<f64>();
        // The input, the scores before and after a round and the targets, and a few indices.
        // Mapping the input takes two more copies of it.
        let copies = usize::from(self.holds_input) * (1 + 2 * usize::from(plan.maps_input()));
        let input = copies as f64 * plan.shape(0).values() as f64;
        let by_row = self.rows as f64 * (input + (4 * self.outputs + 8) as f64);
        // A window's layers, and three times as much for an engine's scratch and gradients.
        // Nothing is rounded down, so a smaller fit never needs more than a larger one.
        let width = plan.total_width() as f64;
        let window_rows = (WINDOW_BYTES as f64 / F32_BYTES / width).min(MAX_WINDOW_ROWS as f64);
        let window = 4.0
            * window_rows
                .max(self.batch_size as f64)
                .min(self.rows as f64)
            * width;
        (optimiser + by_row + window) * F32_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;
    use crate::shape::Shape;

    #[test]
    fn a_device_sizes_the_cache_and_the_host_does_not() {
        let settings = Settings {
            rounds: 4,
            width: 1024,
            ..Settings::default()
        };
        let input = Shape::flat(8);
        let plan = Plan::new(&settings.method, &settings, input).unwrap();
        let budget = Budget {
            plan: &plan,
            rows: 1 << 18,
            outputs: 2,
            holds_input: true,
            caches: true,
            batch_size: 64,
            value_bytes: 4,
        };
        // A layer takes a gibibyte.
        let (small, large) = (budget.memory().least + (3 << 29), 1 << 40);
        assert_eq!(budget.cache_depth(large, Some(small)).unwrap(), 1);
        assert_eq!(budget.cache_depth(small, Some(large)).unwrap(), 4);
        assert_eq!(budget.cache_depth(small, None).unwrap(), 1);
        let refusal = budget.cache_depth(large, Some(1));
        assert!(matches!(refusal, Err(Error::DeviceMemory { free: 1, .. })));
    }
}
