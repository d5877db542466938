//! A fitted model, and what is asked of it. Each answer comes with its warnings.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use genboost::learn::Kind;
use genboost::learn::threads::with_threads;
use genboost::{Compute, Data, EngineChoice, Questions, Terms};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::error::Result;
use crate::running::run;
use crate::table::Table;

type Warned<T> = (T, Vec<String>);

/// It never changes, so threads can share it. What would change it returns another.
#[pyclass(frozen, module = "genboost._native")]
#[derive(Clone)]
pub struct Model {
    model: Arc<genboost::Model>,
    /// `None` for every core.
    #[pyo3(get)]
    threads: Option<NonZero<usize>>,
}

pub fn on_threads(threads: Option<NonZero<usize>>) -> Compute {
    let mut compute = Compute::default();
    (compute.engine, compute.threads) = (EngineChoice::Cpu, threads);
    compute
}

fn terms(delta: f64, tolerance: Option<f64>, assume_independent: bool) -> Terms {
    Terms {
        delta,
        tolerance,
        assume_independent,
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        Self::new(py.detach(|| genboost::Model::from_bytes(bytes))?, None)
    }

    /// A pickle holds the model's file, and so no hashes of the training rows.
    fn __getnewargs__(&self, py: Python<'_>) -> Result<(Vec<u8>,)> {
        Ok((py.detach(|| self.model.to_bytes())?,))
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Self::new(py.detach(|| genboost::Model::load(path))?, None)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        Ok(py.detach(|| self.model.save(path))?)
    }

    fn to_onnx(&self, py: Python<'_>) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.model.to_onnx())?)
    }

    fn with_threads(&self, threads: Option<NonZero<usize>>) -> Result<Self> {
        Self::new((*self.model).clone(), threads)
    }

    fn annotated(&self, text: String) -> Result<Self> {
        let mut model = (*self.model).clone();
        model.annotate(text);
        Self::new(model, self.threads)
    }

    /// Its classes, annotation and columns, as JSON. A model of images has no `columns`.
    fn layout(&self) -> String {
        let (model, sources) = (&self.model, self.model.fitted().encoder().sources());
        let sparse = sources.iter().filter(|source| source.kind == Kind::Sparse);
        let columns = model.schema().map(|schema| {
            json!({
                "names": schema.names(), "target": schema.target(), "weight": schema.weight(),
                "group": schema.group(), "has_header": schema.has_header(),
                "sparse": Vec::from_iter(sparse.map(|source| &source.name)),
            })
        });
        json!({ "classes": model.classes(), "annotation": model.annotation(), "columns": columns })
            .to_string()
    }

    /// What `genboost inspect --json` prints.
    fn summary(&self) -> Result<String> {
        Ok(genboost::command::inspect(&self.model)?.to_string())
    }

    #[pyo3(signature = (table, coverage=None, per_class=false, max_error=None, delta=Terms::default().delta, reasons=0))]
    fn answer<'py>(
        this: &Bound<'py, Self>,
        table: &mut Table,
        coverage: Option<f64>,
        per_class: bool,
        max_error: Option<f64>,
        delta: f64,
        reasons: usize,
    ) -> Result<Warned<Bound<'py, PyDict>>> {
        let questions = Questions {
            coverage,
            per_class,
            max_error,
            delta,
            reasons,
        };
        let (py, is_quick) = (this.py(), table.is_small() && reasons == 0);
        let work = move |model: &genboost::Model, data: &Data| {
            Ok(model.answer_by_index(data, &questions)?)
        };
        let (answers, warnings) = match is_quick {
            // Starting a thread would take longer than these rows.
            true => py.detach(this.get().job(table, work)),
            false => this.get().on(py, table, work),
        }?;
        let all = PyDict::new(py);
        all.set_item("classes", answers.classes.into_pyarray(py))?;
        all.set_item("probabilities", answers.probabilities.into_pyarray(py))?;
        all.set_item("numbers", answers.numbers.into_pyarray(py))?;
        all.set_item("sets", answers.sets)?;
        all.set_item(
            "intervals",
            answers.intervals.into_flattened().into_pyarray(py),
        )?;
        all.set_item("answered", answers.answered.into_pyarray(py))?;
        all.set_item(
            "explained",
            Vec::from_iter(answers.explanations.iter().map(|own| own.class)),
        )?;
        all.set_item(
            "explanations",
            serde_json::to_string(&answers.explanations)?,
        )?;
        Ok((all, warnings))
    }

    /// Without a network, the features are the trees' sums, which are the scores.
    fn embed<'py>(
        &self,
        py: Python<'py>,
        table: &mut Table,
        round: Option<usize>,
    ) -> Result<Warned<Bound<'py, PyArray2<f32>>>> {
        let (features, warnings) = self.on(py, table, move |model, data| {
            if model.fitted().network().is_some() || round.is_some() {
                return Ok((model.embed(data, round)?, Vec::new()));
            }
            let warning = "the blend kept no network, so the features are its scores; a method such as 'dense' leaves the trees out";
            Ok((model.scores(data)?, vec![warning.to_owned()]))
        })?;
        Ok((features.into_pyarray(py), warnings))
    }

    /// The width of those features.
    fn embedded_width(&self) -> Result<usize> {
        let Some((network, round)) = self.model.fitted().network() else {
            return Ok(self.model.fitted().task().outputs());
        };
        Ok(network.embedded_width(round)?)
    }

    fn calibrated(
        &self,
        py: Python<'_>,
        table: &mut Table,
        delta: f64,
        tolerance: Option<f64>,
        assume_independent: bool,
    ) -> Result<Warned<(Self, String)>> {
        let threads = self.threads;
        self.on(py, table, move |model, data| {
            let mut model = model.clone();
            let found = model.calibrate(data, &terms(delta, tolerance, assume_independent))?;
            Ok((
                (Self::new(model, threads)?, serde_json::to_string(&found)?),
                found.warnings,
            ))
        })
    }

    /// The certificate as JSON, and in sentences.
    fn certify(
        &self,
        py: Python<'_>,
        table: &mut Table,
        delta: f64,
        tolerance: Option<f64>,
        assume_independent: bool,
    ) -> Result<Warned<(String, String)>> {
        self.on(py, table, move |model, data| {
            let found = model.certify_on(data, &terms(delta, tolerance, assume_independent))?;
            Ok((
                (serde_json::to_string(&found)?, found.statement().join("\n")),
                found.warnings,
            ))
        })
    }

    fn evaluate(&self, py: Python<'_>, table: &mut Table) -> Result<Warned<String>> {
        self.on(py, table, |model, data| {
            let figures = model.figures(data)?;
            Ok((
                serde_json::to_string(&figures)?,
                figures.warnings().to_vec(),
            ))
        })
    }

    /// The report as JSON, and as a page.
    fn report(
        &self,
        py: Python<'_>,
        table: &mut Table,
        subtitle: String,
    ) -> Result<Warned<(String, String)>> {
        self.on(py, table, move |model, data| {
            let report = model.report(data)?;
            let forms = (serde_json::to_string(&report)?, report.html(&subtitle));
            Ok((forms, report.figures.warnings().to_vec()))
        })
    }

    /// Each column with the rise of the loss when it is shuffled, the greatest first.
    fn importance(&self, py: Python<'_>, table: &mut Table) -> Result<Warned<Vec<(String, f64)>>> {
        self.on(py, table, |model, data| {
            let columns = model.importance(data)?.columns.into_iter();
            Ok((
                columns
                    .map(|own| (own.name.clone(), own.loss_rise()))
                    .collect(),
                Vec::new(),
            ))
        })
    }
}

impl Model {
    pub fn new(model: genboost::Model, threads: Option<NonZero<usize>>) -> Result<Self> {
        let model = model.compute(&on_threads(threads))?.into();
        Ok(Self { model, threads })
    }

    /// Does `work` on the rows of `table`, in a pool of its own, and answers Ctrl-C meanwhile.
    fn on<T: Send + 'static>(
        &self,
        py: Python<'_>,
        table: &mut Table,
        work: impl FnOnce(&genboost::Model, &Data) -> Result<Warned<T>> + Send + 'static,
    ) -> Result<Warned<T>> {
        let (job, threads) = (
            self.job(table, work),
            on_threads(self.threads).thread_count(),
        );
        run(py, None, move |_| with_threads(threads, job)?)
    }

    fn job<T, W: FnOnce(&genboost::Model, &Data) -> Result<Warned<T>>>(
        &self,
        table: &mut Table,
        work: W,
    ) -> impl FnOnce() -> Result<Warned<T>> + use<T, W> {
        let (model, table) = (self.model.clone(), table.take());
        move || {
            let (data, of_table) = table.finish()?;
            let (outcome, warnings) = work(&model, &data)?;
            Ok((outcome, [of_table, warnings].concat()))
        }
    }
}
