use std::sync::Arc;

use genboost_boost::{Booster, Examples, Method, Settings, Training, Update};
use genboost_cpu::CpuEngine;
use genboost_trees::TreeLearner;
use ndarray::{Array2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[test]
fn trees_are_boosted_as_a_weak_learner() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let features = Array2::from_shape_simple_fn((1200, 3), || rng.gen_range(-1.0..1.0_f32));
    // No line does better than chance.
    let labels = features.map_axis(Axis(1), |x| usize::from(x[0].hypot(x[1]) < 0.8));
    let [train, held_out] = [0..800, 800..1200].map(|rows| {
        Examples::new(
            features.slice(s![rows.clone(), ..]),
            labels.slice(s![rows]),
            2,
        )
        .unwrap()
    });
    for method in [Method::Dense, Method::Std] {
        let mut settings = Settings::default();
        (settings.method, settings.update) = (method, Update::Gradient);
        (settings.width, settings.rounds, settings.epochs) = (8, 5, 10);
        let booster = Booster::new(settings, Arc::new(CpuEngine::new(1))).unwrap();
        let booster = booster.with_weak_learner(TreeLearner::default()).unwrap();
        let model = booster.train(Training::new(train).validation(held_out));
        let model = model.unwrap();

        let [first, .., last] = model.reports() else {
            panic!("five rounds")
        };
        assert!(last.train.loss < first.train.loss, "{method:?}");
        let found = model.classify(held_out.features()).unwrap();
        let right = found.iter().zip(labels.slice(s![800..]));
        let right = right.filter(|(found, label)| found == label).count();
        assert!(right > 360, "{method:?}: {right}");
    }
}
