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
    /// Definition 4.1's edge at no slack on the test rows: the median over the rounds so far.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    measured_edge: Option<f64>,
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
    let diagnoses = model.diagnose(&*bench.engine, data.examples(&data.test)?)?;

    let mut rounds = Vec::new();
    for (round, score) in (1..).zip(&scores) {
        let regret = model.regret(round, COMPARATOR_NORM, DELTA)?;
        let test = Some([score.loss, 1.0 - score.accuracy]);
        let mut edges = Vec::from_iter(diagnoses[..round].iter().filter_map(|one| one.edge));
        edges.sort_by(f64::total_cmp);
        rounds.push(Point {
            measured_edge: edges.get(edges.len() / 2).copied(),
            ..Point::new(&regret, &regret.bound, test)
        });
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
            measured_edge: None,
        }
    }

    fn floor(&self) -> f64 {
        floor(self.terms.iter().map(|(name, value)| (&**name, *value)))
    }
}

/// The sum of those terms of the bound that stay as they are when the batch grows.
pub fn floor<'a>(terms: impl Iterator<Item = (&'a str, f64)>) -> f64 {
    let staying = terms.filter(|(name, _)| !["complexity", "confidence"].contains(name));
    staying.map(|(_, value)| value).sum()
}

/// A bound on the excess loss, which says nothing from the loss of guessing up.
pub fn loss_bound(value: f64, classes: usize) -> String {
    let is_vacuous = value >= (classes as f64).ln();
    number(value) + if is_vacuous { " (vacuous)" } else { "" }
}

pub fn explain(page: &mut Writer) {
    page.heading(3, "Theorem 4.1");
    page.paragraph(
        "It bounds the expected cross-entropy of a fit in the guaranteed mode, less that of any \
         scores of a given norm. Each round takes a fresh batch of n rows. The bound † has five terms. \
         The complexity and the confidence fall as 1/√n. The other three make a floor that no batch \
         lowers: what the rounds leave of the initial gap, the slack in the weak learning condition, \
         and the curvature, which is (ησ)²D/4 for a step η, heads of norm σ and blocks of D units. \
         The curvature assumes the worst of every step, however well it did.",
    );
    page.paragraph(
        "The edge β in the bound is assumed, not measured. Any value up to 1 may be assumed, because \
         whatever a round falls short of it is measured, and charged as slack where the curvature does \
         not cover it. The β that gives the least bound is shown. \
         The measured edge is Definition 4.1's cosine between a block and the \
         negative gradient, on the test rows, as a median over the rounds.",
    );
}

pub fn show(page: &mut Writer, dataset: &str, record: &Record<Study>) -> Result<()> {
    let (study, origin) = (&record.result, &record.origin);
    let trivial = (study.classes as f64).ln();
    page.heading(3, &origin.label(&format!("Theorem 4.1: {dataset}")));
    let last = study.fits.last().context("the record has no fit")?;
    let verdict = match last.floor() >= trivial {
        true => "is above that, so these settings are vacuous at any batch size",
        false => "is below that, so a large enough batch would do",
    };
    page.paragraph(&format!(
        "The comparison is with scores of norm up to {COMPARATOR_NORM}. Guessing loses {trivial:.2}, so \
         a higher bound is vacuous. The floor of {} {verdict}. The second plot goes on past the \
         largest batch below by formula, with that fit's measured slack.",
        number(last.floor())
    ));
    let row = |point: &Point| {
        let [loss, error] = point.test?.map(number);
        Some(vec![
            point.batch.to_string(),
            point.round.to_string(),
            error,
            loss,
            point.measured_edge.map(number).unwrap_or_default(),
            number(point.edge),
            number(point.floor()),
            loss_bound(point.total, study.classes),
        ])
    };
    page.table(&Table {
        name: format!("regret_{dataset}_table"),
        header: vec![
            "Batch",
            "Rounds",
            "Test error",
            "Test loss",
            "Measured edge",
            "Assumed β",
            "Floor",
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
