//! One timed fit of a sum of trees.

use std::time::Instant;

use anyhow::Result;
use genboost_learn::Target;
use genboost_learn::measure::Trees;
use genboost_trees::Grower;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::rows::Exported;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fit {
    data: Exported,
    threads: usize,
    trees: usize,
    depth: usize,
    bins: usize,
    step: f32,
    ridge: f32,
}

impl Fit {
    pub fn run(self) -> Result<Value> {
        let read = |path| -> Result<_> {
            let (features, labels) = self.data.read(path)?;
            Ok((features, Target::classes(labels.view(), self.data.classes)?))
        };
        let ((features, target), test) = (read(&self.data.train)?, read(&self.data.test)?);
        let grower = Grower {
            depth: self.depth,
            step: self.step,
            ridge: self.ridge,
            ..Grower::default()
        };

        let start = Instant::now();
        let (bins, trees, threads) = (self.bins, self.trees, self.threads);
        let fitted = Trees::fit(features.view(), &target, grower, bins, trees, threads)?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(json!({ "seconds": seconds, "loss": fitted.score(test.0.view(), &test.1)?.loss }))
    }
}
