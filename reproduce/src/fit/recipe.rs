//! Written settings, completed with the libraries' defaults and checked.

use anyhow::{Context, Result, ensure};
use genboost_boost::Settings;
use genboost_learn::Options;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::study::run::{Learner, SCALINGS, Written};

/// The settings of the XGBoost row: those of the paper's Table 7.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trees {
    pub rounds: usize,
    pub depth: usize,
    pub learning_rate: f64,
}

/// The settings of the AdaBoost row.
#[derive(Serialize)]
pub struct Members {
    /// `rounds` counts the members. The rest describes each member's network.
    #[serde(flatten)]
    pub settings: Settings,
    pub resample_each_epoch: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Recipe {
    Boost(Settings),
    AdaBoost(Members),
    XgBoost(Trees),
    Tuned(Options),
}

impl Recipe {
    pub fn read(learner: Learner, written: &Written, seed: u64) -> Result<Self> {
        let network = |written: &Written| -> Result<Settings> {
            let mut settings: Settings = deserialize(written)?;
            settings.seed = seed;
            settings.check()?;
            Ok(settings)
        };
        Ok(match learner {
            Learner::Boost => Self::Boost(network(written)?),
            Learner::AdaBoost => {
                let mut written = written.clone();
                let each_epoch = written.remove("resample_each_epoch");
                Self::AdaBoost(Members {
                    settings: network(&written)?,
                    resample_each_epoch: each_epoch
                        .map_or(Some(false), |value| value.as_bool())
                        .context("`resample_each_epoch` must be true or false")?,
                })
            }
            Learner::XgBoost => {
                let trees: Trees = deserialize(written)?;
                ensure!(
                    trees.rounds > 0 && trees.depth > 0 && trees.learning_rate > 0.0,
                    "`rounds`, `depth` and `learning_rate` must be above 0"
                );
                Self::XgBoost(trees)
            }
            Learner::Tuned => {
                let mut options: Options = deserialize(written)?;
                options.seed = seed;
                let counts = [
                    options.width,
                    options.rounds,
                    options.epochs,
                    options.batch_size,
                ];
                ensure!(
                    !counts.contains(&Some(0)),
                    "`width`, `rounds`, `epochs` and `batch_size` must be above 0"
                );
                Self::Tuned(options)
            }
        })
    }
}

/// Goes through TOML, whose errors name the key at fault where JSON's do not.
fn deserialize<T: DeserializeOwned>(written: &Written) -> Result<T> {
    let mut table = toml::Table::try_from(written)?;
    // These are about the rows, and no learner's own.
    table.retain(|key, _| SCALINGS.iter().all(|(name, _)| key != *name));
    Ok(table.try_into()?)
}
