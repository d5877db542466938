//! The layers of one batch, gathered from the frozen ones.

use genboost_boost::Shape;
use genboost_boost::engine::Layers;
use tch::{Kind, Tensor};

use crate::conv::pooled;
use crate::tensors::{Layer, Result};

/// Which rows of the frozen layers make up a batch.
pub(crate) enum Rows {
    Listed(Tensor),
    Range { start: i64, length: i64 },
}

/// A dropout table, and each row's offset in it.
pub(crate) type Dropout<'a> = Option<(&'a Tensor, &'a Tensor)>;

/// The layers of one batch. A frozen layer's rows are gathered when first read.
///
/// A layer of images has four dimensions here, and any other has two.
pub(crate) struct Batch<'a> {
    pub(crate) frozen: &'a Layers,
    rows: Rows,
    pub(crate) layers: Vec<Option<Tensor>>,
    /// The precision of feature maps.
    map_kind: Kind,
    /// Applies to what blocks read from the frozen layers.
    pub(crate) input_dropout: Dropout<'a>,
    /// Counts from 1, and is `None` outside training.
    pub(crate) training_step: Option<u64>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(frozen: &'a Layers, rows: Rows, map_kind: Kind) -> Self {
        Self {
            frozen,
            rows,
            layers: (0..=frozen.depth()).map(|_| None).collect(),
            map_kind,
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
        let Layer(all) = self.frozen.get(layer)?;
        let mut values = match &self.rows {
            Rows::Listed(rows) => all.f_index_select(0, rows)?,
            Rows::Range { start, length } => all.f_narrow(0, *start, *length)?,
        };
        let shapes = self.frozen.shapes();
        if shapes[0].pixels() > 1 {
            values = as_maps(&values, shapes[layer])?.f_to_kind(self.map_kind)?;
        }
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

fn as_maps(rows: &Tensor, shape: Shape) -> Result<Tensor> {
    let [height, width, channels] = [shape.height, shape.width, shape.channels].map(|n| n as i64);
    Ok(rows.f_view([-1, height, width, channels])?)
}
