//! From a run's written settings to a fit by one of the libraries, and its scores.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use genboost_baselines::{AdaBoostParams, Ensemble, XgBoost, XgBoostParams};
use genboost_boost::{Booster, Engine, Examples, Observer, Progress, Settings, Training};
use genboost_data::Rows;
use genboost_models::{Device, TorchEngine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::data::Prepared;
use crate::record::RoundScore;
use crate::run::{Learner, Run, Written};

/// What a fit runs on. It changes the result by rounding at most, so it does not name the run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Resources {
    pub device: String,
    pub threads: usize,
}

impl Resources {
    /// Fails if the device is unknown or absent.
    pub fn engine(&self) -> Result<Arc<dyn Engine>> {
        Ok(Arc::new(TorchEngine::new(
            self.device.parse::<Device>()?,
            self.threads,
        )?))
    }
}

/// The settings of the XGBoost row: those of the paper's Table 7.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trees {
    pub rounds: usize,
    pub depth: usize,
    pub learning_rate: f64,
}

/// Written settings, completed with the library's defaults and checked.
pub enum Recipe {
    Boost(Settings),
    /// `rounds` counts the members. The rest describes each member's network.
    AdaBoost(Settings),
    XgBoost(Trees),
}

impl Recipe {
    pub fn read(learner: Learner, written: &Written, seed: u64) -> Result<Self> {
        let network = || -> Result<Settings> {
            let mut settings: Settings = deserialize(written)?;
            settings.seed = seed;
            settings.check()?;
            Ok(settings)
        };
        Ok(match learner {
            Learner::Boost => Self::Boost(network()?),
            Learner::AdaBoost => Self::AdaBoost(network()?),
            Learner::XgBoost => {
                let trees: Trees = deserialize(written)?;
                ensure!(
                    trees.rounds > 0 && trees.depth > 0 && trees.learning_rate > 0.0,
                    "`rounds`, `depth` and `learning_rate` must be above 0"
                );
                Self::XgBoost(trees)
            }
        })
    }
}

/// Goes through TOML, whose errors name the key at fault where JSON's do not.
fn deserialize<T: for<'de> Deserialize<'de>>(written: &Written) -> Result<T> {
    Ok(toml::Table::try_from(written)?.try_into()?)
}

/// Why a learner cannot run on this machine.
pub struct Absent {
    /// For the tables.
    pub reason: &'static str,
    /// For the user.
    pub advice: String,
}

pub fn absent(learner: Learner) -> Option<Absent> {
    match learner {
        Learner::Boost | Learner::AdaBoost => None,
        Learner::XgBoost => XgBoost::version().err().map(|error| Absent {
            reason: "XGBoost is not available",
            advice: error.to_string(),
        }),
    }
}

/// What a fit adds to its record.
pub struct Outcome {
    pub scores: Vec<RoundScore>,
    pub engine: String,
    pub full_settings: Value,
}

/// Trains on `rows.trained` alone, then scores `rows.scored` at every round in one pass.
pub fn fit_and_score(
    run: &Run,
    rows: &Prepared,
    resources: &Resources,
    on_progress: &mut dyn FnMut(f64),
) -> Result<Outcome> {
    let (features, labels) = (rows.trained.features(), rows.trained.labels());
    match Recipe::read(run.learner, &run.settings, run.seed)? {
        Recipe::Boost(settings) => boost(settings, rows, resources.engine()?, on_progress),
        Recipe::AdaBoost(settings) => {
            let engine = resources.engine()?;
            let mut params = AdaBoostParams::over_networks(settings.clone(), engine.clone());
            params.rounds = settings.rounds;
            params.seed = run.seed;
            Ok(Outcome {
                scores: score_rounds(&params.train(features, labels)?, &rows.scored)?,
                engine: engine.name(),
                full_settings: json!(settings),
            })
        }
        Recipe::XgBoost(trees) => {
            let mut params = XgBoostParams::default();
            params.trees = trees.rounds;
            params.depth = trees.depth;
            params.learning_rate = trees.learning_rate;
            params.threads = resources.threads;
            params.seed = run.seed;
            Ok(Outcome {
                scores: score_rounds(&params.train(features, labels)?, &rows.scored)?,
                engine: format!("xgboost {}", XgBoost::version()?),
                full_settings: json!(trees),
            })
        }
    }
}

fn boost(
    settings: Settings,
    rows: &Prepared,
    engine: Arc<dyn Engine>,
    on_progress: &mut dyn FnMut(f64),
) -> Result<Outcome> {
    let Prepared {
        trained,
        scored,
        classes,
        ..
    } = rows;
    let trained = Examples::new(trained.features(), trained.labels(), *classes)?;
    let scored = Examples::new(scored.features(), scored.labels(), *classes)?;
    let full_settings = json!(settings);
    let mut observer = ShareDone(on_progress);
    let training = Training::new(trained).observer(&mut observer);
    let model = Booster::new(settings, engine.clone())?.train(training)?;

    // A round is counted by its depth: an end-to-end fit has a single one, as deep as `rounds`.
    let depths = model.reports().iter().map(|report| report.depth);
    let scores = depths.zip(model.evaluate_with(&*engine, scored)?);
    Ok(Outcome {
        scores: scores
            .map(|(depth, score)| RoundScore::new(depth, score.accuracy))
            .collect(),
        engine: engine.name(),
        full_settings,
    })
}

fn score_rounds(model: &dyn Ensemble, rows: &Rows) -> Result<Vec<RoundScore>> {
    let shares = model.accuracy_by_round(rows.features(), rows.labels())?;
    Ok((1..)
        .zip(shares)
        .map(|(round, share)| RoundScore::new(round, share))
        .collect())
}

struct ShareDone<'a>(&'a mut dyn FnMut(f64));

impl Observer for ShareDone<'_> {
    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        let rounds_done = (progress.round - 1) as f64 + progress.share_done;
        (self.0)(rounds_done / progress.rounds as f64);
        ControlFlow::Continue(())
    }
}
