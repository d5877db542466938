use std::sync::Arc;

use genboost_boost::recipe::{Classifier, Job, Options};
use genboost_boost::{Archive, Examples};
use genboost_cpu::CpuEngine;
use ndarray::{Array1, Array2, ArrayView1};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Table {
    pub features: Array2<f32>,
    pub labels: Array1<usize>,
    pub classes: usize,
}

impl Table {
    /// Four columns, uniform from -2 to 2. `label` also gets a number that is uniform from 0 to 1.
    pub fn drawn(rows: usize, seed: u64, label: impl Fn(ArrayView1<f32>, f32) -> usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let features = Array2::from_shape_simple_fn((rows, 4), || rng.gen_range(-2.0..2.0));
        let labels = Array1::from_iter(features.outer_iter().map(|row| label(row, rng.r#gen())));
        let classes = labels.iter().max().unwrap() + 1;
        Self {
            features,
            labels,
            classes,
        }
    }

    /// Three classes with curved borders, and a tenth of the labels lost to class 0.
    pub fn rings(rows: usize, seed: u64) -> Self {
        Self::drawn(rows, seed, |x, noise| {
            (x[0].hypot(x[1]) as usize).min(2) * usize::from(noise > 0.1)
        })
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples::new(self.features.view(), self.labels.view(), self.classes).unwrap()
    }

    pub fn job(&self) -> Job<'_> {
        job(self.examples())
    }

    pub fn accuracy(&self, classifier: &Classifier) -> f64 {
        let predicted = classifier.classify(self.features.view()).unwrap();
        let right = predicted.iter().zip(&self.labels).filter(|(a, b)| a == b);
        right.count() as f64 / self.labels.len() as f64
    }
}

pub fn job(examples: Examples) -> Job {
    let engine = || Arc::new(CpuEngine::new(1));
    Job::new(examples, engine()).engine_per_thread(move || engine())
}

/// Small networks, and then `change`.
pub fn quick(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    (options.width, options.epochs) = (Some(16), Some(4));
    change(&mut options);
    options
}

pub fn archive(classifier: &Classifier) -> Archive {
    let mut archive = Archive::default();
    classifier.store(&mut archive, "it").unwrap();
    archive
}
