//! A network's forward pass, as [`Portable`](genboost_boost::Portable) defines it.
//!
//! A layer is rows by channels, and feature maps have their height and width after those.

use genboost_boost::network::{Activation, Block, Conv, Source, Stage};
use genboost_boost::{BlockKind, Model as Network, Shape};
use ndarray::{Array1, Array2};

use super::graph::{Graph, Value};
use super::proto::Setting;
use crate::error::{Error, Result};

const KERNEL: usize = 3;

struct Layers<'g> {
    graph: &'g mut Graph,
    values: Vec<Value>,
    shapes: Vec<Shape>,
    are_maps: bool,
}

/// The scores after `round`. The `inputs` are rows, or images with their channels last.
pub(super) fn scores(
    graph: &mut Graph,
    network: &Network,
    round: usize,
    inputs: &str,
) -> Result<Value> {
    let (stages, head) = network.network(round.min(network.reports().len()))?;
    let are_maps = network.settings().block == BlockKind::Conv;
    let first = match are_maps {
        true => transposed(graph, inputs, [0, 3, 1, 2]),
        false => graph.apply("Flatten", &[inputs]),
    };
    let mut layers = Layers {
        graph,
        values: vec![first],
        shapes: vec![network.input_shape()],
        are_maps,
    };
    for stage in stages.iter().chain(&head.hidden) {
        layers.push(stage)?;
    }
    let mut features = layers.values[layers.values.len() - 1].clone();
    if are_maps {
        let square = ["kernel_shape", "strides"].map(|name| vec![head.pool as i64; 2].named(name));
        let averages = graph.apply_with("AveragePool", &[&features], square);
        let by_pixel = transposed(graph, &averages, [0, 2, 3, 1]);
        features = graph.apply("Flatten", &[&by_pixel]);
    }
    Ok(linear(graph, &features, &head.weight, &head.bias))
}

impl Layers<'_> {
    fn push(&mut self, stage: &Stage) -> Result<()> {
        let shape = stage.shape();
        let added = stage.added_layer(self.values.len() - 1);
        let mut sum = added.map(|layer| self.fitted(layer, shape, stage.width));
        for branch in &stage.branches {
            let input = self.read(&branch.source, shape)?;
            let output = self.transform(&branch.block, &input)?;
            sum = Some(self.graph.add_scaled(sum, stage.step, output));
        }
        let mut sum = sum.ok_or(Error::NoOnnx("a layer of its network is empty"))?;
        if let Some(rescale) = &stage.rescale {
            let by_channel = [stage.width, 1, 1];
            let centre = (self.graph).constant(
                &by_channel[..self.axes() - 1],
                rescale.centre.iter().copied(),
            );
            let centred = self.graph.apply("Sub", &[&sum, &centre]);
            sum = self.graph.by("Mul", &centred, rescale.factor);
        }
        self.values.push(sum);
        self.shapes.push(shape);
        Ok(())
    }

    fn read(&mut self, source: &Source, shape: Shape) -> Result<Value> {
        if let Source::Concatenation(_) = source {
            let whole = |layer: usize| self.fitted(layer, shape, self.shapes[layer].channels);
            let layers = Vec::from_iter(source.layers().map(whole));
            return Ok(self.graph.join(&layers));
        }
        let (width, mut sum) = (source.width(&self.shapes), None);
        for term in source.terms(&self.shapes) {
            let layer = self.fitted(term.layer, shape, width);
            sum = Some(self.graph.add_scaled(sum, term.share, layer));
        }
        sum.ok_or(Error::NoOnnx("a block of its network reads nothing"))
    }

    /// A layer pooled down to the size of `wanted`, and padded with zeros or cut to so many `channels`.
    fn fitted(&mut self, layer: usize, wanted: Shape, channels: usize) -> Value {
        let (mut value, mut shape) = (self.values[layer].clone(), self.shapes[layer]);
        while shape.pixels() > wanted.pixels() {
            let odd = [0, 0, shape.height % 2, shape.width % 2].map(|pad| pad as i64);
            let attributes = [
                ("kernel_shape", vec![2; 2]),
                ("strides", vec![2; 2]),
                ("pads", odd.into()),
            ];
            let attributes = attributes.map(|(name, values): (_, Vec<i64>)| values.named(name));
            value = self.graph.apply_with("MaxPool", &[&value], attributes);
            shape = shape.halved();
        }
        match channels.checked_sub(shape.channels) {
            Some(0) => value,
            Some(more) => {
                // What goes before each axis, and then what goes after.
                let mut pads = vec![0; 2 * self.axes()];
                pads[self.axes() + 1] = more as i64;
                self.graph.by_each("Pad", &value, pads)
            }
            None => self.graph.select(&value, 0..channels),
        }
    }

    fn transform(&mut self, block: &Block, input: &str) -> Result<Value> {
        let (sums, activation) = match block {
            Block::Dense(dense) if !self.are_maps => (
                linear(self.graph, input, &dense.weight, &dense.bias),
                dense.activation,
            ),
            Block::Conv(conv) if self.are_maps => {
                (convolve(self.graph, input, conv), conv.activation)
            }
            _ => {
                return Err(Error::NoOnnx(
                    "its network has blocks that are not built in",
                ));
            }
        };
        match activation {
            Activation::Relu => Ok(self.graph.apply("Relu", &[&sums])),
            Activation::Sigmoid => Ok(self.graph.apply("Sigmoid", &[&sums])),
            _ => Err(Error::NoOnnx("its network has an unknown activation")),
        }
    }

    fn axes(&self) -> usize {
        if self.are_maps { 4 } else { 2 }
    }
}

fn transposed(graph: &mut Graph, value: &str, axes: [i64; 4]) -> Value {
    graph.apply_with("Transpose", &[value], [Vec::from(axes).named("perm")])
}

fn linear(graph: &mut Graph, input: &str, weight: &Array2<f32>, bias: &Array1<f32>) -> Value {
    let weight = graph.constant(weight.shape(), weight.iter().copied());
    let bias = graph.vector(bias.iter().copied());
    graph.apply_with("Gemm", &[input, &weight, &bias], [1_i64.named("transB")])
}

fn convolve(graph: &mut Graph, input: &str, conv: &Conv) -> Value {
    let taps = KERNEL * KERNEL;
    let (outputs, inputs) = (conv.weight.nrows(), conv.weight.ncols() / taps);
    // ONNX has the input channel before the kernel's row and column.
    let values = ndarray::indices((outputs, inputs, taps)).into_iter();
    let values = values.map(|(output, input, tap)| conv.weight[[output, tap * inputs + input]]);
    let weight = graph.constant(&[outputs, inputs, KERNEL, KERNEL], values);
    let sums = graph.apply_with("Conv", &[input, &weight], [vec![1_i64; 4].named("pads")]);
    let [scale, shift, mean, variance] = [&conv.scale, &conv.shift, &conv.mean, &conv.variance]
        .map(|values| graph.vector(values.iter().copied()));
    graph.apply_with(
        "BatchNormalization",
        &[&sums, &scale, &shift, &mean, &variance],
        [Conv::EPSILON.named("epsilon")],
    )
}
