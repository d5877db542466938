//! One thread parses a file in order, and more parse it in segments. Nothing may tell them apart.

use genboost_data::table::Schema;
use genboost_learn::threads::with_threads;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Enough for several segments, and for two chunks of a stream.
const ROWS: usize = 9000;

/// Returns the error, if there is one.
#[track_caller]
fn same_on_any_threads(file: &[u8], schema: Option<&Schema>) -> Option<String> {
    let outcome = |threads| {
        let read = || {
            let streamed = schema.map(|schema| try_stream(schema, file).map_err(|e| e.to_string()));
            (try_fit(file).map_err(|error| error.to_string()), streamed)
        };
        with_threads(threads, read).unwrap()
    };
    let alone = outcome(1);
    for threads in [2, 5] {
        assert!(outcome(threads) == alone, "on {threads} threads");
    }
    alone.0.err()
}

fn with_notes(delimiter: char, note: impl Fn(usize) -> &'static str) -> String {
    let row = |row| {
        format!(
            "{}.5,{},{},{}",
            row % 97,
            note(row),
            row % 300,
            ["a", "b"][row % 2]
        )
    };
    file("x,note,n,y", ROWS, row).replace(',', &delimiter.to_string())
}

#[test]
fn quoted_lines_may_cross_any_cut() {
    // The inner lines pass for rows, and the inch marks mislead a count of quotes.
    let notes = [
        "\"u\nv\"",
        "\"u\n\n1,v,2,a\n3,w,4,b\nz\"",
        "3\" pipe",
        "\"say \"\"hi\"\"\nagain\"",
        "\"say \\\"hi\\\" twice\"",
        "'it\\'s'",
        "plain",
    ];
    for kinds in [1, 2, 3, notes.len()] {
        let text = with_notes(',', |row| notes[row % kinds]);
        let (schema, rows, _) = fit(&*text);
        assert_eq!(rows.labels.len(), ROWS);
        for end in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = text.replace('\n', end);
            assert_eq!(same_on_any_threads(text.as_bytes(), Some(&schema)), None);
        }
    }
}

#[test]
fn a_stray_quote_among_tabs_may_end_a_segment() {
    let text = with_notes('\t', |row| ["\"so called", "plain", "\"open"][row % 3]);
    assert_eq!(same_on_any_threads(text.as_bytes(), None), None);
}

#[test]
fn the_first_fault_is_named_by_its_line() {
    let text = with_notes(',', |_| "plain");
    let schema = fit(&*text).0;
    let faults: [&[u8]; 5] = [
        b"1,2",
        b"x,note,n,y",
        b"1,K\xf6ln,2,a",
        b"1,\"u,2,a",
        b"1,u,2,a,b",
    ];
    for (fault, line) in faults.into_iter().zip([900, 2251, 4501, 6000, 8194]) {
        let mut lines = Vec::from_iter(text.lines().map(str::as_bytes));
        (lines[line - 1], lines[8900]) = (fault, b"1");
        let error = same_on_any_threads(&lines.join(&b'\n'), Some(&schema));
        assert_says(error.unwrap(), &[&format!("row {line}")]);
    }
}

#[test]
fn files_that_real_programs_saved() {
    for text in saved_texts() {
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        let rows = lines[lines.len() - 12..].concat().repeat(200);
        same_on_any_threads((text + &rows).as_bytes(), None);
    }
}

#[test]
fn damaged_files() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let damage = [
        "\n", "\n\n", "\n,,,\n", "\r", "\"", "'", ",", " ", "\u{feff}", "oops", "e999",
    ];
    for delimiter in [',', '\t', ' '].repeat(8) {
        let mut text = with_notes(delimiter, |row| ["u", "\"v\"", "NA"][row % 3]);
        let schema = fit(&*text).0;
        for _ in 0..random.gen_range(1..4) {
            let at = text.floor_char_boundary(random.gen_range(0..text.len()));
            let at = if random.r#gen() {
                text[..at].rfind('\n').unwrap_or(0)
            } else {
                at
            };
            let piece = damage[random.gen_range(0..damage.len())];
            text.insert_str(at, &piece.replace(',', &delimiter.to_string()));
        }
        same_on_any_threads(text.as_bytes(), Some(&schema));
    }
}
