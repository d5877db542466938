//! Each scaling, against values worked by hand.

use genboost_learn::{Expansion, Input, Scale, Scaler, Scaling};
use ndarray::{Array2, array, aview1};

use crate::support::{assert_close, assert_refused};

fn column(values: &[f32]) -> Array2<f32> {
    aview1(values).insert_axis(ndarray::Axis(1)).to_owned()
}

fn clipped(z: Array2<f32>, bound: f32) -> Array2<f32> {
    z.mapv(|z| z / (1.0 + (z / bound).powi(2)).sqrt())
}

/// Fitted on `train`, stored and read again, it turns `rows` into `expected`.
#[track_caller]
fn check(scaling: Scaling, train: &Array2<f32>, rows: &Array2<f32>, expected: Array2<f32>) {
    let stored = serde_json::to_string(&scaling.fit(train.view()).unwrap()).unwrap();
    let scaler: Scaler = serde_json::from_str(&stored).unwrap();
    let found = scaler.transform(rows.view()).unwrap();
    assert_close(found.view(), expected.view(), 1e-6);
}

#[test]
fn the_plain_scalings() {
    let (train, rows) = (column(&[1.0, 5.0]), column(&[0.0, 2.0, 51.0]));
    check(Scaling::Identity, &train, &rows, rows.clone());
    check(Scaling::Pixels, &train, &rows, &rows / 255.0);
    check(
        Scaling::Standard,
        &train,
        &rows,
        column(&[-1.5, -0.5, 24.0]),
    );
    let indicators = array![[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]];
    check(Scaling::OneHot { levels: 3 }, &train, &rows, indicators);
}

#[test]
fn an_outlier_sets_no_scale_and_is_clipped() {
    let train = column(&[1.0, 2.0, 3.0, 4.0, 1000.0]);
    let expected = clipped((&train - 3.0) / (2.0 / 1.35), 3.0);
    check(Scaling::Quartiles, &train, &train, expected);
    // The distances from the median are 1, 1, 2 and 997.
    let robust = Scaling::Robust { ramps: 0 };
    check(robust, &train, &train, clipped((&train - 3.0) / 2.0, 4.0));
    let extremes = column(&[f32::MIN, f32::MAX]);
    check(robust, &train, &extremes, column(&[-4.0, 4.0]));
}

#[test]
fn a_mostly_zero_column_takes_the_scale_of_its_other_values() {
    let train = column(&[&[5e3, 1e4, 1.5e4][..], &[0.0; 97]].concat());
    let expected = clipped(&train / 1e4, 3.0);
    check(Scaling::Quartiles, &train, &train, expected);
    let expected = clipped(&train / 1.5e4, 4.0);
    check(Scaling::Robust { ramps: 0 }, &train, &train, expected);
}

#[test]
fn a_constant_column_stays_zero_on_any_row() {
    let (train, rows) = (column(&[0.3; 4]), column(&[0.3, -9.0, f32::MAX]));
    for scaling in [Scaling::Standard, Scaling::Robust { ramps: 8 }] {
        check(scaling, &train, &rows, Array2::zeros((3, 1)));
    }
}

#[test]
fn ramps_rise_by_one_across_their_bins() {
    // The median is 3 and the unit 2. The knots are 0, 1.5, 3.5 and 5.
    let train = column(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    let rows = column(&[-9.0, 0.75, 3.0, 4.25, 9.0]);
    let ramps = array![
        [-1.0, -0.75, 0.0],
        [-0.5, -0.75, 0.0],
        [0.0, 0.0, 0.0],
        [0.0, 0.25, 0.5],
        [0.0, 0.25, 1.0],
    ];
    let scaled = clipped((&rows - 3.0) / 2.0, 4.0);
    let expected = ndarray::concatenate![ndarray::Axis(1), scaled, ramps];
    check(Scaling::Robust { ramps: 3 }, &train, &rows, expected);
}

#[test]
fn many_pixels_share_one_scale_and_a_few_do_not() {
    // The first is nearly always dark, and a scale of its own would blow it up.
    let pixels = |columns| {
        Array2::from_shape_fn((30, columns), |(row, column)| match column {
            0 => f32::from(row == 0) * 51.0,
            _ => ((row + column) % 6 * 51) as f32,
        })
    };
    let (many, few) = (pixels(64), pixels(16));
    let expected = clipped(&many / 255.0, 3.0);
    check(Scaling::Quartiles, &many, &many, expected);
    let scaler = Scaling::Quartiles.fit(few.view()).unwrap();
    assert_eq!(scaler.inputs()[0].scale.spread, 51.0);
}

#[test]
fn bad_rows_and_scales_are_refused() {
    let fit = |values: &[f32]| Scaling::Standard.fit(column(values).view());
    assert_refused(fit(&[]), "no rows");
    assert_refused(fit(&[1.0, f32::NAN]), "row 1");
    let scaler = fit(&[1.0, 2.0]).unwrap();
    assert_refused(scaler.transform(array![[1.0, 2.0]].view()), "columns");
    assert_refused(scaler.transform(array![[f32::INFINITY]].view()), "finite");

    let falling = Input {
        expansion: Expansion::Ramps(vec![1.0, 0.0]),
        ..Input::new(0, Scale::IDENTITY)
    };
    for input in [
        Input::new(1, Scale::IDENTITY),
        Input::new(0, Scale::new(0.0, 0.0)),
        Input::new(0, Scale::new(f64::NAN, 1.0)),
        falling,
    ] {
        assert_refused(Scaler::new(1, vec![input]), "an input");
    }
}
