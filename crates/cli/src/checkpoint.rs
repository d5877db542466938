//! What a fit goes on from, and the file in which it keeps that.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use genboost_learn::{self as learn, Archive, Monitor, Options, RoundScore, Status};

use crate::error::Result;
use crate::model::Model;
use crate::upgrade::{Past, Unfinished};

const ENTRY: &str = "checkpoint";
/// A round that took less than this many times the last checkpoint's writing gets none.
const WORK_PER_WRITE: u32 = 10;

/// An earlier fit, for [`Fit::resume`](crate::Fit::resume).
#[derive(Clone, Debug)]
pub struct Checkpoint(pub(crate) State);

#[derive(Clone, Debug)]
pub(crate) enum State {
    Current(Box<learn::Checkpoint>),
    Past(Box<Unfinished>),
}

impl Checkpoint {
    /// Reads the file of [`Fit::checkpoint_to`](crate::Fit::checkpoint_to).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let archive = Archive::load(path)?;
        match Unfinished::is_in(&archive) {
            true => Ok(Self(State::Past(
                Unfinished::restore(archive, ENTRY)?.into(),
            ))),
            false => Ok(learn::Checkpoint::restore(&archive, ENTRY)?.into()),
        }
    }

    /// The options of its fit.
    pub fn options(&self) -> &Options {
        match &self.0 {
            State::Current(checkpoint) => checkpoint.options(),
            State::Past(unfinished) => &unfinished.options,
        }
    }
}

impl From<learn::Checkpoint> for Checkpoint {
    fn from(checkpoint: learn::Checkpoint) -> Self {
        Self(State::Current(checkpoint.into()))
    }
}

impl Model {
    /// Its members, from which a fit can go on. What the blend left out is trained again.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(match Unfinished::of(self)? {
            Some(unfinished) => Checkpoint(State::Past(unfinished.into())),
            None => self.fitted.checkpoint().into(),
        })
    }
}

/// Writes a fit's checkpoints, and passes everything on to the caller's monitor.
pub(crate) struct Keeper<'a> {
    pub monitor: &'a mut dyn Monitor,
    pub path: Option<&'a Path>,
    pub past: Option<&'a Past>,
    pub next_write: Instant,
}

impl Monitor for Keeper<'_> {
    fn progress(&mut self, status: &Status) -> ControlFlow<()> {
        self.monitor.progress(status)
    }

    fn round_finished(&mut self, round: &RoundScore) {
        self.monitor.round_finished(round);
    }

    fn checkpoint(&mut self, checkpoint: &learn::Checkpoint) -> learn::Result<()> {
        let start = Instant::now();
        if let Some(path) = self.path.filter(|_| start >= self.next_write) {
            let mut archive = Archive::default();
            checkpoint.store(&mut archive, ENTRY)?;
            Past::store(self.past, &mut archive)?;
            archive.save(path)?;
            self.next_write = Instant::now() + WORK_PER_WRITE * start.elapsed();
        }
        self.monitor.checkpoint(checkpoint)
    }
}
