//! Errors name their cause, and huge inputs give the right value.

use genboost_theory::*;
use ndarray::{Array2, array, aview1};

const MOST: u64 = u64::MAX;

fn message<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn errors_name_the_input_its_rule_and_its_value() {
    let x = MarginBound {
        loss: 0.1,
        classes: 3,
        margin: 0.5,
        complexity: 0.01,
        samples: 100,
        delta: 0.05,
    };
    let scores = array![[0.0, 1.0], [f32::NAN, 0.0]];
    let margins = |labels: &[usize]| message(Margins::from_scores(scores.view(), aview1(labels)));
    let stumps = |rows| Stumps::new(Array2::<f32>::zeros((rows, 1)).view());
    let cases = [
        (
            message(MarginBound { classes: 1, ..x }.linear()),
            "classes must be at least 2, but is 1",
        ),
        (
            message(
                MarginBound {
                    margin: f64::NAN,
                    ..x
                }
                .linear(),
            ),
            "margin must be finite and above 0, but is NaN",
        ),
        (
            message(MarginBound { delta: 5.0, ..x }.linear()),
            "delta must be above 0 and below 1, but is 5.0",
        ),
        (
            message(MarginBound { samples: 0, ..x }.linear()),
            "samples must be at least 1, but is 0",
        ),
        (
            message(
                HoldOut {
                    errors: 3,
                    samples: 2,
                    delta: 0.1,
                }
                .bound(),
            ),
            "errors must be at most samples, but is 3",
        ),
        (
            margins(&[0, 1]),
            "scores must be finite, but is NaN at index 1",
        ),
        (
            margins(&[0, 2]),
            "labels must be below the number of classes, but is 2 at index 1",
        ),
        (margins(&[0]), "labels must have 2 entries, but has 1"),
        (message(stumps(0)), "rows must be non-empty, but is empty"),
        (
            message(stumps(21).unwrap().exact()),
            "samples must be at most 20",
        ),
        (
            message(stumps(2).unwrap().monte_carlo(MOST, 0)),
            "draws must be at most 1e7",
        ),
        (
            message(
                Trees {
                    thresholds: 9,
                    samples: 9,
                }
                .of_depth(2000),
            ),
            "the number of trees is too large",
        ),
    ];
    for (message, start) in cases {
        assert!(message.starts_with(start), "{message}");
    }
}

fn assert_close(got: Result<f64>, expected: f64, tolerance: f64) {
    assert!(
        (got.clone().unwrap() / expected - 1.0).abs() < tolerance,
        "{got:?} is not {expected}"
    );
}

#[test]
fn hold_outs_of_any_size_reach_their_limits() {
    let gap = |errors, samples| {
        HoldOut {
            errors,
            samples,
            delta: 0.05,
        }
        .bound()
        .map(|bound| bound.gap())
    };
    for samples in [1_000_000_000, 10_000_000_000_000, MOST] {
        let n = samples as f64;
        // Poisson's limit: exp(-λ)(1 + λ) = 0.05 at λ = 4.743864518.
        assert_close(gap(0, samples), 20f64.ln() / n, 1e-8);
        assert_close(gap(1, samples), 3.743864518 / n, 1e-8);
        // The normal limit, on either side of the switch from summing the tail to bounding it.
        assert_close(
            gap(samples / 10, samples),
            1.644853627 * 0.3 / n.sqrt(),
            2e-4,
        );
        assert_close(
            gap(samples / 2, samples),
            1.644853627 * 0.5 / n.sqrt(),
            2e-4,
        );
        assert!(
            HoldOut {
                errors: samples - 1,
                samples,
                delta: 0.05
            }
            .bound()
            .unwrap()
            .total()
                > 1.0 - 1e-9
        );
    }
}

#[test]
fn huge_inputs_keep_their_digits() {
    let n = MOST as f64;
    // Near its minimum the divergence is (p - q)² / 2q(1 - q).
    assert_close(kl_inverse(0.5, 2e-18).map(|p| p - 0.5), 1e-9, 1e-6);
    // Depth 100 with two thresholds: 2^(2^101 - 1) trees.
    assert_close(
        Trees {
            thresholds: 2,
            samples: 1,
        }
        .of_depth(100),
        50f64.exp2() * 2f64.ln().sqrt(),
        1e-12,
    );
    // Two families can share n draws in n + 1 ways.
    let x = EnsembleBound {
        loss: 0.0,
        classes: 10_000,
        margin: 1.0,
        complexity: 0.0,
        families: 2,
        samples: MOST,
        delta: 0.5,
    };
    assert_close(
        x.at_draws(MOST).map(|bound| bound.total()),
        ((2.0 * n).ln() / (2.0 * n)).sqrt(),
        1e-12,
    );
}
