//! Line charts as SVG, and their points as a table.

use anyhow::Result;
use plotters::prelude::*;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const SIZE: (u32, u32) = (860, 400);
const LEGEND_WIDTH: u32 = 250;
const FONT: &str = "sans-serif";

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
    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())?;
        Ok(svg)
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

    fn draw(&self, area: &DrawingArea<SVGBackend, plotters::coord::Shift>) -> Result<()> {
        area.fill(&WHITE)?;
        let body = area.margin(10, 0, 0, 0).titled(&self.title, (FONT, 20))?;
        let (left, legend) = body.split_horizontally(SIZE.0 - LEGEND_WIDTH);
        let points = || self.lines.iter().flat_map(Line::drawn);
        let (first, last) = span(points().map(|point| point.0));
        let level = self.level.map(|level| level.1);
        let (low, high) = span(points().map(|point| point.1).chain(level));
        let mut chart = ChartBuilder::on(&left)
            .margin(16)
            .x_label_area_size(40)
            .y_label_area_size(60)
            .build_cartesian_2d(
                (first..last).log_scale(),
                (low / 1.3..high * 1.3).log_scale(),
            )?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(225, 225, 225))
            .label_style((FONT, 15))
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .x_desc(self.x)
            .y_desc(self.y)
            .draw()?;

        let place = |index: usize| 30 + 24 * index as i32;
        let key = |index: usize| vec![(0, place(index)), (24, place(index))];
        let name = |index: usize, label: &str| {
            legend.draw(&Text::new(label, (32, place(index) - 5), (FONT, 15)))
        };
        for (index, (line, colour)) in self.lines.iter().zip(COLOURS.iter().cycle()).enumerate() {
            let style = colour.stroke_width(2);
            chart.draw_series(LineSeries::new(line.drawn(), style))?;
            legend.draw(&PathElement::new(key(index), style))?;
            name(index, &line.label)?;
        }
        if let Some((label, level)) = self.level {
            let (index, style) = (self.lines.len(), BLACK.stroke_width(1));
            let across = [(first, level), (last, level)];
            chart.draw_series(DashedLineSeries::new(across, 6, 4, style))?;
            legend.draw(&plotters::element::DashedPathElement::new(
                key(index),
                6,
                4,
                style,
            ))?;
            name(index, label)?;
        }
        Ok(area.present()?)
    }
}

/// The least and the greatest value, kept apart so that an axis has a length.
fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let ends = values.map(|value| (value, value));
    let (low, high) = ends
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((1.0, 1.0));
    (low, high.max(2.0 * low))
}

fn tick(value: &f64) -> String {
    let short = format!("{value:.0e}");
    match short.parse::<f64>() {
        Ok(rounded) if (1e-3..=1e4).contains(&rounded) => rounded.to_string(),
        _ => short,
    }
}
