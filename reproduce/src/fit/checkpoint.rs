//! What a long run leaves after each round, and part way through one, so that it can go on from there.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use genboost_boost::{Archive, Snapshot};

use crate::store::{scratch, scratch_path};
use crate::study::run::Run;

const FOLDER: &str = "checkpoints";
/// The names of the archive's entries.
const STATE: &str = "state";
const SECONDS: &str = "seconds";

/// Less work than this is not worth a file.
const LEAST_WORK: Duration = Duration::from_secs(1);

/// Training goes on for this many times as long as a snapshot took to write, before the next.
const WORK_PER_SNAPSHOT: u32 = 100;

/// One run's checkpoint, and its clock.
pub struct Checkpoints {
    folder: PathBuf,
    path: PathBuf,
    /// Of the round in training. It has a file of its own, as the earlier rounds may be large.
    snapshot_path: PathBuf,
    snapshot_due: Instant,
    started: Instant,
    saved: Instant,
    /// The time that the resumed rounds took.
    earlier_seconds: f64,
}

impl Checkpoints {
    pub fn start(folder: &Path, run: &Run) -> Self {
        let path = scratch_path(folder, FOLDER).join(format!("{}.safetensors", run.id()));
        Self {
            folder: folder.to_owned(),
            snapshot_path: path.with_extension("round"),
            snapshot_due: Instant::now() + LEAST_WORK,
            path,
            started: Instant::now(),
            saved: Instant::now(),
            earlier_seconds: 0.0,
        }
    }

    /// A checkpoint that is absent or damaged only means that the run starts again.
    pub fn load<T, E>(
        &mut self,
        restore: impl FnOnce(&Archive, &str) -> Result<T, E>,
    ) -> Option<T> {
        self.read(&self.path.clone(), restore)
    }

    pub fn load_snapshot(&mut self) -> Option<Snapshot> {
        self.read(&self.snapshot_path.clone(), Snapshot::restore)
    }

    pub fn save<E: Into<anyhow::Error>>(
        &mut self,
        store: impl FnOnce(&mut Archive, &str) -> Result<(), E>,
    ) {
        if self.saved.elapsed() >= LEAST_WORK {
            self.write(&self.path, store);
            self.saved = Instant::now();
        }
    }

    pub fn wants_snapshot(&self) -> bool {
        Instant::now() >= self.snapshot_due
    }

    pub fn save_snapshot(&mut self, snapshot: &Snapshot) {
        let start = Instant::now();
        self.write(&self.snapshot_path, |archive, name| {
            snapshot.store(archive, name)
        });
        self.snapshot_due = Instant::now() + LEAST_WORK.max(WORK_PER_SNAPSHOT * start.elapsed());
    }

    fn read<T, E>(
        &mut self,
        path: &Path,
        restore: impl FnOnce(&Archive, &str) -> Result<T, E>,
    ) -> Option<T> {
        let archive = Archive::load(path).ok()?;
        let state = restore(&archive, STATE).ok()?;
        self.earlier_seconds = self.earlier_seconds.max(archive.get(SECONDS).ok()?);
        Some(state)
    }

    /// A checkpoint that cannot be written is no reason to give up the run itself.
    fn write<E: Into<anyhow::Error>>(
        &self,
        path: &Path,
        store: impl FnOnce(&mut Archive, &str) -> Result<(), E>,
    ) {
        let write = || -> anyhow::Result<()> {
            let mut archive = Archive::default();
            store(&mut archive, STATE).map_err(Into::into)?;
            archive.put(SECONDS, &self.seconds())?;
            scratch(&self.folder, FOLDER)?;
            Ok(archive.save(path)?)
        };
        drop(write());
    }

    /// The run's time so far, with that of the rounds that it resumed from.
    pub fn seconds(&self) -> f64 {
        self.earlier_seconds + self.started.elapsed().as_secs_f64()
    }

    pub fn discard(&mut self) {
        drop(fs::remove_file(&self.path));
        drop(fs::remove_file(&self.snapshot_path));
        self.earlier_seconds = 0.0;
    }
}
