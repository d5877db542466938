//! DeepBoost.

use genboost_baselines::{DeepBoostObjective, DeepBoostParams, Ensemble, Error, Votes};
use genboost_boost::{BoundKind, Evidence, Fitted};
use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array1, Array2, array};

use crate::{bands, labels_by_round};

fn params(rounds: usize, max_depth: usize, complexity_penalty: f64) -> DeepBoostParams {
    let mut params = DeepBoostParams::default();
    (params.rounds, params.max_depth) = (rounds, max_depth);
    (params.complexity_penalty, params.weight_penalty) = (complexity_penalty, 0.0);
    params
}

/// Bands with every tenth label wrong, so that no vote is perfect.
fn noisy_bands() -> (Array2<f32>, Array1<usize>) {
    let (x, mut y) = bands(300, 4, 1);
    y.iter_mut().step_by(10).for_each(|y| *y = (*y + 1) % 4);
    (x, y)
}

/// The mean loss from its definition.
fn mean_loss(objective: DeepBoostObjective, vote: &Votes, y: &Array1<usize>) -> f64 {
    let of_row = |(row, &label): (usize, &usize)| {
        let mut scores = [0.0; 4];
        for (&vote, weight) in vote.votes.row(row).iter().zip(&vote.weights) {
            scores[vote] += weight;
        }
        let wrong = (0..4).filter(|&class| class != label);
        let terms = wrong.map(|class| (1.0 - scores[label] + scores[class]).exp());
        match objective {
            DeepBoostObjective::Sum => terms.sum(),
            DeepBoostObjective::Logistic => terms.map(|term| (1.0 + term).log2()).sum(),
            _ => (1.0 + terms.sum::<f64>()).log2(),
        }
    };
    y.iter().enumerate().map(of_row).sum::<f64>() / y.len() as f64
}

#[test]
fn no_round_raises_the_objective() {
    use DeepBoostObjective::{CompositeSum, Logistic, Sum};
    let (x, y) = noisy_bands();
    for objective in [Sum, Logistic, CompositeSum] {
        for (complexity_penalty, weight_penalty) in [(0.0, 0.0), (0.0, 0.05), (0.1, 0.01)] {
            let mut params = params(80, 4, complexity_penalty);
            (params.objective, params.weight_penalty) = (objective, weight_penalty);
            let model = params.train(x.view(), y.view()).unwrap();
            let values = model.objective_by_round();
            assert!(values.windows(2).all(|pair| pair[1] <= pair[0] + 1e-12));
            assert!(values[values.len() - 1] < 0.8 * values[0], "{params:?}");

            let vote = model.votes(x.view(), model.rounds()).unwrap();
            let weight: f64 = vote.weights.iter().sum();
            let expected = mean_loss(objective, &vote, &y) + weight_penalty * weight;
            let for_complexity = values[values.len() - 1] - expected;
            assert!(for_complexity > -1e-9);
            assert_eq!(for_complexity > 1e-9, complexity_penalty > 0.0);
        }
    }
}

#[test]
fn an_unpenalised_first_step_is_adaboosts() {
    // The best stump errs on one row of five.
    let x = array![[0.0], [1.0], [2.0], [3.0], [4.0]];
    let model = params(1, 1, 0.0).train(x.view(), array![3, 3, 8, 8, 3].view());
    let vote = model.unwrap().votes(x.view(), 1).unwrap();
    assert_eq!(vote.votes.column(0), array![3, 3, 8, 8, 8]);
    assert!((vote.weights[0] - 0.5 * 4.0_f64.ln()).abs() < 1e-12);
}

#[test]
fn it_learns_and_gives_the_same_model_twice() {
    let ((x, y), (test_x, test_y)) = (bands(1500, 5, 2), bands(1000, 5, 3));
    let data = Dataset::new(x, y);
    let [model, again] = [(); 2].map(|()| params(60, 5, 1e-4).fit(&data).unwrap());
    assert_eq!(model.objective_by_round(), again.objective_by_round());
    let accuracy = model
        .accuracy_by_round(test_x.view(), test_y.view())
        .unwrap();
    assert!(
        accuracy[59] > 0.92 && accuracy[59] > accuracy[0],
        "{accuracy:?}"
    );
    let by_round = labels_by_round(&model, &test_x);
    assert_eq!(by_round[6], model.classify_at(test_x.view(), 7).unwrap());
    assert_eq!(by_round[59], model.predict(&test_x));
}

#[test]
fn a_price_on_complexity_lowers_theorem_3_but_not_the_unions_bound() {
    let (x, y) = noisy_bands();
    let complexities = |penalty| {
        let model = params(60, 7, penalty).train(x.view(), y.view()).unwrap();
        let vote = model.votes(x.view(), model.rounds()).unwrap();
        let evidence = Evidence::of_votes(vote.votes.view(), &vote.weights, y.view(), 4);
        let evidence = evidence.unwrap().trees(&vote.depths, 7, 2).unwrap();
        let certificate = evidence.fitted(Fitted::Everything).certify(0.05).unwrap();
        assert_eq!(certificate.claims.len(), 2);
        [BoundKind::Families, BoundKind::Margin].map(|bound| {
            let terms = &certificate.claim(bound).unwrap().terms;
            terms.iter().find(|t| t.name == "complexity").unwrap().value
        })
    };
    let (free, priced) = (complexities(0.0), complexities(0.5));
    assert!(priced[0] < 0.7 * free[0], "{priced:?} {free:?}");
    assert_eq!(priced[1], free[1]);
}

#[test]
fn separable_rows_end_the_fit_with_finite_weights() {
    let (x, y) = (array![[0.0], [1.0]], array![0, 1]);
    let model = params(1000, 3, 0.0).train(x.view(), y.view()).unwrap();
    assert!(model.rounds() < 1000);
    assert_eq!(model.classify(x.view()).unwrap(), y);
}

#[test]
fn hopeless_or_senseless_fits_are_refused() {
    let (x, y) = noisy_bands();
    let error = |params: DeepBoostParams| params.train(x.view(), y.view()).unwrap_err();
    assert!(matches!(error(params(5, 2, 1e3)), Error::NoUsefulTree));
    for (params, expected) in [
        (params(0, 2, 0.0), "rounds"),
        (params(5, 0, 0.0), "max_depth"),
        (params(5, 2, f64::NAN), "complexity_penalty"),
    ] {
        assert!(matches!(error(params), Error::Parameter { name, .. } if name == expected));
    }
}
