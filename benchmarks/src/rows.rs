//! Scaled rows in files that both sides read: little-endian `f32`, with the label in column 0.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use genboost_data::{Benchmark, Sample, Store};
use ndarray::{Array1, Array2, Axis, concatenate, s};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Deserialize)]
pub struct Export {
    dataset: String,
    train_rows: usize,
    test_rows: usize,
    folder: PathBuf,
}

#[derive(Deserialize, Serialize)]
pub struct Exported {
    pub train: PathBuf,
    pub test: PathBuf,
    rows: usize,
    columns: usize,
    pub classes: usize,
}

impl Export {
    pub fn run(self) -> Result<Value> {
        let benchmark: Benchmark = self.dataset.parse()?;
        let sample = Sample::all()
            .train_rows(self.train_rows)
            .test_rows(self.test_rows);
        let data = Store::from_env().load(benchmark, sample)?;
        let scaler = benchmark.scaling().fit(data.train.features())?;
        let path = |part| {
            self.folder
                .join(format!("{}-{}.{part}", self.dataset, self.train_rows))
        };
        let mut columns = 0;
        for (part, rows) in [("train", &data.train), ("test", &data.test)] {
            let labels = rows
                .labels()
                .mapv(|label| label as f32)
                .insert_axis(Axis(1));
            let table = concatenate![Axis(1), labels, scaler.transform(rows.features())?];
            columns = table.ncols() - 1;
            fs::write(
                path(part),
                Vec::from_iter(table.iter().flat_map(|value| value.to_le_bytes())),
            )?;
        }
        Ok(serde_json::to_value(Exported {
            train: path("train"),
            test: path("test"),
            rows: data.train.len(),
            columns,
            classes: data.classes,
        })?)
    }
}

impl Exported {
    /// The features and labels in one of its files.
    pub fn read(&self, path: &Path) -> Result<(Array2<f32>, Array1<usize>)> {
        let values = Vec::from_iter(
            fs::read(path)?
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes),
        );
        let table = Array2::from_shape_vec(
            (values.len() / (self.columns + 1), self.columns + 1),
            values,
        )?;
        let features = table.slice(s![.., 1..]).as_standard_layout().into_owned();
        Ok((features, table.column(0).mapv(|label| label as usize)))
    }
}
