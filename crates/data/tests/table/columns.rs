use genboost_data::table::{ReadOptions, Roles, Schema};

use crate::support::*;

fn column(rows: usize, mut cell: impl FnMut(usize) -> String) -> String {
    file("x,y", rows, |row| format!("{},{}", cell(row), row % 2))
}

#[test]
fn missing_infinite_and_stray_cells_are_missing() {
    let odd = ["?", "NA", "NaN", "", "-inf", "1e999", "oops"];
    let (_, rows, warnings) = fit(column(40, |row| {
        odd.get(row)
            .map_or(format!("{row}.5"), |cell| cell.to_string())
    }));
    assert_eq!(rows.kinds, ["numbers"]);
    assert!((0..40).all(|row| rows.features[[row, 0]].is_empty() == (row < odd.len())));
    assert_says(&warnings[0], &["1 word", "\"oops\" in row 8, column \"x\""]);
    assert_says(&warnings[1], &["2 infinite values", "row 6"]);
}

#[test]
fn a_schema_remembers_extra_missing_words() {
    let table = read_with(
        "x,y\n1,a\n-999,b\n3,a\n",
        &ReadOptions::default().missing(["-999"]),
    )
    .unwrap();
    let (schema, _) = Schema::infer(&table, &Roles::new("y")).unwrap();
    assert_eq!(stream(&schema, "x\n-999.0\n"), ndarray::array![[""]]);
}

#[test]
fn late_fractions_and_huge_integers_are_numbers() {
    let late = ["2", "2.1", "3", "99999999999999999999999"];
    let (_, rows, warnings) = fit(column(10_004, |row| {
        row.checked_sub(10_000)
            .map_or((row % 9).to_string(), |at| late[at].into())
    }));
    assert_eq!(warnings, []);
    assert_eq!(
        rows.features.column(0).to_vec()[10_000..],
        ["2", "2.1", "3", &1e23_f32.to_string()]
    );
}

#[test]
fn a_few_numbers_with_a_word_are_categories() {
    let (_, rows, warnings) = fit(column(40, |row| ["0", "1", "2", "3+"][row % 4].into()));
    assert_eq!(rows.kinds, ["categories"]);
    assert_says(&warnings[0], &["\"3+\" in row 5"]);
}

#[test]
fn ids_and_free_text_are_left_out_by_name() {
    let text = file("n,userId,note,x,y", 60, |row| {
        format!(
            "{},{},note {row},{},{}",
            row + 1,
            row * 7919 % 100_003,
            row % 7,
            row / 30
        )
    });
    let (_, rows, warnings) = fit(text.clone());
    assert_eq!(rows.kinds, ["numbers"]);
    assert_says(&warnings[0], &["\"n\", \"userId\""]);
    assert_says(&warnings[1], &["\"note\""]);
    let roles = Roles::new("y")
        .numeric(["n"])
        .categorical(["x"])
        .ignore(["note", "2"]);
    let (schema, warnings) = Schema::infer(&read(text.clone()), &roles).unwrap();
    assert_eq!(warnings, []);
    assert_eq!(
        evaluate(&schema, text).unwrap().kinds,
        ["numbers", "categories"]
    );
}

#[test]
fn weights_are_checked_and_are_no_feature() {
    let encode = |weight: &str| {
        let table = read(format!("x,w,y\n1,0,a\n2,{weight},b\n"));
        typed(
            &Schema::infer(&table, &Roles::new("y").weight("w"))?.0,
            &table,
        )
    };
    let rows = encode("2.5").unwrap();
    assert_eq!(
        (rows.weights, rows.features.ncols()),
        (Some(vec![0.0, 2.5]), 1)
    );
    for bad in ["-1", "", "inf", "heavy"] {
        assert_says(
            encode(bad).unwrap_err(),
            &["row 3, column \"w\"", "not a weight"],
        );
    }
    assert_says(encode("0").unwrap_err(), &["every weight"]);
}

#[test]
fn a_constant_column_is_left_out_and_need_not_come_again() {
    let (schema, rows, warnings) = fit("x,same,empty,y\n1,u,,a\n2,u,,b\n");
    assert_eq!(
        (stream(&schema, "x\n1\n2\n"), warnings),
        (rows.features, vec![])
    );
}
