//! The `genboost` command. Results go to standard output, and everything else to standard error.
//!
//! It lies in the library so that the Python package can run it too. Nothing else there prints.

mod bound;
mod calibrate;
mod certify;
mod chunks;
mod cv;
mod decision;
mod destination;
mod embed;
mod evaluate;
mod example;
mod export;
mod figures;
mod fit;
mod hand_over;
mod input;
mod inspect;
mod job;
mod lock;
mod output;
mod predict;
mod progress;
mod row;
mod sink;
mod strip;

use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

pub use bound::answer_json as bound;
pub use destination::write_whole;
pub use inspect::figures as inspect;

/// Trains a model of classes or numbers on a table or a folder of images, and states its error.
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
    /// Cross-validate a fit: its figures with their spread, and out-of-fold predictions
    Cv(Box<cv::Arguments>),
    /// Ready a model for guaranteed sets, intervals and abstention, or set its threshold
    Calibrate(calibrate::Arguments),
    /// Print each row's prediction as CSV, with any guarantees and reasons
    Predict(predict::Arguments),
    /// Print the features that a model's network makes of each row, as CSV
    Embed(embed::Arguments),
    /// Measure a model on labelled rows
    Evaluate(evaluate::Arguments),
    /// Bound a model's error rate, with rows that it was not trained on
    Certify(certify::Arguments),
    /// Write a model as an ONNX graph, for onnxruntime and others to run
    Export(export::Arguments),
    /// Compute a generalization bound from numbers
    Bound(bound::Arguments),
    /// Show what a model holds
    Inspect(inspect::Arguments),
    /// Copy a model of format 1 without its rows' hashes and rare categories
    Strip(strip::Arguments),
    /// Print a made-up table of customers, to try these commands on
    Example(example::Arguments),
    /// Print a script that completes these commands in a shell
    Completions { shell: Shell },
}

const EXAMPLE: &str = "\
Example:
  genboost example > customers.csv
  genboost fit customers.csv --target churned --test 0.25 --out churn.model --report report.html
  genboost example --rows 5 --seed 1 > new.csv
  genboost predict churn.model new.csv --keep customer --coverage 0.95 --explain 2";

/// Runs the command with the `arguments` that follow its name, and returns its exit code.
/// It takes the process for its own: it may exit, or replace it by the build with libtorch.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let all = ["genboost".into()].into_iter().chain(arguments.clone());
    let Arguments { command, quiet } = Arguments::parse_from(all);
    hand_over::remember(arguments);
    output::set_quiet(quiet);
    match run(command) {
        Err(error) if !error.is::<output::ReaderLeft>() => {
            output::error(&error);
            1
        }
        _ => 0,
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Cv(arguments) => cv::run(&arguments),
        Command::Calibrate(arguments) => calibrate::run(&arguments),
        Command::Example(arguments) => example::run(&arguments),
        Command::Predict(arguments) => predict::run(&arguments),
        Command::Embed(arguments) => embed::run(&arguments),
        Command::Evaluate(arguments) => evaluate::run(&arguments),
        Command::Certify(arguments) => certify::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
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
