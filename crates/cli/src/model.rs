//! A fitted model, and how it reads the user's rows.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use genboost_data::{ImageShape, Rendering};
use genboost_learn::{
    self as learn, Answers, Calibrated, Certified, Dataset, Evaluation, Explanation, Features,
    Figures, Importance, NumberEvaluation, Questions, Terms, ThresholdRule, UnknownCategories,
};
use ndarray::Array2;

use crate::compute::Compute;
use crate::data::Data;
use crate::error::Result;
use crate::reading::Reading;
use crate::table::{ReadOptions, Schema, Table, Warning};
use crate::upgrade::Past;

/// A model that reads rows as the user has them, and answers with their labels or numbers.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) reading: Reading,
    pub(crate) fitted: learn::Model,
    pub(crate) past: Option<Past>,
    pub(crate) format: u64,
    pub(crate) annotation: Option<String>,
}

/// The answers for some rows, in their order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predictions<'a> {
    /// Each row's class, spelled as in the training rows: by the model's threshold, or else the likeliest.
    pub labels: Vec<&'a str>,
    /// A column for each of [`Model::classes`].
    pub probabilities: Array2<f32>,
    /// Each row's number, from a model of numbers. It has neither labels nor probabilities.
    pub numbers: Vec<f64>,
    /// For a [coverage](Questions::coverage), the classes that cannot be ruled out, the likeliest first.
    pub sets: Vec<Vec<&'a str>>,
    /// Or the ends of an interval for the number.
    pub intervals: Vec<[f64; 2]>,
    /// For a [greatest error](Questions::max_error), whether it covers the row. If not, the model abstains.
    pub answered: Vec<bool>,
    /// Any [reasons](Questions::reasons) that were asked for.
    pub explanations: Vec<Explanation>,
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

    /// What the program that fitted it has kept with it, such as the type that its labels had there.
    pub fn annotation(&self) -> Option<&str> {
        self.annotation.as_deref()
    }

    /// Keeps `text` with the model, and in its file. It has no part in any answer.
    pub fn annotate(&mut self, text: impl Into<String>) {
        self.annotation = Some(text.into());
    }

    /// As [`Data::read`], but the model's own columns settle what a file leaves open, such as
    /// whether it has a header.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Data> {
        self.reading.read(path.as_ref(), options)
    }

    /// Names the class of interest, which ROC AUC, thresholds and reasons are for.
    pub fn set_positive(&mut self, class: &str) -> Result<()> {
        Ok(self.fitted.set_positive(self.reading.class(class)?)?)
    }

    /// Answers with that class from this probability on.
    pub fn set_threshold(&mut self, value: f64) -> Result<()> {
        Ok(self.fitted.set_threshold(value)?)
    }

    /// [Sets the threshold](learn::Model::choose_threshold) by a `rule`, on rows that played no part in the fit.
    pub fn choose_threshold(
        &mut self,
        data: &Data,
        rule: ThresholdRule,
        assume_independent: bool,
    ) -> Result<()> {
        let (dataset, _) = self.dataset(data)?;
        Ok((self.fitted).choose_threshold(&dataset, rule, assume_independent)?)
    }

    /// [Calibrates](learn::Model::calibrate) it for sets, intervals and abstention, on such rows.
    pub fn calibrate(&mut self, data: &Data, terms: &Terms) -> Result<Calibrated> {
        let (dataset, warnings) = self.dataset(data)?;
        let mut calibrated = self.fitted.calibrate(&dataset, terms)?;
        calibrated.warnings.splice(..0, in_words(&warnings));
        Ok(calibrated)
    }

    /// Answers for every row. Columns match by name, and the target need not be there.
    pub fn predict(&self, data: &Data) -> Result<Predictions<'_>> {
        self.answer(data, &Questions::default())
    }

    /// The same, with the guarantees and the reasons that `questions` ask for.
    pub fn answer(&self, data: &Data, questions: &Questions) -> Result<Predictions<'_>> {
        let (answers, warnings) = self.answer_by_index(data, questions)?;
        Ok(Predictions {
            warnings,
            ..self.named(answers)
        })
    }

    /// The same, with each class as its place among [`Model::classes`], and the warnings apart.
    pub fn answer_by_index(
        &self,
        data: &Data,
        questions: &Questions,
    ) -> Result<(Answers, Vec<String>)> {
        let answerer = self.fitted.answerer(questions)?;
        let (features, warnings) = self.reading.features(data)?;
        let mut unknown = UnknownCategories::default();
        let mut answers = answerer.answer(&features, &mut unknown)?;
        if let Data::Table(table) = data {
            self.spell_reasons(table, &mut answers.explanations)?;
        }
        let warnings = in_words(&warnings).chain(unknown.any().map(|unknown| unknown.to_string()));
        Ok((answers, warnings.chain(answerer.warnings()).collect()))
    }

    /// Answers for rows that are already typed, such as a chunk of [`Schema::stream`].
    pub fn predict_features(&self, features: &Features) -> Result<Predictions<'_>> {
        let answerer = self.fitted.answerer(&Questions::default())?;
        Ok(self.named(answerer.answer(features, &mut UnknownCategories::default())?))
    }

    /// The same answers, with the classes spelled out.
    pub fn named(&self, answers: Answers) -> Predictions<'_> {
        let names = |classes: &Vec<usize>| {
            Vec::from_iter(
                classes
                    .iter()
                    .filter_map(|&class| Some(&**self.classes().get(class)?)),
            )
        };
        Predictions {
            labels: names(&answers.classes),
            probabilities: answers.probabilities,
            numbers: answers.numbers.into_iter().collect(),
            sets: answers.sets.iter().map(names).collect(),
            intervals: answers.intervals,
            answered: answers.answered,
            explanations: answers.explanations,
            warnings: Vec::new(),
        }
    }

    /// Gives each reason its cell in the `table`, whose rows the `explanations` are of.
    pub fn spell_reasons(&self, table: &Table, explanations: &mut [Explanation]) -> Result<()> {
        let Some(schema) = self.schema().filter(|_| !explanations.is_empty()) else {
            return Ok(());
        };
        let reasons = explanations.iter().flat_map(|row| &row.reasons);
        let cited = HashSet::<_>::from_iter(reasons.map(|reason| &reason.column));
        let names = Vec::from_iter(schema.names().iter().filter(|name| cited.contains(name)));
        let cells =
            HashMap::<_, _>::from_iter(names.iter().copied().zip(schema.cells(table, &names)?));
        for (row, explanation) in explanations.iter_mut().enumerate() {
            for reason in &mut explanation.reasons {
                reason.value =
                    (cells.get(&reason.column)).and_then(|cells| cells.get(row).cloned());
            }
        }
        Ok(())
    }

    /// Each row's features `φ_t(x)` in the model's [network](learn::Model::network), after `round`
    /// or else after the one with which it predicts.
    pub fn embed(&self, data: &Data, round: Option<usize>) -> Result<Array2<f32>> {
        Ok(self.fitted.embed(&self.reading.features(data)?.0, round)?)
    }

    /// Each row's scores: those whose softmax is its probabilities, or its number in standard deviations.
    pub fn scores(&self, data: &Data) -> Result<Array2<f32>> {
        Ok(self.fitted.scores(&self.reading.features(data)?.0)?)
    }

    /// Scores a model of classes on the rows that have a label.
    pub fn evaluate(&self, data: &Data) -> Result<Evaluation> {
        Ok(self.figures(data)?.try_into()?)
    }

    /// The same for a model of numbers.
    pub fn evaluate_numbers(&self, data: &Data) -> Result<NumberEvaluation> {
        Ok(self.figures(data)?.try_into()?)
    }

    /// Whichever of those two suits the model.
    pub fn figures(&self, data: &Data) -> Result<Figures> {
        Ok(self.scored(data)?.1)
    }

    pub(crate) fn scored(&self, data: &Data) -> Result<(Dataset, Figures)> {
        let (dataset, odd) = self.dataset(data)?;
        let mut figures = self.fitted.figures(&dataset)?;
        (odd.iter().rev()).for_each(|warning| figures.warn_first(warning));
        Ok((dataset, figures))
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
    /// equal training rows more often than chance explains are refused, and so are its groups.
    pub fn certify(&self, data: &Data, delta: f64) -> Result<Certified> {
        self.certify_on(
            data,
            &Terms {
                delta,
                ..Terms::default()
            },
        )
    }

    /// As [`Model::certify`] for numbers: bounds the share of rows that it misses by more than
    /// `tolerance`, which must have been chosen without these rows.
    pub fn certify_within(&self, data: &Data, tolerance: f64, delta: f64) -> Result<Certified> {
        let terms = Terms {
            delta,
            tolerance: Some(tolerance),
            assume_independent: false,
        };
        self.certify_on(data, &terms)
    }

    /// Either of those, on any `terms`.
    pub fn certify_on(&self, data: &Data, terms: &Terms) -> Result<Certified> {
        let (dataset, warnings) = self.dataset(data)?;
        let mut certified = self.certificate(&dataset, terms)?;
        certified.warnings.splice(..0, in_words(&warnings));
        Ok(certified)
    }

    pub(crate) fn certificate(&self, dataset: &Dataset, terms: &Terms) -> Result<Certified> {
        let mut certified = self.fitted.certify_on(dataset, terms)?;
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
