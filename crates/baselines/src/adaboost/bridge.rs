//! Runs linfa's AdaBoost loop over our weak learners.
//!
//! linfa fits one unchanging learner again and again, turns its errors into text and lets no
//! prediction fail. State that lives outside the loop gives each member a seed of its own and
//! carries the first failure back with its type.

use std::cell::RefCell;

use linfa::traits::{Fit, PredictInplace};
use linfa::{Dataset, ParamGuard};
use ndarray::{Array1, Array2, ArrayView2, Ix1};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::AdaBoostParams;
use super::member::{Learner, Member};
use crate::{Error, Result};

struct Run<'a> {
    learner: &'a Learner,
    classes: usize,
    seeds: RefCell<ChaCha8Rng>,
    failure: RefCell<Option<Error>>,
}

/// The weak learner as linfa sees it.
#[derive(Clone)]
struct Trainer<'a>(&'a Run<'a>);

/// A member as linfa holds it during a run.
struct Candidate<'a> {
    member: Member,
    run: &'a Run<'a>,
}

/// Returns the members and the weights of their votes.
pub(super) fn boost(
    params: &AdaBoostParams,
    x: ArrayView2<f32>,
    y: Array1<usize>,
    classes: usize,
) -> Result<(Vec<Member>, Vec<f64>)> {
    let resampling = ChaCha8Rng::seed_from_u64(params.seed);
    let mut seeds = resampling.clone();
    seeds.set_stream(1);
    let run = Run {
        learner: &params.learner,
        classes,
        seeds: RefCell::new(seeds),
        failure: RefCell::new(None),
    };
    let fitted = linfa_ensemble::AdaBoostParams::new_fixed_rng(Trainer(&run), resampling)
        .n_estimators(params.rounds)
        .learning_rate(params.learning_rate)
        .check()?
        .fit(&Dataset::new(x.as_standard_layout().into_owned(), y));
    if let Some(error) = run.failure.take() {
        return Err(error);
    }
    let fitted = fitted?;
    let members = fitted.models.into_iter().map(|held| held.member).collect();
    Ok((members, fitted.model_weights))
}

impl<'a> Fit<Array2<f32>, Array1<usize>, linfa::Error> for Trainer<'a> {
    type Object = Candidate<'a>;

    fn fit(&self, resample: &Dataset<f32, usize, Ix1>) -> linfa::error::Result<Candidate<'a>> {
        let run = self.0;
        if run.failure.borrow().is_none() {
            let seed = run.seeds.borrow_mut().next_u64();
            match run.learner.train(resample, run.classes, seed) {
                Ok(member) => return Ok(Candidate { member, run }),
                Err(error) => *run.failure.borrow_mut() = Some(error),
            }
        }
        Err(linfa::Error::NotConverged("a member failed".to_owned()))
    }
}

impl PredictInplace<Array2<f32>, Array1<usize>> for Candidate<'_> {
    fn predict_inplace(&self, x: &Array2<f32>, y: &mut Array1<usize>) {
        match self.member.classify(x.view()) {
            Ok(classes) => *y = classes,
            Err(error) => *self.run.failure.borrow_mut() = Some(error),
        }
    }

    fn default_target(&self, x: &Array2<f32>) -> Array1<usize> {
        Array1::zeros(x.nrows())
    }
}
