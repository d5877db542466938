//! The network's forward pass in plain ndarray: the definition that engines are tested against.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, CowArray, Ix2, s};

use crate::engine::{Evaluator, Features, Layers};
use crate::error::{Error, Result, expect_count};
use crate::network::{Activation, Block, Conv, Head, Source, Stage};
use crate::portable_images::{average_pool, convolve, max_pool};
use crate::shape::Shape;

/// Evaluates any model on one thread, with no engine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Portable;

impl Evaluator for Portable {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        Ok(Box::new(rows.to_owned()))
    }

    fn applies(&self, _stage: &Stage) -> bool {
        true
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        let shape = stage.shape();
        let mut output = Array2::zeros((layers.rows() * shape.pixels(), stage.width));
        if let Some(added) = stage.added_layer(layers.depth()) {
            add_resized(output.view_mut(), 1.0, pixels(layers, added, shape)?.view());
        }
        for branch in &stage.branches {
            let input = read(&branch.source, layers, shape)?;
            output.scaled_add(stage.step, &transform(&branch.block, input.view(), shape)?);
        }
        if let Some(rescale) = &stage.rescale {
            output -= &rescale.centre;
            output *= rescale.factor;
        }
        Ok(Box::new(regroup(output, shape.values())?))
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        let shape = layers.shapes()[layers.depth()];
        let features = match head.pool {
            1 => layers.get::<Array2<f32>>(layers.depth())?.into(),
            pool => {
                let averages =
                    average_pool(pixels(layers, layers.depth(), shape)?.view(), shape, pool);
                CowArray::from(regroup(averages, shape.averaged(pool).values())?)
            }
        };
        Ok(features.dot(&head.weight.t()) + &head.bias)
    }
}

/// A layer with one row for each pixel, pooled down to the size of `wanted`. Dense layers have
/// one pixel to an example, so they come back as they are.
fn pixels(layers: &Layers, layer: usize, wanted: Shape) -> Result<CowArray<'_, f32, Ix2>> {
    let values: &Array2<f32> = layers.get(layer)?;
    let mut shape = layers.shapes()[layer];
    let by_pixel = values.to_shape((values.nrows() * shape.pixels(), shape.channels));
    let mut by_pixel = by_pixel.map_err(|error| Error::Engine(error.into()))?;
    while shape.pixels() > wanted.pixels() {
        by_pixel = max_pool(by_pixel.view(), shape).into();
        shape = shape.halved();
    }
    Ok(by_pixel)
}

/// The same values in rows of `width`.
fn regroup(values: Array2<f32>, width: usize) -> Result<Array2<f32>> {
    let rows = values.len() / width;
    let regrouped = values.into_shape_clone((rows, width));
    regrouped.map_err(|error| Error::Engine(error.into()))
}

/// A block's input by pixel, for a stage that makes `shape`.
pub(crate) fn read<'a>(
    source: &Source,
    layers: &'a Layers,
    shape: Shape,
) -> Result<CowArray<'a, f32, Ix2>> {
    if let Source::Layer(layer) = source {
        return pixels(layers, *layer, shape);
    }
    let width = source.width(layers.shapes());
    let mut input = Array2::zeros((layers.rows() * shape.pixels(), width));
    for term in source.terms(layers.shapes()) {
        let values = pixels(layers, term.layer, shape)?;
        add_resized(
            input.slice_mut(s![.., term.offset..]),
            term.share,
            values.view(),
        );
    }
    Ok(input.into())
}

pub(crate) fn transform(
    block: &Block,
    input: ArrayView2<f32>,
    shape: Shape,
) -> Result<Array2<f32>> {
    let activate = |linear: Array2<f32>, activation| match activation {
        Activation::Relu => linear.mapv_into(|z| z.max(0.0)),
        Activation::Sigmoid => linear.mapv_into(|z| 1.0 / (1.0 + (-z).exp())),
    };
    match block {
        Block::Dense(dense) => Ok(activate(
            input.dot(&dense.weight.t()) + &dense.bias,
            dense.activation,
        )),
        Block::Conv(conv) => {
            let factor = &conv.scale / (&conv.variance + Conv::EPSILON).sqrt();
            let centred = convolve(input, shape, &conv.weight) - &conv.mean;
            Ok(activate(centred * factor + &conv.shift, conv.activation))
        }
        Block::Module(module) => {
            let output =
                (module.architecture()?).forward(&module.weights, input, shape.channels)?;
            checked(output, input.nrows(), shape)
        }
        Block::Custom(transformer) => checked(transformer.transform(input), input.nrows(), shape),
    }
}

/// The output of a block of the user's own.
fn checked(output: Array2<f32>, rows: usize, shape: Shape) -> Result<Array2<f32>> {
    expect_count("rows from the block", rows, output.nrows())?;
    expect_count("columns from the block", shape.channels, output.ncols())?;
    Ok(output)
}

pub(crate) fn add_resized(mut sum: ArrayViewMut2<f32>, factor: f32, term: ArrayView2<f32>) {
    let shared = s![.., ..sum.ncols().min(term.ncols())];
    sum.slice_mut(shared)
        .scaled_add(factor, &term.slice(shared));
}
