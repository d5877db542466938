//! Labels as people really have them.

use crate::sandbox::*;

/// Column `x` decides among `labels`.
fn table(labels: &[&str]) -> String {
    let row = |n: usize| {
        let (class, label) = (
            n % labels.len(),
            labels[n % labels.len()].replace('"', "\"\""),
        );
        format!("{class}.{:03},\"{label}\"\n", n + 100)
    };
    "x,kind\n".to_owned() + &String::from_iter((0..40 * labels.len()).map(row))
}

fn column(rows: &[Vec<String>], index: usize) -> Vec<&str> {
    rows[1..].iter().map(|row| row[index].as_str()).collect()
}

#[test]
fn labels_come_back_as_they_were_spelled() {
    let spellings: [&[&str]; 6] = [
        &["1", "2", "3", "4", "5", "6"],
        &["-1", "+1"],
        &["TRUE", "false"],
        &["01", "02"],
        &["<=50K", "-", "+ve"],
        &["say \"oak\", twice", "Ölweide"],
    ];
    for labels in spellings {
        let table = table(labels);
        let sandbox = Sandbox::with(&table);
        sandbox.ok(FIT);
        assert_eq!(
            column(&sandbox.predict(&table), 0),
            column(&cells(&table), 1)
        );
    }
}

#[test]
fn a_formula_stays_text_unless_asked_for_verbatim() {
    let sandbox = Sandbox::with(&table(&["=1+1", "@SUM(A1)", "prediction"]));
    sandbox.ok(FIT);
    let ran = sandbox.ok("predict model train.csv --proba");
    ran.warns_once(&["formula"]);
    let rows = cells(&ran.stdout);
    assert_eq!(
        rows[0],
        ["prediction", "p_=1+1", "p_@SUM(A1)", "p_prediction"]
    );
    assert_eq!(column(&rows, 0)[..3], ["'=1+1", "'@SUM(A1)", "prediction"]);
    let verbatim = sandbox.ok("predict model train.csv --verbatim").stdout;
    assert!(verbatim.starts_with("prediction\n=1+1\n@SUM(A1)\n"));
    let json = sandbox.ok("predict model train.csv --json").stdout;
    assert_eq!(json.lines().next(), Some(r#"{"prediction":"=1+1"}"#));
}

#[test]
fn a_signed_reference_is_a_formula_and_a_signed_number_is_not() {
    let formulas = ["+A1", "-A1", "-$B$2", "+A:A", "-1-1", "@A1"];
    let sandbox = Sandbox::with(&table(
        &[&formulas[..], &["-1", "+1.5", "-1e5", "-5%"]].concat(),
    ));
    sandbox.ok(FIT);
    let header = sandbox.predict("x\n0\n").swap_remove(0);
    let guarded = Vec::from_iter(header.iter().filter_map(|name| name.strip_prefix('\'')));
    assert!(guarded.len() == formulas.len() && guarded.iter().all(|name| formulas.contains(name)));
}

#[test]
fn an_unknown_label_is_named_beside_the_known_ones() {
    let sandbox = Sandbox::with(&table(&["<=50K", ">50K"]));
    sandbox.write("test.csv", table(&["<=50K.", ">50K."]));
    sandbox.ok(FIT);
    sandbox.refuses(
        "evaluate model test.csv",
        &[">50K.", "\">50K\"", "\"<=50K\""],
    );
    sandbox.ok("predict model test.csv");
}

#[test]
fn a_class_of_one_row_is_trained_on() {
    let sandbox = Sandbox::with(&(table(&["oak", "elm"]) + "-9,yew\n"));
    sandbox.ok(FIT);
    assert_eq!(
        sandbox.predict("x\n0\n")[0],
        ["prediction", "elm", "oak", "yew"]
    );
    sandbox.ok(&format!(
        "{FIT_PAPER} --rounds 1 --epochs 300 --batch-size 8 --validation 0.9"
    ));
    assert_eq!(sandbox.predict("x\n-9\n")[1][0], "yew");
}

#[test]
fn empty_labels_are_counted_and_never_a_class() {
    let table = edit(&plants(200, 1), |number, row| {
        if (1..=13).contains(&number) {
            row[4].clear();
        }
    });
    let sandbox = Sandbox::with(&table);
    for fit in [FIT, FIT_PAPER] {
        sandbox.ok(fit).warns_once(&["13", "left out"]);
    }
    let predicted = sandbox.predict(&table);
    assert_eq!(predicted[0], ["prediction", "elm", "fir", "oak"]);
    assert_eq!(predicted.len(), 201);
    assert_eq!(sandbox.json("evaluate model train.csv")["rows"], 187);
}

#[test]
fn a_file_that_cannot_teach_says_why() {
    let one_class = table(&["oak"]);
    for (table, cause) in [(&*one_class, "oak"), ("x,kind\n", "no rows"), ("", "empty")] {
        let sandbox = Sandbox::with(table);
        sandbox.refuses(FIT, &["train.csv", cause]);
        assert!(!sandbox.path("model").exists());
    }
}

#[test]
fn a_target_of_ids_is_refused() {
    let rows = (0..321).map(|n| format!("{},u{n}\n", n % 7));
    let sandbox = Sandbox::with(&format!("x,kind\n{}", String::from_iter(rows)));
    sandbox.refuses(FIT, &["like an id", "321"]);
}

#[test]
fn classes_have_one_order_whatever_the_rows_order() {
    for labels in [["10", "9", "2"], ["2", "10", "9"]] {
        let sandbox = Sandbox::with(&table(&labels));
        sandbox.ok(FIT);
        assert_eq!(sandbox.predict("x\n0\n")[0], ["prediction", "2", "9", "10"]);
        let report = sandbox.ok("evaluate model train.csv").stdout;
        assert_has(
            &report,
            &["     2   9  10\n2   40   0   0\n9    0  40   0\n10   0   0  40\n"],
        );
    }
}
