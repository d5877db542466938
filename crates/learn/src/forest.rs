//! A sum of trees: Algorithm 3 with the head fixed at the identity.
//!
//! Each tree is fitted to the loss's gradient, weighted by its curvature, and added to the
//! features. These are the scores.

use genboost_boost::{Archive, Score, Task};
use genboost_trees::{Grower, Packed, Tree};
use ndarray::{Ix1, aview1};
use serde::{Deserialize, Serialize};

use crate::error::{Result, sound};
use crate::loss;

/// The trees between two scorings. The recipe counts them as one round.
pub(crate) const TREES_PER_ROUND: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct ForestSettings {
    pub(crate) grower: Grower,
    /// The share of the rows that a tree sees.
    pub(crate) row_share: f64,
    /// Growth ends after this many rounds without a new low in the held-out loss.
    pub(crate) patience: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Forest {
    pub(crate) task: Task,
    pub(crate) header: Header,
    pub(crate) trees: Vec<Tree>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) columns: usize,
    /// The sums before the first tree.
    pub(crate) start: Vec<f32>,
    /// After each round, the scores on the training rows and on the held-out ones.
    pub(crate) reports: Vec<(Score, Option<Score>)>,
}

impl Forest {
    /// Whether the held-out loss has not fallen for `patience` rounds.
    pub(crate) fn has_converged(&self, patience: usize) -> bool {
        let losses = self.header.reports.iter().filter_map(|report| report.1);
        let losses = Vec::from_iter(losses.map(|score| score.loss));
        let (early, late) = losses.split_at(losses.len().saturating_sub(patience));
        let least = |losses: &[f64]| losses.iter().copied().fold(f64::INFINITY, f64::min);
        !early.is_empty()
            && least(late) > least(early) * 0.999 - 1e-4 * loss::nat(self.task, least(early))
    }

    /// The trees of the first `rounds`.
    pub(crate) fn trees_of(&self, rounds: usize) -> &[Tree] {
        &self.trees[..self.trees.len().min(rounds * TREES_PER_ROUND)]
    }

    pub(crate) fn truncate(&mut self, rounds: usize) {
        self.trees.truncate(rounds * TREES_PER_ROUND);
        self.header.reports.truncate(rounds);
    }

    pub(crate) fn store(&self, archive: &mut Archive, name: &str) -> Result<()> {
        let packed = Packed::new(&self.trees);
        archive.put_integers(&format!("{name}.sizes"), &packed.sizes);
        archive.put_integers(&format!("{name}.links"), &packed.links);
        archive.put_array(&format!("{name}.cuts"), aview1(&packed.cuts));
        archive.put_array(&format!("{name}.leaves"), aview1(&packed.leaves));
        Ok(archive.put(name, &self.header)?)
    }

    pub(crate) fn restore(archive: &Archive, name: &str, task: Task) -> Result<Self> {
        let header: Header = archive.get(name)?;
        let floats = |part: &str| {
            let values = archive.array::<Ix1>(&format!("{name}.{part}"));
            values.map(|values| values.into_raw_vec_and_offset().0)
        };
        let packed = Packed {
            sizes: archive.integers(&format!("{name}.sizes"))?,
            links: archive.integers(&format!("{name}.links"))?,
            cuts: floats("cuts")?,
            leaves: floats("leaves")?,
        };
        let trees = packed
            .unpack(header.columns, header.start.len())
            .unwrap_or_default();
        let is_whole = !trees.is_empty() && trees.len() == header.reports.len() * TREES_PER_ROUND;
        let starts = header.start.len() == loss::dimensions(task)
            && header.start.iter().all(|sum| sum.is_finite());
        sound(is_whole && starts, name).map(|()| Self {
            task,
            header,
            trees,
        })
    }
}
