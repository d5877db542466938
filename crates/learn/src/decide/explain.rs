//! Each row's reasons: how much of its score is owed to each column.

use genboost_boost::Task;
use ndarray::{ArrayView1, ArrayView2};
use serde::Serialize;

use super::shapley::Plan;
use crate::columns::Columns;
use crate::dataset::Features;
use crate::encode::{Background, Encoded};
use crate::error::{Error, Result};
use crate::model::Model;

/// The cells, and the scores, of the mixed rows that are scored together.
const VALUES_AT_ONCE: usize = 1 << 21;

/// Why a row has its score: `base`, the reasons' contributions and `others` add up to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The class that the score is for: that of interest, or else the predicted one. Numbers have none.
    #[serde(skip)]
    pub class: Option<usize>,
    /// The log-odds `ln(p / (1 - p))` of that class, or the predicted number.
    pub score: f64,
    /// The mean score of the model's [background](Model::background).
    pub base: f64,
    /// The columns that move it most, in either direction, the strongest first.
    pub reasons: Vec<Reason>,
    /// The sum of the other columns' contributions.
    pub others: f64,
}

/// What one column adds to a row's score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The column. Very many sparse ones count as one.
    pub column: String,
    /// Its cell as it was spelled, where whoever read the row has filled that in.
    pub value: Option<String>,
    /// Its Shapley value.
    pub contribution: f64,
}

/// All that explaining needs but the rows.
pub(super) struct Explainer<'m> {
    model: &'m Model,
    background: Encoded,
    plan: Plan,
    reasons: usize,
}

impl Model {
    /// The made-up rows that reasons are measured against: up to sixteen, which hold evenly spaced
    /// quantiles of each training column, and no text.
    pub fn background(&self) -> Result<Columns> {
        let (expected, got) = ("images", "columns to give as reasons");
        match self.encoder.image() {
            Some(_) => Err(Error::WrongInput { expected, got }),
            None => self.header.background.columns(&self.encoder),
        }
    }

    /// Up to so many `reasons` for each row of a table. They are exact Shapley values for up to
    /// seven columns, and estimates for more.
    pub fn explain(&self, features: &Features, reasons: usize) -> Result<Vec<Explanation>> {
        let explainer = Explainer::new(self, reasons)?;
        let rows = Encoded::new(&self.encoder, features)?;
        explainer.explain(&rows, self.scores_of_all(&rows)?.view())
    }
}

impl<'m> Explainer<'m> {
    pub(super) fn new(model: &'m Model, reasons: usize) -> Result<Self> {
        if let Task::Numbers(_) = model.task() {
            model.check_one_output("1 for reasons")?;
        }
        let (columns, limit) = (model.encoder.groups().len(), Background::MOST_COLUMNS);
        if columns > limit {
            return Err(Error::TooWideToExplain { columns, limit });
        }
        let background = Encoded::new(&model.encoder, &model.background()?.into())?;
        Ok(Self {
            plan: Plan::new(columns, background.rows()),
            model,
            background,
            reasons,
        })
    }

    /// For some rows and their own `scores`.
    pub(super) fn explain(
        &self,
        rows: &Encoded,
        scores: ArrayView2<f32>,
    ) -> Result<Vec<Explanation>> {
        let Self { model, plan, .. } = self;
        let classes = match model.header.loss.probabilities(scores.to_owned()) {
            Ok(probabilities) => (model.decide(probabilities.view()).into_iter())
                .map(|predicted| model.positive().or(Some(predicted)))
                .collect(),
            Err(_) => vec![None; rows.rows()],
        };
        let (columns, mixes) = (model.encoder.groups(), plan.mixes.len());
        let at_once = (VALUES_AT_ONCE / columns.len().max(scores.ncols())).max(1);
        let of_background = model.scores_of_all(&self.background)?;
        let mut explanations = Vec::new();
        for some in Vec::from_iter(0..rows.rows()).chunks((at_once / mixes).max(1)) {
            let mut pool = self.background.clone();
            pool.append(&rows.select(some));
            let mut mixed_scores = Vec::new();
            for batch in Vec::from_iter(0..some.len() * mixes).chunks(at_once) {
                let mixed = pool.gathered(batch.len(), |column, _| {
                    let source = |&place: &usize| match &plan.mixes[place % mixes] {
                        mix if mix.is_own[column] => self.background.rows() + place / mixes,
                        mix => mix.background,
                    };
                    batch.iter().map(source).collect()
                });
                let scores = model.scores_of_all(&mixed)?;
                let scored = batch.iter().zip(scores.outer_iter());
                mixed_scores.extend(
                    scored.map(|(place, own)| self.score(own, classes[some[place / mixes]])),
                );
            }
            for (&row, mixed_scores) in some.iter().zip(mixed_scores.chunks(mixes)) {
                let class = classes[row];
                let mut values = Vec::from_iter(
                    plan.values(mixed_scores.iter().copied())
                        .into_iter()
                        .zip(&columns),
                );
                values.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
                let rest = values.split_off(self.reasons.min(values.len()));
                let bases = of_background.outer_iter().map(|own| self.score(own, class));
                let reason = |(contribution, column): (f64, &&str)| Reason {
                    column: (*column).to_owned(),
                    value: None,
                    contribution,
                };
                explanations.push(Explanation {
                    class,
                    score: self.score(scores.row(row), class),
                    base: bases.map(|base| base / self.background.rows() as f64).sum(),
                    reasons: values.into_iter().map(reason).collect(),
                    others: rest.iter().fold(0.0, |sum, value| sum + value.0),
                });
            }
        }
        Ok(explanations)
    }

    /// The log-odds of a `class`, or else the number.
    fn score(&self, scores: ArrayView1<f32>, class: Option<usize>) -> f64 {
        let Some(class) = class else {
            return self.model.header.loss.first_number(scores[0]);
        };
        let others = scores.indexed_iter().filter(|other| other.0 != class);
        let others = others.map(|other| f64::from(*other.1));
        let top = others.clone().fold(f64::MIN, f64::max);
        f64::from(scores[class]) - top - others.map(|other| (other - top).exp()).sum::<f64>().ln()
    }
}
