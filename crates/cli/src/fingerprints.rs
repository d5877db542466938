//! A model remembers a short hash of each row that shaped it, so as to know that row again.

use ndarray::ArrayView1;
use sha2::{Digest, Sha256};

/// Sorted, with one entry for each row, so equal rows stand side by side.
#[derive(Clone, Debug)]
pub(crate) struct Fingerprints(Vec<u64>);

impl Fingerprints {
    pub fn new(hashes: impl IntoIterator<Item = u64>) -> Self {
        let mut kept = Vec::from_iter(hashes);
        kept.sort_unstable();
        Self(kept)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, hash: u64) -> bool {
        self.0.binary_search(&hash).is_ok()
    }

    /// The number of rows that equal another.
    pub fn twins(&self) -> usize {
        let groups = self.0.chunk_by(u64::eq).map(<[u64]>::len);
        groups.filter(|&rows| rows > 1).sum()
    }

    pub fn as_slice(&self) -> &[u64] {
        &self.0
    }
}

/// Rounding to bytes hides the last bits, in which two machines' resizing may differ.
pub(crate) fn of_image(pixels: ArrayView1<f32>) -> u64 {
    let bytes = Vec::from_iter(pixels.iter().map(|value| (value * 255.0).round() as u8));
    let digest = Sha256::digest(bytes);
    (digest.iter().take(8)).fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}
