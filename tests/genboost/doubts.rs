//! Warnings that a model is no good.

use crate::sandbox::*;

/// Plants whose kind follows from their number alone.
fn relabelled(rows: usize, seed: u64, kind: impl Fn(usize) -> &'static str) -> String {
    edit(&plants(rows, seed), |number, row| {
        if number > 0 {
            row[4] = kind(number).into();
        }
    })
}

#[test]
fn a_good_model_shows_its_baseline_and_no_doubt() {
    let sandbox = Sandbox::fitted();
    let test = plants(200, 2);
    let commonest = ["elm", "fir", "oak"]
        .map(|kind| test.matches(kind).count())
        .into_iter()
        .max();
    let baseline = &sandbox.json("evaluate model test.csv")["baseline"];
    assert_eq!(baseline["accuracy"], commonest.unwrap() as f64 / 200.0);
    for command in [FIT, "evaluate model test.csv"] {
        let ran = sandbox.ok(command);
        assert_has(&ran.stdout, &["Baseline", "commonest class"]);
        assert_eq!(ran.warnings(&[]), 0, "{}", ran.stderr);
    }
}

#[test]
fn a_fit_at_chance_is_called_out() {
    let even = |number: usize| ["elm", "oak"][number % 2];
    let sandbox = Sandbox::with(&relabelled(600, 1, even));
    sandbox.write("test.csv", relabelled(400, 2, even));
    for command in [FIT, FIT_PAPER, "evaluate model test.csv"] {
        let ran = sandbox.ok(command);
        ran.warns_once(&["does not clearly beat", "50.00%"]);
        assert_eq!(ran.warnings(&["gives the target away"]), 0);
    }
}

#[test]
fn a_class_that_is_never_predicted_is_named() {
    let rare = |number: usize| {
        if number.is_multiple_of(33) {
            "yew"
        } else {
            "oak"
        }
    };
    let sandbox = Sandbox::with(&relabelled(1000, 1, rare));
    sandbox.write("test.csv", relabelled(400, 2, rare));
    for command in [FIT, "evaluate model test.csv"] {
        sandbox
            .ok(command)
            .warns_once(&["never predicted", "\"yew\""]);
    }
}

#[test]
fn a_column_that_gives_the_target_away_is_named() {
    let leaks: [fn(&[String]) -> String; 4] = [
        |row| match &*row[4] {
            "elm" => "3.1".to_owned(),
            "fir" => "3.10".to_owned(),
            _ => "3.2".to_owned(),
        },
        |row| format!("sold as {}", row[4]),
        |row| format!("{}{}", row[4].as_bytes()[0], row[3]),
        |row| match &*row[4] {
            "elm" => String::new(),
            "fir" => "0".to_owned(),
            _ => format!("1{}", row[3]),
        },
    ];
    for leak in leaks {
        let sandbox = Sandbox::with(&edit(&plants(300, 1), |number, row| {
            row.push(if number == 0 {
                "invoice".into()
            } else {
                leak(row)
            });
        }));
        for command in [FIT, "evaluate model train.csv"] {
            sandbox
                .ok(command)
                .warns_once(&["gives the target away: \"invoice\";"]);
        }
    }
}
