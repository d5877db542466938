//! Sample sizes, and choices paid for by a union bound.

use genboost_theory::strategies::{labelled_scores, margin_bound};
use genboost_theory::{
    Error, HoldOut, MarginBound, Margins, SampleSize, best_margin, delta_share, geometric_grid,
    round_up_to_grid, samples_needed,
};
use proptest::prelude::*;

use crate::seeded;

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_search_and_the_closed_form_agree(x in margin_bound(), gap in 0.01..0.9) {
        let MarginBound { classes, margin, complexity: complexity_scale, delta, .. } = x;
        let at = |samples: u64| MarginBound { complexity: complexity_scale / (samples as f64).sqrt(), samples, ..x };
        let question = SampleSize { gap, classes, margin, complexity_scale, delta };
        let needed = samples_needed(gap, |samples| at(samples).linear())?;
        prop_assert!(at(needed).linear()?.gap() <= gap);
        prop_assert!(needed == 1 || at(needed - 1).linear()?.gap() > gap);
        prop_assert!((needed as f64 / question.linear()? - 1.0).abs() < 1e-9);
        match samples_needed(gap, |samples| at(samples).quadratic()) {
            Ok(needed) => prop_assert!((needed as f64 / question.quadratic()? - 1.0).abs() < 1e-9),
            Err(_) => prop_assert!(question.quadratic()? > u64::MAX as f64),
        }
    }

    #[test]
    fn the_best_margin_is_the_least_at_a_share_of_delta(
        x in margin_bound(), (scores, labels) in labelled_scores(40, 3), points in 2..12usize,
    ) {
        let margins = Margins::from_scores(scores.view(), labels.view())?;
        let grid = geometric_grid(0.05, 3.0, points)?;
        let bound = |loss, margin, delta| MarginBound { loss, margin, delta, samples: margins.samples(), ..x }.linear();
        let best = best_margin(&margins, &grid, x.delta, |trial| bound(trial.loss, trial.margin, trial.delta))?;
        let paid = |margin| bound(margins.loss(margin)?, margin, x.delta / points as f64);
        prop_assert_eq!(&best.bound, &paid(best.candidate)?);
        for margin in grid {
            at_most!(best.bound.total(), paid(margin)?.total());
        }
    }
}

#[test]
fn a_flawless_hold_out_follows_the_rule_of_three() {
    let needed = samples_needed(0.01, |samples| {
        HoldOut {
            errors: 0,
            samples,
            delta: 0.05,
        }
        .bound()
    });
    assert_eq!(needed, Ok(299));
}

#[test]
fn a_complexity_that_never_falls_is_unreachable() {
    let x = MarginBound {
        loss: 0.0,
        classes: 2,
        margin: 1.0,
        complexity: 0.1,
        samples: 1,
        delta: 0.05,
    };
    let needed = samples_needed(0.5, |samples| MarginBound { samples, ..x }.linear());
    assert!(matches!(needed, Err(Error::Unreachable { .. })));
}

#[test]
fn shares_of_an_endless_list_sum_to_delta() {
    let sum: f64 = (1..=999)
        .map(|position| delta_share(0.1, position).unwrap())
        .sum();
    assert!((sum - 0.0999).abs() < 1e-12);
}

#[test]
fn a_measured_norm_is_rounded_up() {
    let grid = geometric_grid(1.0, 16.0, 5).unwrap();
    assert!((round_up_to_grid(2.1, &grid).unwrap() - 4.0).abs() < 1e-12);
    assert_eq!(round_up_to_grid(16.0, &grid), Ok(16.0));
    assert!(round_up_to_grid(16.1, &grid).is_err());
}
