//! What a model and a report must not hold.

use crate::sandbox::*;

/// Each rare value has the word `secret`, in columns of few levels, of many, and of free text.
fn planted(rows: usize, seed: u64) -> String {
    edit(&plants(rows, seed), |number, row| {
        if number == 0 {
            return row.extend(["shop", "remark", "note"].map(String::from));
        }
        match number {
            1 => row[2] = format!("secret soil {seed}"),
            2 | 3 => row[2] = "secret twice".into(),
            4 => row[0] = "secret word".into(),
            _ => {}
        }
        row.push(if number < 9 {
            format!("secret shop {}", number / 2)
        } else {
            format!("shop {}", number % 90)
        });
        row.push(format!("secret {seed} {number}"));
        // Sentences in copied rows, in a column that is mostly empty.
        row.push(if number < 120 {
            format!("the secret of number {}", number / 4)
        } else {
            String::new()
        });
    })
}

#[test]
fn no_rare_level_or_free_text_is_stored_or_quoted() {
    let sandbox = Sandbox::with(&planted(600, 1));
    sandbox.write("test.csv", planted(200, 2));
    for fit in [FIT, FIT_PAPER, &format!("{FIT} --categorical remark")] {
        sandbox.ok(fit);
        sandbox.ok("evaluate model test.csv --report report.html");
        assert!(sandbox.holds("model", "loam") && sandbox.holds("report.html", "Warning"));
        for file in ["model", "model.rows", "report.html"] {
            assert!(!sandbox.holds(file, "secret"), "{file} of {fit}");
        }
    }
}

#[test]
fn a_model_holds_nothing_for_each_row() {
    let sizes = [300, 30_000].map(|rows| {
        let sandbox = Sandbox::with(&plants(rows, 1));
        let ran = sandbox.ok(&format!("{FIT_PAPER} --rounds 1 --epochs 1"));
        assert_has(&ran.stderr, &["model.rows", "as private as the data"]);
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            assert_eq!(
                sandbox.path("model.rows").metadata().unwrap().mode() & 0o77,
                0
            );
        }
        sandbox.read("model").len()
    });
    assert!(sizes[0].abs_diff(sizes[1]) < 200, "{sizes:?}");
}

#[test]
fn a_calibrated_model_holds_no_rows_score() {
    let sandbox = Sandbox::fitted();
    sandbox.ok("calibrate model test.csv");
    let rows = sandbox.predict(&plants(200, 2));
    let scores = rows[1..]
        .iter()
        .flat_map(|row| &row[1..])
        .map(|cell| 1.0 - f64::from(cell.parse::<f32>().unwrap()));
    let telling = Vec::from_iter(scores.filter(|score| (1e-3..0.999).contains(score)));
    assert!(telling.len() > 20);
    assert!(
        !telling
            .iter()
            .any(|score| sandbox.holds("model", &score.to_string()))
    );
}
