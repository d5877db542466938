//! Calibrating a model for sets, intervals and abstention, on rows that played no part in its fit.

use genboost_boost::best_class;
use ndarray::Array2;
use serde::Serialize;

use super::calibration::{
    Calibration, CalibrationSummary, coarse_doubt, coarse_miss, coarse_strangeness, doubt, set,
};
use super::threshold::Decision;
use crate::assess::{Terms, distance};
use crate::conformal::{Quantiles, Risks};
use crate::dataset::Dataset;
use crate::encode::Encoded;
use crate::error::Result;
use crate::model::Model;

/// The levels that [`Calibrated`] shows.
const COVERAGES: [f64; 4] = [0.8, 0.9, 0.95, 0.99];
const MAX_ERRORS: [f64; 4] = [0.2, 0.1, 0.05, 0.01];

/// What a model can promise once it is calibrated. Any other level can be asked for too.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibrated {
    /// The rows that it rests on.
    #[serde(flatten)]
    pub summary: CalibrationSummary,
    /// For a few coverages, the mean number of classes in a set, or the mean width of an interval.
    pub coverages: Vec<Offer>,
    /// For a few error rates, the share of the rows that are answered.
    pub max_errors: Vec<Offer>,
    /// The chance that such an error rate is passed.
    pub delta: f64,
    /// What was odd about the rows, and why the promises may not carry over.
    pub warnings: Vec<String>,
}

/// One promise, and its price.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// The coverage, or the error rate.
    pub level: f64,
    /// What it comes to on the rows that calibrated. `None` if it cannot be made.
    pub outcome: Option<f64>,
    /// The least rows or groups that it takes.
    pub needed: usize,
}

/// How a model did on each row.
struct Scored {
    scores: Vec<f64>,
    doubts: Vec<f64>,
    are_wrong: Option<Vec<bool>>,
    /// Numbers have none.
    probabilities: Option<Array2<f32>>,
}

impl Model {
    /// Keeps what [`Questions`](crate::Questions) about coverage and abstention need, in place of
    /// any earlier calibration. Training and validation rows are refused, as by [`Model::certify`].
    /// Numbers can abstain only with a tolerance: that of the `terms`, or else the earlier one.
    pub fn calibrate(&mut self, data: &Dataset, terms: &Terms) -> Result<Calibrated> {
        terms.check(self.task())?;
        let earlier = self
            .header
            .calibration
            .as_ref()
            .and_then(|earlier| earlier.summary.tolerance);
        let terms = &Terms {
            tolerance: terms.tolerance.or(earlier),
            ..*terms
        };
        let rows = self.labelled(data)?;
        let (_, leak_check, warnings) = self.admit(&rows, data, false, terms.assume_independent)?;

        let (scored, draws) = (self.conformal_scores(&rows, data, terms)?, data.draws());
        let groups = data.groups.as_ref().map(|_| draws.ids());
        let mut of_class =
            vec![(Vec::new(), Vec::new()); scored.probabilities.as_ref().map_or(0, Array2::ncols)];
        for (row, &label) in data.target.labels().unwrap_or_default().iter().enumerate() {
            of_class[label].0.push(scored.scores[row]);
            of_class[label].1.push(draws.ids()[row]);
        }
        let by_class =
            (of_class.iter()).map(|(scores, ids)| Quantiles::new(scores, groups.map(|_| &**ids)));
        let doubts = Vec::from_iter(scored.doubts.iter().copied().map(coarse_doubt));
        let risks =
            (scored.are_wrong.as_ref()).map(|are_wrong| Risks::new(&doubts, are_wrong, groups));
        let calibration = Calibration {
            summary: CalibrationSummary {
                rows: data.rows(),
                groups: groups.map(|_| draws.count()),
                tolerance: terms.tolerance,
                leak_check,
            },
            all: Quantiles::new(&scored.scores, groups)?,
            by_class: by_class.collect::<Result<_>>()?,
            risks: risks.transpose()?,
        };

        let coverage = |level: f64| Offer {
            level,
            outcome: calibration
                .all
                .at(level)
                .ok()
                .map(|limit| scored.mean_size(limit, &self.header.decision)),
            needed: Quantiles::needed(level),
        };
        let max_errors = calibration.risks.iter().flat_map(|risks| {
            MAX_ERRORS.map(|level| Offer {
                level,
                outcome: (risks.abstention(level, terms.delta).ok()).map(|rule| rule.answered),
                needed: Risks::needed(level, terms.delta),
            })
        });
        let calibrated = Calibrated {
            summary: calibration.summary,
            coverages: COVERAGES.map(coverage).to_vec(),
            max_errors: max_errors.collect(),
            delta: terms.delta,
            warnings,
        };
        self.header.calibration = Some(calibration);
        Ok(calibrated)
    }

    fn conformal_scores(&self, rows: &Encoded, data: &Dataset, terms: &Terms) -> Result<Scored> {
        let scores = self.scores_of_all(rows)?;
        let Ok(labels) = data.target.labels() else {
            self.check_one_output("1 for intervals")?;
            let spreads = self.spreads_of(rows, scores.view())?;
            let answers = data
                .numbers
                .iter()
                .zip(self.header.loss.numbers(scores.view())?);
            let misses = Vec::from_iter(answers.map(|(&truth, found)| distance(truth, found)));
            let scores =
                (misses.iter().zip(&spreads)).map(|(miss, spread)| coarse_miss(miss / spread));
            return Ok(Scored {
                scores: scores.collect(),
                doubts: spreads,
                are_wrong: (terms.tolerance)
                    .map(|most| misses.iter().map(|&miss| miss > most).collect()),
                probabilities: None,
            });
        };
        let probabilities = self.header.loss.probabilities(scores)?;
        let rows = || probabilities.outer_iter().zip(labels);
        Ok(Scored {
            scores: rows()
                .map(|(row, &label)| coarse_strangeness(row[label]))
                .collect(),
            doubts: probabilities.outer_iter().map(doubt).collect(),
            are_wrong: Some(
                rows()
                    .map(|(row, &label)| best_class(row) != label)
                    .collect(),
            ),
            probabilities: Some(probabilities),
        })
    }
}

impl Scored {
    fn mean_size(&self, limit: f64, decision: &Decision) -> f64 {
        let rows = self.scores.len() as f64;
        let Some(probabilities) = &self.probabilities else {
            return (2.0 * limit * (self.doubts.iter().sum::<f64>() / rows)).min(f64::MAX);
        };
        let limits = vec![limit; probabilities.ncols()];
        let sizes = probabilities
            .outer_iter()
            .map(|row| set(row, decision.class(row), &limits).len());
        sizes.sum::<usize>() as f64 / rows
    }
}
