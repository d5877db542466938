//! Whether images may be mirrored in training. A first round that saw none answers it: if the
//! classes do not depend on left and right, it does as well on mirrored held-out images.

use genboost_boost::{Shape, Target};
use ndarray::{Array2, ArrayView1, Axis};

use super::pool::Pool;
use crate::error::Result;
use crate::loss;
use crate::recipe::{Family, Learner};

/// The held-out images that are looked at, and the fewest that can tell.
const MOST_ROWS: usize = 4096;
const LEAST_ROWS: usize = 100;
/// A network that has not taken this share off a constant's loss would miss any difference.
const LEAST_LEARNT: f64 = 0.2;
/// The standard errors by which mirroring may raise the loss of all rows, and that of any class.
const MOST_HARM: f64 = 2.5;
const MOST_HARM_TO_A_CLASS: f64 = 3.5;

/// Turns flips on for the rest of a family of shifted images, if its first round favours them.
pub(super) fn choose_flips(family: &mut Family, pool: &mut Pool) -> Result<()> {
    let shifts = matches!(&family.learner, Learner::Network(settings) if settings.shift > 0);
    if shifts
        && !pool.workers.has_stopped()
        && favours_flips(family, pool)?
        && let Learner::Network(settings) = &mut family.learner
    {
        settings.flip = true;
        pool.retire(family);
    }
    Ok(())
}

fn favours_flips(family: &Family, pool: &Pool) -> Result<bool> {
    let rows = pool.rows();
    let all = &rows.fold(0).held_out;
    let stride = all.len().div_ceil(MOST_ROWS).max(1);
    let held_out = Vec::from_iter(all.iter().copied().step_by(stride));
    let Some(shape) = (rows.encoded.encoder().image()).filter(|_| held_out.len() >= LEAST_ROWS)
    else {
        return Ok(false);
    };
    let target = rows.target.select(&held_out);
    let plain = pool.scores(family, 0, 1, &held_out, |images| images)?;
    let mirrored = pool.scores(family, 0, 1, &held_out, |images| mirror(images, shape))?;
    let (plain, mirrored) = (
        row_losses(&plain, &target)?,
        row_losses(&mirrored, &target)?,
    );
    let has_learnt = plain.iter().sum::<f64>() / (plain.len() as f64)
        < (1.0 - LEAST_LEARNT) * loss::of_constant(&target)?;
    let harms = Vec::from_iter(
        mirrored
            .iter()
            .zip(&plain)
            .map(|(after, before)| after - before),
    );
    let labels = target.labels().unwrap_or_default();
    let spares = |class: usize| {
        let own = harms
            .iter()
            .zip(labels)
            .filter(|&(_, &label)| label == class);
        standard_errors(own.map(|(&harm, _)| harm)) < MOST_HARM_TO_A_CLASS
    };
    Ok(has_learnt
        && standard_errors(harms.iter().copied()) < MOST_HARM
        && (0..target.task().outputs()).all(spares))
}

fn row_losses(scores: &Array2<f32>, target: &Target) -> Result<Vec<f64>> {
    let of_row = |(row, scores): (usize, ArrayView1<f32>)| {
        Ok(loss::score(scores.insert_axis(Axis(0)), &target.select(&[row]))?.loss)
    };
    scores.outer_iter().enumerate().map(of_row).collect()
}

/// The sum of `values`, in standard deviations of that sum were each sign a coin's toss.
fn standard_errors(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, squares) = values.fold((0.0, 0.0), |(sum, squares), value| {
        (sum + value, squares + value * value)
    });
    sum / squares.sqrt().max(f64::MIN_POSITIVE)
}

fn mirror(mut images: Array2<f32>, shape: Shape) -> Array2<f32> {
    let values = images.as_slice_mut().unwrap_or_default();
    for line in values.chunks_mut(shape.width * shape.channels) {
        line.reverse();
        line.chunks_mut(shape.channels).for_each(<[f32]>::reverse);
    }
    images
}
