//! A graph in the making. A value is known by its name, and its first axis is the rows.

use std::collections::HashSet;

use prost::Message;

use super::proto::{self, Attribute, Element, Setting};
use crate::error::{Error, Result};

/// Operator set 20 is the first that splits and joins strings. These other two came with it.
const OPERATORS: i64 = 20;
const ML_OPERATORS: i64 = 4;
const IR_VERSION: i64 = 9;
const ML_DOMAIN: &str = "ai.onnx.ml";
/// The most that a protocol buffer can hold.
const MOST_BYTES: usize = i32::MAX as usize;

pub(super) type Value = String;

pub(super) struct Graph {
    graph: proto::Graph,
    /// The names of the columns, and of every value so far.
    taken: HashSet<String>,
    declared: HashSet<String>,
}

impl Graph {
    /// One whose other values leave their names to these `inputs`.
    pub fn new(inputs: impl IntoIterator<Item = String>) -> Self {
        Self {
            graph: proto::Graph {
                name: "genboost".to_owned(),
                ..Default::default()
            },
            taken: inputs.into_iter().collect(),
            declared: HashSet::new(),
        }
    }

    /// An input, whose rows have this `shape`. Asking again gives the same one.
    pub fn input<T: Element>(&mut self, name: &str, shape: &[usize], description: &str) -> Value {
        if self.declared.insert(name.to_owned()) {
            (self.graph.inputs).push(info::<T>(name.to_owned(), shape, description));
        }
        name.to_owned()
    }

    /// Gives `value` out under `name`, with `_` after that if a column has it.
    pub fn output<T: Element>(&mut self, name: &str, value: &str, shape: &[usize]) {
        let name = self.unused(name.to_owned());
        self.node("", "Identity", &[value], vec![name.clone()], []);
        self.graph.outputs.push(info::<T>(name, shape, ""));
    }

    pub fn constant<T: Element>(
        &mut self,
        shape: &[usize],
        values: impl IntoIterator<Item = T>,
    ) -> Value {
        let name = self.fresh();
        let mut tensor = proto::Tensor {
            shape: shape.iter().map(|&length| length as i64).collect(),
            element: T::CODE,
            name: name.clone(),
            ..Default::default()
        };
        (values.into_iter()).for_each(|value| value.push_to(&mut tensor));
        self.graph.constants.push(tensor);
        name
    }

    pub fn scalar<T: Element>(&mut self, value: T) -> Value {
        self.constant(&[], [value])
    }

    pub fn vector<T: Element>(&mut self, values: impl IntoIterator<Item = T>) -> Value {
        let values = Vec::from_iter(values);
        self.constant(&[values.len()], values)
    }

    pub fn indices(&mut self, values: impl IntoIterator<Item = usize>) -> Value {
        self.vector(values.into_iter().map(|value| value as i64))
    }

    pub fn apply(&mut self, operator: &str, inputs: &[&str]) -> Value {
        self.apply_with(operator, inputs, [])
    }

    pub fn apply_with(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attributes: impl IntoIterator<Item = Attribute>,
    ) -> Value {
        let output = self.fresh();
        self.node("", operator, inputs, vec![output.clone()], attributes);
        output
    }

    /// The same for an operator of classical machine learning.
    pub fn apply_ml(
        &mut self,
        operator: &str,
        input: &str,
        attributes: impl IntoIterator<Item = Attribute>,
    ) -> Value {
        let output = self.fresh();
        self.node(
            ML_DOMAIN,
            operator,
            &[input],
            vec![output.clone()],
            attributes,
        );
        output
    }

    /// The words of each string, with empty ones after those of the shorter.
    pub fn words(&mut self, strings: &str) -> Value {
        let outputs = vec![self.fresh(), self.fresh()];
        self.node("", "StringSplit", &[strings], outputs.clone(), []);
        outputs[0].clone()
    }

    /// An operator between `value` and one `number`.
    pub fn by<T: Element>(&mut self, operator: &str, value: &str, number: T) -> Value {
        let number = self.scalar(number);
        self.apply(operator, &[value, &number])
    }

    /// The same with a number for each place on the last axis.
    pub fn by_each<T: Element>(
        &mut self,
        operator: &str,
        value: &str,
        numbers: impl IntoIterator<Item = T>,
    ) -> Value {
        let numbers = self.vector(numbers);
        self.apply(operator, &[value, &numbers])
    }

    /// `value`, but `instead` where the `condition` holds.
    pub fn unless<T: Element>(&mut self, condition: &str, instead: T, value: &str) -> Value {
        let instead = self.scalar(instead);
        self.apply("Where", &[condition, &instead, value])
    }

    pub fn clamp(&mut self, value: &str, least: f64, most: f64) -> Value {
        let below = self.by("Min", value, most);
        self.by("Max", &below, least)
    }

    pub fn cast<T: Element>(&mut self, value: &str) -> Value {
        self.apply_with("Cast", &[value], [i64::from(T::CODE).named("to")])
    }

    /// A vector as a matrix of one column.
    pub fn column(&mut self, vector: &str) -> Value {
        self.by_each("Unsqueeze", vector, [1_i64])
    }

    /// Side by side, on the second axis.
    pub fn join(&mut self, values: &[Value]) -> Value {
        let values = Vec::from_iter(values.iter().map(String::as_str));
        self.apply_with("Concat", &values, [1_i64.named("axis")])
    }

    /// These `places` on the second axis.
    pub fn select(&mut self, value: &str, places: impl IntoIterator<Item = usize>) -> Value {
        let places = self.indices(places);
        self.apply_with("Gather", &[value, &places], [1_i64.named("axis")])
    }

    /// One of them, without that axis.
    pub fn at(&mut self, value: &str, place: usize) -> Value {
        let place = self.scalar(place as i64);
        self.apply_with("Gather", &[value, &place], [1_i64.named("axis")])
    }

    /// `sum + factor · term`, where there may be no sum yet.
    pub fn add_scaled(&mut self, sum: Option<Value>, factor: f32, term: Value) -> Value {
        let term = match factor {
            1.0 => term,
            _ => self.by("Mul", &term, factor),
        };
        match sum {
            Some(sum) => self.apply("Add", &[&sum, &term]),
            None => term,
        }
    }

    /// The file's bytes. What no output depends on is left out, but for the inputs.
    pub fn finish(mut self, metadata: Vec<proto::Entry>) -> Result<Vec<u8>> {
        let graph = &mut self.graph;
        let mut needed =
            HashSet::<_>::from_iter(graph.outputs.iter().map(|output| output.name.clone()));
        graph.nodes.reverse();
        graph.nodes.retain(|node| {
            let is_needed = needed.contains(&node.outputs[0]);
            needed.extend(node.inputs.iter().filter(|_| is_needed).cloned());
            is_needed
        });
        graph.nodes.reverse();
        graph
            .constants
            .retain(|tensor| needed.contains(&tensor.name));

        let set = |(domain, version): (&str, i64)| proto::OperatorSet {
            domain: domain.to_owned(),
            version,
        };
        let model = proto::Model {
            ir_version: IR_VERSION,
            producer_name: "genboost".to_owned(),
            producer_version: env!("CARGO_PKG_VERSION").to_owned(),
            graph: Some(self.graph),
            operator_sets: [("", OPERATORS), (ML_DOMAIN, ML_OPERATORS)].map(set).into(),
            metadata,
        };
        match model.encoded_len() <= MOST_BYTES {
            true => Ok(model.encode_to_vec()),
            false => Err(Error::NoOnnx("it would pass the format's limit of 2 GB")),
        }
    }

    fn node(
        &mut self,
        domain: &str,
        operator: &str,
        inputs: &[&str],
        outputs: Vec<Value>,
        attributes: impl IntoIterator<Item = Attribute>,
    ) {
        self.graph.nodes.push(proto::Node {
            inputs: inputs.iter().map(|&input| input.to_owned()).collect(),
            outputs,
            operator: operator.to_owned(),
            attributes: attributes.into_iter().collect(),
            domain: domain.to_owned(),
        });
    }

    fn fresh(&mut self) -> Value {
        self.unused(format!("_{}", self.taken.len()))
    }

    fn unused(&mut self, mut name: String) -> String {
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

fn info<T: Element>(name: String, shape: &[usize], description: &str) -> proto::ValueInfo {
    let rows = proto::Axis {
        length: None,
        name: Some("rows".to_owned()),
    };
    let others = shape.iter().map(|&length| proto::Axis {
        length: Some(length as i64),
        name: None,
    });
    let axes = [rows].into_iter().chain(others).collect();
    let tensor = proto::TensorType {
        element: T::CODE,
        shape: proto::Shape { axes },
    };
    proto::ValueInfo {
        name,
        kind: proto::Type { tensor },
        description: description.to_owned(),
    }
}
