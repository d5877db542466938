//! The list of benchmarks, and what is known of each without reading it.

use std::fmt;
use std::str::FromStr;

use super::images::{Format, GREY_28};
use super::simulation::Simulation;
use super::table::{self, Table};
use crate::{Error, ImageShape, Scaling};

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
    /// Grey pictures of clothes.
    FashionMnist,
    /// Colour photographs of animals and vehicles.
    Cifar10,
    /// Digits cropped from photographs of house numbers. The class is the digit.
    Svhn,
    /// White regions on black, of class 1 if convex.
    Convex,
    /// Rotated digits over photographs.
    MnistRotBackImage,
    /// A generated stand-in for Convex. Its scores do not compare with the paper's.
    ConvexGenerated,
    /// A stand-in for MNIST-rot-back-image, generated from MNIST and CIFAR-10. Its scores do
    /// not compare with the paper's.
    MnistRotBackGenerated,
}

/// How a benchmark's rows come to be.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Simulation(Simulation),
    Table(&'static Table),
    Images(Format),
    Convex,
    RotBack,
}

impl Source {
    pub fn file_count(self) -> usize {
        match self {
            Self::Simulation(_) | Self::Convex | Self::RotBack => 0,
            Self::Table(_) => 1,
            Self::Images(format) => format.file_count(),
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Table(_) | Self::Images(Format::Amat { .. }))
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
        Self::FashionMnist,
        Self::Cifar10,
        Self::Svhn,
        Self::Convex,
        Self::MnistRotBackImage,
        Self::ConvexGenerated,
        Self::MnistRotBackGenerated,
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
            Self::FashionMnist => "fashion-mnist",
            Self::Cifar10 => "cifar10",
            Self::Svhn => "svhn",
            Self::Convex => "convex",
            Self::MnistRotBackImage => "mnist-rot-back-image",
            Self::ConvexGenerated => "convex-generated",
            Self::MnistRotBackGenerated => "mnist-rot-back-generated",
        }
    }

    /// The number of classes.
    pub fn classes(self) -> usize {
        match self.source() {
            Source::Simulation(_) | Source::Convex => 2,
            Source::Table(table) => table.classes.len(),
            Source::Images(format) => format.classes(),
            Source::RotBack => Self::Mnist.classes(),
        }
    }

    /// The scaling of the `paper` recipe.
    pub fn scaling(self) -> Scaling {
        match self {
            Self::Sim1 | Self::Sim2 | Self::Sim3 => Scaling::Identity,
            Self::Letter | Self::CovType | Self::CovTypeSample => Scaling::Standard,
            Self::Connect4 => Scaling::OneHot { levels: 3 },
            Self::Mnist
            | Self::FashionMnist
            | Self::Cifar10
            | Self::Svhn
            | Self::Convex
            | Self::MnistRotBackImage
            | Self::ConvexGenerated
            | Self::MnistRotBackGenerated => Scaling::Pixels,
        }
    }

    /// The shape of a row, if it is an image.
    pub fn image_shape(self) -> Option<ImageShape> {
        match self.source() {
            Source::Images(format) => Some(format.shape()),
            Source::Convex | Source::RotBack => Some(GREY_28),
            Source::Simulation(_) | Source::Table(_) => None,
        }
    }

    pub(super) fn source(self) -> Source {
        match self {
            Self::Sim1 => Source::Simulation(Simulation::Shells),
            Self::Sim2 => Source::Simulation(Simulation::Monomials),
            Self::Sim3 => Source::Simulation(Simulation::ProductOfSums),
            Self::Letter => Source::Table(&table::LETTER),
            Self::Connect4 => Source::Table(&table::CONNECT4),
            Self::CovType | Self::CovTypeSample => Source::Table(&table::COVTYPE),
            Self::Mnist | Self::FashionMnist => Source::Images(Format::Idx),
            Self::Cifar10 => Source::Images(Format::Cifar),
            Self::Svhn => Source::Images(Format::Svhn),
            Self::Convex => Source::Images(Format::Amat { classes: 2 }),
            Self::MnistRotBackImage => Source::Images(Format::Amat { classes: 10 }),
            Self::ConvexGenerated => Source::Convex,
            Self::MnistRotBackGenerated => Source::RotBack,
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
