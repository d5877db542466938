//! What must not change a model: threads, memory, and breaks in the fit.

use std::ops::ControlFlow;
use std::time::Duration;

use genboost_boost::Error as Boost;
use genboost_learn::{
    Archive, Checkpoint, Dataset, Error, Estimator, Method, Monitor, Recipe, Result, Status, Target,
};
use ndarray::Array2;

use crate::support::*;

/// Keeps every checkpoint, and counts the reports of progress.
#[derive(Default)]
struct Keeper {
    checkpoints: Vec<Checkpoint>,
    reports: usize,
    break_at: Option<usize>,
}

impl Monitor for Keeper {
    fn progress(&mut self, status: &Status) -> ControlFlow<()> {
        assert!((0.0..=1.0).contains(&status.share_done));
        self.reports += 1;
        match self.break_at {
            Some(last) if self.reports >= last => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    fn checkpoint(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.checkpoints.push(checkpoint.clone());
        Ok(())
    }
}

fn rounds(recipe: Recipe, rounds: usize) -> Estimator {
    quick(|options| (options.recipe, options.rounds) = (recipe, Some(rounds)))
}

/// Goes on from the checkpoint as it would come back from a file.
fn resuming(checkpoint: &Checkpoint, estimator: &Estimator) -> Estimator {
    let mut archive = Archive::default();
    checkpoint.store(&mut archive, "it").unwrap();
    Estimator {
        resume: Some(Checkpoint::restore(&archive, "it").unwrap()),
        ..estimator.clone()
    }
}

fn fitted(estimator: Estimator, rows: &Dataset) -> Archive {
    archive(&estimator.fit(rows.clone()).unwrap())
}

/// Cross-validated members, members that are refitted, a single network, one that is trained end
/// to end, and numbers with given rows and statistics of the target.
fn fits() -> [(Estimator, Dataset); 5] {
    let rings = || Table::rings(100, 1).dataset();
    let shops = |rows: usize| {
        let shop = categories((0..rows).map(|row| row % 66));
        let sales = Array2::from_shape_fn((rows, 1), |(row, _)| (row % 66 + row % 5) as f32);
        let target = Target::numbers(sales.view()).unwrap();
        Dataset::new(table(rows, [("shop", shop)]), target).unwrap()
    };
    let mut end_to_end = holding_out(0.2, rounds(Recipe::Tuned, 2));
    end_to_end.options.method = Some(Method::EndToEnd);
    [
        (rounds(Recipe::Tuned, 3), rings()),
        (holding_out(0.2, rounds(Recipe::Tuned, 3)), rings()),
        (rounds(Recipe::Paper, 3), rings()),
        (end_to_end, rings()),
        (validating_on(shops(40), quick(|_| ())), shops(200)),
    ]
}

#[test]
fn threads_and_the_least_memory_change_nothing() {
    for (estimator, rows) in fits() {
        let with = |threads, memory| Estimator {
            threads,
            memory,
            ..estimator.clone()
        };
        let Err(Error::Boost(Boost::Memory { needed, .. })) = with(3, 1).start(rows.clone()) else {
            panic!("a byte is too little")
        };
        assert_refused(with(3, needed - 1).start(rows.clone()), "memory");
        let expected = fitted(with(1, u64::MAX), &rows);
        assert!(fitted(with(3, u64::MAX), &rows) == expected);
        assert!(fitted(with(3, needed), &rows) == expected);
    }
}

#[test]
fn trees_that_have_threads_to_themselves_come_out_the_same() {
    let rows = Table::rings(60_000, 1).dataset();
    let with = |threads| Estimator {
        threads,
        ..quick(|options| (options.rounds, options.epochs) = (Some(1), Some(1)))
    };
    assert!(fitted(with(16), &rows) == fitted(with(1), &rows));
}

#[test]
fn a_fit_can_be_finished_or_resumed_after_any_step() {
    for (estimator, rows) in fits() {
        let unbroken = fitted(estimator.clone(), &rows);
        for steps in 0.. {
            let mut fitting = estimator.clone().start(rows.clone()).unwrap();
            let is_done = !(0..steps).all(|_| fitting.step(&mut ()).unwrap());
            assert!(fitted(resuming(&fitting.checkpoint(), &estimator), &rows) == unbroken);
            if is_done {
                assert!(steps >= 2 && !fitting.step(&mut ()).unwrap());
                assert!(archive(&fitting.finish().unwrap()) == unbroken);
                break;
            }
            let early = reloaded(&fitting.finish().unwrap());
            early.scores(rows.features()).unwrap();
            assert!(early.summary().cut_short);
            assert_eq!(early.summary().families.is_empty(), steps == 0);
        }
    }
}

#[test]
fn every_checkpoint_of_a_monitor_leads_to_the_same_model() {
    for (estimator, rows) in fits() {
        let (mut keeper, mut again) = (Keeper::default(), Keeper::default());
        let unbroken = archive(&monitored(estimator.clone(), rows.clone(), &mut keeper).unwrap());
        assert!(keeper.checkpoints.len() >= 3);
        for checkpoint in keeper.checkpoints {
            again = Keeper::default();
            let resumed = monitored(resuming(&checkpoint, &estimator), rows.clone(), &mut again);
            assert!(archive(&resumed.unwrap()) == unbroken);
        }
        assert_eq!(again.reports, 0, "the last one leaves nothing to train");
    }
}

#[test]
fn a_fit_that_is_cut_short_predicts_and_can_be_finished() {
    for (estimator, rows) in fits() {
        let run = |keeper: &mut Keeper| monitored(estimator.clone(), rows.clone(), keeper).unwrap();
        let mut keeper = Keeper::default();
        let unbroken = archive(&run(&mut keeper));
        let late = Estimator {
            time_limit: Some(Duration::ZERO),
            ..estimator.clone()
        };
        let mut cut = vec![late.fit(rows.clone()).unwrap()];
        assert!(cut[0].summary().cut_short);
        for eighth in 1..8 {
            cut.push(run(&mut Keeper {
                break_at: Some(keeper.reports * eighth / 8),
                ..Keeper::default()
            }));
        }
        for model in cut.iter().map(reloaded) {
            assert!(!model.summary().families.is_empty());
            model.scores(rows.features()).unwrap();
            assert!(fitted(resuming(&model.checkpoint(), &estimator), &rows) == unbroken);
        }
    }
}

#[test]
fn rounds_can_be_added_to_a_finished_fit_or_taken_away() {
    let table = Table::rings(150, 1);
    for recipe in RECIPES {
        let [short, long] = [2, 4].map(|count| table.fit(rounds(recipe, count)));
        for (from, count, to) in [(&short, 4, &long), (&long, 2, &short)] {
            let resumed = table.fit(resuming(&from.checkpoint(), &rounds(recipe, count)));
            assert!(archive(&resumed) == archive(to));
        }
    }
}

#[test]
fn a_checkpoint_of_another_fit_is_refused() {
    let (table, mut moved) = (Table::rings(60, 1), Table::rings(60, 1));
    moved.values[[59, 3]] += 1.0;
    let reweighed = table.weighted(table.labels.mapv(|label| 1.0 + label as f32));
    let numbers = Target::numbers(table.values.view()).unwrap();
    let numbers = Dataset::new(table.features(), numbers).unwrap();
    let same = || quick(|_| ());
    let checkpoint = table.fit(same()).checkpoint();
    for (estimator, rows, cause) in [
        (same(), moved.dataset(), "other rows"),
        (same(), reweighed, "other rows"),
        (same(), numbers, "another target"),
        (
            quick(|options| options.seed = 1),
            table.dataset(),
            "options",
        ),
        (holding_out(0.3, same()), table.dataset(), "validation"),
    ] {
        assert_refused(resuming(&checkpoint, &estimator).start(rows), cause);
    }
}

#[test]
fn a_fit_can_move_to_another_thread_between_steps() {
    let rows = Table::rings(60, 1).dataset();
    let mut fitting = rounds(Recipe::Paper, 2).start(rows.clone()).unwrap();
    fitting.step(&mut ()).unwrap();
    let rest = std::thread::spawn(|| {
        while fitting.step(&mut ()).unwrap() {}
        fitting.finish().unwrap()
    });
    assert!(archive(&rest.join().unwrap()) == fitted(rounds(Recipe::Paper, 2), &rows));
}

#[test]
fn a_checkpoint_that_cannot_be_written_ends_the_fit() {
    struct FullDisk;
    impl Monitor for FullDisk {
        fn checkpoint(&mut self, _: &Checkpoint) -> Result<()> {
            Err(Boost::Unsavable("no space".to_owned()).into())
        }
    }
    for (estimator, rows) in fits() {
        let mut fitting = estimator.start(rows.clone()).unwrap();
        assert_refused(fitting.step(&mut FullDisk), "no space");
        assert!(!fitting.step(&mut ()).unwrap());
        let model = reloaded(&fitting.finish().unwrap());
        assert!(model.summary().cut_short);
        model.scores(rows.features()).unwrap();
    }
}
