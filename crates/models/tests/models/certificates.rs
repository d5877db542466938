//! Certificates: which bounds they claim, what those cost, and that they cover the true error.

use genboost_boost::{BoundKind, Certificate, Evidence, Fitted, Method, Portable};
use ndarray::{Array1, Array2, array};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::{Data, assert_fails, small, small_conv};

fn claimed(certificate: &Certificate) -> Vec<BoundKind> {
    assert_eq!(certificate.claims.len() + certificate.omissions.len(), 9);
    certificate.claims.iter().map(|claim| claim.bound).collect()
}

fn term(certificate: &Certificate, bound: BoundKind, name: &str) -> f64 {
    let terms = &certificate.claim(bound).unwrap().terms;
    terms.iter().find(|term| term.name == name).unwrap().value
}

/// Five voters for class 0 of 2, each wrong a fifth of the time, independently.
fn five_voters(rows: usize, rng: &mut ChaCha8Rng) -> Evidence {
    let votes = Array2::from_shape_simple_fn((rows, 5), || usize::from(rng.gen_bool(0.2)));
    Evidence::of_votes(votes.view(), &[1.0; 5], Array1::zeros(rows).view(), 2).unwrap()
}

#[test]
fn no_errors_give_the_closed_form_and_each_candidate_is_paid_for() {
    for candidates in [1, 10] {
        let evidence = Evidence::of_errors(0, 100)
            .unwrap()
            .chosen_among(candidates);
        let certificate = evidence.certify(0.05).unwrap();
        assert_eq!(claimed(&certificate), [BoundKind::HoldOut]);
        let expected = 1.0 - (0.05 / candidates as f64).powf(0.01);
        assert!((certificate.best().unwrap().value - expected).abs() < 1e-9);
    }
}

#[test]
fn a_tie_is_an_error_and_the_text_rounds_up() {
    let scores = array![[0.5, 0.5], [0.9, 0.1], [0.2, 0.8]];
    let evidence = Evidence::of_scores(scores.view(), array![0, 0, 1].view());
    assert_eq!(evidence.unwrap().certify(0.05).unwrap().errors, 1);
    // 1 - 0.05^(1/100) is 0.029513.
    let certificate = Evidence::of_errors(0, 100).unwrap().certify(0.05).unwrap();
    assert!(certificate.to_string().contains("at most 0.0296"));
}

#[test]
fn a_networks_claims_share_delta_cover_its_error_and_follow_what_was_fitted() {
    use BoundKind::{GaussianHead, HeadNorm, HoldOut, Margin};
    let images = [(60, 1), (300, 2), (2000, 3)].map(|(rows, seed)| Data::strokes(rows, seed));
    let points = [(900, 1), (3000, 2), (20_000, 3)].map(|(rows, seed)| Data::new(rows, seed));
    for (settings, [train, held_out, test]) in [
        (small(Method::Dense), points),
        (small_conv(Method::Std), images),
    ] {
        let model = train.fit(settings);
        let error = 1.0 - test.accuracy(&model).last().unwrap();
        let evidence = Evidence::of_model(&model, &Portable, held_out.examples()).unwrap();
        let certify = |fitted| evidence.clone().fitted(fitted).certify(0.05).unwrap();
        for (fitted, expected) in [
            (
                Fitted::Nothing,
                &[HoldOut, Margin, HeadNorm, GaussianHead][..],
            ),
            (Fitted::LastLayer, &[Margin, HeadNorm, GaussianHead]),
        ] {
            let certificate = certify(fitted);
            assert_eq!(claimed(&certificate), expected);
            let spent: f64 = certificate.claims.iter().map(|claim| claim.delta).sum();
            assert!((spent - 0.05).abs() < 1e-12);
            assert!(certificate.best().unwrap().value > error);
        }
        let certificate = certify(Fitted::Everything);
        assert!(certificate.best().is_none());
        assert!(certificate.to_string().contains("Certified: nothing"));
    }
}

#[test]
fn the_grid_of_margins_is_paid_for() {
    let evidence = five_voters(4000, &mut ChaCha8Rng::seed_from_u64(1));
    let certificate = evidence.certify(0.05).unwrap();
    // Half of delta goes to four bounds, and Theorem 2's part to 32 margins.
    let expected = ((2.0 * 4.0 * 32.0 / 0.05_f64).ln() / 8000.0).sqrt();
    assert!((term(&certificate, BoundKind::Margin, "confidence") - expected).abs() < 1e-12);
}

#[test]
fn a_votes_certificate_misses_no_more_often_than_delta() {
    // Three, four or five of the voters are wrong.
    let error = 10.0 * 0.008 * 0.64 + 5.0 * 0.0016 * 0.8 + 0.00032;
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut best = || {
        let certificate = five_voters(300, &mut rng).certify(0.5).unwrap();
        certificate.best().unwrap().value
    };
    let misses = (0..60).filter(|_| best() < error).count();
    assert!((1..=30).contains(&misses), "{misses}");

    let evidence = five_voters(20_000, &mut rng).fitted(Fitted::LastLayer);
    let certificate = evidence.certify(0.05).unwrap();
    let value = |bound| certificate.claim(bound).unwrap().value;
    // One voter errs 0.2 of the time, and two drawn with replacement 0.2/5 + 0.04·4/5.
    assert!((0.4..0.44).contains(&value(BoundKind::FirstOrderVote)));
    assert!((0.288..0.34).contains(&value(BoundKind::TandemVote)));
    assert!((error..0.09).contains(&value(BoundKind::DirichletVote)));
}

#[test]
fn bad_evidence_is_refused() {
    assert_fails(Evidence::of_errors(0, 0), "rows");
    assert_fails(Evidence::of_errors(3, 2), "errors");
    let sound = Evidence::of_errors(1, 9).unwrap();
    assert_fails(sound.certify(f64::NAN), "delta");
    assert_fails(sound.clone().chosen_among(0).certify(0.05), "candidates");
    assert_fails(sound.trees(&[1], 1, 1), "a vote");
    let label = array![0];
    let scores = array![[f32::NAN, 0.0]];
    assert_fails(Evidence::of_scores(scores.view(), label.view()), "finite");
    let vote =
        |class, weight| Evidence::of_votes(array![[class]].view(), &[weight], label.view(), 2);
    assert_fails(vote(2, 1.0), "2 classes");
    assert_fails(vote(1, 0.0), "above 0");
    assert_fails(vote(1, 1.0).unwrap().trees(&[3], 2, 1), "max_depth");
}
