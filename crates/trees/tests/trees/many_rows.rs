//! Tables that are large enough to be shared among threads, and to be scored in blocks.

use genboost_trees::{Bins, Derivatives, Ensemble, Grower, Packed, Threads, Tree};
use ndarray::{Array2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Case, of_depth};

const COLUMNS: usize = 22;

/// Every other column is mostly zeros. None has more values than bins.
fn case(rows: usize, outputs: usize) -> Case {
    let mut rng = ChaCha8Rng::seed_from_u64(outputs as u64);
    let features = Array2::from_shape_fn((rows, COLUMNS), |(_, column)| {
        let is_set = column % 2 == 0 || rng.gen_bool(0.3);
        f32::from(rng.gen_range(-40..40_i8) * i8::from(is_set))
    });
    let mut draw = |low| Array2::from_shape_fn((rows, outputs), |_| rng.gen_range(low..1.0));
    Case {
        bins: Bins::new(features.view(), 256).unwrap(),
        derivatives: Derivatives {
            slopes: draw(-1.0),
            curvatures: draw(0.1),
        },
        features,
    }
}

fn grow(case: &Case, grower: &Grower) -> Tree {
    case.grow(grower, &Vec::from_iter(0..case.bins.rows()))
}

#[test]
fn a_step_is_found_in_any_column() {
    let mut case = case(20_000, 1);
    case.derivatives.curvatures.fill(1.0);
    for (column, cut) in (0..COLUMNS).zip([-7.5, -7.5, 11.5, 11.5].into_iter().cycle()) {
        let steps = (case.features.column(column)).mapv(|value| (value - cut).signum());
        case.derivatives.slopes = -steps.clone().insert_axis(Axis(1));
        let stump = grow(&case, &of_depth(1));
        let found = stump.predict(case.features.view()).unwrap();
        let gaps = (&found.column(0) - steps).abs();
        assert!(gaps.iter().all(|&gap| gap < 1e-3), "{column}");
    }
}

#[test]
fn the_indicator_that_decides_is_found_among_any_number_of_rows() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    // Bit by bit, by patterns, and so rare that they are listed.
    for (rows, columns, chance) in [(100, 75, 0.2), (3000, 75, 0.2), (3000, 200, 0.01)] {
        let features = Array2::from_shape_fn((rows, columns), |(_, column)| {
            f32::from(rng.gen_bool(chance) == (column % 3 == 0))
        });
        let bins = Bins::new(features.view(), 256).unwrap();
        for (column, values) in features.columns().into_iter().enumerate() {
            let derivatives = Derivatives {
                slopes: (0.5 - &values).insert_axis(Axis(1)),
                curvatures: Array2::ones((rows, 1)),
            };
            let mut all = Vec::from_iter(0..rows as u32);
            let stump = of_depth(1).grow(&bins, &derivatives, &mut all, 0).unwrap();
            assert_eq!(Packed::new(&[stump]).links[0] >> 32, column as u64);
        }
    }
}

#[test]
fn threads_change_no_tree_and_its_leaves_fit_their_rows() {
    for outputs in [1, 3] {
        let fit = |threads| {
            Threads::new(threads).run(|| {
                let case = case(30_001, outputs);
                let grower = Grower {
                    column_share: 0.5,
                    cuts_tried: 5,
                    ridge: 1e-6,
                    ..of_depth(13)
                };
                let (tree, mut sums) = (grow(&case, &grower), vec![0.0; 30_001 * outputs]);
                tree.add_binned_to(&case.bins, &mut sums).unwrap();
                (tree, sums, case)
            })
        };
        let ((tree, sums, case), shared) = (fit(1), fit(3));
        assert!(tree == shared.0 && sums == shared.1);
        let values = tree.predict(case.features.view()).unwrap();
        assert!(tree.splits() > 256 && values.iter().eq(&sums));

        // After Newton's step, what is left of the slopes has no part along the leaves' values.
        let Derivatives { slopes, curvatures } = case.derivatives;
        let left = (&slopes + &values * curvatures) * &values;
        assert!(left.sum().abs() < 1e-4 * (slopes * values).sum().abs());
        assert_eq!(tree.depth(), 13);
    }
}

#[test]
fn an_ensemble_adds_what_its_trees_do_to_the_last_bit() {
    for outputs in [1, 3, 7, 20] {
        let mut case = case(3000, outputs);
        let mut trees = Vec::from([1, 2, 4, 14, 7, 3].map(|depth| grow(&case, &of_depth(depth))));
        trees.push(case.grow(&Grower::default(), &[0]));
        let ensemble = Ensemble::new(&trees).unwrap();
        case.features.row_mut(0).fill(f32::NAN);
        // Some of these lie on a cut.
        case.features
            .slice_mut(s![..;3, ..])
            .mapv_inplace(|x| x + 0.5);
        let many = [&trees[..]; 3].concat();
        for rows in [0, 1, 7, 8] {
            let features = case.features.slice(s![..rows, ..]);
            let [mut expected, mut sums] = [(); 2].map(|()| vec![0.25; rows * outputs]);
            (many.iter()).for_each(|tree| tree.add_to(features, &mut expected).unwrap());
            Tree::add_all_to(&many, features, &mut sums).unwrap();
            assert!(sums == expected, "{rows} rows of {outputs} outputs");
        }
        for rows in [0, 1, 511, 1300] {
            let features = case.features.slice(s![..rows, ..]);
            let [mut expected, mut sums] = [(); 2].map(|()| vec![0.25; rows * outputs]);
            (trees.iter()).for_each(|tree| tree.add_to(features, &mut expected).unwrap());
            ensemble.add_to(features, &mut sums).unwrap();
            assert!(sums == expected, "{rows} rows of {outputs} outputs");
        }
        assert!(ensemble.add_to(case.features.view(), &mut [0.0]).is_err());
        assert!(
            ensemble
                .add_to(case.features.slice(s![..0, 1..]), &mut [])
                .is_err()
        );
    }
}

#[test]
fn trees_that_differ_in_shape_or_share_nodes_make_no_ensemble() {
    let [one, three] = [1, 3].map(|outputs| grow(&case(100, outputs), &of_depth(2)));
    assert!(Ensemble::new(&[]).is_none() && Ensemble::new(&[one, three]).is_none());

    // Both nodes of a level lead to the same two, so there are 2^40 paths.
    let links = (0..79_u64).map(|node| node.div_ceil(2) * 2 + 1);
    let packed = Packed {
        sizes: vec![81],
        links: links.chain([0, 0]).collect(),
        cuts: vec![0.0; 79],
        leaves: vec![0.0; 2],
    };
    assert!(Ensemble::new(&packed.unpack(1, 1).unwrap()).is_none());
}
