//! The page's chapters, panels and tables, as HTML.

use html_escape::encode_text;

/// A plot's size, at which its labels can still be read on a phone.
pub const SIZE: (f64, f64) = (330.0, 210.0);
/// The style sheet's colours.
pub const FIRST: &str = "var(--first)";
pub const SECOND: &str = "var(--second)";
pub const FAINT: &str = "var(--faint)";

pub fn paragraph(text: &str) -> String {
    match text.is_empty() {
        true => String::new(),
        false => format!("<p>{}</p>", encode_text(text)),
    }
}

/// A heading over some `panels`, which are HTML. Without any it is left out.
pub fn chapter(title: &str, about: &str, panels: &str) -> String {
    let (title, about) = (encode_text(title), paragraph(about));
    match panels.is_empty() {
        true => String::new(),
        false => format!("<h2>{title}</h2>{about}<div class=\"panels\">{panels}</div>\n"),
    }
}

/// `about` and `body` are HTML.
pub fn panel(title: &str, about: &str, body: &str) -> String {
    let title = encode_text(title);
    format!("<section><h3>{title}</h3><p>{about}</p>{body}</section>\n")
}

pub fn header_row<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let cell = |name| format!(r#"<th scope="col">{}</th>"#, encode_text(name));
    let cells: String = names.into_iter().map(cell).collect();
    format!("<thead><tr>{cells}</tr></thead>")
}

/// `name` is the user's text, and `cells` are HTML.
pub fn row(name: &str, cells: &str) -> String {
    format!(
        "<tr><th scope=\"row\">{}</th>{cells}</tr>\n",
        encode_text(name)
    )
}

fn cells(texts: &[String]) -> String {
    (texts
        .iter()
        .map(|text| format!("<td>{}</td>", encode_text(text))))
    .collect()
}

pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|own| row(&own[0], &cells(&own[1..]))).collect();
    let header = header_row(header.iter().copied());
    format!(r#"<div class="scroll"><table>{header}<tbody>{rows}</tbody></table></div>"#)
}

/// A table whose rows each end in a bar, with a length from 0 to 1.
pub fn bar_table(header: &[&str], rows: impl Iterator<Item = (Vec<String>, f64)>) -> String {
    let with_bar = |(own, length): (Vec<String>, f64)| {
        let width = if length > 0.0 {
            100.0 * length.min(1.0)
        } else {
            0.0
        };
        let bar = format!(r#"<td><span style="width:{width:.1}%"></span></td>"#);
        row(&own[0], &(cells(&own[1..]) + &bar))
    };
    let (header, rows) = (
        header_row(header.iter().copied().chain([""])),
        String::from_iter(rows.map(with_bar)),
    );
    format!(
        r#"<div class="scroll"><table class="bars">{header}<tbody>{rows}</tbody></table></div>"#
    )
}
