//! proptest strategies that give valid inputs, across many orders of magnitude.
//!
//! ```
//! use genboost_theory::strategies;
//! use proptest::prelude::*;
//!
//! proptest!(|(inputs in strategies::margin_bound())| {
//!     prop_assert!(inputs.linear()?.total() <= inputs.quadratic()?.total());
//! });
//! ```

use ndarray::{Array1, Array2};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{
    BoostingBound, EnsembleBound, HoldOut, LossConstants, MarginBound, PacBayes, Round, Schedule,
};

/// Numbers from `low` to `high`, both above 0, with every order of magnitude equally likely.
pub fn log_uniform(low: f64, high: f64) -> impl Strategy<Value = f64> + Clone {
    (low.ln()..=high.ln()).prop_map(move |ln| ln.exp().clamp(low, high))
}

/// Whole numbers from `low`, at least 1, to `high`, spread in the same way.
pub fn log_count(low: u64, high: u64) -> impl Strategy<Value = u64> + Clone {
    log_uniform(low as f64, high as f64).prop_map(move |n| (n.round() as u64).clamp(low, high))
}

/// Probabilities of failure from 1e-9 to 0.9.
pub fn delta() -> impl Strategy<Value = f64> + Clone {
    log_uniform(1e-9, 0.9)
}

/// Losses from 0 to 1, both ends included now and then.
pub fn loss() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![1 => Just(0.0), 1 => Just(1.0), 10 => 0.0..1.0]
}

/// A table of up to `rows` by `columns` values, from 1 by 1, with many ties.
pub fn table(rows: usize, columns: usize) -> impl Strategy<Value = Array2<f64>> {
    (1..=rows, 1..=columns).prop_flat_map(|(rows, columns)| filled(rows, columns))
}

/// Scores of up to `rows` by `classes`, from 1 by 2, with a label for each row.
pub fn labelled_scores(
    rows: usize,
    classes: usize,
) -> impl Strategy<Value = (Array2<f64>, Array1<usize>)> {
    (1..=rows, 2..=classes).prop_flat_map(|(rows, classes)| {
        (
            filled(rows, classes),
            vec(0..classes, rows).prop_map(Array1::from),
        )
    })
}

fn filled(rows: usize, columns: usize) -> impl Strategy<Value = Array2<f64>> {
    let value = prop_oneof![(-2..=2).prop_map(f64::from), -3.0..3.0];
    vec(value, rows * columns).prop_map(move |values| {
        Array2::from_shape_fn((rows, columns), |(i, j)| values[i * columns + j])
    })
}

prop_compose! {
    /// Inputs of Theorems 1 and 2, with up to 10,000 classes and 10^13 samples.
    pub fn margin_bound()(
        loss in loss(),
        classes in log_count(2, 10_000),
        margin in log_uniform(0.01, 1.0),
        complexity in log_uniform(1e-7, 0.5),
        samples in log_count(1, 10_000_000_000_000),
        delta in delta(),
    ) -> MarginBound {
        MarginBound { loss, classes, margin, complexity, samples, delta }
    }
}

prop_compose! {
    /// Inputs of Theorem 3, with 2 to 1000 families. The printed forms refuse some of them.
    pub fn ensemble_bound()(x in margin_bound(), families in log_count(2, 1000)) -> EnsembleBound {
        let MarginBound { loss, classes, margin, complexity, samples, delta } = x;
        EnsembleBound { loss, classes, margin, complexity, families, samples, delta }
    }
}

prop_compose! {
    /// One round of boosting.
    pub fn round()(
        slack in 0.0..0.1,
        block_complexity in log_uniform(1e-5, 1.0),
        score_complexity in log_uniform(1e-5, 1.0),
    ) -> Round {
        Round { slack, block_complexity, score_complexity }
    }
}

prop_compose! {
    /// Inputs of Theorem 4.1, with up to 20 rounds.
    pub fn boosting_bound()(
        (lipschitz, smoothness) in (0.5..2.0, 0.1..1.0),
        scores in log_count(1, 100),
        (head_norm, block_norm, initial_norm) in (0.1..4.0, 0.1..16.0, 0.0..2.0),
        edge in 0.01..=1.0,
        (comparator_radius, initial_gap) in (0.0..30.0, 0.0..5.0),
        (scale, decay) in (log_uniform(0.01, 1.0), 0.05..0.99),
        batch in log_count(1, 1_000_000_000),
        delta in delta(),
        rounds in vec(round(), 1..=20),
    ) -> BoostingBound {
        BoostingBound {
            loss: LossConstants { lipschitz, smoothness },
            schedule: Schedule { scale, decay },
            scores, head_norm, block_norm, initial_norm, edge, comparator_radius, initial_gap,
            batch, delta, rounds,
        }
    }
}

prop_compose! {
    /// Inputs of the hold-out bound, with up to a million rows.
    pub fn hold_out()(rate in loss(), samples in log_count(1, 1_000_000), delta in delta()) -> HoldOut {
        HoldOut { errors: (rate * samples as f64).round() as u64, samples, delta }
    }
}

prop_compose! {
    /// Inputs of the PAC-Bayes bounds.
    pub fn pac_bayes()(
        loss in loss(),
        kl in log_uniform(1e-3, 1e3),
        samples in log_count(1, 1_000_000_000),
        delta in delta(),
    ) -> PacBayes {
        PacBayes { loss, kl, samples, delta }
    }
}
