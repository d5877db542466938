//! Both computations are linear in their input, so each should show one throughput at all sizes.

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use genboost_theory::{Margins, Stumps};
use ndarray::{Array1, Array2, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn margins(criterion: &mut Criterion) {
    let (most, classes) = (1_000_000, 100);
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let scores = Array2::from_shape_simple_fn((most, classes), || random.r#gen::<f32>());
    let labels = Array1::from_shape_simple_fn(most, || random.gen_range(0..classes));
    let mut group = criterion.benchmark_group("margins of 100 classes");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for rows in [most / 4, most / 2, most] {
        let (scores, labels) = (scores.slice(s![..rows, ..]), labels.slice(s![..rows]));
        group.throughput(Throughput::Elements((rows * classes) as u64));
        group.bench_function(BenchmarkId::from_parameter(rows), |bencher| {
            bencher.iter(|| Margins::from_scores(scores, labels).expect("finite scores"));
        });
    }
    group.finish();
}

fn stumps(criterion: &mut Criterion) {
    let (features, draws) = (16, 256);
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut group = criterion.benchmark_group("stumps of 16 features, 256 draws");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for rows in [10_000, 20_000, 40_000] {
        let table = Array2::from_shape_simple_fn((rows, features), || random.r#gen::<f32>());
        let stumps = Stumps::new(table.view()).expect("finite features");
        group.throughput(Throughput::Elements(table.len() as u64 * draws));
        group.bench_function(BenchmarkId::from_parameter(rows), |bencher| {
            bencher.iter(|| stumps.monte_carlo(draws, 0).expect("few draws"));
        });
    }
    group.finish();
}

criterion_group!(benches, margins, stumps);
criterion_main!(benches);
