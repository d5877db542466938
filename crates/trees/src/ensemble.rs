//! Many trees, laid out once to score many rows.

use std::collections::HashMap;

use genboost_boost::Result;
use genboost_boost::error::expect_count;
use ndarray::{ArrayView2, ArrayViewMut1, Axis};

use crate::nodes::Node;
use crate::sieve::{BLOCK, RowSet, Sieve, WIDEST};
use crate::tree::Tree;
use crate::vectors::vectorised;

/// The trees whose leaves are added while a row's sums are in registers.
const TOGETHER: usize = 4;

/// Adds up trees as [`Tree::add_to`] does for each in turn, to the last bit. It takes 512 rows in
/// the time that some tens take that way.
#[derive(Clone, Debug)]
pub struct Ensemble {
    features: usize,
    outputs: usize,
    /// For each feature, its distinct cuts. Each has the number by which the sieves know it.
    cuts: Vec<Vec<(f32, u32)>>,
    tests: usize,
    sieves: Vec<Sieve<u32>>,
}

impl Ensemble {
    /// `None` if there are no trees, if their columns or outputs differ, or if one has so many
    /// leaves that this gains nothing.
    pub fn new(trees: &[Tree]) -> Option<Self> {
        let (features, outputs) = trees.first().map(|tree| (tree.features, tree.outputs))?;
        let (mut cuts, mut numbers) = (vec![Vec::new(); features], HashMap::new());
        let mut number = |node: &Node| {
            let next = u32::try_from(numbers.len()).ok()?;
            let key = u64::from(node.feature) << 32 | u64::from(node.cut.to_bits());
            Some(*numbers.entry(key).or_insert_with(|| {
                cuts[node.feature as usize].push((node.cut, next));
                next
            }))
        };
        let sieves = trees.iter().map(|tree| {
            ((tree.features, tree.outputs) == (features, outputs)).then_some(())?;
            Sieve::new(&tree.nodes, &tree.values, outputs, &mut number)
        });
        Some(Self {
            sieves: sieves.collect::<Option<_>>()?,
            tests: numbers.len(),
            features,
            outputs,
            cuts,
        })
    }

    /// Adds the values of the leaves that each row reaches to `sums`, which has them row after row.
    /// It is fastest with `features` that lie column after column.
    pub fn add_to(&self, features: ArrayView2<f32>, sums: &mut [f32]) -> Result<()> {
        expect_count("feature columns", self.features, features.ncols())?;
        expect_count("sums", features.nrows() * self.outputs, sums.len())?;
        let (mut passing, mut piles) = (vec![RowSet::NONE; self.tests], Vec::new());
        let blocks = features.axis_chunks_iter(Axis(0), BLOCK);
        for (block, sums) in blocks.zip(sums.chunks_mut(BLOCK * self.outputs)) {
            self.test(block, &mut passing);
            let add = match self.outputs {
                1 => Self::add::<1>,
                2..=4 => Self::add::<4>,
                5..=8 => Self::add::<8>,
                _ => Self::add::<WIDEST>,
            };
            add(self, &passing, &mut piles, sums);
        }
        Ok(())
    }

    /// Writes the rows of `block` that pass each test.
    fn test(&self, block: ArrayView2<f32>, passing: &mut [RowSet]) {
        let mut values = [0.0; BLOCK];
        for (column, cuts) in block.columns().into_iter().zip(&self.cuts) {
            if cuts.is_empty() {
                continue;
            }
            ArrayViewMut1::from(&mut values[..column.len()]).assign(&column);
            vectorised!({
                for &(cut, test) in cuts {
                    passing[test as usize] = RowSet::above(&values, cut);
                }
            });
        }
    }

    /// Adds all trees to the `sums` of a block, in vectors of `W` outputs.
    fn add<const W: usize>(&self, passing: &[RowSet], piles: &mut Vec<RowSet>, sums: &mut [f32]) {
        let (outputs, rows) = (self.outputs, sums.len() / self.outputs);
        let mut padded = vec![[[0.0; W]; BLOCK]; outputs.div_ceil(W)];
        for (row, sums) in sums.chunks(outputs).enumerate() {
            for (padded, sums) in padded.iter_mut().zip(sums.chunks(W)) {
                padded[row][..sums.len()].copy_from_slice(sums);
            }
        }
        let (groups, rest) = self.sieves.as_chunks::<TOGETHER>();
        let mut block = Block {
            outputs,
            rows,
            passing,
            piles,
            numbers: [[0; BLOCK]; TOGETHER],
            sums: &mut padded,
        };
        vectorised!({
            for group in groups {
                block.add(group);
            }
            for alone in rest.as_chunks::<1>().0 {
                block.add(alone);
            }
        });
        for (row, sums) in sums.chunks_mut(outputs).enumerate() {
            for (padded, sums) in padded.iter().zip(sums.chunks_mut(W)) {
                sums.copy_from_slice(&padded[row][..sums.len()]);
            }
        }
    }
}

/// Up to [`BLOCK`] rows on their way through the trees.
struct Block<'a, const W: usize> {
    outputs: usize,
    rows: usize,
    passing: &'a [RowSet],
    piles: &'a mut Vec<RowSet>,
    numbers: [[u16; BLOCK]; TOGETHER],
    /// For each `W` outputs.
    sums: &'a mut [[[f32; W]; BLOCK]],
}

impl<const W: usize> Block<'_, W> {
    #[inline(always)]
    fn add<const N: usize>(&mut self, sieves: &[Sieve<u32>; N]) {
        for (sieve, numbers) in sieves.iter().zip(&mut self.numbers) {
            sieve.sort(
                #[inline(always)]
                |test| self.passing[test as usize],
                self.piles,
                numbers,
            );
        }
        // The constant saves a multiplication for each leaf.
        let outputs = if W == 1 { 1 } else { self.outputs };
        for (first, sums) in (0..).step_by(W).zip(&mut *self.sums) {
            let values = sieves.each_ref().map(|sieve| &sieve.values[first..]);
            for (row, sums) in sums.iter_mut().enumerate().take(self.rows) {
                let mut total = *sums;
                for (values, numbers) in values.iter().zip(&self.numbers) {
                    let start = usize::from(numbers[row]) * outputs;
                    for (total, value) in total.iter_mut().zip(&values[start..start + W]) {
                        *total += value;
                    }
                }
                *sums = total;
            }
        }
    }
}
