//! From scores to labels and probabilities, or to numbers.

use super::graph::{Graph, Value};
use super::proto::{Element, Setting};
use crate::decide::Threshold;
use crate::numbers::{Unit, Warp};

/// Gives out `label` and `probabilities`. Labels are integers if the `names` all spell one.
pub(super) fn classes(
    graph: &mut Graph,
    scores: &str,
    names: &[String],
    threshold: Option<Threshold>,
) {
    let probabilities = graph.apply("Softmax", &[scores]);
    let likeliest = |graph: &mut Graph, among: &str| {
        graph.apply_with(
            "ArgMax",
            &[among],
            [1_i64.named("axis"), 0_i64.named("keepdims")],
        )
    };
    let class = match threshold {
        None => likeliest(graph, &probabilities),
        Some(Threshold { class, value, .. }) => {
            let is_own = graph.vector((0..names.len()).map(|other| other == class));
            let others = graph.unless(&is_own, -1_f32, &probabilities);
            let (other, own) = (likeliest(graph, &others), graph.at(&probabilities, class));
            let is_flagged = graph.by("GreaterOrEqual", &own, value);
            graph.unless(&is_flagged, class as i64, &other)
        }
    };
    let integer = |name: &String| {
        name.parse()
            .ok()
            .filter(|value: &i64| value.to_string() == *name)
    };
    match names.iter().map(integer).collect::<Option<Vec<_>>>() {
        Some(integers) => labels(graph, integers, &class),
        None => labels(graph, names.iter().map(String::as_str).collect(), &class),
    }
    graph.output::<f32>("probabilities", &probabilities, &[names.len()]);
}

fn labels<T: Element>(graph: &mut Graph, names: Vec<T>, class: &str) {
    let names = graph.vector(names);
    let label = graph.apply("Gather", &[&names, class]);
    graph.output::<T>("label", &label, &[]);
}

/// Gives out `value`, as [`Unit::number`] does.
pub(super) fn numbers(graph: &mut Graph, scores: &str, units: &[Unit]) {
    let mut numbers = graph.cast::<f64>(scores);
    let mut by_each = |operator, number: fn(&Unit) -> f64| {
        numbers = graph.by_each(operator, &numbers, units.iter().map(number));
    };
    by_each("Mul", |unit| unit.spread);
    by_each("Add", |unit| unit.centre);
    by_each("Min", |unit| unit.most);
    by_each("Max", |unit| unit.least);
    match units.len() {
        1 => {
            let lone = graph.at(&numbers, 0);
            graph.output::<f64>("value", &lone, &[]);
        }
        outputs => graph.output::<f64>("value", &numbers, &[outputs]),
    }
}

/// As [`Warp::undo`]. Many runtimes have `Sinh` only in single precision.
pub(super) fn unwarped(graph: &mut Graph, scores: &str, warp: Warp) -> Value {
    let scores = graph.cast::<f64>(scores);
    let spread = graph.by("Mul", &scores, warp.spread);
    let warped = graph.by("Add", &spread, warp.centre);
    let negated = graph.apply("Neg", &[&warped]);
    let [rising, falling] = [warped, negated].map(|power| graph.apply("Exp", &[&power]));
    let twice_sinh = graph.apply("Sub", &[&rising, &falling]);
    let distance = graph.by("Mul", &twice_sinh, warp.knee / 2.0);
    let number = graph.by("Add", &distance, warp.origin);
    let within = graph.clamp(&number, warp.least, warp.most);
    let shifted = graph.by("Add", &within, warp.shift);
    graph.cast::<f32>(&shifted)
}
