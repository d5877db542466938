//! From a benchmark's files or generator to its training and test rows.

use ndarray::Axis;

use super::fingerprint::{Fingerprint, generated};
use super::images::Decoded;
use super::registry::{Benchmark, Source};
use super::simulation::Part;
use super::{Store, convex};
use crate::{Result, Rows};
use genboost_learn::split;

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

/// How many rows of a benchmark to load.
///
/// Rows of a file are drawn by [`Rows::sample`]. A generator makes only its first rows,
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
    /// Identifies a benchmark's data without building its rows.
    ///
    /// Absent files are downloaded, and [`Error::Missing`](crate::Error::Missing) says what to
    /// do if that fails. Images are decoded into the cache, which makes later loads quick.
    pub fn fingerprint(&self, benchmark: Benchmark) -> Result<Fingerprint> {
        match benchmark.source() {
            Source::Simulation(simulation) => Ok(generated(&simulation.identity())),
            Source::Convex => Ok(generated(convex::IDENTITY)),
            Source::Table(_) => Ok(self.identify(benchmark, &self.files(benchmark)?)),
            Source::Images(format) => {
                self.with_decoded(benchmark, format, |images| Ok(images.fingerprint.clone()))
            }
            Source::RotBack => self.with_rot_back(|sources| Ok(sources.fingerprint())),
        }
    }

    /// As [`fingerprint`](Self::fingerprint), but hashes and parses every file anew.
    pub fn verify(&self, benchmark: Benchmark) -> Result<Fingerprint> {
        match benchmark.source() {
            Source::Simulation(_) | Source::Convex => self.fingerprint(benchmark),
            Source::Table(_) => Ok(self.load(benchmark, Sample::all())?.fingerprint),
            Source::Images(format) => {
                let files = self.files(benchmark)?;
                Ok(Decoded::new(format, &files, self.identify(benchmark, &files))?.fingerprint)
            }
            Source::RotBack => {
                self.verify(Benchmark::Mnist)?;
                self.verify(Benchmark::Cifar10)?;
                self.fingerprint(benchmark)
            }
        }
    }

    /// Reads or generates a benchmark, downloading it if need be.
    pub fn load(&self, benchmark: Benchmark, sample: Sample) -> Result<BenchmarkData> {
        let by_part = |fingerprint, rows: &dyn Fn(Part, usize) -> Result<Rows>| {
            Ok(BenchmarkData {
                train: rows(Part::Train, sample.train_rows)?,
                test: rows(Part::Test, sample.test_rows)?,
                classes: benchmark.classes(),
                fingerprint,
            })
        };
        match benchmark.source() {
            Source::Simulation(simulation) => {
                let rows = |part, limit| simulation.generate(part, limit);
                by_part(self.fingerprint(benchmark)?, &rows)
            }
            Source::Convex => by_part(self.fingerprint(benchmark)?, &convex::generate),
            Source::RotBack => self.with_rot_back(|sources| {
                let rows = |part, limit| sources.generate(part, limit);
                by_part(sources.fingerprint(), &rows)
            }),
            Source::Images(format) => self.with_decoded(benchmark, format, |images| {
                let rows = |part, limit| draw(images, part, limit, sample.seed);
                by_part(images.fingerprint.clone(), &rows)
            }),
            Source::Table(table) => {
                // The manifest is checked to list one file for a table.
                let files = self.files(benchmark)?;
                let (train, test) = table.read(&files[0])?;
                Ok(BenchmarkData {
                    train: train.sample(sample.train_rows, sample.seed),
                    test: test.sample(sample.test_rows, sample.seed),
                    classes: benchmark.classes(),
                    fingerprint: self.identify(benchmark, &files),
                })
            }
        }
    }
}

/// What [`Rows::sample`] would keep of a part, without reading the other rows.
fn draw(images: &Decoded, part: Part, limit: usize, seed: u64) -> Result<Rows> {
    let (train, test) = images.labels.view().split_at(Axis(0), images.train_rows);
    let (first, labels) = match part {
        Part::Train => (0, train),
        Part::Test => (images.train_rows, test),
    };
    let mut positions = split::sample(&labels.to_vec(), limit, seed);
    positions.iter_mut().for_each(|at| *at += first);
    images.rows(&positions)
}
