//! How a model turns a table or images into the numbers that it reads.

use std::path::Path;

use genboost_boost::{Examples, Shape};
use genboost_data::{ImageFiles, ImageShape};
use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::error::{Error, Result};
use crate::fingerprints;
use crate::table::{Encoded, Encoder, ReadOptions, Warning};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Encoding {
    Table(Encoder),
    Images(ImageEncoding),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ImageEncoding {
    pub shape: ImageShape,
    pub classes: Vec<String>,
    /// Whether the blocks are convolutions, rather than dense on the flat pixels.
    pub convolutional: bool,
}

/// Encoded rows that have labels.
pub(crate) struct Labelled {
    pub features: Array2<f32>,
    pub labels: Vec<usize>,
    pub weights: Option<Vec<f32>>,
    pub fingerprints: Vec<u64>,
    pub warnings: Vec<String>,
}

impl Encoding {
    pub fn classes(&self) -> &[String] {
        match self {
            Self::Table(encoder) => encoder.classes(),
            Self::Images(images) => &images.classes,
        }
    }

    /// The numbers in an encoded row. The shape may come from a file, so it may overflow.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Table(encoder) => Some(encoder.width()),
            Self::Images(ImageEncoding { shape, .. }) => {
                (shape.height.checked_mul(shape.width))?.checked_mul(shape.channels)
            }
        }
    }

    /// The images' shape, if the blocks are convolutions.
    pub fn convolutions(&self) -> Option<ImageShape> {
        match self {
            Self::Images(images) if images.convolutional => Some(images.shape),
            _ => None,
        }
    }

    /// Reads labelled rows of the kind that this encodes.
    pub fn read(&self, path: &Path, options: &ReadOptions) -> Result<Data> {
        match self {
            Self::Table(_) if path.is_dir() => Err(self.refuse("a folder")),
            Self::Table(encoder) => Ok(Data::Table(encoder.read(path, options)?)),
            Self::Images(_) if path.is_file() => Err(self.refuse("a single file")),
            Self::Images(_) => Ok(Data::Images(ImageFiles::by_class(path)?)),
        }
    }

    /// Every row, and what was odd about them.
    pub fn features(&self, data: &Data) -> Result<(Array2<f32>, Vec<String>)> {
        match (self, data) {
            (Self::Table(encoder), Data::Table(table)) => {
                let (features, warnings) = encoder.features(table)?;
                Ok((features, in_words(&warnings)))
            }
            (Self::Images(images), Data::Images(files)) => {
                Ok((files.read(images.shape)?, Vec::new()))
            }
            _ => Err(self.refuse(data.kind())),
        }
    }

    /// The rows that have a label, of which there is at least one.
    pub fn labelled(&self, data: &Data) -> Result<Labelled> {
        let rows = match (self, data) {
            (Self::Table(encoder), Data::Table(table)) => encoder.encode(table)?.into(),
            (Self::Images(images), Data::Images(files)) => images.labelled(files)?,
            _ => return Err(self.refuse(data.kind())),
        };
        match rows.labels.is_empty() {
            true => Err(Error::NoLabels),
            false => Ok(rows),
        }
    }

    fn refuse(&self, got: &'static str) -> Error {
        let expected = match self {
            Self::Table(_) => "a table",
            Self::Images(_) => "a folder of images",
        };
        Error::WrongInput { expected, got }
    }

    pub fn examples<'a>(&self, rows: &'a Labelled) -> Result<Examples<'a>> {
        let labels = ArrayView1::from(&rows.labels);
        let mut examples = Examples::new(rows.features.view(), labels, self.classes().len())?;
        if let Some(weights) = &rows.weights {
            examples = examples.weighted(weights.into())?;
        }
        if let Some(shape) = self.convolutions() {
            examples = examples.images(Shape::new(shape.height, shape.width, shape.channels))?;
        }
        Ok(examples)
    }
}

impl ImageEncoding {
    pub fn labelled(&self, files: &ImageFiles) -> Result<Labelled> {
        if files.classes().is_empty() {
            return Err(Error::NoClasses);
        }
        // The folder may hold only some of the model's classes.
        let own_class = |name: &String| {
            let place = self.classes.iter().position(|class| class == name);
            place.ok_or_else(|| Error::UnknownClass {
                unknown: name.clone(),
                known: self.classes.clone(),
            })
        };
        let classes = files.classes().iter().map(own_class);
        let classes = classes.collect::<Result<Vec<_>>>()?;
        let features = files.read(self.shape)?;
        Ok(Labelled {
            labels: files.labels().iter().map(|&label| classes[label]).collect(),
            weights: None,
            fingerprints: features.outer_iter().map(fingerprints::of_image).collect(),
            warnings: Vec::new(),
            features,
        })
    }
}

impl From<Encoded> for Labelled {
    fn from(encoded: Encoded) -> Self {
        Self {
            features: encoded.features,
            labels: encoded.labels,
            weights: encoded.weights,
            fingerprints: encoded.fingerprints,
            warnings: in_words(&encoded.warnings),
        }
    }
}

pub(crate) fn in_words(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(Warning::to_string).collect()
}
