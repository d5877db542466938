//! The model file: the fitted model and how it reads rows, in one [`Archive`].

use std::path::{Path, PathBuf};

use genboost_learn::{self as learn, Archive};

use crate::error::Result;
use crate::model::Model;
use crate::reading::Reading;
use crate::upgrade::{self, Past};

const READING: &str = "reading";

impl Model {
    /// The version of the files that this release writes.
    pub const FORMAT: u64 = Archive::FORMAT;

    /// Where the hashes of the training rows lie beside a model: `MODEL.rows`. They serve to detect
    /// leaks, and are as private as the rows themselves.
    pub fn rows_path(model: impl AsRef<Path>) -> PathBuf {
        learn::Model::rows_path(model)
    }

    /// Writes one safetensors file, and then the [file of rows](Model::rows_path) if the model has
    /// them. Whatever happens, each holds its old contents or the new.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        archive.put(READING, &self.reading)?;
        Past::store(self.past.as_ref(), &mut archive)?;
        Ok(self.fitted.save_with(archive, path)?)
    }

    /// Reads a model. A file that is cut, altered or from a newer release is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let archive = Archive::load(&path)?;
        if archive.format() < Self::FORMAT {
            return upgrade::model(archive)?.checked();
        }
        if !archive.contains(READING) {
            return Err(learn::Error::NotAModel.into());
        }
        let model = Self {
            reading: archive.get(READING)?,
            fitted: learn::Model::restore(&archive, path)?,
            past: Past::restore(&archive)?,
            format: archive.format(),
        };
        model.checked()
    }

    fn checked(self) -> Result<Self> {
        let image = match &self.reading {
            Reading::Table(_) => None,
            Reading::Images(pictures) => Some(pictures.shape.into()),
        };
        if self.fitted.task() != self.reading.task() || self.fitted.encoder().image() != image {
            let cause = "how it reads rows does not fit its weights".to_owned();
            return Err(genboost_boost::Error::Damaged(cause).into());
        }
        Ok(self)
    }

    /// The format of the file that it was loaded from, or else [`Model::FORMAT`].
    pub fn format(&self) -> u64 {
        self.format
    }
}
