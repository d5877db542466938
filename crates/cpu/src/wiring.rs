//! Checks that a network is made of what this engine has, and that its shapes fit together.

use std::ops::RangeInclusive;

use genboost_boost::network::{Block, Branch, Dense, Head, Source, Stage};
use genboost_boost::{Error, Result};
use ndarray::Array1;

use crate::kernels::Nonlinearity;

/// A branch with a dense block.
pub(crate) struct DenseBranch<'a> {
    pub(crate) block: &'a Dense,
    pub(crate) nonlinearity: Nonlinearity,
    /// The layers whose sum it reads.
    pub(crate) layers: RangeInclusive<usize>,
    /// The share of each layer, if it reads a mixture.
    pub(crate) alpha: Option<&'a Array1<f32>>,
}

pub(crate) fn branches(stage: &Stage) -> Result<Vec<DenseBranch<'_>>> {
    let checked = |branch| {
        let branch = dense(branch)?;
        expect(
            "outputs of a block",
            stage.width,
            branch.block.weight.nrows(),
        )?;
        expect("biases of a block", stage.width, branch.block.bias.len())?;
        Ok(branch)
    };
    stage.branches.iter().map(checked).collect()
}

fn dense(branch: &Branch) -> Result<DenseBranch<'_>> {
    let Block::Dense(block) = &branch.block else {
        return Err(Error::Unsupported("blocks other than dense ones"));
    };
    let (layers, alpha) = match &branch.source {
        Source::Layer(layer) => (*layer..=*layer, None),
        Source::Mixture(alpha) if !alpha.is_empty() => (1..=alpha.len(), Some(alpha)),
        _ => return Err(Error::Unsupported("this kind of source")),
    };
    let nonlinearity = Nonlinearity::new(block.activation)?;
    Ok(DenseBranch {
        block,
        nonlinearity,
        layers,
        alpha,
    })
}

/// Checks a head on a layer of `width` features.
pub(crate) fn check_head(head: &Head, width: usize) -> Result<()> {
    if head.pool != 1 {
        return Err(Error::Unsupported("feature maps"));
    }
    expect("inputs of the head", width, head.weight.ncols())?;
    expect("biases of the head", head.weight.nrows(), head.bias.len())
}

pub(crate) fn expect(what: &'static str, expected: usize, got: usize) -> Result<()> {
    match expected == got {
        true => Ok(()),
        false => Err(Error::Mismatch {
            what,
            expected,
            got,
        }),
    }
}
