//! An axis: where a value lies along it, and its ticks.

use std::ops::RangeInclusive;

const MOST_STEPS: f64 = 8.0;
/// Keeps a value that is round but for its last bits from widening the range by a step.
const SLACK: f64 = 1e-9;
/// The factor that is left free at each end of a logarithmic axis.
const MARGIN: f64 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    Linear,
    Logarithmic,
    Categories,
}

/// A title and a range with labelled ticks. Values that the scale cannot show are left out.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) title: String,
    /// Each tick's value and label.
    pub(super) ticks: Vec<(f64, String)>,
    pub(super) ends: [f64; 2],
    scale: Scale,
}

impl Axis {
    /// Covers `values`, from one round tick to another.
    pub fn linear(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::stepped(title, values, 0.001)
    }

    /// As [`linear`](Self::linear), with ticks at whole numbers only.
    pub fn whole(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::stepped(title, values, 1.0)
    }

    /// Covers the positive `values`.
    pub fn logarithmic(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values.into_iter().filter(|&value| value > 0.0));
        let ends = [low / MARGIN, (high.max(2.0 * low) * MARGIN).min(f64::MAX)];
        Self {
            title: title.to_owned(),
            ticks: logarithmic_ticks(ends[0]..=ends[1]),
            ends,
            scale: Scale::Logarithmic,
        }
    }

    /// The rows of a chart from the top down, at the values 0, 1, 2 and so on.
    pub fn categories<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let tick = |(index, name): (usize, &str)| (index as f64, name.to_owned());
        let ticks = Vec::from_iter(names.into_iter().enumerate().map(tick));
        Self {
            title: String::new(),
            ends: [ticks.len().max(1) as f64 - 0.5, -0.5],
            ticks,
            scale: Scale::Categories,
        }
    }

    fn stepped(title: &str, values: impl IntoIterator<Item = f64>, least_step: f64) -> Self {
        let (low, high) = extent(values.into_iter());
        let rough = (high / MOST_STEPS - low / MOST_STEPS).max(least_step);
        let power = 10_f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|r| r * power >= rough);
        let step = round.unwrap_or(10.0) * power;
        let first = (low / step + SLACK).floor();
        let steps = ((high / step - SLACK).ceil() - first).max(1.0);
        let decimals = (-step.log10() - SLACK).ceil().max(0.0) as usize;
        let values = (0..=steps as usize).map(|index| (first + index as f64) * step);
        Self {
            title: title.to_owned(),
            ticks: values.map(|at| (at, format!("{at:.decimals$}"))).collect(),
            ends: [first * step, (first + steps) * step],
            scale: Scale::Linear,
        }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> Option<f64> {
        let scaled = |value: f64| match self.scale {
            Scale::Logarithmic => value.log10(),
            Scale::Linear | Scale::Categories => value,
        };
        let [start, end] = self.ends.map(scaled);
        Some((scaled(value) - start) / (end - start)).filter(|share| share.is_finite())
    }

    pub(super) fn has_grid(&self) -> bool {
        self.scale != Scale::Categories
    }
}

/// The least and the greatest of the finite values.
fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    (finite.map(|value| (value, value)))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((1.0, 1.0))
}

/// Powers of ten: some of them in a long range, and their doubles and halves too in a short one.
fn logarithmic_ticks(range: RangeInclusive<f64>) -> Vec<(f64, String)> {
    let [low, high] = [range.start(), range.end()].map(|end| end.log10());
    let digits: &[i32] = if high - low < 2.5 { &[1, 2, 5] } else { &[1] };
    let stride = ((high - low) / MOST_STEPS).ceil().max(1.0) as i32;
    let exponents = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride == 0);
    let tick = |digit: i32, exponent: i32| {
        let value = f64::from(digit) * 10_f64.powi(exponent);
        let decimals = (-exponent).max(0) as usize;
        match exponent {
            -3..=4 => (value, format!("{value:.decimals$}")),
            _ => (value, format!("{digit}e{exponent}")),
        }
    };
    exponents
        .flat_map(|exponent| digits.iter().map(move |&digit| tick(digit, exponent)))
        .filter(|(value, _)| range.contains(value))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        Vec::from_iter(axis.ticks.iter().map(|tick| tick.1.as_str())).join(" ")
    }

    #[test]
    fn a_linear_axis_is_widened_to_round_ticks() {
        let axis = Axis::linear("", [0.9, f64::NAN, -0.8]);
        assert_eq!(labels(&axis), "-1.0 -0.5 0.0 0.5 1.0");
        assert_eq!(axis.share(0.5), Some(0.75));
        assert_eq!(labels(&Axis::whole("", [1.0, 2.0])), "1 2");
        assert_eq!(labels(&Axis::whole("", [])), "1 2");
    }

    #[test]
    fn a_logarithmic_axis_has_few_ticks_and_no_place_for_zero() {
        let axis = Axis::logarithmic("", [0.0, 0.1, 10.0, f64::INFINITY]);
        assert_eq!(labels(&axis), "0.1 0.2 0.5 1 2 5 10");
        approx::assert_abs_diff_eq!(axis.share(1.0).unwrap_or(0.0), 0.5, epsilon = 1e-12);
        assert_eq!(axis.share(0.0), None);
        let long = Axis::logarithmic("", [1.0, 1e10]);
        assert_eq!(labels(&long), "1 100 10000 1e6 1e8 1e10");
    }
}
