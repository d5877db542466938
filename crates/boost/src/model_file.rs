//! A [`Model`] in an [`Archive`]: one JSON entry for its layout, and a tensor for each array.
//!
//! Reading checks every shape, so a model that opens can be evaluated.

use std::path::Path;

use ndarray::{Array, Dimension, IntoDimension};
use serde::{Deserialize, Serialize};

use crate::archive::{Archive, damaged};
use crate::error::{Error, Result};
use crate::model::{Model, Report};
use crate::network::{Activation, Block, Branch, Conv, Dense, Head, Rescale, Source, Stage};
use crate::settings::Settings;
use crate::shape::Shape;

/// The name of the model in a file that holds nothing else.
const SOLE_MODEL: &str = "model";

#[derive(Serialize, Deserialize)]
struct Layout {
    input: Shape,
    classes: usize,
    settings: Settings,
    stages: Vec<StageLayout>,
    head_pools: Vec<usize>,
    reports: Vec<Report>,
}

#[derive(Serialize, Deserialize)]
struct StageLayout {
    shape: Shape,
    shortcut: bool,
    step: f32,
    rescale_factor: Option<f32>,
    branches: Vec<BranchLayout>,
}

#[derive(Serialize, Deserialize)]
struct BranchLayout {
    layer: usize,
    mixture: bool,
    block: BlockLayout,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BlockLayout {
    Dense(Activation),
    Conv(Activation),
}

impl Model {
    /// Writes a file that holds just this model, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.store(&mut archive, SOLE_MODEL)?;
        archive.save(path)
    }

    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::restore(&Archive::load(path)?, SOLE_MODEL)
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
        for (round, head) in (1..).zip(&self.heads) {
            archive.put_array(&format!("{name}.head{round}.weight"), head.weight.view());
            archive.put_array(&format!("{name}.head{round}.bias"), head.bias.view());
        }
        let layout = Layout {
            input: self.input,
            classes: self.classes,
            settings: self.settings.clone(),
            stages,
            head_pools: self.heads.iter().map(|head| head.pool).collect(),
            reports: self.reports.clone(),
        };
        archive.put(name, &layout)
    }

    /// Reads the model that [`Self::store`] added under `name`.
    pub fn restore(archive: &Archive, name: &str) -> Result<Self> {
        let layout: Layout = archive.get(name)?;
        let sized = (1..=u32::MAX as usize).contains(&layout.input.values()) && layout.classes >= 2;
        let counted = !layout.reports.is_empty() && layout.head_pools.len() == layout.reports.len();
        sound(sized && counted, name)?;

        let mut model = Self::empty(layout.input, layout.classes, layout.settings);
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
            model.heads.push(Head {
                weight: arrays.get(
                    "weight",
                    (layout.classes, shapes[depth].averaged(pool).values()),
                )?,
                bias: arrays.get("bias", layout.classes)?,
                pool,
            });
        }
        model.reports = layout.reports;
        Ok(model)
    }
}

fn store_stage(stage: &Stage, archive: &mut Archive, name: &str) -> Result<StageLayout> {
    let mut branches = Vec::new();
    for (index, branch) in stage.branches.iter().enumerate() {
        let (weight, mut vectors, block) = match &branch.block {
            Block::Dense(dense) => (
                &dense.weight,
                vec![("bias", &dense.bias)],
                BlockLayout::Dense(dense.activation),
            ),
            Block::Conv(conv) => {
                let vectors = vec![
                    ("scale", &conv.scale),
                    ("shift", &conv.shift),
                    ("mean", &conv.mean),
                    ("variance", &conv.variance),
                ];
                (&conv.weight, vectors, BlockLayout::Conv(conv.activation))
            }
            Block::Custom(_) => return Err(Error::Unsavable("a weak learner's block".to_owned())),
        };
        if let Source::Mixture(alpha) = &branch.source {
            vectors.push(("alpha", alpha));
        }
        archive.put_array(&format!("{name}.block{index}.weight"), weight.view());
        for (part, values) in vectors {
            archive.put_array(&format!("{name}.block{index}.{part}"), values.view());
        }
        branches.push(BranchLayout {
            layer: branch.source.last_layer(),
            mixture: matches!(branch.source, Source::Mixture(_)),
            block,
        });
    }
    if let Some(rescale) = &stage.rescale {
        archive.put_array(&format!("{name}.centre"), rescale.centre.view());
    }
    Ok(StageLayout {
        shape: stage.shape(),
        shortcut: stage.shortcut,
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
        let (arrays, inputs) = (Arrays { name, ..*arrays }, earlier[branch.layer].channels);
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
        };
        let source = match branch.mixture {
            true => Source::Mixture(arrays.get("alpha", branch.layer)?),
            false => Source::Layer(branch.layer),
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
