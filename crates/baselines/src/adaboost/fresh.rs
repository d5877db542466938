//! SAMME over networks that draw a new resample for each epoch.
//!
//! linfa's loop keeps the rows' weights to itself, so it cannot do this. The rules here are its own.

use ndarray::{Array1, ArrayView1, ArrayView2, Zip};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::AdaBoostParams;
use super::member::{Member, Network};
use crate::Result;

/// Returns the members and the weights of their votes.
pub(super) fn boost(
    params: &AdaBoostParams,
    network: &Network,
    x: ArrayView2<f32>,
    y: ArrayView1<usize>,
    classes: usize,
) -> Result<(Vec<Member>, Vec<f64>)> {
    let mut seeds = ChaCha8Rng::seed_from_u64(params.seed);
    let mut shares = Array1::from_elem(y.len(), 1.0 / y.len() as f64);
    let (mut members, mut votes) = (Vec::new(), Vec::<f64>::new());
    let other_classes = classes as f64 - 1.0;
    while members.len() < params.rounds {
        let weights = shares.mapv(|share| share as f32);
        let member = network.train(x, y, Some(weights.view()), classes, seeds.next_u64())?;
        let wrong = Zip::from(&member.classify(x)?)
            .and(y)
            .map_collect(|a, b| a != b);
        let error = Zip::from(&shares).and(&wrong).fold(
            0.0,
            |sum, share, &wrong| {
                if wrong { sum + share } else { sum }
            },
        );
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
        Zip::from(&mut shares)
            .and(&wrong)
            .for_each(|share, &wrong| {
                if !wrong {
                    *share *= (-vote).exp();
                }
            });
        shares /= shares.sum();
    }
    if members.is_empty() {
        let cause = "the first member is no better than guessing".to_owned();
        return Err(linfa::Error::NotConverged(cause).into());
    }
    Ok((members, votes))
}
