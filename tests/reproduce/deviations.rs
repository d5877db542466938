//! The marks that say how a cell leaves the paper's protocol, and the rows that come with them.

use crate::sandbox::{Sandbox, TINY, assert_has};

/// The paper's settings for Simulation 1 at one point of its grid, on a sample.
const FAITHFUL: &str = r#"
scale = "faithful"
reduced = true
description = "For tests."

[datasets]
sim1 = { train_rows = 100, test_rows = 100 }

[[settings]]
methods = ["std", "end-to-end", "adaboost"]
rounds = 10
width = 32
epochs = 20
weight_decay = 0.0001
schedule = { plateau = { patience = 500 } }

[[settings]]
methods = ["std", "end-to-end", "adaboost"]
"#;

fn deviations(method: &str, setting: &str) -> Vec<String> {
    let sandbox = Sandbox::with_experiment(
        &format!("{FAITHFUL}{setting}")
            .replace(r#""std", "end-to-end", "adaboost""#, &format!("'{method}'")),
    );
    sandbox.experiment("--table 1");
    let listed = &sandbox.cell("sim1", method)["deviations"];
    listed.split(';').map(str::to_owned).collect()
}

#[test]
fn each_changed_setting_has_its_own_mark() {
    let always = deviations("std", "");
    assert_eq!(always, ["smaller-grid", "sample"]);
    for (setting, expected) in [
        ("schedule = { cosine = { warmup = 0.1 } }", "schedule"),
        ("learning_rate = 0.02", "rate"),
        ("weight_decay = 0.0002", "weight-decay"),
        ("rounds = 3", "depth"),
        ("width = 33", "width"),
        ("epochs = 19", "epochs"),
        ("min_max = true", "scaling"),
        ("fixed_rounds = true", "no-search"),
        ("batch_size = 32", "other-setting"),
        ("rerun = true", "rerun"),
        ("epochs = 21\nstandardize = false", ""),
    ] {
        let mut found = deviations("std", setting);
        found.retain(|name| !always.contains(name));
        assert_eq!(found.concat(), expected, "{setting}");
    }
}

#[test]
fn end_to_end_and_adaboost_are_held_to_their_own_protocols() {
    assert_eq!(
        deviations("end-to-end", "rounds = 4"),
        ["depth", "epochs", "sample", "no-search"]
    );
    assert_eq!(
        deviations("end-to-end", "rounds = 5\nepochs = 200"),
        ["sample", "no-search"]
    );
    let one = "rounds = 1\nwidth = 256\nfixed_rounds = true";
    assert_eq!(
        deviations("adaboost", one),
        [
            "depth",
            "sample",
            "no-search",
            "other-setting",
            "one-member"
        ]
    );
}

#[test]
fn a_second_try_is_marked_in_every_format() {
    let experiment = format!("{TINY}fixed_rounds = true\nweight_decay = 0.001\n");
    let sandbox = Sandbox::with_experiment(&experiment);
    sandbox.experiment("--method std");
    assert!(!sandbox.cell("sim1", "std")["deviations"].contains("rerun"));

    sandbox.write(
        "experiment.toml",
        &experiment.replace("width = 8", "width = 9"),
    );
    let printed = sandbox.experiment("--table 1").stdout;
    assert!(!sandbox.cell("sim1", "dense")["deviations"].contains("rerun"));
    let cell = sandbox.cell("sim1", "std");
    assert_eq!(
        cell["deviations"],
        "depth;epochs;sample;no-search;rerun;width"
    );
    let accuracy = &cell["accuracy"];
    for (text, marks) in [
        (printed, "^demntw"),
        (sandbox.read("out/tables.md"), "^demntw"),
        (sandbox.read("out/tables.tex"), r"\textsuperscript{demntw}"),
        (sandbox.read("out/report.html"), "<sup>demntw</sup>"),
    ] {
        assert_has(&text, &format!("{accuracy}{marks}"));
        assert_has(&text, "t, run again after a test score was seen");
        assert_has(
            &text,
            "0 within 1.5 points of it, none further above, 2 further below",
        );
    }
}

#[test]
fn table_3s_controls_take_the_settings_of_the_rows_that_they_control() {
    let experiment =
        (TINY.replace("sim1", "sim3")).replace(r#""std", "dense""#, "'std-random', 'dense-random'");
    let sandbox = Sandbox::with_experiment(&experiment);
    let printed = sandbox.experiment("--table 3,first-block").stdout;
    let records = sandbox.records();
    let settings =
        |method| records[&sandbox.cell("sim3", method)["record"]]["full_settings"].clone();
    for [control, spoilt] in [
        ["std-trained", "std-random"],
        ["dense-trained", "dense-random"],
    ] {
        let mut expected = settings(spoilt);
        expected["first_block"] = "trained".into();
        assert_eq!(settings(control), expected);
    }
    assert_has(&printed, "| width 8, 2 rounds of 2 epochs, plateau | 0 ");
}

#[test]
fn the_authors_row_has_their_settings_and_no_others() {
    let experiment = TINY.replace("sim1", "letter").replace("300", "30");
    let named = format!(
        "{experiment}[[settings]]\nlearners = ['boost']\nwidth = 4\n[[settings]]\nmethods = ['dense-authors']\n"
    );
    let sandbox = Sandbox::with_experiment(&named);
    sandbox.write_letter(0);
    sandbox.experiment("--method dense-authors");
    let cell = sandbox.cell("letter", "dense-authors");
    let settings = &sandbox.records()[&cell["record"]]["run"]["settings"];
    assert_eq!([&settings["width"], &settings["epochs"]], [1024, 150]);
    assert_eq!(cell["deviations"], "depth;weight-decay;sample;no-search");

    sandbox.write("experiment.toml", &format!("{named}epochs = 1"));
    assert_has(&sandbox.try_experiment("").stderr, "takes no others");
}

#[test]
fn at_every_scale_end_to_end_has_a_depth_of_the_papers_and_the_greedy_rounds_epochs() {
    for scale in ["smoke", "quick", "paper"] {
        let flags = "--dry-run --table 1,2 --method dense,end-to-end";
        let listing = Sandbox::new()
            .run(&format!("--scale {scale} {flags}"))
            .stdout;
        let runs = |method: &str| {
            let of_line = |line: &str| {
                let (before, settings) = line.split_once(&format!(" {method} "))?;
                let number = |name: &str| {
                    settings
                        .split_once(name)?
                        .1
                        .split(' ')
                        .next()?
                        .parse::<usize>()
                        .ok()
                };
                Some((
                    before.rsplit(' ').next()?.to_owned(),
                    number("rounds=")?,
                    number("epochs=")?,
                ))
            };
            Vec::from_iter(listing.lines().filter_map(of_line))
        };
        let (greedy, whole) = (runs("dense"), runs("end-to-end"));
        assert!(whole.len() >= 15, "{listing}");
        for (dataset, depth, epochs) in whole {
            let (_, rounds, each) = greedy.iter().find(|run| run.0 == dataset).unwrap();
            assert!([5, 10].contains(&depth), "{scale} {dataset}");
            assert_eq!(epochs, rounds * each, "{scale} {dataset}");
        }
    }
}
