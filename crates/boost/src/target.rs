//! What a fit is to predict: a class for each row, or some numbers.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, check_finite, expect_count, require};

/// Far above real use, and low enough that a stray label cannot cause a huge allocation.
pub(crate) const MAX_CLASSES: usize = 1_000_000;

/// The kind of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// One of so many classes.
    Classes(usize),
    /// So many numbers.
    Numbers(usize),
}

/// The right answer for one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth<'a> {
    /// Its class, counted from 0.
    Class(usize),
    /// One number for each score.
    Numbers(&'a [f32]),
}

/// The right answer and the weight of each of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    task: Task,
    /// Empty for numbers.
    labels: Vec<usize>,
    /// Row after row. Empty for classes.
    numbers: Vec<f32>,
    weights: Vec<f32>,
}

impl<'a> Truth<'a> {
    /// The numbers, of which a class has none.
    pub fn numbers(self) -> &'a [f32] {
        match self {
            Self::Class(_) => &[],
            Self::Numbers(numbers) => numbers,
        }
    }
}

impl Task {
    /// The scores that a model gives a row.
    pub fn outputs(self) -> usize {
        let (Self::Classes(outputs) | Self::Numbers(outputs)) = self;
        outputs
    }

    /// Fails unless there are two classes or more, or one number or more.
    pub fn check(self) -> Result<()> {
        let (name, least, rule) = match self {
            Self::Classes(_) => ("classes", 2, "from 2 to 1,000,000"),
            Self::Numbers(_) => ("outputs", 1, "from 1 to 1,000,000"),
        };
        let outputs = self.outputs();
        require(
            (least..=MAX_CLASSES).contains(&outputs),
            name,
            outputs,
            rule,
        )
    }
}

impl Target {
    /// A class for each row, with equal weights. A class need not occur among the labels.
    pub fn classes(labels: ArrayView1<usize>, classes: usize) -> Result<Self> {
        check_labels(labels, classes)?;
        Ok(Self {
            task: Task::Classes(classes),
            labels: labels.to_vec(),
            numbers: Vec::new(),
            weights: vec![1.0; labels.len()],
        })
    }

    /// Finite numbers, rows by outputs, with equal weights.
    pub fn numbers(values: ArrayView2<f32>) -> Result<Self> {
        check_numbers(values)?;
        Ok(Self {
            task: Task::Numbers(values.ncols()),
            labels: Vec::new(),
            numbers: values.iter().copied().collect(),
            weights: vec![1.0; values.nrows()],
        })
    }

    /// Weighs the rows. Only the ratios matter, so the weights are scaled to a mean of 1.
    pub fn weighted(mut self, weights: ArrayView1<f32>) -> Result<Self> {
        check_weights(weights, self.rows())?;
        let mean = weights.iter().map(|&w| f64::from(w)).sum::<f64>() / self.rows() as f64;
        self.weights = Vec::from_iter(weights.iter().map(|&w| (f64::from(w) / mean) as f32));
        Ok(self)
    }

    /// Its kind.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    /// The weight of each row.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The class of each row. Numbers have none.
    pub fn labels(&self) -> Result<&[usize]> {
        match self.task {
            Task::Classes(_) => Ok(&self.labels),
            Task::Numbers(_) => Err(Error::NotClasses),
        }
    }

    /// The right answer for a row.
    ///
    /// # Panics
    /// If there is no such row, as indexing does.
    #[inline]
    pub fn truth(&self, row: usize) -> Truth<'_> {
        match self.task {
            Task::Classes(_) => Truth::Class(self.labels[row]),
            Task::Numbers(outputs) => Truth::Numbers(&self.numbers[row * outputs..][..outputs]),
        }
    }

    /// These rows, in this order, with the weights that they have here.
    ///
    /// # Panics
    /// If there is no such row, as indexing does.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self {
            task: self.task,
            labels: Vec::new(),
            numbers: Vec::new(),
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
        };
        for &row in rows {
            match self.truth(row) {
                Truth::Class(label) => selected.labels.push(label),
                Truth::Numbers(numbers) => selected.numbers.extend(numbers),
            }
        }
        selected
    }

    /// Adds the rows of `other`, which must be of the same task.
    pub fn append(&mut self, other: &Self) -> Result<()> {
        expect_task(self.task, other.task)?;
        self.labels.extend(&other.labels);
        self.numbers.extend(&other.numbers);
        self.weights.extend(&other.weights);
        Ok(())
    }

    /// Numbers that are already checked, with weights that keep their size.
    pub(crate) fn of_parts(outputs: usize, numbers: Vec<f32>, weights: Vec<f32>) -> Self {
        Self {
            task: Task::Numbers(outputs),
            labels: Vec::new(),
            numbers,
            weights,
        }
    }

    pub(crate) fn set_weights(&mut self, weight: f32) {
        self.weights.fill(weight);
    }
}

pub(crate) fn expect_task(expected: Task, got: Task) -> Result<()> {
    match (expected, got) {
        (Task::Classes(expected), Task::Classes(got)) => expect_count("classes", expected, got),
        (Task::Numbers(expected), Task::Numbers(got)) => expect_count("outputs", expected, got),
        (Task::Classes(_), _) => require(false, "target", "numbers", "classes"),
        (Task::Numbers(_), _) => require(false, "target", "classes", "numbers"),
    }
}

pub(crate) fn check_labels(labels: ArrayView1<usize>, classes: usize) -> Result<()> {
    Task::Classes(classes).check()?;
    match labels.iter().position(|&label| label >= classes) {
        Some(row) => Err(Error::Label {
            row,
            label: labels[row],
            classes,
        }),
        None => Ok(()),
    }
}

pub(crate) fn check_numbers(values: ArrayView2<f32>) -> Result<()> {
    Task::Numbers(values.ncols()).check()?;
    check_finite("target", values)
}

pub(crate) fn check_weights(weights: ArrayView1<f32>, rows: usize) -> Result<()> {
    expect_count("weights", rows, weights.len())?;
    for &weight in weights {
        let valid = weight.is_finite() && weight >= 0.0;
        require(valid, "weight", weight, "finite and not negative")?;
    }
    let any = weights.iter().any(|&weight| weight > 0.0);
    require(any, "weight", "0 in every row", "positive in some row")
}
