//! The weak learners, and the members that they produce.

use std::sync::Arc;

use genboost_boost::{Booster, Engine, Examples, Method, Model, Settings, Shape, Training};
use genboost_trees::{Bins, ClassTree};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use crate::{Error, Result};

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

/// A tree on the rows of `resample`, in which a row may stand many times.
pub(super) fn grow_tree(
    bins: &Bins,
    y: ArrayView1<usize>,
    resample: &[usize],
    classes: usize,
    depth: usize,
) -> Result<Member> {
    let (mut gains, mut counts) = (Array2::zeros((y.len(), classes)), vec![0.0; y.len()]);
    for &row in resample {
        gains[[row, y[row]]] += 1.0;
        counts[row] += 1.0;
    }
    let mut by_depth = ClassTree::grow(bins, gains.view(), &counts, depth)?;
    by_depth.pop().map(Member::Tree).ok_or(Error::Empty)
}

#[derive(Debug)]
pub(super) enum Member {
    Tree(ClassTree),
    Network {
        model: Box<Model>,
        engine: Arc<dyn Engine>,
    },
}

impl Member {
    pub(super) fn classify(&self, x: ArrayView2<f32>) -> Result<Array1<usize>> {
        match self {
            Self::Tree(tree) => Ok(tree.classify(x)?),
            Self::Network { model, engine } => Ok(model.classify_with(&**engine, x)?),
        }
    }
}
