//! How many images a fit has the time to read.

use std::time::{Duration, Instant};

use genboost_data::ImageFiles;

use crate::error::Result;

/// Images that take more than this share of a time limit to read are sampled.
const MOST_READING_SHARE: f64 = 0.55;
/// A shorter trial of their reading is mostly the cost of starting threads.
const LEAST_TRIAL_SHARE: f64 = 0.03;

/// As many of the images as can be read in a third of `time`, if all would take most of it.
pub(crate) fn images_within(
    files: &ImageFiles,
    side: usize,
    time: Duration,
) -> Result<Option<ImageFiles>> {
    let mut count = 8;
    while count < files.len() {
        let (trial, start) = (files.thinned(count), Instant::now());
        trial.read_with(trial.working_shape(side)?, trial.rendering())?;
        let took = start
            .elapsed()
            .div_duration_f64(time.max(Duration::from_millis(100)));
        let for_all = took * files.len() as f64 / trial.len().max(1) as f64;
        if for_all < MOST_READING_SHARE {
            break;
        }
        if took > LEAST_TRIAL_SHARE {
            return Ok(Some(
                files.thinned((files.len() as f64 / 3.0 / for_all) as usize),
            ));
        }
        count *= 4;
    }
    Ok(None)
}
