use genboost_data::{Error, Rows};
use ndarray::{Array1, Array2};

/// Rows with the given class sizes, sorted by class. The only feature is the row's index.
fn rows(sizes: &[usize]) -> Rows {
    let labels: Array1<usize> = (sizes.iter().enumerate())
        .flat_map(|(class, &size)| vec![class; size])
        .collect();
    let features = Array2::from_shape_fn((labels.len(), 1), |(row, _)| row as f32);
    Rows::new(features, labels).unwrap()
}

fn ids(rows: &Rows) -> Vec<usize> {
    rows.features().iter().map(|&id| id as usize).collect()
}

fn count(rows: &Rows, class: usize) -> usize {
    rows.labels().iter().filter(|&&c| c == class).count()
}

#[test]
fn a_hold_out_is_a_seeded_stratified_partition() {
    let all = rows(&[700, 250, 50]);
    let (train, held) = all.hold_out(0.2, 1).unwrap();
    assert_eq!([0, 1, 2].map(|class| count(&held, class)), [140, 50, 10]);
    let mut both = [ids(&train), ids(&held)].concat();
    both.sort_unstable();
    assert_eq!(both, ids(&all));
    for (id, &label) in ids(&held).into_iter().zip(held.labels()) {
        assert_eq!(all.labels()[id], label);
    }
    assert_eq!(all.hold_out(0.2, 1).unwrap().1, held);
    assert_ne!(all.hold_out(0.2, 2).unwrap().1, held);
}

#[test]
fn every_class_keeps_a_training_row() {
    for seed in 0..20 {
        let (train, held) = rows(&[9, 1, 2]).hold_out(0.99, seed).unwrap();
        assert_eq!(train.labels().to_vec(), [0, 1, 2]);
        assert_eq!(held.len(), 9);
    }
}

#[test]
fn impossible_requests_are_errors() {
    for fraction in [0.0, 1.0, -0.5, f64::NAN] {
        let result = rows(&[5, 5]).hold_out(fraction, 0);
        assert!(matches!(result, Err(Error::Fraction(_))));
    }
    for sizes in [&[][..], &[1, 1]] {
        let result = rows(sizes).hold_out(0.2, 0);
        assert!(matches!(result, Err(Error::TooFewRows { .. })));
    }
    assert!(Rows::new(Array2::zeros((2, 1)), Array1::zeros(3)).is_err());
}

#[test]
fn samples_are_seeded_stratified_and_nested() {
    let all = rows(&[900, 100]);
    let sample = |rows, seed| all.clone().sample(rows, seed);
    assert_eq!(count(&sample(100, 1), 1), 10);
    let large = ids(&sample(300, 1));
    assert!(ids(&sample(100, 1)).iter().all(|id| large.contains(id)));
    assert_ne!(sample(100, 1), sample(100, 2));
    assert_eq!(sample(5000, 1), all);
    assert!(sample(0, 1).is_empty());
}
