//! One made-up table as pandas, pyarrow, openpyxl, LibreOffice, R, Weka, Spark and NumPy saved it.

use std::fs;
use std::path::{Path, PathBuf};

use genboost_data::table::{ReadOptions, Roles, Schema, Table, Warning};

use crate::support::*;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/table/saved")
        .join(name)
}

fn open(name: &str) -> Table {
    Table::read(path(name), &ReadOptions::default()).expect(name)
}

/// Spark changes the order of the rows.
fn rows(typed: genboost_data::table::Result<Typed>) -> Vec<String> {
    let mut rows = typed.unwrap().rows();
    rows.sort_unstable();
    rows
}

/// Each file is typed as `clean` does: by the clean file's schema, and by its own.
#[track_caller]
fn assert_read_as(clean: &str, roles: &Roles, names: &[&str]) {
    let (schema, _) = Schema::infer(&open(clean), roles).unwrap();
    let expected = rows(typed(&schema, &open(clean)));
    for name in names {
        let table = schema
            .read(path(name), &ReadOptions::default())
            .expect(name);
        assert_eq!(rows(typed(&schema, &table)), expected, "{name}");
        let stream = schema.stream(path(name), &ReadOptions::default()).unwrap();
        assert_eq!(
            stream.map(|chunk| chunk.unwrap().rows()).sum::<usize>(),
            12,
            "{name}"
        );
        let (own, _) = Schema::infer(&open(name), roles).expect(name);
        assert_eq!(
            rows(typed(&own, &open(name))),
            expected,
            "training on {name}"
        );
    }
}

#[test]
fn each_programs_file_reads_as_the_clean_one() {
    let (schema, warnings) = Schema::infer(&open("clean.csv"), &Roles::new("y")).unwrap();
    let mut kinds = typed(&schema, &open("clean.csv")).unwrap().kinds;
    kinds.sort_unstable();
    assert_eq!(
        kinds,
        ["categories", "categories", "numbers", "numbers", "times"]
    );
    assert_eq!(warnings, []);
    let named = [
        "pandas.csv",
        "pandas.tsv",
        "pandas.parquet",
        "offset.parquet",
        "arrow-parts",
        "openpyxl.xlsx",
        "libreoffice.xlsx",
        "libreoffice.xls",
        "r.csv",
        "r2.csv",
        "r.txt",
        "r.tsv",
        "weka.arff",
        "weka.csv",
        "spark-header",
        "spark-parquet",
        "spark-by-y",
    ];
    assert_read_as("clean.csv", &Roles::new("y"), &named);
    assert_read_as("clean.csv", &Roles::new("last"), &["spark-csv"]);
    // pandas saves a duration in a workbook as a bare number, and sparse ARFF has no strings.
    assert_read_as(
        "clean.csv",
        &Roles::new("y").ignore(["wait"]),
        &["pandas.xlsx"],
    );
    assert_read_as(
        "clean.csv",
        &Roles::new("y").ignore(["when", "wait"]),
        &["weka-sparse.arff"],
    );
    let arrays = [
        "numpy.txt",
        "numpy-header.txt",
        "numpy-header.csv",
        "numpy.npy",
        "fortran.npy",
    ];
    assert_read_as("numbers.csv", &Roles::new("last"), &arrays);
    assert_eq!(open("numpy-header.txt").names(), ["a", "b", "y"]);
}

#[test]
fn what_is_left_out_is_named() {
    assert_says(
        &open("pandas.parquet").warnings()[0],
        &["lists", "\"tags\", \"rec\""],
    );
    for name in ["pandas.parquet", "pandas.csv", "r.txt"] {
        let (_, warnings) = Schema::infer(&open(name), &Roles::new("y")).unwrap();
        assert!(
            matches!(warnings[..], [Warning::IdColumns { .. }]),
            "{name}: {warnings:?}"
        );
    }
    assert_says(
        Table::read(path("r.rds"), &ReadOptions::default()).unwrap_err(),
        &["R object"],
    );
}

#[test]
fn a_sheet_is_chosen_by_name_or_position() {
    assert_says(
        &open("openpyxl.xlsx").warnings()[0],
        &["\"Trees\", and not \"Other\"", "--sheet"],
    );
    let sheet =
        |name: &str| Table::read(path("openpyxl.xlsx"), &ReadOptions::default().sheet(name));
    for name in ["other", "3"] {
        let table = sheet(name).unwrap();
        assert_eq!(
            (table.names().join(","), table.warnings()),
            ("p,q".to_owned(), &[][..])
        );
    }
    assert_says(
        sheet("Plants").unwrap_err(),
        &["no sheet", "\"Empty\", \"Trees\""],
    );
}

#[test]
fn a_cut_file_is_refused() {
    for name in [
        "openpyxl.xlsx",
        "libreoffice.xls",
        "numpy.npy",
        "pandas.parquet",
    ] {
        let bytes = fs::read(path(name)).unwrap();
        assert_says(
            try_fit(&bytes[..bytes.len() * 3 / 4]).unwrap_err(),
            &["cannot read"],
        );
    }
}

#[test]
fn a_folder_is_one_table_only_if_its_files_are_parts_of_one() {
    let with = |files: &[(&str, &str)]| {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Table::read(folder.path(), &ReadOptions::default())
    };
    let (first, second) = ("x,y\n1,a\n", "x,y\n2,b\n");
    let table = with(&[
        ("part-0", ""),
        ("part-1", first),
        ("part-2", "x,y\n"),
        ("part-3", second),
    ]);
    assert_eq!(table.unwrap().rows(), 2);
    assert_says(
        with(&[("part-0", first), ("part-1", "z,y\n2,b\n")]).unwrap_err(),
        &["part-1", "\"z\""],
    );
    assert_says(
        with(&[("train-0.parquet", first), ("test-0.parquet", second)]).unwrap_err(),
        &["name a file"],
    );
}
