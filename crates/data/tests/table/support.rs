use std::io::{Cursor, Write};

use genboost_data::table::{ReadOptions, Result, Roles, Schema, Table, Warning};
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
fn cells(columns: &Columns) -> Array2<String> {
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

fn typed_with_warnings(schema: &Schema, table: &Table) -> Result<(Typed, Vec<Warning>)> {
    let rows = schema.labelled(table)?;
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
    Ok((typed, rows.warnings))
}

pub fn typed(schema: &Schema, table: &Table) -> Result<Typed> {
    Ok(typed_with_warnings(schema, table)?.0)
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
    let (rows, of_rows) = typed_with_warnings(&schema, &table)?;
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
    let mut stream = schema.stream_from(Cursor::new(file.into()), &ReadOptions::default())?;
    let chunks = stream
        .by_ref()
        .map(|chunk| Ok(cells(&chunk?)))
        .collect::<Result<Vec<_>>>()?;
    let views: Vec<_> = chunks.iter().map(Array2::view).collect();
    Ok((concatenate(Axis(0), &views).unwrap(), stream.warnings()))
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
