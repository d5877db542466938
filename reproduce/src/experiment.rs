//! Experiment files: which settings each cell of the tables tries.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::layout::Layout;
use crate::learners::Recipe;
use crate::run::{Learner, RowLimits, Written};

/// The scales that are built into the binary.
pub const SCALES: [(&str, &str); 2] = [
    ("smoke", include_str!("../experiments/smoke.toml")),
    ("quick", include_str!("../experiments/quick.toml")),
];

/// The paper's largest grid has 30 points. Far more is a slip that would never finish.
const MOST_CANDIDATES: usize = 1000;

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
}

/// Settings for some cells. A later layer overrides an earlier one.
#[derive(Deserialize)]
struct Layer {
    learners: Option<Vec<Learner>>,
    methods: Option<Vec<String>>,
    datasets: Option<Vec<String>>,
    #[serde(flatten)]
    values: Written,
}

impl Layer {
    fn covers(&self, dataset: &str, method: &str, learner: Learner) -> bool {
        let admits = |names: &Option<Vec<String>>, name: &str| {
            names
                .as_ref()
                .is_none_or(|all| all.iter().any(|n| n == name))
        };
        admits(&self.datasets, dataset)
            && admits(&self.methods, method)
            && self
                .learners
                .as_ref()
                .is_none_or(|all| all.contains(&learner))
    }
}

impl Experiment {
    pub fn built_in(scale: &str, layout: &Layout) -> Result<Self> {
        let Some((_, text)) = SCALES.iter().find(|(name, _)| *name == scale) else {
            bail!(unknown("scale", scale, &SCALES.map(|(name, _)| name)));
        };
        Self::parse(text, layout).with_context(|| format!("the built-in {scale}.toml is invalid"))
    }

    pub fn from_file(path: &Path, layout: &Layout) -> Result<Self> {
        let read = || Self::parse(&fs::read_to_string(path)?, layout);
        read().with_context(|| format!("cannot use the experiment {}", path.display()))
    }

    fn parse(text: &str, layout: &Layout) -> Result<Self> {
        let experiment: Self = toml::from_str(text)?;
        experiment.check_names(layout)?;
        for dataset in experiment.datasets.keys() {
            for (name, method) in &layout.methods {
                let check = || -> Result<()> {
                    let candidates = experiment.candidates(layout, dataset, name)?;
                    (candidates.iter())
                        .try_for_each(|c| Recipe::read(method.learner, c, 0).map(drop))
                };
                check().with_context(|| format!("the settings of {name} on {dataset}"))?;
            }
        }
        Ok(experiment)
    }

    fn check_names(&self, layout: &Layout) -> Result<()> {
        // The scale names a folder and fills a spreadsheet's cell.
        ensure!(
            self.scale.starts_with(char::is_alphanumeric)
                && (self.scale.chars()).all(|c| c.is_alphanumeric() || "-_".contains(c)),
            "the scale `{}` must start with a letter or digit and hold only those, `-` and `_`",
            self.scale
        );
        for (dataset, limits) in &self.datasets {
            check_known("data set", [dataset], &layout.dataset_names())?;
            if let Some(reason) = layout.unsupported.get(dataset) {
                bail!("{dataset} {reason}");
            }
            ensure!(
                limits.train_rows.is_none_or(|rows| rows >= 5) && limits.test_rows != Some(0),
                "{dataset} needs train_rows of 5 or more and test_rows of 1 or more"
            );
        }
        for layer in &self.settings {
            check_known(
                "method",
                layer.methods.iter().flatten(),
                &layout.method_names(),
            )?;
            check_known(
                "data set",
                layer.datasets.iter().flatten(),
                &layout.dataset_names(),
            )?;
            ensure!(
                !layer.values.contains_key("seed"),
                "the seed is set by --seed"
            );
            ensure!(
                !layer.values.contains_key("method"),
                "`method` is fixed by the row; choose rows with `methods = [...]`"
            );
        }
        Ok(())
    }

    /// The settings that a cell tries, in a fixed order. A list is an axis of the grid.
    /// There are none if the experiment leaves the cell out.
    pub fn candidates(&self, layout: &Layout, dataset: &str, method: &str) -> Result<Vec<Written>> {
        let row = layout.method(method)?;
        let layers: Vec<_> = (self.settings.iter())
            .filter(|layer| layer.covers(dataset, method, row.learner))
            .collect();
        if layers.is_empty() || !self.datasets.contains_key(dataset) {
            return Ok(Vec::new());
        }
        let mut merged = row.settings.clone();
        merged.extend(layers.iter().flat_map(|layer| layer.values.clone()));

        let mut grid = vec![Written::new()];
        for (name, value) in merged {
            let choices = match value {
                Value::Array(choices) => choices,
                single => vec![single],
            };
            ensure!(!choices.is_empty(), "`{name}` is an empty list");
            ensure!(
                grid.len() * choices.len() <= MOST_CANDIDATES,
                "the grid has more than {MOST_CANDIDATES} points"
            );
            let mut extended = Vec::new();
            for point in &grid {
                for choice in &choices {
                    let mut point = point.clone();
                    point.insert(name.clone(), choice.clone());
                    extended.push(point);
                }
            }
            grid = extended;
        }
        Ok(grid)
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
    match names
        .into_iter()
        .find(|name| !valid.contains(&name.as_str()))
    {
        Some(name) => bail!(unknown(kind, name, valid)),
        None => Ok(()),
    }
}
