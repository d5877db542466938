//! P13: DeepBoost's objectives and step.

use genboost_theory::DeepBoostObjective::{self, CompositeSum, Logistic, Sum};
use genboost_theory::DeepBoostStep;
use genboost_theory::strategies::{labelled_scores, log_uniform};
use ndarray::{Array1, Array2};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

/// The mean row loss, and every row's weights.
fn evaluate(
    objective: DeepBoostObjective,
    scores: &Array2<f64>,
    labels: &Array1<usize>,
) -> (f64, Array2<f64>) {
    let mut weights = Array2::zeros(scores.dim());
    let mut sum = 0.0;
    for ((row, mut weights), &label) in scores
        .outer_iter()
        .zip(weights.outer_iter_mut())
        .zip(labels)
    {
        sum += objective
            .row_loss(&row.to_vec(), label, weights.as_slice_mut().unwrap())
            .unwrap();
    }
    (sum / labels.len() as f64, weights)
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn p13_a_step_never_raises_the_objective(
        (others, labels) in labelled_scores(10, 5),
        values in vec(prop_oneof![Just(0.0), Just(1.0), 0.0..1.0], 50),
        weight in prop_oneof![Just(0.0), 0.0..3.0],
        penalty in prop_oneof![Just(0.0), log_uniform(1e-4, 2.0)],
    ) {
        let member = Array2::from_shape_fn(others.dim(), |(i, y)| values[5 * i + y]);
        for objective in [Sum, Logistic, CompositeSum] {
            let at = |weight: f64| evaluate(objective, &(&others + &member * weight), &labels);
            let (before, weights) = at(weight);
            let lead = |((i, y), w): ((usize, usize), &f64)| w * (member[[i, labels[i]]] - member[[i, y]]);
            let edge = weights.indexed_iter().map(lead).sum::<f64>() / weights.sum();
            let scaled = penalty * labels.len() as f64 / weights.sum();
            let step = DeepBoostStep { error: (1.0 - edge) / 2.0, penalty: scaled, weight }.step()?;
            prop_assert!(weight + step >= 0.0);
            at_most!(at(weight + step).0 + penalty * step, before);
        }
    }

    #[test]
    fn the_losses_match_their_formulas_and_the_weights_their_slopes((scores, labels) in labelled_scores(1, 6)) {
        let others = || (0..scores.ncols()).filter(|&y| y != labels[0]);
        let terms = || others().map(|y| (1.0 + scores[[0, y]] - scores[[0, labels[0]]]).exp());
        let formulas = [
            (Sum, terms().sum::<f64>()),
            (Logistic, terms().map(|term| (1.0 + term).log2()).sum()),
            (CompositeSum, (1.0 + terms().sum::<f64>()).log2()),
        ];
        for (objective, formula) in formulas {
            let (loss, weights) = evaluate(objective, &scores, &labels);
            prop_assert!((loss / formula - 1.0).abs() < 1e-12);
            prop_assert_eq!(weights[[0, labels[0]]], 0.0);
            for y in others() {
                let nudged = |by: f64| {
                    let mut scores = scores.clone();
                    scores[[0, y]] += by;
                    evaluate(objective, &scores, &labels).0
                };
                prop_assert!(((nudged(1e-5) - nudged(-1e-5)) / 2e-5 - weights[[0, y]]).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn only_the_sum_overflows_on_a_huge_deficit() {
    let loss = |objective: DeepBoostObjective| objective.row_loss(&[0.0, 999.0], 0, &mut [0.0; 2]);
    assert!(loss(Sum).is_err());
    assert_eq!(loss(Logistic), Ok(1000.0 / std::f64::consts::LN_2));
    assert_eq!(loss(CompositeSum), loss(Logistic));
}

#[test]
fn a_perfect_free_member_takes_the_longest_step() {
    let member = DeepBoostStep {
        error: 0.0,
        penalty: 0.0,
        weight: 0.0,
    };
    assert_eq!(member.step(), Ok(DeepBoostStep::LONGEST));
}
