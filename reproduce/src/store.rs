//! The output folder. It is all that runs share, and each file in it is replaced atomically.

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::study::record::{FORMAT, Record};
use crate::study::run::Run;

const RECORDS: &str = "records";
const SCRATCH: &str = "scratch";

/// The sound records of one output folder, by run.
pub struct Store {
    folder: PathBuf,
    records: BTreeMap<String, Record>,
    /// Files among the records that could not be used. Their runs count as not done.
    pub damaged: Vec<PathBuf>,
}

impl Store {
    /// Reads every record under `folder`, which need not exist.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut store = Self {
            folder: folder.to_owned(),
            records: BTreeMap::new(),
            damaged: Vec::new(),
        };
        let entries = match fs::read_dir(folder.join(RECORDS)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(store),
            entries => entries.with_context(|| unusable(folder))?,
        };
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

    /// Makes the folder ready for records.
    pub fn create(&self) -> Result<()> {
        fs::create_dir_all(self.folder.join(RECORDS)).with_context(|| unusable(&self.folder))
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

fn unusable(folder: &Path) -> String {
    format!("cannot use {} as the output folder", folder.display())
}

/// Makes a subfolder for files that are not results. Git ignores it.
pub fn scratch(folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(SCRATCH).join(name);
    fs::create_dir_all(&path).with_context(|| unusable(folder))?;
    write_atomically(&folder.join(SCRATCH).join(".gitignore"), b"*\n")?;
    Ok(path)
}

/// Where [`scratch`] would make `name`.
pub fn scratch_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(SCRATCH).join(name)
}

/// Whether `run` has a sound record at this moment.
pub fn is_done(folder: &Path, run: &Run) -> bool {
    read(&folder.join(record_path(run))).is_ok_and(|record| record.is_some())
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
    let text = record.to_text()?;
    write_atomically(&folder.join(record_path(&record.run)), text.as_bytes())
}

/// Leaves at `path` either the old content or all of the new, whenever the process is killed.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let mut builder = tempfile::Builder::new();
        // Temporary files are private by default. Results should follow the umask.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(
            std::path::absolute(path)?
                .parent()
                .context("it has no folder")?,
        )?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
