//! What a fit costs: how often it applies its blocks, and what is foreseen of its time and memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use genboost_boost::engine::{Evaluator, Features, Layers, Problem, Trainer};
use genboost_boost::network::{Head, Stage};
use genboost_boost::{Engine, Result};
use genboost_cpu::CpuEngine;
use genboost_learn::{Effort, Error, Estimator, Recipe, Shape, Task};
use ndarray::{Array2, ArrayView2};

use crate::support::*;

const ROWS: usize = 120;
const ROUNDS: usize = 8;
/// The networks of a fast fit, each of which holds out a fifth of the rows.
const MEMBERS: usize = 3;

static ENGINE: LazyLock<CpuEngine> = LazyLock::new(|| CpuEngine::new(1));

/// Counts the rows that are loaded, and those to which each stage is applied.
#[derive(Debug, Default)]
struct Counter {
    loaded: AtomicUsize,
    applied: Mutex<[usize; ROUNDS]>,
}

impl Evaluator for Counter {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        self.loaded.fetch_add(rows.nrows(), Ordering::Relaxed);
        ENGINE.load(rows)
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        self.applied.lock().unwrap()[layers.depth()] += layers.rows();
        ENGINE.apply(stage, layers)
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        ENGINE.scores(head, layers)
    }
}

impl Engine for Counter {
    fn name(&self) -> String {
        "counter".to_owned()
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> Result<Box<dyn Trainer + 'a>> {
        ENGINE.trainer(problem)
    }
}

/// The rows loaded, and those applied to each stage, while every network takes all its rounds.
fn count(recipe: Recipe, memory: u64) -> Result<(usize, [usize; ROUNDS]), Error> {
    let counter = Arc::new(Counter::default());
    let estimator = Estimator {
        engine: Some(counter.clone()),
        memory,
        ..quick(|options| {
            (options.recipe, options.rounds) = (recipe, Some(ROUNDS));
            options.effort = Effort::Fast;
        })
    };
    let mut fitting = estimator.start(Table::rings(ROWS, 1).dataset())?;
    for _ in 0..ROUNDS {
        fitting.step(&mut ())?;
    }
    let applied = *counter.applied.lock().unwrap();
    Ok((counter.loaded.load(Ordering::Relaxed), applied))
}

#[test]
fn a_block_is_applied_in_its_own_round_and_never_again() {
    assert_eq!(
        count(Recipe::Paper, u64::MAX).unwrap(),
        (ROWS, [ROWS; ROUNDS])
    );
    // Each block is also applied to its training rows, to be normalised.
    let each = MEMBERS * (ROWS + ROWS * 4 / 5);
    assert_eq!(
        count(Recipe::Tuned, u64::MAX).unwrap(),
        (MEMBERS * ROWS, [each; ROUNDS])
    );
}

#[test]
fn without_the_memory_for_their_states_members_start_from_their_weights() {
    let Err(Error::Boost(genboost_boost::Error::Memory { needed, .. })) = count(Recipe::Tuned, 1)
    else {
        panic!("a byte is too little")
    };
    let (loaded, applied) = count(Recipe::Tuned, 2 * needed).unwrap();
    // Each round loads all rows, and the held-out ones again to validate.
    assert_eq!(loaded, ROUNDS * MEMBERS * (ROWS + ROWS / 5));
    // Each later round applies the block to them once more.
    let again = |pair: &[usize]| pair[0] - pair[1] == MEMBERS * (ROWS + ROWS / 5);
    assert!(applied.windows(2).all(again), "{applied:?}");
}

#[test]
fn the_outlook_names_the_memory_in_which_members_keep_their_states() {
    let estimator =
        quick(|options| (options.rounds, options.effort) = (Some(ROUNDS), Effort::Fast));
    let columns = estimator
        .clone()
        .start(Table::rings(ROWS, 1).dataset())
        .unwrap()
        .encoder()
        .width();
    let outlook = estimator.outlook(ROWS, Shape::flat(columns), Task::Classes(3));
    let bytes = outlook.unwrap().bytes;
    let loaded = |memory| count(Recipe::Tuned, memory).unwrap().0;
    assert_eq!(loaded(bytes + bytes / 10), MEMBERS * ROWS);
    assert!(loaded(bytes - bytes / 10) > MEMBERS * ROWS);
}

#[test]
fn the_outlook_grows_with_the_rows_and_the_effort() {
    let seconds = |rows, shape, effort| {
        let mut estimator = Estimator::default();
        estimator.options.effort = effort;
        (estimator.outlook(rows, shape, Task::Classes(10))).map(|outlook| outlook.seconds)
    };
    for shape in [Shape::flat(30), Shape::new(32, 32, 3)] {
        let sizes = [
            (5000, Effort::Fast),
            (5000, Effort::Normal),
            (200_000, Effort::Normal),
            (200_000, Effort::Best),
        ];
        let times = sizes.map(|(rows, effort)| seconds(rows, shape, effort).unwrap());
        assert!(
            times.is_sorted_by(|less, more| 2.0 * less < *more),
            "{times:?}"
        );
        assert_refused(seconds(0, shape, Effort::Normal), "no rows");
    }
}
