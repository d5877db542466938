//! A fit that began in format 1. The paper's recipe goes on from where it was. The tuned recipe
//! has other folds now, which its members have seen, so it opens as the model so far.

use genboost_boost::Error::Resume;
use genboost_learn::{self as learn, Archive, Estimator, Features, Options, Recipe};
use serde_json::{Value, json};

use super::classifier::of_images;
use super::encoder::{Encoder, parse};
use super::past::{Origin, Past};
use super::so_far::{Key, Member, SoFar};
use super::{folds, refit};
use crate::data::Data;
use crate::error::Result;
use crate::model::Model;
use crate::reading::{Labelled, Reading};
use crate::table::{Roles, Warning};

#[derive(Clone, Debug)]
pub(crate) struct Unfinished {
    pub options: Options,
    pub past: Past,
    archive: Archive,
    members: Vec<Member>,
    /// If it had ended.
    model: Option<Model>,
}

impl Unfinished {
    pub fn is_in(archive: &Archive) -> bool {
        archive.format() < Archive::FORMAT || Past::is_in(archive)
    }

    /// From a checkpoint of format 1, or a later one of the same fit.
    pub fn restore(archive: Archive, name: &str) -> Result<Self> {
        let layout: Value = archive.get(name)?;
        let mut members: Vec<(Key, Value)> = parse(&layout["members"])?;
        let (options, past) = match Past::restore(&archive)? {
            Some(past) => (parse(&layout["options"])?, past),
            None => {
                for (index, (_, kind)) in members.iter_mut().enumerate() {
                    *kind = json!({ "kind": kind, "entry": format!("{name}.member{index}") });
                }
                // Only the command added the options, with their rounds.
                let (origin, is_bare): (Origin, _) =
                    (parse(&layout["origin"])?, !archive.contains("options"));
                let options = if is_bare {
                    origin.options.clone()
                } else {
                    archive.get("options")?
                };
                (
                    options,
                    Past {
                        origin,
                        is_bare,
                        holds_rare_levels: true,
                    },
                )
            }
        };
        let members = members
            .into_iter()
            .map(|(key, stored)| Member { key, stored })
            .collect();
        Ok(Self {
            options,
            past,
            archive,
            members,
            model: None,
        })
    }

    /// `None` for a model that did not begin in format 1.
    pub fn of(model: &Model) -> Result<Option<Self>> {
        let (mut archive, name) = (Archive::default(), "checkpoint");
        let Some(past) = model.past.clone() else {
            return Ok(None);
        };
        model.fitted.checkpoint().store(&mut archive, name)?;
        Past::store(
            Some(&Past {
                holds_rare_levels: true,
                ..past
            }),
            &mut archive,
        )?;
        Ok(Some(Self {
            model: Some(model.clone()),
            ..Self::restore(archive, name)?
        }))
    }

    /// How the fit read its rows, in place of `today`'s reading and its `warnings`.
    pub fn reading(
        &self,
        today: Reading,
        data: &Data,
        roles: Option<&Roles>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Reading> {
        let warnings = std::mem::take(warnings);
        Ok(match (today, data, roles) {
            (Reading::Images(pictures), ..) => of_images(pictures.shape, pictures.classes).1,
            (Reading::Table(schema), Data::Table(table), Some(roles)) => {
                let all = Roles::numeric(
                    roles.clone(),
                    table.names().iter().filter(|name| {
                        *name != schema.target() && Some(&***name) != schema.weight()
                    }),
                );
                Reading::Table(refit::schema(
                    &schema,
                    &warnings,
                    table,
                    if self.past.is_bare { &all } else { roles },
                )?)
            }
            (today, ..) => today,
        })
    }

    /// Checks that the fit has the same rows and options. Then it either sets `estimator` and the
    /// rows up to go on, or returns the model so far, with a warning.
    pub fn resume(
        &self,
        reading: &Reading,
        estimator: &mut Estimator,
        rows: &mut Labelled,
        given: &mut Option<Labelled>,
    ) -> Result<Option<(Model, String)>> {
        let (options, is_tuned) = (&estimator.options, self.options.recipe == Recipe::Tuned);
        if !options.continue_from(&self.options) {
            return Err(Resume("other options").into());
        }
        let mut validation = match estimator.validation {
            learn::Validation::Share(share) => share.to_string(),
            _ => "auto".to_owned(),
        };
        let holds_out = !is_tuned && given.is_none();
        let encoder = match (reading, &rows.features) {
            (Reading::Images(pictures), _) => of_images(pictures.shape, Vec::new()).0,
            (_, Features::Table(table)) if self.past.is_bare => {
                Encoder::identity(table.iter().map(|(name, _)| name.to_owned()))
            }
            _ => {
                if holds_out {
                    *given = rows.hold_out(folds::before_encoding(
                        rows,
                        &estimator.validation,
                        options,
                    ))?;
                }
                Encoder::fit(rows, reading.classes().len(), is_tuned)?
            }
        };
        if let Some(given) = given {
            validation = encoder.digest(given)?;
        }
        if encoder.digest(rows)? != self.past.origin.rows {
            return Err(Resume("other rows").into());
        }
        if validation != self.past.origin.validation {
            return Err(Resume("another validation").into());
        }
        if is_tuned {
            let so_far = SoFar {
                reading,
                encoder: &encoder,
                rows,
                given: given.as_ref(),
                estimator,
            };
            let (mut model, outcome) = match &self.model {
                Some(model) => (model.clone(), "the model stays as it was"),
                None => {
                    let mut model =
                        so_far.model(self.archive.clone(), &self.members, &self.past)?;
                    model.forget_rare_levels(Some(&rows.features))?;
                    (model, "this is the model so far")
                }
            };
            model.format = Model::FORMAT;
            let warning = format!(
                "the tuned recipe of format 1 cannot be trained further, so {outcome}; a fit without --resume starts afresh"
            );
            return Ok(Some((model, warning)));
        }
        if holds_out && (self.past.is_bare || encoder.image.is_some()) {
            *given = rows
                .hold_out(folds::after_encoding(rows, &estimator.validation, options).concat())?;
        }

        let scalers = match encoder.image {
            Some(_) => json!({}),
            None => json!({ "quartiles": encoder.scaler()? }),
        };
        let members = (self.members.iter()).map(|Member { key, stored }| json!([{ "family": key.family, "number": key.number }, stored]));
        let layout = json!({
            "options": self.options, "task": { "classes": reading.classes().len() }, "origin": "checked",
            "encoder": encoder.converted(), "scalers": scalers, "members": Vec::from_iter(members),
        });
        let mut archive = self.archive.clone();
        archive.put("converted", &layout)?;
        estimator.resume = Some(learn::Checkpoint::restore(&archive, "converted")?);
        estimator.validation = learn::Validation::Share(0.0);
        Ok(None)
    }
}

impl Model {
    /// Whether [`Fit::resume`](crate::Fit::resume) can train it further. One of format 1's `tuned` recipe cannot be.
    pub fn is_resumable(&self) -> bool {
        (self.past.as_ref()).is_none_or(|past| past.origin.options.recipe != Recipe::Tuned)
    }
}
