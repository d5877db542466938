//! The publishers' files. Each is checked only if `GENBOOST_DATA` is set and it is at hand.

use std::time::Instant;

use genboost_data::{Benchmark, Error, Sample, Store};

#[test]
fn real_files_have_the_papers_sizes() {
    if std::env::var_os("GENBOOST_DATA").is_none() {
        return;
    }
    let store = Store::from_env().with_offline(true);
    for (benchmark, train, test, inputs) in [
        (Benchmark::Letter, 15_000, 5_000, 16),
        (Benchmark::Connect4, 54_045, 13_512, 126),
        (Benchmark::CovType, 464_809, 116_203, 54),
        (Benchmark::CovTypeSample, 74_369, 18_593, 54),
        (Benchmark::Mnist, 60_000, 10_000, 784),
        (Benchmark::FashionMnist, 60_000, 10_000, 784),
        (Benchmark::Cifar10, 50_000, 10_000, 3072),
        (Benchmark::Svhn, 73_257, 26_032, 3072),
        (Benchmark::Convex, 8_000, 50_000, 784),
        (Benchmark::MnistRotBackImage, 12_000, 50_000, 784),
        (Benchmark::ConvexGenerated, 8_000, 50_000, 784),
        (Benchmark::MnistRotBackGenerated, 12_000, 50_000, 784),
    ] {
        let start = Instant::now();
        let data = match store.load(benchmark, Sample::all()) {
            Err(Error::Missing { .. }) => {
                println!("{benchmark}: absent, not checked");
                continue;
            }
            result => result.unwrap(),
        };
        println!("{benchmark}: loaded in {:.2?}", start.elapsed());
        assert!(data.fingerprint.matches_manifest, "{benchmark}");
        assert_eq!((data.train.len(), data.test.len()), (train, test));
        let counts = store.counts(benchmark).unwrap();
        assert_eq!((counts.train_rows, counts.test_rows), (train, test));
        assert_eq!(counts.classes, data.classes);
        for rows in [&data.train, &data.test] {
            assert!((0..data.classes).all(|class| rows.labels().iter().any(|&c| c == class)));
        }
        let scaler = benchmark.scaling().fit(data.train.features()).unwrap();
        let scaled = scaler.transform(data.test.features()).unwrap();
        assert_eq!(scaled.dim(), (test, inputs));
    }
}
