//! Rows in the order of their probability of one class: ROC AUC, average precision, and what each
//! threshold would do.

use serde::{Deserialize, Serialize};

use super::interval::{Figure, Share};
use crate::draws::Draws;
use crate::words::rounded;

/// A curve keeps a point wherever either of its rates has moved by this much.
const CURVE_STEP: f64 = 0.01;
/// The table of thresholds has the highest that reaches each of these recalls.
const RECALLS: [f64; 8] = [0.1, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99];
const CALIBRATION_BINS: usize = 10;

/// What happens when the rows with at least some probability of a class are flagged as that class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// That probability.
    pub threshold: f32,
    /// The share of all rows that are flagged.
    pub flagged: f64,
    /// The share of the flagged rows that are of the class, if any are flagged.
    pub precision: Option<f64>,
    /// The share of the class's rows that are flagged.
    pub recall: f64,
    /// The share of the other rows that are flagged.
    pub false_alarm_rate: f64,
}

/// Rows whose predictions have about the same probability.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// How many there are.
    pub rows: usize,
    /// Their mean probability.
    pub confidence: f64,
    /// The share of them that are right.
    pub accuracy: f64,
}

/// How the probability of the class of interest sorts some rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranking {
    /// The class, counted from 0.
    pub class: usize,
    /// The threshold that the model decides by, if it has one for this class or only two classes.
    pub in_use: Option<OperatingPoint>,
    /// A few thresholds, from high to low.
    pub thresholds: Vec<OperatingPoint>,
    /// Enough of them to draw the ROC and precision-recall curves.
    pub curve: Vec<OperatingPoint>,
    /// The rows in up to ten bins of about equal numbers. A row is right if it is of the class.
    pub calibration: Vec<CalibrationBin>,
}

/// Rows of the class and others, the likeliest first.
pub(crate) struct Ranked {
    /// Each row's place among all, and whether it is of the class.
    order: Vec<(usize, bool)>,
    /// One that flags nothing, and then one for each distinct probability.
    cuts: Vec<Cut>,
}

#[derive(Clone, Copy)]
struct Cut {
    /// The least probability among the flagged rows.
    least: f32,
    flagged: usize,
    found: usize,
}

impl Ranked {
    /// `None` unless some rows are of the `class` and some are not.
    pub(crate) fn new(probabilities: &[f32], labels: &[usize], class: usize) -> Option<Self> {
        let mut rows = Vec::from_iter(probabilities.iter().copied().zip(0_usize..));
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut cut = Cut {
            least: 1_f32.next_up(),
            flagged: 0,
            found: 0,
        };
        let mut cuts = vec![cut];
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            cut.least = tied[0].0;
            cut.flagged += tied.len();
            cut.found += tied.iter().filter(|row| labels[row.1] == class).count();
            cuts.push(cut);
        }
        let order = rows.into_iter().map(|(_, row)| (row, labels[row] == class));
        (1..cut.flagged).contains(&cut.found).then(|| Self {
            order: order.collect(),
            cuts,
        })
    }

    /// The rows of the class, and the others.
    pub(crate) fn sizes(&self) -> (f64, f64) {
        let all = self.cuts[self.cuts.len() - 1];
        (all.found as f64, (all.flagged - all.found) as f64)
    }

    /// The draws that have a row of the class, or one of another.
    fn draws_with(&self, draws: &Draws, of_class: bool) -> f64 {
        let mut has = vec![false; draws.count()];
        let rows = self.order.iter().filter(|row| row.1 == of_class);
        rows.for_each(|row| has[draws.ids()[row.0]] = true);
        has.into_iter().filter(|&has| has).count() as f64
    }

    /// The chance that a row of the class ranks above another, with ties as halves.
    pub(super) fn area(&self, draws: &Draws) -> Share {
        let (own, others) = self.sizes();
        // For each tie, the shares of the others below it and of the class above it.
        let places = |pair: &[Cut]| {
            let found = (pair[0].found + pair[1].found) as f64 / 2.0;
            let flagged = (pair[0].flagged + pair[1].flagged) as f64 / 2.0;
            (1.0 - (flagged - found) / others, found / own)
        };
        let ties = self.cuts.windows(2);
        let wins =
            (ties.clone()).map(|pair| (pair[1].found - pair[0].found) as f64 * places(pair).0);
        let (value, mut influences) = (wins.sum::<f64>() / own, vec![0.0; self.order.len()]);
        for pair in ties {
            let (below, above) = places(pair);
            for &(row, is_own) in &self.order[pair[0].flagged..pair[1].flagged] {
                influences[row] = match is_own {
                    true => (below - value) / own,
                    false => (above - value) / others,
                };
            }
        }
        Share {
            value,
            influences,
            step: 0.5 / f64::min(self.draws_with(draws, true), self.draws_with(draws, false)),
            baseline: 0.5,
        }
    }

    pub(crate) fn roc_auc(&self, draws: &Draws) -> Figure {
        self.area(draws).figure(draws)
    }

    /// The mean, over the rows of the class, of the precision at each one's own probability.
    pub(super) fn average_precision(&self, draws: &Draws) -> Share {
        let (own, others) = self.sizes();
        let precision = |cut: &Cut| cut.found as f64 / cut.flagged as f64;
        let gained = |pair: &[Cut]| (pair[1].found - pair[0].found) as f64;
        let ties = self.cuts.windows(2);
        let terms = ties.clone().map(|pair| gained(pair) * precision(&pair[1]));
        let (value, mut influences) = (terms.sum::<f64>() / own, vec![0.0; self.order.len()]);
        // A row raises or lowers the precision of each row of the class that is not above it.
        let (mut raises, mut lowers) = (0.0, 0.0);
        for pair in ties.rev() {
            let (precision, reach) = (precision(&pair[1]), gained(pair) / pair[1].flagged as f64);
            raises += reach * (1.0 - precision);
            lowers += reach * precision;
            for &(row, is_own) in &self.order[pair[0].flagged..pair[1].flagged] {
                influences[row] = match is_own {
                    true => (precision - value + raises) / own,
                    false => -lowers / own,
                };
            }
        }
        Share {
            value,
            influences,
            step: 1.0 / self.draws_with(draws, true),
            baseline: own / (own + others),
        }
    }

    fn point(&self, cut: Cut, threshold: f32) -> OperatingPoint {
        let ((own, others), found) = (self.sizes(), cut.found as f64);
        OperatingPoint {
            threshold,
            flagged: cut.flagged as f64 / (own + others),
            precision: (cut.flagged > 0).then(|| found / cut.flagged as f64),
            recall: found / own,
            false_alarm_rate: (cut.flagged - cut.found) as f64 / others,
        }
    }

    /// Every different outcome, from flagging nothing to flagging all, at its highest threshold.
    pub(crate) fn points(&self) -> impl Iterator<Item = OperatingPoint> {
        self.cuts.iter().map(|&cut| self.point(cut, cut.least))
    }

    fn place(&self, threshold: f32) -> usize {
        self.cuts[1..].partition_point(|cut| cut.least >= threshold)
    }

    pub(crate) fn at(&self, threshold: f32) -> OperatingPoint {
        self.point(self.cuts[self.place(threshold)], threshold)
    }

    /// The same outcome, at a threshold of few digits between the last flagged row and the next.
    pub(crate) fn tidied(&self, point: OperatingPoint) -> OperatingPoint {
        let place = self.place(point.threshold);
        let next = self.cuts.get(place + 1).map_or(0.0, |cut| cut.least);
        let middle = f64::from(point.threshold).midpoint(next.into());
        let mut short = (2..8).map(|digits| rounded(middle, digits) as f32);
        let threshold = short.find(|&threshold| self.place(threshold) == place);
        self.at(threshold.unwrap_or(point.threshold))
    }

    pub(super) fn ranking(&self, class: usize, in_use: Option<f32>) -> Ranking {
        let reaching = |recall: f64| self.points().find(|point| point.recall >= recall);
        // A table is easier to read with two digits, and shows what these really do.
        let short = |point: OperatingPoint| self.at(rounded(point.threshold.into(), 2) as f32);
        let mut thresholds = Vec::from_iter(RECALLS.into_iter().filter_map(reaching).map(short));
        thresholds.retain(|point| point.flagged > 0.0);
        thresholds.dedup_by_key(|point| point.flagged);
        let mut curve = Vec::<OperatingPoint>::new();
        for point in self.points().skip(1) {
            let is_far = |last: &OperatingPoint| {
                f64::max(
                    point.recall - last.recall,
                    point.false_alarm_rate - last.false_alarm_rate,
                ) >= CURVE_STEP
            };
            curve
                .extend((point.flagged == 1.0 || curve.last().is_none_or(is_far)).then_some(point));
        }
        Ranking {
            class,
            in_use: in_use.map(|threshold| self.at(threshold)),
            thresholds,
            curve,
            calibration: self.calibration(),
        }
    }

    fn calibration(&self) -> Vec<CalibrationBin> {
        let mut bins = [CalibrationBin::default(); CALIBRATION_BINS];
        for pair in self.cuts.windows(2) {
            let sums = &mut bins[pair[0].flagged * CALIBRATION_BINS / self.order.len()];
            let rows = pair[1].flagged - pair[0].flagged;
            sums.rows += rows;
            sums.confidence += rows as f64 * f64::from(pair[1].least);
            sums.accuracy += (pair[1].found - pair[0].found) as f64;
        }
        bins.iter()
            .rev()
            .filter_map(CalibrationBin::means)
            .collect()
    }
}

impl CalibrationBin {
    /// Of a bin that holds sums, unless it is empty.
    pub(super) fn means(&self) -> Option<Self> {
        (self.rows > 0).then(|| Self {
            rows: self.rows,
            confidence: self.confidence / self.rows as f64,
            accuracy: self.accuracy / self.rows as f64,
        })
    }
}
