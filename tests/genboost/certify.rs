//! `certify`, and the rows that it must not count.

use crate::sandbox::*;

fn body(table: &str) -> &str {
    table.split_once('\n').unwrap().1
}

#[test]
fn the_bound_is_clopper_pearsons_and_holds_on_more_rows() {
    let sandbox = Sandbox::fitted();
    let certified = sandbox.json("certify model test.csv --delta 0.01");
    let (errors, bound) = (
        &certified["errors"],
        certified["error_bound"].as_f64().unwrap(),
    );
    assert_eq!(errors, &sandbox.json("evaluate model test.csv")["errors"]);
    // At the bound, so few errors have a chance of delta.
    let mut mass = (1.0 - bound).powi(200);
    let mut tail = mass;
    for k in 1..=errors.as_u64().unwrap() {
        mass *= (201 - k) as f64 / k as f64 * bound / (1.0 - bound);
        tail += mass;
    }
    assert!((tail - 0.01).abs() < 1e-6, "{tail}");

    sandbox.write("many.csv", plants(5000, 3));
    assert!(1.0 - sandbox.accuracy("many.csv") < bound);
    assert_has(
        &sandbox.ok("certify model test.csv").stdout,
        &["95%", "200"],
    );
    sandbox.exits(2, "certify model test.csv --delta 1");
}

#[test]
fn training_and_validation_rows_are_refused_in_any_disguise() {
    let sandbox = Sandbox::with(&plants(300, 1));
    sandbox.write("held.csv", plants(100, 2));
    sandbox.ok(&format!("{FIT} --validation held.csv"));
    sandbox.write(
        "reversed.csv",
        edit(&plants(300, 1), |_, row| row.reverse()),
    );
    sandbox.write("few.csv", plants(2, 1));
    sandbox.write("mixed.csv", plants(200, 3) + body(&plants(50, 1)));
    for file in ["train", "held", "reversed", "few", "mixed"] {
        sandbox.refuses(&format!("certify model {file}.csv"), &["trained on"]);
    }
}

#[test]
fn rows_that_match_by_chance_are_left_out() {
    // With whole numbers there are only 3000 different rows.
    let coarse = |table: String| {
        edit(&table, |number, row| {
            let numbers = [0, 1, 3].into_iter().filter(|_| number > 0);
            numbers.for_each(|column| row[column].truncate(1));
        })
    };
    let (train, test) = (coarse(plants(1000, 1)), coarse(plants(500, 2)));
    let seen = body(&test)
        .lines()
        .filter(|row| train.lines().any(|other| other == *row));
    let seen = seen.count();
    let sandbox = Sandbox::with(&train);
    sandbox.write("test.csv", &test);
    sandbox.ok(FIT_PAPER);
    let certified = sandbox.json("certify model test.csv");
    assert!(seen > 100);
    assert_eq!(certified["left_out"], seen);
    assert_eq!(certified["rows"], 500 - seen);
    assert_has(
        &sandbox.ok("certify model test.csv").stdout,
        &[&format!("{seen} rows"), "left out"],
    );
    sandbox.refuses("certify model train.csv", &["trained on"]);
}
