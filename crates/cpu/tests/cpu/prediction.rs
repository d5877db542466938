//! The forward pass.

use genboost_boost::network::Activation;
use genboost_boost::{Error, Method, Portable};
use genboost_cpu::{CpuEngine, InstructionSet};
use ndarray::{Array2, ShapeBuilder, s};

use crate::common::{Data, largest_difference, odd};

#[test]
fn the_engine_and_the_predictor_match_plain_ndarray_at_every_round() {
    let data = Data::new(203, 19, 5);
    for (method, growth, activation) in [
        (Method::Hybrid, 30, Activation::Relu),
        (Method::Hybrid, -37, Activation::Sigmoid),
        (Method::DenseSum, 0, Activation::Relu),
        (Method::DenseConcat, 0, Activation::Relu),
    ] {
        let mut settings = odd(method);
        (settings.growth, settings.activation, settings.normalize) =
            (Some(growth), activation, true);
        let model = data.fit(&settings, CpuEngine::new(1));
        for set in InstructionSet::available() {
            let engine = CpuEngine::new(2).with_instruction_set(set);
            for round in 1..=settings.rounds {
                let expected = model.scores_with(&Portable, data.x.view(), round).unwrap();
                let scores = model.scores_with(&engine, data.x.view(), round).unwrap();
                // Normalizing magnifies the rounding of features that hardly vary.
                assert!(largest_difference(&expected, &scores) < 1e-4, "{set}");
                let predictor = engine.predictor_at(&model, round).unwrap();
                assert_eq!(predictor.scores(data.x.view()).unwrap(), scores);
            }
            let classes = engine.predictor(&model).unwrap().classify(data.x.view());
            assert_eq!(classes.unwrap(), model.classify(data.x.view()).unwrap());
        }
    }
}

#[test]
fn a_row_has_the_same_scores_in_any_company_and_layout() {
    let model = Data::new(140, 19, 5).fit(&odd(Method::Hybrid), CpuEngine::new(1));
    // Enough rows for three threads.
    let x = Data::new(1500, 19, 5).x;
    let mut by_column = Array2::zeros(x.dim().f());
    by_column.assign(&x);
    for set in InstructionSet::available() {
        let predictor = |threads| {
            CpuEngine::new(threads)
                .with_instruction_set(set)
                .predictor(&model)
        };
        let (alone, shared) = (predictor(1).unwrap(), predictor(3).unwrap());
        let all = alone.scores(x.view()).unwrap();
        assert_eq!(shared.scores(by_column.view()).unwrap(), all);
        for count in 0..20 {
            let rows = s![7 * count..8 * count, ..];
            assert_eq!(shared.scores(x.slice(rows)).unwrap(), all.slice(rows));
        }
    }
}

#[test]
fn skipping_a_row_s_zeros_does_not_change_its_scores() {
    let mut data = Data::new(40, 300, 3);
    let mut settings = odd(Method::Std);
    (settings.rounds, settings.width) = (1, 150);
    let model = data.fit(&settings, CpuEngine::new(1));
    for (column, value) in data.x.row_mut(0).indexed_iter_mut() {
        *value *= f32::from(column % 7 == 0);
    }
    for set in InstructionSet::available() {
        let engine = CpuEngine::new(1).with_instruction_set(set);
        let predictor = engine.predictor(&model).unwrap();
        // Among full rows it goes through the dense product.
        let (all, first) = (predictor.scores(data.x.view()).unwrap(), s![..1, ..]);
        let alone = predictor.scores(data.x.slice(first)).unwrap();
        assert_eq!(alone, all.slice(first), "{set}");
    }
}

#[test]
fn the_predictor_refuses_bad_rows_and_rounds() {
    let mut data = Data::new(70, 3, 2);
    let engine = CpuEngine::new(1);
    let model = data.fit(&odd(Method::Std), engine.clone());
    assert!(matches!(
        engine.predictor_at(&model, 5),
        Err(Error::NoSuchRound {
            round: 5,
            rounds: 4
        })
    ));
    let predictor = engine.predictor(&model).unwrap();
    let narrow = predictor.scores(data.x.slice(s![.., ..2]));
    assert!(matches!(
        narrow,
        Err(Error::Mismatch {
            expected: 3,
            got: 2,
            ..
        })
    ));
    data.x[[5, 1]] = f32::NAN;
    let not_finite = predictor.classify(data.x.view());
    assert!(matches!(
        not_finite,
        Err(Error::NotFinite {
            row: 5,
            column: 1,
            ..
        })
    ));
}
