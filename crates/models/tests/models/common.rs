//! Data and engines that the tests share.

use std::sync::Arc;

use genboost_boost::engine::{Engine, Evaluator, Features, Layers, Problem, Trainer};
use genboost_boost::network::{Head, Stage};
use genboost_boost::{
    BlockKind, Booster, Examples, Method, Model, Portable, Result, Settings, Shape, Training,
};
use genboost_models::{Device, TorchEngine};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{Rng, SeedableRng};

pub const METHODS: [Method; 8] = [
    Method::Additive,
    Method::Std,
    Method::Dense,
    Method::DenseSum,
    Method::DenseConcat,
    Method::Cmplx,
    Method::Hybrid,
    Method::EndToEnd,
];

pub fn torch() -> TorchEngine {
    TorchEngine::new(Device::Cpu, 1)
        .unwrap()
        .with_full_precision()
}

pub fn small(method: Method) -> Settings {
    let mut settings = Settings::default();
    (
        settings.method,
        settings.rounds,
        settings.width,
        settings.epochs,
    ) = (method, 3, 21, 8);
    settings
}

pub fn small_conv(method: Method) -> Settings {
    let mut settings = small(method);
    (settings.block, settings.width, settings.batch_size) = (BlockKind::Conv, 8, 16);
    (settings.rounds, settings.epochs, settings.learning_rate) = (2, 6, 0.05);
    settings
}

#[track_caller]
pub fn assert_fails<T, E: ToString>(result: std::result::Result<T, E>, cause: &str) {
    let message = result.err().unwrap().to_string();
    assert!(message.contains(cause), "{message}");
}

pub struct Data {
    pub x: Array2<f32>,
    pub y: Array1<usize>,
    pub image: Option<Shape>,
}

impl Data {
    /// Three classes that no linear rule tells apart: by the sign of a product, and a radius.
    pub fn new(rows: usize, seed: u64) -> Self {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let x = Array2::from_shape_simple_fn((rows, 3), || rng.gen_range(-2.0..2.0_f32));
        let y = x.map_axis(Axis(1), |row| match row[0].hypot(row[1]) {
            radius if radius < 1.2 => 2,
            _ => usize::from(row[0] * row[1] > 0.0),
        });
        Self { x, y, image: None }
    }

    /// Noisy images that hold one short stroke, anywhere: across, down or diagonal.
    pub fn strokes(rows: usize, seed: u64) -> Self {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let shape = Shape::new(8, 9, 1);
        let mut x =
            Array2::from_shape_simple_fn((rows, shape.values()), || rng.gen_range(0.0..0.3));
        let y = Array1::from_shape_fn(rows, |row| row % 3);
        for (mut image, &label) in x.outer_iter_mut().zip(&y) {
            let start = rng.gen_range(0..6) * shape.width + rng.gen_range(0..6);
            let stride = [1, shape.width, shape.width + 1][label];
            (0..3).for_each(|step| image[start + step * stride] = 1.0);
        }
        Self {
            x,
            y,
            image: Some(shape),
        }
    }

    pub fn examples(&self) -> Examples<'_> {
        let rows = Examples::new(self.x.view(), self.y.view(), 3).unwrap();
        self.image.map_or(rows, |shape| rows.images(shape).unwrap())
    }

    pub fn fit(&self, settings: Settings) -> Model {
        self.fit_on(settings, torch())
    }

    pub fn fit_on(&self, settings: Settings, engine: impl Engine + 'static) -> Model {
        let booster = Booster::new(settings, Arc::new(engine)).unwrap();
        booster.train(Training::new(self.examples())).unwrap()
    }

    pub fn accuracy(&self, model: &Model) -> Vec<f64> {
        let scores = model.evaluate_with(&Portable, self.examples()).unwrap();
        scores.iter().map(|score| score.accuracy).collect()
    }
}

pub fn largest_difference(a: &Array2<f32>, b: &Array2<f32>) -> f32 {
    assert!(a.iter().chain(b).all(|value| value.is_finite()));
    (a - b).fold(0.0, |largest, gap| gap.abs().max(largest))
}

type Hook<F> = Option<Box<F>>;
type OnProblem = dyn Fn(usize, &mut [Stage], &mut Head) + Send + Sync;

/// The libtorch engine, with a look at what the loop hands it.
#[derive(Default)]
pub struct Tapped {
    /// Gets the number of frozen layers, and may change the starting weights.
    pub on_problem: Hook<OnProblem>,
    /// Gets the number of the layer that is being made, and of its rows.
    pub on_apply: Hook<dyn Fn(usize, usize) + Send + Sync>,
}

impl std::fmt::Debug for Tapped {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Tapped")
    }
}

impl Evaluator for Tapped {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        torch().load(rows)
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        if let Some(hook) = &self.on_apply {
            hook(layers.depth() + 1, layers.rows());
        }
        torch().apply(stage, layers)
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        torch().scores(head, layers)
    }
}

impl Engine for Tapped {
    fn name(&self) -> String {
        torch().name()
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> Result<Box<dyn Trainer + 'a>> {
        static TORCH: std::sync::LazyLock<TorchEngine> = std::sync::LazyLock::new(torch);
        let (mut stages, mut head) = (problem.stages.to_vec(), problem.head.clone());
        if let Some(hook) = &self.on_problem {
            hook(problem.frozen.len(), &mut stages, &mut head);
        }
        let mut problem = *problem;
        (problem.stages, problem.head) = (&stages, &head);
        TORCH.trainer(&problem)
    }
}
