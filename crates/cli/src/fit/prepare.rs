//! From a fit's choices to typed rows and an estimator.

use std::time::Instant;

use genboost_learn::threads::with_threads;
use genboost_learn::{self as learn, Dataset, Features};

use super::builder::{Fit, Note, Validation};
use crate::checkpoint::State;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::image_sample::images_within;
use crate::model::Model;
use crate::reading::{Labelled, Reading};
use crate::table::{Table, TaskChoice};
use crate::upgrade::Past;

/// What a fit knows of its rows, besides the rows themselves.
pub(super) struct Prepared {
    pub(super) reading: Reading,
    /// For each of the dataset's rows, its place among the data's.
    pub(super) places: Vec<usize>,
    pub(super) data_rows: usize,
    pub(super) warnings: Vec<String>,
    pub(super) engine: String,
    /// For a fit that began in format 1, with its training rows.
    pub(super) past: Option<(Past, Features)>,
}

#[allow(clippy::large_enum_variant, reason = "a fit has one")]
pub(super) enum Start {
    Rows(Prepared, Dataset),
    /// The fit to resume cannot go on, and this is what it holds.
    Finished(Model),
}

impl Fit<'_> {
    /// Reads and frees the data, and completes the estimator.
    pub(super) fn prepare(&mut self) -> Result<Start> {
        let start = Instant::now();
        let engine = self.choose_engine()?;
        let (mut reading, mut typing, mut typed) = with_threads(self.estimator.threads, || {
            Reading::infer(&self.data, self.roles.as_ref(), self.image_side)
        })??;
        let mut unfinished = None;
        match self.resume.take().map(|checkpoint| checkpoint.0) {
            Some(State::Current(checkpoint)) => self.estimator.resume = Some(*checkpoint),
            Some(State::Past(earlier)) => {
                if typed.is_some_and(|rows| rows.groups.is_some() || rows.times.is_some()) {
                    return Err(genboost_boost::Error::Resume("another validation").into());
                }
                typed = None;
                reading = earlier.reading(reading, &self.data, self.roles.as_ref(), &mut typing)?;
                unfinished = Some(earlier);
            }
            None => {}
        }
        self.estimator.positive =
            (self.positive.as_ref().map(|name| reading.class(name))).transpose()?;
        let (mut rows, mut given) = self.rows(&reading, typed)?;
        let data_rows = self.data.rows();
        self.data = Data::Table(Table::from_array(
            ndarray::Array2::<f32>::zeros((0, 0)).view(),
        )?);
        if let Some(earlier) = &unfinished
            && let Some((model, warning)) =
                earlier.resume(&reading, &mut self.estimator, &mut rows, &mut given)?
        {
            if self.estimator.threshold.is_some() {
                return Err(genboost_boost::Error::Resume("other options").into());
            }
            (self.on_note)(Note::Warning(&warning));
            return model.compute(&self.compute).map(Start::Finished);
        }
        let past = unfinished.map(|earlier| (earlier.past, rows.features.clone()));

        let places = std::mem::take(&mut rows.rows);
        let (dataset, of_rows) = reading.dataset(rows)?;
        let mut warnings = Vec::from_iter(typing.iter().chain(&of_rows).map(ToString::to_string));
        if let Some(given) = given {
            let (given, odd) = reading.dataset(given).map_err(in_validation)?;
            warnings.extend(
                odd.iter()
                    .map(|warning| format!("in the validation rows: {warning}")),
            );
            self.estimator.validation = learn::Validation::Rows(given.into());
        }
        self.estimator.time_limit =
            (self.estimator.time_limit).map(|limit| limit.saturating_sub(start.elapsed()));
        let prepared = Prepared {
            reading,
            places,
            data_rows,
            warnings,
            engine,
            past,
        };
        Ok(Start::Rows(prepared, dataset))
    }

    /// Settles all that needs no rows, and returns the engine's name.
    fn choose_engine(&mut self) -> Result<String> {
        let is_images = matches!(self.data, Data::Images(_));
        if self.task != TaskChoice::Auto {
            self.roles = self.roles.take().map(|roles| roles.task(self.task));
        }
        if is_images && self.task == TaskChoice::Regress {
            return Err(Error::ImagesHaveNoColumns);
        }
        if is_images {
            self.compute = self
                .compute
                .for_convolutions(self.estimator.options.method)?;
        }
        self.compute.precision = (self.compute.precision).for_recipe(self.estimator.options.recipe);
        self.estimator.precision = self.compute.precision;
        let engine = self.compute.engine(is_images)?;
        self.estimator.threads = self.compute.thread_count();
        self.estimator.engine = self.compute.uses_torch()?.then(|| engine.clone());
        if let Validation::Share(share) = self.validation {
            self.estimator.validation = learn::Validation::Share(share);
        }
        Ok(engine.name().to_string())
    }

    /// Leaves out the images that there is no time to read. A resumed fit needs them all.
    pub(super) fn sample_images(&mut self) -> Result<()> {
        if let (Data::Images(files), Some(limit), None) =
            (&mut self.data, self.estimator.time_limit, &self.resume)
            && let Some(sample) = images_within(files, self.image_side, limit)?
            && sample.len() < files.len()
        {
            (self.on_note)(Note::Warning(&format!(
                "the time limit is too short to read all {} images, so this fit is of a sample of {}, and cannot be resumed",
                files.len(),
                sample.len()
            )));
            *files = sample;
        }
        Ok(())
    }

    /// The training rows, which may be `typed` already, and any that were given to validate.
    fn rows(
        &self,
        reading: &Reading,
        typed: Option<Labelled>,
    ) -> Result<(Labelled, Option<Labelled>)> {
        let threads = self.estimator.threads;
        let read;
        let given = match &self.validation {
            Validation::Rows(data) => Some(&**data),
            Validation::File(path, options) => {
                read = with_threads(threads, || reading.read(path, options))?
                    .map_err(in_validation)?;
                Some(&read)
            }
            Validation::Auto | Validation::Share(_) => None,
        };
        // Images take their memory only once they are read.
        let mut in_memory = true;
        if let Reading::Images(pictures) = reading {
            let (rows, given) = (self.data.rows(), given.map_or(0, Data::rows));
            in_memory = (self.estimator).check_images(
                rows,
                given,
                pictures.shape.into(),
                reading.task(),
            )?;
        }
        let labelled = |data: &Data| {
            with_threads(threads, || match (reading, data) {
                (Reading::Images(pictures), Data::Images(files)) => {
                    pictures.labelled(files, in_memory)
                }
                _ => reading.labelled(data),
            })?
        };
        let rows = typed.map_or_else(|| labelled(&self.data), Ok)?;
        let given = given.map(|data| labelled(data).map_err(in_validation));
        Ok((rows, given.transpose()?))
    }
}

fn in_validation(error: Error) -> Error {
    Error::Validation(error.into())
}
