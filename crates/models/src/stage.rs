//! A stage as tensors, and its forward pass on one batch.

use genboost_boost::Shape;
use genboost_boost::network::{Branch, Source, Stage};
use tch::{Device, Tensor};

use crate::batch::{Batch, masked};
use crate::block::TorchBlock;
use crate::tensors::{Result, download_into, unsupported, upload};

struct TorchBranch {
    source: Source,
    /// The width of what the source gives.
    inputs: i64,
    alpha: Option<Tensor>,
    block: TorchBlock,
}

impl TorchBranch {
    fn forward(&self, batch: &mut Batch, size: [i64; 2]) -> Result<Tensor> {
        let last = self.source.last_layer();
        let mut input = batch.layer_at(last, size)?;
        match (&self.source, &self.alpha) {
            (Source::Layer(_), _) => {}
            (Source::Mixture(_), Some(alpha)) => input = mixture(alpha, &input, last, batch, size)?,
            (Source::InputAndMixture(_), Some(alpha)) => {
                let features = mixture(alpha, &resized(input, self.inputs)?, last, batch, size)?;
                input = features.f_add(&resized(batch.layer_at(0, size)?, self.inputs)?)?;
            }
            (Source::Concatenation(_), _) => {
                let layers = (0..=last).map(|layer| batch.layer_at(layer, size));
                input = Tensor::f_cat(&layers.collect::<Result<Vec<_>>>()?, -1)?;
            }
            _ => return Err(unsupported("this kind of source")),
        }
        if last <= batch.gathered.frozen.depth() {
            input = masked(input, batch.input_dropout)?;
        }
        self.block.forward(&input, batch.training_step)
    }
}

/// The sum of layers 1 to `last`, weighted by `alpha`, in the shape of `like`.
fn mixture(
    alpha: &Tensor,
    like: &Tensor,
    last: usize,
    batch: &mut Batch,
    size: [i64; 2],
) -> Result<Tensor> {
    // One product has the fewest kernels to launch.
    let product = |stack: Tensor| Ok(stack.f_transpose(0, 1)?.f_mv(alpha)?.f_view_as(like)?);
    if let Some(stack) = batch.gathered.stack(last, batch.rows)?
        && stack.size()[1] as usize == like.numel()
    {
        return product(stack);
    }
    let terms = (1..=last).map(|layer| resized(batch.layer_at(layer, size)?, width_of(like)));
    let terms = terms.collect::<Result<Vec<_>>>()?;
    // Feature maps are too large to copy for it.
    if like.dim() == 2 {
        return product(Tensor::f_stack(&terms, 0)?.f_flatten(1, -1)?);
    }
    let mut sum = terms[0].f_mul(&alpha.f_get(0)?)?;
    for (index, term) in (1..).zip(&terms[1..]) {
        sum = sum.f_add_(&term.f_mul(&alpha.f_get(index)?)?)?;
    }
    Ok(sum)
}

pub(crate) struct TorchStage {
    width: i64,
    size: [i64; 2],
    /// The layer that is added.
    shortcut: Option<usize>,
    step: f64,
    branches: Vec<TorchBranch>,
    rescale: Option<(Tensor, f64)>,
}

impl TorchStage {
    /// A stage on top of layers of these `shapes`.
    pub(crate) fn new(stage: &Stage, shapes: &[Shape], device: Device) -> Result<Self> {
        let mut branches = Vec::new();
        for Branch { source, block, .. } in &stage.branches {
            let inputs = source.width(shapes);
            branches.push(TorchBranch {
                source: source.clone(),
                inputs: inputs as i64,
                alpha: (source.alpha().map(|alpha| upload(alpha.view(), device))).transpose()?,
                block: TorchBlock::new(block, [inputs, stage.width], device)?,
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
            size: stage.size.map(|length| length as i64),
            shortcut: stage.added_layer(shapes.len() - 1),
            step: stage.step.into(),
            branches,
            rescale,
        })
    }

    /// Appends this stage's layer to the batch.
    pub(crate) fn forward(&self, batch: &mut Batch) -> Result<()> {
        let fitted =
            |batch: &mut Batch, layer| resized(batch.layer_at(layer, self.size)?, self.width);
        let mut sum = self
            .shortcut
            .map(|added| fitted(batch, added))
            .transpose()?;
        for branch in &self.branches {
            let mut term = branch.forward(batch, self.size)?;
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
            None => fitted(batch, batch.layers.len() - 1)?.f_zeros_like()?,
        };
        if let Some((centre, factor)) = &self.rescale {
            output = output
                .f_sub(&centre.f_to_kind(output.f_kind()?)?)?
                .f_mul_scalar_(*factor)?;
        }
        batch.layers.push(Some(output));
        Ok(())
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = &TorchBlock> {
        self.branches.iter().map(|branch| &branch.block)
    }

    /// The parameters that weight decay applies to.
    pub(crate) fn weights(&self) -> impl Iterator<Item = &Tensor> {
        self.blocks().flat_map(TorchBlock::parameters)
    }

    pub(crate) fn alphas(&self) -> impl Iterator<Item = &Tensor> {
        self.branches
            .iter()
            .filter_map(|branch| branch.alpha.as_ref())
    }

    pub(crate) fn store(&self, stage: &mut Stage) -> Result<()> {
        for (trained, branch) in self.branches.iter().zip(&mut stage.branches) {
            trained.block.store(&mut branch.block)?;
            if let (Some(trained), Some(alpha)) = (&trained.alpha, branch.source.alpha_mut()) {
                download_into(trained, alpha)?;
            }
        }
        Ok(())
    }
}

/// `values` padded with zeros, or cut, to `width` columns or channels.
fn resized(values: Tensor, width: i64) -> Result<Tensor> {
    match width - width_of(&values) {
        0 => Ok(values),
        missing => Ok(values.f_constant_pad_nd([0, missing])?),
    }
}

fn width_of(values: &Tensor) -> i64 {
    values.size().last().copied().unwrap_or(0)
}
