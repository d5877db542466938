//! `genboost bound`. Flags are named after the fields of genboost-theory, whose errors name them.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use genboost_theory::{
    BoostingBound, Bound, EnsembleBound, HoldOut, LossConstants, MarginBound, Printed, Round,
    SampleSize, Schedule, Term,
};
use serde::{Deserialize, Serialize};

use super::output;

const MOST_ROUNDS: u32 = 1_000_000;

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    question: Question,
    /// The greatest chance that a bound is false
    #[arg(long, global = true, default_value_t = 0.05, display_order = 100)]
    delta: f64,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    /// Clopper and Pearson's bound, from the errors on held-out rows
    HoldOut {
        /// k, the rows that were misclassified
        #[arg(long)]
        errors: u64,
        /// n, the held-out rows
        #[arg(long)]
        samples: u64,
    },
    /// Theorems 1 and 2 of Kuznetsov, Mohri and Syed: margin bounds for one class of functions
    Margin(Margin),
    /// Their Theorem 3: the margin bound for an ensemble drawn from several families
    Ensemble {
        #[command(flatten)]
        #[serde(flatten)]
        margin: Margin,
        /// p, the families that training was allowed, used or not
        #[arg(long)]
        families: u64,
    },
    /// The samples that Theorems 1 and 2 need, to come within a gap of the margin loss
    Samples {
        /// The most that the bound may add to the margin loss
        #[arg(long)]
        gap: f64,
        /// c, the number of classes
        #[arg(long)]
        classes: u64,
        /// ρ, the margin
        #[arg(long)]
        margin: f64,
        /// The Rademacher complexity, times the square root of the samples
        #[arg(long, default_value_t = 1.0)]
        complexity_scale: f64,
    },
    /// Theorem 4.1 of Generalized Boosting: the excess cross-entropy after some rounds
    Boosting(Boosting),
}

#[derive(Args, Deserialize)]
struct Margin {
    /// The share of the sample whose margin is at most --margin
    #[arg(long)]
    loss: f64,
    /// c, the number of classes
    #[arg(long)]
    classes: u64,
    /// ρ, the margin, fixed before the sample was drawn
    #[arg(long)]
    margin: f64,
    /// The expected Rademacher complexity; for an ensemble, its weighted mean over the members
    #[arg(long)]
    complexity: f64,
    /// m, the size of the sample
    #[arg(long)]
    samples: u64,
}

#[derive(Args, Deserialize)]
struct Boosting {
    /// T, the number of rounds
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=MOST_ROUNDS.into()))]
    rounds: u32,
    /// n, the rows in each round's own batch
    #[arg(long)]
    batch: u64,
    /// K, the number of classes
    #[arg(long, value_parser = clap::value_parser!(u64).range(2..))]
    classes: u64,
    /// β, the weak learners' edge
    #[arg(long)]
    edge: f64,
    /// ε, the slack in the weak learning condition
    #[arg(long)]
    slack: f64,
    /// The first step; round t takes scale · t^(-decay)
    #[arg(long)]
    scale: f64,
    /// s, the steps' decay
    #[arg(long)]
    decay: f64,
    /// σ, the largest singular value that a head may have
    #[arg(long)]
    head_norm: f64,
    /// B, the largest norm of a block's output
    #[arg(long)]
    block_norm: f64,
    /// The largest norm of the starting features
    #[arg(long, default_value_t = 0.0)]
    initial_norm: f64,
    /// Q, the radius of the models compared with
    #[arg(long)]
    comparator_radius: f64,
    /// The Rademacher complexity of a head applied to a block
    #[arg(long)]
    score_complexity: f64,
    /// That of the blocks alone. It adds the forms that go through the paper's lemmas
    #[arg(long)]
    block_complexity: Option<f64>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Figures {
    Bounds(Answer),
    Samples { linear: f64, quadratic: f64 },
}

#[derive(Serialize)]
struct Answer {
    bounds: Vec<Bound>,
    /// Formulas as a paper prints them, where its proof gives something else.
    unproven: Vec<Printed>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (figures, text) = answer(&arguments.question, arguments.delta)?;
    output::result(arguments.json, &figures, || text)
}

/// What `genboost bound` gives, as JSON and as text, for `{"SUBCOMMAND": {"FLAG": VALUE}}`.
pub fn answer_json(question: &str, delta: f64) -> Result<(String, String)> {
    // By way of a `Value`, so that an error names no line and column of JSON that nobody typed.
    let question = serde_json::from_value(serde_json::from_str(question)?)?;
    let (figures, text) = answer(&question, delta)?;
    Ok((serde_json::to_string(&figures)?, text))
}

fn answer(question: &Question, delta: f64) -> Result<(Figures, String)> {
    let (bounds, unproven) = match *question {
        Question::HoldOut { errors, samples } => {
            let inputs = HoldOut {
                errors,
                samples,
                delta,
            };
            (vec![inputs.bound()?], None)
        }
        Question::Margin(ref margin) => {
            let inputs = margin.alone(delta);
            (vec![inputs.linear()?, inputs.quadratic()?], None)
        }
        Question::Ensemble {
            ref margin,
            families,
        } => {
            let inputs = margin.ensemble(families, delta);
            // Theorem 3 itself needs two families, and its printed form is not always defined.
            let mut bounds = Vec::from_iter((families > 1).then(|| inputs.bound()).transpose()?);
            bounds.push(inputs.direct()?);
            (bounds, inputs.printed().ok())
        }
        Question::Boosting(ref boosting) => {
            let inputs = boosting.inputs(delta)?;
            match boosting.block_complexity {
                None => (vec![inputs.bound()?], None),
                Some(_) => (
                    vec![inputs.bound()?, inputs.through_lemmas()?],
                    inputs.printed().ok(),
                ),
            }
        }
        Question::Samples {
            gap,
            classes,
            margin,
            complexity_scale,
        } => {
            let inputs = SampleSize {
                gap,
                classes,
                margin,
                complexity_scale,
                delta,
            };
            let (linear, quadratic) = (inputs.linear()?, inputs.quadratic()?);
            let text =
                format!("Theorem 2 needs {linear} samples, and Theorem 1 needs {quadratic}.");
            return Ok((Figures::Samples { linear, quadratic }, text));
        }
    };
    let unproven = Vec::from_iter(unproven);
    let answer = Answer { bounds, unproven };
    let text = answer.text(delta);
    Ok((Figures::Bounds(answer), text))
}

impl Margin {
    fn alone(&self, delta: f64) -> MarginBound {
        MarginBound {
            loss: self.loss,
            classes: self.classes,
            margin: self.margin,
            complexity: self.complexity,
            samples: self.samples,
            delta,
        }
    }

    fn ensemble(&self, families: u64, delta: f64) -> EnsembleBound {
        EnsembleBound {
            loss: self.loss,
            classes: self.classes,
            margin: self.margin,
            complexity: self.complexity,
            families,
            samples: self.samples,
            delta,
        }
    }
}

impl Boosting {
    fn inputs(&self, delta: f64) -> Result<BoostingBound> {
        ensure!(
            self.rounds <= MOST_ROUNDS,
            "rounds must be at most {MOST_ROUNDS}"
        );
        let round = Round {
            slack: self.slack,
            block_complexity: self.block_complexity.unwrap_or(0.0),
            score_complexity: self.score_complexity,
        };
        let (scores, head_norm, initial_norm) = (self.classes, self.head_norm, self.initial_norm);
        Ok(BoostingBound {
            loss: LossConstants::CROSS_ENTROPY,
            scores,
            head_norm,
            block_norm: self.block_norm,
            initial_norm,
            edge: self.edge,
            comparator_radius: self.comparator_radius,
            initial_gap: BoostingBound::cross_entropy_gap(scores, head_norm, initial_norm)?,
            schedule: Schedule {
                scale: self.scale,
                decay: self.decay,
            },
            batch: self.batch,
            delta,
            rounds: vec![round; self.rounds as usize],
        })
    }
}

impl Answer {
    fn text(&self, delta: f64) -> String {
        let mut text = String::new();
        for bound in &self.bounds {
            text += &format!(
                "{}: {:.6}\n{}",
                bound.name(),
                bound.total(),
                terms(bound.terms())
            );
            if bound.is_vacuous() {
                let trivial = bound.trivial();
                text += &format!("  This is vacuous: {trivial:.4} is known without any data.\n");
            }
            if bound.is_derived_here() {
                text += "  This form was derived for genboost, and is not peer reviewed.\n";
            }
            text.push('\n');
        }
        text += &format!("The chance that any one of these bounds is false is at most {delta}.\n");
        for printed in &self.unproven {
            let (name, value) = (printed.name(), printed.unproven_value());
            text += &format!(
                "\nNot a guarantee: {name} gives {value:.6}.\n  {}\n",
                printed.erratum()
            );
        }
        text
    }
}

fn terms(terms: &[Term]) -> String {
    let line = |term: &Term| format!("  {:>12.6}  {}\n", term.value, term.name);
    terms.iter().map(line).collect()
}
