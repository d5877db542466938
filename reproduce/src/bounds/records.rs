//! One JSON record for each study of a data set.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::progress::note;
use crate::store::write_atomically;

const FORMAT: u32 = 1;

/// Everything that decides a study's result.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub scale: String,
    pub reduced: bool,
    pub seed: u64,
    /// The checksum of the data, unless it is simulated.
    pub data_checksum: Option<String>,
    /// False if the files differ from the publisher's.
    pub original_data: bool,
    /// The study's sizes and settings.
    pub setup: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
pub struct Record<T> {
    format: u32,
    pub origin: Origin,
    pub seconds: f64,
    pub result: T,
}

impl Origin {
    /// `text`, marked if it names a reduced run or altered data.
    pub fn label(&self, text: &str) -> String {
        let mark = if self.reduced { " (reduced run)" } else { "" };
        let data = if self.original_data {
            ""
        } else {
            " (not the original data)"
        };
        format!("{text}{mark}{data}")
    }
}

pub struct Records {
    folder: PathBuf,
}

impl Records {
    pub fn under(folder: &Path) -> Self {
        let folder = folder.join("records");
        Self { folder }
    }

    pub fn exist(&self) -> bool {
        fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_some())
    }

    /// Gives `None` for a missing or damaged record, and refuses one of a later format.
    pub fn read<T: DeserializeOwned>(
        &self,
        study: &str,
        dataset: &str,
    ) -> Result<Option<Record<T>>> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let path = self.path(study, dataset);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        if let Ok(Header { format }) = serde_json::from_slice(&bytes) {
            ensure!(
                format <= FORMAT,
                "{} has record format {format}, and this version reads up to {FORMAT}; \
                 update genboost or give another --out",
                path.display()
            );
        }
        let record = serde_json::from_slice(&bytes).ok();
        if record.is_none() {
            let path = path.display();
            note(&format!(
                "note: {path} is damaged, so it counts as not done"
            ));
        }
        Ok(record)
    }

    /// Runs a study and records its result, unless that is done already.
    pub fn complete<T: Serialize + DeserializeOwned>(
        &self,
        study: &str,
        dataset: &str,
        origin: &Origin,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<()> {
        let path = self.path(study, dataset);
        if let Some(Record { origin: held, .. }) = self.read::<T>(study, dataset)? {
            if held == *origin {
                return Ok(());
            }
            ensure!(
                held.reduced || (!origin.reduced && held.seed == origin.seed),
                "{} is from the {} scale with seed {}, and this run would replace it; \
                 give another --out",
                path.display(),
                held.scale,
                held.seed
            );
        }
        fs::create_dir_all(&self.folder)
            .with_context(|| format!("cannot create {}", self.folder.display()))?;
        note(&format!("Bounds: {study} on {dataset}"));
        let start = Instant::now();
        let record = Record {
            format: FORMAT,
            origin: origin.clone(),
            result: run().with_context(|| format!("{study} on {dataset}"))?,
            seconds: start.elapsed().as_secs_f64(),
        };
        let text = serde_json::to_string_pretty(&record)? + "\n";
        write_atomically(&path, text.as_bytes())
    }

    fn path(&self, study: &str, dataset: &str) -> PathBuf {
        self.folder.join(format!("{study}_{dataset}.json"))
    }
}
