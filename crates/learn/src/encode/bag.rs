//! Rows of a few values each among very many columns: a text's terms, or a table's sparse columns.

use genboost_cpu::with_widest_vectors;
use ndarray::Array2;

#[derive(Clone, Debug)]
pub(crate) struct Bags {
    /// Where each row's entries start, and where the last one's end.
    starts: Vec<usize>,
    /// A column and its value.
    entries: Vec<(u32, f32)>,
}

impl<R: IntoIterator<Item = (u32, f32)>> FromIterator<R> for Bags {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(row);
            starts.push(entries.len());
        }
        entries.shrink_to_fit();
        Self { starts, entries }
    }
}

impl Bags {
    pub(super) fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = (u32, f32)>> {
        (0..self.rows()).map(|row| self.row(row).iter().copied())
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        rows.iter()
            .map(|&row| self.row(row).iter().copied())
            .collect()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.entries)
    }

    /// `product = self · weights`, both in standard layout.
    pub(super) fn multiply(&self, weights: &Array2<f32>, product: &mut Array2<f32>) {
        let (width, weights) = (weights.ncols(), weights.as_slice().unwrap_or_default());
        let sums = product.as_slice_mut().unwrap_or_default();
        sums.fill(0.0);
        with_widest_vectors(
            #[inline(always)]
            || {
                for (row, sums) in sums.chunks_mut(width).enumerate() {
                    for &(column, value) in self.row(row) {
                        add(sums, value, &weights[column as usize * width..][..width]);
                    }
                }
            },
        );
    }

    /// `sums += selfᵀ · by_row`, likewise.
    pub(super) fn add_transposed(&self, by_row: &Array2<f32>, sums: &mut Array2<f32>) {
        let (width, by_row) = (by_row.ncols(), by_row.as_slice().unwrap_or_default());
        let sums = sums.as_slice_mut().unwrap_or_default();
        with_widest_vectors(
            #[inline(always)]
            || {
                for (row, terms) in by_row.chunks(width).enumerate() {
                    for &(column, value) in self.row(row) {
                        add(&mut sums[column as usize * width..][..width], value, terms);
                    }
                }
            },
        );
    }
}

/// The width of the other factor is a multiple of this.
pub(super) const LANES: usize = 8;

#[inline(always)]
fn add(sums: &mut [f32], factor: f32, terms: &[f32]) {
    let (sums, terms) = (
        sums.as_chunks_mut::<LANES>().0,
        terms.as_chunks::<LANES>().0,
    );
    for (sums, terms) in sums.iter_mut().zip(terms) {
        *sums = std::array::from_fn(|lane| sums[lane] + factor * terms[lane]);
    }
}
