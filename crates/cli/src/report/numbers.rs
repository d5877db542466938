//! The panels for a model of numbers.

use genboost_learn::NumberEvaluation;
use genboost_learn::words::{count, number};

use super::frame::Frame;
use super::html::{FAINT, FIRST, SECOND, SIZE, panel};
use crate::chart::{Axis, Chart, Stroke};

pub(super) fn panels(figures: &NumberEvaluation) -> String {
    by_prediction(figures) + &histogram(figures)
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
    let about = r#"A residual is the true value less the prediction. For rows with like predictions, this shows its <b class="first">mean</b>, and the <b class="second">lines</b> between which four fifths lie."#;
    panel("Residuals, by prediction", about, &chart.inline())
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
    panel("Residuals", about, &chart.inline())
}
