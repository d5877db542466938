//! Every round's wiring and shape, fixed before training.

use crate::composition::Composition;
use crate::error::{Result, require};
use crate::network::{Conv, Source, Stage};
use crate::settings::{BlockKind, FirstBlock, Settings, Update, by_round};
use crate::shape::Shape;
use crate::wiring::{Reads, Wiring};

const MAX_WIDTH: usize = 1 << 20;
const MAX_LAYERS: usize = 16;

/// The size of a window of rows whose layers are computed together, and the most rows in one.
pub(crate) const WINDOW_BYTES: usize = 32 << 20;
pub(crate) const MAX_WINDOW_ROWS: usize = 16_384;

pub(crate) struct Plan {
    /// By stage, of which a round has one for each of its layers. They name layers, not rounds.
    wirings: Vec<Wiring>,
    /// The last layer of each round, from a round 0 that is the input.
    depths: Vec<usize>,
    block: BlockKind,
    /// By layer, the input first.
    shapes: Vec<Shape>,
    /// By layer, the side of the squares that its head averages.
    head_pools: Vec<usize>,
    /// By layer, the shape of any hidden layer in its head.
    head_layers: Vec<Option<Shape>>,
    /// By layer, the last stage that reads it.
    last_reader: Vec<usize>,
}

impl Plan {
    pub(crate) fn new(
        composition: &dyn Composition,
        settings: &Settings,
        input: Shape,
    ) -> Result<Self> {
        let mut plan = Self {
            wirings: Vec::new(),
            depths: vec![0],
            block: settings.block,
            shapes: vec![input],
            head_pools: vec![1],
            head_layers: vec![None],
            last_reader: vec![0],
        };
        let (mut shape, mut head_pool) = (input, settings.head_pool);
        for round in 1..=settings.rounds {
            let mut first = composition.wiring(round, settings);
            first.shortcut &= round > 1;
            let hidden = by_round(&settings.head_widths, round).filter(|&width| width > 0);
            check(&first, hidden, round, settings)?;
            for reads in &mut first.reads {
                if let Reads::Round(earlier) = reads {
                    *earlier = plan.depths[*earlier];
                }
            }
            if first.pool {
                (shape, head_pool) = (shape.halved(), head_pool.div_ceil(2));
            }
            shape = shape.with_channels(first.width);
            let hidden = hidden.map(|width| shape.halved().with_channels(width));
            let (read, pool) =
                hidden.map_or((shape, head_pool), |own| (own, head_pool.div_ceil(2)));
            let side = read.height.min(read.width);
            let squares = by_round(&settings.head_squares, round);
            let pool = squares.map_or(pool.min(side), |squares| (side / squares).max(1));

            for layer in 1..=first.layers {
                let stage = plan.stages() + 1;
                let mut wiring = match layer {
                    1 => first.clone(),
                    _ => Wiring::new(first.width, [Reads::Round(stage - 1)]),
                };
                wiring.shortcut = first.shortcut && layer == first.layers;
                if wiring.shortcut {
                    plan.last_reader[stage - layer] = stage;
                }
                for &reads in &wiring.reads {
                    plan.last_reader[Source::new(reads, stage).layers()].fill(stage);
                }
                plan.last_reader.push(0);
                plan.shapes.push(shape);
                plan.head_pools.push(pool);
                plan.head_layers.push(hidden);
                plan.wirings.push(wiring);
            }
            plan.depths.push(plan.stages());
        }
        Ok(plan)
    }

    pub(crate) fn stages(&self) -> usize {
        self.wirings.len()
    }

    /// The stages up to the end of `round`.
    pub(crate) fn depth_after(&self, round: usize) -> usize {
        self.depths[round]
    }

    pub(crate) fn round_of(&self, stage: usize) -> usize {
        self.depths.partition_point(|&depth| depth < stage)
    }

    /// The stages of its round that come before `stage`.
    pub(crate) fn hidden_layers(&self, stage: usize) -> usize {
        stage - 1 - self.depths[self.round_of(stage) - 1]
    }

    /// Whether any round reads the input through a linear map.
    pub(crate) fn maps_input(&self) -> bool {
        self.wirings.iter().any(Wiring::maps_input)
    }

    /// The wiring of a stage, counted from 1.
    pub(crate) fn wiring(&self, stage: usize) -> &Wiring {
        &self.wirings[stage - 1]
    }

    pub(crate) fn shape(&self, layer: usize) -> Shape {
        self.shapes[layer]
    }

    pub(crate) fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    pub(crate) fn head_pool(&self, layer: usize) -> usize {
        self.head_pools[layer]
    }

    /// The shape of the hidden layer of the head on `layer`, if it has one.
    pub(crate) fn head_layer(&self, layer: usize) -> Option<Shape> {
        self.head_layers[layer]
    }

    /// The shape of what the weights of the head on `layer` multiply.
    pub(crate) fn head_input(&self, layer: usize) -> Shape {
        (self.head_layers[layer].unwrap_or(self.shapes[layer])).averaged(self.head_pools[layer])
    }

    /// The weights in one output unit of a block.
    pub(crate) fn fan_in(&self, stage: usize, reads: Reads) -> usize {
        let width = Source::new(reads, stage).width(&self.shapes);
        match self.block {
            BlockKind::Dense => width,
            BlockKind::Conv => width * Conv::TAPS,
        }
    }

    /// Whether `stages` are wired as its first ones are.
    pub(crate) fn is_followed_by(&self, stages: &[Stage]) -> bool {
        let follows = |(number, stage): (usize, &Stage)| {
            let (wiring, branches) = (self.wiring(number), stage.branches.iter());
            (stage.shape(), stage.shortcut) == (self.shape(number), wiring.shortcut)
                && stage.hidden_layers == self.hidden_layers(number)
                && branches
                    .map(|branch| branch.source.reads())
                    .eq(wiring.reads.iter().copied())
        };
        stages.len() <= self.stages() && (1..).zip(stages).all(follows)
    }

    /// The most values in a row of any layer up to `depth`, or of a concatenation of them.
    pub(crate) fn widest(&self, depth: usize) -> usize {
        let shapes = self.shapes[..=depth].iter().chain(&self.head_layers[depth]);
        let values = shapes.map(|shape| shape.values());
        let reads = || {
            self.wirings[..depth]
                .iter()
                .flat_map(|wiring| &wiring.reads)
        };
        match reads().any(|reads| matches!(reads, Reads::Concatenation | Reads::InputAndMixture)) {
            true => values.sum(),
            false => values.max().unwrap_or(0),
        }
    }

    /// The values in a row of all layers together.
    pub(crate) fn total_width(&self) -> usize {
        let hidden = self
            .head_layers
            .iter()
            .flatten()
            .map(|shape| shape.values());
        let layers = self.shapes.iter().map(|shape| shape.values());
        layers.chain(hidden.max()).sum()
    }

    /// Whether `layer` is still needed once the layers up to `depth` exist.
    pub(crate) fn is_needed(&self, layer: usize, depth: usize) -> bool {
        layer == depth || self.last_reader[layer] > depth
    }

    /// The rows in a window: whole batches, and at least one.
    pub(crate) fn window_rows(&self, batch_size: usize) -> usize {
        (window_rows(self.total_width()) / batch_size).max(1) * batch_size
    }
}

/// The rows in a window of layers that are `total_width` wide in all.
pub(crate) fn window_rows(total_width: usize) -> usize {
    (WINDOW_BYTES / size_of::<f32>() / total_width).clamp(1, MAX_WINDOW_ROWS)
}

/// `hidden` is the width of any hidden layer in the round's head.
fn check(wiring: &Wiring, hidden: Option<usize>, round: usize, settings: &Settings) -> Result<()> {
    for width in [wiring.width].into_iter().chain(hidden) {
        let shown = format_args!("{width} in round {round}");
        require(
            (1..=MAX_WIDTH).contains(&width),
            "width",
            shown,
            "from 1 to 1,048,576",
        )?;
    }
    let layers = wiring.layers;
    require(
        (1..=MAX_LAYERS).contains(&layers),
        "layers",
        layers,
        "from 1 to 16",
    )?;
    if layers > 1 || hidden.is_some() {
        let rule = "exact, with a trained first block, for several layers in a round or a head";
        let is_joint =
            settings.update == Update::Exact && settings.first_block == FirstBlock::Trained;
        require(is_joint, "update", "of one layer", rule)?;
    }
    if wiring.whitened || wiring.reweighted {
        let rule = "dense for a whitened or reweighted input";
        require(settings.block == BlockKind::Dense, "block", "conv", rule)?;
        let joins = |reads: &Reads| matches!(reads, Reads::InputAndMixture | Reads::Concatenation);
        let rule = "the input apart from the features, if it is whitened or reweighted";
        require(
            !wiring.reads.iter().any(joins),
            "reads",
            "both joined",
            rule,
        )?;
    }
    let exists = |reads: &Reads| match *reads {
        Reads::Input | Reads::Concatenation => true,
        Reads::Round(earlier) => (1..round).contains(&earlier),
        Reads::Mixture | Reads::InputAndMixture => round > 1,
    };
    let valid = !wiring.reads.is_empty() && wiring.reads.iter().all(exists);
    let reads = format_args!("{:?} in round {round}", wiring.reads);
    require(valid, "reads", reads, "the input or earlier rounds")
}
