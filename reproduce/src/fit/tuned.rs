//! The `tuned` row: the estimator as a user calls it, on the data set's own columns.

use anyhow::Result;
use genboost_boost::Error::Resume;
use genboost_data::{Rows, Scaling};
use genboost_learn::{
    Categories, Checkpoint, Columns, Dataset, Error, Estimator, Features, Monitor, Options, Target,
    Values,
};
use serde_json::json;

use super::context::Context;
use super::{Outcome, Resources};
use crate::study::record::RoundScore;

/// The blend has one score, which is recorded at the rounds of its weightiest family.
pub fn fit(options: &Options, conv: bool, mut context: Context) -> Result<Outcome> {
    let (resources, trained, scored) = (
        context.resources,
        &context.rows.trained,
        &context.rows.scored,
    );
    let engine = resources.engine(options.recipe, conv)?;
    let estimator = Estimator {
        options: options.clone(),
        engine: resources.uses_torch()?.then(|| engine.clone()),
        precision: resources.precision(options.recipe)?,
        threads: resources.threads,
        memory: resources.memory_limit(),
        ..Estimator::default()
    };
    let target = Target::classes(trained.labels(), context.rows.classes)?;
    let dataset = Dataset::new(features(&context, trained, conv)?, target)?;

    let resume = context.checkpoints.load(Checkpoint::restore);
    let mut fitting = match (Estimator {
        resume,
        ..estimator.clone()
    })
    .start(dataset.clone())
    {
        Err(Error::Boost(Resume(_))) => {
            context.checkpoints.discard();
            estimator.start(dataset)?
        }
        started => started?,
    };
    while fitting.step(&mut context)? {}
    let model = fitting.finish()?;

    let classes = model.classify(&features(&context, scored, conv)?)?;
    let right = classes.iter().zip(scored.labels()).filter(|(a, b)| a == b);
    let share = right.count() as f64 / scored.len() as f64;
    let summary = model.summary();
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

fn features(context: &Context, rows: &Rows, conv: bool) -> Result<Features> {
    if let Some(shape) = context.image(conv) {
        return Ok(Features::images(rows.features().to_owned(), shape)?);
    }
    if !matches!(context.rows.benchmark.scaling(), Scaling::OneHot { .. }) {
        return Ok(Columns::from_array(rows.features()).into());
    }
    let mut columns = Columns::new(rows.len());
    for (number, codes) in (1..).zip(rows.features().columns()) {
        let levels = codes.map(f32::to_string);
        let categories = Categories::new(levels.iter().map(String::as_str));
        columns = columns.with(format!("column_{number}"), Values::Categories(categories))?;
    }
    Ok(columns.into())
}

impl Monitor for Context<'_> {
    fn checkpoint(&mut self, checkpoint: &Checkpoint) -> genboost_learn::Result<()> {
        (self.checkpoints).save(|archive, name| checkpoint.store(archive, name));
        Ok(())
    }
}
