//! `cv`, and its out-of-fold predictions.

use crate::design::visits;
use crate::sandbox::*;

const CV: &str = "cv train.csv --effort fast --folds 3 --out folds.csv";

fn written(sandbox: &Sandbox) -> Vec<Vec<String>> {
    cells(&String::from_utf8(sandbox.read("folds.csv")).unwrap())
}

#[test]
fn the_figures_follow_from_the_predictions_which_keep_the_rows_order() {
    let table = edit(&visits(0..120), |number, row| {
        if number == 7 {
            row[5].clear();
        }
    });
    let sandbox = Sandbox::with(&table);
    let figures = sandbox.json(&format!(
        "{CV} --target y --group customer_id --keep customer_id,y"
    ));
    let rows = written(&sandbox);
    assert_eq!(
        rows[0],
        ["customer_id", "y", "fold", "prediction", "left", "stayed"]
    );
    assert_eq!(
        (rows.len(), &rows[7][..]),
        (601, &["00001", "", "", "", "", ""].map(String::from)[..])
    );
    for (fold, accuracy) in (1..).zip(figures["measures"][0]["folds"].as_array().unwrap()) {
        let own = rows.iter().filter(|row| row[2] == fold.to_string());
        let right = own.clone().filter(|row| row[1] == row[3]).count();
        assert_eq!(*accuracy, right as f64 / own.count() as f64);
    }
    assert!(
        rows[11..]
            .chunks(5)
            .all(|visits| visits.iter().all(|row| row[2] == visits[0][2]))
    );
    assert_has(
        &sandbox.ok(&format!("{CV} --target y")).stdout,
        &["Deviation", "ROC AUC", "3 folds"],
    );
}

#[test]
fn numbers_are_cross_validated_and_bad_flags_are_refused() {
    let sandbox = Sandbox::with(&plants(150, 1));
    let figures = sandbox.json(&format!("{CV} --target height"));
    assert_eq!(figures["measures"][0]["measure"], "rmse");
    assert!(
        written(&sandbox)[1..]
            .iter()
            .all(|row| (0.0..10.0).contains(&row[1].parse::<f64>().unwrap()))
    );
    sandbox.refuses(
        "cv train.csv --target kind --out train.csv",
        &["also an input"],
    );
    sandbox.refuses(
        "cv train.csv --target kind --group soil",
        &["only 3 of the 5 folds", "--folds"],
    );
    sandbox.refuses(
        "cv train.csv --target kind --validation folds.csv",
        &["cannot be a file"],
    );
    sandbox.refuses(
        &format!("{CV} --target kind --keep nothing"),
        &["no column \"nothing\""],
    );
    sandbox.exits(2, "cv train.csv --target kind --folds 1");
}

#[test]
fn thresholds_are_shown_and_a_class_too_rare_for_the_folds_is_warned_of() {
    let sandbox = Sandbox::with(&visits(0..100));
    assert_has(
        &sandbox
            .ok(&format!("{CV} --target y --min-recall 0.9"))
            .stdout,
        &["Their recall"],
    );
    sandbox.write(
        "train.csv",
        visits(0..100)
            .replace("left", "stayed")
            .replacen("stayed", "left", 2),
    );
    let ran = sandbox.ok(&format!("{CV} --target y"));
    ran.warns_once(&["1 of the 3 folds hold out no row of some class"]);
    ran.warns_once(&["does not clearly beat"]);
}
