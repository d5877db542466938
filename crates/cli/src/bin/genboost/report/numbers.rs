//! The parts of the page for a model of numbers.

use genboost::chart::{Axis, Chart, Stroke};
use genboost::learn::words::number;
use genboost::{Misses, NumberEvaluation};

use super::html::{Parts, section};
use super::plots::{FAINT, FIRST, SECOND, SIZE};
use crate::output::{count, r_squared};

pub(super) fn parts(figures: &NumberEvaluation) -> Parts<'_> {
    Parts {
        rows: figures.misses.rows,
        answers: "for a number".to_owned(),
        warnings: &figures.discreet_warnings,
        headline: headline(&figures.misses),
        plots: by_prediction(figures) + &histogram(figures),
        last_panel: String::new(),
        below: String::new(),
    }
}

fn headline(misses: &Misses) -> String {
    format!(
        "<div>RMSE<b>{}</b>root of the mean squared error</div>\
         <div>Baseline RMSE<b>{}</b>always the mean</div>\
         <div>MAE<b>{}</b>mean absolute error</div>\
         <div>R²<b>{}</b>share of the variance explained</div>",
        number(misses.rmse),
        number(misses.baseline_rmse),
        number(misses.mae),
        r_squared(misses.r_squared),
    )
}

fn by_prediction(figures: &NumberEvaluation) -> String {
    let bands = || figures.bands.iter();
    let residuals = bands().flat_map(|band| [band.deciles[0], band.residual, band.deciles[1]]);
    let across = Frame::of("Prediction", bands().map(|band| band.prediction));
    let up = Frame::of("Residual", residuals.chain([0.0]));
    let mut chart = Chart::new(across.axis.clone(), up.axis.clone(), SIZE);
    chart.level(FAINT, Stroke::Guide, 0.0);
    for side in 0..2 {
        let points = bands().map(|band| (across.at(band.prediction), up.at(band.deciles[side])));
        chart.line(SECOND, Stroke::Dashed, points);
    }
    for band in bands() {
        let (rows, residual) = (count(band.rows, "row"), number(band.residual));
        let tip = format!(
            "{rows} near {}: mean residual {residual}",
            number(band.prediction)
        );
        chart.dot(
            FIRST,
            (across.at(band.prediction), up.at(band.residual)),
            3.5,
            &tip,
        );
    }
    let about = r#"The true value less the prediction, for rows grouped by their prediction: its <b class="first">mean</b>, and the <b class="second">lines</b> between which four fifths lie."#;
    section("Residuals by prediction", about, &chart.inline())
}

fn histogram(figures: &NumberEvaluation) -> String {
    let bins = || figures.residuals.iter();
    let across = Frame::of("Residual", bins().flat_map(|bin| bin.span));
    let rows = Axis::whole("Rows", bins().map(|bin| bin.rows as f64).chain([0.0]));
    let mut chart = Chart::new(across.axis.clone(), rows, SIZE);
    for bin in bins().filter(|bin| bin.rows > 0) {
        let ([low, high], rows) = (bin.span, count(bin.rows, "row"));
        let tip = format!("{rows} near {}", number(low.midpoint(high)));
        chart.bar(
            FIRST,
            across.at(low)..=across.at(high),
            bin.rows as f64,
            &tip,
        );
    }
    let about =
        "How often the model misses by how much. The outer bars also hold the rows beyond them.";
    section("Residuals", about, &chart.inline())
}

/// An axis whose labels stay short for values of any size, as its title names an origin and a unit.
struct Frame {
    axis: Axis,
    origin: f64,
    unit: f64,
}

impl Frame {
    fn of(title: &str, values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().fold(f64::MAX, f64::min);
        let high = values.fold(f64::MIN, f64::max);
        let (mut title, mut origin, mut unit) = (title.to_owned(), 0.0, 1.0);
        if low.abs() > 100.0 * (high - low) && high > low {
            let step = 10_f64.powf((high - low).log10().ceil());
            origin = (low / step).floor() * step;
            title += &format!(" less {origin:e}");
        }
        let size = (high - origin).abs().max((low - origin).abs());
        if size > 0.0 && !(0.01..10_000.0).contains(&size) {
            let power = 3 * (size.log10() / 3.0).floor() as i32;
            unit = 10_f64.powi(power);
            title += &format!(", in units of 1e{power}");
        }
        let axis = Axis::linear(&title, [low, high].map(|end| (end - origin) / unit));
        Self { axis, origin, unit }
    }

    fn at(&self, value: f64) -> f64 {
        (value - self.origin) / self.unit
    }
}
