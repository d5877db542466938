//! What a fit made of the rows, in words.

use genboost_learn::{Encoder, Kind};

use crate::reading::Reading;

/// What the model will read, in words.
pub(super) fn describe(reading: &Reading, encoder: &Encoder) -> String {
    let classes = reading.classes().len();
    let schema = match reading {
        Reading::Table(schema) => schema,
        Reading::Images(pictures) => {
            let (width, height) = (pictures.shape.width, pictures.shape.height);
            let colour = if pictures.shape.channels == 1 {
                "grey"
            } else {
                "colour"
            };
            return format!(
                "{classes} classes. Images are brought to {width} × {height} pixels, in {colour}"
            );
        }
    };
    let sources = encoder.sources();
    let of = |kind: Kind| {
        (
            sources.iter().filter(|source| source.kind == kind).count(),
            kind.to_string(),
        )
    };
    let left_out = (
        schema.other_columns() - sources.len(),
        "left out".to_owned(),
    );
    let counts = [
        of(Kind::Number),
        of(Kind::Category),
        of(Kind::Date),
        of(Kind::Text),
        of(Kind::Sparse),
        left_out,
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let features = Vec::from_iter(counts.map(|(count, kind)| format!("{count} {kind}"))).join(", ");
    let holds = match classes {
        0 => "a number".to_owned(),
        _ => format!("with {classes} classes"),
    };
    format!(
        "Target {:?}, {holds}. Features: {features}",
        schema.target()
    )
}

/// Says which task was chosen, where the other one is open too.
pub(super) fn task_chosen(reading: &Reading) -> Option<&'static str> {
    let are_numerals =
        |classes: &[String]| classes.iter().all(|class| class.parse::<f64>().is_ok());
    match (reading, reading.classes()) {
        (Reading::Table(_), []) => Some(
            "The task is regression; --task classify would take the target's values as classes",
        ),
        (Reading::Table(_), classes @ [_, _, _, ..]) if are_numerals(classes) => Some(
            "The task is classification; --task regress would take the target's values as numbers",
        ),
        _ => None,
    }
}
