//! A fit that is stopped, saved and resumed equals one that ran through.

use std::ops::ControlFlow;
use std::sync::Arc;

use genboost_boost::{
    Archive, Booster, Method, Model, Observer, Progress, Result, Settings, Training, Update,
};

use crate::common::{Data, assert_fails, small, small_conv, torch};

struct StopInRound(usize);

impl Observer for StopInRound {
    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        match progress.round == self.0 {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

fn archive(model: &Model) -> Archive {
    let mut archive = Archive::default();
    model.store(&mut archive, "model").unwrap();
    archive
}

fn resume(data: &Data, settings: &Settings, earlier: &Model) -> Result<Model> {
    let earlier = Model::restore(&archive(earlier), "model")?;
    let booster = Booster::new(settings.clone(), Arc::new(torch()))?;
    booster.train(Training::new(data.examples()).resume(earlier))
}

#[test]
fn a_resumed_fit_equals_an_unbroken_one() {
    let mut tuned = small(Method::Hybrid);
    (tuned.carry_head, tuned.normalize, tuned.dropout) = (true, true, 0.2);
    let mut gradient = small(Method::Dense);
    gradient.update = Update::Gradient;
    for (data, settings) in [
        (Data::new(200, 1), tuned),
        (Data::new(200, 1), gradient),
        (Data::strokes(30, 1), small_conv(Method::Dense)),
    ] {
        let unbroken = data.fit(settings.clone());
        let booster = Booster::new(settings.clone(), Arc::new(torch())).unwrap();
        let stopped_in = |round| {
            let mut observer = StopInRound(round);
            booster
                .train(Training::new(data.examples()).observer(&mut observer))
                .unwrap()
        };
        let mut shorter = settings.clone();
        shorter.rounds = 1;
        for earlier in [
            stopped_in(1),
            stopped_in(2),
            data.fit(shorter),
            unbroken.clone(),
        ] {
            let resumed = resume(&data, &settings, &earlier).unwrap();
            assert!(archive(&resumed) == archive(&unbroken), "{settings:?}");
        }
    }
}

#[test]
fn a_model_of_other_settings_is_not_resumed() {
    let data = Data::new(50, 1);
    let model = data.fit(small(Method::Std));
    assert_fails(
        resume(&data, &small(Method::Dense), &model),
        "other settings",
    );
    let images = Data::strokes(9, 1);
    assert_fails(
        resume(&images, &small(Method::Std), &model),
        "other columns",
    );
}
