//! The values of some images, in memory or in a temporary file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use genboost_boost::error::{check_finite, expect_count};
use genboost_boost::{RowSource, Shape};
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};

use crate::dataset::Features;
use crate::error::{Error, Result};

/// A row of values for each image. Copies and selections share them.
#[derive(Clone, Debug)]
pub struct Pixels {
    width: usize,
    stores: Vec<Arc<Store>>,
    /// For each row, its store and its place there.
    places: Arc<[(usize, usize)]>,
}

#[derive(Debug)]
enum Store {
    Memory(Array2<f32>),
    File(Mutex<File>),
}

/// Collects images that need not fit in memory, in a temporary file that has no name. It takes
/// four bytes a value, and goes when the last copy of its [`Features`] does.
#[derive(Debug)]
pub struct ImageSpool {
    file: File,
    shape: Shape,
    rows: usize,
}

impl ImageSpool {
    /// An empty one, for images of this `shape`.
    pub fn new(shape: Shape) -> Result<Self> {
        if shape.values() == 0 {
            return Err(genboost_boost::Error::Empty.into());
        }
        let file = tempfile::tempfile().map_err(Error::Spool)?;
        Ok(Self {
            file,
            shape,
            rows: 0,
        })
    }

    /// Adds images as [`Features::images`] takes them.
    pub fn push(&mut self, pixels: ArrayView2<f32>) -> Result<()> {
        expect_count("values in an image", self.shape.values(), pixels.ncols())?;
        check_finite("feature", pixels)?;
        let bytes = Vec::from_iter(pixels.iter().map(|value| value.to_le_bytes()));
        (self.file.seek(start_of(self.rows, pixels.ncols())))
            .and_then(|_| self.file.write_all(bytes.as_flattened()))
            .map_err(Error::Spool)?;
        self.rows += pixels.nrows();
        Ok(())
    }

    /// All of them, in order. They give the same model as they would from memory.
    pub fn finish(self) -> Features {
        let store = Store::File(self.file.into());
        Features::Images {
            pixels: Pixels::of(store, self.rows, self.shape.values()),
            shape: self.shape,
        }
    }
}

impl Pixels {
    pub(crate) fn held(values: Array2<f32>) -> Self {
        let (rows, width) = values.dim();
        Self::of(Store::Memory(values), rows, width)
    }

    fn of(store: Store, rows: usize, width: usize) -> Self {
        Self {
            width,
            stores: vec![store.into()],
            places: (0..rows).map(|place| (0, place)).collect(),
        }
    }

    /// The number of images.
    pub fn rows(&self) -> usize {
        self.places.len()
    }

    /// A copy of them all, in memory.
    pub fn to_array(&self) -> Result<Array2<f32>> {
        self.copy(&Vec::from_iter(0..self.rows()))
    }

    /// The memory that they take.
    pub(crate) fn bytes(&self) -> usize {
        let values = self.stores.iter().map(|store| match &**store {
            Store::Memory(values) => values.len(),
            Store::File(_) => 0,
        });
        values.sum::<usize>() * size_of::<f32>() + size_of_val(&*self.places)
    }

    pub(crate) fn are_spooled(&self) -> bool {
        (self.stores.iter()).any(|store| matches!(**store, Store::File(_)))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            places: rows.iter().map(|&row| self.places[row]).collect(),
            ..self.clone()
        }
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let more = (other.places.iter()).map(|&(store, place)| (self.stores.len() + store, place));
        self.places = self.places.iter().copied().chain(more).collect();
        self.stores.extend_from_slice(&other.stores);
    }

    pub(crate) fn copy(&self, rows: &[usize]) -> Result<Array2<f32>> {
        let mut values = Array2::zeros((rows.len(), self.width));
        for (&row, image) in rows.iter().zip(values.rows_mut()) {
            self.fill(row, image)?;
        }
        Ok(values)
    }

    /// What `visit` makes of each image in turn.
    pub(crate) fn map<T>(
        &self,
        mut visit: impl FnMut(ArrayView1<f32>) -> T,
    ) -> impl Iterator<Item = Result<T>> {
        (0..self.rows()).map(move |row| Ok(visit(self.copy(&[row])?.row(0))))
    }

    fn fill(&self, row: usize, mut image: ArrayViewMut1<f32>) -> Result<()> {
        let (store, place) = self.places[row];
        match &*self.stores[store] {
            Store::Memory(values) => image.assign(&values.row(place)),
            Store::File(file) => {
                let mut bytes = vec![[0; size_of::<f32>()]; self.width];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                (file.seek(start_of(place, self.width)))
                    .and_then(|_| file.read_exact(bytes.as_flattened_mut()))
                    .map_err(Error::Spool)?;
                image.zip_mut_with(&ArrayView1::from(&bytes), |value, &bytes| {
                    *value = f32::from_le_bytes(bytes)
                });
            }
        }
        Ok(())
    }
}

impl RowSource for Pixels {
    fn read(&self, rows: &[usize]) -> genboost_boost::Result<Array2<f32>> {
        (self.copy(rows)).map_err(|error| genboost_boost::Error::Engine(error.into()))
    }
}

fn start_of(row: usize, width: usize) -> SeekFrom {
    SeekFrom::Start(row as u64 * width as u64 * size_of::<f32>() as u64)
}
