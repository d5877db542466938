//! The paper's algorithms on plain arrays: one boosted network.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use genboost::learn::words;
use genboost::{Precision, default_memory};
use genboost_boost::{
    Archive, Booster, Engine, Evidence, Examples, Model, Observer, Progress, Settings, Shape,
    Target, Training,
};
use numpy::ndarray::{Array2, ArrayView2};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::json;

use crate::bounds::certificate;
use crate::error::Result;
use crate::model::on_threads;
use crate::running::{Line, run};

/// The entry in which the package keeps the labels.
const ANNOTATION: &str = "annotation";

type Threads = Option<NonZero<usize>>;

/// Features, what they should answer, and any weights.
#[derive(FromPyObject)]
pub struct Given<'py>(
    PyReadonlyArray2<'py, f32>,
    Truths<'py>,
    Option<PyReadonlyArray1<'py, f32>>,
);

#[derive(FromPyObject)]
enum Truths<'py> {
    /// Each row's, and how many there are.
    Classes(PyReadonlyArray1<'py, usize>, usize),
    Numbers(PyReadonlyArray2<'py, f32>),
}

/// A copy of those, which a thread may keep after Python has moved on.
struct Rows(Array2<f32>, Target);

impl Given<'_> {
    fn copy(&self) -> Result<Rows> {
        let mut target = match &self.1 {
            Truths::Classes(labels, classes) => Target::classes(labels.as_array(), *classes),
            Truths::Numbers(numbers) => Target::numbers(numbers.as_array()),
        }?;
        if let Some(weights) = &self.2 {
            target = target.weighted(weights.as_array())?;
        }
        Ok(Rows(self.0.as_array().to_owned(), target))
    }
}

impl Rows {
    fn examples(&self, image: Option<[usize; 3]>) -> Result<Examples<'_>> {
        let examples = Examples::of(self.0.view(), &self.1)?;
        Ok(match image {
            Some([height, width, channels]) => {
                examples.images(Shape::new(height, width, channels))?
            }
            None => examples,
        })
    }
}

/// The paper's recipe is in single precision throughout.
fn engine(threads: Threads) -> Arc<dyn Engine> {
    Arc::new(Precision::F32.cpu_engine(on_threads(threads).thread_count()))
}

/// The settings that are not given, as JSON.
#[pyfunction]
pub fn default_settings() -> Result<String> {
    Ok(serde_json::to_string(&Settings::default())?)
}

/// Trains by some `settings`, which are JSON. The rows are of an `image`'s shape if there is one.
#[pyfunction]
pub fn boost(
    settings: &str,
    rows: Given<'_>,
    validation: Option<Given<'_>>,
    image: Option<[usize; 3]>,
    annotation: String,
    threads: Threads,
    listener: &Bound<'_, PyAny>,
) -> Result<Network> {
    let booster = Booster::new(
        serde_json::from_value(serde_json::from_str(settings)?)?,
        engine(threads),
    )?;
    let (rows, validation) = (
        rows.copy()?,
        validation.as_ref().map(Given::copy).transpose()?,
    );
    let model = run(listener.py(), Some(listener), move |mut line| {
        let mut training = Training::new(rows.examples(image)?).memory(default_memory());
        if let Some(rows) = &validation {
            training = training.validation(rows.examples(image)?);
        }
        Ok(booster.train(training.observer(&mut line))?)
    })?;
    Ok(Network {
        model,
        annotation: Some(annotation),
    })
}

impl Observer for Line {
    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        Line::progress(
            self,
            || format!("round {}", progress.round),
            progress.share_done,
        )
    }

    fn round_finished(&mut self, model: &Model) -> ControlFlow<()> {
        if let Some(last) = model.reports().last() {
            self.note(format_args!(
                "round {}: {}",
                last.round,
                words::scores(last.train, last.validation)
            ));
        }
        self.go_on()
    }
}

/// A network with every one of its rounds.
#[pyclass(frozen, module = "genboost._native")]
pub struct Network {
    model: Model,
    annotation: Option<String>,
}

#[pymethods]
impl Network {
    #[new]
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::restore(&Archive::from_bytes(bytes)?)
    }

    fn __getnewargs__(&self) -> Result<(Vec<u8>,)> {
        Ok((self.archive()?.to_bytes()?,))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Self::restore(&Archive::load(path)?)
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.archive()?.save(path)?)
    }

    /// What it reads, how it was trained and how each round went, as JSON.
    fn layout(&self) -> String {
        let model = &self.model;
        let layout = json!({
            "settings": model.settings(), "inputs": model.input_width(), "shape": model.input_shape(), "outputs": model.outputs(),
            "rounds": model.reports(), "best_round": model.best_round(), "annotation": self.annotation,
        });
        layout.to_string()
    }

    fn scores<'py>(
        &self,
        rows: PyReadonlyArray2<'py, f32>,
        round: usize,
        threads: Threads,
    ) -> Result<Bound<'py, PyArray2<f32>>> {
        Self::apply(rows, |rows| {
            self.model.scores_with(&*engine(threads), rows, round)
        })
    }

    fn embed<'py>(
        &self,
        rows: PyReadonlyArray2<'py, f32>,
        round: usize,
        threads: Threads,
    ) -> Result<Bound<'py, PyArray2<f32>>> {
        Self::apply(rows, |rows| {
            self.model.embed_with(&*engine(threads), rows, round)
        })
    }

    /// The certificate at the best round, as JSON and as text. The rows chose among so many `candidates`.
    fn certify(
        &self,
        py: Python<'_>,
        rows: Given<'_>,
        delta: f64,
        candidates: usize,
        threads: Threads,
    ) -> Result<(String, String)> {
        let rows = rows.copy()?;
        py.detach(|| {
            let evidence =
                Evidence::of_model(&self.model, &*engine(threads), rows.examples(None)?)?;
            certificate(evidence, delta, candidates)
        })
    }
}

impl Network {
    fn restore(archive: &Archive) -> Result<Self> {
        Ok(Self {
            model: Model::restore(archive, Model::ENTRY)?,
            annotation: archive.get_optional(ANNOTATION)?,
        })
    }

    fn archive(&self) -> Result<Archive> {
        let mut archive = Archive::default();
        self.model.store(&mut archive, Model::ENTRY)?;
        if let Some(text) = &self.annotation {
            archive.put(ANNOTATION, text)?;
        }
        Ok(archive)
    }

    fn apply<'py>(
        rows: PyReadonlyArray2<'py, f32>,
        work: impl FnOnce(ArrayView2<f32>) -> genboost_boost::Result<Array2<f32>> + Send,
    ) -> Result<Bound<'py, PyArray2<f32>>> {
        let (py, view) = (rows.py(), rows.as_array());
        Ok(py.detach(|| work(view))?.into_pyarray(py))
    }
}
