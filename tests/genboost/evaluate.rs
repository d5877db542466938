//! `evaluate`, and its report.

use crate::sandbox::*;

#[test]
fn the_figures_follow_from_the_predictions() {
    let sandbox = Sandbox::fitted();
    let test = edit(&plants(200, 2), |number, row| {
        if number % 9 == 1 {
            row[4] = "oak".into();
        }
    });
    let (truth, predicted) = (cells(&test), sandbox.predict(&test));
    let class = |label: &String| predicted[0][1..].iter().position(|c| c == label).unwrap();
    let (mut confusion, mut loss) = ([[0; 3]; 3], 0.0);
    for (truth, predicted) in truth.iter().zip(&predicted).skip(1) {
        confusion[class(&truth[4])][class(&predicted[0])] += 1;
        loss -= probabilities(predicted)
            .nth(class(&truth[4]))
            .unwrap()
            .max(1e-15)
            .ln()
            / 200.0;
    }
    let right = confusion[0][0] + confusion[1][1] + confusion[2][2];

    let figures = sandbox.json("evaluate model new.csv");
    assert_eq!(figures["confusion"], serde_json::json!(confusion));
    assert_eq!(figures["accuracy"], f64::from(right) / 200.0);
    assert!((figures["log_loss"].as_f64().unwrap() - loss).abs() < 1e-4);
    let text = sandbox.ok("evaluate model new.csv").stdout;
    assert_has(
        &text,
        &[
            &format!("{:.2}%", f64::from(right) / 2.0),
            "95% interval",
            "ROC AUC",
            "Recall",
        ],
    );
}

#[test]
fn training_rows_are_flagged() {
    let sandbox = Sandbox::fitted();
    sandbox
        .ok("evaluate model train.csv")
        .warns_once(&["300 of the 300", "trained on"]);
    assert_eq!(sandbox.ok("evaluate model test.csv").warnings(&[]), 0);
}

#[test]
fn the_report_is_one_page_in_which_names_stay_text() {
    let hostile = |table: String| {
        let table = table.replace("oak", "<script>alert(1)</script>");
        table
            .replace("soil", "<img src=x>")
            .replace("elm", "elm\u{1b}[2J")
    };
    let sandbox = Sandbox::with(&hostile(plants(300, 1)));
    sandbox.write("test.csv", hostile(plants(200, 2)));
    sandbox.ok(FIT);
    let figures = sandbox.json("evaluate model test.csv --report report.html");
    let page = String::from_utf8(sandbox.read("report.html")).unwrap();
    let sections = [
        "Predicting kind",
        "fewer errors",
        "ROC curve",
        "Precision and recall curve",
        "Thresholds",
        "Calibration",
        "Importance",
        "How the leading columns",
        "Learning curve",
    ];
    assert_has(&page, &sections);
    assert!(sections.map(|section| page.find(section)).is_sorted());
    assert_has(&page, &["&lt;script&gt;alert(1)", "&lt;img src=x&gt;"]);
    for forbidden in ["<script", "<img", "//", "NaN"] {
        assert!(!page.contains(forbidden), "{forbidden}");
    }
    let columns = &figures["importance"]["columns"];
    assert_eq!(columns[3]["name"], "noise");
    assert!(columns[2]["accuracy_fall"].as_f64().unwrap() > 0.1);
    assert!(
        !sandbox
            .ok("evaluate model test.csv")
            .stdout
            .contains('\u{1b}')
    );
    sandbox.refuses("evaluate model test.csv --report model", &["also an input"]);
}
