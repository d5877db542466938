//! One row of predictions, as CSV cells or as JSON. Both have their parts in the same order.

use std::borrow::Cow;

use anyhow::Result;
use ndarray::ArrayView1;
use serde::{Serialize, Serializer};

use super::sink::{Answer, Cells};
use crate::Explanation;

/// What a row has, and so the header's names.
#[derive(Default)]
pub struct Layout<'a> {
    pub classes: &'a [String],
    pub kept: &'a [String],
    pub has_file: bool,
    pub has_fold: bool,
    pub abstains: bool,
    pub has_coverage: bool,
    pub has_probabilities: bool,
    pub reasons: usize,
}

impl Layout<'_> {
    /// A class or a kept column gets a prefix if its name is taken.
    pub fn header(&self) -> Vec<String> {
        let when = |is_there: bool, names: &[&str]| {
            Vec::from_iter(names.iter().filter(|_| is_there).map(ToString::to_string))
        };
        let (has_classes, explains) = (!self.classes.is_empty(), self.reasons > 0);
        let before = [
            when(self.has_file, &["file"]),
            when(self.has_fold, &["fold"]),
            when(true, &["prediction"]),
            when(self.abstains, &["abstained"]),
            when(
                self.has_coverage,
                if has_classes {
                    &["set"]
                } else {
                    &["lower", "upper"]
                },
            ),
        ];
        let of_reason =
            |number| ["reason", "value", "contribution"].map(|part| format!("{part}_{number}"));
        let after = [
            when(explains && has_classes, &["score_of"]),
            when(explains, &["score", "base"]),
            (1..=self.reasons).flat_map(of_reason).collect(),
            when(explains, &["others"]),
        ];
        let (before, after) = (before.concat(), after.concat());
        let clashes =
            (self.classes.iter()).any(|class| before.contains(class) || after.contains(class));
        let prefix = if clashes { "p_" } else { "" };
        let classes = self.classes.iter().filter(|_| self.has_probabilities);
        let mut names = [
            before,
            classes.map(|class| format!("{prefix}{class}")).collect(),
            after,
        ]
        .concat();
        for (place, name) in self.kept.iter().enumerate() {
            let mut name = name.clone();
            while names.contains(&name) {
                name.insert_str(0, "kept_");
            }
            names.insert(place, name);
        }
        names
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Prediction<'a> {
    Class(&'a str),
    Number(f64),
}

#[derive(Default, Serialize)]
pub struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<Kept<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Cow<'a, str>>,
    /// The inner one is missing where no fold held the row out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fold: Option<Option<usize>>,
    pub prediction: Option<Prediction<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abstained: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<&'a [&'a str]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probabilities: Option<Probabilities<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_of: Option<&'a str>,
    #[serde(flatten)]
    pub explanation: Option<&'a Explanation>,
}

/// One row of some columns.
pub struct Kept<'a> {
    pub names: &'a [String],
    pub columns: &'a [Vec<String>],
    pub row: usize,
}

pub struct Probabilities<'a> {
    pub classes: &'a [String],
    pub values: ArrayView1<'a, f32>,
}

impl Kept<'_> {
    fn cells(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().map(|cells| &cells[self.row])
    }
}

impl Serialize for Kept<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.names.iter().zip(self.cells()))
    }
}

impl Serialize for Probabilities<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.classes.iter().zip(self.values))
    }
}

impl Answer for Row<'_> {
    fn write(&self, cells: &mut Cells) -> Result<()> {
        (self.kept.iter().flat_map(Kept::cells)).try_for_each(|cell| cells.text(cell))?;
        self.file.iter().try_for_each(|file| cells.text(file))?;
        match self.fold {
            Some(Some(fold)) => cells.number(fold)?,
            Some(None) => cells.text("")?,
            None => {}
        }
        match self.prediction {
            Some(Prediction::Class(label)) => cells.text(label)?,
            Some(Prediction::Number(number)) => cells.number(number)?,
            None => cells.text("")?,
        }
        self.abstained
            .iter()
            .try_for_each(|truth| cells.number(truth))?;
        if let Some(set) = self.set {
            let escaped = set
                .iter()
                .map(|label| label.replace('\\', "\\\\").replace('|', "\\|"));
            cells.text(&Vec::from_iter(escaped).join("|"))?;
        }
        (self.interval.iter().flatten()).try_for_each(|end| cells.number(end))?;
        for probability in self.probabilities.iter().flat_map(|row| row.values) {
            match self.fold {
                Some(None) => cells.text("")?,
                _ => cells.number(probability)?,
            }
        }
        self.score_of
            .iter()
            .try_for_each(|class| cells.text(class))?;
        let Some(explanation) = self.explanation else {
            return Ok(());
        };
        cells.number(explanation.score)?;
        cells.number(explanation.base)?;
        for reason in &explanation.reasons {
            cells.text(&reason.column)?;
            cells.text(reason.value.as_deref().unwrap_or_default())?;
            cells.number(reason.contribution)?;
        }
        cells.number(explanation.others)
    }
}
