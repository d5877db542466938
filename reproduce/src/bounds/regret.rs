//! Theorem 4.1's terms against rounds and samples, measured in the guaranteed mode.

use anyhow::{Context, Result};
use genboost_boost::{Booster, Guarantee, Regret, Settings, Training};
use genboost_theory::Bound;
use serde::{Deserialize, Serialize};

use super::bench::{Bench, DELTA};
use super::data::Data;
use super::page::{Table, Writer, number};
use super::plot::{Line, Plot};
use super::studies::Record;

/// The root mean square norm of the score functions that the fit is compared with.
const COMPARATOR_NORM: f64 = 4.0;
const SIMULATED_CLASSES: usize = 4;
/// Each round sees about this many rows, counting repeats, if its batch is smaller.
const ROWS_SEEN: usize = 20_000;

#[derive(Serialize, Deserialize)]
pub struct Study {
    classes: usize,
    /// The last round of each fit, by rising batch.
    fits: Vec<Point>,
    /// Each round of the fit with the largest batch.
    rounds: Vec<Point>,
    /// That fit's bound by formula at larger batches, its measured slack kept.
    beyond: Vec<Point>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Point {
    round: usize,
    batch: u64,
    edge: f64,
    total: f64,
    terms: Vec<(String, f64)>,
    /// The cross-entropy and the error on the test rows, if this was trained.
    test: Option<[f64; 2]>,
}

pub fn run_simulated(bench: &Bench) -> Result<Study> {
    let simulate = |batch| {
        Data::simulate(
            SIMULATED_CLASSES,
            batch * bench.sizes.regret_rounds,
            bench.seed,
        )
    };
    let mut study = run(bench, &simulate(bench.sizes.regret_batch)?)?;
    let smaller = (1..).map(|quarters| bench.sizes.regret_batch >> (2 * quarters));
    for batch in smaller.take_while(|&batch| batch >= 64) {
        study.fits.splice(0..0, run(bench, &simulate(batch)?)?.fits);
    }
    Ok(study)
}

pub fn run(bench: &Bench, data: &Data) -> Result<Study> {
    let mut settings = Settings::guaranteed(Guarantee::default());
    (settings.rounds, settings.seed) = (bench.sizes.regret_rounds, bench.seed);
    settings.width = 2 * data.classes;
    settings.epochs = (ROWS_SEEN * settings.rounds / data.train.len()).clamp(1, 20);
    let booster = Booster::new(settings, bench.engine.clone())?;
    let model = booster.train(Training::new(data.examples(&data.train)?))?;
    let scores = model.evaluate_with(&*bench.engine, data.examples(&data.test)?)?;

    let mut rounds = Vec::new();
    for (round, score) in (1..).zip(&scores) {
        let regret = model.regret(round, COMPARATOR_NORM, DELTA)?;
        let test = Some([score.loss, 1.0 - score.accuracy]);
        rounds.push(Point::new(&regret, &regret.bound, test));
    }
    let mut regret = model.regret(scores.len(), COMPARATOR_NORM, DELTA)?;
    let mut beyond = Vec::new();
    while regret.inputs.batch < 1 << 32 {
        // A complexity falls with the root of the batch.
        regret.inputs.batch *= 4;
        for round in &mut regret.inputs.rounds {
            round.score_complexity /= 2.0;
            round.block_complexity /= 2.0;
        }
        beyond.push(Point::new(&regret, &regret.inputs.bound()?, None));
    }
    Ok(Study {
        classes: data.classes,
        fits: vec![rounds.last().context("no round was trained")?.clone()],
        rounds,
        beyond,
    })
}

impl Point {
    fn new(regret: &Regret, bound: &Bound, test: Option<[f64; 2]>) -> Self {
        let terms = bound.terms().iter();
        Self {
            round: regret.inputs.rounds.len(),
            batch: regret.inputs.batch,
            edge: regret.inputs.edge,
            total: bound.total(),
            terms: terms.map(|t| (t.name.to_owned(), t.value)).collect(),
            test,
        }
    }
}

pub fn show(page: &mut Writer, dataset: &str, record: &Record<Study>) -> Result<()> {
    let (study, origin) = (&record.result, &record.origin);
    let trivial = (study.classes as f64).ln();
    page.heading(3, &origin.label(&format!("Theorem 4.1: {dataset}")));
    page.paragraph(&format!(
        "Fits in the guaranteed mode, with a fresh batch each round. The bound † is on the expected \
         cross-entropy, less that of any scores of norm up to {COMPARATOR_NORM}. Guessing loses \
         {trivial:.2}, so a higher bound is vacuous. The second plot goes on past the largest batch \
         below by formula, with that fit's measured slack."
    ));
    let row = |point: &Point| {
        let [loss, error] = point.test?.map(number);
        let verdict = if point.total < trivial {
            ""
        } else {
            " (vacuous)"
        };
        let (batch, rounds) = (point.batch.to_string(), point.round.to_string());
        Some(vec![
            batch,
            rounds,
            error,
            loss,
            number(point.edge),
            number(point.total) + verdict,
        ])
    };
    page.table(&Table {
        name: format!("regret_{dataset}_table"),
        header: vec![
            "Batch",
            "Rounds",
            "Test error",
            "Test loss",
            "Edge β",
            "Bound †",
        ],
        rows: study.fits.iter().filter_map(row).collect(),
    })?;
    let mut plot = |x: &'static str, points: &[Point], along: fn(&Point) -> f64| {
        let mut lines = vec![Line::of("bound †", points, |p| Ok((along(p), p.total)))?];
        for (index, (name, _)) in points.iter().take(1).flat_map(|p| &p.terms).enumerate() {
            let term = |p: &Point| p.terms.get(index).map_or(0.0, |term| term.1);
            let zero = if points.iter().all(|p| term(p) == 0.0) {
                " (always 0)"
            } else {
                ""
            };
            lines.push(Line::of(&format!("{name}{zero}"), points, |p| {
                Ok((along(p), term(p)))
            })?);
        }
        page.plot(&Plot {
            name: format!("regret_{dataset}_{x}"),
            title: origin.label(&format!("Theorem 4.1's terms against the {x}: {dataset}")),
            x,
            y: "excess cross-entropy",
            lines,
            level: Some(("vacuous above", trivial)),
        })
    };
    plot("rounds", &study.rounds, |point| point.round as f64)?;
    let by_batch = [&study.fits[..], &study.beyond].concat();
    plot("batch", &by_batch, |point| point.batch as f64)
}
