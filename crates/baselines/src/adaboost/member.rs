//! The weak learners, and the members that they produce.

use std::sync::Arc;

use genboost_boost::{Booster, Engine, Examples, Method, Model, Settings, Shape, Training};
use linfa::Dataset;
use ndarray::{Array1, ArrayView2, Ix1};

use super::tree::Tree;
use crate::Result;

#[derive(Clone, Debug)]
pub(super) enum Learner {
    Tree {
        depth: usize,
    },
    Network {
        settings: Box<Settings>,
        engine: Arc<dyn Engine>,
        image: Option<Shape>,
    },
}

impl Learner {
    /// Trains one member. `classes` counts those of all rows, as a resample may miss a rare one.
    pub(super) fn train(
        &self,
        resample: &Dataset<f32, usize, Ix1>,
        classes: usize,
        seed: u64,
    ) -> Result<Member> {
        match self {
            Self::Tree { depth } => {
                let (x, y) = (resample.records.view(), resample.targets.view());
                Ok(Member::Tree(Tree::grow(x, y, *depth)?))
            }
            Self::Network {
                settings,
                engine,
                image,
            } => {
                // The first round of boosting is a network with one hidden layer.
                let mut settings = Settings::clone(settings);
                settings.method = Method::Std;
                settings.rounds = 1;
                settings.seed = seed;
                let examples =
                    Examples::new(resample.records.view(), resample.targets.view(), classes)?;
                let examples = image.map_or(Ok(examples), |shape| examples.images(shape))?;
                let booster = Booster::new(settings, Arc::clone(engine))?;
                Ok(Member::Network {
                    model: Box::new(booster.train(Training::new(examples))?),
                    engine: Arc::clone(engine),
                })
            }
        }
    }
}

#[derive(Debug)]
pub(super) enum Member {
    Tree(Tree),
    Network {
        model: Box<Model>,
        engine: Arc<dyn Engine>,
    },
}

impl Member {
    pub(super) fn classify(&self, x: ArrayView2<f32>) -> Result<Array1<usize>> {
        match self {
            Self::Tree(tree) => Ok(x.outer_iter().map(|row| tree.classify(row)).collect()),
            Self::Network { model, engine } => Ok(model.classify_with(&**engine, x)?),
        }
    }
}
