//! A model's figures on labelled rows, and the reasons to doubt them.

use genboost_boost::error::expect_count;

use super::evaluation::{Evaluation, Tally};
use super::giveaways::giveaways;
use super::matches::Matches;
use crate::dataset::Dataset;
use crate::encode::{Encoded, UnknownCategories};
use crate::error::Result;
use crate::model::Model;

/// The rows scored at a time.
const PIECE_ROWS: usize = 8192;

impl Model {
    /// Scores rows that have the model's classes.
    pub fn evaluate(&self, dataset: &Dataset) -> Result<Evaluation> {
        let (rows, labels) = self.labelled(dataset)?;
        let mut tally = Tally::new(self.names().len());
        let all = Vec::from_iter(0..rows.rows());
        for (piece, labels) in all.chunks(PIECE_ROWS).zip(labels.chunks(PIECE_ROWS)) {
            tally.add(self.responses(&rows, piece)?.view(), labels);
        }
        let figures = tally.finish(self.names())?;
        let fingerprints = self.encoder.fingerprints(dataset)?;
        let matches = (self.trained_on.rows().ok())
            .map(|training| Matches::of(&rows, &fingerprints, &training));
        let leak = matches.as_ref().and_then(|matches| matches.leak);
        let mut doubts =
            Vec::from_iter(leak.map(|leak| format!("{leak}, so these figures flatter it")));
        doubts.extend(figures.baseline.doubts(self.names(), "rows"));
        doubts.extend(giveaways(&rows, &dataset.target, &fingerprints));
        let unknown = UnknownCategories::of(&self.encoder, &dataset.features)?;
        let discreet = unknown.iter().map(|unknown| format!("{unknown:#}"));
        Ok(Evaluation {
            training_rows: matches.map(|matches| matches.seen),
            discreet_warnings: discreet.chain(doubts.clone()).collect(),
            warnings: unknown
                .iter()
                .map(ToString::to_string)
                .chain(doubts)
                .collect(),
            ..figures
        })
    }

    /// Warnings if its own fit found it no better than a guess, or blind to a class.
    pub fn doubts(&self) -> Vec<String> {
        let rows = match self.header.validation {
            Some(_) => "held-out rows",
            None => "of the training rows",
        };
        (self.header.baseline.as_ref())
            .map_or_else(Vec::new, |baseline| baseline.doubts(self.names(), rows))
    }

    /// The encoded rows and their labels, if both they and the model have the same classes.
    pub(super) fn labelled<'d>(&self, dataset: &'d Dataset) -> Result<(Encoded, &'d [usize])> {
        let labels = dataset.target.labels()?;
        self.check_classes()?;
        expect_count(
            "classes",
            self.task().outputs(),
            dataset.target.task().outputs(),
        )?;
        dataset.check_names(self.names())?;
        Ok((Encoded::new(&self.encoder, &dataset.features)?, labels))
    }
}
