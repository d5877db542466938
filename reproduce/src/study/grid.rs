//! What an experiment asks of one cell: a grid of settings, and how many seeds.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::layout::distinct;
use super::run::Written;

/// The paper's largest grid has 30 points. Far more is a slip that would never finish.
const MOST_CANDIDATES: usize = 1000;

/// Settings whose one value is a list. Only a list of lists is an axis for them.
const LIST_SETTINGS: [&str; 6] = [
    "widths",
    "layers",
    "head_squares",
    "head_widths",
    "epochs_by_round",
    "learning_rates",
];

#[derive(Clone)]
pub struct Grid {
    /// The values of each setting. None is empty.
    pub axes: BTreeMap<String, Vec<Value>>,
    /// The final fits, each with a seed of its own.
    pub seeds: usize,
    /// Whether `rounds` stands as written, and is not a limit for the hold-out to choose below.
    pub fixed_rounds: bool,
    /// Whether the experiment says that a test score of the cell had been seen before.
    pub rerun: bool,
}

impl Grid {
    /// A list among `settings` is an axis.
    pub fn new(settings: Written, seeds: usize, fixed_rounds: bool) -> Result<Self> {
        let mut axes = BTreeMap::new();
        let mut points = 1;
        for (name, value) in settings {
            let is_list = LIST_SETTINGS.contains(&name.as_str()) && !value[0].is_array();
            let choices = match value {
                Value::Array(choices) if !is_list => distinct(choices),
                single => vec![single],
            };
            ensure!(!choices.is_empty(), "`{name}` is an empty list");
            points *= choices.len();
            ensure!(
                points <= MOST_CANDIDATES,
                "the grid has more than {MOST_CANDIDATES} points"
            );
            axes.insert(name, choices);
        }
        Ok(Self {
            axes,
            seeds,
            fixed_rounds,
            rerun: false,
        })
    }

    /// Every point of the grid, in a fixed order.
    pub fn candidates(&self) -> Vec<Written> {
        let mut points = vec![Written::new()];
        for (name, choices) in &self.axes {
            let extend = |point: Written| {
                choices.iter().map(move |choice| {
                    let mut point = point.clone();
                    point.insert(name.clone(), choice.clone());
                    point
                })
            };
            points = points.into_iter().flat_map(extend).collect();
        }
        points
    }

    /// The widest first block that the grid names.
    pub fn widest(&self) -> Option<u64> {
        let values = |name: &str| self.axes.get(name).into_iter().flatten();
        let explicit = values("widths").filter_map(|widths| widths[0].as_u64());
        (explicit.max()).or(values("width").filter_map(Value::as_u64).max())
    }
}
