use genboost_data::table::polars::prelude::*;
use genboost_data::table::{ReadOptions, Roles, Schema, Table};
use ndarray::array;

use crate::support::*;

fn clean_frame() -> DataFrame {
    let days = Series::new("day".into(), [19_735, 19_754, 19_696, 19_812])
        .cast(&DataType::Date)
        .unwrap();
    df!(
        "price" => [Some(1234.5_f32), Some(-0.25), None, Some(17.0)],
        "day" => days,
        "city" => ["Köln", "New York", "Paris", "Köln"],
        "member" => [true, false, true, false],
        "label" => ["good", "bad", "bad", "good"],
    )
    .unwrap()
}

#[test]
fn frames_and_parquet_give_what_csv_does() {
    let (schema, clean, _) = fit(CLEAN);
    assert_eq!(
        typed(&schema, &Table::from_frame(&clean_frame()).unwrap()).unwrap(),
        clean
    );

    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes)
        .with_row_group_size(Some(2))
        .finish(&mut clean_frame())
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("no-extension");
    std::fs::write(&path, &bytes).unwrap();
    assert_eq!(
        typed(
            &schema,
            &Table::read(&path, &ReadOptions::default()).unwrap()
        )
        .unwrap(),
        clean
    );
    let (from_parquet, trained, _) = fit(bytes.clone());
    assert_eq!(trained, clean);
    assert_eq!(stream(&from_parquet, CLEAN), clean.features);
    assert_eq!(stream(&schema, bytes.clone()), clean.features);
    assert_says(
        try_fit(&bytes[..bytes.len() / 2]).unwrap_err(),
        &["Parquet", "cut short"],
    );
}

#[test]
fn parquet_streams_across_row_groups() {
    let values: Vec<_> = (0..20_000).map(|row| row % 977).collect();
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes)
        .with_row_group_size(Some(6000))
        .finish(&mut df!("x" => &values).unwrap())
        .unwrap();
    let (schema, ..) = fit("x,y\n0,a\n900,b\n");
    assert_eq!(
        stream(&schema, bytes),
        stream(&schema, file("x", 20_000, |row| values[row].to_string()))
    );
}

#[test]
fn an_array_takes_its_labels_as_a_column() {
    let features =
        Table::from_array(array![[0.1_f32, 5.0], [f32::NAN, 7.0], [3.0, 7.0]].view()).unwrap();
    assert_says(
        features.clone().with_column("y", ["a"]).unwrap_err(),
        &["expected 3"],
    );
    let table = features.clone().with_column("y", ["a", "b", "a"]).unwrap();
    let (schema, _) = Schema::infer(&table, &Roles::new("y")).unwrap();
    let rows = typed(&schema, &table).unwrap();
    assert_eq!(rows.rows(), fit("0.1,5,a\n,7,b\n3,7,a\n").1.rows());
    let (columns, warnings) = schema.columns(&features).unwrap();
    assert_eq!((columns.rows(), warnings), (3, vec![]));
}

#[test]
fn libsvm_leaves_out_zeros() {
    let (from_csv, dense, _) = fit("a,b,c,y\n0.5,0,2,+1\n0,0,0,-1\n0,-3,0,-1\n");
    for sparse in [
        "# made by hand\n+1 qid:4 1:0.5 3:2 # first\n-1\n-1 2:-3\n",
        "+1 0:0.5 2:2\r\n-1\r\n-1 1:-3",
    ] {
        let table = read(sparse);
        let (schema, _) = Schema::infer(&table, &Roles::new("label")).unwrap();
        assert_eq!(typed(&schema, &table).unwrap(), dense);
        assert_eq!(stream(&from_csv, sparse), dense.features);
        assert_eq!(stream(&schema, "0.5,0,2\n0,0,0\n0,-3,0\n"), dense.features);
        assert_eq!(
            stream(&schema, sparse.lines().last().unwrap()).row(0),
            dense.features.row(2)
        );
        assert_eq!(stream(&schema, "-1\n").row(0), dense.features.row(1));
    }
}
