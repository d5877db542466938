//! A fit that takes steps, and the features of each round.

use std::sync::{Arc, Mutex};

use genboost_boost::engine::{Engine, Evaluator, Features, Layers, Problem, Trainer};
use genboost_boost::network::{Block, Head, Stage};
use genboost_boost::{Booster, Method, Result, Settings, Update};
use genboost_cpu::CpuEngine;
use ndarray::{Array2, ArrayView2, Axis, concatenate, s};

use crate::common::{Data, assert_close, assert_fails, booster, bytes, small};

#[test]
fn each_rounds_features_are_those_of_the_methods_formula() {
    let data = Data::new(70, 1);
    for method in [Method::Std, Method::DenseSum, Method::DenseConcat] {
        let model = data.fit(&booster(small(method)));
        let mut layers = vec![data.x.clone()];
        for (round, stage) in (1..).zip(model.network(3).unwrap().0) {
            let branch = &stage.branches[0];
            let input = match method {
                Method::DenseConcat => {
                    concatenate(Axis(1), &Vec::from_iter(layers.iter().map(Array2::view))).unwrap()
                }
                Method::DenseSum if round > 1 => {
                    let mut sum = Array2::zeros((70, 21));
                    sum.slice_mut(s![.., ..2]).assign(&data.x);
                    for (&share, layer) in branch.source.alpha().unwrap().iter().zip(&layers[1..]) {
                        sum.scaled_add(share, layer);
                    }
                    sum
                }
                _ => layers[round - 1].clone(),
            };
            let Block::Dense(block) = &branch.block else {
                panic!("not a dense block");
            };
            let mut expected = (input.dot(&block.weight.t()) + &block.bias).mapv(|z| z.max(0.0));
            if round > 1 {
                expected += &layers[round - 1];
            }
            assert_close(&model.embed(data.x.view(), round).unwrap(), &expected, 1e-5);
            let on_engine = model.embed_with(&CpuEngine::new(1), data.x.view(), round);
            assert_close(&on_engine.unwrap(), &expected, 1e-5);
            layers.push(expected);
        }
        assert_fails(model.embed(data.x.view(), 0), "no round 0");
        assert_fails(model.embed(data.x.view(), 4), "no round 4");
    }
}

/// Counts, by stage, the rows that it is applied to.
#[derive(Debug)]
struct Counting(CpuEngine, Mutex<[usize; 6]>);

impl Evaluator for Counting {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        self.0.load(rows)
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        self.1.lock().unwrap()[layers.depth()] += layers.rows();
        self.0.apply(stage, layers)
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        self.0.scores(head, layers)
    }
}

impl Engine for Counting {
    fn name(&self) -> String {
        self.0.name()
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> Result<Box<dyn Trainer + 'a>> {
        self.0.trainer(problem)
    }
}

#[test]
fn steps_apply_no_earlier_stage_again_and_give_the_model_of_one_call() {
    let (data, held_out) = (Data::new(100, 1), Data::new(30, 2));
    // The line search also scores the training rows without the new blocks and with them.
    for (update, each) in [(Update::Exact, 130), (Update::Gradient, 330)] {
        let settings = Settings {
            update,
            rounds: 6,
            ..small(Method::Dense)
        };
        let engine = Arc::new(Counting(CpuEngine::new(1), Mutex::default()));
        let training = || data.training().validation(held_out.examples());
        let counted = Booster::new(settings.clone(), engine.clone()).unwrap();
        let mut fit = counted.start(training()).unwrap();
        for round in 1..=6 {
            assert_eq!(fit.step(&mut ()).unwrap().unwrap().round, round);
            fit.validation_scores(round).unwrap();
        }
        assert!(fit.step(&mut ()).unwrap().is_none());
        assert_eq!(*engine.1.lock().unwrap(), [each; 6]);
        assert!(bytes(fit.model()) == bytes(&booster(settings).train(training()).unwrap()));
    }
}
