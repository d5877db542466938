//! Figures against scikit-learn, and promises against MAPIE, on the scores in `reference.json`.

use approx::assert_abs_diff_eq;
use genboost_learn::Evaluation;
use genboost_learn::conformal::{Quantiles, Risks};
use ndarray::Array2;
use serde::de::DeserializeOwned;
use serde_json::Value;

fn reference(part: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("reference.json")).unwrap()[part].take()
}

fn read<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn probabilities(counts: &Value) -> Array2<f32> {
    let counts: Vec<Vec<f32>> = read(counts);
    let share = |(row, class): (usize, usize)| counts[row][class] / counts[row].iter().sum::<f32>();
    Array2::from_shape_fn((counts.len(), counts[0].len()), share)
}

#[test]
fn figures_and_baselines_are_scikit_learns() {
    for case in reference("figures").as_array().unwrap() {
        let (scores, labels): (_, Vec<usize>) =
            (probabilities(&case["counts"]), read(&case["labels"]));
        let names = Vec::from_iter((0..scores.ncols()).map(|class| class.to_string()));
        let found = Evaluation::new(
            scores.view(),
            &labels,
            &names,
            read(&case["positive"]),
            None,
        )
        .unwrap();
        let (area, precision) = (found.roc_auc.unwrap(), found.average_precision.unwrap());
        for (name, value) in [
            ("balanced_accuracy", found.balanced_accuracy.value),
            ("roc_auc", area.value),
            ("average_precision", precision.value),
            ("brier_score", found.brier_score.value),
            ("log_loss", found.log_loss),
            ("baseline_brier_score", found.brier_score.baseline),
            ("baseline_log_loss", found.baseline_log_loss),
            ("baseline_average_precision", precision.baseline),
        ] {
            assert_abs_diff_eq!(value, read(&case[name]), epsilon = 1e-12);
        }
    }
}

#[test]
fn sets_are_mapies_overall_and_by_class() {
    let (case, coverages) = (reference("sets"), read::<Vec<f64>>(&reference("coverages")));
    let scores = probabilities(&case["counts"]).mapv(|probability| 1.0 - f64::from(probability));
    let labels: Vec<usize> = read(&case["labels"]);
    for (name, is_by_class) in [("sets", false), ("by_class", true)] {
        for class in 0..scores.ncols() {
            let rows = (0..labels.len()).filter(|&row| !is_by_class || labels[row] == class);
            let own = Vec::from_iter(rows.map(|row| scores[[row, labels[row]]]));
            let quantiles = Quantiles::new(&own, None).unwrap();
            for (row, expected) in (labels.len()..).zip(read::<Vec<Vec<Vec<u8>>>>(&case[name])) {
                let is_in = |&coverage: &f64| {
                    u8::from(scores[[row, class]] <= quantiles.at(coverage).unwrap())
                };
                assert_eq!(Vec::from_iter(coverages.iter().map(is_in)), expected[class]);
            }
        }
    }
}

#[test]
fn intervals_are_mapies() {
    let (case, coverages) = (
        reference("intervals"),
        read::<Vec<f64>>(&reference("coverages")),
    );
    let (rows, truths): (Vec<[f64; 2]>, Vec<f64>) = (read(&case["rows"]), read(&case["truths"]));
    let scores =
        (truths.iter().zip(&rows)).map(|(truth, [found, spread])| (truth - found).abs() / spread);
    let quantiles = Quantiles::new(&Vec::from_iter(scores), None).unwrap();
    for ([found, spread], [lower, upper]) in rows[truths.len()..]
        .iter()
        .zip(read::<Vec<[Vec<f64>; 2]>>(&case["ends"]))
    {
        for (place, &coverage) in coverages.iter().enumerate() {
            let reach = spread * quantiles.at(coverage).unwrap();
            assert_abs_diff_eq!(found - reach, lower[place], epsilon = 1e-9);
            assert_abs_diff_eq!(found + reach, upper[place], epsilon = 1e-9);
        }
    }
}

#[test]
fn abstention_answers_no_fewer_rows_than_mapies_risk_control() {
    let case = reference("abstention");
    let are_wrong = Vec::from_iter(
        read::<Vec<u8>>(&case["wrong"])
            .iter()
            .map(|&wrong| wrong == 1),
    );
    let risks = Risks::new(&read::<Vec<f64>>(&case["doubts"]), &are_wrong, None).unwrap();
    for (most, theirs) in read::<Vec<(f64, f64)>>(&case["answered"]) {
        let ours = risks.abstention(most, 0.05).unwrap().answered;
        assert!(
            (theirs..theirs + 0.2).contains(&ours),
            "{ours} against {theirs}"
        );
    }
}
