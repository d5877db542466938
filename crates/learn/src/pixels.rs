//! The values of some images, in memory or in a temporary file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use genboost_boost::RowSource;
use ndarray::{Array2, ArrayView1, ArrayViewMut1};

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

impl Pixels {
    pub(crate) fn held(values: Array2<f32>) -> Self {
        let (rows, width) = values.dim();
        Self::of(Store::Memory(values), rows, width)
    }

    /// The `file` holds little-endian values, row after row.
    pub(crate) fn spooled(file: File, rows: usize, width: usize) -> Self {
        Self::of(Store::File(file.into()), rows, width)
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

pub(crate) fn start_of(row: usize, width: usize) -> SeekFrom {
    SeekFrom::Start(row as u64 * width as u64 * size_of::<f32>() as u64)
}
