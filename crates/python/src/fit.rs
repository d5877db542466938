//! The estimators' fit.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::Duration;

use bytesize::ByteSize;
use genboost::learn::threads::with_threads;
use genboost::learn::{self, Monitor, RoundScore, Status};
use genboost::{Data, Fit, Note, Options, Roles, TaskChoice, ThresholdRule, Validation};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::error::{Failure, Result};
use crate::model::{Model, on_threads};
use crate::running::{Line, run};
use crate::table::Table;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choices {
    options: Options,
    has_classes: bool,
    target: String,
    weight: Option<String>,
    group: Option<String>,
    time: Option<String>,
    ignore: Vec<String>,
    categorical: Vec<String>,
    numeric: Vec<String>,
    text: Vec<String>,
    validation: Option<f64>,
    positive: Option<String>,
    threshold: Option<ThresholdRule>,
    precision: String,
    memory: Option<String>,
    time_limit: Option<f64>,
}

/// Trains on `table`. The `listener` gets each message, after whether it is a warning.
#[pyfunction]
pub fn fit(
    py: Python<'_>,
    table: &mut Table,
    validation: Option<&mut Table>,
    choices: &str,
    threads: Option<NonZero<usize>>,
    listener: &Bound<'_, PyAny>,
) -> Result<Model> {
    let choices: Choices = serde_json::from_value(serde_json::from_str(choices)?)?;
    let (table, validation) = (table.take(), validation.map(Table::take));
    let model = run(py, Some(listener), move |mut line| {
        let mut compute = on_threads(threads);
        compute.precision = choices.precision.parse()?;
        let (data, given) = with_threads(compute.thread_count(), || {
            (
                table.finish_on(&line),
                validation.map(|table| table.finish_on(&line)),
            )
        })?;
        let mut notes = line.clone();
        let fit = (choices.of(data?, given.transpose()?)?.compute(compute))
            .monitor(&mut line)
            .on_note(|note| match note {
                Note::Warning(text) => notes.warn(text),
                Note::Info(text) => notes.note(text),
                _ => {}
            });
        let model = fit.run()?;
        if model.fitted().summary().cut_short {
            line.warn("the time limit ended the fit early");
        }
        Ok(model)
    })?;
    Model::new(model, threads)
}

impl Choices {
    fn of<'a>(self, data: Data, given: Option<Data>) -> Result<Fit<'a>> {
        let mut roles = (Roles::new(self.target).ignore(self.ignore))
            .categorical(self.categorical)
            .numeric(self.numeric)
            .text(self.text);
        roles = self.weight.into_iter().fold(roles, Roles::weight);
        roles = self.group.into_iter().fold(roles, Roles::group);
        roles = self.time.into_iter().fold(roles, Roles::time);
        let task = if self.has_classes {
            TaskChoice::Classify
        } else {
            TaskChoice::Regress
        };
        let validation = match (given, self.validation) {
            (Some(rows), _) => Validation::Rows(rows.into()),
            (None, Some(share)) => Validation::Share(share),
            (None, None) => Validation::Auto,
        };
        let mut fit = (Fit::new(data).roles(roles).task(task))
            .options(self.options)
            .validation(validation);
        fit = self
            .positive
            .as_deref()
            .into_iter()
            .fold(fit, Fit::positive);
        fit = self.threshold.into_iter().fold(fit, Fit::threshold);
        if let Some(size) = self.memory {
            let size = size.parse::<ByteSize>();
            fit = fit.memory(
                size.map_err(|_| Failure::value("memory must be bytes, or a size such as '4GB'"))?
                    .as_u64(),
            );
        }
        if let Some(seconds) = self.time_limit {
            let limit = Duration::try_from_secs_f64(seconds)
                .ok()
                .filter(|limit| !limit.is_zero());
            fit = fit.time_limit(
                limit.ok_or_else(|| Failure::value("time_limit must be more than 0 seconds"))?,
            );
        }
        Ok(fit)
    }
}

impl Monitor for Line {
    fn progress(&mut self, status: &Status) -> ControlFlow<()> {
        let place = || format!("{}, round {}", status.family, status.round);
        Line::progress(self, place, status.share_done)
    }

    fn round_finished(&mut self, round: &RoundScore) {
        self.note(round);
    }

    /// An error spares a stopped fit the making of a model that nobody waits for.
    fn checkpoint(&mut self, _: &learn::Checkpoint) -> learn::Result<()> {
        match self.go_on() {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => {
                Err(genboost_boost::Error::Engine("interrupted".into()).into())
            }
        }
    }
}
