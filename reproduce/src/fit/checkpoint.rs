//! What a long run leaves after each round, so that it can go on from there.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use genboost_boost::Archive;

use crate::store::{scratch, scratch_path};
use crate::study::run::Run;

const FOLDER: &str = "checkpoints";
/// The names of the archive's entries.
const STATE: &str = "state";
const SECONDS: &str = "seconds";

/// Less work than this is not worth a file.
const LEAST_WORK: Duration = Duration::from_secs(1);

/// One run's checkpoint, and its clock.
pub struct Checkpoints {
    folder: PathBuf,
    path: PathBuf,
    started: Instant,
    saved: Instant,
    /// The time that the resumed rounds took.
    earlier_seconds: f64,
}

impl Checkpoints {
    pub fn start(folder: &Path, run: &Run) -> Self {
        Self {
            folder: folder.to_owned(),
            path: scratch_path(folder, FOLDER).join(format!("{}.safetensors", run.id())),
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
        let archive = Archive::load(&self.path).ok()?;
        let state = restore(&archive, STATE).ok()?;
        self.earlier_seconds = archive.get(SECONDS).ok()?;
        Some(state)
    }

    /// A checkpoint that cannot be written is no reason to give up the run itself.
    pub fn save<E: Into<anyhow::Error>>(
        &mut self,
        store: impl FnOnce(&mut Archive, &str) -> Result<(), E>,
    ) {
        if self.saved.elapsed() < LEAST_WORK {
            return;
        }
        let write = || -> anyhow::Result<()> {
            let mut archive = Archive::default();
            store(&mut archive, STATE).map_err(Into::into)?;
            archive.put(SECONDS, &self.seconds())?;
            scratch(&self.folder, FOLDER)?;
            Ok(archive.save(&self.path)?)
        };
        drop(write());
        self.saved = Instant::now();
    }

    /// The run's time so far, with that of the rounds that it resumed from.
    pub fn seconds(&self) -> f64 {
        self.earlier_seconds + self.started.elapsed().as_secs_f64()
    }

    pub fn discard(&mut self) {
        drop(fs::remove_file(&self.path));
        self.earlier_seconds = 0.0;
    }
}
