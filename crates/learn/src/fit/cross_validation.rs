//! Cross-validation: a whole fit for each fold, judged by the rows that it left out.

use std::time::Instant;

use genboost_boost::Task;
use genboost_boost::error::require;
use ndarray::Array2;
use serde::Serialize;

use super::estimator::{Estimator, Validation};
use crate::assess::{Baseline, Evaluation, Figure, Measure, Misses, OperatingPoint};
use crate::dataset::Dataset;
use crate::decide::{Questions, usual_positive};
use crate::encode::UnknownCategories;
use crate::error::{Error, Result};
use crate::loss;
use crate::monitor::Monitor;
use crate::repeated_id::RepeatedId;
use crate::select::cannot_split;

/// How an [`Estimator`] does on rows that played no part in its fit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossValidation {
    /// In the order of any times.
    pub folds: Vec<FoldSummary>,
    /// The main one first.
    pub measures: Vec<FoldFigures>,
    /// The class that ROC AUC and average precision are for. Without one they are means over the classes.
    pub positive: Option<usize>,
    /// The column whose groups no fold parted.
    pub group_column: Option<String>,
    /// The column by which each fold held out later rows than it trained on.
    pub time_column: Option<String>,
    /// A column that should perhaps have been given as the groups.
    pub repeated_id: Option<RepeatedId>,
    /// What looked wrong in the first fold's fit, and any reasons to doubt the figures.
    pub warnings: Vec<String>,
    /// Each row's prediction by the model that left it out.
    #[serde(skip)]
    pub out_of_fold: OutOfFold,
}

/// One fold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FoldSummary {
    /// The rows that its fit was given.
    pub training_rows: usize,
    /// Those that judged it.
    pub held_out_rows: usize,
    /// If its model has a threshold, what that did on those rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<OperatingPoint>,
}

/// One measure in each fold. Folds share training rows, so their spread gives no interval.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FoldFigures {
    /// Which measure.
    pub measure: Measure,
    /// `None` where a fold's rows do not allow it.
    pub folds: Vec<Option<f64>>,
    /// The mean over the folds.
    pub mean: f64,
    /// Their standard deviation, if there are two or more.
    pub deviation: Option<f64>,
    /// The mean of their baselines.
    pub baseline: f64,
}

/// An answer for each row of a dataset. What does not apply to the task is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OutOfFold {
    /// The fold that held the row out, counted from 0. None did for the earliest rows, for the only
    /// row of a class, or with times for most later rows of old groups, and their answers mean nothing.
    pub folds: Vec<Option<usize>>,
    /// The predicted class.
    pub classes: Vec<usize>,
    /// Rows by classes.
    pub probabilities: Array2<f32>,
    /// The predicted number.
    pub numbers: Vec<f64>,
}

impl Estimator {
    /// Fits once for each of so many `folds`, within one time limit for them all. Folds keep the
    /// shares of the classes, and any groups whole. With times, the rows are cut into one more period
    /// than that, and each but the first is predicted from those before it.
    pub fn cross_validate(
        mut self,
        dataset: &Dataset,
        folds: usize,
        monitor: &mut dyn Monitor,
    ) -> Result<CrossValidation> {
        let deadline = (self.time_limit).and_then(|limit| Instant::now().checked_add(limit));
        require(
            (2..=dataset.rows()).contains(&folds),
            "folds",
            folds,
            "from 2 to the number of rows",
        )?;
        let is_own = self.resume.is_none() && !matches!(self.validation, Validation::Rows(_));
        require(
            is_own,
            "a fold's fit",
            "given a checkpoint or validation rows",
            "left to itself",
        )?;
        let (splitter, task) = (dataset.splitter()?, dataset.target.task());
        let periods = folds + usize::from(splitter.times.is_some());
        let strata = loss::strata(&dataset.target, dataset.numbers.view());
        let splits = splitter.folds(&strata, folds, 1.0 / periods as f64, self.options.seed);
        match splits.len() {
            0 => return Err(cannot_split(&splitter)),
            possible if possible < folds => {
                return Err(Error::TooFewFolds {
                    wanted: folds,
                    possible,
                });
            }
            _ => {}
        }
        let (classes, outputs) = match task {
            Task::Classes(classes) => (classes, 0),
            Task::Numbers(outputs) => (0, outputs),
        };
        require(outputs <= 1, "outputs", outputs, "1 to be evaluated")?;
        // The rarer class may be another in each fold.
        let usual = || usual_positive(&dataset.names, &loss::constant_scores(&dataset.target));
        self.positive = self.positive.or_else(usual);

        let mut all = CrossValidation {
            folds: Vec::new(),
            measures: Vec::new(),
            positive: self.positive,
            group_column: dataset.groups.as_ref().map(|groups| groups.column.clone()),
            time_column: dataset.times.as_ref().map(|times| times.column.clone()),
            repeated_id: None,
            warnings: Vec::new(),
            out_of_fold: OutOfFold {
                folds: vec![None; dataset.rows()],
                classes: vec![0; dataset.rows() * classes.min(1)],
                probabilities: Array2::zeros((dataset.rows(), classes)),
                numbers: vec![0.0; dataset.rows() * outputs],
            },
        };
        let (mut figures, mut cut_short, mut lacking) = (Vec::new(), 0, 0);
        for (number, fold) in splits.iter().enumerate() {
            monitor.fold_started(number, folds);
            let left = deadline.map(|end| end.saturating_duration_since(Instant::now()));
            self.time_limit = left.map(|left| left.div_f64((folds - number) as f64));
            let mut fitting = (self.clone().start(dataset.select(&fold.train)?)).map_err(
                |error| match error {
                    Error::CannotSplit(_) => {
                        Error::CannotSplit("a fold leaves its own fit too few groups or times")
                    }
                    error => error,
                },
            )?;
            if number == 0 {
                all.warnings = fitting.warnings().to_vec();
            }
            while fitting.step(monitor)? {}
            let (model, held_out) = (fitting.finish()?, dataset.select(&fold.held_out)?);
            cut_short += usize::from(model.header.cut_short);
            all.repeated_id = all.repeated_id.or(model.header.repeated_id.clone());
            let doubt = model
                .threshold()
                .and_then(|threshold| threshold.doubt(model.names()));
            all.warnings
                .extend(doubt.map(|doubt| format!("in fold {}: {doubt}", number + 1)));
            let own = model.figures(&held_out)?;
            figures.push(own.measures());
            let evaluation = Evaluation::try_from(own).ok();
            lacking += usize::from(
                (evaluation.iter().flat_map(|own| &own.classes)).any(|class| class.rows == 0),
            );
            let in_use = evaluation.and_then(|own| own.ranking?.in_use);
            all.folds.push(FoldSummary {
                training_rows: fold.train.len(),
                held_out_rows: fold.held_out.len(),
                threshold: model.threshold().and(in_use),
            });

            let answerer = model.answerer(&Questions::default())?;
            let answers = answerer.answer(&held_out.features, &mut UnknownCategories::default())?;
            let whole = &mut all.out_of_fold;
            for (place, &row) in fold.held_out.iter().enumerate() {
                whole.folds[row] = Some(number);
                (whole.probabilities.row_mut(row)).assign(&answers.probabilities.row(place));
                match task {
                    Task::Classes(_) => whole.classes[row] = answers.classes[place],
                    Task::Numbers(_) => whole.numbers[row] = answers.numbers[[place, 0]],
                }
            }
        }
        all.warnings
            .extend(all.repeated_id.iter().map(ToString::to_string));
        all.warnings.extend(
            (cut_short > 0)
                .then(|| format!("the time limit ended {cut_short} of the {folds} fits early")),
        );
        all.warnings.extend((lacking > 0).then(|| {
            format!(
                "{lacking} of the {folds} folds hold out no row of some class, so their balanced accuracy is over the others, and they may have no ROC AUC or average precision"
            )
        }));
        if self.threshold.is_none() {
            all.warnings.extend(all.out_of_fold.doubts(dataset));
        }
        all.measures = summarise(&figures);
        Ok(all)
    }
}

impl OutOfFold {
    /// Warnings if they are no better than a guess, or blind to a class.
    fn doubts(&self, dataset: &Dataset) -> Vec<String> {
        let rows = Vec::from_iter((0..self.folds.len()).filter(|&row| self.folds[row].is_some()));
        let (draws, names) = (dataset.draws().select(&rows), &dataset.names);
        let Ok(labels) = dataset.target.labels() else {
            let answers = rows
                .iter()
                .map(|&row| (dataset.numbers[[row, 0]], self.numbers[row], 1.0));
            return Vec::from_iter(
                Misses::of_draws(&Vec::from_iter(answers), &draws).doubt("held-out rows"),
            );
        };
        let answers = rows
            .iter()
            .map(|&row| (labels[row], self.classes[row], 1.0));
        Baseline::of_draws(answers, names.len(), &draws).doubts(names, "held-out rows", None, false)
    }
}

fn summarise(folds: &[Vec<(Measure, Figure)>]) -> Vec<FoldFigures> {
    let fullest = folds.iter().max_by_key(|measures| measures.len());
    let of_measure = |&(measure, _): &(Measure, Figure)| {
        let own = |measures: &Vec<(Measure, Figure)>| {
            Some(measures.iter().find(|own| own.0 == measure)?.1)
        };
        let figures = Vec::from_iter(folds.iter().filter_map(own));
        let count = figures.len() as f64;
        let mean: f64 = figures.iter().map(|figure| figure.value / count).sum();
        let gaps = figures.iter().map(|figure| figure.value - mean);
        FoldFigures {
            measure,
            folds: folds.iter().map(|fold| Some(own(fold)?.value)).collect(),
            mean,
            deviation: (figures.len() > 1)
                .then(|| gaps.fold(0.0, f64::hypot) / (count - 1.0).sqrt()),
            baseline: figures.iter().map(|figure| figure.baseline / count).sum(),
        }
    };
    fullest.into_iter().flatten().map(of_measure).collect()
}
