//! SVG elements, placed in pixels.

use html_escape::{encode_double_quoted_attribute as attribute, encode_text};

pub const FONT_SIZE: f64 = 13.0;

pub type Point = (f64, f64);

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// Unbroken.
    Solid,
    /// As wide, in dashes.
    Dashed,
    /// Thin and dashed, for a line that the data is read against.
    Guide,
}

/// A generous guess, as the font is the reader's.
pub fn text_width(text: &str) -> f64 {
    0.6 * FONT_SIZE * text.chars().count() as f64
}

/// `anchor` is `start`, `middle` or `end`. The text is centred on the point's height.
pub fn text(at: Point, anchor: &str, text: &str) -> String {
    text_with("", at, anchor, text)
}

/// As [`text`], but fainter.
pub fn label(at: Point, anchor: &str, text: &str) -> String {
    text_with(r#" opacity="0.75""#, at, anchor, text)
}

fn text_with(attributes: &str, (x, y): Point, anchor: &str, text: &str) -> String {
    let (y, text) = (y + FONT_SIZE / 3.0, encode_text(text));
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\"{attributes}>{text}</text>\n")
}

/// A line of the grid.
pub fn rule(from: Point, to: Point) -> String {
    let points = list(&[from, to]);
    format!("<polyline points=\"{points}\" stroke=\"currentColor\" opacity=\"0.14\"/>\n")
}

pub fn line(colour: &str, stroke: Stroke, points: &[Point]) -> String {
    let pattern = match stroke {
        Stroke::Solid => r#"stroke-width="2""#,
        Stroke::Dashed => r#"stroke-width="2" stroke-dasharray="5 4""#,
        Stroke::Guide => r#"stroke-dasharray="5 4""#,
    };
    let (points, colour) = (list(points), attribute(colour));
    format!("<polyline points=\"{points}\" fill=\"none\" style=\"stroke:{colour}\" {pattern}/>\n")
}

pub fn dot(colour: &str, (x, y): Point, radius: f64, tip: &str) -> String {
    let place = format!(r#"cx="{x:.1}" cy="{y:.1}" r="{radius:.1}""#);
    with_tip("circle", &filled(&place, colour), tip)
}

pub fn rectangle(colour: &str, (x, y): Point, (width, height): Point, tip: &str) -> String {
    let place = format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
    with_tip("rect", &filled(&place, colour), tip)
}

pub fn diamond((x, y): Point, tip: &str) -> String {
    let points = list(&[(x - 5.0, y), (x, y - 5.0), (x + 5.0, y), (x, y + 5.0)]);
    // A clear fill, unlike none, still catches the pointer.
    let look = r#"fill-opacity="0" stroke="currentColor" stroke-width="1.5""#;
    with_tip("polygon", &format!(r#"points="{points}" {look}"#), tip)
}

/// A style, unlike the attribute `fill`, may name a CSS variable.
fn filled(attributes: &str, colour: &str) -> String {
    format!(r#"{attributes} style="fill:{}""#, attribute(colour))
}

fn with_tip(tag: &str, attributes: &str, tip: &str) -> String {
    let tip = encode_text(tip);
    format!("<{tag} {attributes}><title>{tip}</title></{tag}>\n")
}

fn list(points: &[Point]) -> String {
    Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ")
}
