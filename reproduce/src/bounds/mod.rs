//! `--table bounds`: what the two papers' bounds say, in theory and of trained models.
//!
//! Each study has a `run`, whose result is kept in [`studies`], and a `show`, which puts the result
//! on the [`mod@page`]. `docs/certificates.md` explains them.

mod bench;
mod certified;
mod classes;
mod data;
mod growth;
mod one_round;
mod page;
mod plot;
mod regret;
mod sizes;
mod studies;
mod trees;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use genboost_cpu::CpuEngine;
use genboost_data::Benchmark;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::data::{Found, find};
use bench::{Bench, DELTA};
use data::Data;
pub use page::Page;
use page::{FOLDER, Writer};
use sizes::Sizes;
use studies::{Origin, Record, Studies};

const SIMULATION: &str = "simulation";
const BENCHMARKS: [Benchmark; 2] = [Benchmark::Letter, Benchmark::Mnist];

/// Runs the studies that have no record yet, and returns notes for the user.
///
/// An empty list of `datasets` admits all. The simulations always run.
pub fn train(
    folder: &Path,
    scale: &str,
    seed: u64,
    datasets: &[String],
    threads: usize,
) -> Result<Vec<String>> {
    let mut studies = Studies::under(&folder.join(FOLDER));
    complete(&mut studies, scale, seed, datasets, threads)
}

/// Whether [`train`] would find nothing to run. Like it, this fetches the data.
pub fn is_done(folder: &Path, scale: &str, seed: u64, datasets: &[String]) -> Result<bool> {
    let mut studies = Studies::under(&folder.join(FOLDER)).only_counting();
    complete(&mut studies, scale, seed, datasets, 1)?;
    Ok(studies.missing() == 0)
}

fn complete(
    studies: &mut Studies,
    scale: &str,
    seed: u64,
    datasets: &[String],
    threads: usize,
) -> Result<Vec<String>> {
    let bench = Bench {
        sizes: Sizes::of(scale),
        seed,
        engine: Arc::new(CpuEngine::new(threads)),
    };
    let simulated = Origin {
        scale: scale.to_owned(),
        reduced: bench.sizes.reduced,
        seed,
        data_checksum: None,
        original_data: true,
        setup: serde_json::to_value(&bench.sizes)?,
    };
    studies.complete("growth", SIMULATION, &simulated, || growth::run(&bench))?;
    studies.complete("trees", SIMULATION, &simulated, || {
        trees::run(&bench, &Data::simulate(4, bench.sizes.tree_rows, seed)?)
    })?;
    studies.complete("regret", SIMULATION, &simulated, || {
        regret::run_simulated(&bench)
    })?;
    studies.complete("one-round", SIMULATION, &simulated, || {
        one_round::run(&bench)
    })?;

    let mut notes = Vec::new();
    for benchmark in BENCHMARKS {
        let name = benchmark.name();
        if !datasets.is_empty() && !datasets.iter().any(|wanted| wanted == name) {
            continue;
        }
        let source = match find(name, None, bench.sizes.download, false) {
            Found::Ready(source) => source,
            Found::Broken { cause } => bail!(cause),
            Found::Missing { advice } => {
                notes.push(format!("the bounds leave out {name}: {advice}"));
                continue;
            }
        };
        let origin = Origin {
            data_checksum: Some(source.checksum),
            original_data: source.original,
            ..simulated.clone()
        };
        let load = || Data::load(benchmark, bench.sizes.rows);
        studies.complete("certified", name, &origin, || {
            certified::run(&bench, benchmark, &load()?)
        })?;
        if benchmark == Benchmark::Letter {
            studies.complete("trees", name, &origin, || trees::run(&bench, &load()?))?;
            studies.complete("regret", name, &origin, || regret::run(&bench, &load()?))?;
        }
    }
    Ok(notes)
}

/// Builds the page from the records under `folder`, if there are any. It writes nothing.
pub fn page(folder: &Path) -> Result<Option<Page>> {
    let folder = folder.join(FOLDER);
    let studies = Studies::under(&folder);
    if !studies.any_recorded() {
        return Ok(None);
    }
    let mut page = Writer::new(&folder);
    page.heading(2, "Bounds");
    page.paragraph(&format!(
        "Each bound or certificate fails with probability at most {DELTA}. A bound of 1 or more on \
         an error says nothing, and is marked vacuous. Test rows only give the errors shown beside \
         the bounds. A dagger (†) marks a form derived for this project and not peer reviewed."
    ));
    classes::show(&mut page)?;
    let real = BENCHMARKS.map(Benchmark::name);
    let both = [SIMULATION, Benchmark::Letter.name()];
    show(&mut page, &studies, "growth", &[SIMULATION], growth::show)?;
    show(&mut page, &studies, "trees", &both, trees::show)?;
    regret::explain(&mut page);
    show(&mut page, &studies, "regret", &both, regret::show)?;
    show(
        &mut page,
        &studies,
        "one-round",
        &[SIMULATION],
        one_round::show,
    )?;
    explain_proposition(&mut page);
    show(&mut page, &studies, "certified", &real, certified::show)?;
    Ok(Some(page.finish()))
}

fn explain_proposition(page: &mut Writer) {
    page.heading(3, "Proposition 3.1");
    page.paragraph(
        "It gives no number. It says that Huang et al.'s boosting of residual networks is greedy \
         layer-wise training under the exponential loss: the row weights that their method carries \
         from round to round multiply out to the last round's loss, and the scalar on their head \
         can move into the head. So std with that loss is their method. A test works out their \
         weighted objective for each round of such a fit, and finds the fit's own training loss.",
    );
}

fn show<T: Serialize + DeserializeOwned>(
    page: &mut Writer,
    studies: &Studies,
    study: &str,
    datasets: &[&str],
    show: fn(&mut Writer, &str, &Record<T>) -> Result<()>,
) -> Result<()> {
    for dataset in datasets {
        match studies.read(study, dataset)? {
            Some(record) => show(page, dataset, &record)?,
            None => page.paragraph(&format!("Not run: the study \"{study}\" on {dataset}.")),
        }
    }
    Ok(())
}
