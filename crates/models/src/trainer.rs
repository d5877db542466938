//! Optimiser steps with autograd.
//!
//! Labels and row numbers go to the device once for a whole run of steps, and the losses come
//! back once at its end, so no step waits for the host.

use genboost_boost::engine::{Objective, Problem, Steps, Trainer, TrainerState};
use genboost_boost::network::{Head, Stage};
use ndarray::{Array1, ArrayView1};
use tch::{Device, Kind, Tensor};

use crate::batch::Batch;
use crate::block::TorchHead;
use crate::gathered::Gathered;
use crate::loss::BatchLoss;
use crate::optimizer::FlatOptimizer;
use crate::stage::TorchStage;
use crate::tensors::{Failure, Result, download_into, indices, upload};

pub(crate) struct TorchTrainer {
    device: Device,
    stages: Vec<TorchStage>,
    map_kind: Kind,
    /// About the most values of the frozen layers to gather at once.
    piece_values: usize,
    steps_taken: u64,
    head: TorchHead,
    objective: Objective,
    optimizer: FlatOptimizer,
    batch_size: usize,
    head_dropout: Option<Tensor>,
    input_dropout: Option<Tensor>,
}

impl TorchTrainer {
    pub(crate) fn new(
        problem: &Problem,
        device: Device,
        map_kind: Kind,
        piece_values: usize,
    ) -> Result<Self> {
        let (mut shapes, mut stages) = (problem.frozen.to_vec(), Vec::new());
        for stage in problem.stages {
            stages.push(TorchStage::new(stage, &shapes, device)?);
            shapes.push(stage.shape());
        }
        let head = TorchHead::new(problem.head, device)?;

        let head_weights = head
            .parameters()
            .into_iter()
            .filter(|_| problem.trains_head);
        let weights = stages.iter().flat_map(TorchStage::weights);
        let weights = Vec::from_iter(weights.chain(head_weights));
        let alphas = Vec::from_iter(stages.iter().flat_map(TorchStage::alphas));
        let optimizer =
            FlatOptimizer::new(problem.optimizer, problem.weight_decay, &weights, &alphas)?;

        let table = |table: Option<&[f32]>| table.map(|t| upload(ArrayView1::from(t), device));
        Ok(Self {
            device,
            stages,
            map_kind,
            piece_values,
            steps_taken: 0,
            head,
            objective: problem.objective.clone(),
            optimizer,
            batch_size: problem.batch_size,
            head_dropout: table(problem.head_dropout).transpose()?,
            input_dropout: table(problem.input_dropout).transpose()?,
        })
    }

    fn take_steps(&mut self, steps: &Steps) -> Result<Vec<f32>> {
        let batches = |values: Tensor| values.f_split(self.batch_size as i64, 0);
        let offsets = batches(indices(steps.dropout_offsets, self.device)?)?;
        let loss = BatchLoss::new(&self.objective, steps.target, self.device)?;

        let row_values: usize = steps
            .layers
            .shapes()
            .iter()
            .map(|shape| shape.values())
            .sum();
        let piece_steps = self.piece_values.div_ceil(row_values * self.batch_size);
        let pieces =
            indices(steps.rows, self.device)?.f_split((piece_steps * self.batch_size) as i64, 0)?;

        let mut losses = Vec::with_capacity(steps.rates.len());
        for rows in pieces {
            let count = rows.numel();
            let gathered = Gathered::new(steps.layers, Some(rows), self.map_kind);
            for start in (0..count).step_by(self.batch_size) {
                let (step, length) = (losses.len(), self.batch_size.min(count - start));
                let batch = Batch::new(&gathered, (start as i64, length as i64));
                self.steps_taken += 1;
                let scores = self.scores(batch, &offsets[step])?;
                let first = step * self.batch_size;
                let (descended, value) = loss.of(&scores, first..first + length)?;
                self.optimizer.step(&descended, steps.rates[step].into())?;
                losses.push(value);
            }
        }
        let mut on_host = Array1::zeros(losses.len());
        download_into(&Tensor::f_stack(&losses, 0)?, &mut on_host)?;
        Ok(on_host.to_vec())
    }

    /// Every tensor that a step changes, if all are known.
    fn changing(&self) -> Option<Vec<&Tensor>> {
        let mut tensors = Vec::from(self.optimizer.state()?);
        for block in self.stages.iter().flat_map(TorchStage::blocks) {
            tensors.extend(block.statistics()?);
        }
        Some(tensors)
    }

    /// The forward pass of a step, with each row's dropout masks at its offset.
    fn scores<'a>(&'a self, mut batch: Batch<'a>, offsets: &'a Tensor) -> Result<Tensor> {
        batch.training_step = Some(self.steps_taken);
        batch.input_dropout = self.input_dropout.as_ref().map(|table| (table, offsets));
        for stage in &self.stages {
            stage.forward(&mut batch)?;
        }
        let head_dropout = self.head_dropout.as_ref().map(|table| (table, offsets));
        self.head.forward(batch.last()?, head_dropout)
    }
}

impl Trainer for TorchTrainer {
    fn run(&mut self, steps: &Steps) -> genboost_boost::Result<Vec<f32>> {
        Ok(tch::with_grad(|| self.take_steps(steps))?)
    }

    fn store(&self, stages: &mut [Stage], head: &mut Head) -> genboost_boost::Result<()> {
        for (trained, stage) in self.stages.iter().zip(stages) {
            trained.store(stage)?;
        }
        Ok(self.head.store(head)?)
    }

    fn state(&self) -> genboost_boost::Result<Option<TrainerState>> {
        let Some(tensors) = self.changing() else {
            return Ok(None);
        };
        let mut arrays = Vec::new();
        for tensor in tensors {
            let mut array = Array1::zeros(tensor.numel());
            download_into(tensor, &mut array)?;
            arrays.push(array);
        }
        let steps = self.steps_taken;
        Ok(Some(TrainerState { steps, arrays }))
    }

    fn restore(&mut self, state: &TrainerState) -> genboost_boost::Result<bool> {
        let lengths = state.arrays.iter().map(Array1::len);
        let fits = |tensors: &Vec<&Tensor>| tensors.iter().map(|one| one.numel()).eq(lengths);
        let Some(tensors) = self.changing().filter(fits) else {
            return Ok(false);
        };
        for (tensor, array) in tensors.into_iter().zip(&state.arrays) {
            let values = upload(array.view(), self.device)?;
            tensor
                .shallow_clone()
                .f_copy_(&values)
                .map_err(Failure::from)?;
        }
        self.steps_taken = state.steps;
        Ok(true)
    }
}
