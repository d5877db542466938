//! The engine itself.

use std::num::NonZero;

use genboost_boost::engine::{Engine, Evaluator, Features, Layers, Problem, Trainer};
use genboost_boost::network::{Block, Head, Stage};
use ndarray::{Array2, ArrayView2};
use tch::{Kind, Tensor};

use crate::batch::Batch;
use crate::block::TorchHead;
use crate::conv::cpu_has_bf16;
use crate::cuda::{self, Card};
use crate::device::{Device, DeviceError, try_a_kernel};
use crate::gathered::Gathered;
use crate::module::Built;
use crate::stage::TorchStage;
use crate::tensors::{Layer, Result, download_matrix, upload};
use crate::trainer::TorchTrainer;

/// The values in one piece of the layers that are being made or gathered. It bounds the scratch memory.
const PIECE_VALUES: usize = 1 << 20;
/// A GPU would finish a smaller piece sooner than the next could be launched.
const GPU_PIECE_VALUES: usize = 1 << 24;
/// Room on a GPU for cuDNN's workspaces and the pieces, which a fit's budget does not count.
const GPU_RESERVE_BYTES: u64 = 1 << 30;

/// Trains and evaluates with libtorch. Rows and features stay on its device.
#[derive(Clone, Debug)]
pub struct TorchEngine {
    device: Device,
    threads: i32,
    /// The precision of feature maps.
    map_kind: Kind,
    /// The fits that divide the GPU's memory among them.
    fits: u64,
}

impl TorchEngine {
    /// An engine on `device` that uses up to `threads` CPU threads, and at least one.
    ///
    /// On a GPU it turns off TF32 and cuDNN's unrepeatable algorithms, for the whole process.
    pub fn new(device: Device, threads: usize) -> std::result::Result<Self, DeviceError> {
        let device = device.resolve()?;
        let has_bf16 = match device {
            Device::Cuda(index) => {
                cuda::make_exact();
                let card = Card::describe(index).ok_or(DeviceError::Unusable(index))?;
                try_a_kernel(index)?;
                card.has_bf16
            }
            _ => cpu_has_bf16(),
        };
        Ok(Self {
            device,
            threads: threads.clamp(1, 1024) as i32,
            map_kind: if has_bf16 {
                Kind::BFloat16
            } else {
                Kind::Float
            },
            fits: 1,
        })
    }

    /// Keeps to an equal share of a GPU's memory, as so many fits run on it at once.
    #[must_use]
    pub fn sharing_device(mut self, fits: NonZero<usize>) -> Self {
        self.fits = fits.get() as u64;
        self
    }

    /// Keeps convolutions in f32. Otherwise they run in bf16 where the hardware has it, with f32
    /// weights. Dense blocks are always f32.
    #[must_use]
    pub fn with_full_precision(mut self) -> Self {
        self.map_kind = Kind::Float;
        self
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

    fn piece_values(&self) -> usize {
        match self.device {
            Device::Cuda(_) => GPU_PIECE_VALUES,
            _ => PIECE_VALUES,
        }
    }

    /// A matrix with a row for each of `layers`, computed a piece at a time.
    fn in_pieces(
        &self,
        layers: &Layers,
        (columns, kind): (usize, Kind),
        compute: impl Fn(&mut Batch) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let rows = layers.rows() as i64;
        let output = Tensor::f_empty([rows, columns as i64], (kind, self.device.to_tch()))?;
        let widest = layers
            .shapes()
            .iter()
            .fold(columns, |widest, shape| widest.max(shape.values()));
        let piece_rows = self.piece_values().div_ceil(widest);
        let all = Gathered::new(layers, None, self.map_kind);
        for start in (0..rows).step_by(piece_rows) {
            let length = (piece_rows as i64).min(rows - start);
            let mut batch = Batch::new(&all, (start, length));
            let piece = compute(&mut batch)?.f_flatten(1, -1)?;
            output.f_narrow(0, start, length)?.f_copy_(&piece)?;
        }
        Ok(output)
    }
}

impl Evaluator for TorchEngine {
    fn load(&self, rows: ArrayView2<f32>) -> genboost_boost::Result<Box<dyn Features>> {
        Ok(Box::new(Layer(upload(rows, self.enter())?)))
    }

    fn applies(&self, stage: &Stage) -> bool {
        stage.branches.iter().all(|branch| match &branch.block {
            Block::Dense(_) | Block::Conv(_) => true,
            Block::Module(module) => Built::knows(module),
            _ => false,
        })
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> genboost_boost::Result<Box<dyn Features>> {
        let kind = if layers.shapes()[0].pixels() > 1 {
            self.map_kind
        } else {
            Kind::Float
        };
        let columns = stage.shape().values();
        let stage = TorchStage::new(stage, layers.shapes(), self.enter())?;
        let layer = self.in_pieces(layers, (columns, kind), |batch| {
            stage.forward(batch)?;
            batch.last()
        })?;
        Ok(Box::new(Layer(layer)))
    }

    fn scores(&self, head: &Head, layers: &Layers) -> genboost_boost::Result<Array2<f32>> {
        let outputs = head.bias.len();
        let head = TorchHead::new(head, self.enter())?;
        let scores = self.in_pieces(layers, (outputs, Kind::Float), |batch| {
            head.forward(batch.last()?, None)
        })?;
        Ok(download_matrix(&scores)?)
    }
}

impl Engine for TorchEngine {
    fn name(&self) -> String {
        format!("torch ({})", self.device)
    }

    fn map_value_bytes(&self) -> usize {
        self.map_kind.elt_size_in_bytes()
    }

    fn device_memory(&self) -> Option<u64> {
        let Device::Cuda(index) = self.device else {
            return None;
        };
        let card = Card::describe(index).unwrap_or_default();
        let share = card.free_bytes.min(card.total_bytes / self.fits);
        // The allocator rounds sizes up, and leaves gaps.
        Some((share / 20 * 19).saturating_sub(GPU_RESERVE_BYTES))
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> genboost_boost::Result<Box<dyn Trainer + 'a>> {
        Ok(Box::new(TorchTrainer::new(
            problem,
            self.enter(),
            self.map_kind,
            self.piece_values(),
        )?))
    }
}
