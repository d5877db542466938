//! `--table bounds`.

use std::fs;

use crate::sandbox::{Finished, Sandbox, assert_has};

const RUN: &str = "--table bounds --scale smoke --out out --device cpu";
const RECORD: &str = "out/bounds/records/growth_simulation.json";

fn succeed(sandbox: &Sandbox, arguments: &str) -> Finished {
    let finished = sandbox.run(arguments);
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    finished
}

#[test]
fn it_trains_once_notes_missing_data_and_rebuilds_its_files() {
    let sandbox = Sandbox::new();
    sandbox.write_letter(0);
    let first = succeed(&sandbox, RUN);
    assert_has(&first.stdout, "Certificates: letter (reduced run)");
    assert_has(&first.stdout, "(vacuous)");
    assert_has(&first.stderr, "the bounds leave out mnist");
    assert_has(&sandbox.read("out/report.html"), "Dirichlet vote");

    // A record holds its own running time, so a second training would change it.
    let (record, plot) = (sandbox.read(RECORD), sandbox.read("out/bounds/growth.svg"));
    assert_eq!(succeed(&sandbox, RUN).stdout, first.stdout);
    assert_eq!(sandbox.read(RECORD), record);

    fs::remove_file(sandbox.path("out/bounds/growth.svg")).unwrap();
    assert_eq!(sandbox.run("report --out out --check").code, Some(1));
    succeed(&sandbox, "report --out out");
    assert_eq!(sandbox.read("out/bounds/growth.svg"), plot);

    sandbox.write(RECORD, &record[..40]);
    let mended = succeed(&sandbox, RUN);
    assert_has(&mended.stderr, "is damaged");
    assert_eq!(mended.stdout, first.stdout);
}

#[test]
fn a_record_of_format_1_is_read_and_a_later_or_fuller_one_is_kept() {
    let sandbox = Sandbox::new();
    let record = include_str!("bounds-format-1.json");
    succeed(&sandbox, RUN);
    sandbox.write("out/bounds/records/certified_letter.json", record);
    assert_has(
        &succeed(&sandbox, "report --out out").stdout,
        "Hold-out (Clopper-Pearson)",
    );

    let own = sandbox.read(RECORD);
    for (from, to) in [
        ("\"format\": 1", "\"format\": 2"),
        ("\"reduced\": true", "\"reduced\": false"),
    ] {
        let changed = own.replace(from, to);
        sandbox.write(RECORD, &changed);
        assert_has(&sandbox.run(RUN).stderr, "give another --out");
        assert_eq!(sandbox.read(RECORD), changed);
    }
}
