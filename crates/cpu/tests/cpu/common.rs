//! Data, and an engine that watches another.

use std::sync::{Arc, Mutex};

use genboost_boost::engine::{Engine, Evaluator, Features, Layers, Problem, Steps, Trainer};
use genboost_boost::network::{Head, Stage};
use genboost_boost::{Booster, Examples, Method, Model, Result, Settings, Shape, Training};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{Rng, SeedableRng};

/// An odd width that is enough work for three threads, and batches that are not whole vectors.
pub fn odd(method: Method) -> Settings {
    let mut settings = Settings::default();
    (settings.method, settings.rounds, settings.width) = (method, 4, 131);
    (settings.epochs, settings.batch_size) = (1, 70);
    settings
}

pub struct Data {
    pub x: Array2<f32>,
    pub y: Array1<usize>,
    pub classes: usize,
    image: Option<Shape>,
}

impl Data {
    pub fn new(rows: usize, columns: usize, classes: usize) -> Self {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(7);
        let x = Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-1.5..1.5_f32));
        let y = x.map_axis(Axis(1), |row| {
            (row[0].abs() * classes as f32) as usize % classes
        });
        let image = None;
        Self {
            x,
            y,
            classes,
            image,
        }
    }

    pub fn images(rows: usize, shape: Shape) -> Self {
        Self {
            image: Some(shape),
            ..Self::new(rows, shape.values(), 3)
        }
    }

    pub fn examples(&self) -> Examples<'_> {
        let examples = Examples::new(self.x.view(), self.y.view(), self.classes).unwrap();
        self.image
            .map_or(examples, |shape| examples.images(shape).unwrap())
    }

    pub fn fit(&self, settings: &Settings, engine: impl Engine + 'static) -> Model {
        let booster = Booster::new(settings.clone(), Arc::new(engine)).unwrap();
        booster.train(Training::new(self.examples())).unwrap()
    }
}

pub fn largest_difference<'a>(
    a: impl IntoIterator<Item = &'a f32>,
    b: impl IntoIterator<Item = &'a f32>,
) -> f32 {
    let gaps = a
        .into_iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs() / a.abs().max(1.0));
    gaps.inspect(|gap| assert!(gap.is_finite()))
        .fold(0.0, f32::max)
}

/// Stands in for a trainer's `run`.
pub type Run = fn(&mut dyn Trainer, &Steps) -> Vec<f32>;

/// An engine that records every step's loss, and lets a test step in.
#[derive(Clone, Debug)]
pub struct Watched {
    engine: Arc<dyn Engine>,
    pub losses: Arc<Mutex<Vec<f32>>>,
    /// May change the starting weights.
    pub start: fn(&mut [Stage]),
    pub run: Run,
}

impl Watched {
    pub fn new(engine: impl Engine + 'static) -> Self {
        Self {
            engine: Arc::new(engine),
            losses: Arc::default(),
            start: |_| (),
            run: |trainer, steps| trainer.run(steps).unwrap(),
        }
    }
}

impl Evaluator for Watched {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        self.engine.load(rows)
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        self.engine.apply(stage, layers)
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        self.engine.scores(head, layers)
    }
}

impl Engine for Watched {
    fn name(&self) -> String {
        self.engine.name()
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> Result<Box<dyn Trainer + 'a>> {
        let (mut problem, mut stages) = (*problem, problem.stages.to_vec());
        (self.start)(&mut stages);
        problem.stages = &stages;
        Ok(Box::new(WatchedTrainer(
            self,
            self.engine.trainer(&problem)?,
        )))
    }
}

struct WatchedTrainer<'a>(&'a Watched, Box<dyn Trainer + 'a>);

impl Trainer for WatchedTrainer<'_> {
    fn run(&mut self, steps: &Steps) -> Result<Vec<f32>> {
        let losses = (self.0.run)(self.1.as_mut(), steps);
        self.0.losses.lock().unwrap().extend(&losses);
        Ok(losses)
    }

    fn store(&self, stages: &mut [Stage], head: &mut Head) -> Result<()> {
        self.1.store(stages, head)
    }
}
