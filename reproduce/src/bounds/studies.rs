//! The record of each study on a data set, and when a study is run again.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::output::note;
use crate::store::records::{self, Held, Stored};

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

impl<T: Serialize + DeserializeOwned> Stored for Record<T> {
    const FORMAT: u32 = 1;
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

/// The studies whose records are under one folder.
pub struct Studies {
    folder: PathBuf,
    /// Whether a study that has no record is run, or only counted.
    runs: bool,
    missing: usize,
}

impl Studies {
    pub fn under(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            runs: true,
            missing: 0,
        }
    }

    pub fn only_counting(self) -> Self {
        Self {
            runs: false,
            ..self
        }
    }

    /// The studies that [`Self::complete`] has found without a record.
    pub fn missing(&self) -> usize {
        self.missing
    }

    pub fn any_recorded(&self) -> bool {
        records::list(&self.folder).is_ok_and(|paths| !paths.is_empty())
    }

    /// Gives `None` for a missing or damaged record, and refuses one of a later format.
    pub fn read<T: Serialize + DeserializeOwned>(
        &self,
        study: &str,
        dataset: &str,
    ) -> Result<Option<Record<T>>> {
        let path = self.path(study, dataset);
        Ok(match records::read(&path)? {
            Held::Sound(record) => Some(record),
            Held::Nothing => None,
            Held::Damaged => {
                let path = path.display();
                note(&format!(
                    "note: {path} is damaged, so it counts as not done"
                ));
                None
            }
        })
    }

    /// Runs a study and records its result, unless that is done already.
    pub fn complete<T: Serialize + DeserializeOwned>(
        &mut self,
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
        self.missing += 1;
        if !self.runs {
            return Ok(());
        }
        records::create(&self.folder)
            .with_context(|| format!("cannot create {}", self.folder.display()))?;
        note(&format!("Bounds: {study} on {dataset}"));
        let start = Instant::now();
        let record = Record {
            format: Record::<T>::FORMAT,
            origin: origin.clone(),
            result: run().with_context(|| format!("{study} on {dataset}"))?,
            seconds: start.elapsed().as_secs_f64(),
        };
        records::write(&path, &record)
    }

    fn path(&self, study: &str, dataset: &str) -> PathBuf {
        let name = format!("{study}_{dataset}.json");
        self.folder.join(records::FOLDER).join(name)
    }
}
