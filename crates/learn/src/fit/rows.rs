//! The rows of a fit, and what each member reads of them.

use std::collections::BTreeMap;

use genboost_boost::Target;
use genboost_trees::Bins;
use ndarray::Array2;

use crate::encode::{CrossFit, Encoded};
use crate::error::Result;
use crate::numbers::Warp;
use crate::recipe::{Family, Form};
use crate::scale::Scaler;
use crate::split::{Fold, Splitter};

/// The rows that may be trained on, and after them any that only validate.
pub(super) struct Rows {
    pub(super) encoded: Encoded,
    /// In the units of the loss.
    pub(super) target: Target,
    /// For a skewed number, a warp and the target on its scale.
    pub(super) warped: Option<(Warp, Target)>,
    /// One for each of a family's first members, which its held-out rows judge if it has any. A
    /// last one that trains on all rows follows, if any member may need it.
    pub(super) folds: Vec<Fold>,
    /// The groups of all these rows, and their times unless some were given to validate.
    pub(super) splitter: Splitter,
    /// The number of those first members.
    pub(super) first_members: usize,
    /// For each fold.
    pub(super) statistics: Vec<CrossFit>,
    pub(super) scalers: BTreeMap<Form, Scaler>,
    /// For each fold if it has statistics, and else one for all. Empty without trees.
    pub(super) bins: Vec<Bins>,
    /// For each fold, the features that pass its [screen](super::screen). Empty without trees.
    pub(super) screens: Vec<Option<Vec<bool>>>,
}

impl Rows {
    pub(super) fn fold(&self, member: usize) -> &Fold {
        &self.folds[member.min(self.folds.len() - 1)]
    }

    /// The scale on which `family` learns, unless that is the loss's own, and its target.
    pub(super) fn target_of(&self, family: &Family) -> (Option<Warp>, &Target) {
        match self.warped.as_ref().filter(|_| family.warps) {
            Some((warp, target)) => (Some(*warp), target),
            None => (None, &self.target),
        }
    }

    pub(super) fn bins(&self, member: usize) -> Option<&Bins> {
        self.bins.get(member).or(self.bins.last())
    }

    /// For each feature, whether a member reads it. `None` if it reads all.
    pub(super) fn screen(&self, family: &Family, member: usize) -> Option<&[bool]> {
        let screen = self.screens.get(member).or(self.screens.last());
        screen.filter(|_| family.is_screened)?.as_deref()
    }

    /// For each of a network's inputs, its place among those that it trains on. `None` if those are all.
    pub(super) fn screened_inputs(
        &self,
        family: &Family,
        member: usize,
    ) -> Option<Vec<Option<usize>>> {
        let (kept, mut places) = (self.screen(family, member)?, 0..);
        let origins = self.scalers.get(&family.form?)?.origins();
        Some(
            origins
                .map(|feature| kept[feature].then(|| places.next()).flatten())
                .collect(),
        )
    }

    /// Whether the folds hold out the latest rows, so that the first members never learn from those.
    pub(super) fn looks_ahead(&self) -> bool {
        self.splitter.times.is_some()
    }

    pub(super) fn is_validated(&self) -> bool {
        !self.folds[0].held_out.is_empty()
    }

    /// What a member of `family` reads of some `rows`, which ascend.
    pub(super) fn inputs(
        &self,
        family: &Family,
        member: usize,
        rows: &[usize],
    ) -> Result<Array2<f32>> {
        let scaler = family.form.and_then(|form| self.scalers.get(&form));
        (self.encoded).inputs(
            scaler,
            &self.statistics[member.min(self.folds.len() - 1)],
            rows,
        )
    }

    /// The held-out rows, fold after fold.
    pub(super) fn held_out(&self) -> Vec<usize> {
        self.folds
            .iter()
            .flat_map(|fold| &fold.held_out)
            .copied()
            .collect()
    }
}
