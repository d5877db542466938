//! `genboost embed`

use std::borrow::Cow;
use std::num::NonZero;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use super::chunks;
use super::destination::Kind;
use super::input::{Dialect, Machine, Subject};
use super::output::{count, note};
use super::sink::{Answer, Cells, Form, Sink};
use crate::learn::Error;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The round after which to take the features [default: the one with which the network predicts]
    #[arg(long, value_name = "N")]
    round: Option<NonZero<usize>>,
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
    let width = network.embedded_width(round)?;
    let file = model.image_shape().map(|_| "file".to_owned());
    let names = (1..=width).map(|number| format!("phi_{number}"));
    let header = file.into_iter().chain(names).collect();
    if let Some(path) = &arguments.form.out {
        subject.check_destination("--out", path, Kind::Features)?;
    }
    let sink = Sink::new(&arguments.form, header)?;
    note(format_args!(
        "Each row gets {}, those of round {round} of {rounds}",
        count(width, "feature")
    ));

    chunks::for_each(&model, &subject.file, &options, sink, &|chunk, sink| {
        (chunk.unknown).add(model.fitted().encoder(), chunk.features)?;
        let rows = model.fitted().embed(chunk.features, Some(round))?;
        sink.print(rows.nrows(), |row| Row {
            file: chunk.paths.get(row).map(|path| path.to_string_lossy()),
            features: rows.row(row).to_vec(),
        })
    })
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    features: Vec<f32>,
}

impl Answer for Row<'_> {
    fn write(&self, cells: &mut Cells) -> Result<()> {
        self.file.iter().try_for_each(|file| cells.text(file))?;
        self.features
            .iter()
            .try_for_each(|value| cells.number(value))
    }
}
