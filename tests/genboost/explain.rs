//! `predict --explain` and `--keep`.

use serde_json::Value;

use crate::sandbox::*;

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

#[test]
fn reasons_quote_the_users_cells_and_add_up_to_the_score() {
    let sandbox = Sandbox::fitted();
    sandbox.write(
        "new.csv",
        "Soil;noise;girth;height\nSAND;1,50;2,0;3,0\nclay;1,50;0,50;9,50\n",
    );
    let rows = cells(
        &sandbox
            .ok("predict model new.csv --explain 2 --proba")
            .stdout,
    );
    assert_eq!(
        rows[0][4..].join(","),
        "score_of,score,base,reason_1,value_1,contribution_1,reason_2,value_2,contribution_2,others"
    );
    assert_eq!(
        (&rows[1][4], &rows[1][7..9]),
        (&"fir".to_owned(), &["soil", "SAND"].map(String::from)[..])
    );
    assert!(
        rows[2][7..].iter().all(|cell| cell != "noise")
            && rows[2].iter().any(|cell| cell == "9,50" || cell == "0,50")
    );
    for row in &rows[1..] {
        let parts = [6, 9, 12, 13].map(|cell| number(&row[cell]));
        assert!((parts.iter().sum::<f64>() - number(&row[5])).abs() < 1e-9);
        let likeliest = row[1..4]
            .iter()
            .map(|cell| number(cell))
            .fold(0.0, f64::max);
        assert!((1.0 / (1.0 + (-number(&row[5])).exp()) - likeliest).abs() < 1e-5);
    }
    let lines = sandbox
        .ok("predict model new.csv --explain 99 --json")
        .stdout;
    let first: Value = serde_json::from_str(lines.lines().next().unwrap()).unwrap();
    assert_eq!(
        (first["reasons"].as_array().unwrap().len(), &first["others"]),
        (4, &0.0.into())
    );
}

#[test]
fn kept_columns_stay_text_in_every_chunk() {
    let sandbox = Sandbox::fitted();
    let ids = [
        "007",
        "1e5",
        "12345678901234567890",
        "=A1",
        "a,\"b\"",
        "",
        "NA",
        "3.10",
    ];
    sandbox.write(
        "new.csv",
        edit(&plants(9000, 2), |number, row| {
            row.extend(
                if number == 0 {
                    ["id", "prediction"]
                } else {
                    [ids[number % 8], "x"]
                }
                .map(String::from),
            );
        }),
    );
    let rows = cells(
        &sandbox
            .ok("predict model new.csv --keep id,prediction --verbatim")
            .stdout,
    );
    assert_eq!(rows[0], ["id", "kept_prediction", "prediction"]);
    assert!((1..=9000).all(|number| rows[number][0] == ids[number % 8]));
    assert_eq!(
        cells(&sandbox.ok("predict model new.csv --keep id").stdout)[3][0],
        "'=A1"
    );
    assert!(
        sandbox
            .ok("predict model new.csv --keep id --json")
            .stdout
            .starts_with(r#"{"kept":{"id":"1e5"},"prediction":"#)
    );
    sandbox.refuses(
        "predict model new.csv --keep serial",
        &["no column \"serial\""],
    );
}

#[test]
fn text_dates_and_codes_are_explained() {
    let table = |seed| {
        edit(&plants(400, seed), |number, row| {
            let extra = match number {
                0 => ["note", "day", "code"].map(String::from),
                _ => [
                    format!("number {number} looks like {} to me", row[4]),
                    format!("2024-03-{:02}", 1 + number % 28),
                    ["017", "17", "18"][number % 3].to_owned(),
                ],
            };
            row.drain(..3);
            row.extend(extra);
        })
    };
    let sandbox = Sandbox::with(&table(1));
    sandbox.write("new.csv", table(2));
    sandbox.ok(FIT);
    let rows = cells(&sandbox.ok("predict model new.csv --explain 1").stdout);
    assert_eq!(rows[1][4], "note");
    assert!(rows[1][5].starts_with("number 1 looks like"));
}

#[test]
fn a_model_of_format_1_is_explained_and_calibrated() {
    for name in ["table", "levels"] {
        let sandbox = Sandbox::new();
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/genboost/b71d0f7");
        for (from, to) in [("safetensors", "model"), ("csv", "new.csv")] {
            sandbox.write(
                to,
                std::fs::read(format!("{folder}/{name}.{from}")).unwrap(),
            );
        }
        let before = sandbox.ok("predict model new.csv --proba").stdout;
        for row in &cells(&sandbox.ok("predict model new.csv --explain 1").stdout)[1..] {
            assert!(
                (number(&row[3]) + number(&row[6]) + number(&row[7]) - number(&row[2])).abs()
                    < 1e-9
            );
        }
        sandbox.refuses("calibrate model new.csv", &["trained on"]);
        sandbox.ok("calibrate model new.csv --assume-independent");
        assert_eq!(sandbox.ok("predict model new.csv --proba").stdout, before);
        sandbox.refuses("certify model new.csv", &["trained on"]);
    }
}
