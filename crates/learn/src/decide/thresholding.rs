//! Setting a fitted model's class of interest and its threshold.

use std::sync::Arc;

use genboost_boost::error::require;
use genboost_boost::{Error::NotClasses, Task};

use super::threshold::{Threshold, ThresholdRule};
use crate::assess::Ranked;
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::training_rows::{TrainedOn, TrainingRows};

impl Model {
    /// Names the class of interest, counted from 0. Any threshold stays with its own class.
    pub fn set_positive(&mut self, class: usize) -> Result<()> {
        let Task::Classes(classes) = self.task() else {
            return Err(NotClasses.into());
        };
        require(class < classes, "the class", class, "below their number")?;
        self.header.decision.positive = Some(class);
        Ok(())
    }

    /// Answers with the class of interest from this probability on.
    pub fn set_threshold(&mut self, value: f64) -> Result<()> {
        let rule = ThresholdRule::Given(value);
        self.header.decision.threshold = Some(Threshold::new(self.class_for(rule)?, rule, None));
        self.header.threshold_rows = None;
        Ok(())
    }

    /// Sets the threshold by a `rule`, on rows that played no part in the fit. Those that chose it
    /// cannot certify the model afterwards. A precision that is out of reach is an error.
    pub fn choose_threshold(
        &mut self,
        data: &Dataset,
        rule: ThresholdRule,
        assume_independent: bool,
    ) -> Result<()> {
        let (class, rows) = (self.class_for(rule)?, self.labelled(data)?);
        let (overlap, ..) = self.admit(&rows, data, false, assume_independent)?;
        let probabilities = self.probabilities_of(&rows, &Vec::from_iter(0..rows.rows()))?;
        let ranked = Ranked::new(
            &probabilities.column(class).to_vec(),
            data.target.labels()?,
            class,
        );
        let threshold = Threshold::new(class, rule, ranked.as_ref());
        if let Some(doubt) = threshold.doubt(self.names()) {
            return Err(Error::NoThreshold(doubt));
        }
        let groups = data.groups.as_ref().map(|groups| groups.distinct());
        let choosers =
            TrainingRows::of_hashes(overlap.fingerprints).with_groups(groups.unwrap_or_default());
        self.header.threshold_rows = rule.needs_rows().then(|| choosers.digest());
        if let Some(training) = self.trained_on.rows().ok().filter(|_| rule.needs_rows()) {
            self.trained_on = TrainedOn::Held(Arc::new(TrainingRows {
                of_threshold: Some(choosers.into()),
                ..Arc::unwrap_or_clone(training)
            }));
        }
        self.header.decision.threshold = Some(threshold);
        Ok(())
    }

    fn class_for(&self, rule: ThresholdRule) -> Result<usize> {
        rule.check()?;
        match self.task() {
            Task::Classes(_) => self.positive().ok_or(Error::NoPositive),
            Task::Numbers(_) => Err(NotClasses.into()),
        }
    }
}
