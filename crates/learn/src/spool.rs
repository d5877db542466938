//! Images on their way to a temporary file.

use std::fs::File;
use std::io::{Seek, Write};

use genboost_boost::Shape;
use genboost_boost::error::{check_finite, expect_count};
use ndarray::ArrayView2;

use crate::dataset::Features;
use crate::error::{Error, Result};
use crate::pixels::{Pixels, start_of};

/// Collects images that need not fit in memory, in a temporary file that has no name. It takes
/// four bytes a value, and goes when the last copy of its [`Features`] does.
#[derive(Debug)]
pub struct ImageSpool {
    file: File,
    shape: Shape,
    rows: usize,
}

impl ImageSpool {
    /// An empty one, for images of this `shape`.
    pub fn new(shape: Shape) -> Result<Self> {
        if shape.values() == 0 {
            return Err(genboost_boost::Error::Empty.into());
        }
        let file = tempfile::tempfile().map_err(Error::Spool)?;
        Ok(Self {
            file,
            shape,
            rows: 0,
        })
    }

    /// Adds images as [`Features::images`] takes them.
    pub fn push(&mut self, pixels: ArrayView2<f32>) -> Result<()> {
        expect_count("values in an image", self.shape.values(), pixels.ncols())?;
        check_finite("feature", pixels)?;
        let bytes = Vec::from_iter(pixels.iter().map(|value| value.to_le_bytes()));
        (self.file.seek(start_of(self.rows, pixels.ncols())))
            .and_then(|_| self.file.write_all(bytes.as_flattened()))
            .map_err(Error::Spool)?;
        self.rows += pixels.nrows();
        Ok(())
    }

    /// All of them, in order. They give the same model as they would from memory.
    pub fn finish(self) -> Features {
        Features::Images {
            pixels: Pixels::spooled(self.file, self.rows, self.shape.values()),
            shape: self.shape,
        }
    }
}
