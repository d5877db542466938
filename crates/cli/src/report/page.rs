//! The page, from the most wanted to the least.

use genboost_learn::Figures;
use genboost_learn::words::count;
use html_escape::encode_text;

use super::html::{chapter, paragraph};
use super::study::Report;
use super::{classes, columns, lead, numbers, ranking, training};

impl Report {
    /// One page that loads nothing. `subtitle` may say which model and rows it is of.
    pub fn html(&self, subtitle: &str) -> String {
        let about = &self.about;
        let title = match &about.target {
            Some(target) => format!("Predicting {target}"),
            None => "Predicting the class of an image".to_owned(),
        };
        let (title, mut body) = (encode_text(&title), lead::lead(self));
        let mut details = training::learning_curves(&about.curve);
        match &self.figures {
            Figures::Classes(figures) => {
                body += &ranking::chapters(figures, about);
                body += &chapter("Each class", "", &classes::panels(figures));
                details += &classes::margins(figures);
            }
            Figures::Numbers(figures) => {
                body += &chapter("How it misses", "", &numbers::panels(figures))
            }
        }
        body += &columns::chapters(self);
        let training = paragraph(&format!(
            "genboost's {} recipe trained it on {}, a round at a time.",
            about.summary.options.recipe,
            count(about.summary.rows, "row"),
        ));
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{}</style>
</head>
<body>
<h1>{title}</h1>
{}
{body}
<details><summary>How the training went</summary>{training}<div class="panels">{details}</div></details>
</body>
</html>
"#,
            include_str!("style.css"),
            paragraph(subtitle),
        )
    }
}
