use std::io::{Cursor, Write};

use genboost_data::table::{Labelled, ReadOptions, Result, Roles, Schema, Stream, Table, Warning};
use genboost_learn::{Columns, Values};
use ndarray::{Array2, Axis, concatenate};

pub const CLEAN: &str = "\
price,day,city,member,label
1234.5,2024-01-13,Köln,true,good
-0.25,2024-02-01,New York,false,bad
,2023-12-05,Paris,true,bad
17,2024-03-30,Köln,false,good
";

/// Labelled rows in a form that can be compared.
#[derive(Debug, PartialEq)]
pub struct Typed {
    pub features: Array2<String>,
    pub kinds: Vec<&'static str>,
    pub labels: Vec<usize>,
    pub weights: Option<Vec<f32>>,
}

impl Typed {
    /// Each row as one text, with its label.
    pub fn rows(&self) -> Vec<String> {
        let rows = self.features.outer_iter().zip(&self.labels);
        rows.map(|(cells, label)| format!("{cells} {label}"))
            .collect()
    }
}

/// Numbers count in single precision, and times in seconds. A missing value is empty.
pub fn cells(columns: &Columns) -> Array2<String> {
    let mut cells = Array2::default((columns.rows(), columns.iter().count()));
    for ((_, values), column) in columns.iter().zip(cells.columns_mut()) {
        let spell = |number: f64| match values {
            _ if number.is_nan() => String::new(),
            Values::Times(_) => (number * 86_400.0).round().to_string(),
            _ => (number as f32).to_string(),
        };
        let spelled: Vec<_> = match values.categories() {
            Some(categories) => categories.iter().map(str::to_owned).collect(),
            None => values.numbers().unwrap().iter().map(spell).collect(),
        };
        column
            .into_iter()
            .zip(spelled)
            .for_each(|(cell, text)| *cell = text);
    }
    cells
}

fn comparable(rows: Labelled) -> (Typed, Vec<Warning>) {
    let kind = |(_, values): (&str, &Values)| match values {
        Values::Numbers(_) => "numbers",
        Values::Times(_) => "times",
        Values::Codes(..) => "codes",
        _ => "categories",
    };
    let typed = Typed {
        features: cells(&rows.columns),
        kinds: rows.columns.iter().map(kind).collect(),
        labels: rows.labels,
        weights: rows.weights,
    };
    (typed, rows.warnings)
}

pub fn typed(schema: &Schema, table: &Table) -> Result<Typed> {
    Ok(comparable(schema.labelled(table)?).0)
}

pub fn read_with(file: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Table> {
    Table::from_reader(Cursor::new(file.into()), options)
}

pub fn read(file: impl Into<Vec<u8>>) -> Table {
    read_with(file, &ReadOptions::default()).unwrap()
}

/// A schema whose target is the last column, the typed rows, and every warning.
pub fn try_fit(file: impl Into<Vec<u8>>) -> Result<(Schema, Typed, Vec<Warning>)> {
    let table = read_with(file, &ReadOptions::default())?;
    let (schema, warnings) = Schema::infer(&table, &Roles::new("last"))?;
    let (rows, of_rows) = comparable(schema.labelled(&table)?);
    // Every file of every test also checks the way that parses each cell once.
    let at_once = Schema::infer_labelled(&table, &Roles::new("last"))?;
    assert_eq!((&at_once.0, &at_once.1), (&schema, &warnings));
    let (same_rows, same_warnings) = comparable(at_once.2);
    assert_eq!((&same_rows, &same_warnings), (&rows, &of_rows));
    let warnings = [table.warnings(), &warnings, &of_rows].concat();
    Ok((schema, rows, warnings))
}

pub fn fit(file: impl Into<Vec<u8>>) -> (Schema, Typed, Vec<Warning>) {
    try_fit(file).unwrap()
}

pub fn try_stream(
    schema: &Schema,
    file: impl Into<Vec<u8>>,
) -> Result<(Array2<String>, Vec<Warning>)> {
    drain(schema.stream_from(Cursor::new(file.into()), &ReadOptions::default())?)
}

/// A stream's cells, and its warnings.
pub fn drain(mut stream: Stream) -> Result<(Array2<String>, Vec<Warning>)> {
    let chunks = stream
        .by_ref()
        .map(|chunk| Ok(cells(&chunk?)))
        .collect::<Result<Vec<_>>>()?;
    let views: Vec<_> = chunks.iter().map(Array2::view).collect();
    Ok((
        concatenate(Axis(0), &views).unwrap_or_default(),
        stream.warnings(),
    ))
}

pub fn stream(schema: &Schema, file: impl Into<Vec<u8>>) -> Array2<String> {
    try_stream(schema, file).unwrap().0
}

pub fn evaluate(schema: &Schema, file: impl Into<Vec<u8>>) -> Result<Typed> {
    typed(
        schema,
        &schema.read_from(Cursor::new(file.into()), &ReadOptions::default())?,
    )
}

/// The text files that real programs saved.
pub fn saved_texts() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/table/saved");
    let files = std::fs::read_dir(folder).unwrap();
    let texts =
        Vec::from_iter(files.filter_map(|file| std::fs::read_to_string(file.ok()?.path()).ok()));
    assert!(texts.len() > 10);
    texts
}

/// A header, then `row(0)`, `row(1)` and so on.
pub fn file(header: &str, rows: usize, row: impl FnMut(usize) -> String) -> String {
    format!(
        "{header}\n{}\n",
        (0..rows).map(row).collect::<Vec<_>>().join("\n")
    )
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(text.as_bytes()).unwrap();
    gzip.finish().unwrap()
}

#[track_caller]
pub fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{message:?} lacks one of {parts:?}"
    );
}
