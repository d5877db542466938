//! The settings by which a tree is grown.

use genboost_boost::Result;
use genboost_boost::error::require;

use crate::tree::MAX_DEPTH;

/// How a tree is grown.
#[derive(Clone, Debug, PartialEq)]
pub struct Grower {
    /// The most cuts on the way to a leaf; 6 by default.
    pub depth: usize,
    /// The factor on each leaf's Newton step; 1 by default.
    pub step: f32,
    /// No leaf's value is larger in size. Where there is little curvature, Newton's step overshoots.
    pub largest_value: f32,
    /// Added to each leaf's curvature; 1 by default.
    pub ridge: f32,
    /// A node with fewer rows is a leaf; 2 by default.
    pub least_rows_to_split: usize,
    /// The share of the columns that a split tries; all by default.
    pub column_share: f64,
    /// The most cuts that a split tries in a column; all by default.
    pub cuts_tried: usize,
    /// With more outputs than this, or than 128, so many are drawn to choose the splits. The
    /// leaves still serve them all. It is 8 by default.
    pub split_outputs: usize,
}

impl Default for Grower {
    fn default() -> Self {
        Self {
            depth: 6,
            step: 1.0,
            largest_value: f32::MAX,
            ridge: 1.0,
            least_rows_to_split: 2,
            column_share: 1.0,
            cuts_tried: usize::MAX,
            split_outputs: 8,
        }
    }
}

impl Grower {
    /// The outputs that a histogram has room for, which a tree's cost follows.
    pub fn lanes(&self, outputs: usize) -> usize {
        let wanted = outputs.min(self.split_outputs);
        [1, 4, 8, 32]
            .into_iter()
            .find(|&lanes| lanes >= wanted)
            .unwrap_or(128)
    }

    pub(crate) fn check(&self) -> Result<()> {
        require(
            (1..=MAX_DEPTH).contains(&self.depth),
            "depth",
            self.depth,
            "from 1 to 256",
        )?;
        for (name, value) in [
            ("step", self.step),
            ("largest_value", self.largest_value),
            ("ridge", self.ridge),
        ] {
            require(
                value > 0.0 && value.is_finite(),
                name,
                value,
                "a positive number",
            )?;
        }
        for (name, count) in [
            ("cuts_tried", self.cuts_tried),
            ("split_outputs", self.split_outputs),
        ] {
            require(count >= 1, name, count, "at least 1")?;
        }
        let share = self.column_share;
        require(
            share > 0.0 && share <= 1.0,
            "column_share",
            share,
            "above 0 and at most 1",
        )
    }
}
