//! `genboost predict`

use std::borrow::Cow;
use std::fmt::Debug;

use anyhow::{Result, ensure};
use clap::Args;
use genboost::Model;
use ndarray::ArrayView1;
use serde::{Serialize, Serializer};

use crate::chunks;
use crate::destination::Kind;
use crate::input::{Dialect, Machine, Subject};
use crate::sink::{Answer, Form, Sink};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Add a column for each class, with its probability
    #[arg(long)]
    proba: bool,
    #[command(flatten)]
    form: Form,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (subject, options) = (&arguments.subject, arguments.dialect.options());
    let model = subject.load(&arguments.machine)?;
    let (classes, proba) = (model.classes(), arguments.proba);
    ensure!(
        !proba || !classes.is_empty(),
        "the model predicts a number, so there are no probabilities for --proba"
    );
    let kind = Kind::Predictions(classes.first().map_or("", String::as_str));
    let sink = Sink::new(&arguments.form, subject, kind, header(&model, proba))?;
    chunks::for_each(&model, &subject.file, &options, sink, &|chunk, sink| {
        let found = model.predict_counting(chunk.features, chunk.unknown)?;
        if classes.is_empty() {
            return sink.print(found.numbers.len(), |row| NumberRow {
                prediction: found.numbers[row],
            });
        }
        sink.print(found.labels.len(), |row| Row {
            file: chunk.paths.get(row).map(|path| path.to_string_lossy()),
            prediction: found.labels[row],
            probabilities: proba.then(|| Probabilities {
                classes,
                values: found.probabilities.row(row),
            }),
        })
    })
}

fn header(model: &Model, proba: bool) -> Vec<String> {
    let file = model.image_shape().map(|_| "file");
    let mut names = Vec::from_iter(file.into_iter().chain(["prediction"]).map(String::from));
    if proba {
        let classes = model.classes();
        let clashes = classes.iter().any(|class| names.contains(class));
        let prefix = if clashes { "p_" } else { "" };
        names.extend(classes.iter().map(|class| format!("{prefix}{class}")));
    }
    names
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    prediction: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<Probabilities<'a>>,
}

impl Answer for Row<'_> {
    fn texts(&self) -> impl Iterator<Item = &str> {
        self.file.as_deref().into_iter().chain([self.prediction])
    }

    fn numbers(&self) -> impl Iterator<Item: Debug> {
        self.probabilities
            .iter()
            .flat_map(|row| row.values)
            .copied()
    }
}

#[derive(Serialize)]
struct NumberRow {
    prediction: f64,
}

impl Answer for NumberRow {
    fn texts(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }

    fn numbers(&self) -> impl Iterator<Item: Debug> {
        std::iter::once(self.prediction)
    }
}

struct Probabilities<'a> {
    classes: &'a [String],
    values: ArrayView1<'a, f32>,
}

impl Serialize for Probabilities<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.classes.iter().zip(self.values))
    }
}
