//! One column with each value replaced by its bin.

use std::ops::Range;

use genboost_boost::error::check_finite;
use genboost_boost::{Error, Result};
use ndarray::{Axis, aview1};

use crate::quantiles::cuts;

/// A bin's number takes one byte.
pub(crate) const MAX_BINS: usize = 256;

/// The values that are looked up together, so that their loads overlap.
const ABREAST: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub(crate) feature: usize,
    /// Bin `b` holds the values above cut `b - 1`, up to cut `b`.
    pub(crate) cuts: Vec<f32>,
    pub(crate) slots: Range<usize>,
    pub(crate) commonest: usize,
    /// The rows in any other bin.
    pub(crate) uncommon: usize,
    /// The bin of each row.
    pub(crate) codes: Vec<u8>,
}

impl Column {
    /// Up to so many `bins`, placed by the rows of `sample`. `None` if those have only one value.
    /// Its slots start at 0.
    pub(crate) fn new(
        feature: usize,
        values: &[f32],
        sample: &[usize],
        bins: usize,
    ) -> Result<Option<Self>> {
        if let Err(Error::NotFinite {
            what, column: row, ..
        }) = check_finite("feature", aview1(values).insert_axis(Axis(0)))
        {
            let column = feature;
            return Err(Error::NotFinite { what, row, column });
        }
        let mut sorted = Vec::from_iter(sample.iter().map(|&row| values[row]));
        sorted.sort_unstable_by(f32::total_cmp);
        let cuts = cuts(&sorted, bins.min(MAX_BINS));
        if cuts.is_empty() {
            return Ok(None);
        }
        let mut sizes = vec![0; cuts.len() + 1];
        let codes = codes(&cuts, values);
        (sample.iter()).for_each(|&row| sizes[usize::from(codes[row])] += 1);
        let commonest = (0..sizes.len()).max_by_key(|&bin| sizes[bin]).unwrap_or(0);
        let is_uncommon = |&&code: &&u8| code != commonest as u8;
        Ok(Some(Self {
            feature,
            slots: 0..sizes.len(),
            commonest,
            uncommon: codes.iter().filter(is_uncommon).count(),
            codes,
            cuts,
        }))
    }

    /// The last bin up to `cut`, if that is one of its cuts.
    pub(crate) fn bin_up_to(&self, cut: f32) -> Option<u8> {
        let bin = self.cuts.partition_point(|&other| other < cut);
        (self.cuts.get(bin) == Some(&cut)).then_some(bin as u8)
    }
}

/// The number of cuts below each value, by a binary search without branches.
fn codes(cuts: &[f32], values: &[f32]) -> Vec<u8> {
    let mut padded = [f32::INFINITY; MAX_BINS];
    padded[..cuts.len()].copy_from_slice(cuts);
    let search = |values: &[f32; ABREAST]| {
        let mut bins = [0_u8; ABREAST];
        for bit in (0..=cuts.len().ilog2()).rev() {
            for (bin, &value) in bins.iter_mut().zip(values) {
                let below = padded[usize::from(*bin | ((1 << bit) - 1))] < value;
                *bin |= u8::from(below) << bit;
            }
        }
        bins
    };
    let ((whole, rest), mut last) = (values.as_chunks(), [0.0; ABREAST]);
    last[..rest.len()].copy_from_slice(rest);
    let mut codes = Vec::from_iter(whole.iter().chain([&last]).map(search)).into_flattened();
    codes.truncate(values.len());
    codes
}
