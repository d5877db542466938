//! One timed fit.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use genboost_boost::{
    Archive, Booster, Engine, Error, Examples, Model, Observer, Progress, Settings, Shape, Training,
};
use genboost_cpu::CpuEngine;
use genboost_models::TorchEngine;
use ndarray::{ArrayView1, ArrayView2, s};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::rows::Exported;

/// The test rows whose scores are in the answer.
const SHOWN_ROWS: usize = 64;
/// The calls over which the prediction of one row is timed.
const SINGLE_CALLS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fit {
    data: Exported,
    settings: Settings,
    threads: usize,
    /// Asks for the libtorch engine, on this device.
    device: Option<String>,
    /// Keeps that engine's convolutions in f32.
    #[serde(default)]
    f32: bool,
    /// Has the CPU engine train wide blocks in bf16.
    #[serde(default)]
    bf16: bool,
    /// The height, width and channels of a row.
    image: Option<[usize; 3]>,
    memory: Option<u64>,
    /// Ends the fit after the first few steps of this round.
    stop_in_round: Option<usize>,
    #[serde(default)]
    predict: bool,
}

impl Fit {
    fn examples<'a>(
        &self,
        features: ArrayView2<'a, f32>,
        labels: ArrayView1<'a, usize>,
    ) -> Result<Examples<'a>> {
        let examples = Examples::new(features, labels, self.data.classes)?;
        Ok(match self.image {
            Some([height, width, channels]) => {
                examples.images(Shape::new(height, width, channels))?
            }
            None => examples,
        })
    }

    pub fn run(self) -> Result<Value> {
        let (features, labels) = self.data.read(&self.data.train)?;
        let (test_features, test_labels) = self.data.read(&self.data.test)?;
        let train = self.examples(features.view(), labels.view())?;
        if self.image.is_some() && self.device.is_some() {
            // As `genboost` and `reproduce` do for convolutions on libtorch.
            genboost_cpu::keep_freed_memory();
        }
        let cpu = CpuEngine::new(self.threads);
        let engine: Arc<dyn Engine> = match &self.device {
            Some(device) => {
                let torch = TorchEngine::new(device.parse()?, self.threads)?;
                Arc::new(if self.f32 {
                    torch.with_full_precision()
                } else {
                    torch
                })
            }
            None if self.bf16 => Arc::new(cpu.clone().with_bf16()),
            None => Arc::new(cpu.clone()),
        };
        if self.device.is_some() {
            // As on PyTorch's side, starting the device is not timed.
            let mut brief = self.settings.clone();
            (brief.rounds, brief.epochs) = (2, 1);
            let few = self.examples(test_features.view(), test_labels.view())?;
            Booster::new(brief, engine.clone())?.train(Training::new(few))?;
        }
        let booster = Booster::new(self.settings, engine.clone())?;

        let start = Instant::now();
        let mut clock = Clock {
            round_start: start,
            steps_seconds: Vec::new(),
            stop_in_round: self.stop_in_round,
        };
        let training = Training::new(train)
            .observer(&mut clock)
            .memory(self.memory.unwrap_or(u64::MAX));
        let model = match booster.train(training) {
            Err(Error::Memory { needed, .. }) => return Ok(json!({ "needed": needed })),
            fitted => fitted?,
        };
        let seconds = start.elapsed().as_secs_f64();

        let mut archive = Archive::default();
        model.store(&mut archive, "model")?;
        let file = archive.to_bytes()?;
        let reloaded = Model::restore(&Archive::from_bytes(&file)?, "model")?;
        let shown = test_features.slice(s![..SHOWN_ROWS.min(test_labels.len()), ..]);
        let scores = |model: &Model, engine: &dyn Engine| {
            (model.scores_with(engine, shown, model.best_round())).map(Vec::from_iter)
        };
        let classes = model.classify_with(&*engine, test_features.view())?;
        let right = classes.iter().zip(&test_labels).filter(|(a, b)| a == b);
        let mut answer = json!({
            "engine": engine.name(),
            "seconds": seconds,
            "steps_seconds": clock.steps_seconds,
            "loss": model.reports().last().map(|report| report.train.loss),
            "accuracy": right.count() as f64 / test_labels.len() as f64,
            "scores": scores(&model, &*engine)?,
            "reloaded": scores(&reloaded, &cpu)?,
            "file": BuildHasherDefault::<DefaultHasher>::new().hash_one(&file),
        });
        if self.predict {
            let predictor = cpu.predictor(&model)?;
            let time =
                |rows: ArrayView2<f32>, calls| best_seconds(calls, || Ok(predictor.scores(rows)?));
            answer["batch_seconds"] = time(test_features.view(), 1)?.into();
            answer["row_seconds"] = time(test_features.slice(s![..1, ..]), SINGLE_CALLS)?.into();
        }
        Ok(answer)
    }
}

/// The time of one call, from the best of three runs of `calls`.
fn best_seconds<T>(calls: usize, call: impl Fn() -> Result<T>) -> Result<f64> {
    (0..3).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(call()?);
        }
        Ok(best.min(start.elapsed().as_secs_f64() / calls as f64))
    })
}

struct Clock {
    round_start: Instant,
    /// By round, the time from its start to its last step.
    steps_seconds: Vec<f64>,
    stop_in_round: Option<usize>,
}

impl Observer for Clock {
    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        self.steps_seconds.truncate(progress.round - 1);
        self.steps_seconds
            .push(self.round_start.elapsed().as_secs_f64());
        match self.stop_in_round == Some(progress.round) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn round_finished(&mut self, _: &Model) -> ControlFlow<()> {
        self.round_start = Instant::now();
        ControlFlow::Continue(())
    }
}
