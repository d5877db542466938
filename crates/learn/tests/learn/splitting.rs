//! Samples and folds.

use genboost_learn::split::{folds, order, sample};

/// Strata of 600, 300, 97, 2 and 1 rows.
fn strata() -> Vec<usize> {
    let sizes = [(7, 600), (0, 300), (usize::MAX, 97), (3, 2), (4, 1)];
    let sorted = sizes.map(|(stratum, size)| vec![stratum; size]).concat();
    (0..1000).map(|row| sorted[row * 37 % 1000]).collect()
}

#[track_caller]
fn assert_stratified(rows: &[usize], strata: &[usize]) {
    for stratum in [7, 0, usize::MAX] {
        let size = strata.iter().filter(|&&other| other == stratum).count();
        let found = rows.iter().filter(|&&row| strata[row] == stratum).count();
        let expected = (size * rows.len()) as f64 / 1000.0;
        assert!((found as f64 - expected).abs() < 3.0, "{found}, {expected}");
    }
}

#[test]
fn samples_are_stratified_and_nested() {
    let (strata, mut smaller) = (strata(), Vec::new());
    for rows in [0, 5, 50, 333, 1000, 2000] {
        let larger = sample(&strata, rows, 1);
        assert_eq!(larger.len(), rows.min(1000));
        assert!(larger.is_sorted_by(|a, b| a < b));
        assert!(smaller.iter().all(|row| larger.contains(row)));
        assert_stratified(&larger, &strata);
        smaller = larger;
    }
    let mut first = Vec::from_iter(sample(&strata, 5, 1).into_iter().map(|row| strata[row]));
    first.sort_unstable();
    assert_eq!(first, [0, 3, 4, 7, usize::MAX]);
    assert_ne!(order(&strata, 1), order(&strata, 2));
}

#[test]
fn folds_hold_out_different_rows_and_train_on_every_stratum() {
    let strata = strata();
    for (count, share, held) in [
        (1, 0.2, 200),
        (1, 0.999, 995),
        (2, 0.04, 80),
        (6, 1.0 / 6.0, 999),
    ] {
        let (folds, mut all) = (folds(&strata, count, share, 1), Vec::<usize>::new());
        assert_eq!(folds.len(), count);
        for fold in folds {
            assert!(fold.held_out.len().abs_diff(held / count) <= 1);
            assert_stratified(&fold.held_out, &strata);
            let others = (0..1000).filter(|row| !fold.held_out.contains(row));
            assert!(fold.held_out.is_sorted() && others.eq(fold.train.iter().copied()));
            let is_trained = |stratum| fold.train.iter().any(|&row| strata[row] == stratum);
            assert!(strata.iter().copied().all(is_trained));
            all.extend(fold.held_out);
        }
        all.sort_unstable();
        assert!(all.len() == held && all.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn no_fold_holds_out_nothing() {
    for (strata, count, share, expected) in [
        (&[][..], 3, 0.3, 0),
        (&[0, 1, 2], 3, 0.3, 0),
        (&[0, 0, 1], usize::MAX, 0.3, 2),
        (&[0; 9], 0, 0.3, 0),
        (&[0; 9], 1, 0.01, 0),
        (&[0; 9], 2, f64::NAN, 0),
        (&[0; 9], 2, f64::INFINITY, 2),
    ] {
        assert_eq!(folds(strata, count, share, 0).len(), expected);
    }
}
