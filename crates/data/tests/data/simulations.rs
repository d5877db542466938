use genboost_data::{Benchmark, BenchmarkData, Sample};
use ndarray::{Axis, s};

use crate::support::{Folder, sha256};

const SIMULATIONS: [Benchmark; 3] = [Benchmark::Sim1, Benchmark::Sim2, Benchmark::Sim3];

fn load(benchmark: Benchmark, rows: usize) -> BenchmarkData {
    let sample = Sample::all().train_rows(rows).test_rows(rows);
    Folder::new().store().load(benchmark, sample).unwrap()
}

#[test]
fn fewer_rows_are_a_balanced_prefix() {
    for benchmark in SIMULATIONS {
        let (small, large) = (load(benchmark, 102), load(benchmark, 1000));
        for (small, large) in [(&small.train, &large.train), (&small.test, &large.test)] {
            assert_eq!(small.features(), large.features().slice(s![..102, ..]));
            assert_eq!(small.labels(), large.labels().slice(s![..102]));
            assert_eq!((small.labels().sum(), large.labels().sum()), (51, 500));
        }
        assert_ne!(small.train, small.test);
        assert_eq!(small.fingerprint, large.fingerprint);
        assert!(load(benchmark, 0).train.is_empty());
    }
}

#[test]
fn labels_follow_the_polynomials_in_both_parts() {
    let rule = |benchmark, x: &[f32]| match benchmark {
        Benchmark::Sim2 => x[0] * x[2] * x[8] * x[10] >= x[16] * x[18] * x[24] * x[26],
        _ => {
            let cuts = [0, 5, 8, 11, 15, 25, 32];
            let sums = cuts.windows(2).map(|w| x[w[0]..w[1]].iter().sum::<f32>());
            sums.filter(|&sum| sum < 0.0).count() % 2 == 0
        }
    };
    for benchmark in [Benchmark::Sim2, Benchmark::Sim3] {
        let data = load(benchmark, 2000);
        for rows in [data.train, data.test] {
            for (x, &label) in rows.features().rows().into_iter().zip(rows.labels()) {
                assert_eq!(rule(benchmark, x.as_slice().unwrap()), label == 1);
            }
        }
    }
}

#[test]
fn balancing_leaves_the_features_standard_normal() {
    for benchmark in [Benchmark::Sim2, Benchmark::Sim3] {
        let (x, _) = load(benchmark, 20_000).train.into_parts();
        // Standard errors are 0.007, and 0.01 on the diagonal.
        assert!(x.mean_axis(Axis(0)).unwrap().iter().all(|m| m.abs() < 0.04));
        for ((i, j), moment) in (x.t().dot(&x) / 20_000.0).indexed_iter() {
            assert!((moment - f32::from(i == j)).abs() < 0.04, "{i}, {j}");
        }
    }
}

/// Records identify a simulation by its version, so rows may only change along with it.
#[test]
fn the_rows_of_this_version_never_change() {
    let digests = SIMULATIONS.map(|benchmark| {
        let data = load(benchmark, 100);
        let (train, test) = (data.train.features(), data.test.features());
        let mut bytes: Vec<u8> = (train.iter().chain(&test))
            .flat_map(|x| x.to_le_bytes())
            .collect();
        bytes.extend(data.fingerprint.checksum.bytes());
        sha256(bytes)[..16].to_owned()
    });
    assert_eq!(
        digests,
        ["6cd9e9c2891a09b7", "a1ce986bbf3b3c2b", "4136914301b91915"]
    );
}
