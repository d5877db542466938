//! What `fit` and `cv` share: the flags that say what to learn, and how.

use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use bytesize::ByteSize;
use clap::Args;
use serde_json::json;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::decision::{Chosen, fraction, with_flags};
use super::destination::is_stdin;
use super::input::{self, Dialect, Machine};
use crate::table::Table;
use crate::{Data, Effort, Fit, Method, Options, Recipe, Roles, TaskChoice, Update, Validation};

#[derive(Args)]
pub struct Job {
    /// A table (CSV, TSV, Parquet, Excel, ARFF, NumPy or LIBSVM), - for standard input, or a folder
    /// with one subfolder of PNG or JPEG images for each class
    pub file: PathBuf,
    /// The column to predict: a name, a position from 1, `first` or `last`
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// auto, classify or regress. auto takes numerals that seldom repeat as numbers
    #[arg(long, default_value = "auto", value_parser = task)]
    task: TaskChoice,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    pub decision: Chosen,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    pub machine: Machine,
    /// The memory to train within, such as 4GB [default: three quarters of what is free]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// End after about this long, such as 90, 10m or 2h, with the best model so far
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    dialect: Dialect,
}

#[derive(Args)]
#[command(next_help_heading = "Columns (lists are separated by commas)")]
struct Columns {
    /// Leave these columns out
    #[arg(long, value_name = "COLUMNS")]
    ignore: Vec<String>,
    /// Take these columns as categories, even if they hold numbers
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,
    /// Take these columns as numbers
    #[arg(long, value_name = "COLUMNS")]
    numeric: Vec<String>,
    /// Take these columns as free text
    #[arg(long, value_name = "COLUMNS")]
    text: Vec<String>,
    /// Weigh each row by this column
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Keep rows with the same value here, such as one customer's, on one side of every split
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Order the rows by these dates or numbers, and validate on later rows than are trained on
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Training (by default, the recipe chooses)")]
struct Training {
    /// tuned or paper [default: tuned]
    #[arg(long)]
    recipe: Option<Recipe>,
    /// fast, normal or best: the time that the tuned recipe spends on accuracy [default: normal]
    #[arg(long)]
    effort: Option<Effort>,
    /// additive, std, dense, dense-sum, dense-concat, cmplx, hybrid, reweighted or end-to-end
    #[arg(long)]
    method: Option<Method>,
    /// exact (Algorithm 2) or gradient (Algorithm 3)
    #[arg(long, value_parser = update)]
    update: Option<Update>,
    /// The units in a block
    #[arg(long, value_name = "N")]
    width: Option<NonZero<usize>>,
    /// The most blocks in a network
    #[arg(long, value_name = "N")]
    rounds: Option<NonZero<usize>>,
    /// The passes over the rows in a round
    #[arg(long, value_name = "N")]
    epochs: Option<NonZero<usize>>,
    /// The rows in a step
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZero<usize>>,
    /// The rows that choose when to stop: a share such as 0.2, or a file. 0 keeps every round
    #[arg(long, value_name = "SHARE|FILE", value_parser = held_out, allow_negative_numbers = true)]
    validation: Option<HeldOut>,
    /// Decides everything random [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Shrink images to at most this many pixels each way [default: 32]
    #[arg(long, value_name = "PIXELS")]
    image_size: Option<NonZero<usize>>,
}

#[derive(Clone)]
enum HeldOut {
    Share(f64),
    File(PathBuf),
}

/// Loading libtorch takes about half a second before `main`, which counts toward a time limit.
pub fn program_start() -> Instant {
    let (mut system, pid) = (System::new(), sysinfo::get_current_pid().ok());
    let this = ProcessesToUpdate::Some(pid.as_slice());
    system.refresh_processes_specifics(this, false, ProcessRefreshKind::nothing().with_cpu());
    let used = pid
        .and_then(|pid| system.process(pid))
        .map_or(0, Process::accumulated_cpu_time);
    // Anything more was used by a program that this one replaced.
    let loading = Duration::from_millis(used.min(1000));
    Instant::now()
        .checked_sub(loading)
        .unwrap_or_else(Instant::now)
}

/// Adds what the library cannot know: the file's name, and the flags that would help.
pub fn explain(error: crate::Error, file: &Path) -> anyhow::Error {
    use crate::Error::{Learn, Table};
    use crate::learn::Error::{Boost, TooFewFolds};
    use genboost_boost::Error::{Diverged, Memory, Resume};
    match error {
        Table(_) => anyhow!(error).context(input::name(file)),
        Learn(Boost(Diverged { round })) => anyhow!(
            "the loss diverged in round {round}, so no model was written: try fewer --rounds, \
             a larger --batch-size, a smaller --width, or --recipe tuned"
        ),
        Learn(Boost(Memory { needed, .. })) => anyhow!(
            "{error}: give --memory {}MiB if the machine has it, or ask for a smaller model",
            needed.div_ceil(1 << 20)
        ),
        Learn(Boost(Resume(_))) => anyhow!("{error}; without --resume, the fit starts afresh"),
        Learn(TooFewFolds { possible: 2.., .. }) => anyhow!("{error}; give fewer --folds"),
        _ => with_flags(error),
    }
}

impl Job {
    /// The files that it reads.
    pub fn inputs(&self) -> Vec<&Path> {
        [self.file.as_path()]
            .into_iter()
            .chain(self.validation_file())
            .collect()
    }

    pub fn validation_file(&self) -> Option<&Path> {
        match &self.training.validation {
            Some(HeldOut::File(path)) => Some(path),
            _ => None,
        }
    }

    pub fn method(&self) -> Option<Method> {
        self.training.method
    }

    /// The fit of `data` that the flags ask for, as far as they change the `options`. The program began at `start`.
    pub fn fit<'a>(&self, data: Data, options: Options, start: Instant) -> Result<Fit<'a>> {
        let validation = match &self.training.validation {
            None => Validation::Auto,
            Some(HeldOut::Share(share)) => Validation::Share(*share),
            Some(HeldOut::File(path)) => Validation::File(path.clone(), self.dialect.options()),
        };
        let roles = self.roles(&data)?;
        let mut fit = Fit::new(data)
            .task(self.task)
            .options(self.training.over(options))
            .validation(validation)
            .compute(self.machine.compute());
        if let Some(roles) = roles {
            fit = fit.roles(roles);
        }
        if let Some(class) = &self.decision.given.positive {
            fit = fit.positive(class);
        }
        if let Some(rule) = self.decision.rule() {
            fit = fit.threshold(rule);
        }
        if let Some(memory) = self.memory {
            fit = fit.memory(memory.as_u64());
        }
        if let Some(limit) = self.time_limit {
            fit = fit.time_limit(limit.saturating_sub(start.elapsed()));
        }
        if let Some(pixels) = self.training.image_size {
            fit = fit.image_size(pixels);
        }
        Ok(fit)
    }

    pub fn read(&self) -> Result<Data> {
        self.machine.start_threads()?;
        let mut options = self.dialect.options();
        if let Some(target) = &self.target {
            options = options.target(target);
        }
        let data = match is_stdin(&self.file) {
            true => {
                (Table::from_reader(io::stdin(), &options).map(Data::Table)).map_err(Into::into)
            }
            false => Data::read(&self.file, &options),
        };
        let data = data.with_context(|| input::name(&self.file))?;
        input::describe(&self.file, &data);
        Ok(data)
    }

    fn roles(&self, data: &Data) -> Result<Option<Roles>> {
        let Columns {
            ignore,
            categorical,
            numeric,
            text,
            weight,
            group,
            time,
        } = &self.columns;
        let Data::Table(table) = data else {
            let mut named = ([&self.target, weight, group, time].into_iter().flatten())
                .chain([ignore, categorical, numeric, text].into_iter().flatten());
            ensure!(named.next().is_none(), crate::Error::ImagesHaveNoColumns);
            return Ok(None);
        };
        let names = table.names();
        let target = self.target.as_ref().with_context(|| {
            let more = if names.len() > 20 { ", ..." } else { "" };
            let names = names[..names.len().min(20)].join(", ");
            format!("name the column to predict with --target: {names}{more}")
        })?;
        let split = |lists| input::column_names(lists, names);
        let mut roles = Roles::new(target)
            .ignore(split(ignore))
            .categorical(split(categorical))
            .numeric(split(numeric))
            .text(split(text));
        if let Some(column) = weight {
            roles = roles.weight(column);
        }
        if let Some(column) = group {
            roles = roles.group(column);
        }
        if let Some(column) = time {
            roles = roles.time(column);
        }
        Ok(Some(roles))
    }
}

impl Training {
    /// `options`, changed by the flags that were given.
    fn over(&self, mut options: Options) -> Options {
        options.recipe = self.recipe.unwrap_or(options.recipe);
        options.effort = self.effort.unwrap_or(options.effort);
        options.method = self.method.or(options.method);
        options.update = self.update.or(options.update);
        options.width = self.width.map(NonZero::get).or(options.width);
        options.rounds = self.rounds.map(NonZero::get).or(options.rounds);
        options.epochs = self.epochs.map(NonZero::get).or(options.epochs);
        options.batch_size = self.batch_size.map(NonZero::get).or(options.batch_size);
        options.seed = self.seed.unwrap_or(options.seed);
        options
    }
}

fn task(name: &str) -> Result<TaskChoice> {
    match name {
        "auto" => Ok(TaskChoice::Auto),
        "classify" => Ok(TaskChoice::Classify),
        "regress" => Ok(TaskChoice::Regress),
        _ => Err(anyhow!("use auto, classify or regress")),
    }
}

fn update(name: &str) -> Result<Update> {
    let update = serde_json::from_value(json!(name));
    update.map_err(|_| anyhow!("use exact or gradient"))
}

fn held_out(text: &str) -> Result<HeldOut> {
    let Ok(share) = fraction(text) else {
        ensure!(Path::new(text).exists(), "it is neither a share nor a file");
        return Ok(HeldOut::File(text.into()));
    };
    ensure!(
        (0.0..1.0).contains(&share),
        "a share must be at least 0 and below 1"
    );
    Ok(HeldOut::Share(share))
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    };
    ensure!(!duration.is_zero(), "it must be more than 0");
    Ok(duration)
}
