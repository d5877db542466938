//! A short hash of a row and its answer, the same whatever the file's format, column order or
//! spelling of numbers, and on every platform. Files store these hashes, so they must never change.

use genboost_boost::Truth;
use ndarray::ArrayView1;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::encoder::{Encoder, Encoding};
use super::mix::mix;
use crate::dataset::{Dataset, Features};
use crate::error::Result;

/// The fewest rows that are worth a thread.
const ROWS_TOGETHER: usize = 4096;

impl Encoder {
    /// A hash of each row's cells in the columns that it reads, or of each image.
    pub fn hashes(&self, features: &Features) -> Result<Vec<u64>> {
        self.check_kind(features)?;
        let table = match features {
            Features::Images { pixels, .. } => return pixels.map(of_image).collect(),
            Features::Table(table) => table,
        };
        let mut hashes = vec![0; table.rows()];
        for column in &self.columns {
            match &column.encoding {
                Encoding::Number { cycles: 0, .. } => {
                    let numbers = column.numbers_in(table)?;
                    add(&mut hashes, |row| number_bits(numbers.get(row)));
                }
                Encoding::Number { .. } => {
                    let days = column.numbers_in(table)?;
                    let seconds = |row| (days.get(row) * 86_400.0).round() as i64 as u64;
                    add(&mut hashes, seconds);
                }
                Encoding::Text(_) => {
                    let texts = column.texts_in(table)?;
                    let distinct = Vec::from_iter(texts.levels.iter().map(|text| of_text(text)));
                    add(&mut hashes, |row| distinct[texts.codes[row] as usize]);
                }
                Encoding::Sparse(sparse) => {
                    for (index, numbers) in (0..).zip(sparse.in_table(table)?) {
                        for &(row, value) in &*numbers.entries() {
                            hashes[row] = mix(mix(hashes[row], index), number_bits(value));
                        }
                    }
                }
                Encoding::Levels(stored) => {
                    let categories = column.categories_in(table)?;
                    let of_level = |(own, known): (&String, Option<u16>)| {
                        let known =
                            known.and_then(|level| stored.levels[usize::from(level)].as_ref());
                        of_text(known.unwrap_or(own))
                    };
                    let levels = Vec::from_iter(
                        categories
                            .levels
                            .iter()
                            .zip(stored.look_up(categories))
                            .map(of_level),
                    );
                    add(&mut hashes, |row| levels[categories.codes[row] as usize]);
                }
            }
        }
        Ok(hashes)
    }

    /// The same with the answer of each row of a table.
    pub fn fingerprints(&self, dataset: &Dataset) -> Result<Vec<u64>> {
        let mut hashes = self.hashes(&dataset.features)?;
        for (row, hash) in hashes
            .iter_mut()
            .enumerate()
            .filter(|_| self.image().is_none())
        {
            *hash = match dataset.target.truth(row) {
                Truth::Class(label) => mix(*hash, label as u64),
                Truth::Numbers(_) => (dataset.numbers.row(row).iter())
                    .fold(*hash, |hash, &number| mix(hash, number_bits(number))),
            };
        }
        Ok(hashes)
    }
}

/// Mixes each row's `value` into its hash.
fn add(hashes: &mut [u64], value: impl Fn(usize) -> u64 + Sync) {
    let blocks = hashes.par_chunks_mut(ROWS_TOGETHER).enumerate();
    blocks.for_each(|(block, hashes)| {
        for (row, hash) in (block * ROWS_TOGETHER..).zip(hashes) {
            *hash = mix(*hash, value(row));
        }
    });
}

fn of_text(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| mix(hash, byte.into()))
}

/// Rounding to bytes hides the last bits, in which two machines' resizing may differ.
fn of_image(pixels: ArrayView1<f32>) -> u64 {
    let bytes = Vec::from_iter(pixels.iter().map(|value| (value * 255.0).round() as u8));
    (Sha256::digest(bytes).iter().take(8)).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

/// Fractions count in single precision, which survives a spreadsheet's 15 digits and Parquet's floats.
fn number_bits(value: f64) -> u64 {
    if value.is_nan() {
        u64::MAX
    } else if value as i64 as f64 == value {
        (value + 0.0).to_bits()
    } else {
        f64::from(value as f32).to_bits()
    }
}
