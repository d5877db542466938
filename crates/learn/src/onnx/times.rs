//! Times, and their places in the year, the week and the day.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::graph::{Graph, Value};
use super::proto::Setting;

const SECONDS_PER_DAY: f64 = 86_400.0;

/// With the rounding of a table's reader: whole days, plus the whole seconds of the last.
pub(super) fn days(graph: &mut Graph, seconds: &str) -> Value {
    let seconds = floored(graph, seconds, 1.0);
    let midnight = floored(graph, &seconds, SECONDS_PER_DAY);
    let since = graph.apply("Sub", &[&seconds, &midnight]);
    let [whole, share] =
        [midnight, since].map(|seconds| graph.by("Div", &seconds, SECONDS_PER_DAY));
    graph.apply("Add", &[&whole, &share])
}

/// Of so many `turns`.
///
/// The sine of noon comes out as 1e-16 and that of midnight as 0, so a cut at 0 parts them.
/// Runtimes round such values as they like, so each wave is taken from its nearest zero.
pub(super) fn sine_and_cosine(graph: &mut Graph, turns: &str) -> [Value; 2] {
    let share = remainder(graph, turns, 1.0);
    let (angle, halves) = (graph.by("Mul", &share, TAU), graph.by("Mul", &share, 2.0));
    // A quarter turn in three parts, the first two of which have exact small multiples.
    let coarse = f64::from(FRAC_PI_2 as f32);
    let quarter_turn = [coarse, FRAC_PI_2 - coarse, FRAC_PI_2.cos()];
    [0.0, 1.0].map(|lead: f64| {
        let ahead = graph.by("Add", &halves, (lead + 1.0) / 2.0);
        let zero = floored(graph, &ahead, 1.0);
        let doubled = graph.by("Mul", &zero, 2.0);
        let quarters = graph.by("Sub", &doubled, lead);
        let rest = quarter_turn.iter().fold(angle.clone(), |rest, &part| {
            let passed = graph.by("Mul", &quarters, part);
            graph.apply("Sub", &[&rest, &passed])
        });
        let (rising, parity) = (graph.apply("Sin", &[&rest]), remainder(graph, &zero, 2.0));
        let (rises, falling) = (
            graph.by("Equal", &parity, 0.0),
            graph.apply("Neg", &[&rising]),
        );
        graph.apply("Where", &[&rises, &rising, &falling])
    })
}

/// Rounded down to a multiple of `step`. Many runtimes have `Floor` only in single precision.
fn floored(graph: &mut Graph, value: &str, step: f64) -> Value {
    let rest = remainder(graph, value, step);
    let toward_zero = graph.apply("Sub", &[value, &rest]);
    let (is_above, lower) = (
        graph.by("Less", &rest, 0.0),
        graph.by("Sub", &toward_zero, step),
    );
    graph.apply("Where", &[&is_above, &lower, &toward_zero])
}

/// It has the sign of `value`.
fn remainder(graph: &mut Graph, value: &str, divisor: f64) -> Value {
    let divisor = graph.scalar(divisor);
    graph.apply_with("Mod", &[value, &divisor], [1_i64.named("fmod")])
}
