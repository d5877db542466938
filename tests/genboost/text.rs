//! Columns of free text, and files of very many sparse columns.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::*;

fn reviews(rows: usize, seed: u64) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let row = |row: usize| {
        let [a, b, c] = [(); 3].map(|()| rng.gen_range(0..500));
        let (word, kind) = [("Dreadful", "bad"), ("splendid", "good")][row % 2];
        format!(
            "\"item{a} was {word}, unlike the {} item{b} or item{c}\",{kind}\n",
            ["red", "old"][a % 2]
        )
    };
    "review,kind\n".to_owned() + &String::from_iter((0..rows).map(row))
}

#[test]
fn a_column_of_reviews_is_learnt_from_and_not_stored() {
    let sandbox = Sandbox::with(&reviews(300, 1));
    sandbox.write("test.csv", reviews(200, 2));
    assert_has(&sandbox.ok(FIT).stderr, &["1 text"]);
    assert!(sandbox.accuracy("test.csv") > 0.97);
    assert!(!sandbox.holds("model", "splendid") && !sandbox.holds("model", "unlike"));
    let rows = sandbox.predict("review\nSPLENDID!\nquite dreadfull\n");
    assert_eq!([&rows[1][0], &rows[2][0]], ["good", "bad"]);
}

#[test]
fn a_sparse_file_fits_in_far_less_memory_than_its_cells_would_take() {
    let file = |rows: usize, seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let row = |row: usize| {
            let mut columns = BTreeSet::from_iter((0..10).map(|_| rng.gen_range(1..=50_000)));
            columns.extend(
                (0..4)
                    .map(|_| 2 * rng.gen_range(1..150) + row % 2)
                    .chain([1, 50_000]),
            );
            let values = columns.iter().map(|column| format!(" {column}:1"));
            format!("{}{}\n", row % 2, String::from_iter(values))
        };
        String::from_iter((0..rows).map(row))
    };
    let sandbox = Sandbox::new();
    // As numbers of four bytes, the cells would take 1.2 GB.
    sandbox.write("train.svm", file(6000, 1));
    sandbox.write("test.svm", file(500, 2));
    let ran = sandbox.ok("fit train.svm --target label --out model --effort fast --memory 200MB");
    assert_has(&ran.stderr, &["sparse"]);
    assert!(sandbox.accuracy("test.svm") > 0.97);
}
