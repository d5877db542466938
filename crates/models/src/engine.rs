//! The engine itself.

use genboost_boost::engine::{Engine, Evaluator, Features, Layers, Problem, Trainer};
use genboost_boost::network::{Head, Stage};
use ndarray::{Array2, ArrayView2};
use tch::{Kind, Tensor};

use crate::block::Linear;
use crate::device::{Device, DeviceError};
use crate::stage::{Batch, Rows, TorchStage};
use crate::tensors::{Layer, Result, download_matrix, upload};
use crate::trainer::TorchTrainer;

/// The values in one piece of a layer that is being made. It bounds the scratch memory.
const PIECE_VALUES: usize = 1 << 20;

/// Trains and evaluates with libtorch. Rows and features stay on its device.
#[derive(Clone, Debug)]
pub struct TorchEngine {
    device: Device,
    threads: i32,
}

impl TorchEngine {
    /// An engine on `device` that uses up to `threads` CPU threads, and at least one.
    pub fn new(device: Device, threads: usize) -> std::result::Result<Self, DeviceError> {
        Ok(Self {
            device: device.resolve()?,
            threads: threads.clamp(1, 1024) as i32,
        })
    }

    /// The device in use, which is never [`Device::Auto`].
    pub fn device(&self) -> Device {
        self.device
    }

    /// libtorch keeps a thread count for each calling thread, so every entry point sets it.
    fn enter(&self) -> tch::Device {
        if tch::get_num_threads() != self.threads {
            tch::set_num_threads(self.threads);
        }
        self.device.to_tch()
    }

    fn next_layer(&self, stage: &Stage, layers: &Layers) -> Result<Layer> {
        let device = self.enter();
        let rows = layers.rows() as i64;
        let output = Tensor::f_empty([rows, stage.width as i64], (Kind::Float, device))?;
        let piece_rows = PIECE_VALUES.div_ceil(stage.width);
        let stage = TorchStage::new(stage, device)?;
        for start in (0..rows).step_by(piece_rows) {
            let length = (piece_rows as i64).min(rows - start);
            let mut batch = Batch::new(layers, Rows::Range { start, length });
            stage.forward(&mut batch)?;
            output.f_narrow(0, start, length)?.f_copy_(&batch.last()?)?;
        }
        Ok(Layer(output))
    }
}

impl Evaluator for TorchEngine {
    fn load(&self, rows: ArrayView2<f32>) -> genboost_boost::Result<Box<dyn Features>> {
        Ok(Box::new(Layer(upload(rows, self.enter())?)))
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> genboost_boost::Result<Box<dyn Features>> {
        Ok(Box::new(self.next_layer(stage, layers)?))
    }

    fn scores(&self, head: &Head, layers: &Layers) -> genboost_boost::Result<Array2<f32>> {
        let Layer(features) = layers.get(layers.depth())?;
        let scores = Linear::head(head, self.enter())?.forward(features)?;
        Ok(download_matrix(&scores)?)
    }
}

impl Engine for TorchEngine {
    fn name(&self) -> String {
        format!("torch ({})", self.device)
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> genboost_boost::Result<Box<dyn Trainer + 'a>> {
        Ok(Box::new(TorchTrainer::new(problem, self.enter())?))
    }
}
