//! The points of a plot, as a chart and as a table.

use anyhow::Result;
use genboost::chart::{Axis, Chart, Stroke};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [&str; 6] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
];
const SIZE: (f64, f64) = (520.0, 300.0);

/// A chart whose axes are both logarithmic.
pub struct Plot {
    /// The stem of its files.
    pub name: String,
    pub title: String,
    pub x: &'static str,
    pub y: &'static str,
    pub lines: Vec<Line>,
    /// A dashed level, such as the one at which a bound says nothing.
    pub level: Option<(&'static str, f64)>,
}

pub struct Line {
    pub label: String,
    pub points: Vec<(f64, f64)>,
}

impl Line {
    /// The graph of `y` over `xs`.
    pub fn of<X>(
        label: &str,
        xs: impl IntoIterator<Item = X>,
        point: impl FnMut(X) -> Result<(f64, f64)>,
    ) -> Result<Self> {
        Ok(Self {
            label: label.to_owned(),
            points: xs.into_iter().map(point).collect::<Result<_>>()?,
        })
    }

    /// The points that logarithmic axes can show.
    fn drawn(&self) -> impl Iterator<Item = (f64, f64)> {
        let points = self.points.iter().copied();
        points.filter(|&(x, y)| x > 0.0 && y > 0.0 && y.is_finite())
    }
}

impl Plot {
    pub fn chart(&self) -> Chart {
        let points = || self.lines.iter().flat_map(Line::drawn);
        let level = self.level.map(|level| level.1);
        let x = Axis::logarithmic(self.x, points().map(|point| point.0));
        let y = Axis::logarithmic(self.y, points().map(|point| point.1).chain(level));
        let mut chart = Chart::new(x, y, SIZE);
        chart.title(&self.title);
        for (line, colour) in self.lines.iter().zip(COLOURS.iter().cycle()) {
            chart.line(colour, Stroke::Solid, line.drawn());
            chart.key(colour, Stroke::Solid, &line.label);
        }
        if let Some((label, level)) = self.level {
            chart.level("currentColor", Stroke::Guide, level);
            chart.key("currentColor", Stroke::Guide, label);
        }
        chart
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["line", self.x, self.y])?;
        for line in &self.lines {
            for (x, y) in &line.points {
                writer.serialize((&line.label, x, y))?;
            }
        }
        Ok(writer.into_inner()?)
    }
}
