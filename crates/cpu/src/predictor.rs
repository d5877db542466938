//! Prediction from weights that are laid out once.

use std::fmt;

use genboost_boost::error::check_finite;
use genboost_boost::error::expect_count;
use genboost_boost::{Model, Result, best_class};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::forward::{PackedStage, Scratch, Strip, for_each_strip};
use crate::kernels::{InstructionSet, with_widest_vectors};
use crate::layer::Layer;

/// One round of a model, ready to predict. [`CpuEngine::predictor`](crate::CpuEngine::predictor)
/// makes it. A row's scores do not depend on the other rows or on the number of threads.
pub struct Predictor {
    input_width: usize,
    stages: Vec<PackedStage>,
    head: PackedStage,
    threads: usize,
}

impl Predictor {
    pub(crate) fn new(
        set: InstructionSet,
        threads: usize,
        model: &Model,
        round: usize,
    ) -> Result<Self> {
        let (network, head) = model.network(round)?;
        let (mut shapes, mut stages) = (vec![model.input_shape()], Vec::new());
        for stage in network.iter().chain(&head.hidden) {
            stages.push(PackedStage::new(set, stage, &shapes)?);
            shapes.push(stage.shape());
        }
        let head = PackedStage::head(set, head, stages.len(), shapes[stages.len()].values())?;
        Ok(Self {
            input_width: model.input_width(),
            stages,
            head,
            threads,
        })
    }

    /// Each row's score for each class, or its predicted numbers.
    pub fn scores(&self, features: ArrayView2<f32>) -> Result<Array2<f32>> {
        expect_count("feature columns", self.input_width, features.ncols())?;
        let features = features.as_standard_layout();
        let input = features.as_slice().unwrap_or_default();
        let is_finite = with_widest_vectors(
            #[inline(always)]
            || (input.iter()).fold(true, |all, value| all & value.is_finite()),
        );
        if !is_finite {
            // This slower pass says where.
            check_finite("feature", features.view())?;
        }
        let mut scores = Layer::zeros(features.nrows(), self.head.width);
        let work = self
            .stages
            .iter()
            .chain([&self.head])
            .map(PackedStage::work)
            .sum();
        let fill =
            |strip, scores: &mut [f32], state: &mut _| self.forward(input, strip, scores, state);
        for_each_strip(&mut scores.values, scores.width, work, self.threads, fill);
        scores.into_array()
    }

    /// The class of each row: the first of those with the highest score.
    pub fn classify(&self, features: ArrayView2<f32>) -> Result<Array1<usize>> {
        Ok(self.scores(features)?.map_axis(Axis(1), best_class))
    }

    fn forward(
        &self,
        input: &[f32],
        strip: Strip,
        scores: &mut [f32],
        (layers, scratch): &mut (Vec<Vec<f32>>, Scratch),
    ) {
        let mut run = |stage: &PackedStage, earlier: &[Vec<f32>], output: &mut [f32]| {
            let layer = |layer: usize| match layer.checked_sub(1) {
                None => strip.of(input, self.input_width),
                Some(stage) => strip.alone(&earlier[stage], self.stages[stage].width),
            };
            stage.forward(layer, output, scratch);
        };
        layers.resize(self.stages.len(), Vec::new());
        for (index, stage) in self.stages.iter().enumerate() {
            let (earlier, rest) = layers.split_at_mut(index);
            rest[0].resize(strip.rows * stage.width, 0.0);
            run(stage, earlier, &mut rest[0]);
        }
        run(&self.head, layers, scores);
    }
}

impl fmt::Debug for Predictor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Predictor"))
            .field("input_width", &self.input_width)
            .field("depth", &self.stages.len())
            .field("outputs", &self.head.width)
            .finish_non_exhaustive()
    }
}
