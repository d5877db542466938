//! The command line.

use std::num::NonZero;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand, ValueEnum};
use genboost::{Device, EngineChoice, Precision};

use crate::data_command;
use crate::study::selection::Selection;

/// Regenerates the tables of Generalized Boosting (Suggala, Liu and Ravikumar, 2020).
///
/// Finished runs are skipped, so the same command continues after an interruption. Data is read
/// from GENBOOST_DATA, or else downloaded; GENBOOST_OFFLINE=1 forbids downloads.
#[derive(Parser)]
#[command(name = "reproduce", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Rebuilds the tables from the records, with no training, data or XGBoost
    Report(ReportOptions),
    Data(data_command::Arguments),
    /// Executes the one run that standard input describes. Internal.
    #[command(hide = true)]
    Worker {
        folder: PathBuf,
    },
    /// Executes one task of a Slurm job array. Internal.
    #[command(hide = true)]
    Task {
        folder: PathBuf,
        batch: String,
    },
}

#[derive(Args)]
pub struct Options {
    /// How much to train: smoke (tiny), quick (minutes), standard (hours), authors (a GPU) or
    /// paper (a cluster)
    #[arg(long, default_value = "quick")]
    pub scale: String,
    /// Run this experiment file in place of a built-in scale
    #[arg(long, value_name = "FILE", conflicts_with = "scale")]
    pub experiment: Option<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
    /// Seeds the search and the first final fit; further fits count up from it
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u32,
    /// Train only the first N of each cell's seeds [default: all that the experiment asks for]
    #[arg(long, value_name = "N")]
    pub seeds: Option<NonZero<usize>>,
    /// The folder for records and tables [default: reproduce-out/SCALE, ignored by git]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// List the missing runs with estimates of time and memory, and train nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Where the runs go
    #[arg(long, default_value = "local", help_heading = "Resources")]
    pub on: Place,
    /// Fits at a time [default: the cores, divided by --threads; on a GPU, 1; on Slurm, no limit]
    #[arg(long, value_name = "N", help_heading = "Resources")]
    pub jobs: Option<NonZero<usize>>,
    /// Threads for each fit [default: the cores, divided by --jobs; on Slurm, 1]
    #[arg(long, value_name = "N", help_heading = "Resources")]
    pub threads: Option<NonZero<u16>>,
    /// What trains the networks: cpu, torch, or auto, which takes torch only for a GPU
    #[arg(long, default_value = "auto", help_heading = "Resources")]
    pub engine: EngineChoice,
    /// Where networks train: auto, cpu, cuda or cuda:N. All jobs share it
    #[arg(
        long,
        value_name = "D",
        default_value = "auto",
        help_heading = "Resources"
    )]
    pub device: Device,
    /// f32, bf16, or auto, which takes bf16 only for the tuned row, where the hardware is faster in it
    #[arg(long, default_value = "auto", help_heading = "Resources")]
    pub precision: Precision,
    /// Memory for all fits together, such as 8GB; on Slurm, for each job [default: 3/4 of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Resources")]
    pub memory: Option<u64>,
    #[command(flatten)]
    pub slurm: SlurmOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Place {
    Local,
    Slurm,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "With --on slurm")]
pub struct SlurmOptions {
    /// The partition of every job; with --gpus, of those that get a GPU
    #[arg(long, value_name = "NAME")]
    pub partition: Option<String>,
    /// With --gpus, the partition of the jobs that need none [default: the cluster's]
    #[arg(long, value_name = "NAME", requires = "gpus")]
    pub cpu_partition: Option<String>,
    /// The time limit of each job, as sbatch takes it: minutes, H:M:S or D-H
    #[arg(long, value_name = "LIMIT")]
    pub time: Option<String>,
    /// The GPUs of each job that trains a network, such as 1 or a100:1
    #[arg(long, value_name = "[TYPE:]N")]
    pub gpus: Option<String>,
    /// A further option for every sbatch call, as in --sbatch=--account=lab. May be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    pub sbatch: Vec<String>,
}

#[derive(Args)]
pub struct ReportOptions {
    /// The folder that a run wrote [default: reproduce-out/SCALE]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Read the records as this scale, not as the experiment that was last run in the folder
    #[arg(long)]
    pub scale: Option<String>,
    /// Read the records as this experiment file
    #[arg(long, value_name = "FILE", conflicts_with = "scale")]
    pub experiment: Option<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
    /// Also fill the marked regions of these Markdown files, or of those in these folders
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub docs: Vec<PathBuf>,
    /// Write nothing, and exit with 1 if a file differs from what would be written
    #[arg(long)]
    pub check: bool,
}

fn size(text: &str) -> Result<u64, String> {
    let bytes = text.parse::<ByteSize>().ok().map(|size| size.as_u64());
    // A bare number would be bytes, which nobody means.
    let bytes = bytes.filter(|&bytes| bytes >= 1_000_000);
    bytes.ok_or_else(|| "give 1MB or more with its unit, such as 500MB or 8GiB".to_owned())
}
