//! From a benchmark's files or generator to its training and test rows.

use super::content::{Content, sha256};
use super::registry::{Benchmark, Source};
use super::simulation::Part;
use super::{Store, idx};
use crate::{Error, Result, Rows};

/// A benchmark in the paper's split. Features are raw: see [`Benchmark::scaling`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BenchmarkData {
    /// The rows to train and validate on.
    pub train: Rows,
    /// The rows to score once.
    pub test: Rows,
    /// The benchmark's number of classes. A small sample may lack some.
    pub classes: usize,
    /// What was read.
    pub fingerprint: Fingerprint,
}

/// Identifies a benchmark's data, whatever sample is drawn from it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fingerprint {
    /// SHA-256 in hexadecimal: of the unpacked file, of the joined digests if there are several
    /// files, or of a generator's name and version.
    pub checksum: String,
    /// False if a file in the data folder differs from the manifest. Scores on it do not
    /// compare with published ones.
    pub matches_manifest: bool,
}

/// How many rows of a benchmark to load.
///
/// Rows of a file are drawn by [`Rows::sample`]. A simulation generates only its first rows,
/// which are a random sample already, and ignores the seed. The split between training and
/// test rows never depends on the sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sample {
    train_rows: usize,
    test_rows: usize,
    seed: u64,
}

impl Sample {
    /// Every row.
    pub fn all() -> Self {
        Self {
            train_rows: usize::MAX,
            test_rows: usize::MAX,
            seed: 0,
        }
    }

    /// Keeps at most this many training rows.
    pub fn train_rows(self, train_rows: usize) -> Self {
        Self { train_rows, ..self }
    }

    /// Keeps at most this many test rows.
    pub fn test_rows(self, test_rows: usize) -> Self {
        Self { test_rows, ..self }
    }

    /// Chooses which rows are kept. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl Store {
    /// Identifies a benchmark's data without parsing or generating it.
    ///
    /// Absent files are downloaded, and [`Error::Missing`] says what to do if that fails.
    pub fn fingerprint(&self, benchmark: Benchmark) -> Result<Fingerprint> {
        Ok(self.identify(benchmark, &self.files(benchmark)?))
    }

    /// Reads or generates a benchmark, downloading it if need be.
    pub fn load(&self, benchmark: Benchmark, sample: Sample) -> Result<BenchmarkData> {
        let files = self.files(benchmark)?;
        let (train, test) = match (benchmark.source(), &files[..]) {
            (Source::Generated(simulation), []) => (
                simulation.generate(Part::Train, sample.train_rows)?,
                simulation.generate(Part::Test, sample.test_rows)?,
            ),
            (Source::Table(table), [file]) => table.read(file)?,
            (Source::Idx { shape, classes }, [images, labels, test_images, test_labels]) => (
                idx::read(images, labels, shape, classes)?,
                idx::read(test_images, test_labels, shape, classes)?,
            ),
            (source, files) => {
                return Err(Error::Shape {
                    what: "files in the manifest",
                    expected: source.file_count(),
                    got: files.len(),
                });
            }
        };
        Ok(BenchmarkData {
            train: train.sample(sample.train_rows, sample.seed),
            test: test.sample(sample.test_rows, sample.seed),
            classes: benchmark.classes(),
            fingerprint: self.identify(benchmark, &files),
        })
    }

    fn identify(&self, benchmark: Benchmark, files: &[Content]) -> Fingerprint {
        let checksum = match (benchmark.source(), files) {
            (Source::Generated(simulation), _) => sha256(simulation.identity().as_bytes()),
            (_, [file]) => file.sha256.clone(),
            _ => {
                let digests: String = files.iter().map(|file| file.sha256.as_str()).collect();
                sha256(digests.as_bytes())
            }
        };
        let mut pairs = files.iter().zip(self.manifest.files(benchmark));
        Fingerprint {
            checksum,
            matches_manifest: pairs.all(|(file, entry)| file.sha256 == entry.sha256),
        }
    }
}
