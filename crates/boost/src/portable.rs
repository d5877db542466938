//! The network's forward pass in plain ndarray: the definition that engines are tested against.

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2, s};

use crate::engine::{Evaluator, Features, Layers};
use crate::error::{Result, expect_count};
use crate::network::{Activation, Block, Head, Source, Stage};

/// Evaluates any model on one thread, with no engine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Portable;

impl Features for Array2<f32> {
    fn select(&self, rows: &[usize]) -> Result<Box<dyn Features>> {
        Ok(Box::new(self.view().select(Axis(0), rows)))
    }

    fn to_array(&self) -> Result<Array2<f32>> {
        Ok(self.clone())
    }
}

impl Evaluator for Portable {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        Ok(Box::new(rows.to_owned()))
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        let mut output = Array2::zeros((layers.rows(), stage.width));
        if stage.shortcut {
            add_resized(&mut output, 1.0, layers.get(layers.depth())?);
        }
        for branch in &stage.branches {
            let input = read(&branch.source, layers)?;
            let features = transform(&branch.block, input.view(), stage.width)?;
            output.scaled_add(stage.step, &features);
        }
        if let Some(rescale) = &stage.rescale {
            output -= &rescale.centre;
            output *= rescale.factor;
        }
        Ok(Box::new(output))
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        let features: &Array2<f32> = layers.get(layers.depth())?;
        Ok(features.dot(&head.weight.t()) + &head.bias)
    }
}

pub(crate) fn read<'a>(source: &Source, layers: &'a Layers) -> Result<CowArray<'a, f32, Ix2>> {
    let last: &Array2<f32> = layers.get(source.last_layer())?;
    let Source::Mixture(alpha) = source else {
        return Ok(last.into());
    };
    let mut mixture = Array2::zeros(last.dim());
    for (layer, &share) in (1..).zip(alpha) {
        add_resized(&mut mixture, share, layers.get(layer)?);
    }
    Ok(mixture.into())
}

pub(crate) fn transform(
    block: &Block,
    input: ArrayView2<f32>,
    width: usize,
) -> Result<Array2<f32>> {
    match block {
        Block::Dense(dense) => {
            let linear = input.dot(&dense.weight.t()) + &dense.bias;
            Ok(match dense.activation {
                Activation::Relu => linear.mapv_into(|z| z.max(0.0)),
                Activation::Sigmoid => linear.mapv_into(|z| 1.0 / (1.0 + (-z).exp())),
            })
        }
        Block::Custom(transformer) => {
            let output = transformer.transform(input);
            expect_count("rows from the transformer", input.nrows(), output.nrows())?;
            expect_count("columns from the transformer", width, output.ncols())?;
            Ok(output)
        }
    }
}

fn add_resized(sum: &mut Array2<f32>, factor: f32, term: &Array2<f32>) {
    let shared = s![.., ..sum.ncols().min(term.ncols())];
    sum.slice_mut(shared)
        .scaled_add(factor, &term.slice(shared));
}
