//! P12: the bounds fail no more often than `delta`.
//!
//! The ensemble and vote bounds are too loose for a simulation to expose a wrong constant.
//! The reference values do that.

use genboost_theory::strategies::table;
use genboost_theory::{
    Behaviours, Bound, DirichletVote, EnsembleBound, HoldOut, Margins, PacBayes, Result, Stumps,
    dirichlet_kl, vote_kl,
};
use ndarray::{Array1, Array2};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{Binomial, Discrete};

use crate::seeded;

const POINTS: usize = 40;
const VOTERS: usize = 6;
const CLASSES: usize = 3;
const SAMPLES: u64 = 10_000;

/// Weighs the voters on a fresh sample from equally likely points, all of class 0, and returns the
/// vote's true error with four bounds on it. `votes` is points by voters.
fn trial(votes: &Array2<usize>, delta: f64, random: &mut ChaCha8Rng) -> Result<(f64, [Bound; 4])> {
    let sample: Vec<usize> = (0..SAMPLES).map(|_| random.gen_range(0..POINTS)).collect();
    let mean = |value: &dyn Fn(usize) -> f64| {
        sample.iter().map(|&point| value(point)).sum::<f64>() / SAMPLES as f64
    };
    let weigh = |voter| 1.0 / (0.1 + mean(&|point| f64::from(votes[[point, voter]] != 0)));
    let weights: Vec<f64> = (0..VOTERS).map(weigh).collect();
    let mut scores = Array2::<f64>::zeros((POINTS, CLASSES));
    for ((point, voter), &class) in votes.indexed_iter() {
        scores[[point, class]] += weights[voter] / weights.iter().sum::<f64>();
    }
    let domain = Margins::from_scores(scores.view(), Array1::zeros(POINTS).view())?;
    let margins = Margins::new(
        sample
            .iter()
            .map(|&point| domain.as_slice()[point])
            .collect(),
    )?;
    let wrong = |point: usize| scores[[point, 1]] + scores[[point, 2]];

    let (classes, samples, margin) = (CLASSES as u64, SAMPLES, 0.5);
    // Two families of three voters, each with a score for each class.
    let complexity = Behaviours {
        ln_count: 9f64.ln(),
        width: 1.0,
        samples,
    }
    .complexity()?;
    let ensemble = EnsembleBound {
        loss: margins.ramp_loss(margin)?,
        classes,
        margin,
        complexity,
        families: 2,
        samples,
        delta,
    };
    let vote = PacBayes {
        loss: mean(&wrong),
        kl: vote_kl(&weights)?,
        samples,
        delta,
    };
    let pairs = PacBayes {
        loss: mean(&|point| wrong(point).powi(2)),
        ..vote
    };
    let kl = dirichlet_kl(&weights, 200.0)?;
    let dirichlet = DirichletVote {
        loss: margins.loss(margin)?,
        classes,
        margin,
        concentration: 200.0,
        kl,
        samples,
        delta,
    };
    let bounds = [
        ensemble.direct()?,
        vote.first_order_vote()?,
        pairs.tandem_vote()?,
        dirichlet.bound()?,
    ];
    Ok((domain.error(), bounds))
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn p12_clopper_pearson_covers_every_rate(samples in 1..80u64, delta in 0.001..0.9) {
        let upper = |errors| HoldOut { errors, samples, delta }.bound().unwrap().total();
        let uppers: Vec<f64> = (0..=samples).map(upper).collect();
        // The chance of a miss peaks just above each bound.
        for rate in uppers.iter().map(|upper| upper + 1e-12).filter(|&rate| rate < 1.0) {
            let binomial = Binomial::new(rate, samples)?;
            let misses = (0..=samples).filter(|&errors| uppers[errors as usize] < rate);
            at_most!(misses.map(|errors| binomial.pmf(errors)).sum(), delta + 1e-10);
        }
    }

    #[test]
    fn p12_monte_carlo_covers_the_exact_complexity(rows in table(12, 3), draws in 1..20u64, delta in 0.05..0.5) {
        let stumps = Stumps::new(rows.view())?;
        let exact = stumps.exact()?;
        let upper = |seed| stumps.monte_carlo(draws, seed).unwrap().upper_bound(delta).unwrap();
        at_most!((0..400).filter(|&seed| upper(seed) < exact).count() as f64 / 400.0, delta);
    }

    #[test]
    fn p12_ensemble_and_vote_bounds_cover_the_true_error(seed: u64, delta in 0.1..0.5) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // Voters err together on the first points, so that the vote does too.
        let votes = Array2::from_shape_fn((POINTS, VOTERS), |(point, _)| {
            let errs = random.gen_bool(if point < 4 { 0.8 } else { 0.05 });
            if errs { random.gen_range(1..CLASSES) } else { 0 }
        });
        let mut misses = [0.0; 4];
        for _ in 0..20 {
            let (error, bounds) = trial(&votes, delta, &mut random)?;
            for (misses, bound) in misses.iter_mut().zip(bounds) {
                prop_assert!(error > 0.0 && !bound.is_vacuous(), "{bound:?} tests nothing");
                *misses += f64::from(bound.total() < error) / 20.0;
            }
        }
        at_most!(misses.into_iter().fold(0.0, f64::max), delta);
    }
}
