//! Rows to learn from, or to be judged by.

use genboost_boost::error::{check_finite, expect_count};
use genboost_boost::{Shape, Target, Task, Truth};
use ndarray::{ArcArray2, Array2};
use sha2::{Digest, Sha256};

use crate::columns::{Categories, Columns, Values};
use crate::draws::Draws;
use crate::error::{Error, Result};
use crate::groups::Groups;
use crate::pixels::Pixels;
use crate::times::Times;

/// What a model reads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Features {
    /// A table.
    Table(Columns),
    /// Images, from [`Features::images`] or an [`ImageSpool`](crate::ImageSpool).
    #[non_exhaustive]
    Images {
        /// A row for each image.
        pixels: Pixels,
        /// How a row folds into one.
        shape: Shape,
    },
}

/// Features, and the right answer for each row.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) features: Features,
    pub(crate) target: Target,
    /// The target's numbers with all their digits. Classes have no columns here.
    pub(crate) numbers: ArcArray2<f64>,
    pub(crate) names: Vec<String>,
    pub(crate) groups: Option<Groups>,
    pub(crate) times: Option<Times>,
    pub(crate) left_out: Option<Columns>,
}

impl From<Columns> for Features {
    fn from(columns: Columns) -> Self {
        Self::Table(columns)
    }
}

impl Features {
    /// Images of one `shape`, with values from 0 to 1.
    pub fn images(pixels: Array2<f32>, shape: Shape) -> Result<Self> {
        expect_count("values in an image", shape.values(), pixels.ncols())?;
        if shape.values() == 0 {
            return Err(genboost_boost::Error::Empty.into());
        }
        check_finite("feature", pixels.view())?;
        let pixels = Pixels::held(pixels);
        Ok(Self::Images { pixels, shape })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Table(columns) => columns.rows(),
            Self::Images { pixels, .. } => pixels.rows(),
        }
    }
}

impl Dataset {
    /// Pairs at least one row with its target. The classes or outputs are named 0, 1 and so on.
    pub fn new(features: impl Into<Features>, target: Target) -> Result<Self> {
        let features = features.into();
        expect_count("targets", features.rows(), target.rows())?;
        if !target.weights().iter().any(|&weight| weight > 0.0) {
            return Err(genboost_boost::Error::Empty.into());
        }
        let names = (0..target.task().outputs()).map(|output| output.to_string());
        let outputs = (target.truth(0).numbers()).len();
        let number = |(row, output): (usize, usize)| target.truth(row).numbers()[output].into();
        Ok(Self {
            names: names.collect(),
            numbers: ArcArray2::from_shape_fn((target.rows(), outputs), number),
            features,
            target,
            groups: None,
            times: None,
            left_out: None,
        })
    }

    /// The same for finite `numbers` of any size, rows by outputs, in double precision.
    pub fn of_numbers(features: impl Into<Features>, numbers: Array2<f64>) -> Result<Self> {
        let narrowed = |number: f64| match number.is_finite() {
            true => (number as f32).clamp(f32::MIN, f32::MAX),
            false => f32::NAN,
        };
        let dataset = Self::new(features, Target::numbers(numbers.mapv(narrowed).view())?)?;
        let numbers = numbers.into_shared();
        Ok(Self { numbers, ..dataset })
    }

    /// Says how much each row counts in a fit. Only the ratios matter.
    pub fn weighted(self, weights: &[f32]) -> Result<Self> {
        let target = self.target.weighted(weights.into())?;
        Ok(Self { target, ..self })
    }

    /// Names the classes, or the outputs.
    pub fn named(self, names: Vec<String>) -> Result<Self> {
        expect_count("names", self.target.task().outputs(), names.len())?;
        Ok(Self { names, ..self })
    }

    /// Says which rows belong together, such as those of one customer, by a `column` of this name.
    /// No split then parts a group, and intervals and certificates count groups. A row whose group
    /// is missing is one by itself.
    pub fn grouped(self, column: impl Into<String>, groups: &Categories) -> Result<Self> {
        expect_count("groups", self.rows(), groups.rows())?;
        let groups = Some(Groups::new(column.into(), groups));
        Ok(Self { groups, ..self })
    }

    /// Puts the rows in order, by a `column` of dates or numbers. Every split then holds out later
    /// rows than it trains on. A fit needs a time in every row.
    pub fn timed(self, column: impl Into<String>, times: &Values) -> Result<Self> {
        let column = column.into();
        let values = times.numbers().ok_or_else(|| Error::MissingColumn {
            name: column.clone(),
            expected: "times or numbers",
        })?;
        expect_count("times", self.rows(), values.rows())?;
        let times = Some(Times {
            column,
            values: values.iter().collect(),
            are_dates: matches!(times, Values::Times(_)),
        });
        Ok(Self { times, ..self })
    }

    /// Adds columns that are no features. A fit looks among them too for a [`RepeatedId`](crate::RepeatedId).
    pub fn with_left_out(self, columns: Columns) -> Result<Self> {
        expect_count("values in a column", self.rows(), columns.rows())?;
        let left_out = Some(columns);
        Ok(Self { left_out, ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.target.rows()
    }

    pub(crate) fn draws(&self) -> Draws {
        (self.groups.as_ref()).map_or_else(|| Draws::of_rows(self.rows()), Groups::draws)
    }

    /// What a model reads.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// What it should answer.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Fails if its classes or outputs have other names than `expected`, or another order. Those
    /// that are only numbered go by their places.
    pub(crate) fn check_names(&self, expected: &[String]) -> Result<()> {
        let are_numbered = |names: &[String]| {
            (0..)
                .zip(names)
                .all(|(place, name)| *name == place.to_string())
        };
        let difference = expected.iter().zip(&self.names).find(|(a, b)| a != b);
        match difference.filter(|_| !are_numbered(expected) && !are_numbered(&self.names)) {
            Some((expected, got)) => Err(Error::OtherNames {
                expected: expected.clone(),
                got: got.clone(),
            }),
            None => Ok(()),
        }
    }

    /// One hash of everything in it that a fit reads.
    pub(crate) fn digest(&self) -> Result<String> {
        let mut digest = Sha256::new();
        match &self.features {
            Features::Table(columns) => columns.iter().for_each(|(name, values)| {
                digest.update(format!("{name:?} {}", matches!(values, Values::Times(_))));
                if let Some(numbers) = values.numbers().filter(|numbers| numbers.is_sparse()) {
                    for (row, value) in &*numbers.entries() {
                        digest.update(
                            [*row as u64, value.to_bits()]
                                .map(u64::to_le_bytes)
                                .as_flattened(),
                        );
                    }
                } else if let Some(numbers) = values.numbers() {
                    digest.update(
                        Vec::from_iter(numbers.iter().map(f64::to_le_bytes)).as_flattened(),
                    );
                }
                if let Some(categories) = values.categories().or(values.texts()) {
                    digest.update(format!("{:?} {}", categories.levels, categories.declared));
                    let codes = categories.codes.iter().map(|code| code.to_le_bytes());
                    digest.update(Vec::from_iter(codes).as_flattened());
                }
            }),
            Features::Images { pixels, shape } => {
                digest.update(format!("{}x{}", shape.height, shape.width));
                for bytes in
                    pixels.map(|image| Vec::from_iter(image.iter().map(|v| v.to_le_bytes())))
                {
                    digest.update(bytes?.as_flattened());
                }
            }
        }
        digest.update(format!(
            "{:?} {}",
            self.names,
            matches!(self.target.task(), Task::Numbers(_))
        ));
        for (row, weight) in self.target.weights().iter().enumerate() {
            digest.update(weight.to_le_bytes());
            match self.target.truth(row) {
                Truth::Class(label) => digest.update((label as u32).to_le_bytes()),
                Truth::Numbers(_) => self
                    .numbers
                    .row(row)
                    .iter()
                    .for_each(|n| digest.update(n.to_le_bytes())),
            }
        }
        if let Some(groups) = &self.groups {
            digest.update(format!("groups {:?}", groups.draws().ids()));
        }
        if let Some(times) = &self.times {
            digest.update(format!("times {:?}", times.values));
        }
        Ok(hex::encode(digest.finalize()))
    }
}
