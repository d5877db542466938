//! A [`Model`] in an [`Archive`], with nothing for each row. Reading checks that it can predict.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use genboost_boost::{Archive, Task};
use serde::{Deserialize, Serialize};

use crate::decide::Spread;
use crate::encode::{Encoder, Regressions, Statistics};
use crate::error::{Error, Result, sound};
use crate::member::{Member, Stored};
use crate::model::{Header, Model, Part, PartHeader};
use crate::recipe::Form;
use crate::scale::Scaler;
use crate::training_rows::{TrainedOn, TrainingRows};

const ENTRY: &str = Model::ENTRY;

#[derive(Serialize, Deserialize)]
struct Layout {
    header: Header,
    encoder: Encoder,
    scalers: BTreeMap<Form, Scaler>,
    statistics: Vec<Statistics>,
    parts: Vec<(PartHeader, Vec<(usize, Stored)>)>,
    spread: Option<Stored>,
    /// The digest of the file of rows.
    rows: String,
}

impl Model {
    /// The name of its entry in an archive.
    pub const ENTRY: &str = "estimator";

    /// Where the hashes of the training rows lie beside a model: `MODEL.rows`. They serve to detect
    /// leaks, and are as private as the rows themselves.
    pub fn rows_path(model: impl AsRef<Path>) -> PathBuf {
        model.as_ref().with_added_extension("rows")
    }

    /// Writes one safetensors file, and then the [file of rows](Model::rows_path) if the model has
    /// them. Whatever happens, each holds its old contents or the new.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(Archive::default(), path)
    }

    /// The same, with whatever else `archive` holds.
    pub fn save_with(&self, mut archive: Archive, path: impl AsRef<Path>) -> Result<()> {
        self.store(&mut archive)?;
        archive.save(&path)?;
        (self.trained_on.rows()).map_or(Ok(()), |rows| rows.save(&Self::rows_path(path)))
    }

    /// Adds it to `archive`, without its rows' hashes.
    pub fn store(&self, archive: &mut Archive) -> Result<()> {
        let mut parts = Vec::new();
        for (
            family,
            Part {
                header, members, ..
            },
        ) in self.parts.iter().enumerate()
        {
            let store = |(number, member): &(usize, Arc<Member>)| {
                Ok((
                    *number,
                    member.store(archive, format!("{ENTRY}.family{family}.member{number}"))?,
                ))
            };
            parts.push((
                header.clone(),
                members.iter().map(store).collect::<Result<_>>()?,
            ));
        }
        if let Some(statistics) = self.statistics.first() {
            statistics.regressions.store(archive, ENTRY);
        }
        let spread = (self.spread.as_ref())
            .map(|spread| spread.trees.store(archive, format!("{ENTRY}.spread")));
        let layout = Layout {
            header: self.header.clone(),
            encoder: (*self.encoder).clone(),
            scalers: self.scalers.clone(),
            statistics: self.statistics.clone(),
            parts,
            spread: spread.transpose()?,
            rows: self.trained_on.digest(),
        };
        Ok(archive.put(ENTRY, &layout)?)
    }

    /// Reads a model. A file that is cut, altered or from a newer release is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::restore(&Archive::load(&path)?, path)
    }

    /// Whether `archive` holds a model.
    pub fn is_in(archive: &Archive) -> bool {
        archive.contains(ENTRY)
    }

    /// Reads the model that [`Self::store`] added. Its file of rows is looked for beside `path`.
    pub fn restore(archive: &Archive, path: impl AsRef<Path>) -> Result<Self> {
        Self::restore_with(archive, Some(Self::rows_path(path)))
    }

    /// The same for an archive that came from no file. Such a model cannot check for leaks.
    pub fn restore_alone(archive: &Archive) -> Result<Self> {
        Self::restore_with(archive, None)
    }

    fn restore_with(archive: &Archive, rows_path: Option<PathBuf>) -> Result<Self> {
        if !Self::is_in(archive) {
            return Err(Error::NotAModel);
        }
        let Layout {
            header,
            encoder,
            scalers,
            mut statistics,
            parts,
            spread,
            rows,
        } = archive.get(ENTRY)?;
        if !statistics.is_empty() {
            let regressions = Regressions::restore(archive, ENTRY, &encoder)?;
            (statistics.iter_mut()).for_each(|fold| fold.regressions = regressions.clone());
        }
        let task = header.loss.task();
        sound(task.check().is_ok(), ENTRY)?;
        let part = |(header, members): (PartHeader, Vec<(usize, Stored)>)| {
            let member =
                |(number, stored)| Ok((number, Arc::new(Member::restore(archive, &stored, task)?)));
            let members = members.into_iter().map(member).collect::<Result<_>>()?;
            Ok(Part::new(header, members))
        };
        let spread = spread.map(|stored| Member::restore(archive, &stored, Spread::TASK));
        let model = Self {
            header,
            encoder: Arc::new(encoder),
            scalers,
            statistics,
            parts: parts.into_iter().map(part).collect::<Result<_>>()?,
            spread: spread.transpose()?.map(Spread::new),
            trained_on: TrainedOn::InFile {
                path: rows_path,
                digest: rows,
            },
            evaluator: None,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
        };
        sound(model.is_sound(), ENTRY).map(|()| model)
    }

    fn is_sound(&self) -> bool {
        let (
            Self {
                header, encoder, ..
            },
            outputs,
        ) = (self, self.task().outputs());
        let is_sound = |Part {
                            header, members, ..
                        }: &Part| {
            let inputs = match header.form {
                Some(form) => self
                    .scalers
                    .get(&form)
                    .filter(|_| encoder.image().is_none())
                    .map(Scaler::width),
                None => encoder.image().map(|_| encoder.width()),
            };
            let reads_them =
                |(_, member): &(usize, Arc<Member>)| Some(member.input_width()) == inputs;
            header.rounds >= 1
                && header.weight.is_finite()
                && !members.is_empty()
                && members.iter().all(reads_them)
        };
        let classes = match self.task() {
            Task::Classes(classes) => classes,
            Task::Numbers(_) => 0,
        };
        let reads_row_and_score = |spread: &Spread| {
            let scaler = self
                .scalers
                .get(&Form::Unclipped)
                .filter(|_| !self.parts.is_empty());
            scaler.is_some_and(|scaler| spread.trees.input_width() == scaler.width() + outputs)
        };
        encoder.is_valid(self.task())
            && header.decision.fits(classes)
            && (header.calibration.iter()).all(|calibration| calibration.fits(classes))
            && header.background.fits(encoder)
            && self.spread.iter().all(reads_row_and_score)
            && [header.names.len(), header.constant_scores.len()] == [outputs; 2]
            && header
                .baseline
                .as_ref()
                .is_none_or(|baseline| baseline.fits(outputs))
            && self
                .scalers
                .values()
                .all(|scaler| scaler.features() == encoder.width())
            && self
                .statistics
                .iter()
                .all(|statistics| statistics.fits(encoder))
            && (self.parts.is_empty() || encoder.has_statistics() != self.statistics.is_empty())
            && self.parts.iter().all(is_sound)
    }

    /// The hashes of its training and validation rows, if they are at hand.
    pub fn training_rows(&self) -> Option<Vec<u64>> {
        Some(self.trained_on.rows().ok()?.hashes.clone())
    }

    /// Takes such hashes from elsewhere than its file of rows.
    #[must_use]
    pub fn with_training_rows(mut self, hashes: Vec<u64>) -> Self {
        self.trained_on = TrainedOn::Held(TrainingRows::of_hashes(hashes).into());
        self
    }
}
