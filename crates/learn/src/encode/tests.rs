//! From columns to the features that a family reads.

use std::f64::consts::TAU;
use std::sync::Arc;

use ndarray::{Array2, array};

use super::encoded::Encoded;
use super::encoder::{Encoder, Kind};
use super::statistics::Statistics;
use super::unknown::UnknownCategories;
use crate::columns::{Categories, Columns, Values};
use crate::dataset::Features;
use crate::scale::{Scaler, Scaling};

const NAN: f64 = f64::NAN;

/// An encoder and a scaler, fitted on a table of one column.
struct Fitted {
    encoder: Arc<Encoder>,
    scaler: Scaler,
}

impl Fitted {
    fn new(values: Values, scaling: Scaling) -> Self {
        let table = table(values);
        let rows = Vec::from_iter(0..table.rows());
        let encoder = Arc::new(Encoder::fit(&table, &rows, 1).0);
        let encoded = Encoded::new(&encoder, &table).unwrap();
        let scaler = encoded.fit_scaler(scaling, &rows).unwrap();
        Self { encoder, scaler }
    }

    fn unscaled(values: Values) -> Self {
        Self::new(values, Scaling::Identity)
    }

    fn read(&self, values: Values) -> Array2<f32> {
        let encoded = Encoded::new(&self.encoder, &table(values)).unwrap();
        let rows = Vec::from_iter(0..encoded.rows());
        let inputs = encoded
            .inputs(Some(&self.scaler), &Statistics::default(), &rows)
            .unwrap();
        inputs.into_owned()
    }

    /// The indicator that each level sets.
    fn indicators(&self, levels: &[&str]) -> Vec<Option<usize>> {
        let rows = self.read(codes(levels));
        let set = |row| rows.row(row).iter().position(|&value| value == 1.0);
        (0..levels.len()).map(set).collect()
    }

    fn stored(&self) -> String {
        serde_json::to_string(&(&*self.encoder, &self.scaler)).unwrap()
    }
}

fn table(values: Values) -> Features {
    let rows = values.numbers().map(|numbers| numbers.rows());
    let rows = rows.or(values.categories().map(Categories::rows)).unwrap();
    Columns::new(rows).with("x", values).unwrap().into()
}

fn numbers(values: &[f64]) -> Values {
    Values::Numbers(values.to_vec().into())
}

/// Each level, so many times.
fn counted<'a>(levels: &[(&'a str, usize)]) -> Vec<&'a str> {
    let rows = |&(level, count): &(&'a str, usize)| vec![level; count];
    levels.iter().flat_map(rows).collect()
}

fn categories(levels: &[&str]) -> Values {
    Values::Categories(Categories::new(levels.iter().copied()))
}

fn codes(levels: &[&str]) -> Values {
    let numbers = levels.iter().map(|level| level.parse().unwrap_or(NAN));
    let categories = Categories::new(levels.iter().copied()).spelled(true);
    Values::Codes(categories, numbers.collect())
}

#[test]
fn a_missing_number_is_the_median_and_is_flagged_if_training_had_any() {
    let rows = numbers(&[7.0, NAN, f64::NEG_INFINITY]);
    let flagged = Fitted::unscaled(numbers(&[1.0, NAN, 2.0, f64::INFINITY, 9.0]));
    let expected = array![[7.0, 0.0], [2.0, 1.0], [2.0, 1.0]];
    assert_eq!(flagged.read(rows.clone()), expected);
    let plain = Fitted::unscaled(numbers(&[1.0, 2.0, 9.0]));
    assert_eq!(plain.read(rows), array![[7.0], [2.0], [2.0]]);
    // Whether a constant is there at all may tell something.
    assert_eq!(Fitted::unscaled(numbers(&[4.0, NAN])).encoder.width(), 2);
}

#[test]
fn missing_values_have_no_part_in_a_scale() {
    for scaling in [Scaling::Quartiles, Scaling::Robust { ramps: 0 }] {
        let scale = |gaps| {
            let values = [vec![1.0, 2.0, 4.0, 8.0, 16.0], vec![NAN; gaps]].concat();
            Fitted::new(numbers(&values), scaling).scaler.inputs()[0].scale
        };
        assert_eq!(scale(20), scale(0));
    }
}

#[test]
fn neither_the_unit_nor_the_origin_of_a_column_matters() {
    for scaling in [Scaling::Quartiles, Scaling::Robust { ramps: 4 }] {
        let read = |unit: f64, origin: f64| {
            let values = Vec::from_iter((0..20).map(|row| f64::from(row % 7) * unit + origin));
            Fitted::new(numbers(&values), scaling).read(numbers(&values))
        };
        for (unit, origin) in [(1e300, 0.0), (1e-300, 0.0), (1.0, 1.7e12)] {
            let gaps = (read(unit, origin) - read(1.0, 0.0)).abs();
            assert!(gaps.iter().all(|&gap| gap < 1e-5), "{unit}, {origin}");
        }
    }
}

#[test]
fn rounding_noise_is_constant() {
    for noisy in [0.1 + 0.2, 0.3_f32.into()] {
        let fitted = Fitted::unscaled(numbers(&[0.3, noisy, 0.3]));
        assert_eq!(fitted.encoder.sources(), []);
    }
}

#[test]
fn a_date_has_its_year_and_week_and_a_time_its_day_too() {
    let times = |days: &[f64]| Values::Times(days.to_vec().into());
    let dates = Fitted::unscaled(times(&[0.0, 1.0, 2.0]));
    assert_eq!(dates.encoder.width(), 5);
    assert_eq!(dates.encoder.sources()[0].kind, Kind::Date);

    let fitted = Fitted::unscaled(times(&[0.0, 1.0, 2.5, NAN]));
    for day in [19_000.25, -400.5] {
        let waves = [365.2425, 7.0, 1.0].map(|period| (TAU * day / period).sin_cos());
        let waves = waves.into_iter().flat_map(<[f64; 2]>::from);
        let found = fitted.read(times(&[day]));
        assert_eq!(found.ncols(), 8);
        for (&found, expected) in found.iter().zip([day, 0.0].into_iter().chain(waves)) {
            assert!((f64::from(found) - expected).abs() < 1e-6, "{day}");
        }
    }
    let missing = array![[1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]];
    assert_eq!(fitted.read(times(&[NAN])), missing);
}

#[test]
fn rare_and_unknown_levels_share_an_indicator() {
    let common = [("red", 3), ("blue", 5), ("", 1)];
    let fitted = Fitted::unscaled(categories(&counted(&common)));
    let asked = ["blue", "red", "", "mauve", "teal"];
    let expected = [Some(0), Some(1), Some(2), None, None];
    assert_eq!(fitted.indicators(&asked), expected);

    let levels = [counted(&common), vec!["mauve"; 2]].concat();
    let fitted = Fitted::unscaled(categories(&levels));
    assert_eq!(fitted.indicators(&asked), [0, 1, 2, 3, 3].map(Some));
    assert!(!fitted.stored().contains("mauve"));

    let unknown = UnknownCategories::of(&fitted.encoder, &table(categories(&asked)));
    let unknown = unknown.unwrap().unwrap();
    let (plain, discreet) = (format!("{unknown}"), format!("{unknown:#}"));
    assert!(plain.contains("2 cells") && plain.contains("\"mauve\" in row 4"));
    assert!(!discreet.contains("mauve"));
}

#[test]
fn a_sentence_needs_ten_rows_unless_it_is_declared_a_category() {
    for sentence in ["I do not agree", "ann@example.org"] {
        let is_stored = |rows, declared| {
            let levels = Categories::new(counted(&[("no", 5), (sentence, rows)]));
            let fitted = Fitted::unscaled(Values::Categories(levels.declared(declared)));
            fitted.stored().contains(sentence)
        };
        assert!(!is_stored(9, false) && is_stored(10, false));
        assert!(!is_stored(2, true) && is_stored(3, true));
    }
}

#[test]
fn a_rare_code_shows_in_no_fill_centre_or_knot() {
    // The rare ones are the median, the least and the greatest.
    let common = ["01000", "02000", "03000", "07000", "08000", "09000"].repeat(3);
    let with = |rare: [&'static str; 3]| codes(&[&common[..], &rare].concat());
    for scaling in [Scaling::Quartiles, Scaling::Robust { ramps: 4 }] {
        let stored = |rare| Fitted::new(with(rare), scaling).stored();
        let some = stored(["05123", "00017", "99887"]);
        assert_eq!(some, stored(["04567", "00001", "77777"]));
    }
}

#[test]
fn another_spelling_matches_if_it_is_unambiguous() {
    let fitted = Fitted::unscaled(categories(&counted(&[("Oslo", 5), ("US", 4), ("us", 3)])));
    let found = fitted.indicators(&["OSLO", "'oslo'", "us", "Us"]);
    assert_eq!(found, [Some(0), Some(0), Some(2), None]);

    let truth = Fitted::unscaled(categories(&["0", "1", "0"]));
    assert_eq!(truth.indicators(&["No", "y", "T"]), [0, 1, 1].map(Some));

    let fitted = Fitted::unscaled(codes(&counted(&[("0117", 5), ("117", 4), ("0042", 3)])));
    let found = fitted.indicators(&["42", "42.0", "117", "00117"]);
    assert_eq!(found, [Some(2), Some(2), Some(1), None]);
    // An unknown code still has its place among the others.
    assert_eq!(fitted.read(codes(&["50"])), array![[0.0, 0.0, 0.0, 50.0]]);
    assert_eq!(fitted.encoder.sources().len(), 1);
}

#[test]
fn only_the_given_rows_shape_the_encoder() {
    let fitted = |values| Encoder::fit(&table(values), &[0, 1, 2, 3, 4], 1);
    let [some, other] = [6.0, NAN].map(|last| fitted(numbers(&[1.0, 2.0, 3.0, 4.0, 5.0, last])));
    assert_eq!(some, other);
    let [some, other] = ["v", "w"].map(|last| fitted(categories(&["u", "u", "u", "v", "v", last])));
    assert_eq!(some, other);
}

#[test]
fn a_rows_hash_depends_on_its_values_and_not_on_their_spelling() {
    let hashes = |fitted: &Fitted, values| fitted.encoder.hashes(&table(values)).unwrap();
    let fitted = Fitted::unscaled(numbers(&[1.0, 2.0]));
    let found = hashes(&fitted, numbers(&[0.1, 0.1_f32.into(), 0.2, NAN, 0.0]));
    assert_eq!(found.chunk_by(u64::eq).count(), 4);
    assert_eq!(found[0], found[1]);
    // Files store them.
    assert_eq!(found[4], 0xe220_a839_7b1d_cdaf);

    let fitted = Fitted::unscaled(categories(&["a", "b"].repeat(3)));
    let found = hashes(&fitted, categories(&["a", "A", "b", "new", "other"]));
    assert_eq!(found.chunk_by(u64::eq).count(), 4);
    assert_eq!(found[0], found[1]);
}
