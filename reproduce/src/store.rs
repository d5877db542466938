//! The output folder. It is all that runs share, and each file in it is replaced atomically.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::record::{FORMAT, Record};
use crate::run::Run;

const RECORDS: &str = "records";

/// The sound records of one output folder, by run.
pub struct Store {
    folder: PathBuf,
    records: BTreeMap<String, Record>,
    /// Files among the records that could not be used. Their runs count as not done.
    pub damaged: Vec<PathBuf>,
}

impl Store {
    /// Reads every record under `folder`, which is created if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut store = Self {
            folder: folder.to_owned(),
            records: BTreeMap::new(),
            damaged: Vec::new(),
        };
        let records = folder.join(RECORDS);
        let entries = fs::create_dir_all(&records)
            .and_then(|()| fs::read_dir(&records))
            .with_context(|| format!("cannot use {} as the output folder", folder.display()))?;
        for entry in entries {
            let path = entry?.path();
            if path
                .extension()
                .is_some_and(|extension| extension == "json")
            {
                match read(&path)? {
                    Some(record) => drop(store.records.insert(record.id.clone(), record)),
                    None => store.damaged.push(path),
                }
            }
        }
        store.damaged.sort();
        Ok(store)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, run: &Run) -> Option<&Record> {
        self.records.get(&run.id())
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.values()
    }

    /// Takes in the record that another process has just written for `run`.
    pub fn collect(&mut self, run: &Run) -> Result<&Record> {
        let path = self.folder.join(record_path(run));
        let record = read(&path)?.with_context(|| format!("{} is damaged", path.display()))?;
        Ok(self.records.entry(record.id.clone()).or_insert(record))
    }
}

/// Where a run's record lies, from the output folder.
pub fn record_path(run: &Run) -> String {
    let Run {
        dataset,
        method,
        stage,
        ..
    } = run;
    format!("{RECORDS}/{dataset}_{method}_{stage}_{}.json", run.id())
}

/// Gives `None` for a damaged record. One of a later format is an error, so that it is not
/// mistaken for a damaged one and overwritten.
fn read(path: &Path) -> Result<Option<Record>> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    if let Ok(Header { format }) = serde_json::from_slice(&bytes) {
        ensure!(
            format <= FORMAT,
            "{} has record format {format}, and this version reads up to {FORMAT}; \
             update genboost or give another --out",
            path.display()
        );
    }
    Ok(serde_json::from_slice(&bytes).ok().filter(Record::is_sound))
}

pub fn write_record(folder: &Path, record: &Record) -> Result<()> {
    let text = serde_json::to_string_pretty(record)? + "\n";
    write_atomically(&folder.join(record_path(&record.run)), text.as_bytes())
}

/// Leaves at `path` either the old content or all of the new, whenever the process is killed.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let mut builder = tempfile::Builder::new();
        // Temporary files are private by default. Results should follow the umask.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(path.parent().context("it has no folder")?)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
