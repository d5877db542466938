//! Rows with each value replaced by its bin, made once for all trees.

use genboost_boost::error::{expect_count, require};
use genboost_boost::{Error, Result};
use ndarray::{ArrayView2, Axis};

use crate::by_row::{DenseRows, FlagRows, SparseRows};
use crate::column::Column;
use crate::quantiles::spaced_sample;
use crate::threads::share;

/// The columns of an array that are copied out together: those in one cache line of a row.
const COLUMNS_AT_ONCE: usize = 16;
/// The rows whose lines stay in the cache meanwhile.
const ROWS_AT_ONCE: usize = 128;

/// Binned rows. A histogram has a slot for each bin of each column that can be split.
#[derive(Clone, Debug)]
pub struct Bins {
    pub(crate) columns: Vec<Column>,
    pub(crate) slots: usize,
    /// The columns that were given, constant ones included.
    pub(crate) features: usize,
    pub(crate) dense: DenseRows,
    pub(crate) flags: FlagRows,
    pub(crate) sparse: SparseRows,
    rows: usize,
    /// The values outside their column's commonest bin.
    entries: usize,
}

/// Takes in one column at a time, so that the rows need never be in memory as numbers.
#[derive(Debug)]
pub struct BinsBuilder {
    /// `None` for one that cannot be split.
    columns: Vec<Option<Column>>,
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
            rows,
            sample: spaced_sample(training),
            bins,
        })
    }

    /// Adds the next column, whose values must be finite.
    pub fn push(&mut self, values: &[f32]) -> Result<()> {
        let column = self.column(self.columns.len(), values)?;
        self.columns.push(column);
        Ok(())
    }

    /// Adds the next columns, the `values` of each of the `sources`. Within
    /// [`Threads::run`](crate::Threads::run), the threads share them.
    pub fn extend<S: Send>(
        &mut self,
        sources: impl IntoIterator<Item = S>,
        values: impl Fn(S) -> Vec<f32> + Sync,
    ) -> Result<()> {
        let columns = share((self.columns.len()..).zip(sources), |(feature, source)| {
            self.column(feature, &values(source))
        });
        let columns = columns.into_iter().collect::<Result<Vec<_>>>()?;
        self.columns.extend(columns);
        Ok(())
    }

    fn column(&self, feature: usize, values: &[f32]) -> Result<Option<Column>> {
        expect_count("values in a column", self.rows, values.len())?;
        Column::new(feature, values, &self.sample, self.bins)
    }

    /// The bins of the columns so far.
    pub fn finish(self) -> Bins {
        let (rows, features, mut slots) = (self.rows, self.columns.len(), 0);
        let mut columns = Vec::from_iter(self.columns.into_iter().flatten());
        for column in &mut columns {
            column.slots = slots..slots + column.slots.len();
            slots = column.slots.end;
        }
        let (mut flags, mut others): (Vec<_>, Vec<_>) =
            (columns.iter()).partition(|column| column.slots.len() == 2);
        if !FlagRows::suit(&flags, rows) {
            others.append(&mut flags);
        }
        let (dense, sparse): (Vec<_>, Vec<_>) =
            (others.into_iter()).partition(|column| column.uncommon > rows / 2);
        Bins {
            dense: DenseRows::new(&dense, rows),
            flags: FlagRows::new(&flags, rows),
            sparse: SparseRows::new(&sparse, rows),
            entries: columns.iter().map(|column| column.uncommon).sum(),
            columns,
            slots,
            features,
            rows,
        }
    }
}

impl Bins {
    /// Cuts each column of `features` into up to `bins` bins, and at most 256.
    pub fn new(features: ArrayView2<f32>, bins: usize) -> Result<Self> {
        let rows = features.nrows();
        let mut builder = BinsBuilder::new(rows, &Vec::from_iter(0..rows), bins)?;
        let groups = features.axis_chunks_iter(Axis(1), COLUMNS_AT_ONCE);
        let groups = share(
            (0..).step_by(COLUMNS_AT_ONCE).zip(groups),
            |(first, group)| {
                let mut columns =
                    Vec::from_iter((0..group.ncols()).map(|_| Vec::with_capacity(rows)));
                for part in group.axis_chunks_iter(Axis(0), ROWS_AT_ONCE) {
                    for (column, values) in columns.iter_mut().zip(part.columns()) {
                        column.extend((0..values.len()).map(|row| values[row]));
                    }
                }
                share((first..).zip(columns), |(feature, values)| {
                    Column::new(feature, &values, &builder.sample, bins)
                })
            },
        );
        builder.columns = groups.into_iter().flatten().collect::<Result<_>>()?;
        Ok(builder.finish())
    }

    /// The most bytes that so many rows and columns take: a code and an entry for each value, and
    /// where each row's entries start.
    pub fn most_bytes(rows: usize, columns: usize) -> u64 {
        (rows as u64 + 1).saturating_mul((columns as u64).saturating_mul(5).saturating_add(8))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A copy in which trees can split only the columns that it `keeps`. All keep their numbers.
    #[must_use]
    pub fn keeping(&self, keeps: impl Fn(usize) -> bool) -> Self {
        let mut columns = vec![None; self.features];
        for column in self.columns.iter().filter(|column| keeps(column.feature)) {
            columns[column.feature] = Some(column.clone());
        }
        let builder = BinsBuilder {
            columns,
            rows: self.rows,
            sample: Vec::new(),
            bins: 0,
        };
        builder.finish()
    }

    /// The mean number of values that a row adds to a histogram, which a tree's cost follows.
    pub fn entries_per_row(&self) -> f64 {
        self.entries as f64 / self.rows as f64
    }

    /// The codes of `feature`, and the last bin up to `cut`, which must be one of its cuts.
    pub(crate) fn side_of(&self, feature: usize, cut: f32) -> Option<(&[u8], u8)> {
        let found = (self.columns).binary_search_by_key(&feature, |column| column.feature);
        let column = &self.columns[found.ok()?];
        Some((&column.codes, column.bin_up_to(cut)?))
    }
}
