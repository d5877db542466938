//! Choose on a hold-out, train again on all rows, score the test rows; and the same each time.

use serde_json::Value;

use crate::sandbox::{Sandbox, TINY, assert_has};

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

#[test]
fn one_search_serves_several_seeds_whose_mean_spread_and_interval_are_shown() {
    let experiment = TINY.replace("test_rows = 100", "test_rows = 1000") + "seeds = 3";
    let sandbox = Sandbox::with_experiment(&experiment);
    sandbox.experiment("--method std --seed 5 --seeds 1");
    assert_eq!(
        sandbox.cell("sim1", "std")["note"],
        "only 1 of 3 seeds have run"
    );
    sandbox.experiment("--method std --seed 5");

    let mut finals: Vec<_> = sandbox.records().into_values().collect();
    assert_eq!(finals.len(), 1 + 3);
    finals.retain(|record| record["run"]["stage"] == "final");
    finals.sort_by_key(|record| record["run"]["seed"].as_u64());
    let seeds: Vec<_> = finals.iter().map(|record| &record["run"]["seed"]).collect();
    assert_eq!(seeds, [5, 6, 7]);

    let last: Vec<_> = finals.iter().map(|r| *scores(r).last().unwrap()).collect();
    let mean = last.iter().sum::<f64>() / 3.0;
    let spread = (last.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
    let cell = sandbox.cell("sim1", "std");
    assert_eq!(cell["accuracy"], format!("{mean:.2}"));
    assert_eq!(cell["spread"], format!("{spread:.2}"));
    // Wilson's interval ends where the observed share is 1.96 standard errors away.
    for (end, side) in [("low", 1.0), ("high", -1.0)] {
        let share = cell[end].parse::<f64>().unwrap() / 100.0;
        let errors = (mean / 100.0 - share) / (share * (1.0 - share) / 1000.0).sqrt();
        assert!((errors - side * 1.96).abs() < 0.005, "{end}: {errors}");
    }
}

#[test]
fn fixed_rounds_skip_the_search_and_tables_share_identical_runs() {
    let experiment = TINY.replace("sim1", "covtype-sample").replace(
        "[\"std\", \"dense\"]",
        "[\"cmplx\", \"increasing\"]\nfixed_rounds = true",
    );
    let listing = Sandbox::with_experiment(&experiment)
        .experiment("--dry-run")
        .stdout;
    assert_has(&listing, "also: 1 runs");
    assert_has(&listing, "(no search)");

    let wrong_way = experiment.replace("increasing", "decreasing");
    let refused = Sandbox::with_experiment(&wrong_way).try_experiment("");
    assert_has(&refused.stderr, "needs a `growth` below 0");
}

#[test]
fn table_3_shows_each_round_of_a_single_fit() {
    let experiment = (TINY
        .replace("sim1", "sim3")
        .replace("rounds = 2", "rounds = 5"))
    .replace("\"std\", \"dense\"", "\"dense-zero\"");
    let sandbox = Sandbox::with_experiment(&experiment);
    assert_has(&sandbox.experiment("--table 3").stdout, "n, no search");
    let records: Vec<_> = sandbox.records().into_values().collect();
    assert_eq!(records.len(), 1);
    assert_eq!(records[0]["full_settings"]["first_block"], "zero");

    let mut lines = sandbox.lines();
    lines.retain(|line| line["method"] == "dense-zero");
    let column = |name: &str| {
        lines
            .iter()
            .map(|l| l[name].parse().unwrap())
            .collect::<Vec<f64>>()
    };
    assert_eq!(column("accuracy"), scores(&records[0]));
    assert_eq!(column("published"), [50.06, 61.76, 89.19, 93.17, 93.69]);
}

#[test]
fn the_paper_s_rows_are_in_f32_unless_asked_and_the_record_says_which() {
    for (flag, word) in [("auto", "f32"), ("f32", "f32"), ("bf16", "bf16")] {
        let sandbox = Sandbox::with_experiment(&format!("{TINY}fixed_rounds = true"));
        sandbox.experiment(&format!("--method std --precision {flag}"));
        let record = sandbox.records().into_values().next().unwrap();
        assert!(record["engine"].as_str().unwrap().contains(word), "{flag}");
    }
}

#[test]
fn the_record_names_the_engine_that_was_chosen() {
    for (flag, torch) in [("auto", false), ("cpu", false), ("torch", true)] {
        let sandbox = Sandbox::with_experiment(&format!("{TINY}fixed_rounds = true"));
        sandbox.experiment(&format!("--method std --engine {flag}"));
        let record = sandbox.records().into_values().next().unwrap();
        assert_eq!(
            record["engine"].as_str().unwrap().starts_with("torch"),
            torch
        );
    }
}

#[test]
fn standardized_columns_make_another_run() {
    let scores_with = |line: &str| {
        let sandbox = Sandbox::with_experiment(&format!("{TINY}fixed_rounds = true\n{line}"));
        sandbox.experiment("--method std");
        let (path, record) = sandbox.records().pop_first().unwrap();
        (path, record["scores"].clone())
    };
    let [plain, off, on] = ["", "standardize = false", "standardize = true"].map(scores_with);
    assert_eq!(plain.1, off.1);
    assert!(plain.0 != on.0 && plain.1 != on.1);
    assert!(![plain.1, on.1].contains(&scores_with("min_max = true").1));

    let both = Sandbox::with_experiment(&format!("{TINY}standardize = true\nmin_max = true"));
    assert_has(&both.try_experiment("").stderr, "exclude each other");
}

#[test]
fn adaboost_can_resample_for_each_epoch() {
    let record_with = |value: &str| {
        let tiny = TINY.replace("dense", "adaboost");
        let sandbox = Sandbox::with_experiment(&format!(
            "{tiny}fixed_rounds = true\n[[settings]]\nlearners = ['adaboost']\n\
             resample_each_epoch = {value}"
        ));
        sandbox.experiment("--method adaboost");
        sandbox.records().pop_first().unwrap().1
    };
    let [once, each] = ["false", "true"].map(record_with);
    assert_eq!(each["full_settings"]["resample_each_epoch"], true);
    assert_ne!(once["scores"], each["scores"]);
}
