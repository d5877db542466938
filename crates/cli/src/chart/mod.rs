//! Small SVG charts, for the reports of `genboost evaluate` and `reproduce`.
//!
//! A colour is any CSS colour, such as `#0072b2` or `var(--first)`. Text and grid take the colour
//! of the page, so a chart needs no style sheet. All text is escaped.
//!
//! ```
//! use genboost::chart::{Axis, Chart, Stroke};
//!
//! let x = Axis::whole("Round", [1.0, 3.0]);
//! let y = Axis::logarithmic("Loss", [0.02, 0.9]);
//! let mut chart = Chart::new(x, y, (400.0, 240.0));
//! chart.line("teal", Stroke::Solid, [(1.0, 0.9), (2.0, 0.1), (3.0, 0.02)]);
//! chart.key("teal", Stroke::Solid, "age < 30");
//! assert!(chart.inline().contains(">age &lt; 30</text>"));
//! ```

mod axis;
mod svg;

use std::ops::RangeInclusive;

use html_escape::encode_double_quoted_attribute as attribute;

pub use self::axis::Axis;
pub use self::svg::Stroke;
use self::svg::{FONT_SIZE, Point, text, text_width};

/// Between the plot and a tick's label, and between a key and its label.
const GAP: f64 = 8.0;
const LINE_HEIGHT: f64 = 20.0;
const KEY_LENGTH: f64 = 24.0;
/// Labels of up to this width take the same room, so that charts side by side line up.
const LEAST_LABEL_WIDTH: f64 = 32.0;
/// A few rows among thousands must still be seen.
const LEAST_BAR_HEIGHT: f64 = 1.5;

/// Two axes and the marks on them. Points that an axis cannot show are left out.
#[derive(Clone, Debug)]
pub struct Chart {
    x: Axis,
    y: Axis,
    size: Point,
    title: Option<String>,
    marks: String,
    keys: Vec<(String, Stroke, String)>,
}

impl Chart {
    /// `size` is the plot's width and height in pixels. Labels and legend lie around it.
    pub fn new(x: Axis, y: Axis, size: (f64, f64)) -> Self {
        Self {
            x,
            y,
            size,
            title: None,
            marks: String::new(),
            keys: Vec::new(),
        }
    }

    /// Puts a title above the plot.
    pub fn title(&mut self, title: &str) {
        self.title = Some(title.to_owned());
    }

    /// Joins `points` in their order.
    pub fn line(
        &mut self,
        colour: &str,
        stroke: Stroke,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) {
        let places = Vec::from_iter(points.into_iter().filter_map(|point| self.place(point)));
        self.marks += &svg::line(colour, stroke, &places);
    }

    /// A line across the whole plot.
    pub fn level(&mut self, colour: &str, stroke: Stroke, y: f64) {
        self.line(colour, stroke, self.x.ends.map(|x| (x, y)));
    }

    /// A filled circle. Like every mark's `tip`, this one shows under the pointer.
    pub fn dot(&mut self, colour: &str, point: (f64, f64), radius: f64, tip: &str) {
        if let Some(centre) = self.place(point) {
            self.marks += &svg::dot(colour, centre, radius, tip);
        }
    }

    /// A hollow diamond in the colour of the page's text.
    pub fn diamond(&mut self, point: (f64, f64), tip: &str) {
        if let Some(centre) = self.place(point) {
            self.marks += &svg::diamond(centre, tip);
        }
    }

    /// A column over `span`, from the bottom of the plot up to `y`.
    pub fn bar(&mut self, colour: &str, span: RangeInclusive<f64>, y: f64, tip: &str) {
        let corners = [*span.start(), *span.end()].map(|x| self.place((x, y)));
        if let [Some((left, top)), Some((right, _))] = corners {
            let height = (self.size.1 - top).max(LEAST_BAR_HEIGHT);
            // The pixel parts it from the next bar.
            let size = ((right - left - 1.0).max(1.0), height);
            self.marks += &svg::rectangle(colour, (left, self.size.1 - height), size, tip);
        }
    }

    /// Adds a line to the legend.
    pub fn key(&mut self, colour: &str, stroke: Stroke, label: &str) {
        (self.keys).push((colour.to_owned(), stroke, label.to_owned()));
    }

    /// An `<svg>` element for an HTML page.
    pub fn inline(&self) -> String {
        self.render("", "")
    }

    /// An SVG file, in black on white.
    pub fn standalone(&self) -> String {
        self.render(
            r#" xmlns="http://www.w3.org/2000/svg" color="black" font-family="sans-serif""#,
            "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
        ) + "\n"
    }

    /// In pixels from the plot's top left corner.
    fn place(&self, (x, y): Point) -> Option<Point> {
        let (width, height) = self.size;
        Some((self.x.share(x)? * width, (1.0 - self.y.share(y)?) * height))
    }

    fn render(&self, attributes: &str, background: &str) -> String {
        let labels = self.y.ticks.iter().map(|(_, label)| text_width(label));
        let beside_labels = if self.y.title.is_empty() { 0.0 } else { 1.5 };
        let left = labels.fold(LEAST_LABEL_WIDTH, f64::max) + GAP + beside_labels * LINE_HEIGHT;
        let top = LINE_HEIGHT * if self.title.is_some() { 2.0 } else { 0.7 };
        let keys = self.keys.iter();
        let keys = keys.map(|(_, _, label)| KEY_LENGTH + GAP + text_width(label));
        let right = LINE_HEIGHT + keys.fold(0.0, f64::max);
        let title = self.title.as_deref().unwrap_or_default();
        let width = (left + (self.size.0 + right).max(text_width(title))).ceil();
        let legend_height = LINE_HEIGHT * self.keys.len() as f64;
        let height = (top + (self.size.1 + 2.5 * LINE_HEIGHT).max(legend_height)).ceil();

        let against = format!("{} against {}", self.y.title, self.x.title);
        let name = attribute(self.title.as_ref().unwrap_or(&against));
        let mut body = self.axes(left) + &self.marks + &self.legend();
        if !title.is_empty() {
            body += &text((0.0, -1.2 * LINE_HEIGHT), "start", title);
        }
        format!(
            "<svg{attributes} role=\"img\" aria-label=\"{name}\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-size=\"{FONT_SIZE}\" \
             fill=\"currentColor\">\n{background}\
             <g transform=\"translate({left:.0} {top:.0})\">\n{body}</g>\n</svg>"
        )
    }

    /// The grid, the ticks' labels and the axes' titles. `left` is the room beside the plot.
    fn axes(&self, left: f64) -> String {
        let (width, height) = self.size;
        let mut axes = String::new();
        for (value, label) in &self.x.ticks {
            let x = self.x.share(*value).unwrap_or(0.0) * width;
            if self.x.has_grid() {
                axes += &svg::rule((x, 0.0), (x, height));
            }
            axes += &svg::label((x, height + 0.7 * LINE_HEIGHT), "middle", label);
        }
        for (value, label) in &self.y.ticks {
            let y = (1.0 - self.y.share(*value).unwrap_or(0.0)) * height;
            if self.y.has_grid() {
                axes += &svg::rule((0.0, y), (width, y));
            }
            axes += &svg::label((-GAP, y), "end", label);
        }
        let below = (width / 2.0, height + 1.8 * LINE_HEIGHT);
        axes += &svg::label(below, "middle", &self.x.title);
        if !self.y.title.is_empty() {
            let beside = (-height / 2.0, 0.7 * LINE_HEIGHT - left);
            let title = svg::label(beside, "middle", &self.y.title);
            axes += &format!("<g transform=\"rotate(-90)\">{title}</g>\n");
        }
        axes
    }

    fn legend(&self) -> String {
        let start = self.size.0 + 2.0 * GAP;
        let mut legend = String::new();
        for (index, (colour, stroke, label)) in self.keys.iter().enumerate() {
            let y = LINE_HEIGHT * (index as f64 + 0.3);
            legend += &svg::line(colour, *stroke, &[(start, y), (start + KEY_LENGTH, y)]);
            legend += &svg::label((start + KEY_LENGTH + GAP, y), "start", label);
        }
        legend
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_placed_from_the_bottom_left_or_left_out() {
        let axis = Axis::linear("", [0.0, 10.0]);
        let mut chart = Chart::new(axis.clone(), axis, (200.0, 100.0));
        let points = [(0.0, 0.0), (1.0, f64::NAN), (5.0, 10.0)];
        chart.line("red", Stroke::Solid, points);
        assert!(chart.inline().contains(r#"points="0.0,100.0 100.0,0.0""#));
    }

    #[test]
    fn no_text_becomes_markup() {
        let text = r#""><b>&"#;
        let (x, y) = (Axis::linear(text, [0.0, 1.0]), Axis::categories([text]));
        let mut chart = Chart::new(x, y, (200.0, 100.0));
        chart.title(text);
        chart.key(text, Stroke::Dashed, text);
        chart.dot(text, (0.5, 0.0), 3.0, text);
        chart.diamond((0.5, 0.0), text);
        chart.bar(text, 0.0..=1.0, 0.0, text);
        let svg = chart.standalone();
        assert_eq!(svg.matches("&gt;&lt;b&gt;&amp;").count(), 11, "{svg}");
        assert!(!svg.contains("<b>"), "{svg}");
    }
}
