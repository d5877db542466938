//! What blocks read, and weak learners that read it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use genboost_boost::network::Source;
use genboost_boost::{
    Composition, Method, Portable, Reads, Result, Settings, Transformer, Update, WeakLearner,
    WeakTask, Wiring,
};
use ndarray::{Array2, ArrayView2};

use crate::common::{Data, assert_fails, booster, bytes, reloaded, small};
use crate::examples::compositions::LastTwo;
use crate::examples::weak_learner::Cells;

#[test]
fn a_composition_decides_what_blocks_read() {
    let model = Data::new(1000, 1).fit(&booster(small(Method::Std)).with_composition(LastTwo));
    let (stages, _) = model.network(3).unwrap();
    let sources = Vec::from_iter(stages[2].branches.iter().map(|b| b.source.clone()));
    assert_eq!(sources, [Source::Layer(1), Source::Layer(2)]);
    assert!(model.reports()[2].train.accuracy > 0.9);
}

#[test]
fn a_composed_model_reloads_as_custom_and_resumes_only_with_its_composition() {
    let data = Data::new(100, 1);
    for method in [Method::Dense, Method::Additive] {
        // Past the eighth round, where the step depends on the method.
        let settings = Settings {
            rounds: 9,
            epochs: 1,
            ..small(method)
        };
        let unbroken = data.fit(&booster(settings.clone()).with_composition(LastTwo));
        let saved = reloaded(&unbroken.clone().truncated(3));
        let stated = Settings {
            rounds: 9,
            ..saved.settings().clone()
        };
        assert_eq!(stated.method, Method::Custom);

        let resume = || data.training().resume(saved.clone());
        assert_fails(booster(settings).train(resume()), "another composition");
        let stated = booster(stated);
        assert_fails(stated.train(resume()), "with_composition");
        let other = stated.clone().with_composition(Method::Std);
        assert_fails(other.train(resume()), "another composition");
        let resumed = stated.with_composition(LastTwo).train(resume()).unwrap();
        assert!(bytes(&resumed) == bytes(&unbroken));
    }
}

fn gradient(method: Method, rounds: usize) -> Settings {
    Settings {
        update: Update::Gradient,
        rounds,
        ..small(method)
    }
}

#[test]
fn a_weak_learner_without_gradients_is_boosted() {
    let exact = booster(small(Method::Additive));
    assert_fails(exact.with_weak_learner(Cells(8)), "gradient");

    let booster = booster(gradient(Method::Additive, 10)).with_weak_learner(Cells(6));
    let model = Data::new(1000, 1).fit(&booster.unwrap());
    let scores = model
        .evaluate_with(&Portable, Data::new(500, 2).examples())
        .unwrap();
    assert!(
        scores[9].accuracy > (scores[0].accuracy + 0.1).max(0.85),
        "{scores:?}"
    );
}

#[test]
fn dense_learns_alpha_with_a_weak_learner() {
    let booster = booster(gradient(Method::Dense, 5)).with_weak_learner(Cells(6));
    let model = Data::new(500, 1).fit(&booster.unwrap());
    let branches = model
        .network(5)
        .unwrap()
        .0
        .iter()
        .flat_map(|stage| &stage.branches);
    let mut alphas = branches.filter_map(|branch| branch.source.alpha());
    assert!(alphas.any(|alpha| alpha.iter().rev().skip(1).any(|&share| share != 0.0)));
}

#[test]
fn alpha_finds_the_one_layer_that_tells_anything() {
    /// Round 2 drops the features, and round 3 reads only a mixture.
    #[derive(Debug)]
    struct Forgetful;
    impl Composition for Forgetful {
        fn wiring(&self, round: usize, settings: &Settings) -> Wiring {
            let reads = if round < 3 {
                Reads::Input
            } else {
                Reads::Mixture
            };
            let mut wiring = Wiring::new(settings.width, [reads]);
            wiring.shortcut = false;
            wiring
        }
    }
    /// Its second block is all zeros.
    #[derive(Debug, Default)]
    struct Lapse(AtomicUsize);
    impl WeakLearner for Lapse {
        fn fit(&self, task: &WeakTask) -> Result<Arc<dyn Transformer>> {
            match self.0.fetch_add(1, Ordering::Relaxed) {
                1 => Ok(Arc::new(Zeros(task.descent.ncols()))),
                _ => Cells(40).fit(task),
            }
        }
    }
    #[derive(Debug)]
    struct Zeros(usize);
    impl Transformer for Zeros {
        fn transform(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
            Array2::zeros((inputs.nrows(), self.0))
        }
    }
    let booster = booster(gradient(Method::Custom, 3)).with_composition(Forgetful);
    let model = Data::new(1000, 1).fit(&booster.with_weak_learner(Lapse::default()).unwrap());
    let accuracy = Vec::from_iter(model.reports().iter().map(|report| report.train.accuracy));
    assert!(accuracy[1] < 0.6 && accuracy[2] > 0.8, "{accuracy:?}");
}
