use genboost_trees::{Bins, Derivatives, Grower, Packed, Tree};
use ndarray::Array2;

use crate::support::{Case, all_rows, of_depth};

fn trees(case: &Case) -> [Tree; 3] {
    let lone_leaf = case.grow(&Grower::default(), &[0]);
    let [stump, deep] = [1, 7].map(|depth| case.grow(&of_depth(depth), &all_rows()));
    [stump, lone_leaf, deep]
}

#[test]
fn unpacked_trees_are_those_that_were_packed() {
    let case = Case::new(3, 0);
    let (trees, rows) = (trees(&case), case.features.view());
    let packed = Packed::new(&trees);
    let unpacked = packed.unpack(5, 3).unwrap();
    assert_eq!(Packed::new(&unpacked), packed);
    for (before, after) in trees.iter().zip(unpacked) {
        assert_eq!(before.predict(rows).unwrap(), after.predict(rows).unwrap());
        assert_eq!(before.depth(), after.depth());
    }
}

#[test]
fn a_tree_of_any_depth_can_be_unpacked() {
    // Each column sets one row apart, so each cut takes off one row.
    let derivatives = Derivatives {
        slopes: Array2::from_shape_fn((200, 1), |(row, _)| [1.0, -1.0][row % 2]),
        curvatures: Array2::ones((200, 1)),
    };
    let bins = Bins::new(Array2::eye(200).view(), 2).unwrap();
    let grower = Grower {
        ridge: 0.01,
        ..of_depth(80)
    };
    let tree = grower.grow(&bins, &derivatives, &mut Vec::from_iter(0..200), 0);
    let unpacked = Packed::new(&[tree.unwrap()]).unpack(200, 1).unwrap();
    assert_eq!(unpacked[0].depth(), 80);
}

#[test]
fn damaged_packs_are_refused() {
    let sound = Packed::new(&trees(&Case::new(3, 0)));
    let damages: [fn(&mut Packed); 14] = [
        |packed| packed.links[0] = 5 << 32 | 1,
        |packed| packed.links[0] = 2,
        |packed| packed.links[0] = u32::MAX.into(),
        |packed| packed.links[0] = 1 << 32,
        |packed| packed.links[0] = 0,
        |packed| packed.sizes[0] = 0,
        |packed| packed.sizes[0] = u32::MAX.into(),
        |packed| packed.sizes[0] = u64::MAX,
        |packed| packed.sizes.truncate(2),
        |packed| packed.cuts[0] = f32::NAN,
        |packed| packed.cuts.truncate(1),
        |packed| packed.leaves[0] = f32::INFINITY,
        |packed| packed.leaves.truncate(7),
        |packed| packed.leaves.push(0.0),
    ];
    for (number, damage) in damages.into_iter().enumerate() {
        let mut packed = sound.clone();
        damage(&mut packed);
        assert!(packed.unpack(5, 3).is_none(), "{number}");
    }
    for (features, outputs) in [(0, 3), (1, 3), (5, 0), (5, 2), (5, usize::MAX)] {
        assert!(sound.unpack(features, outputs).is_none());
    }
}
