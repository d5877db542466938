//! The `tuned` row: the library's own recipe, which holds out rows of those it is given.

use std::sync::Arc;

use anyhow::Result;
use genboost_boost::Error;
use genboost_boost::recipe::{Checkpoint, Job, Monitor, Options};
use genboost_cpu::CpuEngine;
use serde_json::json;

use super::context::Context;
use super::{Outcome, Resources};
use crate::study::record::RoundScore;

/// The blend has one score, which is recorded at the rounds of its weightiest family.
pub fn fit(options: &Options, conv: bool, mut context: Context) -> Result<Outcome> {
    let (resources, scored) = (context.resources, &context.rows.scored);
    let engine = resources.engine(conv)?;
    let trained = context.examples(&context.rows.trained, conv)?;

    let mut earlier = context.checkpoints.load(Checkpoint::restore);
    let classifier = loop {
        let mut job = Job::new(trained, engine.clone())
            .options(options.clone())
            .threads(resources.threads)
            .memory(resources.memory_limit());
        if !resources.uses_torch(conv)? {
            job = job.engine_per_thread(|| Arc::new(CpuEngine::new(1)));
        }
        let resumed = earlier.is_some();
        if let Some(checkpoint) = earlier.take() {
            job = job.resume(checkpoint);
        }
        match job.monitor(&mut context).run() {
            // A version with another recipe left the checkpoint.
            Err(Error::Resume(_)) if resumed => context.checkpoints.discard(),
            result => break result?,
        }
    };
    let classes = classifier.classify_with(&*engine, scored.features())?;
    let right = classes.iter().zip(scored.labels()).filter(|(a, b)| a == b);
    let share = right.count() as f64 / scored.len() as f64;
    let summary = classifier.summary();
    let weightiest = summary
        .families
        .iter()
        .max_by(|a, b| a.share.total_cmp(&b.share));
    let rounds = weightiest.map_or(1, |family| family.rounds.max(1));
    Ok(Outcome {
        scores: vec![RoundScore::new(rounds, share)],
        engine: Resources::describe(&*engine, conv),
        full_settings: json!(summary),
        ..Outcome::default()
    })
}

impl Monitor for Context<'_> {
    fn checkpoint(&mut self, checkpoint: &Checkpoint) -> genboost_boost::Result<()> {
        (self.checkpoints).save(|archive, name| checkpoint.store(archive, name));
        Ok(())
    }
}
