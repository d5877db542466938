//! A finished model of format 1.

use genboost_boost::Model as Network;
use genboost_data::{ImageShape, Rendering};
use genboost_learn::{self as learn, Archive, Scaler};
use serde::Deserialize;
use serde_json::{Value, json};

use super::encoder::{Encoder, SecondScale, damaged, field, parse};
use super::past::{Origin, Past};
use crate::data::Data;
use crate::error::Result;
use crate::model::Model;
use crate::reading::{Pictures, Reading};
use crate::table::MAX_COLUMNS;

const CLASSIFIER: &str = "classifier";
const ENCODING: &str = "encoding";

#[derive(Deserialize)]
struct Classifier {
    header: Value,
    parts: Vec<StoredPart>,
}

#[derive(Deserialize)]
struct StoredPart {
    summary: Value,
    kind: String,
    numbers: Vec<usize>,
    rounds: usize,
    weight: f32,
    encoding: Option<SecondScales>,
}

#[derive(Deserialize)]
struct SecondScales {
    columns: Vec<SecondScale>,
}

/// One family of a model.
pub(super) struct Part {
    /// With its `family`, `rounds`, `weight`, `share` and `validation`.
    pub header: Value,
    pub scaler: Scaler,
    /// Each one's number, and its `kind` and `entry`.
    pub members: Vec<(usize, Value)>,
}

pub(crate) fn model(mut archive: Archive) -> Result<Model> {
    if !archive.contains(CLASSIFIER) {
        return Err(learn::Error::NotAModel.into());
    }
    let Classifier {
        mut header,
        parts: stored,
    } = archive.get(CLASSIFIER)?;
    let (origin, is_bare): (Origin, _) = (parse(&header["origin"])?, !archive.contains(ENCODING));
    let (encoder, reading) = match is_bare {
        true => of_array(&archive, &origin)?,
        false => of_encoding(archive.get(ENCODING)?)?,
    };
    let mut parts = Vec::new();
    for (
        family,
        StoredPart {
            summary,
            kind,
            numbers,
            rounds,
            weight,
            encoding,
        },
    ) in stored.into_iter().enumerate()
    {
        let scaler = match encoding {
            Some(SecondScales { columns }) => {
                let inputs = (0..)
                    .zip(&columns)
                    .flat_map(|(feature, scale)| scale.inputs(feature));
                encoder.scaler_before(&Vec::from_iter(inputs))?
            }
            None => encoder.scaler()?,
        };
        let member = |index: usize| json!({ "kind": kind, "entry": format!("{CLASSIFIER}.family{family}.member{index}") });
        parts.push(Part {
            header: json!({
                "family": summary["name"], "share": summary["share"], "validation": summary["validation"],
                "rounds": rounds, "weight": weight,
            }),
            scaler,
            members: numbers.into_iter().zip((0..).map(member)).collect(),
        });
    }
    header["constant_scores"] = header["log_frequencies"].take();
    let (format, hashes) = (
        archive.format(),
        (!is_bare)
            .then(|| archive.integers("fingerprints"))
            .transpose()?,
    );
    let fitted = assemble(&mut archive, header, &encoder, reading.classes(), parts)?;
    Ok(Model {
        reading,
        annotation: None,
        fitted: hashes
            .into_iter()
            .fold(fitted, learn::Model::with_training_rows),
        past: Some(Past {
            origin,
            is_bare,
            holds_rare_levels: encoder.has_levels(),
        }),
        format,
    })
}

/// Today's model of `parts`, whose members lie in `archive`.
pub(super) fn assemble(
    archive: &mut Archive,
    mut header: Value,
    encoder: &Encoder,
    classes: &[String],
    parts: Vec<Part>,
) -> Result<learn::Model> {
    header["origin"] = json!("unknown");
    header["loss"] = json!({ "cross-entropy": classes.len() });
    header["names"] = json!(classes);
    let (mut scalers, mut converted) = (json!({}), Vec::new());
    for Part {
        header: mut part,
        scaler,
        members,
    } in parts
    {
        if encoder.image.is_none() {
            let form = match part["family"].as_str() {
                _ if header["options"]["recipe"] == "paper" => "quartiles",
                Some("network") => "robust",
                Some("small network") => "ramps",
                _ => "unclipped",
            };
            (part["form"], scalers[form]) = (json!(form), json!(scaler));
        }
        converted.push((part, members));
    }
    let layout = json!({
        "header": header, "encoder": encoder.converted(), "scalers": scalers,
        "statistics": encoder.statistics(), "parts": converted, "rows": "",
    });
    archive.put(learn::Model::ENTRY, &layout)?;
    Ok(learn::Model::restore(archive, "model")?)
}

fn of_encoding(encoding: Value) -> Result<(Encoder, Reading)> {
    if let Some(table) = encoding.get("table") {
        let (encoder, schema) = Encoder::read(table.clone())?;
        return Ok((encoder, Reading::Table(parse(&schema)?)));
    }
    let images = &encoding["images"];
    Ok(of_images(
        parse(&images["shape"])?,
        parse(&images["classes"])?,
    ))
}

/// Format 1 laid every picture over white, and took all 16 bits as used.
pub(super) fn of_images(shape: ImageShape, classes: Vec<String>) -> (Encoder, Reading) {
    let mut rendering = Rendering::default();
    rendering.dark_backdrop = false;
    let pictures = Pictures {
        shape,
        rendering,
        classes,
    };
    let encoder = Encoder {
        image: Some(pictures.shape.into()),
        ..Encoder::default()
    };
    (encoder, Reading::Images(pictures))
}

/// A classifier that was saved by itself reads what [`Data::from_labelled_array`] gives.
fn of_array(archive: &Archive, origin: &Origin) -> Result<(Encoder, Reading)> {
    if origin.columns.max(origin.classes) > 100 * MAX_COLUMNS {
        return Err(damaged("it has too many columns or classes"));
    }
    let classes = Vec::from_iter((0..origin.classes).map(|class| class.to_string()));
    let network = Network::restore(archive, &format!("{CLASSIFIER}.family0.member0"));
    if let Some(maps) = network
        .ok()
        .map(|network| network.input_shape())
        .filter(|maps| maps.pixels() > 1)
    {
        return Ok(of_images(parse(&json!(maps))?, classes));
    }
    let names = || (1..=origin.columns).map(|number| format!("column_{number}"));
    let fields = (0..origin.columns).map(|column| field(column, &json!({}), Some(0), false));
    let schema = json!({
        "names": Vec::from_iter(names().chain([Data::LABEL.to_owned()])), "naming": "position", "missing": [],
        "target": origin.columns, "classes": classes, "word_labels": false, "fields": Vec::from_iter(fields),
    });
    Ok((Encoder::identity(names()), Reading::Table(parse(&schema)?)))
}
