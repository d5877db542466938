//! A fitted model, and how it reads the user's rows.

use std::path::Path;

use genboost_boost::best_class;
use genboost_data::{ImageShape, Rendering};
use genboost_learn::{
    self as learn, Certified, Dataset, Evaluation, Features, Importance, NumberEvaluation,
    UnknownCategories,
};
use ndarray::Array2;

use crate::compute::Compute;
use crate::data::Data;
use crate::error::Result;
use crate::reading::Reading;
use crate::table::{ReadOptions, Schema, Warning};
use crate::upgrade::Past;

/// A model that reads rows as the user has them, and answers with their labels or numbers.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) reading: Reading,
    pub(crate) fitted: learn::Model,
    pub(crate) past: Option<Past>,
    pub(crate) format: u64,
}

/// The answers for some rows, in their order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predictions<'a> {
    /// Each row's likeliest class, spelled as in the training rows.
    pub labels: Vec<&'a str>,
    /// A column for each of [`Model::classes`].
    pub probabilities: Array2<f32>,
    /// Each row's number, from a model of numbers. It has neither labels nor probabilities.
    pub numbers: Vec<f64>,
    /// What was odd about the rows, such as categories that training never saw.
    pub warnings: Vec<String>,
}

impl Model {
    /// Predicts with another engine, device or number of threads. A loaded model starts on all
    /// the CPU's cores, and a fitted one where it was fitted.
    pub fn compute(mut self, compute: &Compute) -> Result<Self> {
        self.fitted = self.fitted.on_cpu(compute.thread_count());
        if compute.uses_torch()? {
            let engine = compute.engine(self.image_shape().is_some())?;
            self.fitted = self.fitted.with_evaluator(engine);
        }
        Ok(self)
    }

    /// The classes, spelled as in the training rows, in an order that depends on them alone.
    /// A model of numbers has none.
    pub fn classes(&self) -> &[String] {
        self.reading.classes()
    }

    /// The types of a table's columns, with which a file can be streamed. `None` for images.
    pub fn schema(&self) -> Option<&Schema> {
        match &self.reading {
            Reading::Table(schema) => Some(schema),
            Reading::Images(_) => None,
        }
    }

    /// The shape to which images are brought. `None` for a table.
    pub fn image_shape(&self) -> Option<ImageShape> {
        match &self.reading {
            Reading::Table(_) => None,
            Reading::Images(pictures) => Some(pictures.shape),
        }
    }

    /// How image files become pictures, for [`chunks_with`](genboost_data::ImageFiles::chunks_with).
    /// `None` for a table.
    pub fn image_rendering(&self) -> Option<Rendering> {
        match &self.reading {
            Reading::Table(_) => None,
            Reading::Images(pictures) => Some(pictures.rendering),
        }
    }

    /// The model of typed columns or pixels, with its summary and its learning curve.
    pub fn fitted(&self) -> &learn::Model {
        &self.fitted
    }

    /// As [`Data::read`], but the model's own columns settle what a file leaves open, such as
    /// whether it has a header.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Data> {
        self.reading.read(path.as_ref(), options)
    }

    /// Answers for every row. Columns match by name, and the target need not be there.
    pub fn predict(&self, data: &Data) -> Result<Predictions<'_>> {
        let (features, warnings) = self.reading.features(data)?;
        let mut unknown = UnknownCategories::default();
        let mut predictions = self.predict_counting(&features, &mut unknown)?;
        predictions.warnings = in_words(&warnings)
            .chain(unknown.any().map(|unknown| unknown.to_string()))
            .collect();
        Ok(predictions)
    }

    /// Answers for rows that are already typed, such as a chunk of [`Schema::stream`].
    pub fn predict_features(&self, features: &Features) -> Result<Predictions<'_>> {
        self.predict_counting(features, &mut UnknownCategories::default())
    }

    /// The same, and adds to `unknown` the categories that the model does not hold.
    pub fn predict_counting(
        &self,
        features: &Features,
        unknown: &mut UnknownCategories,
    ) -> Result<Predictions<'_>> {
        if self.classes().is_empty() {
            let numbers = self.fitted.predict_numbers_counting(features, unknown)?;
            return Ok(Predictions {
                labels: Vec::new(),
                probabilities: Array2::zeros((numbers.nrows(), 0)),
                numbers: numbers.into_iter().collect(),
                warnings: Vec::new(),
            });
        }
        let probabilities = self.fitted.predict_counting(features, unknown)?;
        let classes = probabilities.outer_iter().map(best_class);
        Ok(Predictions {
            labels: classes.map(|class| &*self.classes()[class]).collect(),
            probabilities,
            numbers: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Each row's features `φ_t(x)` in the model's [network](learn::Model::network), after `round`
    /// or else after the one with which it predicts.
    pub fn embed(&self, data: &Data, round: Option<usize>) -> Result<Array2<f32>> {
        Ok(self.fitted.embed(&self.reading.features(data)?.0, round)?)
    }

    /// Scores a model of classes on the rows that have a label.
    pub fn evaluate(&self, data: &Data) -> Result<Evaluation> {
        let (dataset, odd) = self.dataset(data)?;
        let mut figures = self.fitted.evaluate(&dataset)?;
        put_first(&odd, &mut figures.warnings, &mut figures.discreet_warnings);
        Ok(figures)
    }

    /// The same for a model of numbers.
    pub fn evaluate_numbers(&self, data: &Data) -> Result<NumberEvaluation> {
        let (dataset, odd) = self.dataset(data)?;
        let mut figures = self.fitted.evaluate_numbers(&dataset)?;
        put_first(&odd, &mut figures.warnings, &mut figures.discreet_warnings);
        Ok(figures)
    }

    /// What is lost when each column in turn is shuffled, in a sample of the labelled rows.
    pub fn importance(&self, data: &Data) -> Result<Importance> {
        // Images have no columns, so there is no reason to read them.
        if self.schema().is_none() {
            return Ok(Importance::default());
        }
        Ok(self.fitted.importance(&self.dataset(data)?.0)?)
    }

    /// Bounds the error rate. The chance that the bound is false is at most `delta`. Rows that
    /// equal training rows more often than chance explains are refused.
    pub fn certify(&self, data: &Data, delta: f64) -> Result<Certified> {
        self.certificate(data, |rows| self.fitted.certify(rows, delta))
    }

    /// As [`Model::certify`], for rows that the caller knows to be drawn apart from the training rows.
    pub fn certify_assuming_independent(&self, data: &Data, delta: f64) -> Result<Certified> {
        self.certificate(data, |rows| {
            self.fitted.certify_assuming_independent(rows, delta)
        })
    }

    /// As [`Model::certify`] for numbers: bounds the share of rows that it misses by more than
    /// `tolerance`, which must have been chosen without these rows.
    pub fn certify_within(&self, data: &Data, tolerance: f64, delta: f64) -> Result<Certified> {
        self.certificate(data, |rows| {
            self.fitted.certify_within(rows, tolerance, delta)
        })
    }

    /// The same, for rows that the caller knows to be drawn apart from the training rows.
    pub fn certify_within_assuming_independent(
        &self,
        data: &Data,
        tolerance: f64,
        delta: f64,
    ) -> Result<Certified> {
        self.certificate(data, |rows| {
            (self.fitted).certify_within_assuming_independent(rows, tolerance, delta)
        })
    }

    fn certificate(
        &self,
        data: &Data,
        certify: impl Fn(&Dataset) -> learn::Result<Certified>,
    ) -> Result<Certified> {
        let (dataset, warnings) = self.dataset(data)?;
        let mut certified = certify(&dataset)?;
        certified.warnings.splice(..0, in_words(&warnings));
        certified.weight_column = self.schema().and_then(Schema::weight).map(str::to_owned);
        Ok(certified)
    }

    pub(crate) fn dataset(&self, data: &Data) -> Result<(Dataset, Vec<Warning>)> {
        self.reading.dataset(self.reading.labelled(data)?)
    }
}

fn in_words(warnings: &[Warning]) -> impl Iterator<Item = String> {
    warnings.iter().map(Warning::to_string)
}

/// Puts what was `odd` in reading the rows before an evaluation's own warnings.
fn put_first(odd: &[Warning], warnings: &mut Vec<String>, discreet: &mut Vec<String>) {
    discreet.splice(..0, odd.iter().map(|warning| format!("{warning:#}")));
    warnings.splice(..0, in_words(odd));
}
