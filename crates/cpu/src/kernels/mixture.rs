//! The weighted sum of layers that a block reads, or their concatenation.

use super::InstructionSet;
use super::panels::{PANEL, Panels, VECTORS};
use super::prefetch::prefetch;
use super::rows::{Combine, Rows};
use super::vector::{LANES, Lanes, Vector};

/// The layers that are read side by side, and summed in registers.
const GROUP: usize = 8;
/// How many rows ahead a layer is fetched.
const ROWS_AHEAD: usize = 2;
/// The values fetched of such a row. The processor foresees the rest.
const VALUES_AHEAD: usize = 256;

/// A layer's rows, and its share of the sum.
type Term<'a> = (Rows<'a>, f32);

/// Layers side by side, as plain rows.
#[derive(Default)]
pub(crate) struct Joined {
    values: Vec<f32>,
    in_order: Vec<usize>,
}

impl Joined {
    pub(crate) fn with_capacity(rows: usize, width: usize) -> Self {
        Self {
            values: Vec::with_capacity(rows * width),
            in_order: Vec::with_capacity(rows),
        }
    }
}

impl InstructionSet {
    /// Writes the sum of `terms`, each cut or padded with zeros to fit. It equals that of
    /// [`Self::gather`] on each in turn.
    pub(crate) fn mix<'a>(self, mut terms: impl Iterator<Item = Term<'a>>, to: &mut Panels) {
        let mut done = 0;
        while let Some(first) = terms.next() {
            let (mut group, mut count) = ([first; GROUP], 1);
            for term in terms.by_ref().take(GROUP - 1) {
                group[count] = term;
                count += 1;
            }
            let group = &group[..count];
            let widths = group.iter().map(|(rows, _)| rows.width());
            let shared = widths.fold(to.columns(), usize::min) / PANEL;
            if shared > 0 {
                self.mix_panels(group, shared, done > 0, to);
            }
            if shared < to.panels() {
                for (index, &(rows, share)) in (done..).zip(group) {
                    self.gather_after(shared, rows, Combine::term(index, share), to);
                }
            }
            done += count;
        }
    }

    /// Writes `layers` side by side, which must fill `to`. `joined` is working memory.
    pub(crate) fn concatenate<'a>(
        self,
        layers: impl Iterator<Item = Rows<'a>>,
        joined: &mut Joined,
        to: &mut Panels,
    ) {
        let (width, mut first) = (to.columns(), 0);
        joined.values.resize(to.rows() * width, 0.0);
        joined.in_order.clear();
        joined.in_order.extend(0..to.rows());
        for layer in layers {
            for (row, values) in joined.values.chunks_exact_mut(width).zip(layer.iter()) {
                row[first..][..values.len()].copy_from_slice(values);
            }
            first += layer.width();
        }
        let rows = Rows::new(&joined.values, width, &joined.in_order);
        self.gather(rows, Combine::Replace(1.0), to);
    }

    /// Adds the columns of `from`, from `first` on, to the rows of `to`, which are `width` wide.
    pub(crate) fn add_part(self, from: &Panels, first: usize, to: &mut [f32], width: usize) {
        for (row, values) in to.chunks_exact_mut(width).enumerate() {
            for (column, value) in (first..).zip(values) {
                *value += from.get(row, column);
            }
        }
    }

    /// Writes or adds the first `panels`, which every term has whole.
    fn mix_panels(self, group: &[Term], panels: usize, adds: bool, to: &mut Panels) {
        vectorised!(self, |V| {
            let mut lines: [&[[Lanes; VECTORS]]; GROUP] = [&[]; GROUP];
            for row in 0..group[0].0.len() {
                for (lines, (rows, _)) in lines.iter_mut().zip(group) {
                    *lines = rows.row(row).as_chunks().0.as_chunks().0;
                    if row + ROWS_AHEAD < rows.len() {
                        let coming = rows.row(row + ROWS_AHEAD).iter().take(VALUES_AHEAD);
                        for value in coming.step_by(LANES) {
                            prefetch::<true>(value);
                        }
                    }
                }
                for panel in 0..panels {
                    let to = &mut to.line_mut(row, panel).0;
                    let mut sums = [V::zero(); VECTORS];
                    if adds {
                        for (sum, lanes) in sums.iter_mut().zip(&*to) {
                            *sum = V::load(lanes);
                        }
                    }
                    for (lines, &(_, share)) in lines.iter().zip(group) {
                        for (sum, lanes) in sums.iter_mut().zip(&lines[panel]) {
                            *sum = V::load(lanes).mul_add(V::splat(share), *sum);
                        }
                    }
                    for (sum, lanes) in sums.into_iter().zip(to) {
                        sum.store(lanes);
                    }
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole numbers, so that every sum is exact.
    fn value(layer: usize, row: usize, column: usize) -> f32 {
        ((layer * 7 + row * 3 + column) % 11) as f32 - 5.0
    }

    #[test]
    fn any_number_of_layers_of_any_widths_give_the_plain_sum() {
        let picks = [4, 0, 2, 2, 1];
        let (growing, narrow_last) = ([70, 128, 150, 200, 260], [192, 192, 192, 9]);
        let many = Vec::from_iter((0..2 * GROUP + 1).map(|layer| 200 - 5 * layer));
        for widths in [&[128][..], &[9], &growing, &narrow_last, &many] {
            let layers = Vec::from_iter(widths.iter().enumerate().map(|(layer, &width)| {
                Vec::from_iter((0..5 * width).map(|at| value(layer, at / width, at % width)))
            }));
            let share = |layer: usize| layer as f32 - 2.5;
            let term = |at: usize| (Rows::new(&layers[at], widths[at], &picks), share(at));
            for (set, columns) in (InstructionSet::available().into_iter())
                .flat_map(|set| [5, 64, 192, 211].map(|columns| (set, columns)))
            {
                let mut sum = Panels::from_fn(picks.len(), columns, |_, _| f32::NAN);
                set.mix((0..widths.len()).map(term), &mut sum);
                for (row, &pick) in picks.iter().enumerate() {
                    for column in 0..columns {
                        let present = (0..widths.len()).filter(|&at| column < widths[at]);
                        let expected: f32 =
                            present.map(|at| share(at) * value(at, pick, column)).sum();
                        assert_eq!(sum.get(row, column), expected, "{set} {widths:?}");
                    }
                }
            }
        }
    }
}
