//! Any input gives an error or a finite number.

use genboost_theory::*;
use ndarray::{array, aview1};
use proptest::prelude::*;
use proptest::sample::select;

use crate::seeded;

const MOST: u64 = u64::MAX;

/// Mostly a value that every input allows, so that the odd ones get past the other checks.
fn number() -> impl Strategy<Value = f64> {
    let odd = [
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        -1.0,
        -0.0,
        0.0,
        5e-324,
        1e-300,
        1e-17,
        1.0 - f64::EPSILON,
        1.0,
        1e17,
        1e300,
        f64::MAX,
    ];
    prop_oneof![2 => 0.01..0.99, 1 => select(odd.to_vec())]
}

fn whole() -> impl Strategy<Value = u64> {
    select(vec![
        0,
        1,
        2,
        3,
        100,
        10_000,
        10_000_000_000_000,
        MOST - 1,
        MOST,
    ])
}

type Outcomes = (Vec<Result<Bound>>, Vec<Result<Printed>>, Vec<Result<f64>>);

/// Calls the formulas with these numbers and counts.
fn everything(x: [f64; 12], n: [u64; 3]) -> Outcomes {
    let [loss, margin, complexity, delta, a, b, c, d, e, f, g, h] = x;
    let [classes, samples, k] = n;
    let single = MarginBound {
        loss,
        classes,
        margin,
        complexity,
        samples,
        delta,
    };
    let ensemble = EnsembleBound {
        loss,
        classes,
        margin,
        complexity,
        families: k,
        samples,
        delta,
    };
    let schedule = Schedule { scale: a, decay: b };
    let round = Round {
        slack: loss,
        block_complexity: complexity,
        score_complexity: complexity,
    };
    let boosting = BoostingBound {
        loss: LossConstants {
            lipschitz: c,
            smoothness: d,
        },
        scores: classes,
        head_norm: e,
        block_norm: f,
        initial_norm: g,
        edge: margin,
        comparator_radius: h,
        initial_gap: loss,
        schedule,
        batch: samples,
        delta,
        rounds: vec![round; 3],
    };
    let rate = Rate {
        exponent: c / 10.0,
        edge: margin,
        schedule,
        block_norm: f,
        comparator_radius: h,
    };
    let blocks = SigmoidBlocks {
        width: classes,
        inputs: k,
        row_norm: a,
        input_norm: b,
        batch: samples,
    };
    let class = ClassComplexity {
        complexity,
        width: a,
        samples,
        delta,
    };
    let linear = LinearClass {
        weight_norm: a,
        feature_norm: b,
        samples,
    };
    let trees = Trees {
        thresholds: classes,
        samples,
    };
    let shape = TreeShape {
        splits: k,
        features: classes,
        samples,
    };
    let vote = PacBayes {
        loss,
        kl: a,
        samples,
        delta,
    };
    let weak = WeakLearning {
        alignment: a,
        gradient_norm: b,
        block_norm: c,
    };
    let descent = Descent {
        risk_before: a,
        risk_after: b,
        gradient_norm: c,
        step: d,
        smoothness: e,
        head_norm: f,
        block_norm: g,
    };
    let size = SampleSize {
        gap: a,
        classes,
        margin,
        complexity_scale: complexity,
        delta,
    };
    let (table, labels) = (array![[a, b], [c, d]], array![0, 1]);
    let margins = Margins::from_scores(table.view(), labels.view());
    let row_loss = |objective: DeepBoostObjective| objective.row_loss(&[a, b, c], 1, &mut [0.0; 3]);
    let bounds = vec![
        single.quadratic(),
        single.linear(),
        single.linear_empirical(),
        ensemble.bound(),
        ensemble.direct(),
        ensemble.at_draws(classes),
        ensemble.at_best_draws(),
        boosting.bound(),
        boosting.through_lemmas(),
        boosting.refit_error(k),
        boosting.gradient_error(k),
        class.uniform_deviation(),
        vote.gibbs(),
        vote.first_order_vote(),
        vote.tandem_vote(),
        HoldOut {
            errors: k,
            samples,
            delta,
        }
        .bound(),
        DirichletVote {
            loss,
            classes,
            margin,
            concentration: a,
            kl: b,
            samples,
            delta,
        }
        .bound(),
        NormBoundedHead {
            loss,
            classes,
            margin,
            weight_norm: a,
            feature_norm: b,
            samples,
            delta,
        }
        .bound(),
        GaussianHead {
            loss,
            distance: a,
            noise: b,
            samples,
            delta,
        }
        .bound(),
    ];
    let printed = vec![
        ensemble.printed(),
        ensemble.printed_with_arithmetic_mended(),
        ensemble.printed_draws(),
        boosting.printed(),
        boosting.printed_refit_error(k),
        boosting.printed_gradient_error(k),
        rate.printed_burn_in(),
        blocks.printed_block_complexity(),
        class.printed_uniform_deviation(),
    ];
    let numbers = vec![
        ensemble.draws(),
        ensemble.stationary_draws(),
        mixture_complexity(&[a, b], &[c, d]),
        schedule.step(k),
        rate.burn_in(),
        Rate::least_decay(a),
        BoostingBound::cross_entropy_gap(k, a, b),
        blocks.block_complexity(),
        blocks.score_complexity(k, c),
        blocks
            .layerwise(Schedule { scale: c, decay: d }, k.min(3))
            .map(|all| all[all.len() - 1].input_norm),
        class.expected(),
        linear.l2(),
        linear.l1(k),
        Behaviours {
            ln_count: a,
            width: b,
            samples,
        }
        .complexity(),
        trees.stumps(),
        trees.of_size(k),
        trees.of_depth(k),
        shape.vc_complexity(),
        shape.deepboost_penalty(),
        Trees::with_any_threshold(k, samples).and_then(|trees| trees.stumps()),
        MonteCarlo {
            estimate: a,
            width: b,
            samples,
            draws: k,
        }
        .upper_bound(delta),
        Stumps::new(table.view()).and_then(|stumps| stumps.exact()),
        FiniteClass::new(table.view()).and_then(|class| class.exact()),
        kl_inverse(a, b),
        vote_kl(&[a, b]),
        dirichlet_kl(&[a, b], c),
        hoeffding(k, delta),
        rms_shortfall(a, k, delta),
        weak.edge().map(f64::abs),
        weak.slack(d),
        edge_from_weighted_error(a, k),
        descent.weak_learning().and_then(|weak| weak.slack(h)),
        WeakLearning::measure(table.view(), table.t(), e).map(|weak| weak.gradient_norm),
        size.linear(),
        size.quadratic(),
        delta_share(delta, k),
        round_up_to_grid(a, &[b, c]).map(f64::abs),
        geometric_grid(a, b, k.min(3) as usize).map(|grid| grid[1]),
        margins.clone().and_then(|all| all.loss(e)),
        margins.clone().and_then(|all| all.ramp_loss(e)),
        margins.and_then(|all| all.quantile(e)).map(f64::abs),
        gaussian_head_loss(table.view(), labels.view(), aview1(&[e, f]), g),
        row_loss(DeepBoostObjective::Sum),
        row_loss(DeepBoostObjective::Logistic),
        row_loss(DeepBoostObjective::CompositeSum),
        DeepBoostStep {
            error: a,
            penalty: b,
            weight: c,
        }
        .step()
        .map(|step| c + step),
    ];
    (bounds, printed, numbers)
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn no_input_gives_nan_or_a_panic(x in proptest::array::uniform12(number()), n in [whole(), whole(), whole()]) {
        let (bounds, printed, numbers) = everything(x, n);
        for bound in bounds.iter().flatten() {
            let finite = bound.terms().iter().all(|term| term.value.is_finite());
            prop_assert!(finite && bound.total() >= 0.0, "{bound:?}");
        }
        for printed in printed.iter().flatten() {
            prop_assert!((0.0..=f64::MAX).contains(&printed.unproven_value()), "{printed:?}");
        }
        for (index, number) in numbers.iter().enumerate() {
            prop_assert!(number.iter().all(|n| (0.0..=f64::MAX).contains(n)), "{index}: {number:?}");
        }
    }
}
