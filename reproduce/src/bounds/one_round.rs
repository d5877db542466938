//! A setting small enough for Theorem 4.1 to say something.

use std::f64::consts::{LN_2, SQRT_2};

use anyhow::Result;
use genboost_boost::{Booster, Guarantee, Settings, StepSize, Training};
use serde::{Deserialize, Serialize};

use super::bench::{Bench, DELTA};
use super::data::Data;
use super::page::{Table, Writer, number};
use super::regret::{floor, loss_bound};
use super::studies::Record;

const CLASSES: usize = 2;
const COMPARATOR_NORM: f64 = 0.5;
/// About where the curvature, which grows with it, meets the slack, which falls.
const STEP: f64 = 0.65;
const ROW_NORM: f64 = 8.0;
const FIRST_BATCH: usize = 256;
/// A fit sees about this many rows, counting repeats, if its batch is smaller.
const ROWS_SEEN: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct Point {
    batch: usize,
    test_loss: f64,
    edge: f64,
    floor: f64,
    total: f64,
}

pub fn run(bench: &Bench) -> Result<Vec<Point>> {
    let mut limits = Guarantee::default();
    limits.row_norm = ROW_NORM;
    (limits.least_singular_value, limits.greatest_singular_value) = (1.0, 1.01);
    let mut settings = Settings::guaranteed(limits);
    (settings.rounds, settings.width, settings.seed) = (1, CLASSES, bench.seed);
    settings.step = StepSize::Decaying {
        scale: STEP,
        power: 0.7,
    };

    let point = |batch: usize| {
        let data = Data::simulate(CLASSES, batch, bench.seed)?;
        let mut settings = settings.clone();
        settings.epochs = ROWS_SEEN.div_ceil(batch);
        let booster = Booster::new(settings, bench.engine.clone())?;
        let model = booster.train(Training::new(data.examples(&data.train)?))?;
        let scores = model.evaluate_with(&*bench.engine, data.examples(&data.test)?)?;
        let regret = model.regret(1, COMPARATOR_NORM, DELTA)?;
        let terms = regret.bound.terms().iter();
        Ok(Point {
            batch,
            test_loss: scores[0].loss,
            edge: regret.inputs.edge,
            floor: floor(terms.map(|term| (term.name, term.value))),
            total: regret.bound.total(),
        })
    };
    let batches = (0..).map(|step| FIRST_BATCH << (2 * step));
    let batches = batches.take_while(|&batch| batch <= 2 * bench.sizes.growth_rows);
    batches.map(point).collect()
}

pub fn show(page: &mut Writer, _: &str, record: &Record<Vec<Point>>) -> Result<()> {
    let points = &record.result;
    page.heading(3, &record.origin.label("Theorem 4.1 in one round"));
    let verdict = |level: f64| match points.iter().find(|point| point.total < level) {
        Some(point) => format!("first falls below that at a batch of {}", point.batch),
        None => "stays above that at every batch tried".to_owned(),
    };
    // Scores of this norm lead by at most √2 times it on average, and the loss is convex.
    let excess_of_guessing = LN_2 - (-SQRT_2 * COMPARATOR_NORM).exp().ln_1p();
    page.paragraph(&format!(
        "To lower the floor, everything is made small: two simulated classes, one round with a step \
         of {STEP}, two units, a head of norm 1, and a comparison with scores of norm up to \
         {COMPARATOR_NORM}. Guessing loses {LN_2:.2}, and the bound {}. By a stricter measure, scores \
         so small gain at most {excess_of_guessing:.2} over guessing, and the bound {}.",
        verdict(LN_2),
        verdict(excess_of_guessing)
    ));
    let row = |point: &Point| {
        let measured = [point.test_loss, point.edge, point.floor].map(number);
        let bound = loss_bound(point.total, CLASSES);
        [&[point.batch.to_string()][..], &measured, &[bound]].concat()
    };
    page.table(&Table {
        name: "regret_one_round_table".to_owned(),
        header: vec!["Batch", "Test loss", "Assumed β", "Floor", "Bound †"],
        rows: points.iter().map(row).collect(),
    })
}
