use approx::assert_abs_diff_eq;
use genboost_data::Scaling;
use ndarray::{Array2, array};

fn scale(scaling: Scaling, train: Array2<f32>, other: Array2<f32>) -> Array2<f32> {
    let scaler = scaling.fit(train.view()).unwrap();
    scaler.transform(other.view()).unwrap()
}

#[test]
fn standardising_uses_the_training_rows_at_any_magnitude() {
    let train = array![[1.0, 1e30, 1e-30], [3.0, 3e30, 3e-30]];
    let scaled = scale(Scaling::Standard, train, array![[5.0, 5e30, 5e-30]]);
    assert_abs_diff_eq!(scaled, array![[3.0, 3.0, 3.0]], epsilon = 1e-5);
}

#[test]
fn min_max_maps_the_training_range_to_the_unit_interval() {
    let train = array![[2.0, -1.0, 7.0], [6.0, 1.0, 7.0], [3.0, 0.0, 7.0]];
    let scaled = scale(
        Scaling::MinMax,
        train,
        array![[2.0, 1.0, 7.0], [8.0, 0.5, 9.0]],
    );
    assert_eq!(scaled, array![[0.0, 1.0, 0.0], [1.5, 0.75, 0.0]]);
}

#[test]
fn constant_columns_become_zero_and_outliers_stay_finite() {
    let train = array![[0.0, 7.0, 0.3, 0.0], [0.0, 7.0, 0.3_f32.next_up(), 1e-30]];
    let scaled = scale(Scaling::Standard, train, array![[1.0, 9.0, 0.4, 1e30]]);
    assert_eq!(scaled, array![[0.0, 0.0, 0.0, f32::MAX]]);
}

#[test]
fn fixed_scalings_ignore_what_the_training_rows_hold() {
    let zeros = || Array2::zeros((1, 2));
    let pixels = scale(Scaling::Pixels, zeros(), array![[51.0, 255.0]]);
    assert_eq!(pixels, array![[0.2, 1.0]]);
    let same = scale(Scaling::Identity, zeros(), array![[-0.1, 9.0]]);
    assert_eq!(same, array![[-0.1, 9.0]]);
    let codes = array![[2.0, 0.0], [3.0, 1.0], [-1.0, 0.5]];
    assert_eq!(
        scale(Scaling::OneHot { levels: 3 }, zeros(), codes),
        array![
            [0., 0., 1., 1., 0., 0.],
            [0., 0., 0., 0., 1., 0.],
            [0., 0., 0., 0., 0., 0.]
        ]
    );
}

#[test]
fn bad_input_is_an_error() {
    let fit = |train: Array2<f32>| Scaling::Standard.fit(train.view());
    assert!(fit(Array2::zeros((0, 2))).is_err());
    let error = fit(array![[0.0, 0.0], [f32::INFINITY, 0.0]]).unwrap_err();
    assert!(error.to_string().contains("row 1, column 0"), "{error}");
    let scaler = fit(array![[0.0, 1.0]]).unwrap();
    let error = scaler.transform(array![[0.0]].view()).unwrap_err();
    assert_eq!(error.to_string(), "expected 2 columns, got 1");
}
