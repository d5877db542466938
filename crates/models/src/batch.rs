//! The layers of one batch.

use tch::Tensor;

use crate::conv::pooled;
use crate::gathered::Gathered;
use crate::tensors::Result;

/// A dropout table, and each row's offset in it.
pub(crate) type Dropout<'a> = Option<(&'a Tensor, &'a Tensor)>;

/// The frozen layers of some of the gathered rows, and the layers made from them.
pub(crate) struct Batch<'a> {
    pub(crate) gathered: &'a Gathered<'a>,
    /// The first of the rows, and their number.
    pub(crate) rows: (i64, i64),
    pub(crate) layers: Vec<Option<Tensor>>,
    /// Applies to what blocks read from the frozen layers.
    pub(crate) input_dropout: Dropout<'a>,
    /// Counts from 1, and is `None` outside training.
    pub(crate) training_step: Option<u64>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(gathered: &'a Gathered<'a>, rows: (i64, i64)) -> Self {
        Self {
            gathered,
            rows,
            layers: (0..=gathered.frozen.depth()).map(|_| None).collect(),
            input_dropout: None,
            training_step: None,
        }
    }

    pub(crate) fn last(&mut self) -> Result<Tensor> {
        self.layer(self.layers.len() - 1)
    }

    fn layer(&mut self, layer: usize) -> Result<Tensor> {
        if let Some(Some(values)) = self.layers.get(layer) {
            return Ok(values.shallow_clone());
        }
        let values = self.gathered.layer(layer, self.rows)?;
        Ok(self.layers[layer].insert(values).shallow_clone())
    }

    /// A layer at the size of a stage's maps. Later stages are no larger, so the result is kept.
    pub(crate) fn layer_at(&mut self, layer: usize, size: [i64; 2]) -> Result<Tensor> {
        let values = self.layer(layer)?;
        if values.dim() == 2 {
            return Ok(values);
        }
        Ok(self.layers[layer]
            .insert(pooled(values, size)?)
            .shallow_clone())
    }
}

pub(crate) fn masked(values: Tensor, dropout: Dropout) -> Result<Tensor> {
    let Some((table, offsets)) = dropout else {
        return Ok(values);
    };
    // Row `o` of the unfolded table, which is only a view, is the mask at offset `o`.
    let masks = table.f_unfold(0, values.size()[1..].iter().product(), 1)?;
    let masks = masks
        .f_index(&[Some(offsets)])?
        .f_to_kind(values.f_kind()?)?;
    Ok(values.f_mul(&masks.f_view_as(&values)?)?)
}
