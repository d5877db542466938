//! Small made-up files in the publishers' formats.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use flate2::{Compression, write::GzEncoder};
use genboost_data::{Benchmark, BenchmarkData, Result, Sample, Store};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// A data folder and an empty cache.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join("data").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// An offline store.
    pub fn store(&self) -> Store {
        Store::new(self.0.path().join("cache"))
            .with_data_dir(self.0.path().join("data"))
            .with_offline(true)
    }

    pub fn load(&self, benchmark: Benchmark) -> Result<BenchmarkData> {
        self.store().load(benchmark, Sample::all())
    }
}

/// Row `i` has the `i`th letter, and features `i`, `i + 1`, and so on.
pub fn letter(rows: usize) -> String {
    let line = |row| {
        let features: String = (row..row + 16).map(|x| format!(",{x}")).collect();
        format!("{}{features}\n", char::from(b'A' + (row % 26) as u8))
    };
    (0..rows).map(line).collect()
}

pub fn connect4() -> String {
    format!("x,o,{0}loss\no,x,{0}draw\n", "b,".repeat(40))
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[track_caller]
pub fn assert_says(error: &impl ToString, parts: &[&str]) {
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}
