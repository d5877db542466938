use genboost_baselines::{AdaBoostParams, Ensemble, Error, Result, XgBoostParams};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ShapeBuilder, array, s};

use crate::bands;

type Train = fn(ArrayView2<f32>, ArrayView1<usize>) -> Result<Box<dyn Ensemble>>;

const ADABOOST: Train = |x, y| Ok(Box::new(AdaBoostParams::over_trees(3).train(x, y)?));
const XGBOOST: Train = |x, y| Ok(Box::new(XgBoostParams::default().train(x, y)?));

/// Makes a test of each check, for AdaBoost and for XGBoost.
macro_rules! for_each_baseline {
    ($($check:ident),*) => {
        mod adaboost {
            $(#[test]
            fn $check() {
                super::$check(super::ADABOOST);
            })*
        }
        mod xgboost {
            $(#[test]
            #[ignore = "needs XGBoost"]
            fn $check() {
                super::$check(super::XGBOOST);
            })*
        }
    };
}

for_each_baseline!(
    labels_need_not_count_from_zero,
    memory_layout_does_not_matter,
    prediction_checks_its_rows_and_round
);

fn labels_need_not_count_from_zero(train: Train) {
    let (x, y) = bands(200, 3, 0);
    let y = y.mapv(|class| [usize::MAX, 7, 1 << 30][class]);
    let model = train(x.view(), y.view()).unwrap();
    let accuracy = model.accuracy_by_round(x.view(), y.view()).unwrap();
    assert!(accuracy[model.rounds() - 1] > 0.95, "{accuracy:?}");
}

fn memory_layout_does_not_matter(train: Train) {
    let (x, y) = bands(200, 2, 0);
    let mut by_column = Array2::zeros(x.dim().f());
    by_column.assign(&x);
    let model = train(by_column.view(), y.view()).unwrap();
    let labels = model.classify(x.view()).unwrap();
    assert!(labels.iter().zip(&y).filter(|(a, b)| a == b).count() > 190);
    let backwards = model.classify(by_column.slice(s![..;-2, ..])).unwrap();
    assert_eq!(backwards, labels.slice(s![..;-2]));
}

/// The rows are checked before XGBoost is looked for.
#[test]
fn bad_training_data_is_refused() {
    assert_refuses_bad_data(ADABOOST);
    assert_refuses_bad_data(XGBOOST);
}

fn assert_refuses_bad_data(train: Train) {
    let (x, y) = bands(20, 2, 0);
    let mut with_nan = x.clone();
    with_nan[[3, 1]] = f32::NAN;
    let error = |x: ArrayView2<f32>, y: ArrayView1<usize>| train(x, y).err().unwrap();
    let short = error(x.view(), y.slice(s![1..]));
    assert!(matches!(
        short,
        Error::LabelCount {
            rows: 20,
            labels: 19
        }
    ));
    assert!(matches!(
        error(x.slice(s![..0, ..]), y.slice(s![..0])),
        Error::Empty
    ));
    assert!(matches!(
        error(x.slice(s![.., ..0]), y.view()),
        Error::Empty
    ));
    assert!(matches!(
        error(x.view(), Array1::ones(20).view()),
        Error::OneClass
    ));
    let nan = error(with_nan.view(), y.view());
    assert!(matches!(nan, Error::NotFinite { row: 3, column: 1 }));
}

fn prediction_checks_its_rows_and_round(train: Train) {
    let (x, y) = bands(50, 2, 0);
    let model = train(x.view(), y.view()).unwrap();
    let narrow = model.classify(array![[0.5]].view());
    assert!(matches!(
        narrow,
        Err(Error::FeatureCount {
            expected: 2,
            got: 1
        })
    ));
    let infinite = model.classify(array![[0.5, f32::INFINITY]].view());
    assert!(matches!(infinite, Err(Error::NotFinite { .. })));
    for round in [0, model.rounds() + 1] {
        let labels = model.classify_at(x.view(), round);
        assert!(matches!(
            labels,
            Err(Error::Parameter { name: "round", .. })
        ));
    }
    assert!(
        model
            .classify(Array2::zeros((0, 2)).view())
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_bad_parameter_is_named() {
    let (x, y) = bands(20, 2, 0);
    let error = AdaBoostParams::over_trees(0)
        .train(x.view(), y.view())
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "`depth` is 0, but must be between 1 and 256"
    );
    let mut params = XgBoostParams::default();
    params.learning_rate = f64::NAN;
    let error = params.train(x.view(), y.view()).unwrap_err();
    assert!(matches!(
        error,
        Error::Parameter {
            name: "learning_rate",
            ..
        }
    ));
}
