use approx::assert_abs_diff_eq;
use genboost_data::table::{Encoder, Kind, ReadOptions, Roles, Warning};
use rand::{Rng, SeedableRng};

use crate::support::*;

fn column(rows: usize, mut cell: impl FnMut(usize) -> String) -> String {
    file("x,y", rows, |row| format!("{},{}", cell(row), row % 2))
}

fn clip(z: f32) -> f32 {
    z / (1.0 + z * z / 9.0).sqrt()
}

#[test]
fn numbers_are_scaled_by_median_and_quartiles() {
    let (_, encoded, _) = fit("x,y\n1,a\n2,b\n3,a\n4,b\n1000,a\n");
    let expected = [1.0, 2.0, 3.0, 4.0, 1000.0].map(|x| clip((x - 3.0) / (2.0 / 1.35)));
    assert_abs_diff_eq!(
        encoded.features.column(0),
        ndarray::aview1(&expected),
        epsilon = 1e-6
    );
}

#[test]
fn the_unit_of_a_column_does_not_matter() {
    let in_unit = |unit: &str| {
        fit(column(20, |row| format!("{}{unit}", row % 7)))
            .1
            .features
    };
    for unit in ["e30", "e-30", "e300", "e-300", "%", "000000000000000000000"] {
        assert_abs_diff_eq!(in_unit(unit), in_unit(""), epsilon = 1e-5);
    }
}

#[test]
fn rounding_noise_is_constant_but_small_steps_are_not() {
    for noisy in ["0.30000000000000004", "0.30000001192092896"] {
        let (_, encoded, warnings) = fit(column(9, |row| {
            if row % 3 == 0 { noisy } else { "0.3" }.into()
        }));
        assert_eq!(warnings, [Warning::NothingVaries]);
        assert_eq!(encoded.features, ndarray::Array2::<f32>::zeros((9, 1)));
    }
    assert_eq!(
        fit(column(9, |row| (1_700_000_000 + row % 3).to_string())).2,
        []
    );
}

#[test]
fn a_mostly_zero_column_keeps_its_range() {
    let (_, encoded, _) = fit(column(100, |row| {
        if row < 3 { (row + 1) * 5000 } else { 0 }.to_string()
    }));
    assert_abs_diff_eq!(
        encoded.features.column(0).to_vec()[..4],
        [clip(0.5), clip(1.0), clip(1.5), 0.0][..],
        epsilon = 1e-6
    );
}

#[test]
fn pixels_share_one_scale() {
    let header: String = (0..64).map(|pixel| format!("p{pixel},")).collect();
    let pixel = |row: usize, pixel: usize| {
        if pixel == 0 {
            usize::from(row == 0) * 51
        } else {
            (row + pixel) % 6 * 51
        }
    };
    let text = file(&(header + "y"), 30, |row| {
        (0..64)
            .map(|at| format!("{},", pixel(row, at)))
            .collect::<String>()
            + ["a", "b"][row % 2]
    });
    let expected =
        ndarray::Array2::from_shape_fn((30, 64), |(row, at)| clip(pixel(row, at) as f32 / 255.0));
    assert_abs_diff_eq!(fit(text).1.features, expected, epsilon = 1e-6);
}

#[test]
fn missing_infinite_and_stray_cells_are_flagged() {
    let odd = ["?", "NA", "NaN", "", "-inf", "1e999", "oops"];
    let (encoder, encoded, warnings) = fit(column(40, |row| {
        odd.get(row)
            .map_or(format!("{row}.5"), |cell| cell.to_string())
    }));
    assert_eq!(encoder.sources()[0].kind, Kind::Number);
    assert!(
        encoded
            .features
            .column(1)
            .iter()
            .enumerate()
            .all(|(row, &flag)| flag == f32::from(row < odd.len()))
    );
    assert_says(&warnings[0], &["1 word", "\"oops\" in row 8, column \"x\""]);
    assert_says(&warnings[1], &["2 infinite values", "row 6"]);
}

#[test]
fn an_encoder_remembers_extra_missing_words() {
    let table = read_with(
        "x,y\n1,a\n-999,b\n3,a\n",
        &ReadOptions::default().missing(["-999"]),
    )
    .unwrap();
    let (encoder, _) = Encoder::fit(&table, &Roles::new("y")).unwrap();
    assert_eq!(stream(&encoder, "x\n-999.0\n"), ndarray::array![[0.0, 1.0]]);
}

#[test]
fn late_fractions_and_huge_integers_are_numbers() {
    let late = ["2", "2.1", "3", "99999999999999999999999"];
    let (_, encoded, warnings) = fit(column(10_004, |row| {
        row.checked_sub(10_000)
            .map_or((row % 9).to_string(), |at| late[at].into())
    }));
    assert_eq!(warnings, []);
    assert!(encoded.features.column(0).to_vec()[10_000..].is_sorted_by(|a, b| a < b));
}

#[test]
fn a_few_numbers_with_a_word_are_categories() {
    let (encoder, _, warnings) = fit(column(40, |row| ["0", "1", "2", "3+"][row % 4].into()));
    assert_eq!(encoder.width(), 4);
    assert_says(&warnings[0], &["\"3+\" in row 5"]);
}

#[test]
fn ids_and_free_text_are_left_out_by_name() {
    let text = file("n,userId,note,x,y", 60, |row| {
        format!(
            "{},{},note {row},{},{}",
            row + 1,
            row * 7919 % 100_003,
            row % 7,
            row / 30
        )
    });
    let (encoder, _, warnings) = fit(text.clone());
    assert_eq!(encoder.width(), 1);
    assert_says(&warnings[0], &["\"n\", \"userId\""]);
    assert_says(&warnings[1], &["\"note\""]);
    let roles = Roles::new("y")
        .numeric(["n"])
        .categorical(["x"])
        .ignore(["note", "2"]);
    let (encoder, warnings) = Encoder::fit(&read(text), &roles).unwrap();
    assert_eq!(warnings, []);
    let outputs: Vec<_> = encoder
        .sources()
        .into_iter()
        .map(|source| (source.name, source.outputs))
        .collect();
    assert_eq!(outputs, [("n".to_owned(), 0..1), ("x".to_owned(), 1..8)]);
}

#[test]
fn many_levels_stay_narrow_and_useful_without_leaking() {
    // How often the sign of the last output, the class share, agrees with the label.
    let agreement = |informative: bool| {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let text = file("noise,shop,y", 6000, |row| {
            let label = if informative {
                row % 2
            } else {
                random.gen_range(0..2)
            };
            format!("{},s{},{label}", random.r#gen::<f32>(), row % 1000)
        });
        let (encoder, encoded, _) = fit(text.clone());
        assert!(encoder.width() <= 68);
        assert_eq!(stream(&encoder, text), encoded.features);
        let shares = encoded.features.column(encoder.width() - 1);
        let agreed = shares
            .iter()
            .zip(&encoded.labels)
            .filter(|&(&share, &label)| (share > 0.0) == (label == 0))
            .count();
        (agreed as f64 / 6000.0 - 0.5).abs() + 0.5
    };
    assert!(agreement(true) > 0.99);
    // Shares that counted a row's own label would agree about 0.66 of the time.
    assert!(agreement(false) < 0.53);
}

#[test]
fn only_the_given_rows_shape_the_encoder() {
    let fit_on_three = |last: &str| {
        Encoder::fit_rows(
            &read(format!("x,c,y\n1,u,a\n2,v,b\n3,u,a\n{last},b\n")),
            &Roles::new("y"),
            &[0, 1, 2],
        )
        .unwrap()
        .0
    };
    assert_eq!(fit_on_three("4,u"), fit_on_three("9000,w"));
}

#[test]
fn weights_are_checked_and_are_no_feature() {
    let encode = |weight: &str| {
        let table = read(format!("x,w,y\n1,0,a\n2,{weight},b\n"));
        Encoder::fit(&table, &Roles::new("y").weight("w"))?
            .0
            .encode(&table)
    };
    let encoded = encode("2.5").unwrap();
    assert_eq!(
        (encoded.weights, encoded.features.ncols()),
        (Some(vec![0.0, 2.5]), 1)
    );
    for bad in ["-1", "", "inf", "heavy"] {
        assert_says(
            encode(bad).unwrap_err(),
            &["row 3, column \"w\"", "not a weight"],
        );
    }
    assert_says(encode("0").unwrap_err(), &["every weight"]);
}
