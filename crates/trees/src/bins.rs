//! Rows with each value replaced by its bin, made once for all trees.

use std::ops::Range;

use genboost_boost::error::{check_finite, expect_count, require};
use genboost_boost::{Error, Result};
use ndarray::{ArrayView2, Axis, aview1};

use crate::quantiles::{cuts, spaced_sample};

/// A bin's number takes one byte.
const MAX_BINS: usize = 256;

/// Binned rows. A histogram has a slot for each bin of each column that can be split.
#[derive(Clone, Debug)]
pub struct Bins {
    pub(crate) columns: Vec<Column>,
    pub(crate) slots: usize,
    /// The columns that were given, constant ones included.
    pub(crate) features: usize,
    /// Row after row, the slots of the values outside their column's commonest bin. One-hot
    /// and sparse columns therefore cost a histogram little.
    entries: Vec<u32>,
    row_starts: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub(crate) feature: usize,
    /// Bin `b` holds the values above cut `b - 1`, up to cut `b`.
    pub(crate) cuts: Vec<f32>,
    pub(crate) slots: Range<usize>,
    pub(crate) commonest: usize,
    /// The bin of each row.
    pub(crate) codes: Vec<u8>,
}

/// Takes in one column at a time, so that the rows need never be in memory as numbers.
#[derive(Debug)]
pub struct BinsBuilder {
    columns: Vec<Column>,
    features: usize,
    rows: usize,
    sample: Vec<usize>,
    bins: usize,
}

impl BinsBuilder {
    /// For columns of so many `rows`, each with up to `bins` bins and at most 256. Only the
    /// values in the `training` rows place the cuts.
    pub fn new(rows: usize, training: &[usize], bins: usize) -> Result<Self> {
        require(u32::try_from(rows).is_ok(), "rows", rows, "below 2^32")?;
        let last = *training.iter().max().ok_or(Error::Empty)?;
        require(last < rows, "a training row", last, "among the rows")?;
        Ok(Self {
            columns: Vec::new(),
            features: 0,
            rows,
            sample: spaced_sample(training),
            bins: bins.min(MAX_BINS),
        })
    }

    /// Adds the next column, whose values must be finite.
    pub fn push(&mut self, values: &[f32]) -> Result<()> {
        expect_count("values in a column", self.rows, values.len())?;
        if let Err(Error::NotFinite {
            what, column: row, ..
        }) = check_finite("feature", aview1(values).insert_axis(Axis(0)))
        {
            let column = self.features;
            return Err(Error::NotFinite { what, row, column });
        }
        let mut sorted = Vec::from_iter(self.sample.iter().map(|&row| values[row]));
        sorted.sort_unstable_by(f32::total_cmp);
        let cuts = cuts(&sorted, self.bins);
        if !cuts.is_empty() {
            let runs = sorted.chunk_by(|&a, &b| bin_of(&cuts, a) == bin_of(&cuts, b));
            let longest = runs.max_by_key(|run| run.len());
            let first = self.columns.last().map_or(0, |column| column.slots.end);
            self.columns.push(Column {
                feature: self.features,
                slots: first..first + cuts.len() + 1,
                commonest: longest.map_or(0, |run| bin_of(&cuts, run[0])),
                codes: values
                    .iter()
                    .map(|&value| bin_of(&cuts, value) as u8)
                    .collect(),
                cuts,
            });
        }
        self.features += 1;
        Ok(())
    }

    /// The bins of the columns so far.
    pub fn finish(self) -> Bins {
        let (mut entries, mut row_starts) = (Vec::new(), vec![0]);
        for row in 0..self.rows {
            for column in &self.columns {
                let bin = usize::from(column.codes[row]);
                if bin != column.commonest {
                    entries.push((column.slots.start + bin) as u32);
                }
            }
            row_starts.push(entries.len());
        }
        entries.shrink_to_fit();
        Bins {
            slots: self.columns.last().map_or(0, |column| column.slots.end),
            columns: self.columns,
            features: self.features,
            entries,
            row_starts,
        }
    }
}

impl Bins {
    /// Cuts each column of `features` into up to `bins` bins, and at most 256.
    pub fn new(features: ArrayView2<f32>, bins: usize) -> Result<Self> {
        let all = Vec::from_iter(0..features.nrows());
        let mut builder = BinsBuilder::new(all.len(), &all, bins)?;
        for column in features.columns() {
            builder.push(&column.to_vec())?;
        }
        Ok(builder.finish())
    }

    /// The most bytes that so many rows and columns take: a code and an entry for each value, and
    /// where each row's entries start.
    pub fn most_bytes(rows: usize, columns: usize) -> u64 {
        (rows as u64 + 1).saturating_mul((columns as u64).saturating_mul(5).saturating_add(8))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// The mean number of values that a row adds to a histogram, which a tree's cost follows.
    pub fn entries_per_row(&self) -> f64 {
        self.entries.len() as f64 / self.rows() as f64
    }

    pub(crate) fn entries(&self, row: usize) -> &[u32] {
        &self.entries[self.row_starts[row]..self.row_starts[row + 1]]
    }

    /// The codes of `feature`, and the last bin up to `cut`, which must be one of its cuts.
    pub(crate) fn side_of(&self, feature: usize, cut: f32) -> Option<(&[u8], u8)> {
        let found = (self.columns).binary_search_by_key(&feature, |column| column.feature);
        let column = &self.columns[found.ok()?];
        let bin = bin_of(&column.cuts, cut);
        (column.cuts.get(bin) == Some(&cut)).then_some((&column.codes, bin as u8))
    }
}

fn bin_of(cuts: &[f32], value: f32) -> usize {
    // In a sparse table nearly every value is in a commonest bin that comes first.
    if value <= cuts[0] {
        return 0;
    }
    cuts.partition_point(|&cut| cut < value)
}
