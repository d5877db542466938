//! The sums behind an [`Evaluation`]. Rows are tallied as they pass, and a few numbers of each are kept.

use genboost_boost::error::{expect_count, require};
use genboost_boost::{Task, best_class};
use ndarray::{ArrayView1, ArrayView2};

use super::baseline::Baseline;
use super::evaluation::{ClassFigures, Evaluation};
use super::interval::{self, Figure, Share};
use super::ranking::{CalibrationBin, Ranked};
use crate::decide::Decision;
use crate::draws::Draws;
use crate::error::Result;

const CALIBRATION_BINS: usize = 10;
const MARGIN_BINS: usize = 20;
/// A probability of 0 for the true class would make the log loss infinite.
const LEAST_PROBABILITY: f64 = 1e-15;
/// Ranking a class keeps a probability for each row.
const MOST_RANKED_CLASSES: usize = 100;

pub(super) struct Tally<'a> {
    names: &'a [String],
    decision: &'a Decision,
    labels: Vec<usize>,
    predicted: Vec<usize>,
    /// Half of each row's squared errors, which is at most 1.
    squares: Vec<f64>,
    /// Each class that is ranked, with each row's probability of it.
    ranked: Vec<(usize, Vec<f32>)>,
    loss: f64,
    /// These hold sums, not yet means.
    calibration: [CalibrationBin; CALIBRATION_BINS],
    margins: [usize; MARGIN_BINS],
}

impl Evaluation {
    /// The figures of any classifier, from its `probabilities`, rows by classes. It may have a
    /// class of interest, which is called `positive`, and the rows may come in `groups`.
    pub fn new(
        probabilities: ArrayView2<f32>,
        labels: &[usize],
        names: &[String],
        positive: Option<usize>,
        groups: Option<&[usize]>,
    ) -> Result<Self> {
        Task::Classes(names.len()).check()?;
        expect_count("classes", names.len(), probabilities.ncols())?;
        expect_count("labels", probabilities.nrows(), labels.len())?;
        require(!labels.is_empty(), "rows", 0, "at least 1")?;
        for &class in labels.iter().chain(&positive) {
            require(class < names.len(), "a class", class, "below their number")?;
        }
        for value in probabilities {
            let is_valid = (0.0..=1.0).contains(value);
            require(is_valid, "a probability", value, "from 0 to 1")?;
        }
        let decision = Decision {
            positive,
            threshold: None,
        };
        let mut tally = Tally::new(names, &decision);
        tally.add(probabilities, labels);
        let draws = Draws::new(labels.len(), groups)?;
        Ok(Self {
            groups: groups.map(|_| draws.count()),
            ..tally.finish(&draws)?
        })
    }
}

impl<'a> Tally<'a> {
    pub(super) fn new(names: &'a [String], decision: &'a Decision) -> Self {
        let ranked = match decision.positive {
            Some(class) => class..class + 1,
            None if names.len() <= MOST_RANKED_CLASSES => 0..names.len(),
            None => 0..0,
        };
        Self {
            names,
            decision,
            labels: Vec::new(),
            predicted: Vec::new(),
            squares: Vec::new(),
            ranked: ranked.map(|class| (class, Vec::new())).collect(),
            loss: 0.0,
            calibration: Default::default(),
            margins: Default::default(),
        }
    }

    pub(super) fn add(&mut self, probabilities: ArrayView2<f32>, labels: &[usize]) {
        for (class, so_far) in &mut self.ranked {
            so_far.extend(probabilities.column(*class));
        }
        for (row, &label) in probabilities.outer_iter().zip(labels) {
            self.labels.push(label);
            self.predicted.push(self.decision.class(row));
            self.loss += log_loss(row[label]);
            let square =
                |(class, &p): (usize, &f32)| (f64::from(p) - f64::from(class == label)).powi(2);
            (self.squares).push(row.indexed_iter().map(square).sum::<f64>() / 2.0);
            self.add_confidence(row, label);
        }
    }

    /// Calibration and margins are of the likeliest class, whatever the threshold.
    fn add_confidence(&mut self, row: ArrayView1<f32>, label: usize) {
        let likeliest = best_class(row);
        let (right, confidence) = (likeliest == label, f64::from(row[likeliest]));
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

    fn answers(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (self.labels.iter().copied()).zip(self.predicted.iter().copied())
    }

    /// For each row, 1 if it is wrong and else 0.
    pub(super) fn errors(&self) -> Vec<f64> {
        (self.answers().map(|(truth, guess)| (truth != guess).into())).collect()
    }

    /// The figures, of at least one row.
    pub(super) fn finish(&self, draws: &Draws) -> Result<Evaluation> {
        let (rows, count) = (self.labels.len(), self.names.len());
        let mut confusion = Vec::from_iter((0..count).map(|_| vec![0; count]));
        let (mut sizes, mut predicted) = (vec![0; count], vec![0; count]);
        for (truth, guess) in self.answers() {
            confusion[truth][guess] += 1;
            sizes[truth] += 1;
            predicted[guess] += 1;
        }
        let classes = self.names.iter().enumerate().map(|(class, label)| {
            let (found, rows) = (confusion[class][class], sizes[class]);
            ClassFigures {
                label: label.clone(),
                rows,
                precision: ratio(found, predicted[class]),
                recall: ratio(found, rows),
                f1: ratio(2 * found, rows + predicted[class]),
            }
        });
        let classes = Vec::from_iter(classes);
        let present = sizes.iter().filter(|&&size| size > 0);
        let shares = present.map(|&size| size as f64 / rows as f64);
        let gaps = (self.calibration.iter()).map(|sums| (sums.confidence - sums.accuracy).abs());
        let right: usize = (0..count).map(|class| confusion[class][class]).sum();
        let [low, high] = interval::of_rate(&self.errors(), draws)?;
        let weighted = self.answers().map(|(truth, guess)| (truth, guess, 1.0));
        let mut figures = Evaluation {
            rows,
            groups: None,
            errors: rows - right,
            accuracy: right as f64 / rows as f64,
            accuracy_interval: [1.0 - high, 1.0 - low],
            baseline: Baseline::of_draws(weighted, count, draws),
            balanced_accuracy: self.balanced_accuracy(&classes, draws),
            roc_auc: None,
            average_precision: None,
            brier_score: self.brier_score(shares.clone(), draws),
            log_loss: self.loss / rows as f64,
            baseline_log_loss: shares.map(|share| share * share.recip().ln()).sum(),
            calibration_error: gaps.sum::<f64>() / rows as f64,
            classes,
            calibration: (self.calibration.iter().filter_map(CalibrationBin::means)).collect(),
            margins: self.margins.to_vec(),
            confusion,
            ranking: None,
            periods: Vec::new(),
            training_rows: None,
            discreet_warnings: Vec::new(),
            warnings: Vec::new(),
        };
        self.rank(&mut figures, draws);
        Ok(figures)
    }

    fn rank(&self, figures: &mut Evaluation, draws: &Draws) {
        let mut count = 0.0;
        // One class at a time, as each takes some words for every row.
        let shares = self.ranked.iter().filter_map(|&(class, ref column)| {
            let ranked = Ranked::new(column, &self.labels, class)?;
            if self.decision.positive == Some(class) {
                let in_use = self.decision.threshold_of(class, self.names.len());
                figures.ranking = Some(ranked.ranking(class, in_use));
            }
            count += 1.0;
            Some((ranked.area(draws), ranked.average_precision(draws)))
        });
        let sums = shares.reduce(|sums, own| (sums.0.plus(own.0), sums.1.plus(own.1)));
        let mean = |sum: Share| sum.over(count).figure(draws);
        (figures.roc_auc, figures.average_precision) =
            sums.map(|sums| (mean(sums.0), mean(sums.1))).unzip();
    }

    fn balanced_accuracy(&self, classes: &[ClassFigures], draws: &Draws) -> Figure {
        let recalls = classes.iter().filter_map(|class| class.recall);
        let present = recalls.clone().count() as f64;
        let influence = |(truth, guess): (usize, usize)| {
            let ClassFigures { rows, recall, .. } = classes[truth];
            (f64::from(truth == guess) - recall.unwrap_or(0.0)) / rows as f64 / present
        };
        let mut pairs = Vec::from_iter(self.labels.iter().zip(draws.ids()));
        pairs.sort_unstable();
        pairs.dedup();
        let steps = (pairs.chunk_by(|a, b| a.0 == b.0)).map(|of_class| 1.0 / of_class.len() as f64);
        let share = Share {
            value: recalls.sum::<f64>() / present,
            influences: self.answers().map(influence).collect(),
            step: steps.fold(0.0, f64::hypot) / present,
            baseline: 1.0 / present,
        };
        share.figure(draws)
    }

    /// Its baseline answers the classes' `shares`.
    fn brier_score(&self, shares: impl Iterator<Item = f64>, draws: &Draws) -> Figure {
        let baseline = shares.map(|share| share * (1.0 - share)).sum::<f64>() / 2.0;
        let half = Share::mean(&self.squares, baseline, draws);
        let scale = if self.names.len() == 2 { 1.0 } else { 2.0 };
        Figure {
            value: scale * half.value,
            interval: Some(half.interval(draws).map(|end| scale * end)),
            baseline: scale * baseline,
        }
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
        let names = ["a", "b", "c"].map(String::from);
        let figures =
            Evaluation::new(probabilities.view(), &[0, 1, 1, 1], &names, None, None).unwrap();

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
