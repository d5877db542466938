//! The size at which Theorem 2 stops being vacuous, on a simulation with Letter's 26 classes.

use anyhow::{Context, Result};
use genboost_boost::{Booster, BoundKind, Evidence, Training};
use serde::{Deserialize, Serialize};

use super::bench::{Bench, DELTA};
use super::data::{Data, draw};
use super::page::{Table, Writer, error_bound, number};
use super::plot::{Line, Plot};
use super::sizes::Network;
use super::studies::Record;

const CLASSES: usize = 26;
const TRAINING_ROWS: usize = 2000;
const FIRST_ROWS: usize = 256;

/// The certificate on one number of fresh rows.
#[derive(Serialize, Deserialize)]
pub struct Point {
    rows: usize,
    error: f64,
    hold_out: f64,
    gaussian_head: f64,
    theorem_2: f64,
    /// The margin that Theorem 2 took, and the rows' median one.
    #[serde(default)]
    margins: Option<[f64; 2]>,
}

pub fn run(bench: &Bench) -> Result<Vec<Point>> {
    let data = Data::simulate(CLASSES, TRAINING_ROWS, bench.seed)?;
    let booster = Booster::new(
        Network(64, 2, 10).settings(bench.seed),
        bench.engine.clone(),
    )?;
    let model = booster.train(Training::new(data.examples(&data.train)?))?;
    let point = |power: u32| {
        let rows = draw(CLASSES, 1 << power, bench.seed, power.into())?;
        let evidence = Evidence::of_model(&model, &*bench.engine, data.examples(&rows)?)?;
        let certificate = evidence.certify(DELTA)?;
        let value = |bound| certificate.claim(bound).map(|claim| claim.value);
        let value = |bound| value(bound).with_context(|| format!("{bound} does not apply"));
        let chosen = certificate
            .claim(BoundKind::Margin)
            .and_then(|claim| claim.margin);
        let median = evidence
            .observed()
            .margins
            .as_ref()
            .map(|all| all.quantile(0.5));
        Ok(Point {
            margins: chosen.zip(median.transpose()?).map(Into::into),
            rows: rows.len(),
            error: certificate.errors as f64 / rows.len() as f64,
            hold_out: value(BoundKind::HoldOut)?,
            gaussian_head: value(BoundKind::GaussianHead)?,
            theorem_2: value(BoundKind::Margin)?,
        })
    };
    let powers = FIRST_ROWS.ilog2()..=bench.sizes.growth_rows.ilog2();
    powers.map(point).collect()
}

pub fn show(page: &mut Writer, _: &str, record: &Record<Vec<Point>>) -> Result<()> {
    let (points, origin) = (&record.result, &record.origin);
    page.heading(3, &origin.label("Where Theorem 2 stops being vacuous"));
    let verdict = match points.iter().find(|point| point.theorem_2 < 1.0) {
        Some(point) => format!("first falls below 1 at {} rows", point.rows),
        None => "is vacuous at every size tried".to_owned(),
    };
    page.paragraph(&format!(
        "A network is boosted on {TRAINING_ROWS} simulated rows of {CLASSES} well separated \
         classes, and certified on ever more fresh ones. Theorem 2, applied to its head, {verdict}. It \
         charges for each row whose margin, the lead of the true class's score, is under ρ, and adds a \
         complexity that falls as 1/(ρ√m). With few rows that term rules, and ρ is about as large as the \
         largest margin."
    ));
    let row = |point: &Point| {
        let bounds = [point.hold_out, point.gaussian_head, point.theorem_2].map(error_bound);
        let margins = point
            .margins
            .map(|both| both.map(number))
            .unwrap_or_default();
        [
            &[point.rows.to_string(), number(point.error)][..],
            &bounds,
            &margins,
        ]
        .concat()
    };
    page.table(&Table {
        name: "growth_table".to_owned(),
        header: vec![
            "Rows",
            "Error on them",
            "Hold-out",
            "Gaussian head †",
            "Theorem 2",
            "Its margin ρ",
            "Median margin",
        ],
        rows: points.iter().map(row).collect(),
    })?;
    let line = |label, y: fn(&Point) -> f64| Line::of(label, points, |p| Ok((p.rows as f64, y(p))));
    page.plot(&Plot {
        name: "growth".to_owned(),
        title: origin.label("One network's bounds on a simulation"),
        x: "rows",
        y: "bound on the error",
        lines: vec![
            line("Theorem 2", |point| point.theorem_2)?,
            line("Gaussian head †", |point| point.gaussian_head)?,
            line("Hold-out", |point| point.hold_out)?,
        ],
        level: Some(("vacuous above", 1.0)),
    })
}
