//! The output folder. It is all that runs share, and each file in it is replaced atomically.

mod atomic;
pub mod records;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use self::atomic::write_atomically;
use self::records::Held;
use crate::study::record::Record;
use crate::study::run::Run;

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
        for path in records::list(folder).with_context(|| unusable(folder))? {
            match records::read::<Record>(&path)? {
                Held::Sound(record) => drop(store.records.insert(record.id.clone(), record)),
                Held::Damaged => store.damaged.push(path),
                Held::Nothing => {}
            }
        }
        Ok(store)
    }

    /// Makes the folder ready for records.
    pub fn create(&self) -> Result<()> {
        records::create(&self.folder).with_context(|| unusable(&self.folder))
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
        let Held::Sound(record) = records::read::<Record>(&path)? else {
            bail!("{} is missing or damaged", path.display());
        };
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
    let held = records::read::<Record>(&folder.join(record_path(run)));
    matches!(held, Ok(Held::Sound(_)))
}

/// Where a run's record lies, from the output folder.
pub fn record_path(run: &Run) -> String {
    let Run {
        dataset,
        method,
        stage,
        ..
    } = run;
    let (folder, id) = (records::FOLDER, run.id());
    format!("{folder}/{dataset}_{method}_{stage}_{id}.json")
}

pub fn write_record(folder: &Path, record: &Record) -> Result<()> {
    records::write(&folder.join(record_path(&record.run)), record)
}
