//! A round between two of its epochs, from which a fit can go on.

use ndarray::Ix1;

use crate::archive::{Archive, damaged};
use crate::engine::TrainerState;
use crate::error::Result;
use crate::schedule::Reached;
use crate::settings::Settings;

/// An unfinished round. An [`Observer`](crate::Observer) asks for one, and
/// [`Training::resume_round`](crate::Training::resume_round) takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub(crate) settings: Settings,
    pub(crate) round: usize,
    /// Those that are done.
    pub(crate) epochs: usize,
    pub(crate) schedule: Reached,
    pub(crate) trainer: TrainerState,
}

impl Snapshot {
    /// The round, counted from 1.
    pub fn round(&self) -> usize {
        self.round
    }

    /// The epochs of that round that are done.
    pub fn epochs(&self) -> usize {
        self.epochs
    }

    /// Puts it in `archive`, under names that start with `name`.
    pub fn store(&self, archive: &mut Archive, name: &str) -> Result<()> {
        archive.put(&format!("{name}.settings"), &self.settings)?;
        // The lowest loss may be infinite, which JSON cannot say.
        let numbers = [
            self.round as u64,
            self.epochs as u64,
            self.schedule.rate.to_bits(),
            self.schedule.lowest_loss.to_bits(),
            self.schedule.steps_done as u64,
            self.schedule.stalled_steps as u64,
            self.trainer.steps,
            self.trainer.arrays.len() as u64,
        ];
        archive.put_integers(&format!("{name}.numbers"), &numbers);
        for (index, array) in self.trainer.arrays.iter().enumerate() {
            archive.put_array(&format!("{name}.array.{index}"), array.view());
        }
        Ok(())
    }

    /// What [`Self::store`] put there.
    pub fn restore(archive: &Archive, name: &str) -> Result<Self> {
        let numbers = archive.integers(&format!("{name}.numbers"))?;
        let [
            round,
            epochs,
            rate,
            lowest_loss,
            steps_done,
            stalled_steps,
            steps,
            arrays,
        ] = numbers[..]
        else {
            return Err(damaged("a snapshot has eight numbers"));
        };
        let array = |index| archive.array::<Ix1>(&format!("{name}.array.{index}"));
        Ok(Self {
            settings: archive.get(&format!("{name}.settings"))?,
            round: round as usize,
            epochs: epochs as usize,
            schedule: Reached {
                rate: f64::from_bits(rate),
                lowest_loss: f64::from_bits(lowest_loss),
                steps_done: steps_done as usize,
                stalled_steps: stalled_steps as usize,
            },
            trainer: TrainerState {
                steps,
                arrays: (0..arrays).map(array).collect::<Result<_>>()?,
            },
        })
    }
}
