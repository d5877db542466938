use std::io::{Read, repeat};

use genboost_data::table::polars::prelude::{Column, DataFrame, DataType, ParquetWriter};
use genboost_data::table::{MAX_COLUMNS, ReadOptions, Roles, Schema, Table};
use rand::{Rng, SeedableRng};

use crate::support::*;

#[track_caller]
fn refused(file: impl Into<Vec<u8>>, parts: &[&str]) {
    assert_says(try_fit(file).unwrap_err(), parts);
}

#[test]
fn files_without_rows() {
    refused("", &["empty"]);
    refused("\u{feff}\n \n", &["empty"]);
    refused("x,y\n", &["no rows"]);
    refused("y\na\nb\n", &["no column to learn from"]);
}

#[test]
fn broken_rows_are_named_by_their_line() {
    refused(
        "x,z,y\n1,2,a\n\n3,b\n4,5,a\n",
        &["row 4", "width of 2", "3 cells"],
    );
    refused(
        "x,z,y\r\n1,\"2\r\n\",a\r\n3,4,5,b\r\n4,5,a\r\n",
        &["row 4", "width of 4"],
    );
    refused(
        "x,y\n1,a\n2,\"b\n3,a\n",
        &["row 3, column 2", "never closed"],
    );
    refused("x,y\n1,a\nx,y\n2,b\n", &["row 3 repeats the header"]);
    refused("x,z,x,y\n1,2,3,a\n", &["columns 1 and 3", "\"x\""]);
    refused(*b"x,y\n1,a\n2,K\xf6ln\n", &["row 3", "UTF-8"]);
    refused("1 1:2\n0 2:x\n", &["row 2", "\"2:x\""]);
}

#[test]
fn other_kinds_of_file() {
    refused(*b"PK\x03\x04\x14\x00", &["workbook", "cut short"]);
    refused("[{\"x\": 1}]", &["JSON"]);
    refused(*b"x\0,\0y\0\n\0", &["UTF-16"]);
    refused("PAR1 and no more", &["Parquet"]);
    let whole = gzip(CLEAN);
    refused(&whole[..whole.len() - 3], &["gzip", "cut short"]);
}

#[test]
fn limits_stop_endless_input() {
    let endless = |start: &'static [u8], byte| {
        Table::from_reader(start.chain(repeat(byte)), &ReadOptions::default()).unwrap_err()
    };
    assert_says(
        endless(b"x,y\n1,a\n2,\"", b'\n'),
        &["row 3, column 2", "limit", "cell"],
    );
    assert_says(endless(b"x", b','), &["limit"]);
    refused("1,".repeat(MAX_COLUMNS + 1), &["100000 columns"]);
    refused("1 4000000000:1\n", &["100000 columns"]);
    refused(
        file("x,y", 20_002, |row| format!("1,c{}", row / 2)),
        &["10001 distinct", "10000 classes"],
    );
}

#[test]
fn wrong_roles() {
    let error = |roles| Schema::infer(&read(CLEAN), &roles).unwrap_err();
    assert_says(
        error(Roles::new("class")),
        &["no column \"class\"", "\"price\""],
    );
    assert_says(error(Roles::new("6")), &["no column \"6\""]);
    assert_says(
        error(Roles::new("label").ignore(["5"])),
        &["both the target and ignored"],
    );
}

#[test]
fn a_damaged_file_never_panics() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let (schema, ..) = fit(CLEAN);
    let alphabet = b",;\t \n\r\"#:.-+/e0129T\xc3\xff";
    for round in 0..4000 {
        let mut bytes = Vec::from(if round % 4 == 0 {
            "1 1:2 3:4\n0 2:1e308\n1 2:-1e308\n"
        } else {
            CLEAN
        });
        for _ in 0..random.gen_range(1..8) {
            let at = random.gen_range(0..bytes.len());
            bytes[at] = alphabet[random.gen_range(0..alphabet.len())];
        }
        bytes.truncate(random.gen_range(0..bytes.len() * 3));
        let trained = try_fit(bytes.clone()).map(|(_, rows, _)| rows);
        for rows in [trained, evaluate(&schema, bytes)].into_iter().flatten() {
            assert_eq!(rows.features.nrows(), rows.labels.len());
        }
    }
}

#[test]
fn a_small_file_cannot_stand_for_a_vast_table() {
    refused(
        gzip(&format!("x,y\n{}", "1,a\n".repeat(4_000_000))),
        &["unpacks", "256 MiB"],
    );
    let parquet = |column: Column| {
        let (mut frame, mut bytes) = (
            DataFrame::new(column.len(), vec![column]).unwrap(),
            Vec::new(),
        );
        ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
        bytes
    };
    refused(
        parquet(Column::full_null("x".into(), 5_000_000, &DataType::Boolean)),
        &["unpacks"],
    );
    let long = Column::new("x".into(), ["a".repeat(1 << 20)]).new_from_index(0, 300);
    refused(parquet(long), &["unpacks"]);
    let within = ReadOptions::default().memory(1 << 20);
    let error = read_with(file("x,y", 20_000, |row| format!("{row},a")), &within).unwrap_err();
    assert_says(error, &["1 MiB of memory"]);
}
