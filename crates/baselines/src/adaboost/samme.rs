//! SAMME (Zhu, Zou, Rosset and Hastie, 2009).
//!
//! A member with weighted error ε votes with weight `learning_rate · (ln((1 − ε) / ε) + ln(K − 1))`
//! among K classes. linfa's loop keeps the rows' weights to itself, so it cannot give a network a
//! new resample for each epoch. This one draws the same resamples as it does otherwise.

use genboost_trees::Bins;
use ndarray::{Array1, ArrayView1, ArrayView2, Axis, Zip};
use rand::distributions::WeightedIndex;
use rand::{Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::member::{Learner, Member, grow_tree};
use super::params::AdaBoostParams;
use crate::{Error, Result};

/// Returns the members and the weights of their votes.
pub(super) fn boost(
    params: &AdaBoostParams,
    x: ArrayView2<f32>,
    y: ArrayView1<usize>,
    classes: usize,
) -> Result<(Vec<Member>, Vec<f64>)> {
    let mut draws = ChaCha8Rng::seed_from_u64(params.seed);
    // Resamples take the first stream, unless the networks draw their own.
    let mut seeds = draws.clone();
    seeds.set_stream(u64::from(!params.resample_each_epoch));
    let mut bins = None;
    let mut train = |shares: &Array1<f64>| match &params.learner {
        Learner::Network(network) if params.resample_each_epoch => {
            let weights = shares.mapv(|share| share as f32);
            network.train(x, y, Some(weights.view()), classes, seeds.next_u64())
        }
        Learner::Network(network) => {
            let rows = resample(shares, &mut draws)?;
            let (x, y) = (x.select(Axis(0), &rows), y.select(Axis(0), &rows));
            network.train(x.view(), y.view(), None, classes, seeds.next_u64())
        }
        &Learner::Tree { depth } => {
            let bins = match &mut bins {
                Some(bins) => bins,
                none => none.insert(Bins::new(x, 256)?),
            };
            grow_tree(bins, y, &resample(shares, &mut draws)?, classes, depth)
        }
    };

    let mut shares = Array1::from_elem(y.len(), 1.0 / y.len() as f64);
    let (mut members, mut votes) = (Vec::new(), Vec::<f64>::new());
    let other_classes = classes as f64 - 1.0;
    while members.len() < params.rounds {
        let member = train(&shares)?;
        let right = Zip::from(&member.classify(x)?)
            .and(y)
            .map_collect(|a, b| a == b);
        let wrong = shares.iter().zip(&right).filter(|(_, right)| !**right);
        let error: f64 = wrong.map(|(share, _)| share).sum();
        if error >= other_classes / classes as f64 {
            break;
        }
        members.push(member);
        if error == 0.0 {
            votes.push(1.0 + votes.iter().sum::<f64>());
            break;
        }
        let vote = params.learning_rate * ((1.0 - error) / error * other_classes).ln();
        votes.push(vote);
        // Lowering the right rows, and not raising the wrong ones, cannot overflow.
        shares *= &right.mapv(|right| if right { (-vote).exp() } else { 1.0 });
        shares /= shares.sum();
    }
    match members.is_empty() {
        true => Err(Error::NoBetterThanGuessing),
        false => Ok((members, votes)),
    }
}

/// As many rows as there are, drawn with replacement by their `shares`.
fn resample(shares: &Array1<f64>, rng: &mut impl Rng) -> Result<Vec<usize>> {
    let rows = WeightedIndex::new(shares).map_err(|_| Error::Empty)?;
    Ok(rng.sample_iter(rows).take(shares.len()).collect())
}
