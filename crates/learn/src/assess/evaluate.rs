//! A model's figures on labelled rows, and the reasons to doubt them.

use genboost_boost::Task;
use genboost_boost::error::{expect_count, require};

use super::evaluation::{Evaluation, Tally};
use super::giveaways::giveaways;
use super::matches::Matches;
use super::residuals::NumberEvaluation;
use crate::dataset::Dataset;
use crate::encode::{Encoded, UnknownCategories};
use crate::error::{Error, Result};
use crate::model::Model;

/// The rows scored at a time.
const PIECE_ROWS: usize = 8192;

/// What both kinds of evaluation say of the rows.
struct Remarks {
    training_rows: Option<usize>,
    warnings: Vec<String>,
    discreet_warnings: Vec<String>,
}

impl Model {
    /// Scores rows that have the model's classes.
    pub fn evaluate(&self, dataset: &Dataset) -> Result<Evaluation> {
        let (rows, labels) = (self.labelled(dataset)?, dataset.target.labels()?);
        let mut tally = Tally::new(self.names().len());
        let all = Vec::from_iter(0..rows.rows());
        for (piece, labels) in all.chunks(PIECE_ROWS).zip(labels.chunks(PIECE_ROWS)) {
            tally.add(self.probabilities_of(&rows, piece)?.view(), labels);
        }
        let figures = tally.finish(self.names())?;
        let remarks = self.remarks(
            &rows,
            dataset,
            figures.baseline.doubts(self.names(), "rows"),
        )?;
        Ok(Evaluation {
            training_rows: remarks.training_rows,
            warnings: remarks.warnings,
            discreet_warnings: remarks.discreet_warnings,
            ..figures
        })
    }

    /// Scores rows by their number, for a model of one output.
    pub fn evaluate_numbers(&self, dataset: &Dataset) -> Result<NumberEvaluation> {
        let rows = self.labelled(dataset)?;
        let predicted = self.numbers_of(&rows)?;
        require(
            predicted.ncols() == 1,
            "outputs",
            predicted.ncols(),
            "1 to be evaluated",
        )?;
        let figures =
            NumberEvaluation::new(dataset.numbers.iter().copied().zip(predicted).collect());
        let remarks = self.remarks(&rows, dataset, figures.misses.doubt("rows"))?;
        Ok(NumberEvaluation {
            training_rows: remarks.training_rows,
            warnings: remarks.warnings,
            discreet_warnings: remarks.discreet_warnings,
            ..figures
        })
    }

    fn remarks(
        &self,
        rows: &Encoded,
        dataset: &Dataset,
        of_figures: impl IntoIterator<Item = String>,
    ) -> Result<Remarks> {
        let fingerprints = self.encoder.fingerprints(dataset)?;
        let matches = (self.trained_on.rows().ok())
            .map(|training| Matches::of(rows, &fingerprints, &training));
        let leak = matches.as_ref().and_then(|matches| matches.leak);
        let mut doubts =
            Vec::from_iter(leak.map(|leak| format!("{leak}, so these figures flatter it")));
        doubts.extend(of_figures);
        doubts.extend(giveaways(rows, dataset, &fingerprints));
        let unknown = UnknownCategories::of(&self.encoder, &dataset.features)?;
        let discreet = unknown.iter().map(|unknown| format!("{unknown:#}"));
        Ok(Remarks {
            training_rows: matches.map(|matches| matches.seen),
            discreet_warnings: discreet.chain(doubts.clone()).collect(),
            warnings: unknown
                .iter()
                .map(ToString::to_string)
                .chain(doubts)
                .collect(),
        })
    }

    /// Warnings if its own fit found it no better than a guess, or blind to a class.
    pub fn doubts(&self) -> Vec<String> {
        let rows = match self.header.validation {
            Some(_) => "held-out rows",
            None => "of the training rows",
        };
        let of_classes = self.header.baseline.iter();
        (of_classes.flat_map(|baseline| baseline.doubts(self.names(), rows)))
            .chain(
                self.header
                    .misses
                    .iter()
                    .filter_map(|misses| misses.doubt(rows)),
            )
            .collect()
    }

    /// The encoded rows, if their target has the model's classes or outputs.
    pub(super) fn labelled(&self, dataset: &Dataset) -> Result<Encoded> {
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
