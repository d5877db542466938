//! Tests of whether some values depend on a column, by its bins or with another column.

use genboost_boost::Result;
use genboost_boost::error::{expect_count, require};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis};

use crate::bins::Bins;
use crate::column::Column;
use crate::threads::share;

/// Neighbouring bins are joined into about so many groups of rows. Few show a weak trend, and many
/// a fine pattern.
const GROUPS: [usize; 2] = [5, 30];

impl Bins {
    /// For each column, how far the means of `values` differ between its bins, in these `rows`.
    /// Where they do not depend on it, that is about the larger of two standard normal numbers. A column
    /// that cannot be split has minus infinity.
    pub fn dependences(&self, values: ArrayView2<f32>, rows: &[usize]) -> Result<Vec<f64>> {
        let standard = self.standardised(values, rows)?;
        let mut found = vec![f64::NEG_INFINITY; self.features];
        let tested = share(self.columns.iter(), |column| {
            dependence(column, &standard, rows)
        });
        for (column, dependence) in self.columns.iter().zip(tested) {
            found[column.feature] = dependence;
        }
        Ok(found)
    }

    /// The same for the product of each column's ranks with another's: the largest such number
    /// over all the others. It takes a product of matrices for each column of `values`.
    pub fn interactions(&self, values: ArrayView2<f32>, rows: &[usize]) -> Result<Vec<f64>> {
        let (standard, count) = (self.standardised(values, rows)?, self.columns.len());
        let mut ranks = Array2::zeros((count, rows.len()));
        for (column, mut ranks) in self.columns.iter().zip(ranks.rows_mut()) {
            // Bins are placed by quantiles, so their numbers serve as ranks.
            ranks.assign(&Array1::from_iter(
                rows.iter().map(|&row| f32::from(column.codes[row])),
            ));
            standardise(ranks);
        }
        let mut chi_squares = Array2::<f32>::zeros((count, count));
        for output in standard.columns() {
            chi_squares += &((&ranks * &output).dot(&ranks.t()).pow2() / rows.len().max(1) as f32);
        }
        chi_squares.diag_mut().fill(0.0);
        let mut found = vec![f64::NEG_INFINITY; self.features];
        for (column, own) in self.columns.iter().zip(chi_squares.rows()) {
            let largest = own.fold(0.0_f32, |largest, &other| largest.max(other));
            found[column.feature] = as_normal(largest.into(), standard.ncols().max(1));
        }
        Ok(found)
    }

    fn standardised(&self, values: ArrayView2<f32>, rows: &[usize]) -> Result<Array2<f32>> {
        expect_count("rows of values", self.rows(), values.nrows())?;
        let last = rows.iter().copied().max().unwrap_or(0);
        require(last < self.rows(), "a row", last, "among the bins' rows")?;
        let mut standard = values
            .select(Axis(0), rows)
            .as_standard_layout()
            .into_owned();
        standard.columns_mut().into_iter().for_each(standardise);
        Ok(standard)
    }
}

fn standardise(mut values: ArrayViewMut1<f32>) {
    values -= values.mean().unwrap_or(0.0);
    values /= values
        .pow2()
        .mean()
        .unwrap_or(0.0)
        .sqrt()
        .max(f32::MIN_POSITIVE);
}

/// Wilson and Hilferty: the cube root of χ² is nearly normal.
fn as_normal(chi_square: f64, freedom: usize) -> f64 {
    let variance = 2.0 / (9.0 * freedom as f64);
    ((chi_square / freedom as f64).cbrt() - 1.0 + variance) / variance.sqrt()
}

fn dependence(column: &Column, standard: &Array2<f32>, rows: &[usize]) -> f64 {
    let (bins, outputs) = (column.slots.len(), standard.ncols().max(1));
    let (mut counts, mut sums) = (vec![0; bins], vec![0.0; bins * outputs]);
    for (&row, values) in rows
        .iter()
        .zip(standard.as_slice().unwrap_or_default().chunks(outputs))
    {
        let bin = usize::from(column.codes[row]);
        counts[bin] += 1;
        for (sum, value) in sums[bin * outputs..].iter_mut().zip(values) {
            *sum += value;
        }
    }
    // A bin that holds most of the rows must not leave the others as one group.
    let others = rows.len() - counts.iter().max().unwrap_or(&0);
    let [coarse, fine] = GROUPS.map(|groups| in_groups(&counts, &sums, others.div_ceil(groups)));
    coarse.max(fine)
}

/// From each bin's rows and its sum for each output, in groups of at `least` so many rows.
fn in_groups(counts: &[usize], sums: &[f32], least: usize) -> f64 {
    let (bins, outputs) = (counts.len(), sums.len() / counts.len());
    let (mut chi_square, mut groups, mut count, mut group) = (0.0, 0, 0, vec![0.0; outputs]);
    for (bin, sums) in sums.chunks(outputs).enumerate() {
        count += counts[bin];
        group
            .iter_mut()
            .zip(sums)
            .for_each(|(total, &sum)| *total += f64::from(sum));
        if count > 0 && (count >= least || bin + 1 == bins) {
            chi_square += group.iter().map(|total| total * total).sum::<f64>() / count as f64;
            (groups, count) = (groups + 1, 0);
            group.fill(0.0);
        }
    }
    if groups < 2 {
        return f64::NEG_INFINITY;
    }
    as_normal(chi_square, (groups - 1) * outputs)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn noise_scores_as_a_normal_number_does_and_a_bend_or_a_product_far_above() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let features = Array2::from_shape_simple_fn((1000, 801), || rng.gen_range(-1.0..1.0_f32));
        let values = Array2::from_shape_fn((1000, 2), |(row, _)| {
            features[[row, 0]].powi(2) + rng.gen_range(-1.0..1.0)
        });
        let (bins, rows) = (
            Bins::new(features.view(), 64).unwrap(),
            Vec::from_iter(0..1000),
        );
        let found = bins.dependences(values.view(), &rows).unwrap();
        let noise = ndarray::aview1(&found[1..]);
        assert!(found[0] > 10.0);
        assert!((0.2..0.6).contains(&noise.mean().unwrap()) && (noise.std(0.0) - 0.9).abs() < 0.15);

        let product = (&features.column(3) * &features.column(9)).insert_axis(Axis(1));
        let alone = bins.dependences(product.view(), &rows).unwrap();
        let paired = bins.interactions(product.view(), &rows).unwrap();
        assert!(alone[3] < 4.0);
        assert_eq!(
            Vec::from_iter((0..801).filter(|&column| paired[column] > 7.0)),
            [3, 9]
        );

        let kept = bins.keeping(|column| column == 7);
        let again = kept.dependences(values.view(), &rows).unwrap();
        assert_eq!((again[0], again[7]), (f64::NEG_INFINITY, found[7]));
    }
}
