//! Data and settings that the tests share.

use std::sync::Arc;

use genboost_boost::{Archive, Booster, Examples, Method, Model, Settings, Target, Training};
use genboost_cpu::CpuEngine;
use ndarray::{Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn small(method: Method) -> Settings {
    Settings {
        method,
        rounds: 3,
        width: 21,
        epochs: 8,
        ..Settings::default()
    }
}

pub fn booster(settings: Settings) -> Booster {
    Booster::new(settings, Arc::new(CpuEngine::new(1))).unwrap()
}

pub struct Data {
    pub x: Array2<f32>,
    pub y: Target,
}

impl Data {
    /// Two classes that no linear rule tells apart.
    pub fn new(rows: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let x = Array2::from_shape_simple_fn((rows, 2), || rng.gen_range(-2.0..2.0_f32));
        let labels = x.map_axis(Axis(1), |row| usize::from(row[0] * row[1] > 0.0));
        let y = Target::classes(labels.view(), 2).unwrap();
        Self { x, y }
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples::of(self.x.view(), &self.y).unwrap()
    }

    pub fn training(&self) -> Training<'_> {
        Training::new(self.examples())
    }

    pub fn fit(&self, booster: &Booster) -> Model {
        booster.train(self.training()).unwrap()
    }
}

pub fn bytes(model: &Model) -> Vec<u8> {
    let mut archive = Archive::default();
    model.store(&mut archive, "model").unwrap();
    archive.to_bytes().unwrap()
}

pub fn reloaded(model: &Model) -> Model {
    Model::restore(&Archive::from_bytes(&bytes(model)).unwrap(), "model").unwrap()
}

#[track_caller]
pub fn assert_close(a: &Array2<f32>, b: &Array2<f32>, tolerance: f32) {
    assert_eq!(a.dim(), b.dim());
    assert!((a - b).iter().all(|gap| gap.abs() < tolerance), "{a} {b}");
}

#[track_caller]
pub fn assert_fails<T, E: ToString>(result: Result<T, E>, cause: &str) {
    let message = result.err().unwrap().to_string();
    assert!(message.contains(cause), "{message}");
}
