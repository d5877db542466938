//! The engines, threads and memory of a fit, and how its members share them.

use std::sync::Arc;
use std::time::Instant;

use genboost_boost::{Booster, Engine, Error, Memory, Settings, Shape};
use genboost_trees::Bins;

use super::estimator::Estimator;
use crate::error::Result;
use crate::recipe::{Family, Learner, Size, has_forests, is_blend, network_families};

pub(super) struct Resources {
    /// Evaluates, with all threads.
    pub(super) engine: Arc<dyn Engine>,
    /// The same, unless it is the default.
    pub(super) given_engine: Option<Arc<dyn Engine>>,
    /// Trains one network.
    pub(super) member_engine: Arc<dyn Engine>,
    pub(super) deadline: Option<Instant>,
    /// Whether a member that waits for its next round keeps its features. Otherwise it starts from
    /// its weights again.
    pub(super) keeps_state: bool,
    pub(super) threads: usize,
    /// The most that the fit will take.
    pub(super) peak_bytes: u64,
    networks_side_by_side: bool,
    /// What the rows and their bins leave to the members.
    memory: u64,
    /// What the neediest network and a sum of trees each need at least.
    least_for_network: u64,
    least_for_trees: u64,
}

/// What one member may use while it trains.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) memory: u64,
    pub(super) threads_for_trees: usize,
}

impl Resources {
    /// Refuses a fit that the memory may not carry to its end, with an amount that will. The rows
    /// take `row_bytes`, and trees need so many `sets_of_bins`.
    pub(super) fn new(
        estimator: &Estimator,
        size: &Size,
        row_bytes: u64,
        sets_of_bins: usize,
    ) -> Result<Self> {
        let Estimator {
            options, threads, ..
        } = estimator;
        let precision = estimator.precision.for_recipe(options.recipe);
        let on_cpu = |threads| -> Arc<dyn Engine> { Arc::new(precision.cpu_engine(threads)) };
        let engine = (estimator.engine.clone()).unwrap_or_else(|| on_cpu(*threads));
        let networks_side_by_side = estimator.engine.is_none() && is_blend(size, options);
        let (rows, has_forests) = (
            size.rows + size.given_rows,
            u64::from(has_forests(size, options)),
        );

        let needs = network_families(size, options)
            .iter()
            .map(|family| need(family, size, &engine))
            .collect::<Result<Vec<_>>>()?;
        let least_for_network = needs.iter().map(|need| need.least).max().unwrap_or(0);
        let bins = has_forests * Bins::most_bytes(rows, size.features);
        // The sums, their two derivatives, a histogram's worth of each row, and screened bins.
        let least_for_trees = (has_forests * rows as u64 * (16 * size.task.outputs() as u64 + 80))
            .saturating_add(bins);
        let bins = bins.saturating_mul(sets_of_bins as u64);
        let shared = row_bytes.saturating_add(bins);
        // Members can take turns, so the largest decides.
        let (needed, limit) = (
            shared.saturating_add(least_for_network.max(least_for_trees)),
            estimator.memory,
        );
        if needed > limit {
            return Err(Error::Memory { needed, limit }.into());
        }

        let for_a_fold = needs
            .iter()
            .map(|need| need.most)
            .fold(2 * least_for_trees, u64::saturating_add);
        let room = (limit - shared).min(engine.device_memory().unwrap_or(u64::MAX));
        let states = match is_blend(size, options) {
            true => for_a_fold.saturating_mul(size.folds as u64),
            false => for_a_fold,
        };
        Ok(Self {
            member_engine: if networks_side_by_side {
                on_cpu(1)
            } else {
                engine.clone()
            },
            engine,
            given_engine: estimator.engine.clone(),
            deadline: None,
            keeps_state: !is_blend(size, options) || states <= room,
            threads: *threads,
            peak_bytes: shared + states.min(limit - shared),
            networks_side_by_side,
            memory: limit - shared,
            least_for_network,
            least_for_trees,
        })
    }

    /// `None` without a time limit.
    pub(super) fn seconds_left(&self) -> Option<f64> {
        Some((self.deadline?.saturating_duration_since(Instant::now())).as_secs_f64())
    }

    /// How many members of these families to train at once, and what each may use.
    pub(super) fn share<'f>(
        &self,
        members: impl ExactSizeIterator<Item = &'f Family>,
    ) -> (usize, Allowance) {
        let (count, mut members) = (members.len(), members);
        let (threads, least) = match members.any(|family| !family.is_trees()) {
            true if !self.networks_side_by_side => (1, self.least_for_network),
            true => (
                self.threads,
                self.least_for_network.max(self.least_for_trees),
            ),
            false => (self.threads, self.least_for_trees),
        };
        let threads = (threads.min(count) as u64)
            .min(self.memory / least.max(1))
            .max(1);
        let allowance = Allowance {
            memory: self.memory / threads,
            threads_for_trees: self.threads / threads as usize,
        };
        (threads as usize, allowance)
    }
}

/// Whether a network reads its images a window at a time. Shifted ones have no features to keep,
/// so a copy of them would only take memory.
pub(super) fn streams(settings: &Settings, are_spooled: bool) -> bool {
    are_spooled || settings.shift > 0
}

fn need(family: &Family, size: &Size, engine: &Arc<dyn Engine>) -> Result<Memory> {
    let Learner::Network(settings) = &family.learner else {
        return Err(Error::Unsupported("trees").into());
    };
    let inputs = family.form.map_or(size.features, |form| {
        form.most_inputs(size.features, size.rows)
    });
    let input = size.image.unwrap_or(Shape::flat(inputs.max(1)));
    let booster = Booster::new(settings.clone(), engine.clone())?;
    let (rows, outputs) = (size.rows + size.given_rows, size.task.outputs());
    Ok(match streams(settings, size.is_spooled) {
        true => booster.streamed_memory(rows, input, outputs)?,
        false => booster.memory(rows, input, outputs)?,
    })
}
