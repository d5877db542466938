//! `--group`, `--time` and `--test`.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::*;

const FIT: &str = "fit train.csv --target y --out model --effort fast";

type Spelling = fn(usize) -> String;

/// Five rows of each customer, who is easy to know again and hard to predict.
pub fn visits(customers: std::ops::Range<u64>) -> String {
    let rows = customers.flat_map(|id| {
        let mut rng = ChaCha8Rng::seed_from_u64(id);
        let [a, b, c, hidden] = [(); 4].map(|()| rng.gen_range(-1.0..1.0));
        let y = if a + hidden > 0.0 { "left" } else { "stayed" };
        (0..5).map(move |_| {
            format!(
                "{a:.3},{b:.3},{id:05},{c:.3},{:.3},{y}\n",
                rng.r#gen::<f64>()
            )
        })
    });
    "a,b,customer_id,c,spent,y\n".to_owned() + &String::from_iter(rows)
}

/// Plants in no order, whose column `when` is what `spell` makes of one of these `periods`.
fn dated(periods: std::ops::Range<usize>, seed: u64, spell: Spelling) -> String {
    edit(&plants(40 * periods.len(), seed), |number, row| {
        row.push(if number == 0 {
            "when".into()
        } else {
            spell(periods.start + number % periods.len())
        });
    })
}

#[test]
fn groups_are_remembered_counted_and_refused() {
    let sandbox = Sandbox::with(&visits(0..200));
    sandbox.write("test.csv", visits(200..300));
    let fitted = sandbox.json(&format!("{FIT} --group customer_id"));
    assert!(fitted["validation"]["accuracy"].as_f64().unwrap() < 0.85);
    assert!(!fitted["columns"].to_string().contains("customer_id"));
    assert_eq!(sandbox.json("evaluate model test.csv")["groups"], 100);
    assert_eq!(sandbox.json("certify model test.csv")["groups"], 100);
    assert_has(
        &sandbox.ok("certify model test.csv").stdout,
        &["new groups of \"customer_id\""],
    );

    // A spreadsheet has dropped the ids' zeros, and the rows are new.
    sandbox.write(
        "mixed.csv",
        edit(&visits(190..300), |number, row| {
            if number > 0 {
                (row[2], row[4]) = (row[2].trim_start_matches('0').into(), "0.5".into());
            }
        }),
    );
    for command in ["certify", "calibrate"] {
        sandbox.refuses(
            &format!("{command} model mixed.csv"),
            &["10 of these 110 groups"],
        );
    }
    sandbox
        .ok("evaluate model mixed.csv")
        .warns_once(&["10 of these 110 groups", "no intervals"]);

    sandbox.write(
        "bare.csv",
        edit(&visits(200..300), |_, row| drop(row.remove(2))),
    );
    sandbox.ok("predict model bare.csv");
    let report = sandbox.json("evaluate model bare.csv --report page.html");
    assert!(report["slices"][0]["rows"].is_u64() && report["slices"][0]["interval"].is_null());
    sandbox.refuses(
        "certify model bare.csv --assume-independent",
        &["need the column \"customer_id\""],
    );
    sandbox.refuses(
        &format!("{FIT} --group y"),
        &["both the target and the group"],
    );
    sandbox.refuses(&format!("{FIT} --resume"), &["other rows"]);
}

#[test]
fn a_repeated_id_is_reported_whether_or_not_it_is_a_feature() {
    let sandbox = Sandbox::with(&visits(0..400));
    for flags in ["", "--ignore customer_id", "--categorical customer_id"] {
        let ran = sandbox.ok(&format!("{FIT} --test 0.2 {flags}"));
        ran.warns_once(&[
            "\"customer_id\" looks like a repeated id",
            "held-out rows",
            "held-out groups",
            "--group",
        ]);
        assert_has(&ran.stdout, &["no bound for those"]);
    }
    for name in ["custno", "k"] {
        sandbox.write("other.csv", visits(0..400).replace("customer_id", name));
        let ran = sandbox.ok(&FIT.replace("train", "other"));
        ran.warns_once(&[&format!("{name:?} looks like a repeated id")]);
    }
    assert_eq!(
        sandbox
            .ok(&format!("{FIT} --group customer_id"))
            .warnings(&["repeated id"]),
        0
    );
}

#[test]
fn times_are_read_as_people_write_them() {
    let spellings: [(Spelling, &str); 5] = [
        (
            |period| format!("13/{:02}/{}", period % 12 + 1, 2023 + period / 12),
            "2024-03",
        ),
        (
            |period| format!("{}-{:02}", 2023 + period / 12, period % 12 + 1),
            "2024-03",
        ),
        (
            |period| format!("{:02}.{}", period % 12 + 1, 2023 + period / 12),
            "2024-03",
        ),
        (
            |period| format!("Q{} {}", period % 4 + 1, 2020 + period / 4),
            "2023-07",
        ),
        (|period| period.to_string(), "14"),
    ];
    for (spell, first) in spellings {
        let sandbox = Sandbox::with(&dated(4..14, 1, spell));
        sandbox.write("test.csv", dated(14..17, 2, spell));
        sandbox.ok(&format!("{FIT_PAPER} --rounds 1 --time when"));
        let figures = sandbox.json("evaluate model test.csv");
        assert_eq!(
            (
                &figures["periods"][0]["values"],
                &figures["periods"][2]["rows"]
            ),
            (&first.into(), &40.into())
        );
        assert_eq!(figures["warnings"].to_string(), "[]", "{first}");
    }
}

#[test]
fn rows_in_time_get_no_certificate_and_need_their_times() {
    let table = dated(1..11, 1, |day| format!("2024-05-{day:02}"));
    let sandbox = Sandbox::with(&table);
    let fit = format!("{FIT_PAPER} --time when");
    let tested = sandbox.json(&format!("{fit} --test 0.3"));
    assert_eq!(tested["last_time"]["text"], "2024-05-07");
    assert_eq!(tested["test"]["periods"][0]["values"], "2024-05-08");
    sandbox.write(
        "test.csv",
        dated(11..15, 2, |day| format!("2024-05-{day:02}")),
    );
    let text = sandbox.ok("certify model test.csv").stdout;
    assert!(
        text.starts_with("Independence fails") && !text.contains("Certified"),
        "{text}"
    );
    sandbox
        .ok("predict model test.csv --coverage 0.9")
        .warns_once(&["independence fails"]);

    sandbox.write("train.csv", table.replacen("2024-05-03", "soon", 1));
    sandbox.refuses(&fit, &["\"soon\" in row 3", "no place in time"]);
}

#[test]
fn one_command_goes_from_a_file_to_a_guaranteed_model() {
    let sandbox = Sandbox::with(&plants(800, 1));
    let fit = format!("{} --test 25%", crate::sandbox::FIT);
    let tested = sandbox.json(&format!("{fit} --report page.html"));
    assert_eq!(
        (&tested["rows"], &tested["test"]["rows"]),
        (&600.into(), &200.into())
    );
    assert_eq!(tested["certificate"]["errors"], tested["test"]["errors"]);
    assert_eq!(tested["certificate"]["leak_check"], "passed");
    assert!(sandbox.holds("page.html", "With 95% confidence"));
    sandbox.write("many.csv", plants(5000, 2));
    assert!(
        1.0 - sandbox.accuracy("many.csv") < tested["certificate"]["error_bound"].as_f64().unwrap()
    );
    sandbox.ok("predict model many.csv --coverage 0.9");

    let before = sandbox.read("model");
    sandbox.ok(&format!("{fit} --resume"));
    assert_eq!(sandbox.read("model"), before);
    // The model of all rows has seen those that a test would set aside.
    sandbox.ok(crate::sandbox::FIT);
    sandbox.refuses(&format!("{fit} --resume"), &["other rows"]);
    sandbox.refuses(
        &format!("{fit} --report ./model"),
        &["one of the model's files"],
    );
    sandbox.refuses(&format!("{fit} --validation many.csv"), &["a share"]);
    sandbox.refuses(&format!("{fit} --tolerance 1"), &["for numbers"]);

    let text = sandbox
        .ok("fit train.csv --target height --out model --effort fast --test 0.25")
        .stdout;
    assert_has(
        &text,
        &[
            "RMSE",
            "With 95% confidence, this model misses by more than",
        ],
    );
}

#[test]
fn times_with_offsets_are_split_in_their_true_order() {
    // The last hour is written in a zone whose clock is behind all the others.
    let spell = |hour| match hour {
        14 => "2024-05-01T06:00:00-08:00".to_owned(),
        _ => format!("2024-05-01T{hour:02}:00:00Z"),
    };
    let tested = Sandbox::with(&dated(10..15, 1, spell))
        .json(&format!("{FIT_PAPER} --time when --test 0.2"));
    assert_eq!(tested["last_time"]["text"], "2024-05-01 13:00:00");
}
