//! P7 to P9: *Generalized Boosting*.

use genboost_theory::strategies::{boosting_bound, table};
use genboost_theory::{
    BoostingBound, Descent, LossConstants, Rate, Round, Schedule, SigmoidBlocks, WeakLearning,
};
use ndarray::{Array1, array};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

/// The norm of cross-entropy's gradient, and its curvature along `direction`, by finite differences.
fn cross_entropy_slopes(scores: &Array1<f64>, direction: &Array1<f64>) -> (f64, f64) {
    let loss = |scores: Array1<f64>| scores.mapv(f64::exp).sum().ln() - scores[0];
    let h = 1e-3;
    let partial = |class| {
        let nudge = Array1::from_shape_fn(scores.len(), |k| if k == class { h } else { 0.0 });
        (loss(scores + &nudge) - loss(scores - &nudge)) / (2.0 * h)
    };
    let square: f64 = (0..scores.len()).map(|class| partial(class).powi(2)).sum();
    let nudge = direction * (h / direction.dot(direction).sqrt());
    let bend = loss(scores + &nudge) + loss(scores - &nudge) - 2.0 * loss(scores.clone());
    (square.sqrt(), bend / (h * h))
}

prop_compose! {
    /// A rate in the theorem's range, whose burn-in is at most 200 rounds.
    fn rate()(
        edge in 0.05..=1.0, place in 0.01..0.8, share in 0.1..0.7,
        scale in 0.05..1.0, block_norm in 0.5..8.0, burn_in in 0.5..200.0f64,
    ) -> Rate {
        let least = Rate::least_decay(edge).unwrap();
        let rest = (1.0 - least) * (1.0 - place);
        let schedule = Schedule { scale, decay: 1.0 - rest };
        let unit = Rate { exponent: share * edge * rest, edge, schedule, block_norm, comparator_radius: 1.0 };
        Rate { comparator_radius: (burn_in / unit.burn_in().unwrap()).powf(rest), ..unit }
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn p7_the_direct_form_is_tighter_and_both_are_monotone(x in boosting_bound(), factor in 1.0..3.0) {
        at_most!(x.bound()?.total(), x.through_lemmas()?.total());
        let worsenings: [fn(&mut BoostingBound, f64); 11] = [
            |x, by| x.loss.lipschitz *= by,
            |x, by| x.loss.smoothness *= by,
            |x, by| x.head_norm *= by,
            |x, _| x.scores += 1,
            |x, by| x.comparator_radius *= by,
            |x, by| x.initial_gap *= by,
            |x, by| x.initial_norm *= by,
            |x, by| x.rounds[0].slack *= by,
            |x, by| x.rounds[0].score_complexity *= by,
            |x, _| x.batch = x.batch.div_ceil(2),
            |x, by| x.delta /= by,
        ];
        for worsen in worsenings {
            let mut worse = x.clone();
            worsen(&mut worse, factor);
            at_most!(x.bound()?.total(), worse.bound()?.total());
            at_most!(x.through_lemmas()?.total(), worse.through_lemmas()?.total());
        }
    }

    #[test]
    fn p8_the_optimisation_error_falls_at_the_rate(x in boosting_bound(), rate in rate()) {
        let Rate { exponent, edge, schedule, block_norm, comparator_radius } = rate;
        let scaled_error = |rounds: usize| {
            let rounds = vec![Round { slack: 0.0, ..x.rounds[0] }; rounds];
            let scale = (rounds.len() as f64).powf(exponent);
            let inputs = BoostingBound { edge, schedule, block_norm, comparator_radius, initial_norm: 0.0, rounds, ..x };
            let bound = inputs.bound().unwrap();
            (bound.term("initial gap").unwrap() + bound.term("curvature").unwrap()) * scale
        };
        // By induction from any round past both the burn-in and (pull + α) / (pull - α) < 8.
        let pull = (exponent + 3.0 * edge * (1.0 - schedule.decay)) / 4.0;
        let curvature = x.loss.smoothness * (schedule.scale * x.head_norm * block_norm).powi(2);
        let start = rate.burn_in()?.ceil().max(8.0) as usize;
        let ceiling = scaled_error(start).max(curvature / (pull - exponent));
        for rounds in [start + 1, 2 * start, 1000, 5000] {
            at_most!(scaled_error(rounds), ceiling);
        }
    }

    #[test]
    fn p8_inequality_16_holds_at_the_burn_in(rate in rate()) {
        let round = rate.burn_in()?.ceil().max(1.0) as u64;
        prop_assert!(holds_at(rate, round));
    }

    #[test]
    fn p9_cross_entropy_stays_within_its_constants(pairs in vec((-8.0..8.0, 0.01..1.0, any::<bool>()), 2..12)) {
        let scores = pairs.iter().map(|pair| pair.0).collect();
        let direction = pairs.iter().map(|&(_, size, up): &(f64, f64, bool)| if up { size } else { -size }).collect();
        let (slope, bend) = cross_entropy_slopes(&scores, &direction);
        at_most!(slope, LossConstants::CROSS_ENTROPY.lipschitz + 1e-6);
        at_most!(bend, LossConstants::CROSS_ENTROPY.smoothness + 1e-6);
    }

    #[test]
    fn a_block_along_the_negative_gradient_has_edge_one(gradients in table(8, 4)) {
        let norm = (gradients.mapv(|g| g * g).sum() / gradients.nrows() as f64).sqrt();
        prop_assume!(norm > 0.0);
        let outputs = &gradients * (-3.0 / norm);
        prop_assert!((WeakLearning::measure(outputs.view(), gradients.view(), 3.0)?.edge()? - 1.0).abs() < 1e-12);
        let half = WeakLearning::measure(outputs.view(), gradients.view(), 6.0)?;
        prop_assert_eq!(half.slack(0.49)?, 0.0);
        prop_assert!((half.slack(1.0)? - 3.0 * norm).abs() < 1e-9);
    }
}

fn holds_at(rate: Rate, round: u64) -> bool {
    let stride = |round| rate.schedule.step(round).unwrap() * rate.block_norm;
    let distance = rate.comparator_radius + (1..round).map(stride).sum::<f64>();
    let needed = rate.exponent + 3.0 * rate.edge * (1.0 - rate.schedule.decay);
    rate.edge * stride(round) / distance >= needed / (4.0 * round as f64)
}

#[test]
fn the_printed_burn_in_is_too_early() {
    let schedule = Schedule {
        scale: 0.5,
        decay: 0.7,
    };
    let rate = Rate {
        exponent: 0.15,
        edge: 1.0,
        schedule,
        block_norm: 1.0,
        comparator_radius: 10.0,
    };
    let printed = rate.printed_burn_in().unwrap().unproven_value();
    assert!(!holds_at(rate, printed.ceil() as u64));
    assert!(holds_at(rate, rate.burn_in().unwrap().ceil() as u64));
}

#[test]
fn p9_both_constants_are_approached() {
    let across = array![1.0, -1.0];
    let LossConstants {
        lipschitz,
        smoothness,
    } = LossConstants::CROSS_ENTROPY;
    assert!((cross_entropy_slopes(&array![-10.0, 10.0], &across).0 - lipschitz).abs() < 1e-6);
    assert!((cross_entropy_slopes(&array![0.0, 0.0], &across).1 - smoothness).abs() < 1e-6);
}

#[test]
fn a_descent_gives_the_measured_slack() {
    let descent = Descent {
        risk_before: 1.0,
        risk_after: 0.875,
        gradient_norm: 2.0,
        step: 0.25,
        smoothness: 0.5,
        head_norm: 1.0,
        block_norm: 2.0,
    };
    // βB‖∇R‖ + (after - before - M(ησB)²/2) / η = 2 + (-0.125 - 0.0625) / 0.25
    assert_eq!(descent.weak_learning().unwrap().slack(0.5), Ok(1.25));
}

#[test]
fn layerwise_blocks_read_features_that_grow() {
    let blocks = SigmoidBlocks {
        width: 8,
        inputs: 3,
        row_norm: 1.0,
        input_norm: 0.5,
        batch: 100,
    };
    let rounds = blocks
        .layerwise(
            Schedule {
                scale: 0.5,
                decay: 1.0,
            },
            3,
        )
        .unwrap();
    let seen: Vec<_> = rounds
        .iter()
        .map(|class| (class.inputs, class.input_norm))
        .collect();
    assert_eq!(seen, [(8, 0.5), (8, 1.0), (8, 1.25)]);
    let biased = blocks.with_bias().unwrap();
    assert_eq!((biased.inputs, biased.input_norm), (4, 1.0));
}

/// The example of docs/theory.md.
#[test]
fn theorem_4_1_is_vacuous_at_the_sizes_of_letter_and_mnist() {
    for (classes, inputs, rows, total) in [(26, 16, 15_000, 124.0), (10, 784, 60_000, 30.0)] {
        let blocks = SigmoidBlocks {
            width: 256,
            inputs,
            row_norm: 1.0,
            input_norm: 1.0,
            batch: rows / 10,
        };
        let inputs = BoostingBound {
            loss: LossConstants::CROSS_ENTROPY,
            scores: classes,
            head_norm: 1.0,
            block_norm: blocks.block_norm().unwrap(),
            initial_norm: 0.0,
            edge: 1.0,
            comparator_radius: 10.0,
            initial_gap: BoostingBound::cross_entropy_gap(classes, 1.0, 0.0).unwrap(),
            schedule: Schedule {
                scale: 0.1,
                decay: 0.7,
            },
            batch: blocks.batch,
            delta: 0.05,
            rounds: vec![blocks.round(classes, 1.0, 0.0).unwrap(); 10],
        };
        let bound = inputs.bound().unwrap();
        assert_eq!((bound.total().round(), bound.is_vacuous()), (total, true));
    }
}
