//! Each certificate beside the test error: for a boosted network, and for two votes.

use anyhow::Result;
use genboost_baselines::{DeepBoostParams, Ensemble};
use genboost_boost::{Booster, BoundKind, Evidence, Model, Training};
use genboost_data::{Benchmark, Rows};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::bench::{Bench, DELTA};
use super::data::Data;
use super::page::{Table, Writer, error_bound, number};
use super::sizes::Network;
use super::studies::Record;

const QUANTILES: [f64; 4] = [0.01, 0.1, 0.5, 0.9];

#[derive(Serialize, Deserialize)]
pub struct Study {
    trained_rows: usize,
    certifying_rows: usize,
    test_rows: usize,
    models: Vec<Certified>,
    /// The lone network's rounds.
    rounds: Vec<Round>,
}

#[derive(Serialize, Deserialize)]
struct Certified {
    model: String,
    /// A tie counts as an error.
    test_error: f64,
    claims: Vec<Claim>,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    bound: BoundKind,
    value: f64,
    derived_here: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    margin: Option<f64>,
    detail: String,
}

#[derive(Serialize, Deserialize)]
struct Round {
    /// On the rows that it trained on.
    edge: Option<f64>,
    /// On the certifying rows.
    margin_quantiles: [f64; QUANTILES.len()],
}

pub fn run(bench: &Bench, benchmark: Benchmark, data: &Data) -> Result<Study> {
    let (sizes, engine) = (&bench.sizes, &*bench.engine);
    let kind = usize::from(benchmark.image_shape().is_some());
    let (trained, held) = data.split(bench.seed)?;
    let boost = |network: Network, index: usize| -> Result<Model> {
        let settings = network.settings(bench.seed.wrapping_add(index as u64));
        let booster = Booster::new(settings, bench.engine.clone())?;
        Ok(booster.train(Training::new(data.examples(&trained)?))?)
    };
    let certify = |model: String, evidence: &dyn Fn(&Rows) -> Result<Evidence>| -> Result<_> {
        let tested = evidence(&data.test)?.certify(DELTA)?;
        let claims = evidence(&held)?.certify(DELTA)?.claims.into_iter();
        let claims = claims.map(|claim| Claim {
            bound: claim.bound,
            value: claim.value,
            derived_here: claim.derived_here,
            margin: claim.margin,
            detail: claim.detail,
        });
        Ok(Certified {
            model,
            test_error: tested.errors as f64 / tested.rows as f64,
            claims: claims.collect(),
        })
    };
    let of_votes = |votes: ArrayView2<usize>, weights: &[f64], rows: &Rows| {
        Evidence::of_votes(votes, weights, rows.labels(), data.classes)
    };

    let network = boost(sizes.network[kind], 0)?;
    let mut models = vec![certify("Boosted network".to_owned(), &|rows| {
        Ok(Evidence::of_model(&network, engine, data.examples(rows)?)?)
    })?];

    let voters = (1..=sizes.voters).map(|index| boost(sizes.voter[kind], index));
    let voters = voters.collect::<Result<Vec<_>>>()?;
    let name = format!("Vote of {} small networks", voters.len());
    models.push(certify(name, &|rows| {
        let mut votes = Array2::zeros((rows.len(), voters.len()));
        for (voter, mut column) in voters.iter().zip(votes.columns_mut()) {
            column.assign(&voter.classify_with(engine, rows.features())?);
        }
        Ok(of_votes(votes.view(), &vec![1.0; voters.len()], rows)?)
    })?);

    let mut params = DeepBoostParams::default();
    (params.rounds, params.max_depth) = (sizes.tree_rounds[kind], sizes.tree_depth);
    let trees = params.train(trained.features(), trained.labels())?;
    models.push(certify(
        format!("DeepBoost, {} rounds", trees.rounds()),
        &|rows| {
            let vote = trees.votes(rows.features(), trees.rounds())?;
            let evidence = of_votes(vote.votes.view(), &vote.weights, rows)?;
            Ok(evidence.trees(&vote.depths, params.max_depth, rows.features().ncols())?)
        },
    )?);

    let mut rounds = Vec::new();
    let on_trained = network.diagnose(engine, data.examples(&trained)?)?;
    for (trained, held) in on_trained
        .iter()
        .zip(network.diagnose(engine, data.examples(&held)?)?)
    {
        let mut margin_quantiles = QUANTILES;
        for level in &mut margin_quantiles {
            *level = held.margins.quantile(*level)?;
        }
        rounds.push(Round {
            edge: trained.edge,
            margin_quantiles,
        });
    }
    Ok(Study {
        trained_rows: trained.len(),
        certifying_rows: held.len(),
        test_rows: data.test.len(),
        models,
        rounds,
    })
}

pub fn show(page: &mut Writer, dataset: &str, record: &Record<Study>) -> Result<()> {
    let study = &record.result;
    page.heading(3, &record.origin.label(&format!("Certificates: {dataset}")));
    page.paragraph(&format!(
        "The training rows are split at random: {} train each model and {} certify it. A model's \
         bounds all hold together. The test error is on {} other rows, and counts a tie as an error. \
         A margin bound takes the best ρ on the scale of the scores: a network's own margins are in \
         the next table, and a vote's are shares of its weight, at most 1.",
        study.trained_rows, study.certifying_rows, study.test_rows
    ));
    let mut rows = Vec::new();
    for certified in &study.models {
        for claim in &certified.claims {
            let dagger = if claim.derived_here { " †" } else { "" };
            rows.push(vec![
                certified.model.clone(),
                number(certified.test_error),
                format!("{}{dagger}", claim.bound),
                claim.margin.map(number).unwrap_or_default(),
                error_bound(claim.value),
            ]);
        }
    }
    page.table(&Table {
        name: format!("certified_{dataset}"),
        header: vec!["Model", "Test error", "Bound", "Margin ρ", "Value"],
        rows,
    })?;
    page.paragraph(
        "The boosted network by round: Definition 4.1's edge on its training rows, and quantiles \
         of its margins on the certifying rows.",
    );
    let row = |(round, measured): (usize, &Round)| {
        let edge = measured.edge.map_or("none".to_owned(), number);
        let quantiles = measured.margin_quantiles.iter().copied().map(number);
        [round.to_string(), edge]
            .into_iter()
            .chain(quantiles)
            .collect()
    };
    page.table(&Table {
        name: format!("rounds_{dataset}"),
        header: vec!["Round", "Edge", "1%", "10%", "50%", "90%"],
        rows: (1..).zip(&study.rounds).map(row).collect(),
    })
}
