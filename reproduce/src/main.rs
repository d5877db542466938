//! `reproduce` trains every method on the paper's data and prints its tables beside the
//! published ones. `docs/reproduce.md` is the manual.
//!
//! The [`study`] says which runs are missing. They go to this machine's workers ([`local`]) or to
//! a cluster ([`slurm`]), where each is a [`fit`] that leaves a record in the [`store`]. The
//! [`report`] is made from the records.

mod bounds;
mod cli;
mod commands;
mod data;
mod data_command;
mod estimate;
mod fit;
mod local;
mod machine;
mod output;
mod progress;
mod report;
mod slurm;
mod store;
mod study;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::{Cli, Command};
use crate::output::note;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        None => commands::train::run(&cli.options),
        Some(Command::Report(options)) => commands::report::run(&options),
        Some(Command::Data(arguments)) => data_command::run(&arguments),
        Some(Command::Task { folder, batch }) => {
            slurm::batch::serve(&folder, &batch).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Worker { folder }) => {
            local::worker::serve(&folder).map(|()| ExitCode::SUCCESS)
        }
    };
    result.unwrap_or_else(|error| {
        note(&format!("error: {error:#}"));
        ExitCode::from(2)
    })
}
