use std::io::{Read, repeat};

use genboost_data::table::{ReadOptions, Roles, Schema, Warning};
use ndarray::s;

use crate::support::*;

#[test]
fn columns_match_by_name() {
    let (schema, trained, _) = fit("x1,x2,y\n1,5,a\n2,7,b\n");
    assert_eq!(
        stream(&schema, "X2,extra,x_1\n5,u,1\n7,v,2\n"),
        trained.features
    );
    assert_eq!(
        evaluate(&schema, "y;x2;x1\na;5,0;01\nb;7e0;2\n").unwrap(),
        trained
    );
    assert_says(
        try_stream(&schema, "x1,y\n1,a\n").unwrap_err(),
        &["lacks", "\"x2\""],
    );
    let (schema, ..) = fit("x,X,y\n1,5,a\n2,7,b\n");
    assert_says(
        try_stream(&schema, "X,y\n1,a\n").unwrap_err(),
        &["needs: \"x\""],
    );
}

#[test]
fn a_row_alone_is_typed_as_in_its_file() {
    for text in [
        CLEAN,
        "code;n;day;y\n7;1,5;13/01/2024;a\nB;1.234;01/02/2024;b\nC;2,125;03/02/2024;b\nC;;;a\n",
        "c,d,y\nu,v,a\nv,u,b\nu,u,a\n",
        "c,y\nu,a\nv,b\n",
    ] {
        let (schema, trained, _) = fit(text);
        let (header, body) = text.split_once('\n').unwrap();
        for (index, row) in body.lines().enumerate() {
            let without_target = row.rsplit_once([',', ';']).unwrap().0;
            for alone in [&format!("{header}\n{row}\n"), row, without_target] {
                assert_eq!(
                    stream(&schema, alone),
                    trained.features.slice(s![index..=index, ..]),
                    "{alone}"
                );
            }
        }
    }
}

#[test]
fn columns_without_names_match_by_position() {
    let (schema, trained, _) = fit("1,5,a\n2,7,b\n3,7,a\n");
    assert_eq!(
        try_stream(&schema, "1,5\n2,7\n3,7\n").unwrap(),
        (trained.features.clone(), vec![])
    );
    assert_eq!(
        try_stream(&schema, "u,v\n1,5\n2,7\n3,7\n").unwrap(),
        (trained.features, vec![Warning::MatchedByPosition])
    );
    assert_says(
        try_stream(&schema, "1,2,3,4\n").unwrap_err(),
        &["has 4", "expects 2"],
    );
}

#[test]
fn a_long_stream_keeps_its_order_and_gives_one_warning() {
    let (schema, ..) = fit("x,z,y\n0,1,a\n20000,2,b\n");
    let text = file("x,z", 20_000, |row| {
        format!("{row},{}", ["1", "oops"][row % 2])
    });
    let (features, warnings) = try_stream(&schema, text).unwrap();
    assert!(
        (0..20_000)
            .map(|row| row.to_string())
            .eq(features.column(0).to_vec())
    );
    assert_eq!(warnings.len(), 1);
    assert_says(
        &warnings[0],
        &["10000 words", "\"oops\" in row 3, column \"z\""],
    );
}

#[test]
fn a_stream_does_not_wait_for_the_end() {
    let (schema, ..) = fit("x,y\n0,a\n1,b\n");
    let rows = std::io::Cursor::new(file("x", 200_000, |_| "1".into()));
    let mut stream = schema
        .stream_from(rows.chain(repeat(b'9')), &ReadOptions::default())
        .unwrap();
    assert!(stream.next().unwrap().unwrap().rows() < 10_000);
    assert_says(
        stream.last().unwrap().unwrap_err(),
        &["row 200002", "limit"],
    );
}

#[test]
fn a_word_in_a_numeric_column_is_missing() {
    let (schema, ..) = fit("x,z,y\n1,2,a\n2,3,b\n");
    let (features, warnings) = try_stream(&schema, "x,z\n1,2\n3,oops\n").unwrap();
    assert_eq!(features, stream(&schema, "x,z\n1,2\n3,\n"));
    assert_says(&warnings[0], &["\"oops\" in row 3, column \"z\""]);
    assert!(!format!("{:#}", warnings[0]).contains("oops"));
    let all_words = try_stream(&schema, file("x,z", 10, |row| format!("{row},oops")));
    assert_says(all_words.unwrap_err(), &["no cell", "number", "\"z\""]);
}

#[test]
fn a_row_of_empty_cells_is_a_row_unless_it_trails() {
    let (schema, ..) = fit("x,z,y\n1,2,a\n2,3,b\n");
    let (features, warnings) = try_stream(&schema, "x,z\n,\n1,2\n\n,\n3,4\n,\n,\n").unwrap();
    assert_eq!(features, stream(&schema, "x,z\nNA,NA\n1,2\nNA,NA\n3,4\n"));
    assert_eq!(
        warnings,
        [
            Warning::EmptyRows {
                rows: 2,
                first_row: 2
            },
            Warning::BlankRows { rows: 2 }
        ]
    );
    let gaps = file("x,z", 20_001, |row| {
        ["1,2", ","][usize::from(row % 10_000 > 0)].into()
    });
    assert_eq!(stream(&schema, gaps).nrows(), 20_001);

    let (schema, ..) = fit("x,y\n1,a\n2,b\n");
    assert_eq!(
        stream(&schema, "x\r\n1\r\n\r\n2\r\n\"\"\r\n\r\n"),
        stream(&schema, "x\n1\nNA\n2\nNA\n")
    );
}

#[test]
fn libsvm_indices_that_start_elsewhere_are_refused() {
    let from = |first: usize| {
        file("", 2, |row| {
            format!("{row} {first}:{row}.5 {}:{row}", first + 1)
        })
    };
    let schema = |first| {
        Schema::infer(&read(from(first)), &Roles::new("y"))
            .unwrap()
            .0
    };
    assert_says(
        try_stream(&schema(0), from(1)).unwrap_err(),
        &["index 2", "0:0"],
    );
    assert_says(
        try_stream(&schema(1), from(0)).unwrap_err(),
        &["index 0", "2:0"],
    );
    assert_eq!(
        stream(&schema(0), "1 0:0 1:1 2:7\n"),
        stream(&schema(0), "1 1:1\n")
    );
    assert_eq!(
        stream(&schema(1), "1 2:1 3:7\n"),
        stream(&schema(1), "1 2:1\n")
    );
}
