//! How well probabilities match labels. Rows are tallied as they pass, so none is kept.

use genboost_boost::best_class;
use genboost_theory::HoldOut;
use ndarray::ArrayView2;
use serde::Serialize;

use super::baseline::Baseline;
use crate::error::Result;

/// The chance that the accuracy's interval misses, half on each side.
const INTERVAL_DELTA: f64 = 0.05;
const CALIBRATION_BINS: usize = 10;
const MARGIN_BINS: usize = 20;
/// A probability of 0 for the true class would make the log loss infinite.
const LEAST_PROBABILITY: f64 = 1e-15;

/// A model's figures on labelled rows. Every row counts once.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rows that were scored.
    pub rows: usize,
    /// The rows whose prediction is wrong.
    pub errors: usize,
    /// The share of the rows whose prediction is right.
    pub accuracy: f64,
    /// Clopper and Pearson's 95% interval for the accuracy.
    pub accuracy_interval: [f64; 2],
    /// The comparison with always answering the commonest class of these rows.
    pub baseline: Baseline,
    /// The mean of `-ln p`, where `p` is the probability of the true class.
    pub log_loss: f64,
    /// The mean gap between confidence and accuracy over the bins of `calibration`, by rows.
    pub calibration_error: f64,
    /// Each class's figures, in the model's order.
    pub classes: Vec<ClassFigures>,
    /// `confusion[t][p]` rows of class `t` were predicted as `p`, in the order of `classes`.
    pub confusion: Vec<Vec<usize>>,
    /// The rows by the probability of their prediction, in ten equal bins. Empty ones are left out.
    pub calibration: Vec<CalibrationBin>,
    /// The rows in 20 equal bins of the margin, from -1 to 1. A margin is the probability of the
    /// true class less the highest other.
    pub margins: Vec<usize>,
    /// The rows that equal one that the model was trained on, by chance or not. `None` without
    /// its [file of rows](crate::Model::rows_path).
    pub training_rows: Option<usize>,
    /// What was odd about the rows, and any reasons to doubt the model.
    pub warnings: Vec<String>,
    /// The same without the contents of any feature's cell, for a page that will be passed on.
    #[serde(skip)]
    pub discreet_warnings: Vec<String>,
}

/// One class's figures. A ratio is `None` where it would divide by zero.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassFigures {
    /// The class, as the training rows spelled it.
    pub label: String,
    /// The rows that belong to it.
    pub rows: usize,
    /// The share of its predictions that are right.
    pub precision: Option<f64>,
    /// The share of its rows that were found.
    pub recall: Option<f64>,
    /// The harmonic mean of the two.
    pub f1: Option<f64>,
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

/// The sums behind an [`Evaluation`].
pub(crate) struct Tally {
    loss: f64,
    confusion: Vec<Vec<usize>>,
    /// These hold sums, not yet means.
    calibration: [CalibrationBin; CALIBRATION_BINS],
    margins: [usize; MARGIN_BINS],
}

impl Tally {
    pub(crate) fn new(classes: usize) -> Self {
        Self {
            loss: 0.0,
            confusion: (0..classes).map(|_| vec![0; classes]).collect(),
            calibration: Default::default(),
            margins: Default::default(),
        }
    }

    pub(crate) fn add(&mut self, probabilities: ArrayView2<f32>, labels: &[usize]) {
        for (row, &label) in probabilities.outer_iter().zip(labels) {
            let predicted = best_class(row);
            let right = predicted == label;
            self.confusion[label][predicted] += 1;
            self.loss += log_loss(row[label]);

            let confidence = f64::from(row[predicted]);
            let sums = &mut self.calibration[bin(confidence, CALIBRATION_BINS)];
            sums.rows += 1;
            sums.confidence += confidence;
            sums.accuracy += f64::from(right);

            let others = row.indexed_iter().filter(|&(class, _)| class != label);
            let rival = others.fold(0.0, |most, (_, &p)| p.max(most));
            // A tie goes to the side of zero on which its prediction fell.
            let (half, size) = (MARGIN_BINS / 2, f64::from(row[label] - rival).abs());
            let from_zero = bin(size, half);
            self.margins[if right {
                half + from_zero
            } else {
                half - 1 - from_zero
            }] += 1;
        }
    }

    /// The figures, of at least one row.
    pub(crate) fn finish(self, labels: &[String]) -> Result<Evaluation> {
        let confusion = self.confusion;
        let rows: usize = self.margins.iter().sum();
        let right: usize = (0..labels.len()).map(|k| confusion[k][k]).sum();
        let mut predicted = vec![0; labels.len()];
        for counts in &confusion {
            (predicted.iter_mut().zip(counts)).for_each(|(sum, count)| *sum += count);
        }
        let classes = labels.iter().enumerate().map(|(class, label)| {
            let (found, rows) = (confusion[class][class], confusion[class].iter().sum());
            ClassFigures {
                label: label.clone(),
                rows,
                precision: ratio(found, predicted[class]),
                recall: ratio(found, rows),
                f1: ratio(2 * found, rows + predicted[class]),
            }
        });
        let bins = self.calibration.iter().filter(|sums| sums.rows > 0);
        let gaps = bins
            .clone()
            .map(|sums| (sums.confidence - sums.accuracy).abs());
        let means = bins.map(|sums| CalibrationBin {
            rows: sums.rows,
            confidence: sums.confidence / sums.rows as f64,
            accuracy: sums.accuracy / sums.rows as f64,
        });
        let answers = confusion.iter().enumerate().flat_map(|(truth, counts)| {
            let cells = counts.iter().enumerate();
            cells.flat_map(move |(guess, &rows)| std::iter::repeat_n((truth, guess, 1.0), rows))
        });
        let errors = rows - right;
        Ok(Evaluation {
            rows,
            errors,
            accuracy: right as f64 / rows as f64,
            accuracy_interval: [1.0 - upper_rate(errors, rows)?, upper_rate(right, rows)?],
            baseline: Baseline::new(answers, labels.len()),
            log_loss: self.loss / rows as f64,
            calibration_error: gaps.sum::<f64>() / rows as f64,
            classes: classes.collect(),
            calibration: means.collect(),
            margins: self.margins.to_vec(),
            confusion,
            training_rows: None,
            discreet_warnings: Vec::new(),
            warnings: Vec::new(),
        })
    }
}

pub(crate) fn log_loss(probability: f32) -> f64 {
    -f64::from(probability).max(LEAST_PROBABILITY).ln()
}

fn bin(share: f64, bins: usize) -> usize {
    ((share * bins as f64) as usize).min(bins - 1)
}

fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn upper_rate(events: usize, rows: usize) -> Result<f64> {
    let inputs = HoldOut {
        errors: events as u64,
        samples: rows as u64,
        delta: INTERVAL_DELTA / 2.0,
    };
    Ok(inputs.bound()?.total().min(1.0))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::array;

    use super::*;

    #[test]
    fn figures_match_those_worked_by_hand() {
        let probabilities = array![
            [0.85, 0.10, 0.05],
            [0.85, 0.10, 0.05],
            [0.25, 0.75, 0.00],
            [0.45, 0.45, 0.10],
        ];
        let mut tally = Tally::new(3);
        tally.add(probabilities.view(), &[0, 1, 1, 1]);
        let figures = tally.finish(&["a", "b", "c"].map(String::from)).unwrap();

        assert_eq!(figures.confusion, [[1, 0, 0], [2, 1, 0], [0, 0, 0]]);
        assert_eq!((figures.errors, figures.accuracy), (2, 0.5));
        let log_loss = -(0.85_f64 * 0.10 * 0.75 * 0.45).ln() / 4.0;
        assert_abs_diff_eq!(figures.log_loss, log_loss, epsilon = 1e-6);
        let gaps = (2.0 * 0.35 + 0.25 + 0.45) / 4.0;
        assert_abs_diff_eq!(figures.calibration_error, gaps, epsilon = 1e-6);
        // The lower end solves 1 - (1-p)^4 - 4p(1-p)^3 = 0.025.
        assert_abs_diff_eq!(figures.accuracy_interval[0], 0.067586, epsilon = 1e-6);
        assert_abs_diff_eq!(figures.accuracy_interval[1], 0.932414, epsilon = 1e-6);
        let [a, _, c] = &figures.classes[..] else {
            panic!("three classes")
        };
        assert_eq!(
            (a.precision, a.recall, a.f1),
            (Some(1.0 / 3.0), Some(1.0), Some(0.5))
        );
        assert_eq!((c.precision, c.recall, c.f1), (None, None, None));
        let filled = (0..20).filter(|&bin| figures.margins[bin] == 1);
        assert_eq!(Vec::from_iter(filled), [2, 9, 15, 17]);
    }
}
