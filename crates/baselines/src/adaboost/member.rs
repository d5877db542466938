//! The weak learners, and the members that they produce.

use std::sync::Arc;

use genboost_boost::{Booster, Engine, Examples, Method, Model, Settings, Shape, Training};
use linfa::Dataset;
use ndarray::{Array1, ArrayView1, ArrayView2, Ix1};

use super::tree::Tree;
use crate::Result;

#[derive(Clone, Debug)]
pub(super) enum Learner {
    Tree { depth: usize },
    Network(Box<Network>),
}

#[derive(Clone, Debug)]
pub(super) struct Network {
    pub(super) settings: Settings,
    pub(super) engine: Arc<dyn Engine>,
    pub(super) image: Option<Shape>,
}

impl Network {
    /// With `weights`, each epoch draws its rows by them.
    pub(super) fn train(
        &self,
        x: ArrayView2<f32>,
        y: ArrayView1<usize>,
        weights: Option<ArrayView1<f32>>,
        classes: usize,
        seed: u64,
    ) -> Result<Member> {
        // The first round of boosting is a network with one hidden layer.
        let mut settings = self.settings.clone();
        settings.method = Method::Std;
        settings.rounds = 1;
        settings.seed = seed;
        let examples = Examples::new(x, y, classes)?;
        let examples = (self.image).map_or(Ok(examples), |shape| examples.images(shape))?;
        let training = match weights {
            Some(weights) => Training::new(examples.weighted(weights)?).resampled(),
            None => Training::new(examples),
        };
        let booster = Booster::new(settings, Arc::clone(&self.engine))?;
        Ok(Member::Network {
            model: Box::new(booster.train(training)?),
            engine: Arc::clone(&self.engine),
        })
    }
}

impl Learner {
    /// Trains one member. `classes` counts those of all rows, as a resample may miss a rare one.
    pub(super) fn train(
        &self,
        resample: &Dataset<f32, usize, Ix1>,
        classes: usize,
        seed: u64,
    ) -> Result<Member> {
        let (x, y) = (resample.records.view(), resample.targets.view());
        match self {
            Self::Tree { depth } => Ok(Member::Tree(Tree::grow(x, y, *depth)?)),
            Self::Network(network) => network.train(x, y, None, classes, seed),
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
