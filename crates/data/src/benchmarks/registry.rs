//! The list of benchmarks, and what is known of each without reading it.

use std::fmt;
use std::str::FromStr;

use super::manifest::Manifest;
use super::simulation::Simulation;
use super::table::{self, Table};
use crate::{Error, Scaling};

/// A data set of *Generalized Boosting*. It parses from, and displays as, its [name](Self::name).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Benchmark {
    /// Four nested Gaussian shells of alternating class.
    Sim1,
    /// The sign of a difference of two products of four coordinates.
    Sim2,
    /// The sign of a product of six sums of coordinates.
    Sim3,
    /// Capital letters, from 16 measurements of their images.
    Letter,
    /// Outcomes of Connect Four positions. A cell is 0 for `x`, 1 for `o` and 2 if blank.
    Connect4,
    /// Forest cover types, from 54 cartographic features.
    CovType,
    /// 16% of each class of CovType. Its scores do not compare with the paper's.
    CovTypeSample,
    /// Handwritten digits.
    Mnist,
}

/// How a row of features folds into an image: channel by channel, each in row-major order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageShape {
    /// Colour planes.
    pub channels: usize,
    /// Rows of pixels.
    pub height: usize,
    /// Columns of pixels.
    pub width: usize,
}

/// How a benchmark's rows come to be.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Generated(Simulation),
    Table(&'static Table),
    Idx { shape: ImageShape, classes: usize },
}

impl Source {
    pub fn file_count(self) -> usize {
        match self {
            Self::Generated(_) => 0,
            Self::Table(_) => 1,
            Self::Idx { .. } => 4,
        }
    }
}

impl Benchmark {
    /// Every benchmark.
    pub const ALL: &[Self] = &[
        Self::Sim1,
        Self::Sim2,
        Self::Sim3,
        Self::Letter,
        Self::Connect4,
        Self::CovType,
        Self::CovTypeSample,
        Self::Mnist,
    ];

    /// The name on command lines, in records and of its folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sim1 => "sim1",
            Self::Sim2 => "sim2",
            Self::Sim3 => "sim3",
            Self::Letter => "letter",
            Self::Connect4 => "connect4",
            Self::CovType => "covtype",
            Self::CovTypeSample => "covtype-sample",
            Self::Mnist => "mnist",
        }
    }

    /// The number of classes.
    pub fn classes(self) -> usize {
        match self.source() {
            Source::Generated(_) => 2,
            Source::Table(table) => table.classes.len(),
            Source::Idx { classes, .. } => classes,
        }
    }

    /// The scaling of the `paper` recipe.
    pub fn scaling(self) -> Scaling {
        match self {
            Self::Sim1 | Self::Sim2 | Self::Sim3 => Scaling::Identity,
            Self::Letter | Self::CovType | Self::CovTypeSample => Scaling::Standard,
            Self::Connect4 => Scaling::OneHot { levels: 3 },
            Self::Mnist => Scaling::Pixels,
        }
    }

    /// The shape of a row, if it is an image.
    pub fn image_shape(self) -> Option<ImageShape> {
        match self.source() {
            Source::Idx { shape, .. } => Some(shape),
            Source::Generated(_) | Source::Table(_) => None,
        }
    }

    /// Who made the data, and under which licence. Generated data has no credit.
    pub fn credit(self) -> Option<&'static str> {
        Manifest::built_in().credit(self)
    }

    pub(super) fn source(self) -> Source {
        match self {
            Self::Sim1 => Source::Generated(Simulation::Shells),
            Self::Sim2 => Source::Generated(Simulation::Monomials),
            Self::Sim3 => Source::Generated(Simulation::ProductOfSums),
            Self::Letter => Source::Table(&table::LETTER),
            Self::Connect4 => Source::Table(&table::CONNECT4),
            Self::CovType | Self::CovTypeSample => Source::Table(&table::COVTYPE),
            Self::Mnist => Source::Idx {
                shape: ImageShape {
                    channels: 1,
                    height: 28,
                    width: 28,
                },
                classes: 10,
            },
        }
    }
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Benchmark {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = || Self::ALL.iter().copied();
        all()
            .find(|benchmark| benchmark.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownBenchmark {
                name: name.to_owned(),
                known: all().map(Self::name).collect(),
            })
    }
}
