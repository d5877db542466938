//! One whole fit: read the rows, choose the engine, and take the estimator's steps.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use genboost_learn::threads::with_threads;
use genboost_learn::{self as learn, Encoder, Estimator, Kind, Monitor, Options};

use crate::checkpoint::{Checkpoint, Keeper, State};
use crate::compute::{Compute, default_memory};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::image_sample::images_within;
use crate::model::Model;
use crate::reading::{Labelled, Reading};
use crate::table::{ReadOptions, Roles, TaskChoice};

const IMAGE_SIDE: usize = 32;

/// The rows that choose when to stop.
#[derive(Debug, Default)]
#[non_exhaustive]
pub enum Validation {
    /// A share that the recipe chooses.
    #[default]
    Auto,
    /// This share of each class. 0 keeps every round.
    Share(f64),
    /// These rows, which are not trained on.
    Rows(Box<Data>),
    /// The same, from a file or folder that is read as [`Model::read`] does.
    File(PathBuf, ReadOptions),
}

/// Something to tell the user, before training or about its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note<'a> {
    /// What was made of the rows, or how they will be trained on.
    Info(&'a str),
    /// Something that may be a mistake.
    Warning(&'a str),
}

/// A fit that is being set up. Only a table's target is required.
#[must_use]
pub struct Fit<'a> {
    data: Data,
    roles: Option<Roles>,
    task: TaskChoice,
    estimator: Estimator,
    validation: Validation,
    compute: Compute,
    image_side: usize,
    resume: Option<Checkpoint>,
    checkpoint_path: Option<PathBuf>,
    monitor: Option<&'a mut dyn Monitor>,
    on_note: Box<dyn FnMut(Note) + 'a>,
}

impl<'a> Fit<'a> {
    /// A fit of these rows with the `tuned` recipe. It frees them once they are typed.
    pub fn new(data: Data) -> Self {
        Self {
            data,
            roles: None,
            task: TaskChoice::Auto,
            estimator: Estimator {
                memory: default_memory(),
                ..Estimator::default()
            },
            validation: Validation::Auto,
            compute: Compute::default(),
            image_side: IMAGE_SIDE,
            resume: None,
            checkpoint_path: None,
            monitor: None,
            on_note: Box::new(|_| ()),
        }
    }

    /// Names the column that holds the classes or the numbers. All the others are features.
    pub fn target(self, column: &str) -> Self {
        self.roles(Roles::new(column))
    }

    /// Names the target, and also columns to ignore, to take as categories or to weigh rows by.
    pub fn roles(mut self, roles: Roles) -> Self {
        self.roles = Some(roles);
        self
    }

    /// Says whether the target holds classes or numbers, where its values would leave a doubt.
    pub fn task(mut self, task: TaskChoice) -> Self {
        self.task = task;
        self
    }

    /// Sets the recipe and the seed, and overrides the recipe's own choices.
    pub fn options(mut self, options: Options) -> Self {
        self.estimator.options = options;
        self
    }

    /// Sets the rows that choose when to stop.
    pub fn validation(mut self, validation: Validation) -> Self {
        self.validation = validation;
        self
    }

    /// Sets the engine, the device and the threads.
    pub fn compute(mut self, compute: Compute) -> Self {
        self.compute = compute;
        self
    }

    /// Trains within about this many bytes, in place of [`default_memory`].
    pub fn memory(mut self, bytes: u64) -> Self {
        self.estimator.memory = bytes;
        self
    }

    /// Ends after about this long, with the best model so far. Of images that would take most of
    /// that time to read, it trains on a sample.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.estimator.time_limit = Some(limit);
        self
    }

    /// Shrinks images to at most this many pixels each way, in place of 32.
    pub fn image_size(mut self, pixels: NonZero<usize>) -> Self {
        self.image_side = pixels.get();
        self
    }

    /// Goes on from a checkpoint of the same rows and options. Only `rounds` may differ.
    pub fn resume(mut self, checkpoint: Checkpoint) -> Self {
        self.resume = Some(checkpoint);
        self
    }

    /// Keeps a [`Checkpoint`] in this file as the fit goes on. It is as private as the rows.
    pub fn checkpoint_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.checkpoint_path = Some(path.into());
        self
    }

    /// Reports progress, each round's scores and each checkpoint.
    pub fn monitor(mut self, monitor: &'a mut dyn Monitor) -> Self {
        self.monitor = Some(monitor);
        self
    }

    /// Reports what was made of the rows, and warns of columns and labels that look wrong, and of
    /// a model that is no good.
    pub fn on_note(mut self, listener: impl FnMut(Note) + 'a) -> Self {
        self.on_note = Box::new(listener);
        self
    }

    /// Trains. The same rows, options and engine give the same model.
    pub fn run(mut self) -> Result<Model> {
        let start = Instant::now();
        let is_images = matches!(self.data, Data::Images(_));
        if self.task != TaskChoice::Auto {
            self.roles = self.roles.map(|roles| roles.task(self.task));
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
        let threads = self.compute.thread_count();
        self.estimator.threads = threads;
        self.estimator.engine = self.compute.uses_torch()?.then(|| engine.clone());
        if let Validation::Share(share) = self.validation {
            self.estimator.validation = learn::Validation::Share(share);
        }
        self.sample_images()?;

        let (mut reading, mut typing, mut typed) = with_threads(threads, || {
            Reading::infer(&self.data, self.roles.as_ref(), self.image_side)
        })??;
        let mut unfinished = None;
        match self.resume.take().map(|checkpoint| checkpoint.0) {
            Some(State::Current(checkpoint)) => self.estimator.resume = Some(*checkpoint),
            Some(State::Past(earlier)) => {
                typed = None;
                reading = earlier.reading(reading, &self.data, self.roles.as_ref(), &mut typing)?;
                unfinished = Some(earlier);
            }
            None => {}
        }
        let (mut rows, mut given) = self.rows(&reading, typed)?;
        let Self {
            mut estimator,
            mut on_note,
            ..
        } = self;
        drop(self.data);
        if let Some(earlier) = &unfinished
            && let Some((model, warning)) =
                earlier.resume(&reading, &mut estimator, &mut rows, &mut given)?
        {
            on_note(Note::Warning(&warning));
            return model.compute(&self.compute);
        }
        let training = unfinished.as_ref().map(|_| rows.features.clone());

        let (dataset, of_rows) = reading.dataset(rows)?;
        let mut warnings = Vec::from_iter(typing.iter().chain(&of_rows).map(ToString::to_string));
        if let Some(given) = given {
            let (given, odd) = reading.dataset(given).map_err(in_validation)?;
            warnings.extend(
                odd.iter()
                    .map(|warning| format!("in the validation rows: {warning}")),
            );
            estimator.validation = learn::Validation::Rows(given.into());
        }
        let recipe = estimator.options.recipe;
        estimator.time_limit =
            (estimator.time_limit).map(|limit| limit.saturating_sub(start.elapsed()));
        let mut fitting = estimator.start(dataset)?;

        on_note(Note::Info(&describe(&reading, fitting.encoder())));
        if let Some(choice) = task_chosen(&reading).filter(|_| self.task == TaskChoice::Auto) {
            on_note(Note::Info(choice));
        }
        (warnings.iter().chain(fitting.warnings()))
            .for_each(|warning| on_note(Note::Warning(warning)));
        let (name, plural) = (engine.name(), if threads == 1 { "" } else { "s" });
        on_note(Note::Info(&format!(
            "Training with the {recipe} recipe, on the {name} engine with {threads} thread{plural}"
        )));
        let past = unfinished.map(|earlier| earlier.past);
        let mut keeper = Keeper {
            monitor: match self.monitor {
                Some(monitor) => monitor,
                None => &mut (),
            },
            path: self.checkpoint_path.as_deref(),
            past: past.as_ref(),
            next_write: start,
        };
        while fitting.step(&mut keeper)? {}
        let fitted = fitting.finish()?;
        (fitted.doubts().iter()).for_each(|warning| on_note(Note::Warning(warning)));

        let reading = reading.of_sources(fitted.encoder());
        let mut model = Model {
            reading,
            fitted,
            past,
            format: Model::FORMAT,
        };
        if let Some(training) = training {
            model.forget_rare_levels(Some(&training))?;
        }
        model.compute(&self.compute)
    }

    /// Leaves out the images that there is no time to read. A resumed fit needs them all.
    fn sample_images(&mut self) -> Result<()> {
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

/// What the model will read, in words.
fn describe(reading: &Reading, encoder: &Encoder) -> String {
    let classes = reading.classes().len();
    let schema = match reading {
        Reading::Table(schema) => schema,
        Reading::Images(pictures) => {
            let (width, height) = (pictures.shape.width, pictures.shape.height);
            let colour = if pictures.shape.channels == 1 {
                "grey"
            } else {
                "colour"
            };
            return format!(
                "{classes} classes. Images are brought to {width} × {height} pixels, in {colour}"
            );
        }
    };
    let sources = encoder.sources();
    let of = |kind: Kind| {
        (
            sources.iter().filter(|source| source.kind == kind).count(),
            kind.to_string(),
        )
    };
    let left_out = (
        schema.other_columns() - sources.len(),
        "left out".to_owned(),
    );
    let counts = [
        of(Kind::Number),
        of(Kind::Category),
        of(Kind::Date),
        of(Kind::Text),
        of(Kind::Sparse),
        left_out,
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let features = Vec::from_iter(counts.map(|(count, kind)| format!("{count} {kind}"))).join(", ");
    let holds = match classes {
        0 => "a number".to_owned(),
        _ => format!("with {classes} classes"),
    };
    format!(
        "Target {:?}, {holds}. Features: {features}",
        schema.target()
    )
}

/// Says which task was chosen, where the other one is open too.
fn task_chosen(reading: &Reading) -> Option<&'static str> {
    let are_numerals =
        |classes: &[String]| classes.iter().all(|class| class.parse::<f64>().is_ok());
    match (reading, reading.classes()) {
        (Reading::Table(_), []) => Some(
            "The task is regression; --task classify would take the target's values as classes",
        ),
        (Reading::Table(_), classes @ [_, _, _, ..]) if are_numerals(classes) => Some(
            "The task is classification; --task regress would take the target's values as numbers",
        ),
        _ => None,
    }
}
