//! The flags for thresholds and guarantees, which several commands share.

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use super::output::warn;
use crate::{Error, Model, Terms, ThresholdRule, learn};

/// A class of interest and a threshold, for one command or to be stored.
#[derive(Args)]
#[command(next_help_heading = "Deciding")]
pub struct Given {
    /// The class of interest [default: of two, the one that says yes, or else the rarer]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    pub positive: Option<String>,
    /// Answer with that class from this probability on
    #[arg(long, value_name = "P", value_parser = probability, group = "rule")]
    threshold: Option<f64>,
}

/// The same, or a rule by which held-out rows choose the threshold.
#[derive(Args)]
#[command(next_help_heading = "Deciding")]
pub struct Chosen {
    #[command(flatten)]
    pub given: Given,
    /// Choose the threshold with the most recall at this precision
    #[arg(long, value_name = "SHARE", value_parser = positive_share, group = "rule")]
    min_precision: Option<f64>,
    /// Choose the highest threshold that has this recall
    #[arg(long, value_name = "SHARE", value_parser = positive_share, group = "rule")]
    min_recall: Option<f64>,
    /// Choose the threshold of least cost, given that of a false alarm and that of a miss
    #[arg(long, value_name = "ALARM,MISS", value_parser = costs, group = "rule")]
    costs: Option<ThresholdRule>,
}

/// The terms of a certificate.
#[derive(Args)]
#[command(next_help_heading = "Guarantees")]
pub struct Promise {
    /// The greatest chance that a guarantee is false [default: 0.05]
    #[arg(long, value_parser = chance)]
    delta: Option<f64>,
    /// For a model of numbers: a row is wrong if it is missed by more than this
    #[arg(long, value_name = "T", value_parser = tolerance, allow_negative_numbers = true)]
    pub tolerance: Option<f64>,
}

impl Given {
    /// For one command.
    pub fn apply(&self, model: &mut Model) -> Result<()> {
        self.set(model)?;
        warn_of_two_classes(model);
        Ok(())
    }

    pub fn set(&self, model: &mut Model) -> Result<()> {
        ensure!(
            !model.classes().is_empty() || (self.positive.is_none() && self.threshold.is_none()),
            "the model predicts a number, and --positive and --threshold are for classes"
        );
        if let Some(class) = &self.positive {
            model.set_positive(class)?;
        }
        if let Some(value) = self.threshold {
            model.set_threshold(value).map_err(with_flags)?;
        }
        Ok(())
    }
}

impl Chosen {
    pub fn rule(&self) -> Option<ThresholdRule> {
        (self.given.threshold.map(ThresholdRule::Given))
            .or(self.min_precision.map(ThresholdRule::Precision))
            .or(self.min_recall.map(ThresholdRule::Recall))
            .or(self.costs)
    }
}

impl Promise {
    pub fn is_given(&self) -> bool {
        self.delta.is_some() || self.tolerance.is_some()
    }

    pub fn terms(&self, assume_independent: bool) -> Terms {
        Terms {
            delta: self.delta.unwrap_or(Terms::default().delta),
            tolerance: self.tolerance,
            assume_independent,
        }
    }

    pub fn check(&self, model: &Model) -> Result<()> {
        let is_apt = self.tolerance.is_none() || model.classes().is_empty();
        ensure!(
            is_apt,
            "the model predicts classes, and --tolerance is for numbers"
        );
        Ok(())
    }
}

pub fn warn_of_two_classes(model: &Model) {
    let (fitted, classes) = (model.fitted(), model.classes());
    let other = (fitted.threshold()).filter(|threshold| Some(threshold.class) != fitted.positive());
    warn(other.map(|threshold| {
        format!(
            "the model's threshold stays with {:?}, which is not the class of interest",
            classes[threshold.class]
        )
    }));
}

/// Adds the flag or the command that would help.
pub fn with_flags(error: impl Into<Error>) -> anyhow::Error {
    use learn::Error::*;
    let error = error.into();
    let remedy = match &error {
        Error::Learn(TrainingRows(_) | ThresholdRows(_)) => {
            "if you know that these were drawn apart, give --assume-independent"
        }
        Error::Learn(TrainingGroups(_)) => {
            "if these are other groups under the same ids, give --assume-independent"
        }
        Error::Learn(NoPositive) => "give --positive",
        Error::Learn(NotCalibrated) => "run `genboost calibrate MODEL FILE`, or fit with --test",
        Error::Learn(NoTolerance) => "run `genboost calibrate` with --tolerance",
        Error::Learn(NotNumbers) => "--tolerance is for numbers",
        Error::Learn(Boost(genboost_boost::Error::NotClasses)) => {
            "--positive and thresholds are for classes"
        }
        _ => return error.into(),
    };
    anyhow!("{error}; {remedy}")
}

/// `0.2` or `20%`.
pub fn fraction(text: &str) -> Result<f64> {
    // Moving the point in the text keeps `99.9%` the same number as `0.999`.
    let decimal = text
        .strip_suffix('%')
        .map(|percent| format!("{percent}e-2"));
    let parsed = decimal.as_deref().unwrap_or(text).parse();
    parsed.ok().context("give a share, such as 0.2 or 20%")
}

pub fn chance(text: &str) -> Result<f64> {
    let chance = fraction(text)?;
    ensure!(
        chance > 0.0 && chance < 1.0,
        "it must be above 0 and below 1"
    );
    Ok(chance)
}

fn probability(text: &str) -> Result<f64> {
    let probability = fraction(text)?;
    ensure!((0.0..=1.0).contains(&probability), "it must be from 0 to 1");
    Ok(probability)
}

fn positive_share(text: &str) -> Result<f64> {
    let share = fraction(text)?;
    ensure!(
        share > 0.0 && share <= 1.0,
        "it must be above 0 and at most 1"
    );
    Ok(share)
}

fn costs(text: &str) -> Result<ThresholdRule> {
    let [Ok(false_alarm), Ok(miss)] =
        Vec::from_iter(text.split([',', ':']).map(|cost| cost.trim().parse()))[..]
    else {
        bail!("give two numbers, such as 1,5");
    };
    let rule = ThresholdRule::Costs { false_alarm, miss };
    rule.check()?;
    Ok(rule)
}

fn tolerance(text: &str) -> Result<f64> {
    let tolerance: f64 = text.parse()?;
    ensure!(
        tolerance.is_finite() && tolerance >= 0.0,
        "it must be zero or a positive number"
    );
    Ok(tolerance)
}
