//! Files that commit b71d0f7 wrote, with its predictions. Never write them again.
//!
//! `table.csv` has what that commit read in its own way: an index with repeats, offsets, padded
//! codes, clock times, rare levels and labels `NA`. The images have transparency and 16 bits.
//! `levels.csv` has a column with class shares. The files named `array` come from its library.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::*;

fn with_fixtures() -> Sandbox {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            match entry.path().is_dir() {
                true => copy(&entry.path(), &to.join(entry.file_name())),
                false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
            }
        }
    }
    let sandbox = Sandbox::new();
    copy(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/genboost/b71d0f7"),
        &sandbox.path(""),
    );
    sandbox
}

/// `predict ARGUMENTS` gives `NAME-predictions.csv`, but in the `changed` rows.
#[track_caller]
fn assert_predicts(sandbox: &Sandbox, arguments: &str, name: &str, changed: &[usize]) {
    let expected =
        cells(&String::from_utf8(sandbox.read(&format!("{name}-predictions.csv"))).unwrap());
    let got = cells(
        &sandbox
            .ok(&format!("predict {arguments} --proba --engine cpu"))
            .stdout,
    );
    assert!(got[0] == expected[0] && got.len() >= expected.len());
    let first = usize::from(got[0][0] == "file");
    // There a row had the class shares of one fold, and now has the mean of five.
    let tolerance = if name == "levels" { 0.05 } else { 1e-4 };
    for row in (1..expected.len()).filter(|row| !changed.contains(row)) {
        let (got, expected) = (&got[row][first..], &expected[row][first..]);
        let mut gaps = probabilities(got)
            .zip(probabilities(expected))
            .map(|(a, b)| (a - b).abs());
        assert!(
            got[0] == expected[0] && gaps.all(|gap| gap < tolerance),
            "{got:?} against {expected:?}"
        );
    }
}

const RARE_SOILS: [usize; 3] = [4, 8, 10];
const RARE_SHOPS: [usize; 3] = [1, 2, 3];

#[test]
fn its_models_predict_as_before_and_know_their_rows() {
    let sandbox = with_fixtures();
    for (name, file) in [
        ("table", "table.csv"),
        ("levels", "levels.csv"),
        ("images", "images"),
    ] {
        let arguments = format!("{name}.safetensors {file}");
        // The first shop has one row, so its own fold had no shares at all.
        let changed = Vec::from_iter((name == "levels").then_some(1));
        assert_predicts(&sandbox, &arguments, name, &changed);
        let figures = sandbox.json(&format!("evaluate {arguments} --engine cpu"));
        assert_eq!(figures["training_rows"], figures["rows"]);
        sandbox
            .ok(&format!("inspect {name}.safetensors"))
            .warns_once(&["genboost strip"]);
    }
    assert_predicts(&sandbox, "array.safetensors array.csv", "array", &[]);
}

/// Resumes from `NAME.checkpoint`.
fn resume(sandbox: &Sandbox, name: &str, arguments: &str) -> Value {
    sandbox.write(
        "model.checkpoint",
        sandbox.read(&format!("{name}.checkpoint")),
    );
    sandbox.json(&format!(
        "fit {arguments} --out model --resume --threads 1 --engine cpu"
    ))
}

#[test]
fn its_checkpoints_of_the_papers_recipe_end_as_they_would_have() {
    let sandbox = with_fixtures();
    resume(&sandbox, "images", "images --image-size 8");
    assert_predicts(&sandbox, "model images", "images-checkpoint", &[]);
    resume(
        &sandbox,
        "array",
        "array.csv --target label --validation 0.25 --rounds 2",
    );
    assert_predicts(&sandbox, "model array.csv", "array-checkpoint", &[]);
    resume(&sandbox, "table", "table.csv --target kind --validation 0");
    assert_predicts(&sandbox, "model table.csv", "checkpoint", &RARE_SOILS);
    assert!(!sandbox.holds("model", "-seen-"));
}

#[test]
fn its_models_of_the_papers_recipe_take_more_rounds_again_and_again() {
    let sandbox = with_fixtures();
    let before = sandbox.json("inspect levels.safetensors")["curve"].clone();
    for rounds in [3, 4] {
        let fit = sandbox.json(&format!(
            "fit levels.csv --target kind --out levels.safetensors --resume --rounds {rounds}"
        ));
        let curve = fit["curve"].as_array().unwrap();
        assert_eq!((curve.len(), &curve[1]), (rounds, &before[1]));
        assert!(!sandbox.holds("levels.safetensors", "-seen-"));
    }
}

#[test]
fn its_tuned_checkpoint_opens_as_the_model_so_far() {
    let sandbox = with_fixtures();
    let fit = resume(
        &sandbox,
        "tuned",
        "levels.csv --target kind --validation 0.25",
    );
    assert_eq!(fit["cut_short"], true);
    assert_has(&fit["warnings"].to_string(), &["the model so far"]);
    // The checkpoint holds the scores that each family had on its held-out rows.
    let network = fit["families"]
        .as_array()
        .unwrap()
        .iter()
        .find(|family| family["name"] == "network");
    assert_eq!(network.unwrap()["validation"]["accuracy"], 104.0 / 105.0);
    assert!(fit["families"].as_array().unwrap().len() >= 3);
    assert!(sandbox.accuracy("levels.csv") > 0.97 && !sandbox.holds("model", "-seen-"));
    sandbox.refuses("certify model levels.csv", &["trained on"]);

    let fit =
        "fit images --image-size 8 --validation 0 --out images.safetensors --resume --rounds 3";
    sandbox.ok(fit).warns_once(&["stays as it was"]);
    assert_predicts(&sandbox, "images.safetensors images", "images", &[]);
}

#[test]
fn its_checkpoint_refuses_another_fit() {
    let sandbox = with_fixtures();
    sandbox.write("model.checkpoint", sandbox.read("tuned.checkpoint"));
    let rows = String::from_utf8(sandbox.read("levels.csv")).unwrap();
    sandbox.write("other.csv", rows.replacen("1.1,", "1.2,", 1));
    for (arguments, cause) in [
        ("other.csv --validation 0.25", "other rows"),
        ("levels.csv --validation 0.25 --seed 1", "other options"),
        ("levels.csv", "another validation"),
    ] {
        sandbox.refuses(
            &format!("fit {arguments} --target kind --out model --resume"),
            &[cause],
        );
    }
}

#[test]
fn strip_takes_out_the_hashes_and_the_rare_levels() {
    let sandbox = with_fixtures();
    let shops = cells(&String::from_utf8(sandbox.read("levels.csv")).unwrap());
    let is_rare = |row: &usize| {
        shops
            .iter()
            .filter(|other| other[1] == shops[*row][1])
            .count()
            < 6
    };
    // A level's count in the model is of the rows that were not held out.
    let doubtful_shops = [
        &RARE_SHOPS[..],
        &Vec::from_iter((1..shops.len()).filter(is_rare)),
    ]
    .concat();
    for (name, file, changed) in [
        ("table", "table.csv", &RARE_SOILS[..]),
        ("levels", "", &doubtful_shops),
    ] {
        let old = format!("{name}.safetensors");
        assert!(sandbox.holds(&old, "-seen-") && sandbox.holds(&old, "fingerprints"));
        let ran = sandbox.ok(&format!("strip {old} {file} --out model"));
        assert_eq!(
            ran.warnings(&[]) + sandbox.ok("inspect model").warnings(&[]),
            0
        );
        assert!(!sandbox.holds("model", "-seen-") && !sandbox.holds("model", "fingerprints"));
        assert_predicts(&sandbox, &format!("model {name}.csv"), name, changed);
        sandbox.refuses(&format!("certify model {name}.csv"), &["trained on"]);
    }
    sandbox
        .ok("strip table.safetensors --out model")
        .warns_once(&["\"soil\"", "training file"]);
    sandbox.write(
        "some.csv",
        edit(
            &String::from_utf8(sandbox.read("table.csv")).unwrap(),
            |number, row| row.retain(|_| number < 50),
        ),
    );
    sandbox.refuses(
        "strip table.safetensors some.csv --out model",
        &["not the rows"],
    );
    sandbox.refuses("strip model --out model", &["also an input"]);
}
