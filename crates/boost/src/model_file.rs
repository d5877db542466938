//! A [`Model`] in an [`Archive`]: one JSON entry for its layout, and a tensor for each array.
//!
//! Reading checks every shape, so a model that opens can be evaluated.

use std::collections::BTreeMap;
use std::path::Path;

use ndarray::{Array, Dimension, IntoDimension};
use serde::{Deserialize, Serialize};

use crate::architecture::Module;
use crate::archive::{Archive, damaged};
use crate::error::{Error, Result};
use crate::method::Method;
use crate::model::{Model, Report};
use crate::network::{Activation, Block, Branch, Conv, Dense, Head, Rescale, Source, Stage};
use crate::plan::Plan;
use crate::settings::Settings;
use crate::shape::Shape;
use crate::target::Task;

#[derive(Serialize, Deserialize)]
struct Layout {
    input: Shape,
    #[serde(rename = "classes")]
    outputs: usize,
    /// Whether the outputs are numbers, and not the scores of classes.
    #[serde(default)]
    numbers: bool,
    settings: Settings,
    stages: Vec<StageLayout>,
    head_pools: Vec<usize>,
    /// By round, for the heads that have one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    head_layers: BTreeMap<usize, StageLayout>,
    reports: Vec<Report>,
}

#[derive(Serialize, Deserialize)]
struct StageLayout {
    shape: Shape,
    shortcut: bool,
    #[serde(default)]
    hidden_layers: usize,
    step: f32,
    rescale_factor: Option<f32>,
    branches: Vec<BranchLayout>,
}

#[derive(Serialize, Deserialize)]
struct BranchLayout {
    layer: usize,
    mixture: bool,
    /// Whether it also reads the input: beside a mixture, or else with every layer, side by side.
    #[serde(default)]
    input: bool,
    block: BlockLayout,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BlockLayout {
    Dense(Activation),
    Conv(Activation),
    Module { name: String, weights: Vec<String> },
}

impl Model {
    /// The name of its entry in a file that holds just this model.
    pub const ENTRY: &str = "model";

    /// Writes a file that holds just this model, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.store(&mut archive, Self::ENTRY)?;
        archive.save(path)
    }

    /// Reads a file that [`Self::save`] wrote. Blocks of your own then need [`Self::with_block`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::restore(&Archive::load(path)?, Self::ENTRY)
    }

    /// Adds every round to `archive`, as the entry `name` and tensors whose names start with it.
    /// A [`WeakLearner`](crate::WeakLearner)'s blocks cannot be stored.
    pub fn store(&self, archive: &mut Archive, name: &str) -> Result<()> {
        let mut stages = Vec::new();
        for (number, stage) in (1..).zip(&self.stages) {
            stages.push(store_stage(
                stage,
                archive,
                &format!("{name}.stage{number}"),
            )?);
        }
        let mut head_layers = BTreeMap::new();
        for (round, head) in (1..).zip(&self.heads) {
            if let Some(hidden) = &head.hidden {
                let name = format!("{name}.head{round}");
                head_layers.insert(round, store_stage(hidden, archive, &name)?);
            }
            archive.put_array(&format!("{name}.head{round}.weight"), head.weight.view());
            archive.put_array(&format!("{name}.head{round}.bias"), head.bias.view());
        }
        let layout = Layout {
            input: self.input,
            outputs: self.outputs(),
            numbers: matches!(self.task, Task::Numbers(_)),
            settings: self.settings.clone(),
            stages,
            head_pools: self.heads.iter().map(|head| head.pool).collect(),
            head_layers,
            reports: self.reports.clone(),
        };
        archive.put(name, &layout)
    }

    /// Reads the model that [`Self::store`] added under `name`.
    pub fn restore(archive: &Archive, name: &str) -> Result<Self> {
        let mut layout: Layout = archive.get(name)?;
        let task = match layout.numbers {
            true => Task::Numbers(layout.outputs),
            false => Task::Classes(layout.outputs),
        };
        let sized =
            (1..=u32::MAX as usize).contains(&layout.input.values()) && task.check().is_ok();
        let counted = !layout.reports.is_empty() && layout.head_pools.len() == layout.reports.len();
        sound(sized && counted, name)?;

        let mut model = Self::empty(layout.input, task, layout.settings);
        let mut shapes = vec![layout.input];
        for (number, stage) in (1..).zip(layout.stages) {
            let arrays = Arrays {
                archive,
                name: format!("{name}.stage{number}"),
            };
            let stage = restore_stage(stage, &arrays, &shapes)?;
            shapes.push(stage.shape());
            model.stages.push(stage);
        }
        let mut depth = 0;
        for ((round, report), pool) in (1..).zip(&layout.reports).zip(layout.head_pools) {
            let arrays = Arrays {
                archive,
                name: format!("{name}.head{round}"),
            };
            let deeper = (depth + 1..shapes.len()).contains(&report.depth);
            sound(report.round == round && deeper && pool >= 1, &arrays.name)?;
            depth = report.depth;
            let hidden = layout.head_layers.remove(&round);
            let hidden = hidden.map(|stage| restore_stage(stage, &arrays, &shapes[..=depth]));
            let hidden = hidden.transpose()?;
            let read = hidden.as_ref().map_or(shapes[depth], Stage::shape);
            model.heads.push(Head {
                hidden,
                weight: arrays.get("weight", (layout.outputs, read.averaged(pool).values()))?,
                bias: arrays.get("bias", layout.outputs)?,
                pool,
            });
        }
        model.reports = layout.reports;
        if !model.follows_its_method() {
            model.settings.method = Method::Custom;
        }
        Ok(model)
    }

    /// The stages say how the model is wired, and its settings must not claim otherwise.
    fn follows_its_method(&self) -> bool {
        let settings = &self.settings;
        settings.method == Method::EndToEnd
            || settings
                .check()
                .and_then(|()| Plan::new(&settings.method, settings, self.input))
                .is_ok_and(|plan| plan.is_followed_by(&self.stages))
    }
}

fn store_stage(stage: &Stage, archive: &mut Archive, name: &str) -> Result<StageLayout> {
    let mut branches = Vec::new();
    for (index, branch) in stage.branches.iter().enumerate() {
        let (mut arrays, block) = match &branch.block {
            Block::Dense(dense) => (
                vec![
                    ("weight", dense.weight.view().into_dyn()),
                    ("bias", dense.bias.view().into_dyn()),
                ],
                BlockLayout::Dense(dense.activation),
            ),
            Block::Conv(conv) => {
                let mut arrays = vec![("weight", conv.weight.view().into_dyn())];
                let vectors = [&conv.scale, &conv.shift, &conv.mean, &conv.variance];
                let names = ["scale", "shift", "mean", "variance"].into_iter();
                arrays.extend(names.zip(vectors.map(|vector| vector.view().into_dyn())));
                (arrays, BlockLayout::Conv(conv.activation))
            }
            Block::Module(module) => {
                for (part, values) in &module.weights {
                    archive.put_array(&format!("{name}.block{index}.module.{part}"), values.view());
                }
                let (name, weights) = (
                    module.name.clone(),
                    module.weights.keys().cloned().collect(),
                );
                (Vec::new(), BlockLayout::Module { name, weights })
            }
            Block::Custom(_) => return Err(Error::Unsavable("a weak learner's block".to_owned())),
        };
        let source = &branch.source;
        arrays.extend(
            source
                .alpha()
                .map(|alpha| ("alpha", alpha.view().into_dyn())),
        );
        for (part, values) in arrays {
            archive.put_array(&format!("{name}.block{index}.{part}"), values);
        }
        branches.push(BranchLayout {
            layer: source.last_layer(),
            mixture: source.alpha().is_some(),
            input: matches!(
                source,
                Source::InputAndMixture(_) | Source::Concatenation(_)
            ),
            block,
        });
    }
    if let Some(rescale) = &stage.rescale {
        archive.put_array(&format!("{name}.centre"), rescale.centre.view());
    }
    Ok(StageLayout {
        shape: stage.shape(),
        shortcut: stage.shortcut,
        hidden_layers: stage.hidden_layers,
        step: stage.step,
        rescale_factor: stage.rescale.as_ref().map(|rescale| rescale.factor),
        branches,
    })
}

/// `earlier` has the shape of each layer before the stage.
fn restore_stage(layout: StageLayout, arrays: &Arrays, earlier: &[Shape]) -> Result<Stage> {
    let (shape, width) = (layout.shape, layout.shape.channels);
    let same_size = earlier[earlier.len() - 1].with_channels(width);
    let follows = shape == same_size || shape == same_size.halved();
    sound(follows && !layout.branches.is_empty(), &arrays.name)?;

    let mut branches = Vec::new();
    for (index, branch) in layout.branches.into_iter().enumerate() {
        let name = format!("{}.block{index}", arrays.name);
        sound(branch.layer < earlier.len(), &name)?;
        let arrays = Arrays { name, ..*arrays };
        let source = match (branch.mixture, branch.input) {
            (false, false) => Source::Layer(branch.layer),
            (false, true) => Source::Concatenation(branch.layer),
            (true, false) => Source::Mixture(arrays.get("alpha", branch.layer)?),
            (true, true) => Source::InputAndMixture(arrays.get("alpha", branch.layer)?),
        };
        let inputs = source.width(earlier);
        let block = match branch.block {
            BlockLayout::Dense(activation) => Block::Dense(Dense {
                weight: arrays.get("weight", (width, inputs))?,
                bias: arrays.get("bias", width)?,
                activation,
            }),
            BlockLayout::Conv(activation) => Block::Conv(Conv {
                weight: arrays.get("weight", (width, inputs * Conv::TAPS))?,
                scale: arrays.get("scale", width)?,
                shift: arrays.get("shift", width)?,
                mean: arrays.get("mean", width)?,
                variance: arrays.get("variance", width)?,
                activation,
            }),
            BlockLayout::Module { name, weights } => {
                let array = |part: String| {
                    let values =
                        (arrays.archive).array(&format!("{}.module.{part}", arrays.name))?;
                    Ok((part, values))
                };
                Block::Module(Module {
                    name,
                    weights: weights.into_iter().map(array).collect::<Result<_>>()?,
                    architecture: None,
                })
            }
        };
        branches.push(Branch { source, block });
    }
    let rescale = |factor| {
        arrays
            .get("centre", width)
            .map(|centre| Rescale { centre, factor })
    };
    Ok(Stage {
        width,
        size: [shape.height, shape.width],
        shortcut: layout.shortcut,
        hidden_layers: layout.hidden_layers,
        step: layout.step,
        branches,
        rescale: layout.rescale_factor.map(rescale).transpose()?,
    })
}

/// The tensors whose names start with `name`.
struct Arrays<'a> {
    archive: &'a Archive,
    name: String,
}

impl Arrays<'_> {
    fn get<D: Dimension>(
        &self,
        part: &str,
        shape: impl IntoDimension<Dim = D>,
    ) -> Result<Array<f32, D>> {
        let name = format!("{}.{part}", self.name);
        let values = self.archive.array(&name)?;
        let shaped = values.raw_dim() == shape.into_dimension() && !values.is_empty();
        sound(
            shaped && values.iter().all(|value| value.is_finite()),
            &name,
        )?;
        Ok(values)
    }
}

fn sound(holds: bool, name: &str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(damaged(format_args!(
        "`{name}` does not fit the rest of the model"
    )))
}
