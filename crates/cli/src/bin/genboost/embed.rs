//! `genboost embed`

use std::borrow::Cow;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use genboost::learn::Error;
use ndarray::Array2;
use serde::Serialize;

use crate::chunks;
use crate::destination::Kind;
use crate::input::{Dialect, Machine, Subject};
use crate::output::{count, note};
use crate::sink::Sink;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The round after which to take the features [default: the one with which the network predicts]
    #[arg(long, value_name = "N")]
    round: Option<NonZero<usize>>,
    /// Write to this file, whole or not at all, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one line of JSON for each row
    #[arg(long)]
    json: bool,
    /// Do not put ' before a path that a spreadsheet would run as a formula
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (subject, options) = (&arguments.subject, arguments.dialect.options());
    let model = subject.load(&arguments.machine)?;
    if let Some(path) = &arguments.out {
        subject.check_destination("--out", path, Kind::Features)?;
    }
    let (network, own_round) = model.fitted().network().ok_or(Error::NoNetwork)?;
    let (round, rounds) = (
        arguments.round.map_or(own_round, NonZero::get),
        network.reports().len(),
    );
    ensure!(
        round <= rounds,
        "there is no round {round}: the model's network has {}",
        count(rounds, "round")
    );
    let width = network
        .embed(Array2::zeros((1, network.input_width())).view(), round)?
        .ncols();
    note(format_args!(
        "Each row gets {}, those of round {round} of {rounds}",
        count(width, "feature")
    ));

    let file = model.image_shape().map(|_| "file".to_owned());
    let names = (1..=width).map(|number| format!("phi_{number}"));
    let mut header =
        Some(Vec::from_iter(file.into_iter().chain(names))).filter(|_| !arguments.json);
    let mut sink = Sink::new(arguments.out.as_deref(), arguments.verbatim)?;
    let mut print = |paths: &[PathBuf], rows: Array2<f32>| {
        let (mut csv, mut lines) = (csv::Writer::from_writer(Vec::new()), Vec::new());
        if let Some(header) = header.take() {
            sink.add_row(&mut csv, header.iter().map(String::as_str), [])?;
        }
        for (index, features) in rows.outer_iter().enumerate() {
            let (file, features) = (
                paths.get(index).map(|path| path.to_string_lossy()),
                features.to_vec(),
            );
            if arguments.json {
                serde_json::to_writer(&mut lines, &Row { file, features })?;
                lines.push(b'\n');
            } else {
                sink.add_row(&mut csv, file.as_deref(), features)?;
            }
        }
        sink.write(&[csv.into_inner()?, lines].concat())
    };
    chunks::for_each(&model, &subject.file, &options, &mut |paths, features| {
        print(paths, model.fitted().embed(features, Some(round))?)
    })?;
    // A table of no rows still gets its header.
    print(&[], Array2::zeros((0, width)))?;
    sink.finish()
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    features: Vec<f32>,
}
