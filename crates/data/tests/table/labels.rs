use genboost_data::table::{ReadOptions, Roles, Schema};

use crate::support::*;

fn with_labels(labels: &[&str]) -> String {
    file("x,y", labels.len(), |row| format!("{row},{}", labels[row]))
}

#[test]
fn labels_keep_their_spelling_and_a_fixed_order() {
    for (labels, classes) in [
        (["b", "a", "b"], ["a", "b"]),
        (["10", "9", "9"], ["9", "10"]),
        (["+1", "-1", "+1"], ["-1", "+1"]),
        (["TRUE", "FALSE", "TRUE"], ["FALSE", "TRUE"]),
        (["02", "01", "01"], ["01", "02"]),
        (["1.10", "1.1", "1.1"], ["1.1", "1.10"]),
        (["None", "Mild", "None"], ["Mild", "None"]),
    ] {
        let (schema, rows, _) = fit(with_labels(&labels));
        assert_eq!(schema.classes(), classes);
        assert!(rows.labels.iter().map(|&label| classes[label]).eq(labels));
    }
}

#[test]
fn near_duplicates_are_reported() {
    let (_, rows, warnings) = fit(with_labels(&["1", "1.0", "2"]));
    assert_eq!(rows.labels, [0, 0, 1]);
    assert_says(&warnings[0], &["\"1.0\"", "one class"]);
    assert_says(
        &fit(with_labels(&["yes", "Yes.", "no"])).2[0],
        &["two classes"],
    );
}

#[test]
fn rows_without_a_label_are_left_out_and_counted() {
    let text = with_labels(&["1", "", "2", "NA", "1"]);
    let (schema, rows, warnings) = fit(text.clone());
    assert_eq!(schema.classes(), ["1", "2"]);
    assert_eq!(rows.features.column(0).to_vec(), ["0", "2", "4"]);
    assert_says(&warnings[0], &["2 rows without a label", "row 3"]);
    let labels = read(text.clone()).labels(&Roles::new("y")).unwrap();
    assert_eq!((labels.rows, labels.labels), (vec![0, 2, 4], rows.labels));
    assert_eq!(stream(&schema, text).nrows(), 5);
}

#[test]
fn measurements_are_no_classes_and_ids_are_refused() {
    assert_says(
        try_fit(with_labels(&["a", "a"])).unwrap_err(),
        &["only one class"],
    );
    assert_says(
        try_fit(with_labels(&["", ""])).unwrap_err(),
        &["no row has a label"],
    );
    let continuous = file("x,y", 300, |row| format!("1,{}.5", row % 30));
    assert!(fit(continuous.clone()).0.classes().is_empty());
    assert_says(
        try_fit(file("x,y", 50, |row| format!("1,u{row}"))).unwrap_err(),
        &["50 distinct"],
    );
    assert!(Schema::infer(&read(continuous), &Roles::new("y").categorical(["y"])).is_ok());
    assert_eq!(
        fit(file("x,y", 1000, |row| format!("1,{}", row % 200)))
            .0
            .classes()
            .len(),
        200
    );
}

#[test]
fn unknown_labels_are_listed_with_the_known_ones() {
    let (schema, ..) = fit(with_labels(&[">50K", "<=50K"]));
    let error = evaluate(&schema, with_labels(&[">50K", ">50K."])).unwrap_err();
    assert_says(
        error,
        &["row 3", "\">50K.\"", "known labels are \"<=50K\", \">50K\""],
    );
    assert_says(
        evaluate(&schema, "x\n1\n").unwrap_err(),
        &["lacks", "\"y\""],
    );
    let (schema, ..) = fit(with_labels(&["01", "02"]));
    assert_eq!(
        evaluate(&schema, with_labels(&["2.0", "1"]))
            .unwrap()
            .labels,
        [1, 0]
    );
}

#[test]
fn among_words_only_an_empty_label_is_missing() {
    let text = with_labels(&["EU", "NA", "", "SA"]);
    let (schema, rows, warnings) = fit(text.clone());
    assert_eq!(
        (schema.classes().join(" "), rows.labels),
        ("EU NA SA".to_owned(), vec![0, 1, 2])
    );
    assert_says(&warnings[0], &["\"NA\" as a class", "--missing"]);
    let table = read_with(text.clone(), &ReadOptions::default().missing(["NA"])).unwrap();
    let (schema, _) = Schema::infer(&table, &Roles::new("y")).unwrap();
    assert_eq!(
        evaluate(&schema, text).unwrap().features.column(0).to_vec(),
        ["0", "3"]
    );
}
