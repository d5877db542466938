//! The publishers' files have the paper's sizes.

use genboost_data::{Benchmark, Sample, Store};

fn assert_sizes(benchmark: Benchmark, train: usize, test: usize, inputs: usize) {
    let store = Store::from_env().with_offline(true);
    let data = (store.load(benchmark, Sample::all())).unwrap_or_else(|error| panic!("{error}"));
    assert!(data.fingerprint.matches_manifest);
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

/// A test for each benchmark, as few machines have them all.
macro_rules! sizes {
    ($($name:ident: $benchmark:ident, $train:literal, $test:literal, $inputs:literal;)*) => {$(
        #[test]
        #[ignore = "needs its files in GENBOOST_DATA"]
        fn $name() {
            assert_sizes(Benchmark::$benchmark, $train, $test, $inputs);
        }
    )*};
}

sizes! {
    letter: Letter, 15_000, 5_000, 16;
    connect4: Connect4, 54_045, 13_512, 126;
    full_covtype: CovType, 464_809, 116_203, 54;
    covtype_sample: CovTypeSample, 74_369, 18_593, 54;
    mnist: Mnist, 60_000, 10_000, 784;
    fashion_mnist: FashionMnist, 60_000, 10_000, 784;
    cifar10: Cifar10, 50_000, 10_000, 3072;
    svhn: Svhn, 73_257, 26_032, 3072;
    convex: Convex, 8_000, 50_000, 784;
    mnist_rot_back_image: MnistRotBackImage, 12_000, 50_000, 784;
    mnist_rot_back_generated: MnistRotBackGenerated, 12_000, 50_000, 784;
}

/// The counts and the first labels are those of numpy's split of the file.
#[test]
#[ignore = "needs its files in GENBOOST_DATA"]
fn connect4_has_the_authors_test_rows() {
    let store = Store::from_env().with_offline(true);
    let test = store.load(Benchmark::Connect4, Sample::all()).unwrap().test;
    let labels = test.labels().to_vec();
    assert_eq!(labels[..8], [0, 0, 0, 0, 2, 0, 1, 0]);
    let count = |class| labels.iter().filter(|&&label| label == class).count();
    assert_eq!([0, 1, 2].map(count), [8805, 3449, 1258]);
}

#[test]
fn the_stand_in_for_convex_has_its_sizes() {
    assert_sizes(Benchmark::ConvexGenerated, 8_000, 50_000, 784);
}
