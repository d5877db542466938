//! `genboost predict`

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use genboost::{Model, Predictions};
use ndarray::ArrayView1;
use serde::{Serialize, Serializer};

use crate::chunks;
use crate::destination::Kind;
use crate::input::{Dialect, Machine, Subject};
use crate::sink::Sink;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Write to this file, whole or not at all, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Add a column for each class, with its probability
    #[arg(long)]
    proba: bool,
    /// Print one line of JSON for each row
    #[arg(long)]
    json: bool,
    /// Do not put ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let model = arguments.subject.load(&arguments.machine)?;
    if let Some(path) = &arguments.out {
        (arguments.subject).check_destination(
            "--out",
            path,
            Kind::Predictions(&model.classes()[0]),
        )?;
    }
    let mut printer = Printer {
        arguments,
        model: &model,
        sink: Sink::new(arguments.out.as_deref(), arguments.verbatim)?,
        started: false,
    };
    let (file, options) = (&arguments.subject.file, arguments.dialect.options());
    chunks::for_each(&model, file, &options, &mut |paths, features| {
        printer.print(paths, Some(&model.predict_features(features)?))
    })?;
    // A table of no rows still gets its header.
    printer.print(&[], None)?;
    printer.sink.finish()
}

struct Printer<'a> {
    arguments: &'a Arguments,
    model: &'a Model,
    sink: Sink<'a>,
    started: bool,
}

impl Printer<'_> {
    /// Prints a chunk's rows, each after its image's path if it has one.
    fn print(&mut self, paths: &[PathBuf], chunk: Option<&Predictions>) -> Result<()> {
        let (classes, proba) = (self.model.classes(), self.arguments.proba);
        let rows = chunk.into_iter().flat_map(|chunk| {
            let rows = chunk.labels.iter().zip(chunk.probabilities.outer_iter());
            rows.enumerate().map(|(index, (label, values))| Row {
                file: paths.get(index).map(|path| path.to_string_lossy()),
                prediction: label,
                probabilities: proba.then_some(Probabilities { classes, values }),
            })
        });
        let mut bytes = Vec::new();
        if self.arguments.json {
            for row in rows {
                serde_json::to_writer(&mut bytes, &row)?;
                bytes.push(b'\n');
            }
            return self.sink.write(&bytes);
        }
        let mut csv = csv::Writer::from_writer(bytes);
        if !std::mem::replace(&mut self.started, true) {
            let header = self.header();
            self.sink
                .add_row(&mut csv, header.iter().map(String::as_str), [])?;
        }
        for row in rows {
            let texts = row.file.as_deref().into_iter().chain([row.prediction]);
            let numbers = row.probabilities.iter().flat_map(|row| row.values);
            self.sink.add_row(&mut csv, texts, numbers.copied())?;
        }
        self.sink.write(&csv.into_inner()?)
    }

    fn header(&self) -> Vec<String> {
        let file = self.model.image_shape().map(|_| "file");
        let mut names = Vec::from_iter(file.into_iter().chain(["prediction"]).map(String::from));
        if self.arguments.proba {
            let classes = self.model.classes();
            let clashes = classes.iter().any(|class| names.contains(class));
            let prefix = if clashes { "p_" } else { "" };
            names.extend(classes.iter().map(|class| format!("{prefix}{class}")));
        }
        names
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    prediction: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<Probabilities<'a>>,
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
