//! A model's figures on labelled rows, and the reasons to doubt them.

use genboost_boost::Task;
use genboost_boost::error::{expect_count, require};

use super::evaluation::Evaluation;
use super::figures::Figures;
use super::giveaways::giveaways;
use super::independence::finding;
use super::residuals::{NumberEvaluation, distance};
use super::slices::{Errors, Slice};
use super::tally::Tally;
use crate::dataset::Dataset;
use crate::draws::Draws;
use crate::encode::{Encoded, UnknownCategories};
use crate::error::{Error, Result};
use crate::model::Model;

/// The rows scored at a time.
const PIECE_ROWS: usize = 8192;

impl Model {
    /// Scores rows that have the model's classes.
    pub fn evaluate(&self, dataset: &Dataset) -> Result<Evaluation> {
        dataset.target.labels()?;
        self.figures(dataset)?.try_into()
    }

    /// Scores rows by their number, for a model of one output.
    pub fn evaluate_numbers(&self, dataset: &Dataset) -> Result<NumberEvaluation> {
        self.figures(dataset)?.try_into()
    }

    /// Whichever of those two suits the model. Rows of groups that it was trained on get no intervals.
    pub fn figures(&self, dataset: &Dataset) -> Result<Figures> {
        let (rows, draws) = (self.labelled(dataset)?, dataset.draws());
        let (mut figures, errors) = self.scored(&rows, dataset, &draws)?;
        let overlap = self.overlap(&rows, dataset, true)?;
        let periods = dataset.times.as_ref().map(|times| errors.by_period(times));
        figures.describe_rows(
            dataset.groups.as_ref().map(|_| draws.count()),
            periods.transpose()?.unwrap_or_default(),
            overlap.seen.as_ref().ok().copied(),
        );
        let of_figures = match &figures {
            Figures::Classes(all) => {
                let has_threshold = self.threshold().is_some();
                (all.baseline).doubts(self.names(), "rows", all.roc_auc, has_threshold)
            }
            Figures::Numbers(all) => Vec::from_iter(all.misses.doubt("rows")),
        };
        if !overlap.allows_intervals() {
            figures.withhold_intervals();
        }
        let mut doubts = Vec::new();
        for fault in &overlap.faults {
            let effect = match fault {
                Error::NoGroups(_) => " to get intervals",
                Error::TrainingGroups(_) => ", so these figures flatter it, and get no intervals",
                _ => ", so these figures flatter it",
            };
            doubts.push(finding(fault) + effect);
        }
        doubts.extend(self.doubts_of_design(dataset));
        doubts.extend(self.header.repeated_id.iter().map(ToString::to_string));
        doubts.extend(of_figures);
        doubts.extend(giveaways(&rows, dataset, &overlap.fingerprints));
        doubts
            .iter()
            .rev()
            .for_each(|doubt| figures.warn_first(doubt));
        if let Some(unknown) = UnknownCategories::of(&self.encoder, &dataset.features)? {
            figures.warn_first(unknown);
        }
        Ok(figures)
    }

    /// The parts of the rows, by the values of one of these `columns`, on which the model does worst.
    /// Being the worst of many, they will look better on other rows.
    pub fn worst_slices(&self, dataset: &Dataset, columns: &[&str]) -> Result<Vec<Slice>> {
        let (rows, draws) = (self.labelled(dataset)?, dataset.draws());
        let errors = Errors {
            of_row: self.errors_of(&rows, dataset)?,
            are_classes: matches!(self.task(), Task::Classes(_)),
            draws: &draws,
        };
        let mut slices = errors.worst_slices(&rows, columns)?;
        if !self.overlap(&rows, dataset, true)?.allows_intervals() {
            slices.iter_mut().for_each(|slice| slice.interval = None);
        }
        Ok(slices)
    }

    fn scored<'d>(
        &self,
        rows: &Encoded,
        dataset: &Dataset,
        draws: &'d Draws,
    ) -> Result<(Figures, Errors<'d>)> {
        let errors = |of_row, are_classes| Errors {
            of_row,
            are_classes,
            draws,
        };
        let Ok(labels) = dataset.target.labels() else {
            self.check_one_output("1 to be evaluated")?;
            let answers =
                Vec::from_iter(dataset.numbers.iter().copied().zip(self.numbers_of(rows)?));
            let misses = answers.iter().map(|&(truth, found)| distance(truth, found));
            let errors = errors(misses.collect(), false);
            return Ok((
                Figures::Numbers(NumberEvaluation::new(answers, draws)),
                errors,
            ));
        };
        let decision = self.decision();
        let mut tally = Tally::new(self.names(), &decision);
        let all = Vec::from_iter(0..rows.rows());
        for (piece, labels) in all.chunks(PIECE_ROWS).zip(labels.chunks(PIECE_ROWS)) {
            tally.add(self.probabilities_of(rows, piece)?.view(), labels);
        }
        Ok((
            Figures::Classes(tally.finish(draws)?),
            errors(tally.errors(), true),
        ))
    }

    /// For each row, 1 if its class is wrong and else 0, or the largest miss among its numbers.
    pub(super) fn errors_of(&self, rows: &Encoded, dataset: &Dataset) -> Result<Vec<f64>> {
        let Ok(labels) = dataset.target.labels() else {
            let misses = (self.numbers_of(rows)? - &dataset.numbers).abs();
            let largest = misses
                .outer_iter()
                .map(|row| row.fold(0.0, |most, miss| miss.max(most)));
            return Ok(largest.map(|miss: f64| miss.min(f64::MAX)).collect());
        };
        let mut errors = Vec::new();
        for piece in Vec::from_iter(0..rows.rows()).chunks(PIECE_ROWS) {
            let classes = self.decide(self.probabilities_of(rows, piece)?.view());
            errors.extend(
                (piece.iter().zip(classes)).map(|(&row, class)| f64::from(labels[row] != class)),
            );
        }
        Ok(errors)
    }

    /// Warnings if its own fit found it no better than a guess, blind to a class, short of the
    /// wanted precision, or flattered by a repeated id.
    pub fn doubts(&self) -> Vec<String> {
        let header = &self.header;
        let rows = match header.validation {
            Some(_) => "held-out rows",
            None => "of the training rows",
        };
        let (names, threshold) = (self.names(), self.threshold());
        let of_classes = header.baseline.iter();
        (of_classes
            .flat_map(|baseline| baseline.doubts(names, rows, header.roc_auc, threshold.is_some())))
        .chain(header.misses.iter().filter_map(|misses| misses.doubt(rows)))
        .chain(threshold.and_then(|threshold| threshold.doubt(names)))
        .chain(header.repeated_id.iter().map(ToString::to_string))
        .collect()
    }

    pub(crate) fn check_one_output(&self, rule: &'static str) -> Result<()> {
        let outputs = self.task().outputs();
        Ok(require(outputs == 1, "outputs", outputs, rule)?)
    }

    /// The encoded rows, if their target has the model's classes or outputs.
    pub(crate) fn labelled(&self, dataset: &Dataset) -> Result<Encoded> {
        match (self.task(), dataset.target.task()) {
            (Task::Classes(own), Task::Classes(got)) => expect_count("classes", own, got)?,
            (Task::Numbers(own), Task::Numbers(got)) => expect_count("outputs", own, got)?,
            (Task::Classes(_), _) => return Err(genboost_boost::Error::NotClasses.into()),
            (Task::Numbers(_), _) => return Err(Error::NotNumbers),
        }
        dataset.check_names(self.names())?;
        Encoded::new(&self.encoder, &dataset.features)
    }
}
