//! The sizes of a benchmark, counted from its data.

use std::collections::BTreeSet;

use ndarray::ArrayView1;

use super::registry::Source;
use super::simulation::Part;
use super::{Benchmark, Sample, Store, convex};
use crate::Result;

/// A generator's classes alternate, so its first rows show them all.
const ROWS_TO_SEE_CLASSES: usize = 16;

/// The sizes of a benchmark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Rows to train and validate on.
    pub train_rows: usize,
    /// Rows to score.
    pub test_rows: usize,
    /// Columns, before scaling.
    pub features: usize,
    /// Distinct labels that occur.
    pub classes: usize,
}

impl Counts {
    fn of(train: ArrayView1<'_, usize>, test: ArrayView1<'_, usize>, features: usize) -> Self {
        Self {
            train_rows: train.len(),
            test_rows: test.len(),
            features,
            classes: train.iter().chain(&test).collect::<BTreeSet<_>>().len(),
        }
    }
}

impl Store {
    /// Counts a benchmark's rows and classes, downloading it if need be.
    ///
    /// It converts no pixels, and a generator gives the length of its streams.
    pub fn counts(&self, benchmark: Benchmark) -> Result<Counts> {
        let loaded = |rows| {
            let data = self.load(benchmark, Sample::all().train_rows(rows).test_rows(rows))?;
            let features = data.train.features().ncols();
            Ok(Counts::of(
                data.train.labels(),
                data.test.labels(),
                features,
            ))
        };
        let generated = |size: fn(Part) -> usize| {
            Ok(Counts {
                train_rows: size(Part::Train),
                test_rows: size(Part::Test),
                ..loaded(ROWS_TO_SEE_CLASSES)?
            })
        };
        let pixels = benchmark.image_shape().map_or(0, |shape| shape.features());
        match benchmark.source() {
            Source::Simulation(_) => generated(super::simulation::size),
            Source::Convex => generated(convex::size),
            Source::Table(_) => loaded(usize::MAX),
            Source::Images(format) => self.with_decoded(benchmark, format, |decoded| {
                let labels = decoded.labels.view();
                let (train, test) = labels.split_at(ndarray::Axis(0), decoded.train_rows);
                Ok(Counts::of(train, test, pixels))
            }),
            Source::RotBack => self.with_rot_back(|sources| {
                let (train, test) = (sources.labels(Part::Train), sources.labels(Part::Test));
                Ok(Counts::of(train, test, pixels))
            }),
        }
    }
}
