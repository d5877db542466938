//! What a learner works with.

use genboost_boost::{Examples, Shape};
use genboost_data::Rows;

use super::Resources;
use super::checkpoint::Checkpoints;
use crate::data::Prepared;

/// A learner trains on `rows.trained` alone, then scores `rows.scored`.
pub(super) struct Context<'a> {
    pub rows: &'a Prepared,
    pub resources: &'a Resources,
    pub checkpoints: &'a mut Checkpoints,
    /// Takes the share of the work that is done.
    pub on_progress: &'a mut dyn FnMut(f64),
}

impl<'a> Context<'a> {
    /// The shape of a row, if `conv` asks for one and the rows are images.
    pub fn image(&self, conv: bool) -> Option<Shape> {
        let image = self.rows.benchmark.image_shape().filter(|_| conv)?;
        Some(image.into())
    }

    pub fn examples(&self, rows: &'a Rows, conv: bool) -> genboost_boost::Result<Examples<'a>> {
        let examples = Examples::new(rows.features(), rows.labels(), self.rows.classes)?;
        self.image(conv)
            .map_or(Ok(examples), |shape| examples.images(shape))
    }
}
