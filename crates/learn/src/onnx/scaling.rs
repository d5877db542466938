//! From features to a member's inputs, as a [`Scaler`] writes them.

use super::graph::{Graph, Value};
use crate::scale::{Expansion, Scale, Scaler};

/// Each column of `values` under its own of the `scales`, or all under one.
pub(super) fn scale(graph: &mut Graph, values: &str, scales: &[Scale]) -> Value {
    let mut by_each = |operator, value: &str, number: fn(&Scale) -> f64| {
        graph.by_each(operator, value, scales.iter().map(number))
    };
    let centred = by_each("Sub", values, |scale| scale.centre);
    let z = by_each("Div", &centred, |scale| scale.spread);
    let z = by_each("Min", &z, |scale| scale.bound());
    let z = by_each("Max", &z, |scale| -scale.bound());
    if scales.iter().all(|scale| scale.clip.is_none()) {
        return z;
    }
    let squares = graph.apply("Mul", &[&z, &z]);
    let bends = (scales.iter()).map(|scale| scale.clip.map_or(0.0, |clip| 1.0 / (clip * clip)));
    let bent = graph.by_each("Mul", &squares, bends);
    let sum = graph.by("Add", &bent, 1.0);
    let root = graph.apply("Sqrt", &[&sum]);
    graph.apply("Div", &[&z, &root])
}

/// The inputs in single precision. The columns of the `matrix` are these `features`.
pub(super) fn inputs(
    graph: &mut Graph,
    scaler: &Scaler,
    matrix: &str,
    features: &[usize],
) -> Value {
    let mut place_of = vec![0; features.len()];
    (features.iter().enumerate()).for_each(|(place, &feature)| place_of[feature] = place);
    let inputs = scaler.inputs();
    let read = graph.select(matrix, inputs.iter().map(|input| place_of[input.feature]));
    let scales = Vec::from_iter(inputs.iter().map(|input| input.scale));
    let mut z = scale(graph, &read, &scales);
    if inputs
        .iter()
        .any(|input| input.expansion != Expansion::None)
    {
        z = expand(graph, scaler, &z);
    }
    graph.cast::<f32>(&z)
}

/// One column that an input makes: a ramp from `low` to `high`, or else the indicator of a `code`.
struct Output {
    input: usize,
    low: f64,
    high: f64,
    rise: f64,
    code: Option<u8>,
}

fn expand(graph: &mut Graph, scaler: &Scaler, z: &str) -> Value {
    let mut outputs = Vec::new();
    for (input, own) in scaler.inputs().iter().enumerate() {
        let same = |code| Output {
            input,
            low: f64::MIN,
            high: f64::MAX,
            rise: 1.0,
            code,
        };
        match &own.expansion {
            Expansion::None => outputs.push(same(None)),
            Expansion::OneHot(codes) => outputs.extend((0..*codes).map(Some).map(same)),
            Expansion::Ramps(knots) => outputs.extend(knots.windows(2).map(|pair| Output {
                low: pair[0],
                high: pair[1],
                rise: pair[1] - pair[0],
                ..same(None)
            })),
        }
    }
    let z = graph.select(z, outputs.iter().map(|output| output.input));
    let mut by_each = |operator, value: &str, number: fn(&Output) -> f64| {
        graph.by_each(operator, value, outputs.iter().map(number))
    };
    let below = by_each("Min", &z, |output| output.high);
    let within = by_each("Max", &below, |output| output.low);
    let risen = by_each("Sub", &within, |output| {
        0_f64.clamp(output.low, output.high)
    });
    let ramps = by_each("Div", &risen, |output| output.rise);
    if outputs.iter().all(|output| output.code.is_none()) {
        return ramps;
    }
    let is_code = by_each("Equal", &z, |output| output.code.unwrap_or(0).into());
    let indicators = graph.cast::<f64>(&is_code);
    let has_code = graph.vector(outputs.iter().map(|output| output.code.is_some()));
    graph.apply("Where", &[&has_code, &indicators, &ramps])
}
