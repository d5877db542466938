//! What the reader of each format gives.

use crate::benchmarks::content::Content;
use crate::{ImageShape, Result};

pub const GREY_28: ImageShape = ImageShape {
    height: 28,
    width: 28,
    channels: 1,
};

pub const COLOUR_32: ImageShape = ImageShape {
    height: 32,
    width: 32,
    channels: 3,
};

/// Images one after another, in their format's depth.
#[derive(Default)]
pub struct Pictures {
    pub labels: Vec<u8>,
    pub pixels: Vec<u8>,
}

/// Refuses a file whose labels are not all of the ten classes 0 to 9.
pub fn check_labels(file: &Content, labels: impl Iterator<Item = u8>) -> Result<()> {
    match labels.zip(1..).find(|&(label, _)| label > 9) {
        None => Ok(()),
        Some((label, number)) => Err(file.malformed(format!(
            "label number {number} is {label}, and the classes are 0 to 9"
        ))),
    }
}
