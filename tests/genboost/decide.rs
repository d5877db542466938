//! Thresholds, `calibrate`, and the guarantees of `predict`.

use crate::sandbox::*;

const FIT: &str = "fit train.csv --target churned --out model --effort fast";

/// `train.csv`, `held.csv` and `new.csv`, of made-up customers.
fn customers() -> Sandbox {
    let sandbox = Sandbox::new();
    for (seed, name, rows) in [(0, "train", 1500), (1, "held", 1500), (2, "new", 6000)] {
        let table = sandbox
            .ok(&format!("example --rows {rows} --seed {seed}"))
            .stdout;
        sandbox.write(&format!("{name}.csv"), table);
    }
    sandbox
}

fn predict(sandbox: &Sandbox, flags: &str) -> Vec<Vec<String>> {
    cells(&sandbox.ok(&format!("predict model new.csv {flags}")).stdout)
}

fn share(
    rows: &[Vec<String>],
    of: impl Fn(&[String]) -> bool,
    is: impl Fn(&[String]) -> bool,
) -> f64 {
    let rows = rows[1..].iter().filter(|row| of(row));
    rows.clone().filter(|row| is(row)).count() as f64 / rows.count() as f64
}

#[test]
fn a_stored_threshold_governs_every_command_and_a_given_one_overrides_it() {
    let sandbox = customers();
    let threshold = sandbox.json(&format!("{FIT} --min-recall 0.85"))["threshold"]["value"]
        .as_f64()
        .unwrap();
    let follows = |flags: &str, threshold: f64| {
        let rows = predict(&sandbox, &format!("--proba --keep churned {flags}"));
        assert_eq!(
            share(
                &rows,
                |_| true,
                |row| (row[1] == "yes") == (row[3].parse::<f64>().unwrap() >= threshold)
            ),
            1.0
        );
        let (recall, figures) = (
            share(&rows, |row| row[0] == "yes", |row| row[1] == "yes"),
            sandbox.json(&format!("evaluate model new.csv {flags}")),
        );
        assert_eq!(figures["classes"][1]["recall"], recall);
        assert_eq!(
            figures["errors"],
            sandbox.json(&format!("certify model new.csv {flags}"))["errors"]
        );
        recall
    };
    assert!((follows("", threshold) - 0.85).abs() < 0.07);
    assert!(follows("--threshold 0.7", 0.7) < 0.6);
    assert_has(&sandbox.ok("inspect model").stdout, &["recall of 85%"]);

    let chosen = sandbox.json("calibrate model held.csv --costs 1,9")["threshold"]["value"]
        .as_f64()
        .unwrap();
    assert!((0.04..0.2).contains(&chosen), "{chosen}");
    follows("", chosen);
    sandbox.refuses("certify model held.csv", &["chose the model's threshold"]);
    let rows = predict(&sandbox, "--coverage 0.6");
    assert!(rows[1..].iter().all(|row| row[1].contains(&row[0])));
    (sandbox.ok("evaluate model new.csv --positive no")).warns_once(&["stays with \"yes\""]);

    // The file of rows has moved on, and no longer knows which ones chose the earlier threshold.
    let earlier = sandbox.read("model");
    sandbox.ok("calibrate model new.csv --min-precision 0.6");
    sandbox.write("model", earlier);
    (sandbox.ok("certify model held.csv")).warns_once(&["could not check"]);
    sandbox
        .ok(&format!("{FIT} --resume"))
        .warns_once(&["no threshold"]);
}

#[test]
fn the_class_of_interest_is_named_and_stored() {
    let sandbox = customers();
    sandbox.ok(FIT);
    let baseline = |flags: &str| {
        sandbox.json(&format!("evaluate model new.csv {flags}"))["average_precision"]["baseline"]
            .as_f64()
            .unwrap()
    };
    let (of_yes, of_no) = (baseline(""), baseline("--positive NO"));
    assert!(of_yes < 0.3 && (of_yes + of_no - 1.0).abs() < 1e-12);
    sandbox.ok(&format!("{FIT} --positive no"));
    assert_eq!(baseline(""), of_no);
    sandbox.refuses(&format!("{FIT} --positive maybe"), &["no class \"maybe\""]);
    sandbox.refuses(
        &format!("{FIT} --validation 0 --min-recall 0.9"),
        &["holds none out"],
    );
    sandbox.refuses(
        "fit train.csv --target contract --out other --threshold 0.2",
        &["--positive"],
    );
    sandbox.refuses(
        "fit train.csv --target monthly_fee --out other --costs 1,2",
        &["for classes"],
    );
    sandbox.exits(2, &format!("{FIT} --threshold 0.2 --min-recall 0.9"));
    sandbox.exits(2, &format!("{FIT} --costs 1"));
}

#[test]
fn sets_and_abstention_keep_their_promises_or_say_what_they_need() {
    let sandbox = customers();
    sandbox.ok(FIT);
    sandbox.refuses(
        "predict model new.csv --coverage 0.9",
        &["genboost calibrate"],
    );
    let before = sandbox.read("model");
    sandbox.refuses("calibrate model train.csv", &["trained on"]);
    sandbox.refuses(
        "calibrate model held.csv --out model.rows",
        &["also an input"],
    );
    sandbox.ok("calibrate model held.csv --out copy");
    assert_eq!(sandbox.read("model"), before);
    sandbox.refuses("certify copy train.csv", &["trained on"]);
    sandbox.ok("calibrate model held.csv");
    assert_eq!(sandbox.read("model"), sandbox.read("copy"));

    let covers = |row: &[String]| row[2].split('|').any(|class| class == row[0]);
    let rows = predict(&sandbox, "--keep churned --coverage 0.95");
    assert_eq!(rows[0], ["churned", "prediction", "set"]);
    assert!((share(&rows, |_| true, covers) - 0.95).abs() < 0.02);
    let rows = predict(&sandbox, "--keep churned --coverage 0.9 --per-class");
    assert!((share(&rows, |row| row[0] == "yes", covers) - 0.9).abs() < 0.05);

    let rows = predict(&sandbox, "--keep churned --max-error 0.06");
    assert_eq!(
        share(
            &rows,
            |_| true,
            |row| row[1].is_empty() == (row[2] == "true")
        ),
        1.0
    );
    assert!(share(&rows, |row| row[2] == "false", |row| row[0] != row[1]) < 0.06);
    assert!(share(&rows, |_| true, |row| row[2] == "false") > 0.3);

    sandbox.refuses(
        "predict model new.csv --coverage 0.9999",
        &["at least 9999 rows", "were 1500"],
    );
    sandbox.refuses(
        "predict model new.csv --coverage 0.999 --per-class",
        &["at least 999 rows with \"yes\""],
    );
    sandbox.refuses(
        "predict model new.csv --max-error 0.001",
        &["at least 2995 rows"],
    );
    sandbox.refuses(
        "predict model new.csv --max-error 0.002",
        &["the least that can be promised"],
    );
}

#[test]
fn rows_that_chose_the_rounds_do_not_calibrate() {
    let sandbox = customers();
    sandbox.ok(&format!("{FIT} --validation held.csv"));
    sandbox.refuses("calibrate model held.csv", &["trained on"]);
    sandbox.ok("calibrate model held.csv --assume-independent");
    sandbox
        .ok("predict model new.csv --coverage 0.9")
        .warns_once(&["was not confirmed"]);
}

#[test]
fn a_number_gets_an_interval() {
    let sandbox = customers();
    sandbox.ok("fit train.csv --target gigabytes --out model --effort fast");
    sandbox.ok("calibrate model held.csv");
    let rows = predict(&sandbox, "--keep gigabytes --coverage 0.8");
    assert_eq!(rows[0], ["gigabytes", "prediction", "lower", "upper"]);
    let covers = |row: &[String]| {
        [2, 0, 3]
            .map(|cell| row[cell].parse::<f64>().unwrap())
            .is_sorted()
    };
    assert!((share(&rows, |_| true, covers) - 0.8).abs() < 0.035);
    sandbox.refuses("predict model new.csv --max-error 0.1", &["--tolerance"]);
    sandbox.ok("calibrate model held.csv --tolerance 40");
    assert_has(
        &sandbox.ok("predict model new.csv --max-error 0.1").stderr,
        &["miss by more than 40"],
    );
}
