//! On one thread: the product beside the `gemm` crate's, a training step, and prediction.

#![allow(missing_docs, clippy::unwrap_used, reason = "benchmarks")]

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../tests/cpu/common.rs"]
mod common;

use std::hint::black_box;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use genboost_boost::{Booster, Method, Observer, Progress, Settings, Training};
use genboost_cpu::{CpuEngine, InstructionSet, measure};
use ndarray::s;

use common::Data;

const WIDTHS: [usize; 3] = [128, 256, 1024];
const BATCH: usize = 64;

/// A block's forward pass. An element is a floating-point operation.
fn product(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("product");
    for width in WIDTHS {
        group.throughput(Throughput::Elements((2 * width * width * BATCH) as u64));
        for set in InstructionSet::available() {
            let mut product = measure::Product::new(set, [width, width, BATCH]);
            let id = BenchmarkId::new(set.to_string(), width);
            group.bench_function(id, |bencher| bencher.iter(|| product.run()));
        }
        let (weights, input) = (vec![0.5; width * width], vec![0.5; width * BATCH]);
        let mut output = vec![0.0; width * BATCH];
        group.bench_function(BenchmarkId::new("gemm", width), |bencher| {
            bencher.iter(|| gemm_product(width, &weights, &input, black_box(&mut output)));
        });
    }
}

/// `output = weights · input`, all row-major.
#[allow(unsafe_code, reason = "`gemm` takes pointers")]
fn gemm_product(width: usize, weights: &[f32], input: &[f32], output: &mut [f32]) {
    assert_eq!(
        [weights.len(), input.len(), output.len()],
        [width, BATCH, BATCH].map(|n| n * width)
    );
    let (wide, batch) = (width as isize, BATCH as isize);
    // SAFETY: the shapes and strides cover exactly the lengths that were just checked.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            width, BATCH, width,
            output.as_mut_ptr(), 1, batch, false,
            weights.as_ptr(), 1, wide,
            input.as_ptr(), 1, batch,
            0.0, 1.0, false, false, false, gemm::Parallelism::None,
        );
    };
}

/// The times of the reports in a fit's last round, which come after each epoch.
#[derive(Default)]
struct Epochs(Vec<Instant>);

impl Observer for Epochs {
    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        if progress.round == progress.rounds {
            self.0.push(Instant::now());
        }
        ControlFlow::Continue(())
    }
}

fn settings(method: Method, rounds: usize, width: usize, epochs: usize) -> Settings {
    let mut settings = Settings::default();
    (settings.method, settings.rounds, settings.width) = (method, rounds, width);
    settings.epochs = epochs;
    settings
}

/// A step of `std`'s second round and of `dense`'s third, which also trains `α`.
fn step(criterion: &mut Criterion) {
    const STEPS: usize = 32;
    let data = Data::new(STEPS * BATCH, 32, 2);
    let mut group = criterion.benchmark_group("step");
    group.sample_size(10);
    for (method, rounds) in [(Method::Std, 2), (Method::Dense, 3)] {
        for width in WIDTHS {
            let time = |steps: u64| -> Duration {
                let epochs = (steps as usize).div_ceil(STEPS);
                let settings = settings(method, rounds, width, epochs + 1);
                let booster = Booster::new(settings, Arc::new(CpuEngine::new(1))).unwrap();
                let mut ends = Epochs::default();
                booster
                    .train(Training::new(data.examples()).observer(&mut ends))
                    .unwrap();
                let elapsed = ends.0[ends.0.len() - 1] - ends.0[0];
                elapsed.mul_f64(steps as f64 / (epochs * STEPS) as f64)
            };
            let id = BenchmarkId::new(method.to_string(), width);
            group.bench_function(id, |bencher| bencher.iter_custom(time));
        }
    }
}

fn prediction(criterion: &mut Criterion) {
    let (data, engine) = (Data::new(1024, 32, 2), CpuEngine::new(1));
    let mut group = criterion.benchmark_group("prediction");
    for width in WIDTHS {
        let model = data.fit(&settings(Method::Dense, 5, width, 1), engine.clone());
        let predictor = engine.predictor(&model).unwrap();
        for (name, count) in [("one row", 1), ("1024 rows", 1024)] {
            let rows = data.x.slice(s![..count, ..]);
            group.bench_function(BenchmarkId::new(name, width), |bencher| {
                bencher.iter(|| predictor.scores(black_box(rows)).unwrap());
            });
        }
    }
}

criterion_group!(benches, product, step, prediction);
criterion_main!(benches);
