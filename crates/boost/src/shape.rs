//! The shape of one row of a layer.

use serde::{Deserialize, Serialize};

/// A row holds `height × width × channels` values, the channels of a pixel next to each other.
/// A row of a table, or of a dense block's output, is a single pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// The rows of pixels.
    pub height: usize,
    /// The columns of pixels.
    pub width: usize,
    /// The values at each pixel.
    pub channels: usize,
}

impl Shape {
    /// An image, or a stack of feature maps.
    pub fn new(height: usize, width: usize, channels: usize) -> Self {
        Self {
            height,
            width,
            channels,
        }
    }

    /// A plain vector.
    pub fn flat(values: usize) -> Self {
        Self::new(1, 1, values)
    }

    /// The number of pixels.
    pub fn pixels(self) -> usize {
        self.height.saturating_mul(self.width)
    }

    /// The number of values.
    pub fn values(self) -> usize {
        self.pixels().saturating_mul(self.channels)
    }

    /// After a 2 × 2 max-pool that keeps an odd last row or column.
    pub fn halved(self) -> Self {
        Self::new(
            self.height.div_ceil(2),
            self.width.div_ceil(2),
            self.channels,
        )
    }

    /// After a head's average pool, which drops the rows and columns left over.
    pub(crate) fn averaged(self, pool: usize) -> Self {
        Self::new(self.height / pool, self.width / pool, self.channels)
    }

    pub(crate) fn with_channels(self, channels: usize) -> Self {
        Self { channels, ..self }
    }
}
