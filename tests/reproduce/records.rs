//! Which runs are skipped and which are done again, and the stored format.

use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, TINY, assert_has};

#[test]
fn a_rerun_trains_only_what_is_missing_or_damaged() {
    let sandbox = Sandbox::with_experiment(TINY);
    let first = sandbox.experiment("");
    let before = sandbox.records();
    assert_eq!(sandbox.experiment("").stdout, first.stdout);
    assert_eq!(sandbox.records(), before);

    let cut = &sandbox.cell("sim1", "dense")["record"];
    let text = sandbox.read(&format!("out/{cut}"));
    sandbox.write(&format!("out/{cut}"), &text[..text.len() / 2]);
    assert_has(&sandbox.experiment("").stderr, "is damaged");
    for (path, record) in sandbox.records() {
        assert_eq!(record["scores"], before[&path]["scores"]);
        assert_eq!(
            record["finished"] != before[&path]["finished"],
            path == *cut
        );
    }
}

#[test]
fn a_changed_setting_is_a_new_run_and_hides_the_old_one() {
    let sandbox = Sandbox::with_experiment(TINY);
    sandbox.experiment("");
    let old = sandbox.cell("sim1", "std");

    sandbox.write("experiment.toml", &TINY.replace("width = 8", "width = 9"));
    sandbox.experiment("--method std");
    assert_eq!(sandbox.records().len(), 6);
    assert_ne!(sandbox.cell("sim1", "std")["record"], old["record"]);
    assert_eq!(sandbox.cell("sim1", "dense")["accuracy"], "");
}

#[test]
fn a_changed_data_file_is_a_new_run_and_hides_the_old_one() {
    let sandbox = Sandbox::with_experiment(&TINY.replace("sim1", "letter"));
    sandbox.write_letter(0);
    sandbox.experiment("");
    let old = sandbox.cell("letter", "std");

    sandbox.write_letter(1);
    sandbox.experiment("--table 6");
    assert_eq!(sandbox.cell("letter", "std")["accuracy"], "");
    sandbox.experiment("--method std");
    let new = sandbox.cell("letter", "std");
    assert_ne!(new["accuracy"], "");
    assert_ne!(new["record"], old["record"]);

    // Without the file, the results of the data last used remain.
    fs::remove_dir_all(sandbox.path("data")).unwrap();
    sandbox.experiment("");
    assert_eq!(sandbox.cell("letter", "std"), new);
    assert_eq!(sandbox.cell("letter", "dense")["accuracy"], "");
}

/// Also pins how runs are named: were that to change, these records would no longer be found.
#[test]
fn records_of_format_1_still_fill_their_cell() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/reproduce/format-1");
    let sandbox = Sandbox::new();
    fs::copy(
        fixture.join("experiment.toml"),
        sandbox.path("experiment.toml"),
    )
    .unwrap();
    fs::create_dir_all(sandbox.path("out/records")).unwrap();
    for file in fs::read_dir(fixture.join("records")).unwrap() {
        let file = file.unwrap();
        fs::copy(
            file.path(),
            sandbox.path("out/records").join(file.file_name()),
        )
        .unwrap();
    }
    let before = sandbox.records();

    sandbox.experiment("");
    assert_eq!(sandbox.records(), before);
    let cell = sandbox.cell("letter", "dense");
    let scores = before[&cell["record"]]["scores"].as_array().unwrap();
    assert_eq!(
        cell["accuracy"].parse().ok(),
        scores.last().unwrap()["accuracy"].as_f64()
    );
}

#[test]
fn a_record_of_a_later_format_is_left_alone() {
    let sandbox = Sandbox::with_experiment(TINY);
    sandbox.write("out/records/later.json", r#"{"format": 99}"#);
    let finished = sandbox.try_experiment("");
    assert_eq!(finished.code, Some(2));
    assert_has(&finished.stderr, "later.json has record format 99");
}
