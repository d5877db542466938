//! Cells that only look like numbers, and cells that are numbers without looking so.

use genboost_data::table::{Roles, Schema};

use crate::support::*;

/// A table in which `cells` take turns.
fn cycle(cells: &[&str]) -> String {
    file("x,y", 60, |row| {
        format!("{},{}", cells[row % cells.len()], row % 2)
    })
}

#[test]
fn two_spellings_of_a_value_make_codes() {
    for cells in [
        ["0117", "117", "42"],
        ["3.1", "3.10", "3.2"],
        ["007", "7", "A1"],
        ["+44", "44", "1"],
        ["1E5", "10E4", "2E5"],
        ["930000000000000001", "930000000000000002", "1"],
        ["4000123412341234", "4000123412341235", "4000123412341236"],
        ["1000000001", "1000000002", "9000000001"],
        ["NA", "", "EU"],
    ] {
        let (_, rows, _) = fit(cycle(&cells));
        assert_ne!(rows.kinds, ["numbers"], "{cells:?}");
        assert_ne!(rows.features[[0, 0]], rows.features[[1, 0]], "{cells:?}");
    }
}

#[test]
fn a_code_keeps_its_zeros_but_not_what_an_export_adds() {
    let (schema, _, warnings) = fit(cycle(&["0117", "117", "0042"]));
    assert_says(&warnings[0], &["codes", "\"x\""]);
    assert_eq!(
        stream(&schema, "x\n0117\n117.0\n").column(0).to_vec(),
        ["0117", "117"]
    );
}

#[test]
fn measurements_stay_numbers_however_they_are_typed() {
    let typed = file("x,y", 200, |row| {
        format!("{}.{},{}", row / 2, ["5", "50"][row % 2], row % 2)
    });
    for table in [
        typed,
        cycle(&["1", "1.0", "2"]),
        cycle(&["1.50", "2.00", "2.25"]),
        cycle(&["01", "02", "10"]),
    ] {
        assert_eq!(fit(table).1.kinds, ["numbers"]);
    }
}

#[test]
fn durations_and_clock_times_are_seconds() {
    let (_, seconds, _) = fit(cycle(&["47100", "93784.5", "-3600", "0"]));
    for cells in [
        ["13:05:00", "26:03:04.5", "-1:00:00", "00:00"],
        [
            "0 days 13:05:00",
            "1 days 02:03:04.500000",
            "-1 days +23:00:00",
            "0 days",
        ],
        [
            "1:05 PM",
            "\"1 day, 2:03:04.5\"",
            "\"-1 day, 23:00:00\"",
            "12:00:00 AM",
        ],
        ["PT13H5M", "P1DT2H3M4.5S", "-PT1H", "PT0S"],
    ] {
        assert_eq!(fit(cycle(&cells)).1, seconds, "{cells:?}");
    }
    assert_eq!(fit(cycle(&["3:1", "0:2"])).1.kinds, ["categories"]);
}

#[test]
fn a_time_is_the_wall_clocks() {
    let times = |zone: &str| {
        fit(file("x,y", 20, |row| {
            format!("2024-01-06 {row:02}:30:00{zone},{}", row % 2)
        }))
        .1
    };
    for zone in [
        "-07:00",
        "+0530",
        "Z",
        " UTC",
        " EST",
        "+01:00[Europe/Paris]",
    ] {
        assert_eq!(times(zone), times(""), "{zone}");
    }
}

#[test]
fn an_index_is_no_feature_even_with_repeats() {
    for header in [
        ",x,y",
        "Unnamed: 0,x,y",
        "index,x,y",
        "row_id,x,y",
        "_c0,x,y",
    ] {
        let text = file(header, 90, |row| {
            format!("{},{},{}", row / 2, row % 7, row / 45)
        });
        assert_eq!(fit(text).1.kinds, ["numbers"], "{header}");
    }
    let table = read(file(",x,y", 9, |row| {
        format!("{row},{},{}", row % 7, row % 2)
    }));
    let (schema, _) = Schema::infer(&table, &Roles::new("y").numeric(["1"])).unwrap();
    assert_eq!(typed(&schema, &table).unwrap().kinds, ["numbers"; 2]);
}

#[test]
fn rs_second_index_is_no_feature_but_an_index_of_dates_is() {
    let twice = file(",X,x,y", 90, |row| {
        format!(
            "{row},{}{},{},{}",
            row / 2,
            ["", ".1"][row % 2],
            row % 7,
            row / 45
        )
    });
    assert_eq!(fit(twice).1.kinds, ["numbers"]);
    let series = file(",x,y", 28, |row| {
        format!("2024-02-{:02},{},{}", row + 1, row % 7, row % 2)
    });
    assert_eq!(fit(series).1.kinds, ["times", "numbers"]);
}
