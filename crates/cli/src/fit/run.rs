//! The three ways to run a fit: whole, with rows set aside to test it, and once for each fold.

use std::time::Instant;

use genboost_boost::Error::Resume;
use genboost_boost::error::require;
use genboost_learn::words::{count, rounded};
use genboost_learn::{Calibrated, Certified, CrossValidation, Dataset, Figures, Terms};
use ndarray::Array2;

use super::builder::{Fit, Note, Validation};
use super::describe::{describe, task_chosen};
use super::prepare::{Prepared, Start};
use crate::checkpoint::{Keeper, State};
use crate::error::Result;
use crate::model::Model;
use crate::report::Report;
use crate::table::TaskChoice;

/// Unless it is given, the tolerance of a test is about this many times the validation's RMSE.
const TOLERANCE_IN_RMSE: f64 = 2.0;

/// A model, and what the rows that were set aside say of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tested {
    /// It is calibrated on those rows.
    pub model: Model,
    /// Their places in the data, counted from 0.
    pub rows: Vec<usize>,
    /// Its figures on them.
    pub figures: Figures,
    /// Its certificate.
    pub certified: Certified,
    /// What it can promise. Each promise and the certificate may be false with a chance of its own.
    pub calibrated: Calibrated,
    dataset: Dataset,
}

impl Tested {
    /// The report on those rows, with the certificate.
    pub fn report(&self) -> Result<Report> {
        let mut report = Report::new(&self.model, &self.dataset, self.figures.clone())?;
        report.certified = Some(self.certified.clone());
        Ok(report)
    }
}

impl Fit<'_> {
    /// Trains. The same rows, options and engine give the same model.
    pub fn run(mut self) -> Result<Model> {
        self.sample_images()?;
        match self.prepare()? {
            Start::Rows(prepared, dataset) => self.train(prepared, dataset),
            Start::Finished(model) => Ok(model),
        }
    }

    /// [Sets aside](Dataset::split) a `share` of the rows and trains on the others. Those set aside then
    /// evaluate, certify and calibrate the model. For numbers, the validation can choose the tolerance.
    pub fn run_tested(mut self, share: f64, terms: &Terms) -> Result<Tested> {
        // Nothing would keep those apart from the rows that are drawn here.
        let is_given = matches!(self.validation, Validation::Rows(_) | Validation::File(..));
        require(
            !is_given,
            "validation",
            "a file or table",
            "a share if rows are set aside to test",
        )?;
        let (prepared, all) = self.prepare_afresh()?;
        terms.check(prepared.reading.task())?;
        let fold = all.split(share, self.estimator.options.seed)?;
        let (training, dataset) = (all.select(&fold.train)?, all.select(&fold.held_out)?);
        let mut note = format!(
            "Set {} aside to test the model",
            count(dataset.rows(), "row")
        );
        if let unused @ 1.. = all.rows() - training.rows() - dataset.rows() {
            note += &format!(
                ". Another {unused} are not used: earlier rows of the test's groups, and later rows of the others"
            );
        }
        (self.on_note)(Note::Info(&note));
        drop(all);
        let rows = fold
            .held_out
            .iter()
            .map(|&row| prepared.places[row])
            .collect();
        let mut model = self.train(prepared, training)?;

        let misses = model.fitted.summary().misses;
        let usual = misses
            .first()
            .map(|misses| rounded((TOLERANCE_IN_RMSE * misses.rmse).min(f64::MAX), 2));
        let terms = Terms {
            tolerance: terms.tolerance.or(usual),
            // They were drawn apart here, so a false alarm must not cost the model.
            assume_independent: true,
            ..*terms
        };
        Ok(Tested {
            figures: model.fitted.figures(&dataset)?,
            certified: model.certificate(&dataset, &terms)?,
            calibrated: model.fitted.calibrate(&dataset, &terms)?,
            model,
            rows,
            dataset,
        })
    }

    /// [Fits once for each](genboost_learn::Estimator::cross_validate) of so many `folds`, and keeps
    /// no model. Returns the classes too. The out-of-fold answers have a place for every row of the data.
    pub fn cross_validate(mut self, folds: usize) -> Result<(CrossValidation, Vec<String>)> {
        let (prepared, dataset) = self.prepare_afresh()?;
        self.announce(&prepared, &[]);
        let monitor = match self.monitor {
            Some(monitor) => monitor,
            None => &mut (),
        };
        let mut all = self.estimator.cross_validate(&dataset, folds, monitor)?;
        (all.warnings.iter()).for_each(|warning| (self.on_note)(Note::Warning(warning)));
        all.warnings.splice(..0, prepared.warnings);

        let (rows, answers) = (prepared.data_rows, &mut all.out_of_fold);
        fn placed<T: Clone + Default>(values: &[T], places: &[usize], rows: usize) -> Vec<T> {
            let mut all = vec![T::default(); if values.is_empty() { 0 } else { rows }];
            (places.iter().zip(values)).for_each(|(&place, value)| all[place] = value.clone());
            all
        }
        answers.folds = placed(&answers.folds, &prepared.places, rows);
        answers.classes = placed(&answers.classes, &prepared.places, rows);
        answers.numbers = placed(&answers.numbers, &prepared.places, rows);
        let mut probabilities = Array2::zeros((rows, answers.probabilities.ncols()));
        for (&place, own) in prepared
            .places
            .iter()
            .zip(answers.probabilities.outer_iter())
        {
            probabilities.row_mut(place).assign(&own);
        }
        answers.probabilities = probabilities;
        Ok((all, prepared.reading.classes().to_vec()))
    }

    /// A fit from format 1 trained on every row, so none can be left out of it.
    fn prepare_afresh(&mut self) -> Result<(Prepared, Dataset)> {
        let is_past = matches!(
            self.resume.as_ref().map(|earlier| &earlier.0),
            Some(State::Past(_))
        );
        match (!is_past).then(|| self.prepare()).transpose()? {
            Some(Start::Rows(prepared, dataset)) => Ok((prepared, dataset)),
            _ => Err(Resume("other rows").into()),
        }
    }

    fn announce(&mut self, prepared: &Prepared, of_start: &[String]) {
        if let Some(choice) =
            task_chosen(&prepared.reading).filter(|_| self.task == TaskChoice::Auto)
        {
            (self.on_note)(Note::Info(choice));
        }
        (prepared.warnings.iter().chain(of_start))
            .for_each(|warning| (self.on_note)(Note::Warning(warning)));
        (self.on_note)(Note::Info(&format!(
            "Training with the {} recipe, on the {} engine with {}",
            self.estimator.options.recipe,
            prepared.engine,
            count(self.estimator.threads, "thread")
        )));
    }

    fn train(mut self, prepared: Prepared, dataset: Dataset) -> Result<Model> {
        let estimator = self.estimator.clone();
        (self.estimator.resume, self.estimator.validation) = Default::default();
        let mut fitting = estimator.start(dataset)?;
        (self.on_note)(Note::Info(&describe(&prepared.reading, fitting.encoder())));
        self.announce(&prepared, fitting.warnings());
        let (past, training) = prepared.past.unzip();
        let mut keeper = Keeper {
            monitor: match self.monitor {
                Some(monitor) => monitor,
                None => &mut (),
            },
            path: self.checkpoint_path.as_deref(),
            past: past.as_ref(),
            next_write: Instant::now(),
        };
        while fitting.step(&mut keeper)? {}
        let fitted = fitting.finish()?;
        (fitted.doubts().iter()).for_each(|warning| (self.on_note)(Note::Warning(warning)));

        let mut model = Model {
            reading: prepared.reading.of_sources(fitted.encoder()),
            fitted,
            past,
            format: Model::FORMAT,
            annotation: None,
        };
        if let Some(training) = training {
            model.forget_rare_levels(Some(&training))?;
        }
        model.compute(&self.compute)
    }
}
