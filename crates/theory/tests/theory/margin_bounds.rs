//! P1 to P6: margins, and the theorems of Kuznetsov, Mohri and Syed.

use genboost_theory::strategies::{ensemble_bound, labelled_scores, log_count, margin_bound};
use genboost_theory::{Bound, EnsembleBound, MarginBound, Margins, Result, mixture_complexity};
use proptest::prelude::*;

use crate::seeded;

fn ensemble(classes: u64, margin: f64, samples: u64, families: u64) -> EnsembleBound {
    EnsembleBound {
        loss: 0.0,
        classes,
        margin,
        complexity: 0.0,
        families,
        samples,
        delta: 0.05,
    }
}

fn one_family(x: EnsembleBound) -> MarginBound {
    let EnsembleBound {
        loss,
        classes,
        margin,
        complexity,
        samples,
        delta,
        ..
    } = x;
    MarginBound {
        loss,
        classes,
        margin,
        complexity,
        samples,
        delta,
    }
}

/// The inputs made worse one at a time: first the four that every form rises with, then the rest.
fn worse(x: EnsembleBound, factor: f64) -> [EnsembleBound; 7] {
    let more = |count: u64| (count as f64 * factor).ceil() as u64;
    [
        EnsembleBound {
            loss: (x.loss * factor).min(1.0),
            ..x
        },
        EnsembleBound {
            classes: more(x.classes),
            ..x
        },
        EnsembleBound {
            complexity: x.complexity * factor,
            ..x
        },
        EnsembleBound {
            delta: x.delta / factor,
            ..x
        },
        EnsembleBound {
            families: more(x.families),
            ..x
        },
        EnsembleBound {
            margin: x.margin / factor,
            ..x
        },
        EnsembleBound {
            samples: (x.samples as f64 / factor).ceil() as u64,
            ..x
        },
    ]
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn margins_match_their_definition_in_any_layout((scores, labels) in labelled_scores(12, 20)) {
        let narrow = scores.t().mapv(|score| score as f32).as_standard_layout().into_owned();
        let scores = narrow.t().mapv(f64::from).as_standard_layout().into_owned();
        let margins = Margins::from_scores(scores.view(), labels.view())?;
        prop_assert_eq!(&margins, &Margins::from_scores(narrow.t(), labels.view())?);
        for (i, &label) in labels.iter().enumerate() {
            let others = (0..scores.ncols()).filter(|&class| class != label);
            let leads = others.map(|class| scores[[i, label]] - scores[[i, class]]);
            prop_assert_eq!(margins.as_slice()[i], leads.fold(f64::INFINITY, f64::min));
        }
    }

    #[test]
    fn p1_the_losses_are_ordered_and_rise_with_the_margin(
        (scores, labels) in labelled_scores(30, 5), margin in 0.01..3.0, extra in 0.0..3.0,
    ) {
        let margins = Margins::from_scores(scores.view(), labels.view())?;
        prop_assert_eq!(margins.error(), margins.loss(0.0)?);
        at_most!(margins.error(), margins.ramp_loss(margin)?);
        at_most!(margins.ramp_loss(margin)?, margins.loss(margin)?);
        at_most!(margins.loss(margin)?, margins.loss(margin + extra)?);
        at_most!(margins.ramp_loss(margin)?, margins.ramp_loss(margin + extra)?);
    }

    #[test]
    fn p2_the_bounds_are_monotone(
        x in ensemble_bound(), factor in 1.0..4.0, draws in log_count(1, 1_000_000),
    ) {
        let forms: [&dyn Fn(EnsembleBound) -> Result<Bound>; 5] = [
            &|x| one_family(x).quadratic(),
            &|x| one_family(x).linear(),
            &|x| one_family(x).linear_empirical(),
            &|x| x.at_draws(draws),
            &|x| x.direct(),
        ];
        for form in forms {
            for worse in worse(x, factor) {
                at_most!(form(x)?.total(), form(worse)?.total());
            }
        }
    }

    #[test]
    fn p2_theorem_2_ignores_the_scale_of_the_scores(x in margin_bound(), scale in 0.01..100.0) {
        let scaled = MarginBound { margin: x.margin * scale, complexity: x.complexity * scale, ..x };
        prop_assert!((scaled.linear()?.total() / x.linear()?.total() - 1.0).abs() < 1e-12);
    }

    #[test]
    fn p3_theorem_2_wins_from_three_classes(x in ensemble_bound()) {
        let (linear, quadratic) = (one_family(x).linear()?.total(), one_family(x).quadratic()?.total());
        prop_assert_eq!(linear < quadratic, x.classes > 2);
        prop_assert_eq!(linear == quadratic, x.classes == 2);
        prop_assert_eq!(EnsembleBound { families: 1, ..x }.direct()?.total(), linear);
    }

    #[test]
    fn p4_the_forms_of_theorem_3_are_ordered(x in ensemble_bound()) {
        at_most!(x.at_draws(x.draws()? as u64)?.total(), x.bound()?.total());
        at_most!(x.at_best_draws()?.total(), x.at_draws(x.draws()? as u64)?.total());
        let ln_families = (x.families as f64).ln();
        let argument = (x.classes as f64 * x.margin).powi(2) * x.samples as f64 / (4.0 * ln_families);
        prop_assert_eq!(x.printed().is_ok(), argument > 1.0);
        if let Ok(printed) = x.printed() {
            prop_assert!(printed.unproven_value() < x.printed_with_arithmetic_mended()?.unproven_value());
            if x.complexity >= (ln_families / (2.0 * x.samples as f64)).sqrt() {
                at_most!(x.direct()?.total(), printed.unproven_value());
            }
        }
    }

    #[test]
    fn p5_theorem_3_is_monotone_in_four_inputs(x in ensemble_bound(), factor in 1.0..4.0) {
        for worse in &worse(x, factor)[..4] {
            at_most!(x.bound()?.total(), worse.bound()?.total());
        }
    }

    #[test]
    fn p6_the_lambert_draws_are_stationary(x in ensemble_bound()) {
        let (classes, rate) = (x.classes as f64, x.margin * x.margin / 8.0);
        let cost = (x.families as f64).ln() / x.samples as f64;
        let log = (2.0 * classes * classes * rate / cost).ln();
        prop_assert_eq!(x.stationary_draws().is_ok(), log >= 1.0);
        if let Ok(draws) = x.stationary_draws() {
            let (falling, rising) = (classes * rate * (-draws * rate).exp(), (cost / draws).sqrt() / 2.0);
            prop_assert!((falling / rising - 1.0).abs() < 1e-9);
            at_most!(log / (2.0 * rate), draws);
            at_most!(draws, log / rate);
        }
    }
}

#[test]
fn p5_theorem_3_is_not_monotone_in_the_rest() {
    let proven = |c, rho, m, p| ensemble(c, rho, m, p).bound().unwrap().total();
    assert!(proven(10, 0.5, 1013, 2) < proven(10, 0.5, 1014, 2));
    assert!(proven(2, 0.166, 100, 2) < proven(2, 0.167, 100, 2));
    assert!(proven(10, 1.0, 1000, 50) > proven(10, 1.0, 1000, 51));
    let printed = |c, m| ensemble(c, 0.5, m, 2).printed().unwrap().unproven_value();
    assert!(printed(10, 1018) < printed(10, 1019));
    assert!(printed(2, 1000) > printed(3, 1000));
}

#[test]
fn the_best_draws_match_a_full_search() {
    for x in [
        ensemble(10, 0.5, 5000, 4),
        ensemble(2, 0.3, 20, 50),
        ensemble(26, 0.2, 15_000, 8),
    ] {
        let totals = (1..40_000).map(|draws| x.at_draws(draws).unwrap().total());
        assert_eq!(
            x.at_best_draws().unwrap().total(),
            totals.fold(f64::INFINITY, f64::min)
        );
    }
}

#[test]
fn a_mixture_is_weighted_by_shares() {
    assert_eq!(mixture_complexity(&[3.0, 1.0], &[0.25, 1.25]), Ok(0.5));
}

#[test]
fn quantiles_are_margins_of_the_sample() {
    let margins = Margins::new(vec![3.0, -1.0, 2.0, 0.0]).unwrap();
    let quantiles = [0.0, 0.25, 0.5, 0.51, 1.0].map(|level| margins.quantile(level).unwrap());
    assert_eq!(quantiles, [-1.0, -1.0, 0.0, 2.0, 3.0]);
}

#[test]
fn only_a_guarantee_serialises_with_a_total() {
    let x = ensemble(10, 0.5, 1000, 2);
    let bound = serde_json::to_value(x.bound().unwrap()).unwrap();
    assert_eq!(bound["total"], x.bound().unwrap().total());
    assert_eq!(bound["terms"][1]["name"], "complexity");
    assert_eq!(
        (&bound["vacuous"], &bound["derived_here"]),
        (&false.into(), &true.into())
    );
    let printed = serde_json::to_value(x.printed().unwrap()).unwrap();
    assert!(printed.get("total").is_none() && printed["unproven_value"].is_f64());
}
