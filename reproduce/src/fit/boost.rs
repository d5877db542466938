//! The rows that generalized boosting itself fills.

use std::ops::ControlFlow;

use anyhow::Result;
use genboost::Recipe;
use genboost_boost::{
    BlockKind, Booster, Error, Model, Observer, Progress, Settings, Snapshot, Training,
};
use serde_json::json;

use super::context::Context;
use super::{Outcome, Resources};
use crate::estimate::Pace;
use crate::study::record::RoundScore;

/// Scores every round in one pass. A fit that diverges keeps the rounds before.
pub fn fit(settings: Settings, pace: Pace, context: Context) -> Result<Outcome> {
    let conv = settings.block == BlockKind::Conv;
    let engine = context.resources.engine(Recipe::Paper, conv)?;
    let trained = context.examples(&context.rows.trained, conv)?;
    let scored = context.examples(&context.rows.scored, conv)?;
    let memory = context.resources.memory_limit();
    let mut outcome = Outcome {
        engine: Resources::describe(&*engine, conv),
        full_settings: json!(settings),
        ..Outcome::default()
    };
    let booster = Booster::new(settings, engine.clone())?;
    let latest = context.checkpoints.load(Model::restore);
    let mut snapshot = context.checkpoints.load_snapshot();
    let mut follower = Follower {
        context,
        pace,
        latest,
    };

    let model = loop {
        let earlier = follower.latest.clone();
        outcome.resumed_after = earlier.as_ref().map(|model| model.reports().len());
        let mut training = Training::new(trained)
            .memory(memory)
            .observer(&mut follower);
        if let Some(snapshot) = snapshot.take() {
            training = training.resume_round(snapshot);
        }
        let result = booster.train(match earlier {
            Some(model) => training.resume(model),
            None => training,
        });
        match result {
            Ok(model) => break Some(model),
            Err(Error::Diverged { round }) => {
                outcome.diverged = Some(round);
                break follower.latest;
            }
            // A version with other defaults left the checkpoint.
            Err(Error::Resume(_)) if outcome.resumed_after.is_some() => {
                follower.latest = None;
                follower.context.checkpoints.discard();
            }
            Err(error) => return Err(error.into()),
        }
    };
    if let Some(model) = model {
        let scores = model.evaluate_with(&*engine, scored)?;
        outcome.scores = (model.reports().iter().zip(scores))
            .map(|(round, score)| {
                RoundScore::new(model.blocks(round.round), score.accuracy)
                    .with_train(round.train.accuracy)
            })
            .collect();
    }
    Ok(outcome)
}

struct Follower<'a> {
    context: Context<'a>,
    pace: Pace,
    /// The model after the last whole round.
    latest: Option<Model>,
}

impl Observer for Follower<'_> {
    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        let rounds_done = (progress.round - 1) as f64 + progress.share_done;
        (self.context.on_progress)(self.pace.share_after(rounds_done));
        ControlFlow::Continue(())
    }

    fn wants_snapshot(&mut self) -> bool {
        self.context.checkpoints.wants_snapshot()
    }

    fn snapshot(&mut self, snapshot: Snapshot) {
        self.context.checkpoints.save_snapshot(&snapshot);
    }

    fn round_finished(&mut self, model: &Model) -> ControlFlow<()> {
        (self.context.checkpoints).save(|archive, name| model.store(archive, name));
        self.latest = Some(model.clone());
        ControlFlow::Continue(())
    }
}
