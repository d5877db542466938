//! How often a fit applies its blocks.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use genboost_boost::engine::{Evaluator, Features, Layers, Problem, Trainer};
use genboost_boost::network::{Head, Stage};
use genboost_boost::{Engine, Result};
use genboost_cpu::CpuEngine;
use genboost_learn::{Effort, Error, Estimator, Recipe};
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
