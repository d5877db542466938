//! Whether images may be mirrored in training. A first round that saw none answers it: if the
//! classes do not depend on left and right, it does as well on mirrored held-out images.

use genboost_boost::{Shape, Target};
use ndarray::{Array2, ArrayView1, Axis};

use super::pool::Pool;
use crate::error::Result;
use crate::loss;
use crate::recipe::Family;
use crate::scorer::Scorer;

/// The held-out images that are looked at, and the fewest that can tell.
const MOST_ROWS: usize = 4096;
const LEAST_ROWS: usize = 100;
/// A network that has not taken this share off a constant's loss would miss any difference.
const LEAST_LEARNT: f64 = 0.2;
/// The standard errors by which mirroring may raise the loss of all rows, and that of any class.
const MOST_HARM: f64 = 2.5;
const MOST_HARM_TO_A_CLASS: f64 = 3.5;

/// Needs the first round of the family's first member.
pub(super) fn favours_flips(family: &Family, pool: &Pool) -> Result<bool> {
    let (rows, engine) = (pool.rows(), &*pool.workers.resources.engine);
    let (encoder, all) = (rows.encoded.encoder(), &rows.fold(0).held_out);
    let held_out = Vec::from_iter(
        all.iter()
            .copied()
            .step_by(all.len().div_ceil(MOST_ROWS).max(1)),
    );
    let found = encoder.image().zip(pool.member(family, 0));
    let Some((shape, member)) = found.filter(|_| held_out.len() >= LEAST_ROWS) else {
        return Ok(false);
    };
    let scorer = Scorer::new(member.clone(), 1);
    let (mut plain, mut mirrored) = (Vec::new(), Vec::new());
    for some in held_out.chunks(encoder.rows_at_once()) {
        let (images, target) = (rows.inputs(family, 0, some)?, rows.target.select(some));
        let losses = |images: &Array2<f32>| {
            row_losses(&scorer.scores(Some(engine), images.view())?, &target)
        };
        plain.extend(losses(&images)?);
        mirrored.extend(losses(&mirror(&images, shape))?);
    }
    let target = rows.target.select(&held_out);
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

fn mirror(images: &Array2<f32>, shape: Shape) -> Array2<f32> {
    Array2::from_shape_fn(images.dim(), |(row, value)| {
        let x = value / shape.channels % shape.width;
        images[[
            row,
            value - x * shape.channels + (shape.width - 1 - x) * shape.channels,
        ]]
    })
}
