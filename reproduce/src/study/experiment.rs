//! Experiment files: which settings each cell of the tables tries.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::grid::Grid;
use super::layout::{LAYOUT, Method};
use super::run::{Learner, RowLimits, Written, written_scaling};
use crate::fit::Recipe;

/// The scales that are built into the binary.
const SCALES: [(&str, &str); 5] = [
    ("smoke", include_str!("../../experiments/smoke.toml")),
    ("quick", include_str!("../../experiments/quick.toml")),
    ("standard", include_str!("../../experiments/standard.toml")),
    ("authors", include_str!("../../experiments/authors.toml")),
    ("paper", include_str!("../../experiments/paper.toml")),
];

const MOST_SEEDS: usize = 100;

/// One scale of the reproduction.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    pub scale: String,
    /// Whether this is less than the paper's protocol. Every number is then labelled so.
    pub reduced: bool,
    pub description: String,
    pub datasets: BTreeMap<String, RowLimits>,
    settings: Vec<Layer>,
    /// The file as it was written.
    #[serde(skip)]
    pub text: String,
    /// By data set, then by method.
    #[serde(skip)]
    grids: BTreeMap<String, BTreeMap<String, Grid>>,
}

/// Settings for some cells. A later layer overrides an earlier one.
#[derive(Deserialize)]
struct Layer {
    learners: Option<Vec<Learner>>,
    methods: Option<Vec<String>>,
    datasets: Option<Vec<String>>,
    seeds: Option<usize>,
    fixed_rounds: Option<bool>,
    skip: Option<bool>,
    rerun: Option<bool>,
    #[serde(flatten)]
    values: Written,
}

impl Layer {
    fn covers(&self, dataset: &str, method: &str) -> bool {
        let admits = |names: &Option<Vec<String>>, name: &str| {
            (names.as_ref()).is_none_or(|all| all.iter().any(|n| n == name))
        };
        let row = &LAYOUT.methods[method];
        let mut names = row.control_of.as_deref().into_iter().chain([method]);
        admits(&self.datasets, dataset)
            && names.any(|name| admits(&self.methods, name))
            && (self.learners.as_ref()).is_none_or(|all| all.contains(&row.learner))
    }

    fn check(&self) -> Result<()> {
        let (methods, datasets) = (self.methods.iter(), self.datasets.iter());
        check_known("method", methods.flatten(), &LAYOUT.method_names())?;
        check_known("data set", datasets.flatten(), &LAYOUT.dataset_names())?;
        ensure!(
            !self.values.contains_key("seed"),
            "the first seed is set by --seed, and their number by `seeds`"
        );
        ensure!(
            (self.seeds).is_none_or(|seeds| (1..=MOST_SEEDS).contains(&seeds)),
            "`seeds` must be from 1 to {MOST_SEEDS}"
        );
        Ok(())
    }
}

impl Experiment {
    pub fn built_in(scale: &str) -> Result<Self> {
        let Some((_, text)) = SCALES.iter().find(|(name, _)| *name == scale) else {
            bail!(unknown("scale", scale, &SCALES.map(|(name, _)| name)));
        };
        Self::parse(text).with_context(|| format!("the built-in {scale}.toml is invalid"))
    }

    pub fn from_file(path: &Path) -> Result<Self> {
        let read = || Self::parse(&fs::read_to_string(path)?);
        read().with_context(|| format!("cannot use the experiment {}", path.display()))
    }

    /// Gives `None` if the experiment leaves the cell out.
    pub fn grid(&self, dataset: &str, method: &str) -> Option<&Grid> {
        self.grids.get(dataset)?.get(method)
    }

    fn parse(text: &str) -> Result<Self> {
        let mut experiment: Self = toml::from_str(text)?;
        experiment.check_names()?;
        experiment.text = text.to_owned();
        for (dataset, method) in LAYOUT.tables.iter().flat_map(|table| table.cells()) {
            let grid = (experiment.merge(dataset, method))
                .with_context(|| format!("the settings of {method} on {dataset}"))?;
            let column = experiment.grids.entry(dataset.to_owned()).or_default();
            column.extend(grid.map(|grid| (method.to_owned(), grid)));
        }
        Ok(experiment)
    }

    fn check_names(&self) -> Result<()> {
        // The scale names a folder and fills a spreadsheet's cell.
        ensure!(
            self.scale.starts_with(char::is_alphanumeric)
                && (self.scale.chars()).all(|c| c.is_alphanumeric() || "-_".contains(c)),
            "the scale `{}` must start with a letter or digit and hold only those, `-` and `_`",
            self.scale
        );
        check_known("data set", self.datasets.keys(), &LAYOUT.dataset_names())?;
        for (dataset, limits) in &self.datasets {
            ensure!(
                limits.train_rows.is_none_or(|rows| rows >= 5) && limits.test_rows != Some(0),
                "{dataset} needs train_rows of 5 or more and test_rows of 1 or more"
            );
        }
        self.settings.iter().try_for_each(Layer::check)
    }

    /// Lays the layers that cover a cell over each other, and checks every point of the result.
    fn merge(&self, dataset: &str, method: &str) -> Result<Option<Grid>> {
        let row = &LAYOUT.methods[method];
        let layers = || self.settings.iter().filter(|l| l.covers(dataset, method));
        let last = |flag: fn(&Layer) -> Option<bool>| layers().rev().find_map(flag) == Some(true);
        // A layer of nothing but `seeds` brings no cell into being.
        let describes = |layer: &Layer| {
            layer.methods.is_some() || (row.variant_of.is_none() && !layer.values.is_empty())
        };
        if !layers().any(describes) || last(|l| l.skip) || !self.datasets.contains_key(dataset) {
            return Ok(None);
        }
        let seeds = layers().rev().find_map(|layer| layer.seeds).unwrap_or(1);
        let rerun = last(|layer| layer.rerun);
        if let Some(scale) = &row.from_scale {
            ensure!(
                layers().all(|layer| layer.methods.is_none() || layer.values.is_empty()),
                "this row has the {scale} scale's settings, and takes no others"
            );
            let theirs = Self::built_in(scale)?
                .grid(dataset, LAYOUT.in_paper(method))
                .cloned();
            return Ok(theirs.map(|grid| Grid {
                seeds,
                rerun,
                ..grid
            }));
        }
        let mut merged = Written::new();
        if LAYOUT.datasets[dataset].conv && row.learner.has_paper_blocks() {
            merged.insert("block".to_owned(), "conv".into());
        }
        merged.extend(layers().flat_map(|layer| layer.values.clone()));
        for (name, value) in &row.settings {
            ensure!(
                merged.insert(name.clone(), value.clone()).is_none(),
                "`{name}` is fixed by the row; choose rows with `methods = [...]`"
            );
        }
        let fixed = row.fixed_rounds || last(|layer| layer.fixed_rounds);
        let grid = Grid {
            rerun,
            ..Grid::new(merged, seeds, fixed)?
        };
        for candidate in grid.candidates() {
            Recipe::read(row.learner, &candidate, 0)?;
            written_scaling(&candidate)?;
            check_growth(row, &candidate)?;
        }
        Ok(Some(grid))
    }
}

fn check_growth(row: &Method, settings: &Written) -> Result<()> {
    let growth = settings.get("growth").and_then(|growth| growth.as_i64());
    match row.growth_sign {
        // Without a `growth`, the library widens.
        Some(sign) if sign != growth.map_or(1, i64::signum) => {
            let side = if sign < 0 { "below" } else { "above" };
            bail!("this row needs a `growth` {side} 0")
        }
        _ => Ok(()),
    }
}

fn unknown(kind: &str, name: &str, valid: &[&str]) -> String {
    format!(
        "unknown {kind} `{name}`; the valid ones are {}",
        valid.join(", ")
    )
}

/// Refuses the first of `names` that is not valid, and lists those that are.
pub fn check_known<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a String>,
    valid: &[&str],
) -> Result<()> {
    match (names.into_iter()).find(|name| !valid.contains(&name.as_str())) {
        Some(name) => bail!(unknown(kind, name, valid)),
        None => Ok(()),
    }
}
