//! Rows with their target, checked once so that the rest of the crate can trust them.

use ndarray::{ArrayView1, ArrayView2};

use crate::error::{Error, Result, check_finite, expect_count};
use crate::shape::Shape;
use crate::target::{Target, Task, check_labels, check_numbers, check_weights};

/// Rows of finite features, each with a class counted from 0 or with some numbers.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a> {
    pub(crate) features: ArrayView2<'a, f32>,
    answers: Answers<'a>,
    pub(crate) weights: Option<ArrayView1<'a, f32>>,
    pub(crate) image: Option<Shape>,
}

#[derive(Clone, Copy, Debug)]
enum Answers<'a> {
    Classes(ArrayView1<'a, usize>, usize),
    Numbers(ArrayView2<'a, f32>),
    Given(&'a Target),
}

impl<'a> Examples<'a> {
    /// Checks and borrows rows and their classes. A class need not occur among the labels.
    pub fn new<'x: 'a, 'y: 'a>(
        features: ArrayView2<'x, f32>,
        labels: ArrayView1<'y, usize>,
        classes: usize,
    ) -> Result<Self> {
        let answers = Answers::Classes(labels.reborrow(), classes);
        let examples = Self::checked(features.reborrow(), answers, "labels", labels.len())?;
        check_labels(labels, classes).map(|()| examples)
    }

    /// The same for `targets` that are numbers, rows by outputs. They need a loss for numbers,
    /// such as [`Loss::Squared`](crate::Loss::Squared), and should be of about unit size.
    pub fn numbers<'x: 'a, 'y: 'a>(
        features: ArrayView2<'x, f32>,
        targets: ArrayView2<'y, f32>,
    ) -> Result<Self> {
        let answers = Answers::Numbers(targets.reborrow());
        let examples = Self::checked(features.reborrow(), answers, "targets", targets.nrows())?;
        check_numbers(targets).map(|()| examples)
    }

    /// The same for a target of either kind, with its weights.
    pub fn of<'x: 'a>(features: ArrayView2<'x, f32>, target: &'a Target) -> Result<Self> {
        let answers = Answers::Given(target);
        let examples = Self::checked(features.reborrow(), answers, "targets", target.rows())?;
        // Certificates and guarantees refuse weighted rows.
        match target.weights().iter().all(|&weight| weight == 1.0) {
            true => Ok(examples),
            false => examples.weighted(target.weights().into()),
        }
    }

    fn checked(
        features: ArrayView2<'a, f32>,
        answers: Answers<'a>,
        what: &'static str,
        count: usize,
    ) -> Result<Self> {
        if features.is_empty() {
            return Err(Error::Empty);
        }
        expect_count(what, features.nrows(), count)?;
        check_finite("feature", features)?;
        Ok(Self {
            features,
            answers,
            weights: None,
            image: None,
        })
    }

    /// Weighs each row in the loss and the accuracy. Only the ratios of the weights matter.
    pub fn weighted<'w: 'a>(mut self, weights: ArrayView1<'w, f32>) -> Result<Self> {
        check_weights(weights, self.rows())?;
        self.weights = Some(weights.reborrow());
        Ok(self)
    }

    /// Says that each row is an image, which convolutional blocks need. Dense ones ignore it.
    pub fn images(mut self, shape: Shape) -> Result<Self> {
        expect_count("values in an image", shape.values(), self.features.ncols())?;
        self.image = Some(shape);
        Ok(self)
    }

    /// The features, one row per example.
    pub fn features(&self) -> ArrayView2<'a, f32> {
        self.features
    }

    /// The kind of the target.
    pub fn task(&self) -> Task {
        match self.answers {
            Answers::Classes(_, classes) => Task::Classes(classes),
            Answers::Numbers(values) => Task::Numbers(values.ncols()),
            Answers::Given(target) => target.task(),
        }
    }

    /// A copy of the target, with the weights.
    pub fn target(&self) -> Result<Target> {
        let target = match self.answers {
            Answers::Classes(labels, classes) => Target::classes(labels, classes)?,
            Answers::Numbers(values) => Target::numbers(values)?,
            Answers::Given(target) => target.clone(),
        };
        match self.weights {
            Some(weights) => target.weighted(weights),
            None => Ok(target),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.features.nrows()
    }

    /// Shortens the lifetime, which ndarray's views do not do by themselves.
    pub(crate) fn reborrow<'b>(self) -> Examples<'b>
    where
        'a: 'b,
    {
        Examples {
            features: self.features.reborrow(),
            answers: match self.answers {
                Answers::Classes(labels, classes) => Answers::Classes(labels.reborrow(), classes),
                Answers::Numbers(values) => Answers::Numbers(values.reborrow()),
                Answers::Given(target) => Answers::Given(target),
            },
            weights: self.weights.map(ArrayView1::reborrow),
            image: self.image,
        }
    }
}
