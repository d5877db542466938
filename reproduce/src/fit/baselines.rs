//! The AdaBoost and XGBoost rows. Their libraries train in one call, so they cannot resume.

use anyhow::Result;
use genboost::Recipe;
use genboost_baselines::{AdaBoostParams, Ensemble, Error, XgBoost, XgBoostParams};
use genboost_boost::BlockKind;
use genboost_data::Rows;
use serde_json::json;

use super::context::Context;
use super::recipe::Members;
use super::{Outcome, Resources, Trees};
use crate::data::Prepared;
use crate::study::record::RoundScore;

/// A longer curve is thinned to about this many rounds, to keep its record small.
const MOST_SCORES: usize = 50;

pub fn adaboost(members: &Members, context: &Context) -> Result<Outcome> {
    let settings = &members.settings;
    let conv = settings.block == BlockKind::Conv;
    let engine = context.resources.engine(Recipe::Paper, conv)?;
    let mut outcome = Outcome {
        engine: Resources::describe(&*engine, conv),
        full_settings: json!(members),
        ..Outcome::default()
    };
    let mut params = match context.image(conv) {
        Some(shape) => AdaBoostParams::over_image_networks(settings.clone(), engine, shape),
        None => AdaBoostParams::over_networks(settings.clone(), engine),
    };
    params.rounds = settings.rounds;
    params.seed = settings.seed;
    params.resample_each_epoch = members.resample_each_epoch;
    let rows = context.rows;
    match params.train(rows.trained.features(), rows.trained.labels()) {
        Ok(model) => outcome.scores = score_rounds(&model, &rows.scored)?,
        Err(Error::Network(genboost_boost::Error::Diverged { .. })) => outcome.diverged = Some(1),
        Err(Error::NoBetterThanGuessing) => {
            outcome.scores = vec![RoundScore::new(1, commonest_class_accuracy(rows))];
            let note =
                "the first member was no better than guessing, so the commonest class is predicted";
            outcome.note = Some(note.to_owned());
        }
        Err(error) => return Err(error.into()),
    }
    Ok(outcome)
}

pub fn xgboost(trees: &Trees, seed: u64, context: &Context) -> Result<Outcome> {
    let mut params = XgBoostParams::default();
    params.trees = trees.rounds;
    params.depth = trees.depth;
    params.learning_rate = trees.learning_rate;
    params.threads = context.resources.threads;
    params.seed = seed;
    let rows = context.rows;
    let model = params.train(rows.trained.features(), rows.trained.labels())?;
    Ok(Outcome {
        scores: score_rounds(&model, &rows.scored)?,
        engine: format!("xgboost {}", XgBoost::version()?),
        full_settings: json!(trees),
        ..Outcome::default()
    })
}

fn score_rounds(model: &dyn Ensemble, rows: &Rows) -> Result<Vec<RoundScore>> {
    let shares = model.accuracy_by_round(rows.features(), rows.labels())?;
    let (last, stride) = (shares.len(), shares.len().div_ceil(MOST_SCORES));
    let kept = (1..)
        .zip(shares)
        .filter(|(round, _)| round % stride == 0 || *round == last);
    Ok(kept
        .map(|(round, share)| RoundScore::new(round, share))
        .collect())
}

/// What an ensemble without members scores.
fn commonest_class_accuracy(rows: &Prepared) -> f64 {
    let count = |rows: &Rows, class| rows.labels().iter().filter(|&&l| l == class).count();
    let commonest = (0..rows.classes).max_by_key(|&class| count(&rows.trained, class));
    count(&rows.scored, commonest.unwrap_or(0)) as f64 / rows.scored.len() as f64
}
