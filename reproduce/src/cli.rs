//! The command line.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand};

use crate::experiment::check_known;
use crate::layout::{Layout, Table};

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
    Data(crate::data_command::Arguments),
    /// Executes the one run that standard input describes. Internal.
    #[command(hide = true)]
    Worker {
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct Options {
    /// How much to train: smoke (under a minute) or quick (minutes). Both are reduced runs
    #[arg(long, default_value = "quick")]
    pub scale: String,
    /// Run this experiment file in place of a built-in scale
    #[arg(long, value_name = "FILE", conflicts_with = "scale")]
    pub experiment: Option<PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
    /// Seeds the hold-out, the weights and the order of the rows
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Fits at a time [default: the cores, divided by --threads]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// Threads for each fit [default: the cores, divided by --jobs]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<u16>>,
    /// Where networks train: auto, cpu, cuda or cuda:N
    #[arg(long, value_name = "D", default_value = "auto")]
    pub device: String,
    /// The folder for records and tables [default: reproduce-out/SCALE, ignored by git]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

/// The cells to train and print. An empty list admits all.
#[derive(Args, Default)]
pub struct Selection {
    /// Only these tables, by number
    #[arg(long = "table", value_name = "N", value_delimiter = ',')]
    tables: Vec<String>,
    /// Only these data sets, such as letter or sim1,sim2
    #[arg(long = "dataset", value_name = "D", value_delimiter = ',')]
    datasets: Vec<String>,
    /// Only these methods, such as dense or xgboost,std
    #[arg(long = "method", value_name = "M", value_delimiter = ',')]
    methods: Vec<String>,
}

impl Selection {
    pub fn check(&self, layout: &Layout) -> Result<()> {
        let numbers: Vec<_> = layout.tables.iter().map(|t| t.number.to_string()).collect();
        let numbers: Vec<_> = numbers.iter().map(String::as_str).collect();
        check_known("table", &self.tables, &numbers)?;
        check_known("data set", &self.datasets, &layout.dataset_names())?;
        check_known("method", &self.methods, &layout.method_names())?;

        let tables = layout.tables.iter().filter(|table| self.has_table(table));
        let columns: Vec<_> = tables
            .flat_map(|t| &t.datasets)
            .map(String::as_str)
            .collect();
        for dataset in &self.datasets {
            ensure!(
                columns.contains(&dataset.as_str()),
                "{dataset} is not in table {}, whose data sets are {}",
                self.tables.join(" or "),
                columns.join(", ")
            );
        }
        Ok(())
    }

    fn has_table(&self, table: &Table) -> bool {
        admits(&self.tables, &table.number.to_string())
    }

    pub fn has(&self, table: &Table, dataset: &str, method: &str) -> bool {
        self.has_table(table) && admits(&self.datasets, dataset) && admits(&self.methods, method)
    }
}

fn admits(names: &[String], name: &str) -> bool {
    names.is_empty() || names.iter().any(|listed| listed == name)
}

impl Options {
    /// Fits at a time, and threads for each. At batch 64 a fit gains little from a second
    /// thread, so by default every core gets a fit of its own.
    pub fn share_cores(&self, cores: usize) -> (usize, usize) {
        let threads = self.threads.map(|threads| usize::from(threads.get()));
        let jobs = self
            .jobs
            .map_or((cores / threads.unwrap_or(1)).max(1), NonZero::get);
        (jobs, threads.unwrap_or((cores / jobs).max(1)))
    }
}
