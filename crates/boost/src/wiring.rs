//! A round as data: what its new blocks read, its shortcut and its width.

/// What one new block takes as its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reads {
    /// The rows `x` themselves.
    Input,
    /// The features `φ_i` of an earlier round, counted from 1.
    Round(usize),
    /// A learnt sum of all earlier rounds' features, each padded or cut to the latest's width.
    Mixture,
    /// `x` plus that sum, as wide as the wider of `x` and the latest features.
    InputAndMixture,
    /// `x` and every earlier round's features, side by side.
    Concatenation,
}

/// The shape of one round: `φ_t = shortcut(φ_{t-1}) + η Σ block(reads)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wiring {
    /// The width of `φ_t`.
    pub width: usize,
    /// One new block for each entry.
    pub reads: Vec<Reads>,
    /// Whether `φ_{t-1}` is added, padded with zeros or cut to fit. Round 1 has nothing to add.
    pub shortcut: bool,
    /// Whether the feature maps are half the size of the previous round's.
    pub pool: bool,
    /// The layers of the round's block, all of this width. The first is the sum of one for each of
    /// `reads`. A later mixture or concatenation reads the hidden ones too.
    pub layers: usize,
    /// Whether the blocks that read [`Reads::Input`] read it whitened.
    pub whitened: bool,
    /// Whether they read it stretched along the input gradients of the rounds so far. Like
    /// `whitened`, this needs dense blocks, and ends up in their weights.
    pub reweighted: bool,
}

impl Wiring {
    /// Blocks of this width, added to the previous features.
    pub fn new(width: usize, reads: impl Into<Vec<Reads>>) -> Self {
        Self {
            width,
            reads: reads.into(),
            shortcut: true,
            pool: false,
            layers: 1,
            whitened: false,
            reweighted: false,
        }
    }

    /// Whether its blocks read the input through a linear map.
    pub(crate) fn maps_input(&self) -> bool {
        (self.whitened || self.reweighted) && self.reads.contains(&Reads::Input)
    }
}
