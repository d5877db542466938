//! What can be said of a fit from the size of its rows, before they are read.

use genboost_boost::error::require;
use genboost_boost::{Shape, Task};

use super::estimator::{Estimator, Validation};
use super::resources::Resources;
use crate::error::Result;
use crate::recipe::{self, Family, Size};

/// Its place in the file.
const BYTES_PER_SPOOLED_IMAGE: u64 = size_of::<(usize, usize)>() as u64;

/// The share of its most rounds that a family of a blend typically grows to.
const GROWN_BY_NETWORKS: f64 = 0.5;
const GROWN_BY_TREES: f64 = 0.3;

/// A rough cost of a fit. Held-out rows decide how far its families really grow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outlook {
    /// On one core of a recent x86 CPU.
    pub seconds: f64,
    /// The most memory at once, the rows included, were no family to stop early.
    pub bytes: u64,
}

impl Estimator {
    /// The cost of a fit on so many `rows`, each an image of this `shape` or, if that is flat, so
    /// many numbers.
    pub fn outlook(&self, rows: usize, shape: Shape, task: Task) -> Result<Outlook> {
        let mut size = self.unread_size(rows, self.validation.given_rows(), shape, task)?;
        size.image = size.image.filter(|shape| shape.pixels() > 1);
        size.folds = match self.validation {
            Validation::Share(share) => usize::from(share > 0.0),
            _ => recipe::validation_folds(&size, &self.options).0,
        };
        let mut families = recipe::network_families(&size, &self.options);
        if recipe::has_forests(&size, &self.options) {
            let entries = size.features as f64;
            families.extend(recipe::forest_families(&size, &self.options, entries));
        }
        let seconds = |family: &Family| {
            let grown = match family.is_trees() {
                _ if families.len() == 1 => 1.0,
                true => GROWN_BY_TREES,
                false => GROWN_BY_NETWORKS,
            };
            let members = size.folds.max(1) as f64 + family.refits as f64 / families.len() as f64;
            members * family.seconds_for(0..(grown * family.rounds as f64).round() as usize)
        };
        Ok(Outlook {
            seconds: families.iter().map(seconds).sum(),
            bytes: Resources::new(self, &size, value_bytes(&size), 1)?.peak_bytes,
        })
    }

    /// Tells whether so many images, and `given` ones to validate, leave their fit enough memory.
    /// If not, they belong in an [`ImageSpool`](crate::ImageSpool). It refuses a fit that would be
    /// refused even then. They need not have been read.
    pub fn check_images(
        &self,
        rows: usize,
        given: usize,
        shape: Shape,
        task: Task,
    ) -> Result<bool> {
        let held = self.unread_size(rows, given, shape, task)?;
        let spooled = Size {
            is_spooled: true,
            ..held
        };
        let places = (rows + given) as u64 * BYTES_PER_SPOOLED_IMAGE;
        Resources::new(self, &spooled, places, 0)?;
        Ok(Resources::new(self, &held, value_bytes(&held).saturating_add(places), 0).is_ok())
    }

    /// The size of a fit on images in memory.
    fn unread_size(&self, rows: usize, given: usize, shape: Shape, task: Task) -> Result<Size> {
        self.check()?;
        task.check()?;
        let all = rows.saturating_add(given);
        for (name, count) in [("rows", all), ("values in an image", shape.values())] {
            require(u32::try_from(count).is_ok(), name, count, "below 2^32")?;
        }
        if rows == 0 || shape.values() == 0 {
            return Err(genboost_boost::Error::Empty.into());
        }
        Ok(Size {
            rows,
            given_rows: given,
            folds: usize::from(!matches!(self.validation, Validation::Share(0.0))),
            features: shape.values(),
            task,
            image: Some(shape),
            is_spooled: false,
        })
    }
}

fn value_bytes(size: &Size) -> u64 {
    let values = (size.rows + size.given_rows) as u64 * size.features as u64;
    values.saturating_mul(size_of::<f32>() as u64)
}
