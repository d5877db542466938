//! The column that puts rows in the order of time.

use chrono::{DateTime, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

const SECONDS_IN_DAY: f64 = 86_400.0;

#[derive(Clone, Debug)]
pub(crate) struct Times {
    pub(crate) column: String,
    /// NaN where one is missing.
    pub(crate) values: Vec<f64>,
    /// Whether they are days since 1970.
    pub(crate) are_dates: bool,
}

/// The time of the latest row that shaped a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LastTime {
    /// The column of times.
    pub column: String,
    /// For dates, in days since 1970.
    pub value: f64,
    /// The same as text.
    pub text: String,
}

impl Times {
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            column: self.column.clone(),
            values: rows.iter().map(|&row| self.values[row]).collect(),
            are_dates: self.are_dates,
        }
    }

    pub(crate) fn last(&self) -> Option<LastTime> {
        let present = self.values.iter().copied().filter(|time| !time.is_nan());
        present.reduce(f64::max).map(|value| LastTime {
            column: self.column.clone(),
            value,
            text: self.spell(value),
        })
    }

    pub(crate) fn spell(&self, time: f64) -> String {
        match self.are_dates {
            true => spell_date(time),
            false => time.to_string(),
        }
    }

    /// A warning of the rows that are not later than the `last` one of training.
    pub(crate) fn doubt(&self, last: &LastTime) -> Option<String> {
        let early = self.values.iter().filter(|&&time| time <= last.value);
        let (early, rows) = (early.count(), self.values.len());
        (early > 0).then(|| {
            format!(
                "{early} of the {rows} rows are no later in {:?} than the training rows, which end at {}, \
                 so they do not show how the model does on later ones",
                self.column, last.text
            )
        })
    }
}

pub(crate) fn date(days: f64) -> Option<NaiveDateTime> {
    let seconds = Some((days * SECONDS_IN_DAY).round()).filter(|seconds| seconds.is_finite())?;
    DateTime::from_timestamp(seconds as i64, 0).map(|time| time.naive_utc())
}

/// As `2024-01-13`, followed by the time unless that is midnight.
pub(crate) fn spell_date(days: f64) -> String {
    match date(days) {
        Some(date) if date.time() == NaiveTime::MIN => date.date().to_string(),
        Some(date) => date.to_string(),
        None => days.to_string(),
    }
}
