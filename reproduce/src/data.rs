//! From a data set's name to the rows that one run trains on and scores.

use anyhow::{Result, ensure};
use genboost_data::{Benchmark, Error, Rows, Sample, Scaling, Store};

use crate::data_command::download_display;
use crate::study::layout::LAYOUT;
use crate::study::manifest::{Counts, Source};
use crate::study::run::{Learner, Run, Stage, written_scaling};

/// The share of the training rows that a search run is scored on.
pub const HOLD_OUT: f64 = 0.2;

/// What a search for a data set's files came to.
pub enum Found {
    Ready(Source),
    Missing { advice: String },
    Broken { cause: String },
}

/// Looks for a data set, and downloads it if `download` allows. With `count` it also counts the
/// rows, unless those of the same files are `known`.
pub fn find(dataset: &str, known: Option<&Source>, download: bool, count: bool) -> Found {
    let store = if download {
        Store::from_env().with_observer(download_display())
    } else {
        Store::from_env().with_offline(true)
    };
    let identify = || -> Result<Source, Error> {
        let benchmark = dataset.parse()?;
        let fingerprint = store.fingerprint(benchmark)?;
        let same = known.filter(|known| known.checksum == fingerprint.checksum);
        let mut counts = same.and_then(|known| known.counts);
        if count && counts.is_none() {
            let counted = store.counts(benchmark)?;
            counts = Some(Counts {
                train_rows: counted.train_rows,
                test_rows: counted.test_rows,
                classes: counted.classes,
            });
        }
        Ok(Source {
            checksum: fingerprint.checksum,
            original: fingerprint.matches_manifest,
            counts,
        })
    };
    match identify() {
        Ok(source) => Found::Ready(source),
        Err(error @ Error::Missing { .. }) => Found::Missing {
            advice: error.to_string(),
        },
        Err(error) => Found::Broken {
            cause: error.to_string(),
        },
    }
}

/// The rows of one run, scaled unless its learner does that by itself.
pub struct Prepared {
    pub benchmark: Benchmark,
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
    let test_rows = match run.stage {
        // The test rows play no part in a search.
        Stage::Search => 1,
        Stage::Final => run.limits.test_rows.unwrap_or(usize::MAX),
    };
    let sample = Sample::all()
        .train_rows(run.limits.train_rows.unwrap_or(usize::MAX))
        .test_rows(test_rows);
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
    let scaling = match run.learner {
        Learner::Tuned if LAYOUT.datasets[benchmark.name()].conv => Scaling::Pixels,
        Learner::Tuned => Scaling::Identity,
        _ => written_scaling(&run.settings)?.unwrap_or(benchmark.scaling()),
    };
    let scaler = scaling.fit(trained.features())?;
    let scale = |rows: Rows| {
        let (features, labels) = rows.into_parts();
        Rows::new(scaler.transform(features.view())?, labels)
    };
    Ok(Prepared {
        benchmark,
        trained: scale(trained)?,
        scored: scale(scored)?,
        classes: data.classes,
        original: data.fingerprint.matches_manifest,
    })
}
