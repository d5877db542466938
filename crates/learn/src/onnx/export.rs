//! The whole graph: every member, and their blend.

use std::collections::BTreeMap;

use super::cells::OnnxCells;
use super::features::Features;
use super::graph::{Graph, Value};
use super::proto::Entry;
use super::{answers, network, scaling, trees};
use crate::encode::Statistics;
use crate::error::{Error, Result};
use crate::loss::Loss;
use crate::member::Member;
use crate::model::{Model, Part};

const IMAGE: &str = "image";
const PIXELS: &str = "images by height, width and channel, from 0 to 1";
const READS_NOTHING: &str = "it reads no column, and gives every row the same answer";

impl Model {
    /// The bytes of an ONNX file that predicts as the model does, for operator set 20.
    ///
    /// It takes a vector for each column in use, under the column's name: strings for categories,
    /// and doubles for numbers and for times, which are seconds since 1970. Images come as `image`.
    /// It gives `label` and `probabilities`, or `value`. A model that reads free text is refused.
    pub fn to_onnx(&self, cells: &OnnxCells) -> Result<Vec<u8>> {
        if self.parts.is_empty() {
            return Err(Error::NoOnnx(READS_NOTHING));
        }
        let columns = self.encoder.sources().into_iter().map(|source| source.name);
        let mut graph = Graph::new(columns);
        let scores = match self.encoder.image() {
            Some(shape) => {
                let image =
                    graph.input::<f32>(IMAGE, &[shape.height, shape.width, shape.channels], PIXELS);
                self.blend(&mut graph, |_, _, _| Some(image.clone()))?
            }
            None => self.blend_of_table(&mut graph, cells)?,
        };
        let mut metadata = Vec::new();
        match &self.header.loss {
            Loss::CrossEntropy(_) => {
                answers::classes(&mut graph, &scores, self.names(), self.threshold());
                metadata.extend(self.names().iter().enumerate().map(|(class, name)| Entry {
                    key: format!("class_{class}"),
                    value: name.clone(),
                }));
            }
            Loss::Squared(units) => answers::numbers(&mut graph, &scores, units),
        }
        graph.finish(metadata)
    }

    fn blend_of_table(&self, graph: &mut Graph, cells: &OnnxCells) -> Result<Value> {
        let none = Statistics::default();
        let statistics = |fold: usize| self.statistics.get(fold).unwrap_or(&none);
        let features = Features::new(graph, &self.encoder, statistics(0), cells)?;
        let (mut of_fold, mut of_form) = (BTreeMap::new(), BTreeMap::new());
        self.blend(graph, |graph, part, number| {
            let (scaler, fold) = (self.scaler(part)?, self.fold_of(number));
            let (matrix, order) = &*of_fold.entry(fold).or_insert_with(|| {
                let blocks = features.of_fold(graph, statistics(fold));
                (graph.join(&blocks.matrices), blocks.features)
            });
            let inputs = of_form.entry((part.header.form, fold));
            Some(
                inputs
                    .or_insert_with(|| scaling::inputs(graph, scaler, matrix, order))
                    .clone(),
            )
        })
    }

    /// The scores, given the `inputs` of each part's member of some number.
    fn blend(
        &self,
        graph: &mut Graph,
        mut inputs: impl FnMut(&mut Graph, &Part, usize) -> Option<Value>,
    ) -> Result<Value> {
        let mut sum = None;
        for part in &self.parts {
            let (header, weight) = (&part.header, part.header.weight / part.members.len() as f32);
            for (number, member) in &part.members {
                let inputs = inputs(graph, part, *number).ok_or(Error::NoOnnx(READS_NOTHING))?;
                let mut scores = match &**member {
                    Member::Network(own) => network::scores(graph, own, header.rounds, &inputs)?,
                    Member::Trees(own) => trees::scores(graph, own, header.rounds, &inputs),
                };
                if let Some(warp) = header.warp {
                    scores = answers::unwarped(graph, &scores, warp);
                }
                sum = Some(graph.add_scaled(sum, weight, scores));
            }
        }
        sum.ok_or(Error::NoOnnx(READS_NOTHING))
    }
}
