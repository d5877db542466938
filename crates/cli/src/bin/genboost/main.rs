//! The `genboost` command. Results go to standard output, and everything else to standard error.

mod bound;
mod certify;
mod chunks;
mod destination;
mod embed;
mod evaluate;
mod fit;
mod hand_over;
mod input;
mod inspect;
mod lock;
mod output;
mod predict;
mod progress;
mod report;
mod sink;
mod strip;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

/// Trains a classifier on a table or a folder of images, and states its error.
#[derive(Parser)]
#[command(name = "genboost", bin_name = "genboost", version, after_help = EXAMPLE)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print no progress or notes: only results, warnings and errors
    #[arg(long, short, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Train a model
    Fit(Box<fit::Arguments>),
    /// Print each row's predicted class, as CSV
    Predict(predict::Arguments),
    /// Print the features that a model's network makes of each row, as CSV
    Embed(embed::Arguments),
    /// Measure a model on labelled rows
    Evaluate(evaluate::Arguments),
    /// Bound a model's error rate, with rows that it was not trained on
    Certify(certify::Arguments),
    /// Compute a generalization bound from numbers
    Bound(bound::Arguments),
    /// Show what a model holds
    Inspect(inspect::Arguments),
    /// Copy a model of format 1 without its rows' hashes and rare categories
    Strip(strip::Arguments),
    /// Print a script that completes these commands in a shell
    Completions { shell: Shell },
}

const EXAMPLE: &str = "\
Example:
  genboost fit train.csv --target species --out model.safetensors
  genboost evaluate model.safetensors test.csv --report report.html
  genboost predict model.safetensors new.csv > predictions.csv";

fn main() -> ExitCode {
    let Arguments { command, quiet } = Arguments::parse();
    output::set_quiet(quiet);
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<output::ReaderLeft>() => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Predict(arguments) => predict::run(&arguments),
        Command::Embed(arguments) => embed::run(&arguments),
        Command::Evaluate(arguments) => evaluate::run(&arguments),
        Command::Certify(arguments) => certify::run(&arguments),
        Command::Bound(arguments) => bound::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Strip(arguments) => strip::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "genboost", &mut script);
            output::write(&script)
        }
    }
}
