//! Theorem 3 against Theorem 2 for the union of the families, for DeepBoost and AdaBoost.

use anyhow::Result;
use genboost_baselines::{DeepBoost, DeepBoostParams, Ensemble};
use genboost_theory::{
    EnsembleBound, MarginBound, MarginTrial, Margins, Trees, best_margin, geometric_grid,
    mixture_complexity,
};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::bench::{Bench, DELTA};
use super::data::Data;
use super::page::{Table, Writer, error_bound, number};
use super::plot::{Line, Plot};
use super::studies::Record;

/// Each `λ` is shown, and none is chosen. At 0, DeepBoost is AdaBoost.MR.
const PENALTIES: [f64; 3] = [0.0, 0.01, 0.3];

#[derive(Serialize, Deserialize)]
pub struct Study {
    rows: usize,
    max_depth: usize,
    fits: Vec<Fit>,
}

#[derive(Serialize, Deserialize)]
struct Fit {
    complexity_penalty: f64,
    points: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
struct Point {
    round: usize,
    /// Averaged by the trees' weights.
    depth: f64,
    test_error: f64,
    theorem_3: f64,
    direct: f64,
    union: f64,
}

pub fn run(bench: &Bench, data: &Data) -> Result<Study> {
    let mut params = DeepBoostParams::default();
    (params.rounds, params.max_depth) = (bench.sizes.tree_rounds[0], bench.sizes.tree_depth);
    params.weight_penalty = 0.0;
    let mut fits = Vec::new();
    for complexity_penalty in PENALTIES {
        params.complexity_penalty = complexity_penalty;
        let model = params.train(data.train.features(), data.train.labels())?;
        let accuracy = model.accuracy_by_round(data.test.features(), data.test.labels())?;
        let shown = |round: &usize| round.is_power_of_two() || *round == model.rounds();
        let point = |round| {
            measure(
                &model,
                round,
                1.0 - accuracy[round - 1],
                params.max_depth,
                data,
            )
        };
        let points = (1..=model.rounds()).filter(shown).map(point);
        fits.push(Fit {
            complexity_penalty,
            points: points.collect::<Result<_>>()?,
        });
    }
    Ok(Study {
        rows: data.train.len(),
        max_depth: params.max_depth,
        fits,
    })
}

/// The bounds on the training rows themselves, which these theorems allow.
fn measure(
    model: &DeepBoost,
    round: usize,
    test_error: f64,
    max_depth: usize,
    data: &Data,
) -> Result<Point> {
    let vote = model.votes(data.train.features(), round)?;
    let total: f64 = vote.weights.iter().sum();
    let mut shares = Array2::<f64>::zeros((data.train.len(), data.classes));
    for ((row, tree), &class) in vote.votes.indexed_iter() {
        shares[[row, class]] += vote.weights[tree] / total;
    }
    let margins = Margins::from_scores(shares.view(), data.train.labels())?;
    let trees = Trees::with_any_threshold(data.train.features().ncols() as u64, margins.samples())?;
    let of_depth = |&depth: &usize| trees.of_depth(depth.max(1) as u64);
    let complexities: Vec<_> = vote.depths.iter().map(of_depth).collect::<Result<_, _>>()?;
    let mixture = mixture_complexity(&vote.weights, &complexities)?;

    let (classes, grid) = (data.classes as u64, geometric_grid(0.01, 0.999, 32)?);
    let ensemble = |trial: MarginTrial, loss| EnsembleBound {
        loss,
        classes,
        margin: trial.margin,
        complexity: mixture,
        families: max_depth as u64,
        samples: trial.samples,
        delta: trial.delta,
    };
    let theorem_3 = best_margin(&margins, &grid, DELTA, |t| ensemble(t, t.loss).bound())?;
    let direct = best_margin(&margins, &grid, DELTA, |t| {
        ensemble(t, t.ramp_loss).direct()
    })?;
    let union = best_margin(&margins, &grid, DELTA, |trial| {
        let inputs = MarginBound {
            loss: trial.ramp_loss,
            classes,
            margin: trial.margin,
            complexity: of_depth(&max_depth)?,
            samples: trial.samples,
            delta: trial.delta,
        };
        inputs.linear()
    })?;
    let weighted = vote.depths.iter().zip(&vote.weights);
    Ok(Point {
        round,
        depth: weighted
            .map(|(&depth, weight)| depth as f64 * weight / total)
            .sum(),
        test_error,
        theorem_3: theorem_3.bound.total(),
        direct: direct.bound.total(),
        union: union.bound.total(),
    })
}

impl Fit {
    fn name(&self) -> String {
        match self.complexity_penalty {
            0.0 => "AdaBoost.MR".to_owned(),
            penalty => format!("DeepBoost, λ = {penalty}"),
        }
    }
}

pub fn show(page: &mut Writer, dataset: &str, record: &Record<Study>) -> Result<()> {
    let (study, origin) = (&record.result, &record.origin);
    page.heading(
        3,
        &origin.label(&format!("Theorem 3 against the union: {dataset}")),
    );
    page.paragraph(&format!(
        "Trees of depth 1 to {} on {} training rows. Theorem 3 charges each tree for its own \
         depth; Theorem 2 for the union of the families charges every tree for the greatest. \
         Theorem 3 is given with the constants that its proof yields, and in a shorter, direct form.",
        study.max_depth, study.rows
    ));
    let row = |fit: &Fit| {
        let last = fit.points.last()?;
        let facts = [
            fit.name(),
            last.round.to_string(),
            number(last.depth),
            number(last.test_error),
        ];
        let bounds = [last.theorem_3, last.direct, last.union].map(error_bound);
        Some([&facts[..], &bounds].concat())
    };
    page.table(&Table {
        name: format!("trees_{dataset}_table"),
        header: vec![
            "Method",
            "Rounds",
            "Mean depth",
            "Test error",
            "Theorem 3 †",
            "Direct form †",
            "Union",
        ],
        rows: study.fits.iter().filter_map(row).collect(),
    })?;
    let line = |label: &str, fit: &Fit, y: fn(&Point) -> f64| {
        Line::of(label, &fit.points, |point| {
            Ok((point.round as f64, y(point)))
        })
    };
    let union = study
        .fits
        .first()
        .map(|fit| line("Union, AdaBoost.MR", fit, |p| p.union));
    let direct = study
        .fits
        .iter()
        .map(|fit| line(&fit.name(), fit, |p| p.direct));
    page.plot(&Plot {
        name: format!("trees_{dataset}"),
        title: origin.label(&format!(
            "Theorem 3's direct form † against the union: {dataset}"
        )),
        x: "rounds",
        y: "bound on the error",
        lines: union.into_iter().chain(direct).collect::<Result<_>>()?,
        level: Some(("vacuous above", 1.0)),
    })
}
