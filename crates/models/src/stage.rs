//! A stage as tensors, and its forward pass on one batch.

use genboost_boost::engine::Layers;
use genboost_boost::network::{Source, Stage};
use tch::{Device, Tensor};

use crate::block::TorchBlock;
use crate::tensors::{Layer, Result, download, unsupported, upload};

/// Which rows of the frozen layers make up a batch.
pub(crate) enum Rows {
    Listed(Tensor),
    Range { start: i64, length: i64 },
}

/// A dropout table, and each row's offset in it.
pub(crate) type Dropout<'a> = Option<(&'a Tensor, &'a Tensor)>;

/// The layers of one batch. A frozen layer's rows are gathered when first read.
pub(crate) struct Batch<'a> {
    frozen: &'a Layers,
    rows: Rows,
    layers: Vec<Option<Tensor>>,
    /// Applies to what blocks read from the frozen layers.
    pub(crate) input_dropout: Dropout<'a>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(frozen: &'a Layers, rows: Rows) -> Self {
        Self {
            frozen,
            rows,
            layers: (0..=frozen.depth()).map(|_| None).collect(),
            input_dropout: None,
        }
    }

    pub(crate) fn last(&mut self) -> Result<Tensor> {
        self.layer(self.layers.len() - 1)
    }

    fn layer(&mut self, layer: usize) -> Result<Tensor> {
        if let Some(Some(values)) = self.layers.get(layer) {
            return Ok(values.shallow_clone());
        }
        let Layer(all) = self.frozen.get(layer)?;
        let values = match &self.rows {
            Rows::Listed(rows) => all.f_index_select(0, rows)?,
            Rows::Range { start, length } => all.f_narrow(0, *start, *length)?,
        };
        Ok(self.layers[layer].insert(values).shallow_clone())
    }
}

struct TorchBranch {
    /// The layer that is read, or the last one in the mixture.
    layer: usize,
    alpha: Option<Tensor>,
    block: TorchBlock,
}

impl TorchBranch {
    fn forward(&self, batch: &mut Batch) -> Result<Tensor> {
        let mut input = batch.layer(self.layer)?;
        if let Some(alpha) = &self.alpha {
            let (rows, width) = input.size2()?;
            let terms = (1..=self.layer).map(|layer| resized(batch.layer(layer)?, width));
            let terms = Tensor::f_stack(&terms.collect::<Result<Vec<_>>>()?, 0)?;
            input = alpha
                .f_matmul(&terms.f_flatten(1, -1)?)?
                .f_view([rows, width])?;
        }
        if self.layer <= batch.frozen.depth() {
            input = masked(input, batch.input_dropout)?;
        }
        self.block.forward(&input)
    }
}

pub(crate) struct TorchStage {
    width: i64,
    shortcut: bool,
    step: f64,
    branches: Vec<TorchBranch>,
    rescale: Option<(Tensor, f64)>,
}

impl TorchStage {
    pub(crate) fn new(stage: &Stage, device: Device) -> Result<Self> {
        let mut branches = Vec::new();
        for branch in &stage.branches {
            branches.push(TorchBranch {
                layer: branch.source.last_layer(),
                alpha: match &branch.source {
                    Source::Layer(_) => None,
                    Source::Mixture(alpha) => Some(upload(alpha.view(), device)?),
                    _ => return Err(unsupported("this kind of source")),
                },
                block: TorchBlock::new(&branch.block, device)?,
            });
        }
        let rescale = match &stage.rescale {
            Some(rescale) => Some((
                upload(rescale.centre.view(), device)?,
                rescale.factor.into(),
            )),
            None => None,
        };
        Ok(Self {
            width: stage.width as i64,
            shortcut: stage.shortcut,
            step: stage.step.into(),
            branches,
            rescale,
        })
    }

    /// Appends this stage's layer to the batch.
    pub(crate) fn forward(&self, batch: &mut Batch) -> Result<()> {
        let mut sum = match self.shortcut {
            true => Some(resized(batch.last()?, self.width)?),
            false => None,
        };
        for branch in &self.branches {
            let mut term = branch.forward(batch)?;
            if self.step != 1.0 {
                term = term.f_mul_scalar(self.step)?;
            }
            sum = Some(match sum {
                Some(sum) => sum.f_add(&term)?,
                None => term,
            });
        }
        let mut output = match sum {
            Some(sum) => sum,
            None => resized(batch.last()?, self.width)?.f_zeros_like()?,
        };
        if let Some((centre, factor)) = &self.rescale {
            output = output.f_sub(centre)?.f_mul_scalar_(*factor)?;
        }
        batch.layers.push(Some(output));
        Ok(())
    }

    /// The parameters that weight decay applies to.
    pub(crate) fn weights(&self) -> impl Iterator<Item = &Tensor> {
        self.branches
            .iter()
            .flat_map(|branch| branch.block.parameters())
    }

    pub(crate) fn alphas(&self) -> impl Iterator<Item = &Tensor> {
        self.branches
            .iter()
            .filter_map(|branch| branch.alpha.as_ref())
    }

    pub(crate) fn store(&self, stage: &mut Stage) -> Result<()> {
        for (trained, branch) in self.branches.iter().zip(&mut stage.branches) {
            trained.block.store(&mut branch.block)?;
            if let (Some(trained), Source::Mixture(alpha)) = (&trained.alpha, &mut branch.source) {
                *alpha = download(trained, alpha.raw_dim())?;
            }
        }
        Ok(())
    }
}

pub(crate) fn masked(values: Tensor, dropout: Dropout) -> Result<Tensor> {
    let Some((table, offsets)) = dropout else {
        return Ok(values);
    };
    // Row `o` of the unfolded table, which is only a view, is the mask at offset `o`.
    let masks = table.f_unfold(0, values.size2()?.1, 1)?;
    Ok(values.f_mul(&masks.f_index(&[Some(offsets)])?)?)
}

/// `values` padded with zeros, or cut, to `width` columns.
fn resized(values: Tensor, width: i64) -> Result<Tensor> {
    match width - values.size2()?.1 {
        0 => Ok(values),
        missing => Ok(values.f_constant_pad_nd([0, missing])?),
    }
}
