//! A fit that is stopped, saved and resumed equals one that ran through.

use std::ops::ControlFlow;
use std::sync::Arc;

use genboost_boost::{
    Archive, Booster, Method, Model, Observer, Progress, Result, Schedule, Settings, Snapshot,
    Training, Update,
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

/// Keeps a snapshot of every epoch, as it would be read from a file.
#[derive(Default)]
struct Snapshots(Vec<Snapshot>);

impl Observer for Snapshots {
    fn wants_snapshot(&mut self) -> bool {
        true
    }

    fn snapshot(&mut self, snapshot: Snapshot) {
        let mut archive = Archive::default();
        snapshot.store(&mut archive, "round").unwrap();
        self.0.push(Snapshot::restore(&archive, "round").unwrap());
    }
}

#[test]
fn a_round_goes_on_from_a_snapshot_as_if_unbroken() {
    let mut dropping = small(Method::Dense);
    (dropping.dropout, dropping.schedule) = (0.2, Schedule::Plateau { patience: 2 });
    let mut cosine = small(Method::EndToEnd);
    cosine.schedule = Schedule::Cosine { warmup: 0.1 };
    for (data, settings) in [
        (Data::new(200, 1), dropping),
        (Data::new(200, 1), cosine),
        (Data::strokes(30, 1), small_conv(Method::Dense)),
    ] {
        let fit = |settings: &Settings, from: Option<&Snapshot>| {
            let mut taken = Snapshots::default();
            let mut training = Training::new(data.examples()).observer(&mut taken);
            if let Some(snapshot) = from {
                training = training.resume_round(snapshot.clone());
            }
            let booster = Booster::new(settings.clone(), Arc::new(torch())).unwrap();
            (archive(&booster.train(training).unwrap()), taken.0)
        };
        let (unbroken, all) = fit(&settings, None);
        let late = &all[all.len() - 3];
        let (resumed, taken) = fit(&settings, Some(late));
        assert!(resumed == unbroken, "{settings:?}");
        assert_eq!(taken.len(), all.len() - late.epochs());

        let mut other = settings.clone();
        other.learning_rate /= 2.0;
        assert!(fit(&other, Some(late)) == fit(&other, None));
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
