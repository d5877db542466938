use genboost_trees::{Bins, BinsBuilder, Derivatives, Error, Grower};
use ndarray::{Array2, array, s};

use crate::support::{Case, ROWS, all_rows, of_depth};

/// The summed slope, and the summed curvature with a ridge of 2.
fn sums(case: &Case, rows: &[usize], output: usize) -> (f64, f64) {
    let sum = |of: &Array2<f32>| -> f64 { rows.iter().map(|&r| f64::from(of[[r, output]])).sum() };
    let Derivatives { slopes, curvatures } = &case.derivatives;
    (sum(slopes), sum(curvatures) + 2.0)
}

#[test]
fn splits_are_those_of_brute_force_and_leaves_take_newtons_step() {
    // Every size of histogram, and rows that are left out or stand twice.
    for (seed, outputs) in (0..).zip([1, 3, 8, 20, 40].repeat(4)) {
        let (case, depth) = (Case::new(outputs, seed), 1 + seed as usize % 3);
        let rows = Vec::from_iter((20..ROWS).chain(40..60));
        let grower = Grower {
            step: 0.5,
            ridge: 2.0,
            split_outputs: usize::MAX,
            ..of_depth(depth)
        };
        let tree = case.grow(&grower, &rows);
        let found = tree.predict(case.features.view()).unwrap();

        let worth = |rows: &[usize]| {
            let sums = (0..outputs).map(|output| sums(&case, rows, output));
            sums.map(|(slope, curvature)| slope * slope / curvature)
                .sum()
        };
        let leaves = case.leaves(rows, depth, &worth);
        assert_eq!((tree.splits() + 1, tree.depth()), (leaves.len(), depth));
        for (leaf, output) in (leaves.iter()).flat_map(|leaf| (0..outputs).map(move |k| (leaf, k)))
        {
            let (slope, curvature) = sums(&case, leaf, output);
            let gap = |&row: &usize| f64::from(found[[row, output]]) + 0.5 * slope / curvature;
            assert!(leaf.iter().all(|row| gap(row).abs() < 1e-5), "{seed}");
        }
    }
}

#[test]
fn the_growers_limits_hold() {
    let case = Case::new(12, 0);
    let grown = |change: fn(&mut Grower)| {
        let mut grower = Grower::default();
        change(&mut grower);
        case.grow(&grower, &all_rows())
    };
    assert_eq!(grown(|g| g.least_rows_to_split = ROWS + 1).splits(), 0);
    assert_eq!(grown(|g| g.least_rows_to_split = ROWS).splits(), 1);
    let clipped = grown(|g| g.largest_value = 0.1).predict(case.features.view());
    assert_eq!(clipped.unwrap().fold(0.0, |top, v| v.abs().max(top)), 0.1);
    let random = || grown(|g| (g.column_share, g.cuts_tried, g.split_outputs) = (0.3, 2, 1));
    assert_eq!(random(), random());
    assert_ne!(random(), grown(|_| ()));
}

#[test]
fn binned_and_raw_rows_reach_the_same_leaves() {
    let mut case = Case::new(3, 0);
    // More values than bins, neighbouring numbers, and the largest there are.
    for (row, mut cells) in case.features.outer_iter_mut().enumerate() {
        cells[0] += (row as f32).sin();
        cells[2] = f32::from_bits(1.0_f32.to_bits() + row as u32 % 4);
        cells[3] = [f32::MIN, -0.0, 0.0, 1e-45, f32::MAX][row % 5];
    }
    // Most rows have no part in the cuts.
    let mut builder = BinsBuilder::new(ROWS, &all_rows()[..50], 16).unwrap();
    for column in case.features.columns() {
        builder.push(&column.to_vec()).unwrap();
    }
    case.bins = builder.finish();
    let tree = case.grow(&of_depth(9), &all_rows());
    let mut binned = vec![1.0; ROWS * 3];
    tree.add_binned_to(&case.bins, &mut binned).unwrap();
    let raw = tree.predict(case.features.view()).unwrap() + 1.0;
    assert!(tree.splits() > 30 && raw.iter().eq(&binned));

    let other = Bins::new((case.features + 0.3).view(), 16).unwrap();
    assert!(tree.add_binned_to(&other, &mut binned).is_err());
}

#[test]
fn constant_columns_or_no_rows_give_one_leaf() {
    let mut case = Case::new(1, 0);
    let empty = case.grow(&Grower::default(), &[]);
    assert_eq!(empty.predict(case.features.view()).unwrap().sum(), 0.0);

    case.bins = Bins::new(Array2::ones((ROWS, 5)).view(), 256).unwrap();
    let (tree, mut sums) = (case.grow(&Grower::default(), &all_rows()), [0.0; ROWS]);
    tree.add_binned_to(&case.bins, &mut sums).unwrap();
    assert_eq!((tree.splits(), tree.parameters()), (0, 1));
    assert!(sums.iter().all(|&sum| sum == sums[0] && sum != 0.0));
}

#[test]
fn bad_input_is_refused() {
    let refusal = Bins::new(array![[1.0, 2.0], [3.0, 4.0], [5.0, f32::NAN]].view(), 8).unwrap_err();
    assert!(refusal.to_string().contains("row 2, column 1"), "{refusal}");
    let no_rows = Bins::new(Array2::zeros((0, 2)).view(), 8);
    assert!(matches!(no_rows, Err(Error::Empty)));
    assert!(BinsBuilder::new(3, &[3], 8).is_err());
    assert!(BinsBuilder::new(3, &[0], 8).unwrap().push(&[1.0]).is_err());

    type Change = fn(&mut Grower, &mut Derivatives, &mut [u32]);
    let changes: [(Change, _); 9] = [
        (|grower, _, _| grower.depth = 0, "depth"),
        (|grower, _, _| grower.ridge = 0.0, "ridge"),
        (|grower, _, _| grower.cuts_tried = 0, "cuts_tried"),
        (|grower, _, _| grower.column_share = 1.5, "column_share"),
        (|_, _, rows| rows[0] = ROWS as u32, "a row"),
        (|_, d, _| d.slopes.slice_collapse(s![1.., ..]), "rows"),
        (|_, d, _| d.slopes[[1, 1]] = f32::NAN, "derivative"),
        (|_, d, _| d.slopes[[1, 0]] = f32::INFINITY, "derivative"),
        (|_, d, _| d.curvatures.fill(-2.0), "derivative"),
    ];
    for (change, name) in changes {
        let (mut case, mut grower, mut rows) = (Case::new(2, 0), Grower::default(), [0, 1, 2]);
        change(&mut grower, &mut case.derivatives, &mut rows);
        let refusal = grower.grow(&case.bins, &case.derivatives, &mut rows, 0);
        assert!(refusal.unwrap_err().to_string().contains(name), "{name}");
    }

    let case = Case::new(2, 0);
    let tree = case.grow(&Grower::default(), &all_rows());
    assert!(tree.predict(case.features.slice(s![.., 1..])).is_err());
    assert!(tree.add_to(case.features.view(), &mut [0.0]).is_err());
}
