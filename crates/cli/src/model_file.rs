//! The model file: the fitted model and how it reads rows, in one [`Archive`].

use std::path::{Path, PathBuf};

use genboost_learn::{self as learn, Archive};

use crate::error::Result;
use crate::model::Model;
use crate::reading::Reading;
use crate::upgrade::{self, Past};

const READING: &str = "reading";
const ANNOTATION: &str = "annotation";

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
        Ok(self.fitted.save_with(self.own_entries()?, path)?)
    }

    /// The bytes of that first file, which say nothing of single rows.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut archive = self.own_entries()?;
        self.fitted.store(&mut archive)?;
        Ok(archive.to_bytes()?)
    }

    fn own_entries(&self) -> Result<Archive> {
        let mut archive = Archive::default();
        archive.put(READING, &self.reading)?;
        if let Some(text) = &self.annotation {
            archive.put(ANNOTATION, text)?;
        }
        Past::store(self.past.as_ref(), &mut archive)?;
        Ok(archive)
    }

    /// Reads a model. A file that is cut, altered or from a newer release is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::restore(Archive::load(&path)?, Some(path.as_ref()))
    }

    /// The same from a file's bytes. Without its file of rows, the model cannot check for leaks.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::restore(Archive::from_bytes(bytes)?, None)
    }

    fn restore(archive: Archive, path: Option<&Path>) -> Result<Self> {
        if archive.format() < Self::FORMAT {
            return upgrade::model(archive)?.checked();
        }
        if !archive.contains(READING) {
            return Err(learn::Error::NotAModel.into());
        }
        let model = Self {
            reading: archive.get(READING)?,
            fitted: match path {
                Some(path) => learn::Model::restore(&archive, path)?,
                None => learn::Model::restore_alone(&archive)?,
            },
            past: Past::restore(&archive)?,
            format: archive.format(),
            annotation: archive.get_optional(ANNOTATION)?,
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
