//! Sums the derivatives of a node's rows in each bin of each column.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::bins::Bins;
use crate::column::MAX_BINS;
use crate::sums::Sums;
use crate::threads::join;
use crate::vectors::vectorised;

/// The dense columns that are summed together, whose slots stay in the first-level cache.
const GROUP: usize = 8;
/// The rows whose bins stay in the second-level cache from one group to the next.
const ROWS_AT_ONCE: usize = 1024;
/// The additions from which rows are summed in two halves, if these also outnumber the slots.
const WORTH_HALVING: f64 = 200_000.0;

/// A commonest bin's slot means nothing.
pub(crate) struct Histogram<const L: usize> {
    /// With so many spare ones at the end that any byte is an index from any column's start.
    pub(crate) slots: Vec<Sums<L>>,
    pub(crate) total: Sums<L>,
}

/// Makes the histograms of one tree.
pub(crate) struct Histograms<'a, const L: usize> {
    bins: &'a Bins,
    by_row: Vec<Sums<L>>,
    spare: Mutex<Vec<Histogram<L>>>,
}

impl<const L: usize> Histogram<L> {
    /// Leaves what the rows of `part` do not account for.
    pub(crate) fn take_out(&mut self, part: &Self) {
        self.combine(part, |own, other| own - other);
    }

    fn combine(&mut self, other: &Self, with: impl Fn(f32, f32) -> f32 + Copy) {
        self.total.combine(&other.total, with);
        vectorised!({
            for (own, other) in self.slots.iter_mut().zip(&other.slots) {
                own.combine(other, with);
            }
        });
    }
}

impl<'a, const L: usize> Histograms<'a, L> {
    /// For rows with these derivatives.
    pub(crate) fn new(bins: &'a Bins, by_row: Vec<Sums<L>>) -> Self {
        let spare = Mutex::default();
        Self {
            bins,
            by_row,
            spare,
        }
    }

    /// Halves can go to two threads, and they also round less than one long sum.
    pub(crate) fn of(&self, rows: &[u32]) -> Histogram<L> {
        let additions = rows.len() as f64 * self.bins.entries_per_row();
        if additions > WORTH_HALVING.max(8.0 * self.bins.slots as f64) && rows.len() > 1 {
            let (first, second) = rows.split_at(rows.len() / 2);
            let (mut histogram, second) = join(|| self.of(first), || self.of(second));
            histogram.combine(&second, |own, other| own + other);
            self.give_back(second);
            return histogram;
        }
        let spare = self.spare().pop();
        let mut slots = spare.map_or_else(Vec::new, |histogram| histogram.slots);
        slots.clear();
        slots.resize(self.bins.slots + MAX_BINS, Sums::ZERO);
        let total = vectorised!(self.add(rows, &mut slots));
        Histogram { slots, total }
    }

    /// Keeps its memory for a later one.
    pub(crate) fn give_back(&self, histogram: Histogram<L>) {
        self.spare().push(histogram);
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Histogram<L>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds `rows` to `slots`, and returns their total.
    #[inline(always)]
    fn add(&self, rows: &[u32], slots: &mut [Sums<L>]) -> Sums<L> {
        let (mut total, Bins { dense, sparse, .. }) = (Sums::ZERO, self.bins);
        let mut gathered = vec![Sums::ZERO; rows.len().min(ROWS_AT_ONCE)];
        for rows in rows.chunks(ROWS_AT_ONCE) {
            // A loop that does little else has many rows on their way from memory at once, so it
            // also reads the start of their bins.
            let mut read = 0;
            for (sums, row) in gathered
                .iter_mut()
                .zip(rows.iter().map(|&row| row as usize))
            {
                *sums = self.by_row[row];
                read ^= (dense.codes.get(row * dense.starts.len())).map_or(0, |&code| code.into());
                if !sparse.is_empty() {
                    read ^= sparse.of(row).first().unwrap_or(&0);
                }
            }
            black_box(read);
            for sums in &gathered[..rows.len()] {
                total.add(sums);
            }
            let cells = Cell::from_mut(&mut *slots).as_slice_of_cells();
            for first in (0..dense.starts.len()).step_by(GROUP) {
                match dense.starts.len() - first {
                    // A constant width unrolls.
                    GROUP.. => self.add_dense(first, GROUP, rows, &gathered, cells),
                    rest => self.add_dense(first, rest, rows, &gathered, cells),
                }
            }
            if !sparse.is_empty() {
                for (&row, &sums) in rows.iter().zip(&gathered) {
                    for &slot in sparse.of(row as usize) {
                        slots[slot as usize].add(&sums);
                    }
                }
            }
        }
        total
    }

    /// Adds `width` dense columns from `first` on. Their windows overlap, and so are cells.
    #[inline(always)]
    fn add_dense(
        &self,
        first: usize,
        width: usize,
        rows: &[u32],
        gathered: &[Sums<L>],
        slots: &[Cell<Sums<L>>],
    ) {
        let (starts, codes) = (&self.bins.dense.starts, &self.bins.dense.codes[first..]);
        let (stride, mut windows) = (starts.len(), [&slots[..MAX_BINS]; GROUP]);
        for (place, window) in windows.iter_mut().enumerate() {
            *window = &slots[starts[first + place.min(width - 1)]..][..MAX_BINS];
        }
        for (&row, &sums) in rows.iter().zip(gathered) {
            let codes = &codes[row as usize * stride..][..width];
            for (window, &code) in windows.iter().zip(codes) {
                let slot = &window[usize::from(code)];
                let mut total = slot.get();
                total.add(&sums);
                slot.set(total);
            }
        }
    }
}
