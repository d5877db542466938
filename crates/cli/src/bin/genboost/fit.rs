//! `genboost fit`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};
use bytesize::ByteSize;
use clap::Args;
use genboost::table::Table;
use genboost::{
    Checkpoint, Data, Effort, Fit, Method, Model, Note, Options, Recipe, Roles, TaskChoice, Update,
    Validation,
};
use serde_json::json;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::destination::{self, Kind, is_stdin};
use crate::hand_over;
use crate::input::{self, Dialect, Machine};
use crate::inspect;
use crate::lock::Lock;
use crate::output::{self, note, warn};
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    /// A table (CSV, TSV, Parquet, Excel, ARFF, NumPy or LIBSVM), - for standard input, or a folder
    /// with one subfolder of PNG or JPEG images for each class
    file: PathBuf,
    /// The column to predict: a name, a position from 1, `first` or `last`
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// auto, classify or regress. auto takes numerals that seldom repeat as numbers
    #[arg(long, default_value = "auto", value_parser = task)]
    task: TaskChoice,
    /// Where to write the model. MODEL.rows, beside it, is as private as the data
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Go on from the last checkpoint of a fit to the same --out, or add --rounds to its model
    #[arg(long)]
    resume: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    machine: Machine,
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

pub fn run(arguments: &Arguments) -> Result<()> {
    let start = program_start();
    let checkpoint_path = arguments.out.with_added_extension("checkpoint");
    let mut inputs = vec![arguments.file.as_path()];
    let validation = match &arguments.training.validation {
        None => Validation::Auto,
        Some(HeldOut::Share(share)) => Validation::Share(*share),
        Some(HeldOut::File(path)) => {
            inputs.push(path);
            Validation::File(path.clone(), arguments.dialect.options())
        }
    };
    let compute = arguments.machine.compute();
    hand_over::if_torch_is_wanted(&compute, arguments.method_on_images(&checkpoint_path))?;
    destination::check_model(&arguments.out, &inputs)?;
    destination::check("the checkpoint", &checkpoint_path, Kind::Companion, &inputs)?;
    destination::check_stdout(&inputs)?;
    let _lock = Lock::take(&arguments.out, &inputs)?;
    let checkpoint = arguments.earlier_fit(&checkpoint_path)?;
    let options = checkpoint.as_ref().map(|earlier| earlier.options().clone());
    let options = arguments.training.over(options.unwrap_or_default());

    let data = arguments.read()?;
    let roles = arguments.roles(&data)?;
    let rows = data.rows();
    let is_images = matches!(data, Data::Images(_));
    let mut progress = Progress::new();
    let mut warnings = Vec::new();
    let mut fit = Fit::new(data)
        .task(arguments.task)
        .options(options)
        .validation(validation)
        .compute(compute)
        .checkpoint_to(&checkpoint_path)
        .monitor(&mut progress)
        .on_note(|message| match message {
            Note::Info(text) => note(text),
            Note::Warning(text) => {
                warn([text]);
                warnings.push(text.to_owned());
            }
            _ => {}
        });
    if let Some(roles) = roles {
        fit = fit.roles(roles);
    }
    if let Some(memory) = arguments.memory {
        fit = fit.memory(memory.as_u64());
    }
    if let Some(limit) = arguments.time_limit {
        fit = fit.time_limit(limit.saturating_sub(start.elapsed()));
    }
    if let Some(pixels) = arguments.training.image_size {
        fit = fit.image_size(pixels);
    }
    if let Some(checkpoint) = checkpoint {
        fit = fit.resume(checkpoint);
    }
    let model = fit.run().map_err(|error| explain(error, &arguments.file))?;
    drop(progress);

    model.save(&arguments.out)?;
    // The model holds all that a later --resume needs.
    let _ = fs::remove_file(&checkpoint_path);
    let summary = model.fitted().summary();
    if summary.cut_short && model.is_resumable() {
        let is_sample = is_images && summary.rows < rows;
        let remedy = if is_sample {
            ""
        } else {
            "; --resume goes on with it"
        };
        warn([format!("the time limit ended the fit early{remedy}")]);
    }
    conclude(arguments, &model, &warnings, start.elapsed())
}

/// Loading libtorch takes about half a second before `main`, which counts toward a time limit.
fn program_start() -> Instant {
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
fn explain(error: genboost::Error, file: &Path) -> anyhow::Error {
    use genboost::Error::{Learn, Table};
    use genboost::learn::Error::Boost;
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
        _ => error.into(),
    }
}

fn conclude(arguments: &Arguments, model: &Model, said: &[String], took: Duration) -> Result<()> {
    let (out, seconds) = (arguments.out.display(), took.as_secs_f64());
    note(format_args!("Wrote {out} after {seconds:.1} s"));
    destination::note_rows(&arguments.out);
    let mut figures = inspect::figures(model)?;
    figures["seconds"] = json!(seconds);
    figures["warnings"] = json!(said);
    output::result(arguments.json, &figures, || inspect::training(model))
}

impl Arguments {
    /// The method, if the fit is of images. [`Self::earlier_fit`] reports what cannot be read here.
    fn method_on_images(&self, checkpoint: &Path) -> Option<Method> {
        Data::is_image_folder(&self.file).then_some(())?;
        if self.training.method.is_some() || !self.resume {
            return self.training.method;
        }
        let earlier = match checkpoint.exists() {
            true => Checkpoint::load(checkpoint),
            false => Model::load(self.out.is_file().then_some(&self.out)?)
                .ok()?
                .checkpoint(),
        };
        earlier.ok()?.options().method
    }

    /// What `--resume` goes on from.
    fn earlier_fit(&self, path: &Path) -> Result<Option<Checkpoint>> {
        let (checkpoint, out) = (path.display(), self.out.display());
        if !self.resume {
            if path.exists() {
                warn([format!(
                    "starting afresh; --resume would go on from {checkpoint}"
                )]);
            }
            return Ok(None);
        }
        let remedy = "cannot resume (without --resume, the fit starts afresh)";
        if path.exists() {
            note(format_args!("Resuming from {checkpoint}"));
            Checkpoint::load(path).map(Some).context(remedy)
        } else if self.out.exists() {
            note(format_args!("Resuming from {out}"));
            let model = input::load(&self.out).context(remedy)?;
            Ok(Some(model.checkpoint()?))
        } else {
            note(format_args!(
                "There is no {checkpoint} to resume, so the fit starts afresh"
            ));
            Ok(None)
        }
    }

    fn read(&self) -> Result<Data> {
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
        } = &self.columns;
        let Data::Table(table) = data else {
            let mut named = (self.target.iter().chain(weight))
                .chain([ignore, categorical, numeric, text].into_iter().flatten());
            ensure!(named.next().is_none(), genboost::Error::ImagesHaveNoColumns);
            return Ok(None);
        };
        let names = table.names();
        let target = self.target.as_ref().with_context(|| {
            let more = if names.len() > 20 { ", ..." } else { "" };
            let names = names[..names.len().min(20)].join(", ");
            format!("name the column to predict with --target: {names}{more}")
        })?;
        // A column's own name may have a comma in it.
        let split = |lists: &[String]| {
            let items = lists.iter().flat_map(|list| match names.contains(list) {
                true => vec![list.as_str()],
                false => list.split_terminator(',').collect(),
            });
            Vec::from_iter(items.map(str::to_owned))
        };
        let roles = Roles::new(target)
            .ignore(split(ignore))
            .categorical(split(categorical))
            .numeric(split(numeric))
            .text(split(text));
        Ok(Some(match weight {
            Some(column) => roles.weight(column),
            None => roles,
        }))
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
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    let Ok(share) = share else {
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
