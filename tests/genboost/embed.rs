//! The features of a round, from a shell.

use genboost::{Model, ReadOptions};

use crate::images::draw;
use crate::sandbox::*;

fn numbers(row: &[String]) -> Vec<f32> {
    row.iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn the_head_of_a_round_turns_its_features_into_the_prediction() {
    let sandbox = Sandbox::with(&plants(200, 0));
    sandbox.ok("fit train.csv --target kind --out model --recipe paper --width 6 --rounds 2 --validation 0");
    let rows = cells(&sandbox.ok("embed model train.csv").stdout);
    assert_eq!(
        (rows.len(), rows[0].join(",")),
        (201, "phi_1,phi_2,phi_3,phi_4,phi_5,phi_6".to_owned())
    );

    let model = Model::load(sandbox.path("model")).unwrap();
    let data = model
        .read(sandbox.path("train.csv"), &ReadOptions::default())
        .unwrap();
    let (_, head) = model.fitted().network().unwrap().0.network(2).unwrap();
    let probabilities = model.predict(&data).unwrap().probabilities;
    for (row, expected) in rows[1..].iter().zip(probabilities.outer_iter()) {
        let odds = (head.weight.dot(&ndarray::arr1(&numbers(row))) + &head.bias).exp();
        assert!(
            (&odds / odds.sum() - expected)
                .iter()
                .all(|gap| gap.abs() < 1e-5)
        );
    }

    sandbox.ok("embed model train.csv --round 1 --out first.csv");
    let first = cells(&String::from_utf8(sandbox.read("first.csv")).unwrap());
    assert_eq!(
        numbers(&first[1]),
        model.embed(&data, Some(1)).unwrap().row(0).to_vec()
    );
    assert_ne!(first[1], rows[1]);
    sandbox.refuses(
        "embed model train.csv --round 3",
        &["no round 3", "2 rounds"],
    );
    sandbox.refuses("embed model train.csv --out train.csv", &["also an input"]);
}

#[test]
fn each_image_has_its_path_and_its_features() {
    let sandbox = Sandbox::new();
    draw(&sandbox, "train", 6, 0);
    sandbox.ok("fit train --out model --width 2 --rounds 1 --epochs 1 --image-size 8");
    let rows = cells(&sandbox.ok("embed model train").stdout);
    assert_eq!(rows[0][..2], ["file", "phi_1"]);
    let lines = sandbox.ok("embed model train --json").stdout;
    let first: serde_json::Value = serde_json::from_str(lines.lines().next().unwrap()).unwrap();
    assert_eq!(first["file"], rows[1][0]);
    assert_eq!(
        first["features"].as_array().unwrap().len(),
        rows[0].len() - 1
    );
}

#[test]
fn a_model_without_a_network_says_so() {
    let sandbox = Sandbox::with("x,kind\n1,a\n1,b\n1,a\n1,b\n");
    sandbox.ok("fit train.csv --target kind --out model");
    sandbox.refuses("embed model train.csv", &["no network"]);
}
