//! The model file: the classifier, its encoding and its fingerprints in one [`Archive`].

use std::path::Path;

use genboost_boost::Archive;

use crate::compute::{Compute, Device};
use crate::encoding::Encoding;
use crate::error::{Error, Result};
use crate::fingerprints::Fingerprints;
use crate::model::Model;
use crate::recipe::Classifier;

const CLASSIFIER: &str = "classifier";
const ENCODING: &str = "encoding";
const FINGERPRINTS: &str = "fingerprints";

impl Model {
    /// The version of the files that this release writes.
    pub const FORMAT: u64 = 1;

    /// Writes one safetensors file. Whatever happens, `path` holds its old contents or the new.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.classifier.store(&mut archive, CLASSIFIER)?;
        archive.put(ENCODING, &self.encoding)?;
        archive.put_integers(FINGERPRINTS, self.trained_on.as_slice());
        Ok(archive.save(path)?)
    }

    /// Reads a model. A file that is cut, altered or from a newer release is refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let archive = Archive::load(path)?;
        if !archive.contains(ENCODING) {
            return Err(Error::NotAModel);
        }
        let encoding: Encoding = archive.get(ENCODING)?;
        let classifier = Classifier::restore(&archive, CLASSIFIER)?;
        if encoding.width() != Some(classifier.input_width())
            || encoding.classes().len() != classifier.classes()
        {
            let cause = "its encoding does not fit its weights".to_owned();
            return Err(genboost_boost::Error::Damaged(cause).into());
        }
        let trained_on = Fingerprints::new(archive.integers(FINGERPRINTS)?);
        Self::new(encoding, classifier, trained_on).compute(&Compute {
            device: Device::Cpu,
            ..Compute::default()
        })
    }
}
