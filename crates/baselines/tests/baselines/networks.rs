//! How AdaBoost seeds its networks and reports their failures, on an engine that needs no libtorch.

use std::sync::{Arc, Mutex};

use genboost_baselines::{AdaBoost, AdaBoostParams, Ensemble, Error};
use genboost_boost::engine::{Evaluator, Features, Layers, Problem, Steps, Trainer};
use genboost_boost::network::{Head, Stage};
use genboost_boost::{Engine, Portable, Result, Settings};
use ndarray::{Array2, ArrayView2};

use crate::{bands, labels_by_round};

/// Leaves each network at its random start, and notes what that was.
#[derive(Debug, Default)]
struct Idle {
    starts: Mutex<Vec<String>>,
    /// The rows of each network's steps.
    rows: Mutex<Vec<Vec<usize>>>,
    cannot_score: bool,
}

impl Evaluator for Idle {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        Portable.load(rows)
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        Portable.apply(stage, layers)
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        if self.cannot_score {
            return Err(genboost_boost::Error::Unsupported("scoring"));
        }
        Portable.scores(head, layers)
    }
}

impl Engine for Idle {
    fn name(&self) -> String {
        "idle".to_owned()
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> Result<Box<dyn Trainer + 'a>> {
        assert_eq!(
            (problem.frozen.len(), problem.stages.len()),
            (1, 1),
            "not one hidden layer"
        );
        self.starts
            .lock()
            .unwrap()
            .push(format!("{:?}", problem.head));
        self.rows.lock().unwrap().push(Vec::new());
        Ok(Box::new(self))
    }
}

impl Trainer for &Idle {
    fn run(&mut self, steps: &Steps) -> Result<Vec<f32>> {
        assert!(
            steps
                .target
                .weights()
                .iter()
                .all(|weight| (weight - 1.0).abs() < 1e-5)
        );
        let mut rows = self.rows.lock().unwrap();
        rows.last_mut().unwrap().extend(steps.rows);
        Ok(vec![1.0; steps.rates.len()])
    }

    fn store(&self, _: &mut [Stage], _: &mut Head) -> Result<()> {
        Ok(())
    }
}

fn train(engine: &Arc<Idle>, seed: u64) -> genboost_baselines::Result<AdaBoost> {
    let (x, mut y) = bands(200, 2, 0);
    // About a third of the resamples miss a class of one row.
    y[0] = 2;
    let settings = Settings {
        width: 8,
        epochs: 1,
        ..Settings::default()
    };
    let mut params = AdaBoostParams::over_networks(settings, engine.clone());
    params.rounds = 6;
    params.seed = seed;
    params.train(x.view(), y.view())
}

#[test]
fn a_seed_gives_one_result_and_each_member_its_own_start() {
    let (x, _) = bands(200, 2, 1);
    let engine = Arc::new(Idle::default());
    let mut longest = 0;
    for seed in 0..20 {
        // An untrained first member may be no better than guessing.
        let model = match train(&engine, seed) {
            Err(Error::NoBetterThanGuessing) => continue,
            model => model.unwrap(),
        };
        let again = train(&Arc::default(), seed).unwrap();
        assert_eq!(model.weights(), again.weights());
        assert_eq!(labels_by_round(&model, &x), labels_by_round(&again, &x));
        longest = longest.max(model.rounds());
    }
    assert!(longest > 1);
    let mut starts = engine.starts.lock().unwrap().clone();
    starts.sort();
    assert!(starts.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn new_resamples_reach_every_row_and_follow_sammes_weights() {
    let (x, y) = bands(200, 3, 0);
    let mut settings = Settings::default();
    (settings.width, settings.epochs) = (8, 100);
    let mut fitted = 0;
    for seed in 0..10 {
        let engine = Arc::new(Idle::default());
        let mut params = AdaBoostParams::over_networks(settings.clone(), engine.clone());
        (params.rounds, params.seed, params.resample_each_epoch) = (2, seed, true);
        let model = match params.train(x.view(), y.view()) {
            Err(Error::NoBetterThanGuessing) => continue,
            model => model.unwrap(),
        };
        fitted += 1;
        let accuracy = model.accuracy_by_round(x.view(), y.view()).unwrap()[0];
        let vote = (accuracy / (1.0 - accuracy)).ln() + 2.0_f64.ln();
        assert!((model.weights()[0] - vote).abs() < 1e-9);

        let rows = engine.rows.lock().unwrap();
        assert!((0..200).all(|row| rows[0].contains(&row)));
        // The new weights leave the first member as good as guessing among three classes.
        let first = model.classify_at(x.view(), 1).unwrap();
        let right = rows[1].iter().filter(|&&row| first[row] == y[row]).count();
        let share = right as f64 / rows[1].len() as f64;
        assert!(
            (share - 1.0 / 3.0).abs() < 0.015,
            "{share} after {accuracy}"
        );
    }
    assert!(fitted >= 3);
}

#[test]
fn an_engines_failure_keeps_its_type() {
    let engine = Idle {
        cannot_score: true,
        ..Idle::default()
    };
    let error = train(&Arc::new(engine), 0).unwrap_err();
    assert!(matches!(
        error,
        Error::Network(genboost_boost::Error::Unsupported("scoring"))
    ));
}
