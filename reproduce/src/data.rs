//! From a data set's name to the rows that one run trains on and scores.

use anyhow::{Result, ensure};
use genboost_data::{Benchmark, Error, Rows, Sample, Store};

use crate::data_command::download_display;
use crate::run::{Run, Stage};

/// The share of the training rows that a search run is scored on.
const HOLD_OUT: f64 = 0.2;

/// What a search for a data set's files came to.
pub enum Found {
    Ready { checksum: String },
    Missing { advice: String },
    Broken { cause: String },
}

/// Looks for a data set without parsing it, and downloads it if `download` allows.
pub fn find(dataset: &str, download: bool) -> Found {
    let store = if download {
        Store::from_env().with_observer(download_display())
    } else {
        Store::from_env().with_offline(true)
    };
    match dataset
        .parse()
        .and_then(|benchmark| store.fingerprint(benchmark))
    {
        Ok(fingerprint) => Found::Ready {
            checksum: fingerprint.checksum,
        },
        Err(error @ Error::Missing { .. }) => Found::Missing {
            advice: error.to_string(),
        },
        Err(error) => Found::Broken {
            cause: error.to_string(),
        },
    }
}

/// Scaled rows for one run.
pub struct Prepared {
    pub trained: Rows,
    /// The hold-out of a search run, or the test rows of a final one.
    pub scored: Rows,
    pub classes: usize,
    /// Whether the files are the publisher's.
    pub original: bool,
}

/// The sample is the same for every method and seed. The hold-out follows the seed.
pub fn prepare(run: &Run) -> Result<Prepared> {
    let benchmark: Benchmark = run.dataset.parse()?;
    let sample = Sample::all()
        .train_rows(run.limits.train_rows.unwrap_or(usize::MAX))
        .test_rows(run.limits.test_rows.unwrap_or(usize::MAX));
    let data = Store::from_env()
        .with_offline(true)
        .load(benchmark, sample)?;
    ensure!(
        data.fingerprint.checksum == run.data_checksum,
        "the files of {} have changed since this run was planned; give the command again",
        run.dataset
    );
    let (trained, scored) = match (run.stage, data.train, data.test) {
        (Stage::Search, train, _) => train.hold_out(HOLD_OUT, run.seed)?,
        (Stage::Final, train, test) => (train, test),
    };
    let scaler = benchmark.scaling().fit(trained.features())?;
    let scale = |rows: Rows| {
        let (features, labels) = rows.into_parts();
        Rows::new(scaler.transform(features.view())?, labels)
    };
    Ok(Prepared {
        trained: scale(trained)?,
        scored: scale(scored)?,
        classes: data.classes,
        original: data.fingerprint.matches_manifest,
    })
}

/// The size of a run's training rows, as expected before they are loaded.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: f64,
    pub features: f64,
    pub classes: f64,
}

/// Only the order of the runs and the time left depend on this.
pub fn expected_shape(run: &Run) -> Shape {
    let benchmark = run.dataset.parse::<Benchmark>().ok();
    let (all_rows, features) = match benchmark {
        Some(Benchmark::Letter) => (15_000, 16),
        Some(Benchmark::Connect4) => (54_045, 126),
        Some(Benchmark::CovType) => (464_809, 54),
        Some(Benchmark::CovTypeSample) => (74_369, 54),
        Some(Benchmark::Mnist) => (60_000, 784),
        _ => (1_000_000, 32),
    };
    let rows = run
        .limits
        .train_rows
        .map_or(all_rows, |limit| limit.min(all_rows));
    let share = match run.stage {
        Stage::Search => 1.0 - HOLD_OUT,
        Stage::Final => 1.0,
    };
    Shape {
        rows: rows as f64 * share,
        features: f64::from(features),
        classes: benchmark.map_or(2, Benchmark::classes) as f64,
    }
}
