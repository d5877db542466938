//! A pipe whose writer waits for each answer.

use std::io::{PipeWriter, Write, pipe};
use std::thread;

use genboost_data::table::{ReadOptions, Result, Schema, Stream};
use ndarray::{Array2, Axis, concatenate};

use crate::support::*;

/// A stream that has been sent `start`.
fn open<'a>(schema: &'a Schema, start: &str) -> Result<(Stream<'a>, PipeWriter)> {
    let (reader, mut writer) = pipe()?;
    writer.write_all(start.as_bytes())?;
    let stream = schema.stream_live(reader, &ReadOptions::default(), || ())?;
    Ok((stream, writer))
}

/// Sends each of `parts` only once the one before has its answer.
fn converse(schema: &Schema, parts: &[&str]) -> Result<Array2<String>> {
    let (mut stream, mut writer) = open(schema, parts[0])?;
    let mut answers = vec![cells(&stream.next().unwrap()?)];
    for part in &parts[1..] {
        writer.write_all(part.as_bytes())?;
        answers.push(cells(&stream.next().unwrap()?));
    }
    drop(writer);
    assert!(stream.next().transpose()?.is_none());
    let views = Vec::from_iter(answers.iter().map(Array2::view));
    Ok(concatenate(Axis(0), &views).unwrap())
}

#[track_caller]
fn as_its_file(schema: &Schema, parts: &[&str]) {
    let whole = stream(schema, parts.concat());
    assert_eq!(converse(schema, parts).unwrap(), whole, "{parts:?}");
}

#[test]
fn each_row_is_typed_before_the_next_is_sent() {
    let (schema, ..) = fit("x,c,y\n1.5,u,a\n2,v,b\n");
    for parts in [
        ["x,c\n1,u\n", "2,v\n", "3,u\n"],
        ["1,u\n", "2,v\n", "3,u\n"],
        ["c;x\r\nu;1,5\r", "\nv;2\r\n", "u;3\r\n"],
        ["Orders\n\nx\tc\n1\tu\n\n", "2\tv\n3", "\tu\n"],
        ["\u{feff}x,c\n1,u\n", "2,v\n3,\"u\n", "w\"\n"],
        ["x,c\n,\n", ",\n", "3,u\n"],
        [
            "\"x\" \"c\"\n\"1\" 5 \"u\"\n",
            "\"2\" 6 \"v\"\n",
            "\"3\" 7 \"v\"\n",
        ],
        ["a 1:1 2:1\n", "b 1:2\n", "a 2:5\n"],
        [
            "@relation r\n@attribute x real\n@attribute c {u,v}\n@data\n1,u\n",
            "2,v\n",
            "{0 3}\n",
        ],
    ] {
        as_its_file(&schema, &parts);
    }
}

#[test]
fn a_header_is_acknowledged_before_the_first_row() {
    let named = fit("x,z,y\n1,2,a\n2,3,b\n").0;
    let unnamed = fit("1,2,a\n2,3,b\n3,3,b\n").0;
    let single = fit("x,y\n1,a\n2,b\n").0;
    for (schema, header, row) in [
        (&named, "z,x\n", "4,5\n"),
        (&unnamed, "u,v\n", "4,5\n"),
        (&single, "x\n", "4\n"),
    ] {
        let (reader, mut writer) = pipe().unwrap();
        writer.write_all(header.as_bytes()).unwrap();
        let reply = move || writer.write_all(row.as_bytes()).unwrap();
        let live = schema.stream_live(reader, &ReadOptions::default(), reply);
        let whole = try_stream(schema, [header, row].concat());
        assert_eq!(drain(live.unwrap()).unwrap(), whole.unwrap());
    }
}

#[test]
fn what_later_rows_contradict_is_an_error() {
    let refused = |schema, parts: &[&str], words: &[&str]| {
        assert_says(converse(schema, parts).unwrap_err(), words);
    };
    let (dates, ..) = fit("day,y\n01/13/2024,a\n01/02/2024,b\n");
    as_its_file(&dates, &["day\n01/02/2024\n", "01/14/2024\n"]);
    as_its_file(&dates, &["day\n14/01/2024\n", "01/02/2024\n"]);
    let parts = ["day\n2024-01-01\n", "01/02/2024\n", "14/01/2024\n"];
    refused(&dates, &parts, &["\"01/02/2024\" in row 3", "--day-first"]);

    let (numbers, ..) = fit("x;z;y\n1.5;2;a\n2;3;b\n");
    refused(
        &numbers,
        &["x;z\n1.234;1\n", "1;2,5\n"],
        &["\"1.234\" in row 2", "--decimal"],
    );
    refused(&numbers, &["x;z\n1;2\n", ";\n"], &["row 3", "NA"]);
    let words = ["x;z\n1;u\n", &"1;u\n".repeat(10)];
    refused(&numbers, &words, &["no cell", "row 2"]);
    as_its_file(&numbers, &[&words.concat(), "1;2\n"]);
    refused(
        &numbers,
        &["1;2\n", "x;z\n3;4\n"],
        &["header", "--delimiter"],
    );
}

#[test]
fn wrong_columns_are_refused_while_the_pipe_is_open() {
    let (schema, ..) = fit("x,z,w,y\n1,2,3,a\n2,3,4,b\n");
    let error = open(&schema, "x,z\n").err().unwrap();
    assert_says(error, &["lacks", "\"w\""]);
}

#[test]
fn how_the_bytes_arrive_changes_nothing() {
    let long = file("x,c,y", 20_000, |row| {
        format!("{}.5,\"u\n{}\",{}", row % 50, row % 7, row % 2)
    });
    for text in saved_texts().into_iter().chain([long]) {
        let Ok((schema, ..)) = try_fit(&*text) else {
            continue;
        };
        let whole = try_stream(&schema, &*text).unwrap();
        for step in [7, 1000, 1 << 20] {
            let (reader, mut writer) = pipe().unwrap();
            let mut parts = text.as_bytes().chunks(step);
            let live = thread::scope(|scope| {
                scope.spawn(move || parts.try_for_each(|part| writer.write_all(part)));
                drain(schema.stream_live(reader, &ReadOptions::default(), || ())?)
            });
            assert_eq!(live.unwrap(), whole);
        }
    }
}
