//! How a fit's rows depend on each other, and the folds that respect it.

use genboost_boost::error::require;
use genboost_boost::{Error::NotClasses, Task};

use super::estimator::{Estimator, Validation};
use crate::dataset::{Dataset, Features};
use crate::draws::Draws;
use crate::error::{Error, Result};
use crate::recipe::{self, Size};
use crate::select::cannot_split;
use crate::split::{Fold, Splitter};
use crate::times::LastTime;

/// The groups and the times of the rows that may be trained on, and of any given to validate.
pub(super) struct Design {
    /// Of the first kind alone.
    pub(super) splitter: Splitter,
    /// The groups of both kinds, one after the other.
    pub(super) all_groups: Option<Draws>,
    pub(super) group_column: Option<String>,
    pub(super) group_hashes: Vec<u64>,
    pub(super) last_time: Option<LastTime>,
    pub(super) warnings: Vec<String>,
}

impl Design {
    /// For the `used` rows of a dataset.
    pub(super) fn new(dataset: &Dataset, used: &[usize], validation: &Validation) -> Result<Self> {
        let groups = dataset.groups.as_ref().map(|groups| groups.select(used));
        let mut design = Self {
            splitter: dataset.splitter()?.select(used),
            all_groups: groups.as_ref().map(|groups| groups.draws()),
            group_column: groups.as_ref().map(|groups| groups.column.clone()),
            group_hashes: groups
                .as_ref()
                .map_or_else(Vec::new, |groups| groups.distinct()),
            last_time: dataset
                .times
                .as_ref()
                .and_then(|times| times.select(used).last()),
            warnings: Vec::from_iter(groups.and_then(|groups| groups.doubt())),
        };
        if let Validation::Rows(given) = validation {
            (design.add_given(given)).map_err(|error| Error::Validation(error.into()))?;
        } else if let Some((times, last)) = design
            .splitter
            .times
            .as_ref()
            .zip(design.last_time.as_ref())
            && times.iter().all(|&time| time == last.value)
        {
            design.warnings.push(format!(
                "the training rows all have one time in {:?}, so the validation cannot look ahead",
                last.column
            ));
            design.splitter.times = None;
        }
        Ok(design)
    }

    fn add_given(&mut self, given: &Dataset) -> Result<()> {
        let mut warnings = Vec::new();
        if let Some((column, own)) = self.group_column.as_ref().zip(self.all_groups.as_ref()) {
            let groups = given
                .groups
                .as_ref()
                .ok_or_else(|| Error::NoGroups(column.clone()))?;
            if let Some(leak) = groups.leak(&self.group_hashes) {
                return Err(Error::TrainingGroups(leak));
            }
            let draws = groups.draws();
            let later = draws.ids().iter().map(|id| own.count() + id);
            self.all_groups = Some(Draws::of_keys(own.ids().iter().copied().chain(later)));
            self.group_hashes.extend(groups.distinct());
        }
        if let Some((last, times)) = self.last_time.as_mut().zip(given.times.as_ref()) {
            warnings.extend(times.doubt(last));
            if let Some(later) = times.last().filter(|later| later.value > last.value) {
                *last = later;
            }
        }
        let in_validation = |warning| format!("in the validation rows: {warning}");
        self.warnings
            .extend(warnings.into_iter().map(in_validation));
        Ok(())
    }
}

impl Estimator {
    /// The fit's size but for its features, and the folds that validate. Given rows follow the others.
    pub(super) fn split(
        &self,
        features: &Features,
        task: Task,
        strata: &[usize],
        splitter: &Splitter,
    ) -> Result<(Size, Vec<Fold>)> {
        let mut size = Size {
            rows: strata.len(),
            given_rows: self.validation.given_rows(),
            folds: 0,
            features: 0,
            task,
            image: match features {
                Features::Images { shape, .. } => Some(*shape),
                Features::Table(_) => None,
            },
            is_spooled: false,
        };
        // A group may tell no more than one row does.
        let rows = splitter.groups.as_ref().map_or(size.rows, Draws::count);
        let (count, share) = match splitter.times {
            Some(_) => recipe::forward_folds(&Size { rows, ..size }, &self.options),
            None => recipe::validation_folds(&Size { rows, ..size }, &self.options),
        };
        let (count, share) = match self.validation {
            Validation::Share(share) => (1, share),
            _ => (count, share),
        };
        let folds = match self.validation {
            Validation::Rows(_) => {
                let (train, held_out) =
                    (0..size.rows + size.given_rows).partition(|&row| row < size.rows);
                vec![Fold { train, held_out }; count]
            }
            _ => splitter.folds(strata, count, share, self.options.seed),
        };
        if folds.is_empty()
            && share > 0.0
            && (splitter.groups.is_some() || splitter.times.is_some())
        {
            return Err(cannot_split(splitter));
        }
        size.folds = folds.len();
        self.check_decision(&size)?;
        Ok((size, folds))
    }

    fn check_decision(&self, size: &Size) -> Result<()> {
        let classes = match size.task {
            Task::Classes(classes) => classes,
            _ if self.positive.is_none() && self.threshold.is_none() => return Ok(()),
            _ => return Err(NotClasses.into()),
        };
        if let Some(class) = self.positive {
            require(class < classes, "the class", class, "below their number")?;
        }
        match self.threshold {
            Some(_) if classes > 2 && self.positive.is_none() => Err(Error::NoPositive),
            Some(rule) if rule.needs_rows() && !size.is_validated() => Err(Error::NoHeldOutRows),
            rule => rule.map_or(Ok(()), |rule| rule.check()),
        }
    }
}
