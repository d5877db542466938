//! Every round's wiring, fixed before training, and the memory that follows from it.

use crate::error::{Error, Result, require};
use crate::method::{Composition, Reads, Wiring};
use crate::settings::Settings;

const MAX_WIDTH: usize = 1 << 20;
const VALUE_BYTES: u64 = size_of::<f32>() as u64;

/// The size of a window of rows whose layers are computed together, and the most rows in one.
const WINDOW_BYTES: u64 = 32 << 20;
pub(crate) const MAX_WINDOW_ROWS: usize = 16_384;

pub(crate) struct Plan {
    wirings: Vec<Wiring>,
    /// By layer, the input first.
    widths: Vec<usize>,
    /// By layer, the last stage that reads it.
    last_reader: Vec<usize>,
}

impl Plan {
    pub(crate) fn new(
        composition: &dyn Composition,
        settings: &Settings,
        input_width: usize,
    ) -> Result<Self> {
        let mut plan = Self {
            wirings: Vec::new(),
            widths: vec![input_width],
            last_reader: vec![0; settings.rounds + 1],
        };
        for round in 1..=settings.rounds {
            let mut wiring = composition.wiring(round, settings);
            wiring.shortcut &= round > 1;
            check(&wiring, round)?;
            for reads in &wiring.reads {
                match *reads {
                    Reads::Input => plan.last_reader[0] = round,
                    Reads::Round(layer) => plan.last_reader[layer] = round,
                    Reads::Mixture => plan.last_reader[1..round].fill(round),
                }
            }
            plan.widths.push(wiring.width);
            plan.wirings.push(wiring);
        }
        Ok(plan)
    }

    pub(crate) fn stages(&self) -> usize {
        self.wirings.len()
    }

    /// The wiring of a stage, counted from 1.
    pub(crate) fn wiring(&self, stage: usize) -> &Wiring {
        &self.wirings[stage - 1]
    }

    pub(crate) fn input_width(&self, stage: usize, reads: Reads) -> usize {
        match reads {
            Reads::Input => self.widths[0],
            Reads::Round(layer) => self.widths[layer],
            Reads::Mixture => self.widths[stage - 1],
        }
    }

    pub(crate) fn widest(&self) -> usize {
        self.widths.iter().copied().max().unwrap_or(0)
    }

    /// Whether `layer` is still needed once the layers up to `depth` exist.
    pub(crate) fn is_needed(&self, layer: usize, depth: usize) -> bool {
        layer == depth || self.last_reader[layer] > depth
    }

    /// The rows in a window: whole batches, and at least one.
    pub(crate) fn window_rows(&self, batch_size: usize) -> usize {
        let rows = window_rows(self.widths.iter().sum());
        (rows / batch_size).max(1) * batch_size
    }

    /// The last layer that can be kept for all `rows` within `limit` bytes. Later ones are
    /// computed again, a window at a time.
    pub(crate) fn cache_depth(
        &self,
        rows: usize,
        classes: usize,
        batch_size: usize,
        limit: u64,
    ) -> Result<usize> {
        let fixed = self.working_bytes(rows as u64, classes as u64, batch_size.min(rows));
        let peak_while_making = |depth: usize| {
            let live = (0..depth).filter(|&layer| self.is_needed(layer, depth - 1));
            let width: usize = live.chain([depth]).map(|layer| self.widths[layer]).sum();
            fixed + rows as u64 * width as u64 * VALUE_BYTES
        };
        let needed = peak_while_making(0);
        if needed > limit {
            return Err(Error::Memory { needed, limit });
        }
        let fitting = (1..=self.stages()).take_while(|&depth| peak_while_making(depth) <= limit);
        Ok(fitting.count())
    }

    /// An upper estimate of all but the cached layers, the caller's own rows included.
    fn working_bytes(&self, rows: u64, classes: u64, batch_size: usize) -> u64 {
        let weights: u64 = (1..=self.stages())
            .map(|stage| {
                let wiring = self.wiring(stage);
                let inputs = wiring.reads.iter().map(|&r| self.input_width(stage, r) + 1);
                wiring.width as u64 * (inputs.sum::<usize>() as u64 + classes)
            })
            .sum();
        // Each weight is in the model, and in an engine beside its gradient and two moments.
        let optimiser = 5 * weights;
        // The input, the scores before and after a round and the targets, and a few indices.
        let by_row = rows * (self.widths[0] as u64 + 4 * classes + 8);
        // A window's layers, and as much again twice for an engine's scratch.
        let window_rows = (self.window_rows(batch_size) as u64).min(rows);
        let window = 3 * window_rows * self.widths.iter().sum::<usize>() as u64;
        (optimiser + by_row + window) * VALUE_BYTES
    }
}

/// The rows in a window of layers that are `total_width` wide in all.
pub(crate) fn window_rows(total_width: usize) -> usize {
    let rows = WINDOW_BYTES / (total_width as u64 * VALUE_BYTES);
    (rows as usize).clamp(1, MAX_WINDOW_ROWS)
}

fn check(wiring: &Wiring, round: usize) -> Result<()> {
    let in_range = (1..=MAX_WIDTH).contains(&wiring.width);
    let width = format_args!("{} in round {round}", wiring.width);
    require(in_range, "width", width, "from 1 to 1,048,576")?;
    let exists = |reads: &Reads| match *reads {
        Reads::Input => true,
        Reads::Round(earlier) => (1..round).contains(&earlier),
        Reads::Mixture => round > 1,
    };
    let valid = !wiring.reads.is_empty() && wiring.reads.iter().all(exists);
    let reads = format_args!("{:?} in round {round}", wiring.reads);
    require(valid, "reads", reads, "the input or earlier rounds")
}
