//! The frozen layers of some rows.
//!
//! The rows of many steps are gathered together. A step then takes views, which launch no kernel.

use std::cell::OnceCell;

use genboost_boost::Shape;
use genboost_boost::engine::Layers;
use tch::{Kind, Tensor};

use crate::tensors::{Layer, Result};

/// A layer is gathered when it is first read. One of images has four dimensions here, and any
/// other has two.
pub(crate) struct Gathered<'a> {
    pub(crate) frozen: &'a Layers,
    /// `None` for all rows, in their order.
    rows: Option<Tensor>,
    /// The precision of feature maps.
    map_kind: Kind,
    layers: Vec<OnceCell<Tensor>>,
    stack: OnceCell<Tensor>,
}

impl<'a> Gathered<'a> {
    pub(crate) fn new(frozen: &'a Layers, rows: Option<Tensor>, map_kind: Kind) -> Self {
        Self {
            frozen,
            rows,
            map_kind,
            layers: (0..=frozen.depth()).map(|_| OnceCell::new()).collect(),
            stack: OnceCell::new(),
        }
    }

    /// `length` of the rows of a layer, from `start` on.
    pub(crate) fn layer(&self, layer: usize, (start, length): (i64, i64)) -> Result<Tensor> {
        let values = self.whole(layer)?.f_narrow(0, start, length)?;
        let shapes = self.frozen.shapes();
        if shapes[0].pixels() == 1 {
            return Ok(values);
        }
        Ok(as_maps(&values, shapes[layer])?.f_to_kind(self.map_kind)?)
    }

    /// Those rows of layers 1 to `last`, each layer's as one row of a matrix. Gives `None` unless
    /// they are all the frozen blocks' layers, flat and of one width.
    pub(crate) fn stack(&self, last: usize, (start, length): (i64, i64)) -> Result<Option<Tensor>> {
        let shapes = self.frozen.shapes();
        let Some(&shape) = shapes.last().filter(|_| last == self.frozen.depth()) else {
            return Ok(None);
        };
        let alike = shapes[0].pixels() == 1 && shapes[1..].iter().all(|&other| other == shape);
        if !alike || self.rows.is_none() {
            return Ok(None);
        }
        let stack = once(&self.stack, || {
            let layers = (1..=last).map(|layer| self.whole(layer));
            Ok(Tensor::f_stack(&layers.collect::<Result<Vec<_>>>()?, 0)?.f_flatten(1, -1)?)
        })?;
        let width = shape.values() as i64;
        Ok(Some(stack.f_narrow(1, start * width, length * width)?))
    }

    fn whole(&self, layer: usize) -> Result<&Tensor> {
        let Layer(all) = self.frozen.get(layer)?;
        match &self.rows {
            Some(rows) => once(&self.layers[layer], || Ok(all.f_index_select(0, rows)?)),
            None => Ok(all),
        }
    }
}

fn once(cell: &OnceCell<Tensor>, make: impl FnOnce() -> Result<Tensor>) -> Result<&Tensor> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

fn as_maps(rows: &Tensor, shape: Shape) -> Result<Tensor> {
    let [height, width, channels] = [shape.height, shape.width, shape.channels].map(|n| n as i64);
    Ok(rows.f_view([-1, height, width, channels])?)
}
