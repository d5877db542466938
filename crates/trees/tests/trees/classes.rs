use genboost_boost::best_class;
use genboost_trees::ClassTree;
use ndarray::{Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Case, ROWS, all_rows};

/// Each row gains its weight from its own class. Every tenth has no weight.
fn gains(case: &Case, classes: usize, seed: u64) -> (Array2<f64>, Vec<f64>) {
    let (mut rng, mut gains) = (
        ChaCha8Rng::seed_from_u64(seed),
        Array2::zeros((ROWS, classes)),
    );
    for row in (0..ROWS).filter(|row| row % 10 != 0) {
        let place = case.features.row(row).sum() + rng.gen_range(25.0..31.0);
        gains[[row, place as usize / 8 % classes]] = rng.gen_range(0.1..1.0);
    }
    let weights = gains.sum_axis(Axis(1)).to_vec();
    (gains, weights)
}

#[test]
fn each_depth_is_the_tree_of_ginis_rule() {
    for (seed, classes) in (0..).zip([2, 3, 5].repeat(3)) {
        let case = Case::new(1, seed);
        let (gains, weights) = gains(&case, classes, seed);
        let by_class = |rows: &[usize]| gains.select(Axis(0), rows).sum_axis(Axis(0));
        // The weight of the rows, less their weighted Gini impurity.
        let purity = |rows: &[usize]| by_class(rows).pow2().sum() / by_class(rows).sum().max(1e-9);
        let trees = ClassTree::grow(&case.bins, gains.view(), &weights, 3).unwrap();
        assert_eq!(trees.len(), 3);
        for (depth, tree) in (1..).zip(trees) {
            let found = tree.classify(case.features.view()).unwrap();
            assert_eq!(found, tree.classify_binned(&case.bins).unwrap());
            assert!(tree.depth() <= depth);

            let leaves = case.leaves(all_rows(), depth, &purity).into_iter();
            let best = leaves.map(|leaf| by_class(&leaf)[best_class(&by_class(&leaf))]);
            let right: f64 = (0..ROWS).map(|row| gains[[row, found[row]]]).sum();
            assert!((right - best.sum::<f64>()).abs() < 1e-9, "{seed}, {depth}");
        }
    }
}

#[test]
fn only_the_ratios_of_the_weights_matter() {
    let case = Case::new(1, 0);
    let (gains, weights) = gains(&case, 3, 0);
    let grown = |unit: f64| {
        let weights = Vec::from_iter(weights.iter().map(|weight| weight * unit));
        ClassTree::grow(&case.bins, (&gains * unit).view(), &weights, 4)
    };
    for power in [-600, 600] {
        assert_eq!(grown(2_f64.powi(power)).unwrap(), grown(1.0).unwrap());
    }
    assert_eq!(grown(0.0).unwrap()[0].splits(), 0);
    assert!(grown(-1.0).is_err() && grown(f64::NAN).is_err());
}

#[test]
fn a_cut_with_one_class_on_both_sides_is_dropped() {
    let case = Case::new(1, 0);
    let is_rare = |row: usize| case.features[[row, 0]] > 0.0 && row.is_multiple_of(5);
    let gains = Array2::from_shape_fn((ROWS, 2), |(row, class)| {
        f64::from(is_rare(row) == (class == 0))
    });
    let stump = &ClassTree::grow(&case.bins, gains.view(), &[1.0; ROWS], 1).unwrap()[0];
    assert_eq!((stump.splits(), stump.depth()), (0, 0));
    assert_eq!(stump.classify_binned(&case.bins).unwrap().sum(), ROWS);
}
