//! The built-in scales, and `--dry-run`.

use std::env;

use crate::sandbox::{Finished, Sandbox, TINY, assert_has};

/// Trains every cell whose data is at hand: without GENBOOST_DATA, the generated sets.
#[test]
fn the_smoke_scale_fills_every_cell_that_has_data() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("--scale smoke --out out");
    command.env_remove("GENBOOST_XGBOOST");
    let settings = [
        "GENBOOST_DATA",
        "GENBOOST_XGBOOST",
        "GENBOOST_CACHE",
        "XDG_CACHE_HOME",
        "HOME",
    ];
    command.envs(
        settings
            .into_iter()
            .filter_map(|name| Some((name, env::var_os(name)?))),
    );
    let finished = Finished::of(&mut command);
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);

    let lines = sandbox.lines();
    assert_eq!(lines.len(), 10 * (3 + 12) + 3 * 5 + 2 * 3);
    for line in &lines {
        let generated = line["dataset"].starts_with("sim") || line["dataset"] == "convex-generated";
        let excused = line["note"].contains("XGBoost is not available")
            || (line["note"].contains("the data was not found") && !generated);
        assert_ne!(line["accuracy"].parse::<f64>().is_ok(), excused, "{line:?}");
        assert_eq!((&*line["scale"], &*line["reduced"]), ("smoke", "true"));
    }
    assert_eq!(
        sandbox.cell("convex-generated", "adaboost")["narrowed"],
        "true"
    );
    assert_eq!(sandbox.cell("sim1", "adaboost")["narrowed"], "false");
    assert_eq!(sandbox.cell("sim1", "tuned")["beyond_paper"], "true");
    for number in 1..=9 {
        assert_has(&finished.stdout, &format!("## Table {number}: "));
    }
    assert_has(&finished.stdout, "† Narrowed to 8 channels");
    assert_eq!(sandbox.run("report --out out --check").code, Some(0));
}

#[test]
fn a_dry_run_lists_the_papers_grid_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let finished =
        sandbox.run("--scale paper --dry-run --table 1,2 --dataset sim1,svhn --method dense");
    // Three widths and five weight decays, then the final fit.
    assert_eq!(finished.stdout.matches("sim1 dense search").count(), 15);
    assert_has(&finished.stdout, "With the data at hand: 16 runs");
    assert_has(&finished.stdout, "Once svhn can be had, also: 16 runs");
    assert!(!sandbox.path("reproduce-out").exists());

    for scale in ["quick", "standard"] {
        let finished = sandbox.run(&format!("--scale {scale} --dry-run --table 1"));
        assert_has(&finished.stdout, &format!("The {scale} scale. "));
    }
}

#[test]
fn a_dry_run_leaves_out_what_is_done() {
    let sandbox = Sandbox::with_experiment(TINY);
    sandbox.experiment("--method std");
    let listing = sandbox.experiment("--dry-run").stdout;
    assert_has(&listing, ": 2 runs");
    assert!(listing.contains("sim1 dense search") && !listing.contains("sim1 std"));
}
