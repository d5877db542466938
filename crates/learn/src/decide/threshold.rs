//! The class of interest, and the probability from which a row is taken to be of it.

use genboost_boost::best_class;
use genboost_boost::error::require;
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::assess::{OperatingPoint, Ranked};
use crate::error::Result;
use crate::words::{percent, short_percent};

/// A precision is believed only of this many flagged rows, or as many as the class has.
const LEAST_FLAGGED: f64 = 10.0;
/// Of two classes named so, the second is of interest whatever its size.
const NO_AND_YES: [[&str; 2]; 6] = [
    ["0", "1"],
    ["-1", "1"],
    ["false", "true"],
    ["no", "yes"],
    ["n", "y"],
    ["negative", "positive"],
];

/// How to set a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ThresholdRule {
    /// At this probability.
    Given(f64),
    /// For the most recall at which this share of the flagged rows are of the class.
    Precision(f64),
    /// As high as still flags this share of the class's rows.
    Recall(f64),
    /// For the least total cost. Only the ratio matters.
    Costs {
        /// Of flagging a row that is not of the class.
        false_alarm: f64,
        /// Of not flagging one that is.
        miss: f64,
    },
}

/// A row is of one class if it has at least some probability of it, and else of the likeliest other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Threshold {
    /// That class, counted from 0.
    pub class: usize,
    /// That probability.
    pub value: f32,
    /// How it was set.
    pub rule: ThresholdRule,
    /// What it did on held-out rows. Where these chose it, it does a little worse on new ones.
    pub reached: Option<OperatingPoint>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decision {
    pub(crate) positive: Option<usize>,
    pub(crate) threshold: Option<Threshold>,
}

/// Of two classes, the one that says yes, or else the one of the smaller size.
pub(crate) fn usual_positive(names: &[String], sizes: &[f32]) -> Option<usize> {
    let [first, second] = names else {
        return None;
    };
    let plain = |name: &str| {
        name.parse()
            .map_or_else(|_| name.to_lowercase(), |value: f64| value.to_string())
    };
    let (first, second) = (plain(first), plain(second));
    let says_yes = [(1, [&*first, &second]), (0, [&second, &first])]
        .into_iter()
        .find(|(_, pair)| NO_AND_YES.contains(pair));
    Some(says_yes.map_or(usize::from(sizes[1] <= sizes[0]), |(class, _)| class))
}

impl ThresholdRule {
    /// Fails unless its numbers are in range.
    pub fn check(self) -> Result<()> {
        let share = |name, value: f64| {
            require(
                value > 0.0 && value <= 1.0,
                name,
                value,
                "above 0 and at most 1",
            )
        };
        let cost = |value: f64| {
            require(
                value > 0.0 && value.is_finite(),
                "a cost",
                value,
                "a positive number",
            )
        };
        Ok(match self {
            Self::Given(value) => require(
                (0.0..=1.0).contains(&value),
                "the threshold",
                value,
                "from 0 to 1",
            ),
            Self::Precision(value) => share("the precision", value),
            Self::Recall(value) => share("the recall", value),
            Self::Costs { false_alarm, miss } => cost(false_alarm).and(cost(miss)),
        }?)
    }

    /// Whether rows must choose the threshold.
    pub fn needs_rows(self) -> bool {
        !matches!(self, Self::Given(_))
    }

    /// If a precision is out of reach, this comes as near as it can.
    fn point(self, ranked: &Ranked) -> Option<OperatingPoint> {
        let ((own, others), mut points) = (ranked.sizes(), ranked.points());
        let chosen = match self {
            Self::Given(value) => return Some(ranked.at(value as f32)),
            Self::Recall(wanted) => points.find(|point| point.recall >= wanted),
            Self::Precision(wanted) => {
                let least = LEAST_FLAGGED.min(own) / (own + others);
                let merit = |point: &OperatingPoint| {
                    let precision = point.precision.unwrap_or(0.0);
                    [precision.min(wanted), point.recall, precision]
                };
                let better = |best, next| {
                    if merit(&next) > merit(&best) {
                        next
                    } else {
                        best
                    }
                };
                points.filter(|point| point.flagged >= least).reduce(better)
            }
            Self::Costs { false_alarm, miss } => {
                // This would be the best threshold for true probabilities, so it settles ties.
                let ideal = 1.0 / (1.0 + miss / false_alarm);
                let burden = |point: &OperatingPoint| {
                    let alarms = (point.false_alarm_rate * others).round();
                    let misses = ((1.0 - point.recall) * own).round();
                    let cost = (ideal * alarms + (1.0 - ideal) * misses) as f32;
                    (cost, (f64::from(point.threshold) - ideal).abs())
                };
                points.reduce(|best, next| {
                    if burden(&next) < burden(&best) {
                        next
                    } else {
                        best
                    }
                })
            }
        };
        chosen.map(|point| ranked.tidied(point))
    }
}

impl Threshold {
    /// Without `ranked` rows, a rule that needs them gives one half.
    pub(crate) fn new(class: usize, rule: ThresholdRule, ranked: Option<&Ranked>) -> Self {
        let reached = ranked.and_then(|ranked| rule.point(ranked));
        Self {
            class,
            value: match rule {
                ThresholdRule::Given(value) => value as f32,
                _ => reached.map_or(0.5, |point| point.threshold),
            },
            rule,
            reached,
        }
    }

    /// A warning if it does not do what its rule asked for.
    pub(crate) fn doubt(&self, names: &[String]) -> Option<String> {
        let class = &names[self.class];
        match (
            self.rule,
            self.reached.map(|point| point.precision.unwrap_or(0.0)),
        ) {
            (rule, None) if rule.needs_rows() => Some(format!(
                "no threshold could be chosen, for want of held-out rows both of {class:?} and of other classes"
            )),
            (ThresholdRule::Precision(wanted), Some(best)) if best < wanted => Some(format!(
                "no threshold reaches a precision of {} for {class:?} on the held-out rows; the best is {}",
                short_percent(wanted),
                percent(best)
            )),
            _ => None,
        }
    }

    /// What it does and how it was set, as a sentence or two. `names` are those of the classes.
    pub fn describe(&self, names: &[String]) -> String {
        let purpose = match self.rule {
            ThresholdRule::Given(_) => String::new(),
            _ if self.reached.is_none() => ", as none could be chosen".to_owned(),
            ThresholdRule::Precision(wanted)
                if self.reached.and_then(|point| point.precision) < Some(wanted) =>
            {
                format!(
                    ", which comes nearest to a precision of {}",
                    short_percent(wanted)
                )
            }
            ThresholdRule::Precision(wanted) => {
                format!(", chosen for a precision of {}", short_percent(wanted))
            }
            ThresholdRule::Recall(wanted) => {
                format!(", chosen for a recall of {}", short_percent(wanted))
            }
            ThresholdRule::Costs { false_alarm, miss } => {
                format!(
                    ", chosen for costs of {false_alarm} for a false alarm and {miss} for a miss"
                )
            }
        };
        let class = names.get(self.class).map_or("", String::as_str);
        let mut text = format!(
            "It answers {class:?} from a probability of {}{purpose}.",
            self.value
        );
        if let Some(point) = self.reached {
            let rows = if self.rule.needs_rows() {
                "the rows that chose it"
            } else {
                "held-out rows"
            };
            let precision = point
                .precision
                .map(|share| format!(" and precision {}", percent(share)));
            text += &format!(
                " On {rows}, it flags {}, with recall {}{}.",
                percent(point.flagged),
                percent(point.recall),
                precision.unwrap_or_default()
            );
        }
        text
    }
}

impl Decision {
    pub(crate) fn class(&self, probabilities: ArrayView1<f32>) -> usize {
        match self.threshold {
            None => best_class(probabilities),
            Some(Threshold { class, value, .. }) if probabilities[class] >= value => class,
            Some(Threshold { class, .. }) => {
                let others = probabilities
                    .indexed_iter()
                    .filter(|other| other.0 != class);
                let place = best_class(others.map(|other| other.1));
                place + usize::from(place >= class)
            }
        }
    }

    /// The probability of `class` that decides for it, if one alone does among so many `classes`.
    pub(crate) fn threshold_of(&self, class: usize, classes: usize) -> Option<f32> {
        match self.threshold {
            Some(threshold) => (threshold.class == class).then_some(threshold.value),
            None => (classes == 2).then_some(0.5),
        }
    }

    pub(crate) fn fits(&self, classes: usize) -> bool {
        let mut named =
            (self.positive.into_iter()).chain(self.threshold.map(|threshold| threshold.class));
        named.all(|class| class < classes)
    }
}
