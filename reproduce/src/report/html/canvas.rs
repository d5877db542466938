//! Axes and marks as inline SVG. Colours of text and rules come from the page's style.

use html_escape::encode_text;

const MOST_STEPS: f64 = 9.0;

pub type Point = (f64, f64);

/// Maps values to one coordinate of the picture.
pub struct Axis {
    low: f64,
    high: f64,
    step: f64,
    pixels: (f64, f64),
}

impl Axis {
    /// Covers `values` with round steps of at least `least_step`.
    pub fn covering(
        values: impl Iterator<Item = f64>,
        least_step: f64,
        pixels: (f64, f64),
    ) -> Self {
        let bounds = |(low, high): Point, value: f64| (low.min(value), high.max(value));
        let (low, high) = values.fold((f64::MAX, f64::MIN), bounds);
        let steps = (-1..6).flat_map(|power| [1.0, 2.0, 5.0].map(|m| m * 10f64.powi(power)));
        let mut steps = steps.filter(|&step| step >= least_step);
        let step = steps.find(|step| (high - low) / step <= MOST_STEPS);
        let step = step.unwrap_or(least_step);
        let low = (low / step).floor() * step;
        Self {
            low,
            high: ((high / step).ceil() * step).max(low + step),
            step,
            pixels,
        }
    }

    pub fn at(&self, value: f64) -> f64 {
        let (start, end) = self.pixels;
        start + (end - start) * (value - self.low) / (self.high - self.low)
    }

    /// The place and label of each step.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let count = ((self.high - self.low) / self.step).round() as u32;
        let decimals = usize::from(self.step < 1.0);
        let values = (0..=count).map(|index| self.low + self.step * f64::from(index));
        values.map(move |value| (self.at(value), format!("{value:.decimals$}")))
    }
}

#[derive(Default)]
pub struct Canvas(Vec<String>);

impl Canvas {
    /// `anchor` is `start`, `middle` or `end`. The text is centred on `y`.
    pub fn text(&mut self, (x, y): Point, anchor: &str, text: &str) {
        self.0.push(format!(
            r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{}</text>"#,
            y + 4.0,
            encode_text(text)
        ));
    }

    pub fn rule(&mut self, from: Point, to: Point) {
        let points = list(&[from, to]);
        self.0
            .push(format!(r#"<polyline class="grid" points="{points}"/>"#));
    }

    pub fn line(&mut self, points: &[Point], colour: &str, dashed: bool) {
        let class = if dashed { "line dashed" } else { "line" };
        let points = list(points);
        self.0.push(format!(
            r#"<polyline class="{class}" stroke="{colour}" points="{points}"/>"#
        ));
    }

    /// `hint` shows when the pointer rests on it.
    pub fn dot(&mut self, (x, y): Point, colour: &str, hint: &str) {
        self.0.push(format!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{colour}"><title>{}</title></circle>"#,
            encode_text(hint)
        ));
    }

    /// The mark of a published figure.
    pub fn diamond(&mut self, (x, y): Point, hint: &str) {
        let points = list(&[(x - 5.0, y), (x, y - 5.0), (x + 5.0, y), (x, y + 5.0)]);
        self.0.push(format!(
            r#"<polygon class="published" points="{points}"><title>{}</title></polygon>"#,
            encode_text(hint)
        ));
    }

    pub fn finish(self, (width, height): Point, title: &str) -> String {
        format!(
            "<svg class=\"chart\" role=\"img\" aria-label=\"{title}\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n{}\n</svg>",
            self.0.join("\n")
        )
    }
}

fn list(points: &[Point]) -> String {
    let points = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}"));
    points.collect::<Vec<_>>().join(" ")
}
