//! A bound of one's own, and voters without weight.

use genboost_boost::{BoundKind, ErrorBound, Evidence, Fitted, Method, Portable};
use ndarray::{Array1, Array2, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::{Data, assert_fails, booster, small};
use crate::examples::own_bound::Chebyshev;

#[test]
fn a_bound_of_ones_own_prints_and_takes_a_share_of_delta() {
    let evidence = Evidence::of_errors(200, 5000)
        .unwrap()
        .with_bound(Chebyshev);
    assert_eq!(
        Chebyshev
            .bound(evidence.observed(), 0.05)
            .unwrap()
            .to_string(),
        "Chebyshev: 0.0717 = 0.0400 (empirical loss) + 0.0316 (confidence)"
    );

    let (own, certificate) = (
        BoundKind::Custom("Chebyshev"),
        evidence.certify(0.05).unwrap(),
    );
    let shares = certificate
        .claims
        .iter()
        .map(|claim| (claim.bound, claim.delta));
    assert_eq!(
        Vec::from_iter(shares),
        [(BoundKind::HoldOut, 0.025), (own, 0.025)]
    );
    // 1 / √(4 · 5000 · 0.025) is 0.04472.
    let line = "Chebyshev: 0.0848; 0.0400 (empirical loss) + 0.0447 (confidence)";
    assert!(certificate.to_string().contains(line), "{certificate}");
    let json = serde_json::to_value(&certificate).unwrap();
    assert_eq!(json["claims"][1]["bound"]["custom"], "Chebyshev");
    assert_eq!(json["claims"][1]["terms"][1]["name"], "confidence");

    let fitted = evidence.fitted(Fitted::LastLayer).certify(0.05).unwrap();
    assert!(fitted.claims.is_empty());
    assert!(
        fitted
            .omissions
            .iter()
            .any(|omission| omission.bound == own)
    );
}

#[test]
fn a_target_is_certified_unless_it_has_weights() {
    let mut data = Data::new(50, 1);
    let model = data.fit(&booster(small(Method::Std)));
    let evidence = Evidence::of_model(&model, &Portable, data.examples()).unwrap();
    let accuracy = 1.0 - evidence.observed().errors as f64 / 50.0;
    assert!((accuracy - model.reports()[2].train.accuracy).abs() < 1e-9);
    data.y = data
        .y
        .weighted(Array1::range(0.0, 50.0, 1.0).view())
        .unwrap();
    assert_fails(
        Evidence::of_model(&model, &Portable, data.examples()),
        "weights",
    );
}

#[test]
fn a_voter_without_weight_has_no_say_but_is_paid_for() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let votes = Array2::from_shape_simple_fn((2000, 4), || usize::from(rng.gen_bool(0.1)));
    let labels = Array1::zeros(2000);
    let vote = |weights: &[f64]| {
        Evidence::of_votes(
            votes.slice(s![.., ..weights.len()]),
            weights,
            labels.view(),
            2,
        )
    };
    let certify = |weights: &[f64]| vote(weights).unwrap().certify(0.05).unwrap();
    let (idle, absent) = (certify(&[1.0, 1.0, 1.0, 0.0]), certify(&[1.0; 3]));
    assert_eq!(idle.errors, absent.errors);
    assert_eq!(
        idle.claim(BoundKind::HoldOut),
        absent.claim(BoundKind::HoldOut)
    );
    assert!(idle.claim(BoundKind::DirichletVote).is_none());

    let slight = certify(&[1.0, 1.0, 1.0, 1e-9]);
    for bound in [
        BoundKind::Margin,
        BoundKind::FirstOrderVote,
        BoundKind::TandemVote,
    ] {
        let [idle, absent, slight] =
            [&idle, &absent, &slight].map(|c| c.claim(bound).unwrap().value);
        assert!(idle > absent && (idle - slight).abs() < 1e-6, "{bound}");
    }
    assert_fails(vote(&[1.0, -0.5]), "0 or more");
    assert_fails(vote(&[1.0, f64::NAN]), "0 or more");
}
