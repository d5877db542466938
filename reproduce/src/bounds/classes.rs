//! Theorem 1 against Theorem 2 as the classes grow. Formulas alone, so it has no record.

use anyhow::Result;
use genboost_theory::{MarginBound, SampleSize};

use super::bench::DELTA;
use super::page::{Table, Writer, error_bound};
use super::plot::{Line, Plot};

const CLASSES: [u64; 13] = [2, 3, 5, 10, 20, 26, 50, 100, 200, 500, 1000, 5000, 10_000];
const LISTED: [u64; 6] = [2, 10, 26, 100, 1000, 10_000];
const SAMPLES: u64 = 1_000_000;

pub fn show(page: &mut Writer) -> Result<()> {
    page.heading(3, "Theorem 1 against Theorem 2");
    page.paragraph(
        "For no margin loss, a margin of 1 and a complexity of 1/√m. The last two columns give the \
         m at which each bound falls to 1. They grow as 4c⁴ and 16c² for c classes, the orders \
         that the introduction of Kuznetsov, Mohri and Syed compares.",
    );
    let bound = |classes| MarginBound {
        loss: 0.0,
        classes,
        margin: 1.0,
        complexity: (SAMPLES as f64).sqrt().recip(),
        samples: SAMPLES,
        delta: DELTA,
    };
    let size = |classes| SampleSize {
        gap: 1.0,
        classes,
        margin: 1.0,
        complexity_scale: 1.0,
        delta: DELTA,
    };
    let row = |classes: u64| {
        Ok(vec![
            classes.to_string(),
            error_bound(bound(classes).quadratic()?.total()),
            error_bound(bound(classes).linear()?.total()),
            format!("{:.1e}", size(classes).quadratic()?),
            format!("{:.1e}", size(classes).linear()?),
        ])
    };
    page.table(&Table {
        name: "classes_table".to_owned(),
        header: vec![
            "Classes",
            "Theorem 1, a million rows",
            "Theorem 2, a million rows",
            "Rows for Theorem 1",
            "Rows for Theorem 2",
        ],
        rows: LISTED.into_iter().map(row).collect::<Result<_>>()?,
    })?;
    page.plot(&Plot {
        name: "classes_bound".to_owned(),
        title: "The margin bounds at a million rows".to_owned(),
        x: "classes",
        y: "bound on the error",
        lines: vec![
            Line::of("Theorem 1", CLASSES, |c| {
                Ok((c as f64, bound(c).quadratic()?.total()))
            })?,
            Line::of("Theorem 2", CLASSES, |c| {
                Ok((c as f64, bound(c).linear()?.total()))
            })?,
        ],
        level: Some(("vacuous above", 1.0)),
    })?;
    page.plot(&Plot {
        name: "classes_rows".to_owned(),
        title: "The rows at which the margin bounds stop being vacuous".to_owned(),
        x: "classes",
        y: "rows",
        lines: vec![
            Line::of("Theorem 1", CLASSES, |c| {
                Ok((c as f64, size(c).quadratic()?))
            })?,
            Line::of("Theorem 2", CLASSES, |c| Ok((c as f64, size(c).linear()?)))?,
        ],
        level: Some(("Letter's 15,000 rows", 15_000.0)),
    })
}
