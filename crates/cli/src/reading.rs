//! How a model reads the user's rows: by a table's schema, or as images of one shape.

use std::collections::HashSet;
use std::path::Path;

use genboost_data::{ImageFiles, ImageShape, Rendering};
use genboost_learn::{
    Categories, Columns, Dataset, Encoder, Features, ImageSpool, Shape, Target, Task, Values,
};
use ndarray::{Array1, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use crate::compute::default_memory;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::table::{self, ReadOptions, Roles, Schema, Warning};

/// The values of images that are read together on their way to a file.
const VALUES_AT_ONCE: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reading {
    Table(Schema),
    Images(Pictures),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pictures {
    pub shape: ImageShape,
    pub rendering: Rendering,
    pub classes: Vec<String>,
}

/// The rows that have a label.
#[derive(Clone)]
pub(crate) struct Labelled {
    /// Their places among all the rows.
    pub rows: Vec<usize>,
    pub features: Features,
    /// One of these two is empty.
    pub labels: Vec<usize>,
    pub numbers: Vec<f64>,
    pub weights: Option<Vec<f32>>,
    pub groups: Option<Categories>,
    pub times: Option<Values>,
    pub left_out: Option<Columns>,
    pub warnings: Vec<Warning>,
}

impl From<table::Labelled> for Labelled {
    fn from(rows: table::Labelled) -> Self {
        Self {
            rows: rows.rows,
            features: rows.columns.into(),
            labels: rows.labels,
            numbers: rows.numbers,
            weights: rows.weights,
            groups: rows.groups,
            times: rows.times,
            left_out: rows.left_out,
            warnings: rows.warnings,
        }
    }
}

impl Reading {
    /// How to read training rows, and a table's rows as read in that way. Images get a shape of at
    /// most `side` pixels each way.
    pub fn infer(
        data: &Data,
        roles: Option<&Roles>,
        side: usize,
    ) -> Result<(Self, Vec<Warning>, Option<Labelled>)> {
        let files = match (data, roles) {
            (Data::Table(_), None) => return Err(Error::NoTarget),
            (Data::Images(_), Some(_)) => return Err(Error::ImagesHaveNoColumns),
            (Data::Table(table), Some(roles)) => {
                let (schema, warnings, rows) = Schema::infer_labelled(table, roles)?;
                return Ok((Self::Table(schema), warnings, Some(rows.into())));
            }
            (Data::Images(files), None) => files,
        };
        let pictures = match files.classes().to_vec() {
            classes if classes.is_empty() => return Err(Error::NoClasses),
            classes if classes.len() == 1 => return Err(Error::OneClass(classes)),
            classes => Pictures {
                shape: files.working_shape(side)?,
                rendering: files.rendering(),
                classes,
            },
        };
        Ok((Self::Images(pictures), Vec::new(), None))
    }

    /// Without the columns and the categories that `encoder` has no use for.
    pub fn of_sources(mut self, encoder: &Encoder) -> Self {
        if let Self::Table(schema) = &mut self {
            let used =
                HashSet::<_>::from_iter(encoder.sources().into_iter().map(|source| source.name));
            schema.retain(|name| used.contains(name));
            (encoder.levels())
                .for_each(|(column, levels)| schema.retain_spellings(column, &levels));
        }
        self
    }

    pub fn classes(&self) -> &[String] {
        match self {
            Self::Table(schema) => schema.classes(),
            Self::Images(pictures) => &pictures.classes,
        }
    }

    /// The class that a user means. Case and the spelling of a number count only where they tell two apart.
    pub fn class(&self, name: &str) -> Result<usize> {
        let (classes, value) = (self.classes(), name.parse::<f64>().ok());
        if classes.is_empty() {
            return Err(genboost_boost::Error::NotClasses.into());
        }
        let is_alike = |class: &String| {
            class.to_lowercase() == name.to_lowercase()
                || (value.is_some() && class.parse().ok() == value)
        };
        let alike = Vec::from_iter((0..classes.len()).filter(|&class| is_alike(&classes[class])));
        match (classes.iter().position(|class| class == name), &alike[..]) {
            (Some(class), _) | (None, &[class]) => Ok(class),
            _ => Err(Error::UnknownClass {
                unknown: name.to_owned(),
                known: classes.to_vec(),
            }),
        }
    }

    pub fn task(&self) -> Task {
        match self.classes().len() {
            0 => Task::Numbers(1),
            classes => Task::Classes(classes),
        }
    }

    /// Reads labelled rows of its own kind.
    pub fn read(&self, path: &Path, options: &ReadOptions) -> Result<Data> {
        match self {
            Self::Table(_) if Data::is_image_folder(path) => {
                Err(self.refuse("a folder without its parts"))
            }
            Self::Table(schema) => Ok(Data::Table(
                schema.read(path, &options.clone().memory(default_memory()))?,
            )),
            Self::Images(_) if path.is_file() => Err(self.refuse("a single file")),
            Self::Images(_) => Ok(Data::Images(ImageFiles::by_class(path)?)),
        }
    }

    /// Every row, and what was odd about them.
    pub fn features(&self, data: &Data) -> Result<(Features, Vec<Warning>)> {
        match (self, data) {
            (Self::Table(schema), Data::Table(table)) => {
                let (columns, warnings) = schema.columns(table)?;
                Ok((columns.into(), warnings))
            }
            (Self::Images(pictures), Data::Images(files)) => Ok((
                pictures.features(files, pictures.fit_at_ease(files))?,
                Vec::new(),
            )),
            _ => Err(self.refuse(data.kind())),
        }
    }

    pub fn labelled(&self, data: &Data) -> Result<Labelled> {
        match (self, data) {
            (Self::Table(schema), Data::Table(table)) => Ok(schema.labelled(table)?.into()),
            (Self::Images(pictures), Data::Images(files)) => {
                pictures.labelled(files, pictures.fit_at_ease(files))
            }
            _ => Err(self.refuse(data.kind())),
        }
    }

    /// Those rows as the estimator takes them, and what was odd about them.
    pub fn dataset(&self, rows: Labelled) -> Result<(Dataset, Vec<Warning>)> {
        let mut dataset = match (self, self.task()) {
            (Self::Table(schema), Task::Numbers(_)) => {
                let numbers = Array1::from(rows.numbers).insert_axis(Axis(1));
                Dataset::of_numbers(rows.features, numbers)?
                    .named(vec![schema.target().to_owned()])?
            }
            (_, task) => {
                let target = Target::classes(ArrayView1::from(&rows.labels), task.outputs())?;
                Dataset::new(rows.features, target)?.named(self.classes().to_vec())?
            }
        };
        if let Some(weights) = &rows.weights {
            dataset = dataset.weighted(weights)?;
        }
        if let Self::Table(schema) = self {
            if let Some((column, groups)) = schema.group().zip(rows.groups) {
                dataset = dataset.grouped(column, &groups)?;
            }
            if let Some((column, times)) = schema.time().zip(rows.times) {
                dataset = dataset.timed(column, &times)?;
            }
        }
        if let Some(columns) = rows.left_out {
            dataset = dataset.with_left_out(columns)?;
        }
        Ok((dataset, rows.warnings))
    }

    fn refuse(&self, got: &'static str) -> Error {
        let expected = match self {
            Self::Table(_) => "a table",
            Self::Images(_) => "a folder of images",
        };
        Error::WrongInput { expected, got }
    }
}

impl Pictures {
    /// Unless they are kept `in_memory`, the images go to a temporary file.
    pub fn labelled(&self, files: &ImageFiles, in_memory: bool) -> Result<Labelled> {
        Ok(Labelled {
            rows: (0..files.len()).collect(),
            labels: self.labels(files)?,
            features: self.features(files, in_memory)?,
            numbers: Vec::new(),
            weights: None,
            groups: None,
            times: None,
            left_out: None,
            warnings: Vec::new(),
        })
    }

    fn features(&self, files: &ImageFiles, in_memory: bool) -> Result<Features> {
        let shape = Shape::from(self.shape);
        if in_memory {
            return Ok(Features::images(
                files.read_with(self.shape, self.rendering)?,
                shape,
            )?);
        }
        let mut spool = ImageSpool::new(shape)?;
        for chunk in files.chunks_with(self.shape, self.rendering, VALUES_AT_ONCE / shape.values())
        {
            spool.push(chunk?.1.view())?;
        }
        Ok(spool.finish())
    }

    /// Whether the images take no more than half of the memory.
    fn fit_at_ease(&self, files: &ImageFiles) -> bool {
        let image = Shape::from(self.shape).values() * size_of::<f32>();
        (files.len() as u64).saturating_mul(image as u64) <= default_memory() / 2
    }

    /// The folder may hold only some of the classes.
    fn labels(&self, files: &ImageFiles) -> Result<Vec<usize>> {
        if files.classes().is_empty() {
            return Err(Error::NoClasses);
        }
        let own_class = |name: &String| {
            let place = self.classes.iter().position(|class| class == name);
            place.ok_or_else(|| Error::UnknownClass {
                unknown: name.clone(),
                known: self.classes.clone(),
            })
        };
        let classes = files
            .classes()
            .iter()
            .map(own_class)
            .collect::<Result<Vec<_>>>()?;
        Ok(files.labels().iter().map(|&label| classes[label]).collect())
    }
}
