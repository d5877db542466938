//! The image benchmarks: from their publishers' formats to channels-last pixels in 0..=255.

mod amat;
mod cifar;
mod decoded;
mod idx;
mod mat;
mod pictures;
mod svhn;

pub(super) use decoded::Decoded;
pub(super) use pictures::GREY_28;

use self::pictures::{COLOUR_32, Pictures};
use super::content::Content;
use crate::{ImageShape, Result};

#[derive(Debug, Clone, Copy)]
pub(super) enum Format {
    Idx,
    Cifar,
    Svhn,
    Amat { classes: usize },
}

/// How a pixel's value is stored. The discriminant is its size in bytes.
#[derive(Clone, Copy)]
enum Depth {
    Byte = 1,
    /// A little-endian `f32`.
    Float = 4,
}

impl Format {
    pub fn shape(self) -> ImageShape {
        match self {
            Self::Idx | Self::Amat { .. } => GREY_28,
            Self::Cifar | Self::Svhn => COLOUR_32,
        }
    }

    pub fn classes(self) -> usize {
        match self {
            Self::Amat { classes } => classes,
            Self::Idx | Self::Cifar | Self::Svhn => 10,
        }
    }

    /// The manifest lists the training files, then the test files.
    pub fn file_count(self) -> usize {
        match self {
            Self::Idx => 4,
            Self::Cifar => 6,
            Self::Svhn | Self::Amat { .. } => 2,
        }
    }

    fn depth(self) -> Depth {
        match self {
            Self::Amat { .. } => Depth::Float,
            Self::Idx | Self::Cifar | Self::Svhn => Depth::Byte,
        }
    }

    fn bytes_per_image(self) -> usize {
        self.shape().features() * self.depth() as usize
    }

    /// The training images followed by the test images, and the number of the former.
    fn read(self, files: &[Content]) -> Result<(Pictures, usize)> {
        let mut pictures = Pictures::default();
        let mut train_rows = 0;
        let files_at_once = if matches!(self, Self::Idx) { 2 } else { 1 };
        for group in files.chunks_exact(files_at_once) {
            // The last group holds the test images.
            train_rows = pictures.labels.len();
            match self {
                Self::Idx => idx::read(&group[0], &group[1], &mut pictures),
                Self::Cifar => cifar::read(&group[0], &mut pictures),
                Self::Svhn => svhn::read(&group[0], &mut pictures),
                Self::Amat { classes } => amat::read(&group[0], classes, &mut pictures),
            }?;
        }
        Ok((pictures, train_rows))
    }
}
