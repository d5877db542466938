//! What must not change a classifier: threads, memory, and breaks in the fit.

use std::ops::ControlFlow;
use std::time::Duration;

use genboost_boost::recipe::{Checkpoint, Job, Monitor, Options, Recipe, Status, Validation};
use genboost_boost::{Archive, Error, Result};

use crate::support::{Table, archive, quick};

/// Keeps every checkpoint as it would come back from a file, and counts the reports of progress.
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
        let mut archive = Archive::default();
        checkpoint.store(&mut archive, "it")?;
        self.checkpoints.push(Checkpoint::restore(&archive, "it")?);
        Ok(())
    }
}

fn rounds(recipe: Recipe, rounds: usize) -> Options {
    quick(|options| (options.recipe, options.rounds) = (recipe, Some(rounds)))
}

/// Cross-validated members, members that are refitted, and a single network.
const JOBS: [fn(&Table) -> Job; 3] = [
    |table| table.job().options(rounds(Recipe::Tuned, 3)),
    |table| {
        table
            .job()
            .options(rounds(Recipe::Tuned, 3))
            .validation(Validation::Share(0.2))
    },
    |table| table.job().options(rounds(Recipe::Paper, 3)),
];

#[test]
fn threads_change_nothing() {
    let table = Table::rings(200, 1);
    for job in JOBS {
        assert!(
            archive(&job(&table).run().unwrap()) == archive(&job(&table).threads(3).run().unwrap())
        );
    }
}

#[test]
fn the_least_memory_changes_nothing() {
    let table = Table::rings(200, 1);
    for job in JOBS {
        let mut memory = 1;
        let tight = loop {
            match job(&table).threads(3).memory(memory).run() {
                Err(Error::Memory { needed, .. }) if needed > memory => memory = needed,
                outcome => break outcome.unwrap(),
            }
        };
        assert!(archive(&tight) == archive(&job(&table).run().unwrap()));
    }
}

#[test]
fn every_checkpoint_leads_to_the_same_classifier() {
    let table = Table::rings(150, 1);
    for job in JOBS {
        let mut keeper = Keeper::default();
        let unbroken = archive(&job(&table).threads(2).monitor(&mut keeper).run().unwrap());
        assert!(keeper.checkpoints.len() >= 3);
        let mut again = Keeper::default();
        for checkpoint in keeper.checkpoints {
            again = Keeper::default();
            let resumed = job(&table)
                .resume(checkpoint)
                .monitor(&mut again)
                .run()
                .unwrap();
            assert!(archive(&resumed) == unbroken);
        }
        assert_eq!(
            again.reports, 0,
            "the last checkpoint leaves nothing to train"
        );
    }
}

#[test]
fn a_fit_that_is_cut_short_predicts_and_can_be_finished() {
    let table = Table::rings(150, 1);
    for job in JOBS {
        let mut keeper = Keeper::default();
        let unbroken = archive(&job(&table).monitor(&mut keeper).run().unwrap());
        let mut cut = vec![job(&table).time_limit(Duration::ZERO).run().unwrap()];
        assert!(cut[0].summary().cut_short);
        for eighth in 1..8 {
            let mut keeper = Keeper {
                break_at: Some(keeper.reports * eighth / 8),
                ..Keeper::default()
            };
            cut.push(job(&table).monitor(&mut keeper).run().unwrap());
        }
        for classifier in cut {
            assert!(!classifier.summary().families.is_empty());
            classifier.classify(table.features.view()).unwrap();
            assert!(
                archive(&job(&table).resume(classifier.checkpoint()).run().unwrap()) == unbroken
            );
        }
    }
}

#[test]
fn rounds_can_be_added_to_a_finished_fit_or_taken_away() {
    let table = Table::rings(150, 1);
    for recipe in [Recipe::Tuned, Recipe::Paper] {
        let job = |count| table.job().options(rounds(recipe, count));
        let (short, long) = (job(2).run().unwrap(), job(4).run().unwrap());
        assert!(archive(&job(4).resume(short.checkpoint()).run().unwrap()) == archive(&long));
        assert!(archive(&job(2).resume(long.checkpoint()).run().unwrap()) == archive(&short));
    }
}

#[test]
fn a_checkpoint_of_another_fit_is_refused() {
    let (table, mut other) = (Table::rings(60, 1), Table::rings(60, 1));
    other.features[[59, 3]] += 1.0;
    let same = || quick(|_| ());
    let checkpoint = table.job().options(same()).run().unwrap().checkpoint();
    for (job, cause) in [
        (other.job().options(same()), "rows"),
        (
            table.job().options(quick(|options| options.seed = 1)),
            "options",
        ),
        (
            table
                .job()
                .options(same())
                .validation(Validation::Share(0.3)),
            "validation",
        ),
    ] {
        let error = job.resume(checkpoint.clone()).run().unwrap_err();
        assert!(
            matches!(error, Error::Resume(what) if what.contains(cause)),
            "{error}"
        );
    }
}

#[test]
fn a_checkpoint_that_cannot_be_written_ends_the_fit() {
    struct FullDisk;
    impl Monitor for FullDisk {
        fn checkpoint(&mut self, _: &Checkpoint) -> Result<()> {
            Err(Error::Unsavable("no space".to_owned()))
        }
    }
    let table = Table::rings(60, 1);
    let outcome = table.job().threads(2).monitor(&mut FullDisk).run();
    assert!(matches!(outcome, Err(Error::Unsavable(_))));
}
