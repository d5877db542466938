//! Sums the derivatives of a node's rows in each bin of each column.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::bins::Bins;
use crate::by_row::DenseRows;
use crate::column::MAX_BINS;
use crate::sums::Sums;
use crate::threads::join;
use crate::vectors::vectorised;

/// The dense columns that are summed together, whose slots stay in the first-level cache.
const GROUP: usize = 8;
/// The rows whose bins stay in the second-level cache from one group to the next.
const ROWS_AT_ONCE: usize = 1024;
/// The rows from which flags are summed by their patterns.
const WORTH_PATTERNS: usize = 128;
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
        let (dense, flags, sparse) = (&self.bins.dense, &self.bins.flags, &self.bins.sparse);
        let (mut total, by_pattern) = (Sums::ZERO, rows.len() >= WORTH_PATTERNS);
        let mut gathered = vec![Sums::ZERO; rows.len().min(ROWS_AT_ONCE)];
        let bytes = if by_pattern {
            flags.bytes.starts.len()
        } else {
            0
        };
        let mut patterns = vec![Sums::ZERO; bytes * MAX_BINS];
        for rows in rows.chunks(ROWS_AT_ONCE) {
            // A loop that does little else has many rows on their way from memory at once, so it
            // also reads the start of their bins.
            let mut read = 0;
            for (sums, &row) in gathered.iter_mut().zip(rows) {
                let row = row as usize;
                *sums = self.by_row[row];
                read ^= u32::from(dense.first_of(row) ^ flags.bytes.first_of(row));
                if !sparse.is_empty() {
                    read ^= sparse.of(row).first().unwrap_or(&0);
                }
            }
            black_box(read);
            for sums in &gathered[..rows.len()] {
                total.add(sums);
            }
            add_dense(dense, rows, &gathered, slots);
            if by_pattern {
                add_dense(&flags.bytes, rows, &gathered, &mut patterns);
            } else {
                for (&row, sums) in rows.iter().zip(&gathered) {
                    flags.for_each_set(
                        row as usize,
                        #[inline(always)]
                        |slot| slots[slot].add(sums),
                    );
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
        for (patterns, bits) in patterns.chunks_mut(MAX_BINS).zip(flags.slots.chunks(8)) {
            add_patterns(patterns, bits, slots);
        }
        total
    }
}

/// Adds to the slot of each of a byte's `bits` the sums of the `patterns` that set it.
#[inline(always)]
fn add_patterns<const L: usize>(patterns: &mut [Sums<L>], bits: &[usize], slots: &mut [Sums<L>]) {
    // The upper half sets the highest bit. Folding it onto the lower one drops that bit.
    for (bit, &slot) in bits.iter().enumerate().rev() {
        let ((lower, upper), mut total) = (patterns.split_at_mut(1 << bit), Sums::ZERO);
        for (lower, upper) in lower.iter_mut().zip(&*upper) {
            total.add(upper);
            lower.add(upper);
        }
        slots[slot].add(&total);
    }
}

/// Adds the `sums` of `rows` in the dense `columns`.
#[inline(always)]
fn add_dense<const L: usize>(
    columns: &DenseRows,
    rows: &[u32],
    sums: &[Sums<L>],
    slots: &mut [Sums<L>],
) {
    let cells = Cell::from_mut(slots).as_slice_of_cells();
    for first in (0..columns.starts.len()).step_by(GROUP) {
        match columns.starts.len() - first {
            // A constant width unrolls.
            GROUP.. => add_group(columns, first, GROUP, rows, sums, cells),
            rest => add_group(columns, first, rest, rows, sums, cells),
        }
    }
}

/// The same for `width` columns from `first` on. Their windows overlap, and so are cells.
#[inline(always)]
fn add_group<const L: usize>(
    columns: &DenseRows,
    first: usize,
    width: usize,
    rows: &[u32],
    sums: &[Sums<L>],
    slots: &[Cell<Sums<L>>],
) {
    let (starts, codes) = (&columns.starts, &columns.codes[first..]);
    let (stride, mut windows) = (starts.len(), [&slots[..MAX_BINS]; GROUP]);
    for (place, window) in windows.iter_mut().enumerate() {
        *window = &slots[starts[first + place.min(width - 1)]..][..MAX_BINS];
    }
    for (&row, &sums) in rows.iter().zip(sums) {
        let codes = &codes[row as usize * stride..][..width];
        for (window, &code) in windows.iter().zip(codes) {
            let slot = &window[usize::from(code)];
            let mut total = slot.get();
            total.add(&sums);
            slot.set(total);
        }
    }
}
