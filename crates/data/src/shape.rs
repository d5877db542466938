//! The shape of a row that is an image.

use genboost_learn::Shape;

/// How a row of features folds into an image: line by line from the top, with each pixel's
/// channels side by side. The value at `(y, x, c)` is in column `(y * width + x) * channels + c`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "images", derive(serde::Serialize, serde::Deserialize))]
pub struct ImageShape {
    /// Lines of pixels.
    pub height: usize,
    /// Pixels in a line.
    pub width: usize,
    /// Values of a pixel: 1 for grey, or 3 for red, green and blue.
    pub channels: usize,
}

impl ImageShape {
    /// The length of a row.
    pub const fn features(self) -> usize {
        (self.height.saturating_mul(self.width)).saturating_mul(self.channels)
    }
}

impl From<ImageShape> for Shape {
    fn from(image: ImageShape) -> Self {
        Self::new(image.height, image.width, image.channels)
    }
}
