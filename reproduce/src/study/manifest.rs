//! What the tables need besides the runs' records: which seed and data they are for, and why
//! cells are empty. With it, a report needs neither the data nor XGBoost.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::store::write_atomically;

const FORMAT: u32 = 1;
const PATH: &str = "records/manifest.toml";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    format: u32,
    /// The seed of the search, and the first of the final fits.
    pub seed: u64,
    /// The data that was last seen.
    pub datasets: BTreeMap<String, Source>,
    /// Why a cell was not trained when it was last asked for, by data set and then by method.
    obstacles: BTreeMap<String, BTreeMap<String, String>>,
}

/// One data set's files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// A record counts only if it carries this.
    pub checksum: String,
    /// Whether the files are the publisher's.
    pub original: bool,
    pub counts: Option<Counts>,
}

/// The size of a whole data set.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Counts {
    pub train_rows: usize,
    pub test_rows: usize,
    pub classes: usize,
}

impl Manifest {
    /// A folder without a manifest has an empty one.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(PATH);
        let read = || -> Result<Self> {
            let manifest: Self = match fs::read_to_string(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
                text => toml::from_str(&text?)?,
            };
            ensure!(manifest.format <= FORMAT, "a later version wrote it");
            Ok(manifest)
        };
        read().with_context(|| {
            format!(
                "cannot use {}; delete it to start a new one",
                path.display()
            )
        })
    }

    /// Changes the manifest as it is now on disk, since other commands may share the folder.
    pub fn update(folder: &Path, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let mut manifest = Self::read(folder)?;
        change(&mut manifest);
        manifest.format = FORMAT;
        manifest.obstacles.retain(|_, column| !column.is_empty());
        write_atomically(&folder.join(PATH), toml::to_string(&manifest)?.as_bytes())?;
        Ok(manifest)
    }

    pub fn obstacle(&self, dataset: &str, method: &str) -> Option<&str> {
        Some(self.obstacles.get(dataset)?.get(method)?)
    }

    pub fn set_obstacle(&mut self, dataset: &str, method: &str, reason: Option<&str>) {
        let column = self.obstacles.entry(dataset.to_owned()).or_default();
        match reason {
            Some(reason) => column.insert(method.to_owned(), reason.to_owned()),
            None => column.remove(method),
        };
    }
}
