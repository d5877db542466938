//! Choose on a hold-out, train again on all rows, score the test rows; and the same each time.

use serde_json::Value;

use crate::sandbox::{Sandbox, TINY};

fn scores(record: &Value) -> Vec<f64> {
    let scores = record["scores"].as_array().unwrap();
    scores
        .iter()
        .map(|score| score["accuracy"].as_f64().unwrap())
        .collect()
}

#[test]
fn the_final_fit_takes_the_setting_and_round_that_the_hold_out_chose() {
    let experiment = TINY
        .replace("train_rows = 300", "train_rows = 2000")
        .replace(
            "rounds = 2",
            "rounds = 3\nlearning_rate = [1e-9, 0.05, 1e-8]",
        )
        .replace("width = 8", "width = 32");
    let sandbox = Sandbox::with_experiment(&experiment);
    sandbox.experiment("--method dense");

    let (searches, finals): (Vec<_>, Vec<_>) =
        (sandbox.records().into_values()).partition(|record| record["run"]["stage"] == "search");
    assert_eq!((searches.len(), finals.len()), (3, 1));
    let rows = |record: &Value| {
        (
            record["trained_rows"].as_u64(),
            record["scored_rows"].as_u64(),
        )
    };
    assert!(
        searches
            .iter()
            .all(|record| rows(record) == (Some(1600), Some(400)))
    );
    assert_eq!(rows(&finals[0]), (Some(2000), Some(100)));

    let top = searches.iter().flat_map(scores).fold(0.0, f64::max);
    let winner = searches
        .iter()
        .find(|record| scores(record).contains(&top))
        .unwrap();
    assert_eq!(winner["run"]["settings"]["learning_rate"], 0.05);
    let mut chosen = winner["run"]["settings"].clone();
    let rounds = scores(winner)
        .iter()
        .position(|&score| score == top)
        .unwrap()
        + 1;
    chosen["rounds"] = rounds.into();
    assert_eq!(finals[0]["run"]["settings"], chosen);

    let test_scores = scores(&finals[0]);
    assert_eq!(test_scores.len(), rounds);
    assert_eq!(
        sandbox.cell("sim1", "dense")["accuracy"],
        format!("{:.2}", test_scores[rounds - 1])
    );
}

#[test]
fn the_same_seed_and_threads_give_the_same_records_with_one_job_or_two() {
    // Enough test rows that two different models are all but sure to score differently.
    let experiment = TINY.replace("test_rows = 100", "test_rows = 5000").replace(
        "\"std\", \"dense\"",
        "\"adaboost\", \"dense\", \"end-to-end\"",
    );
    let records = |arguments: &str| {
        let sandbox = Sandbox::with_experiment(&experiment);
        sandbox.experiment(arguments);
        let mut records = sandbox.records();
        for record in records.values_mut() {
            for measured in ["finished", "seconds", "peak_memory_bytes"] {
                record.as_object_mut().unwrap().remove(measured).unwrap();
            }
        }
        records
    };
    let alone = records("--seed 3 --threads 1 --jobs 1");
    assert_eq!(alone.len(), 5);
    assert_eq!(alone, records("--seed 3 --threads 1 --jobs 2"));

    let dense = |record: &&Value| record["run"]["method"] == "dense";
    let reseeded = records("--seed 4 --threads 1 --method dense");
    assert_ne!(
        alone.values().filter(dense).map(scores).collect::<Vec<_>>(),
        reseeded.values().map(scores).collect::<Vec<_>>()
    );
}
