//! `genboost cv`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;

use super::destination::{self, Kind};
use super::job::{self, Job};
use super::output::{self, columns, count, optional_percent, percent};
use super::progress::Progress;
use super::row::{Kept, Layout, Prediction, Probabilities, Row};
use super::sink::{Form, Sink};
use super::{hand_over, input};
use crate::learn::{FoldFigures, Measure, OperatingPoint};
use crate::report::tables::ranked_class;
use crate::{CrossValidation, Data, Options};

#[derive(Args)]
pub struct Arguments {
    /// The fits to make, each judged by rows that it left out
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(2..))]
    folds: u16,
    /// Write each row's out-of-fold prediction and probabilities to this file, as CSV
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Copy these columns into it, as text
    #[arg(long, value_name = "COLUMNS", requires = "out")]
    keep: Vec<String>,
    /// Do not put ' before text that a spreadsheet would run as a formula
    #[arg(long, requires = "out")]
    verbatim: bool,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    job: Job,
}

/// What tells the rows apart in the file of predictions.
#[derive(Default)]
struct Identities {
    names: Vec<String>,
    columns: Vec<Vec<String>>,
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (start, job) = (job::program_start(), &arguments.job);
    let method = job.method().filter(|_| Data::is_image_folder(&job.file));
    hand_over::if_torch_is_wanted(&job.machine.compute(), method)?;
    ensure!(
        job.validation_file().is_none(),
        "each fold validates on a share of its own rows, so --validation cannot be a file"
    );
    if let Some(path) = &arguments.out {
        let start = [&arguments.keep[..], &["fold,prediction".to_owned()]]
            .concat()
            .join(",");
        destination::check("--out", path, Kind::Predictions("", &start), &job.inputs())?;
    }
    destination::check_stdout(&job.inputs())?;

    let data = job.read()?;
    let identities =
        Identities::of(&data, &arguments.keep).with_context(|| input::name(&job.file))?;
    let mut progress = Progress::new();
    let fit = job.fit(data, Options::default(), start)?;
    let outcome =
        (fit.monitor(&mut progress).on_note(output::tell)).cross_validate(arguments.folds.into());
    let (all, classes) = outcome.map_err(|error| job::explain(error, &job.file))?;
    drop(progress);

    if arguments.out.is_some() {
        let form = Form {
            out: arguments.out.clone(),
            json: false,
            verbatim: arguments.verbatim,
        };
        write(&form, &all, &classes, &identities)?;
    }
    let mut figures = output::value(&all)?;
    figures["classes"] = json!(classes);
    output::result(arguments.json, &figures, || text(&all, &classes))
}

impl Identities {
    fn of(data: &Data, keep: &[String]) -> Result<Self> {
        let mut identities = Self::default();
        match data {
            Data::Table(table) => {
                identities.names = input::column_names(keep, table.names());
                identities.columns = (identities.names.iter().map(|name| table.cells(name)))
                    .collect::<Result<_, _>>()?;
            }
            Data::Images(files) => {
                ensure!(keep.is_empty(), crate::Error::ImagesHaveNoColumns);
                identities.paths = files.paths().to_vec();
            }
        }
        Ok(identities)
    }
}

fn write(
    form: &Form,
    all: &CrossValidation,
    classes: &[String],
    identities: &Identities,
) -> Result<()> {
    let layout = Layout {
        classes,
        kept: &identities.names,
        has_file: !identities.paths.is_empty(),
        has_fold: true,
        has_probabilities: true,
        ..Layout::default()
    };
    let (mut sink, answers) = (Sink::new(form, layout.header())?, &all.out_of_fold);
    sink.print(answers.folds.len(), |row| Row {
        kept: Some(Kept {
            names: &identities.names,
            columns: &identities.columns,
            row,
        }),
        file: identities.paths.get(row).map(|path| path.to_string_lossy()),
        fold: Some(answers.folds[row].map(|fold| fold + 1)),
        prediction: answers.folds[row].map(|_| match answers.classes.get(row) {
            Some(&class) => Prediction::Class(&classes[class]),
            None => Prediction::Number(answers.numbers[row]),
        }),
        probabilities: Some(Probabilities {
            classes,
            values: answers.probabilities.row(row),
        }),
        ..Row::default()
    })?;
    sink.finish()
}

fn text(all: &CrossValidation, classes: &[String]) -> String {
    let row = |figures: &FoldFigures| {
        let ends =
            [f64::min, f64::max].map(|end| figures.folds.iter().flatten().copied().reduce(end));
        let values = [
            Some(figures.mean),
            figures.deviation,
            ends[0],
            ends[1],
            Some(figures.baseline),
        ];
        let cells = values.map(|value| {
            value.map_or_else(|| "-".to_owned(), |value| figures.measure.spell(value))
        });
        [figures.measure.name().to_owned()]
            .into_iter()
            .chain(cells)
            .collect()
    };
    let header = ["", "Mean", "Deviation", "Lowest", "Highest", "Baseline"];
    let rows = all.folds.iter().map(|fold| fold.held_out_rows).sum();
    let mut text = columns(&header, all.measures.iter().map(row));
    text += &format!(
        "Over {} folds, which held out {} in all.\n",
        all.folds.len(),
        count(rows, "row")
    );
    if all
        .measures
        .iter()
        .any(|figures| figures.measure == Measure::RocAuc)
    {
        text += &(ranked_class(classes, all.positive) + "\n");
    }
    let points = Vec::from_iter(all.folds.iter().filter_map(|fold| fold.threshold));
    if !points.is_empty() {
        let each =
            |of: fn(&OperatingPoint) -> String| Vec::from_iter(points.iter().map(of)).join(", ");
        text += &format!(
            "Thresholds: {}.\nTheir recall: {}.\nTheir precision: {}.\n",
            each(|point| point.threshold.to_string()),
            each(|point| percent(point.recall)),
            each(|point| optional_percent(point.precision)),
        );
    }
    if let Some(column) = &all.group_column {
        let cost = all
            .time_column
            .as_ref()
            .map(|_| ", so each held out only some groups of its period");
        text += &format!(
            "No fold parted a group of {column:?}{}.\n",
            cost.unwrap_or_default()
        );
    }
    if let Some((column, main)) = all.time_column.as_ref().zip(all.measures.first()) {
        let folds = Vec::from_iter(
            main.folds
                .iter()
                .flatten()
                .map(|&value| main.measure.spell(value)),
        );
        text += &format!(
            "Each fold is later in {column:?} than the rows that it trained on. {} from first to last: {}.\n",
            main.measure.name(),
            folds.join(", ")
        );
    }
    text
}
