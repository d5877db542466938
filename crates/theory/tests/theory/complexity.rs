//! P10: Rademacher complexities.

use genboost_theory::strategies::{log_count, table};
use genboost_theory::{Behaviours, FiniteClass, Stumps, TreeShape, Trees};
use ndarray::Array2;
use proptest::prelude::*;

use crate::seeded;

/// Every stump's values on the rows: each threshold of each feature, with either side labelled 1.
fn all_stumps(rows: &Array2<f64>) -> Array2<f64> {
    let cells: Vec<_> = rows.indexed_iter().collect();
    Array2::from_shape_fn((2 * cells.len(), rows.nrows()), |(stump, row)| {
        let ((_, feature), &threshold) = cells[stump / 2];
        f64::from((rows[[row, feature]] <= threshold) == (stump % 2 == 0))
    })
}

fn by_definition(functions: &Array2<f64>) -> f64 {
    let points = functions.ncols();
    let supremum = |signs: u32| {
        let signs = (0..points).map(|point| if signs >> point & 1 == 1 { 1.0 } else { -1.0 });
        let sums = functions.dot(&signs.collect::<ndarray::Array1<f64>>());
        sums.fold(f64::NEG_INFINITY, |best, &sum| best.max(sum)) / points as f64
    };
    (0..1 << points).map(supremum).sum::<f64>() / f64::from(1 << points)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn p10_exact_stumps_match_brute_force_and_obey_the_count(rows in table(8, 3)) {
        let stumps = Stumps::new(rows.view())?;
        prop_assert!((stumps.exact()? - by_definition(&all_stumps(&rows))).abs() < 1e-12);
        let trees = Trees { thresholds: stumps.thresholds(), samples: rows.nrows() as u64 };
        at_most!(stumps.exact()?, trees.stumps()?);
    }

    #[test]
    fn stumps_and_their_list_give_one_estimate(rows in table(40, 3), draws in 1..40u64, seed: u64) {
        let fast = Stumps::new(rows.view())?.monte_carlo(draws, seed)?;
        let listed = FiniteClass::new(all_stumps(&rows).view())?.monte_carlo(draws, seed)?;
        prop_assert!((fast.estimate - listed.estimate).abs() < 1e-12);
    }

    #[test]
    fn a_finite_class_matches_the_definition_and_obeys_massart(values in table(6, 8)) {
        let class = FiniteClass::new(values.view())?;
        prop_assert!((class.exact()? - by_definition(&values)).abs() < 1e-12);
        let estimate = class.monte_carlo(1, 0)?;
        let ln_count = (values.nrows() as f64).ln();
        let massart = Behaviours { ln_count, width: estimate.width, samples: estimate.samples };
        at_most!(class.exact()?, massart.complexity()?);
    }

    #[test]
    fn p10_the_counts_are_monotone(
        thresholds in log_count(1, 1 << 40), samples in log_count(1, 1 << 44), size in 0..200u64,
    ) {
        let trees = Trees { thresholds, samples };
        at_most!(trees.of_size(size)?, trees.of_size(size + 1)?);
        at_most!(trees.of_depth(size)?, trees.of_depth(size + 1)?);
        let richer = Trees { thresholds: thresholds + 1, ..trees };
        let sampled = Trees { samples: samples + 1, ..trees };
        for (low, high) in [(trees, richer), (sampled, trees)] {
            at_most!(low.stumps()?, high.stumps()?);
            at_most!(low.of_size(size)?, high.of_size(size)?);
            at_most!(low.of_depth(size)?, high.of_depth(size)?);
        }
    }

    #[test]
    fn counting_halves_the_vc_bound(
        features in log_count(1, 10_000), samples in log_count(1, 1 << 44), splits in 0..1000u64,
    ) {
        let counted = Trees::with_any_threshold(features, samples)?.of_size(splits)?;
        at_most!(2.0 * counted, TreeShape { splits, features, samples }.vc_complexity()?);
    }
}

#[test]
fn many_draws_approach_the_exact_value() {
    let rows = Array2::from_shape_fn((14, 3), |(i, j)| ((i * (2 * j + 3)) % 11) as f32);
    let stumps = Stumps::new(rows.view()).unwrap();
    let estimate = stumps.monte_carlo(100_000, 1).unwrap().estimate;
    // A supremum's standard deviation is at most 1 / (2√14), so this is over four standard errors.
    assert!((estimate - stumps.exact().unwrap()).abs() < 2e-3);
}
