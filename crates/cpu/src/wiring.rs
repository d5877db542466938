//! Checks that a network is made of what this engine has, and that its shapes fit together.

use std::ops::RangeInclusive;

use genboost_boost::error::expect_count;
use genboost_boost::network::{Activation, Block, Branch, Conv, Dense, Head, Source, Stage};
use genboost_boost::{Error, Result, Shape};
use ndarray::Array1;

use crate::kernels::{Nonlinearity, TAPS};

/// A branch whose block is a `B`.
pub(crate) struct Wired<'a, B> {
    pub(crate) block: &'a B,
    pub(crate) nonlinearity: Nonlinearity,
    pub(crate) source: &'a Source,
    /// The layers that it reads.
    pub(crate) layers: RangeInclusive<usize>,
    /// The share of each layer from 1 on, if it reads a mixture.
    pub(crate) alpha: Option<&'a Array1<f32>>,
}

pub(crate) type DenseBranch<'a> = Wired<'a, Dense>;
pub(crate) type ConvBranch<'a> = Wired<'a, Conv>;

impl<'a, B> Wired<'a, B> {
    fn new(branch: &'a Branch, block: &'a B, activation: Activation) -> Result<Self> {
        Ok(Self {
            block,
            nonlinearity: Nonlinearity::new(activation)?,
            source: &branch.source,
            layers: branch.source.layers(),
            alpha: branch.source.alpha(),
        })
    }

    /// Whether its layers lie side by side, and are not summed.
    pub(crate) fn is_concatenated(&self) -> bool {
        matches!(self.source, Source::Concatenation(_))
    }
}

/// Whether the convolutions here can read `source`.
pub(crate) fn is_convolvable(source: &Source) -> bool {
    matches!(source, Source::Layer(_) | Source::Mixture(_))
}

impl ConvBranch<'_> {
    /// The shape of what it convolves in a stage that makes `output`.
    pub(crate) fn input(&self, output: Shape) -> Shape {
        Shape::new(
            output.height,
            output.width,
            self.block.weight.ncols() / TAPS,
        )
    }
}

pub(crate) fn is_convolutional(stage: &Stage) -> bool {
    let is_conv = |branch: &Branch| matches!(branch.block, Block::Conv(_));
    stage.branches.iter().any(is_conv)
}

pub(crate) fn branches(stage: &Stage) -> Result<Vec<DenseBranch<'_>>> {
    let mut branches = Vec::new();
    for branch in &stage.branches {
        let Block::Dense(block) = &branch.block else {
            return Err(Error::Unsupported(
                "blocks of your own; libtorch trains those written in tch",
            ));
        };
        expect_count("outputs of a block", stage.width, block.weight.nrows())?;
        expect_count("biases of a block", stage.width, block.bias.len())?;
        branches.push(Wired::new(branch, block, block.activation)?);
    }
    Ok(branches)
}

pub(crate) fn conv_branches(stage: &Stage) -> Result<Vec<ConvBranch<'_>>> {
    if stage.shape().values() == 0 {
        return Err(Error::Empty);
    }
    let mut branches = Vec::new();
    for branch in &stage.branches {
        let Block::Conv(block) = &branch.block else {
            return Err(Error::Unsupported("other blocks beside convolutions"));
        };
        if !is_convolvable(&branch.source) {
            return Err(Error::Unsupported(
                "convolutions of the input joined to the features; libtorch has them",
            ));
        }
        let (outputs, weights) = block.weight.dim();
        expect_count("outputs of a block", stage.width, outputs)?;
        expect_count("weights of a channel", weights / TAPS * TAPS, weights)?;
        for values in [&block.scale, &block.shift, &block.mean, &block.variance] {
            expect_count("normalised channels", stage.width, values.len())?;
        }
        branches.push(Wired::new(branch, block, block.activation)?);
    }
    Ok(branches)
}

/// The number of values that averaging maps of `shape` over squares of `side` leaves.
pub(crate) fn averages(shape: Shape, side: usize) -> Result<usize> {
    match (1..=shape.height.min(shape.width)).contains(&side) {
        true => Ok((shape.height / side) * (shape.width / side) * shape.channels),
        false => Err(Error::Unsupported("a head that pools more than its maps")),
    }
}

/// Checks a head that has `features` to read, after any pooling.
pub(crate) fn check_head(head: &Head, features: usize) -> Result<()> {
    expect_count("inputs of the head", features, head.weight.ncols())?;
    expect_count("biases of the head", head.weight.nrows(), head.bias.len())
}
