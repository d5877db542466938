//! A classifier beside the rule that always answers with the commonest class.

use genboost_boost::best_class;
use serde::{Deserialize, Serialize};

use super::interval::Figure;
use crate::draws::Draws;
use crate::words::list;

/// A lead of this many standard errors comes about by chance once in 200 times.
pub(super) const CLEAR_LEAD: f64 = 2.58;
/// This will do where the errors are halved too, so that a dozen right answers can pass.
pub(super) const LEAD_ON_FEW_ROWS: f64 = 2.0;

/// How some predictions compare with always answering the commonest class of the same rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// The rows that were compared.
    pub rows: usize,
    /// The commonest class, counted from 0.
    pub class: usize,
    /// The accuracy of always answering it.
    pub accuracy: f64,
    /// The accuracy of the predictions.
    pub model_accuracy: f64,
    /// Whether they lead by more than chance explains, in a test that pairs the answers to each row or group.
    pub is_beaten: bool,
    /// The classes that some row has and no row is predicted as.
    pub never_predicted: Vec<usize>,
}

impl Baseline {
    /// From each row's true class, predicted class and weight.
    pub fn new(answers: impl Iterator<Item = (usize, usize, f64)> + Clone, classes: usize) -> Self {
        let draws = Draws::of_rows(answers.clone().count());
        Self::of_draws(answers, classes, &draws)
    }

    pub(crate) fn of_draws(
        all: impl Iterator<Item = (usize, usize, f64)> + Clone,
        classes: usize,
        draws: &Draws,
    ) -> Self {
        let counts = |&(truth, guess, weight): &(usize, usize, f64)| {
            truth.max(guess) < classes && weight > 0.0
        };
        let answers = all.clone().filter(counts);
        let (mut sizes, mut predicted) = (vec![0.0; classes], vec![false; classes]);
        for (truth, guess, weight) in answers.clone() {
            sizes[truth] += weight;
            predicted[guess] = true;
        }
        let class = best_class(&sizes);
        let (mut rows, mut right) = (0, 0.0);
        for (truth, guess, weight) in answers {
            rows += 1;
            right += weight * f64::from(guess == truth);
        }
        let gains = all.map(|answer @ (truth, guess, weight)| match counts(&answer) {
            true => weight * (f64::from(guess == truth) - f64::from(class == truth)),
            false => 0.0,
        });
        let lead: f64 = gains.clone().sum();
        let total = sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let halves_errors = lead >= total - right;
        let needed = if halves_errors {
            LEAD_ON_FEW_ROWS
        } else {
            CLEAR_LEAD
        };
        Self {
            rows,
            class,
            accuracy: sizes.get(class).map_or(0.0, |size| size / total),
            model_accuracy: right / total,
            is_beaten: lead > needed * draws.standard_error(gains),
            never_predicted: (0..classes)
                .filter(|&class| sizes[class] > 0.0 && !predicted[class])
                .collect(),
        }
    }

    /// The warnings that it calls for. `rows` says which rows it compared. A model that decides by a
    /// threshold has given up accuracy on purpose, and need only rank the rows.
    pub(crate) fn doubts(
        &self,
        classes: &[String],
        rows: &str,
        roc_auc: Option<Figure>,
        has_threshold: bool,
    ) -> Vec<String> {
        let (mut warnings, count) = (Vec::new(), self.rows);
        let ranks =
            roc_auc.filter(|area| area.interval.is_some_and(|[low, _]| low > area.baseline));
        if !(self.is_beaten || has_threshold && ranks.is_some()) {
            let hint = ranks.map_or_else(String::new, |area| {
                format!(
                    "; it does rank them, with a ROC AUC of {:.3}, so a threshold may serve",
                    area.value
                )
            });
            warnings.push(format!(
                "the model does not clearly beat the baseline of always answering the commonest class, \
                 {:?}: {:.2}% against {:.2}% on {count} {rows}{hint}",
                classes[self.class],
                100.0 * self.model_accuracy,
                100.0 * self.accuracy,
            ));
        }
        let never = Vec::from_iter(self.never_predicted.iter().map(|&class| &classes[class]));
        if !never.is_empty() {
            let never = list(&never);
            warnings.push(format!(
                "never predicted on {count} {rows}, though it is the class of some: {never}"
            ));
        }
        warnings
    }

    pub(crate) fn fits(&self, classes: usize) -> bool {
        self.never_predicted
            .iter()
            .chain([&self.class])
            .all(|&class| class < classes)
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    #[test]
    fn a_small_lead_counts_only_if_few_rows_go_the_other_way() {
        // 970 rows of class 0 and 30 of class 1.
        let with = |found: usize, false_alarms: usize| {
            let kinds = [
                (0, 0, 970 - false_alarms),
                (0, 1, false_alarms),
                (1, 1, found),
                (1, 0, 30 - found),
            ];
            let answers = kinds
                .into_iter()
                .flat_map(|(truth, guess, rows)| repeat_n((truth, guess, 1.0), rows));
            Baseline::new(answers, 3)
        };
        let silent = with(0, 0);
        assert_eq!(
            (silent.class, silent.accuracy, silent.is_beaten),
            (0, 0.97, false)
        );
        assert_eq!(silent.never_predicted, [1]);
        assert_eq!(
            (with(10, 0).model_accuracy, with(10, 0).is_beaten),
            (0.98, true)
        );
        assert_eq!(
            (with(30, 20).model_accuracy, with(30, 20).is_beaten),
            (0.98, false)
        );
    }
}
