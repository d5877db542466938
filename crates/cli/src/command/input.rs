//! The flags that several commands share, and reading the files that they name.

use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use genboost_data::ImageFiles;
use rayon::ThreadPoolBuilder;

use super::destination::{self, Kind, is_stdin};
use super::hand_over;
use super::output::{count, note, warn};
use crate::{Compute, Data, Device, EngineChoice, Model, Precision, ReadOptions};

#[derive(Args)]
#[command(next_help_heading = "Reading tables (needed only where a file is ambiguous)")]
pub struct Dialect {
    /// The character between cells, or `tab` or `space`
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "CHAR", value_parser = decimal)]
    decimal: Option<char>,
    /// 01/02/2024 is 1 February
    #[arg(long, conflicts_with = "month_first")]
    day_first: bool,
    /// 01/02/2024 is 2 January
    #[arg(long)]
    month_first: bool,
    /// One more spelling of a missing value, such as -999; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The character set of a text file, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook: a name, or a position from 1 [default: the first]
    #[arg(long, value_name = "SHEET")]
    sheet: Option<String>,
}

impl Dialect {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        if let Some(delimiter) = self.delimiter {
            options = options.delimiter(delimiter);
        }
        if self.header || self.no_header {
            options = options.header(self.header);
        }
        if let Some(decimal) = self.decimal {
            options = options.decimal(decimal);
        }
        if self.day_first || self.month_first {
            options = options.day_first(self.day_first);
        }
        if let Some(name) = &self.encoding {
            options = options.encoding(name);
        }
        if let Some(name) = &self.sheet {
            options = options.sheet(name);
        }
        options
            .missing(&self.missing)
            .memory(crate::default_memory())
    }
}

fn delimiter(text: &str) -> Result<char> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text
            .parse()
            .ok()
            .context("give one character, tab or space"),
    }
}

fn decimal(text: &str) -> Result<char> {
    match text {
        "." => Ok('.'),
        "," => Ok(','),
        _ => bail!("give . or ,"),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Computing")]
pub struct Machine {
    /// The threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// auto, cpu or torch. auto takes torch only for a GPU, or to fit dense-sum or dense-concat to images
    #[arg(long, default_value_t)]
    engine: EngineChoice,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t)]
    device: Device,
    /// auto, f32 or bf16. auto takes bf16 where the hardware is faster in it, but not for the paper's recipe
    #[arg(long, default_value_t)]
    precision: Precision,
}

impl Machine {
    pub fn compute(&self) -> Compute {
        let mut compute = Compute::default();
        (compute.engine, compute.device) = (self.engine, self.device);
        compute.precision = self.precision;
        compute.threads = self.threads.map(usize::from).and_then(NonZero::new);
        compute
    }

    /// Starts the threads that read files, of which this one is the first.
    pub fn start_threads(&self) -> Result<()> {
        let pool = ThreadPoolBuilder::new().num_threads(self.compute().thread_count());
        (pool.use_current_thread().build_global()).context("cannot start the threads")
    }
}

/// A model, and the rows to apply it to.
#[derive(Args)]
pub struct Subject {
    /// A model from `genboost fit`
    pub model: PathBuf,
    /// A table, a folder of images, or - for standard input
    pub file: PathBuf,
}

impl Subject {
    /// Loads the model, unless the job is handed over. So it comes before any output.
    pub fn load(&self, machine: &Machine) -> Result<Model> {
        let mut compute = machine.compute();
        let is_open = (compute.engine, compute.device) == (EngineChoice::Auto, Device::Auto);
        if is_open && !hand_over::repays_gpu(&self.file) {
            compute.device = Device::Cpu;
        }
        hand_over::if_torch_is_wanted(&compute, None)?;
        destination::check_stdout(&[&self.model, &self.file])?;
        machine.start_threads()?;
        Ok(load(&self.model)?.compute(&compute)?)
    }

    /// Fails unless `path`, given as `flag`, can be written without harm to what is read.
    pub fn check_destination(&self, flag: &str, path: &Path, kind: Kind) -> Result<()> {
        let rows = Model::rows_path(&self.model);
        destination::check(flag, path, kind, &[&self.model, &self.file, &rows])
    }

    /// Reads labelled rows, and says how.
    pub fn read(&self, model: &Model, dialect: &Dialect) -> Result<Data> {
        let options = dialect.options();
        let data = match model.schema() {
            Some(schema) if is_stdin(&self.file) => {
                let table = schema.read_from(io::stdin(), &options);
                table.map(Data::Table).map_err(Into::into)
            }
            _ => model.read(&self.file, &options),
        };
        let data = data.with_context(|| name(&self.file))?;
        describe(&self.file, &data);
        Ok(data)
    }
}

pub fn load(path: &Path) -> Result<Model> {
    Model::load(path).with_context(|| path.display().to_string())
}

/// The columns in some `lists`, which commas separate. One of the `known` names may have a comma in it.
pub fn column_names(lists: &[String], known: &[String]) -> Vec<String> {
    let items = lists.iter().flat_map(|list| match known.contains(list) {
        true => vec![list.as_str()],
        false => list.split_terminator(',').collect(),
    });
    items.map(str::to_owned).collect()
}

/// What messages call the file.
pub fn name(path: &Path) -> String {
    match is_stdin(path) {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    }
}

/// Says how a file was read.
pub fn describe(path: &Path, data: &Data) {
    match data {
        Data::Table(table) => {
            note(format_args!("Read {}: {}", name(path), table.description()));
            warn(table.warnings());
        }
        Data::Images(files) => describe_images(path, files),
    }
}

pub fn describe_images(path: &Path, files: &ImageFiles) {
    let images = count(files.len(), "image");
    note(format_args!("Found {images} in {}", name(path)));
    if let [first, ..] = files.skipped() {
        let files = count(files.skipped().len(), "file");
        let first = first.display();
        warn([format!(
            "left out {files} other than PNG and JPEG, such as {first}"
        )]);
    }
}
