//! The page's sections and tables, as HTML.

use html_escape::encode_text;

/// `about` and `body` are HTML.
pub fn section(title: &str, about: &str, body: &str) -> String {
    format!("<section><h2>{title}</h2><p>{about}</p>{body}</section>\n")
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

pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let cell = |text: &String| format!("<td>{}</td>", encode_text(text));
    let rows: String = rows
        .map(|cells| row(&cells[0], &String::from_iter(cells[1..].iter().map(cell))))
        .collect();
    let header = header_row(header.iter().copied());
    format!(r#"<div class="scroll"><table>{header}<tbody>{rows}</tbody></table></div>"#)
}

/// What differs between the pages for classes and for numbers. All but the warnings is HTML.
pub struct Parts<'a> {
    pub rows: usize,
    pub answers: String,
    pub warnings: &'a [String],
    pub headline: String,
    pub plots: String,
    pub last_panel: String,
    pub below: String,
}
