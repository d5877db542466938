//! Small SVG charts. They take their colours from the page's style sheet.

use std::ops::RangeInclusive;

use html_escape::encode_text;

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 300.0;
const LEFT: f64 = 66.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = HEIGHT - 46.0;

/// A title, and a range widened to round ticks.
pub struct Axis {
    title: &'static str,
    low: f64,
    step: f64,
    steps: usize,
}

impl Axis {
    pub fn new(title: &'static str, range: RangeInclusive<f64>) -> Self {
        Self::with_least_step(title, range, 0.001)
    }

    /// An axis whose ticks are whole numbers.
    pub fn whole(title: &'static str, range: RangeInclusive<f64>) -> Self {
        Self::with_least_step(title, range, 1.0)
    }

    fn with_least_step(title: &'static str, range: RangeInclusive<f64>, least: f64) -> Self {
        let (low, high) = range.into_inner();
        let rough = ((high - low) / 6.0).max(least);
        let power = 10_f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|r| r * power >= rough);
        let step = round.unwrap_or(10.0) * power;
        let first = (low / step + 1e-9).floor();
        let steps = ((high / step - 1e-9).ceil() - first).max(1.0) as usize;
        Self {
            title,
            low: first * step,
            step,
            steps,
        }
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.step * self.steps as f64)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        (0..=self.steps).map(move |index| {
            let value = self.low + index as f64 * self.step;
            (value, format!("{value:.decimals$}"))
        })
    }
}

/// A plot in the making. A mark's `style` is a class of the style sheet, and its `tip` shows on hover.
pub struct Chart {
    x: Axis,
    y: Axis,
    marks: String,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        let marks = String::new();
        Self { x, y, marks }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            LEFT + self.x.share(x) * (RIGHT - LEFT),
            BOTTOM - self.y.share(y) * (BOTTOM - TOP),
        )
    }

    pub fn line(&mut self, style: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let places = points.into_iter().map(|point| self.place(point));
        let path: String = places.map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        self.marks += &format!(r#"<polyline class="{style}" points="{path}"/>"#);
    }

    pub fn dot(&mut self, style: &str, point: (f64, f64), radius: f64, tip: &str) {
        let ((x, y), tip) = (self.place(point), encode_text(tip));
        self.marks += &format!(
            r#"<circle class="{style}" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"><title>{tip}</title></circle>"#
        );
    }

    /// A column from the axis up to `height`.
    pub fn bar(&mut self, style: &str, span: RangeInclusive<f64>, height: f64, tip: &str) {
        let (left, top) = self.place((*span.start(), height));
        let (right, _) = self.place((*span.end(), height));
        // A few rows among thousands must still be seen.
        let height = (BOTTOM - top).max(1.5);
        let (top, width, tip) = (BOTTOM - height, right - left - 1.0, encode_text(tip));
        self.marks += &format!(
            r#"<rect class="{style}" x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}"><title>{tip}</title></rect>"#
        );
    }

    pub fn to_svg(&self) -> String {
        let (across, up) = (self.x.title, self.y.title);
        let mut svg = format!(
            r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{up} against {across}">"#
        );
        for (value, label) in self.y.ticks() {
            let (_, y) = self.place((0.0, value));
            svg += &format!(
                r#"<line class="grid" x1="{LEFT}" x2="{RIGHT}" y1="{y:.1}" y2="{y:.1}"/><text x="{}" y="{:.1}" text-anchor="end">{label}</text>"#,
                LEFT - 8.0,
                y + 4.0
            );
        }
        for (value, label) in self.x.ticks() {
            let ((x, _), y) = (self.place((value, 0.0)), BOTTOM + 18.0);
            svg += &format!(r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{label}</text>"#);
        }
        let (centre, middle) = ((LEFT + RIGHT) / 2.0, (TOP + BOTTOM) / 2.0);
        svg += &format!(
            r#"<text x="{centre}" y="{}" text-anchor="middle">{across}</text><text transform="translate(14 {middle}) rotate(-90)" text-anchor="middle">{up}</text>"#,
            HEIGHT - 6.0
        );
        svg + &self.marks + "</svg>"
    }
}
