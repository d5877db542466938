//! Every round's wiring and shape, fixed before training.

use crate::composition::Composition;
use crate::error::{Result, require};
use crate::network::{Conv, Source, Stage};
use crate::settings::{BlockKind, Settings, by_round};
use crate::shape::Shape;
use crate::wiring::{Reads, Wiring};

const MAX_WIDTH: usize = 1 << 20;

/// The size of a window of rows whose layers are computed together, and the most rows in one.
pub(crate) const WINDOW_BYTES: usize = 32 << 20;
pub(crate) const MAX_WINDOW_ROWS: usize = 16_384;

pub(crate) struct Plan {
    wirings: Vec<Wiring>,
    block: BlockKind,
    /// By layer, the input first.
    shapes: Vec<Shape>,
    /// By layer, the side of the squares that its head averages.
    head_pools: Vec<usize>,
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
            block: settings.block,
            shapes: vec![input],
            head_pools: vec![1],
            last_reader: vec![0; settings.rounds + 1],
        };
        let (mut shape, mut head_pool) = (input, settings.head_pool);
        for round in 1..=settings.rounds {
            let mut wiring = composition.wiring(round, settings);
            wiring.shortcut &= round > 1;
            check(&wiring, round)?;
            for &reads in &wiring.reads {
                plan.last_reader[Source::new(reads, round).layers()].fill(round);
            }
            if wiring.pool {
                (shape, head_pool) = (shape.halved(), head_pool.div_ceil(2));
            }
            plan.shapes.push(shape.with_channels(wiring.width));
            let side = shape.height.min(shape.width);
            let squares = by_round(&settings.head_squares, round);
            let pool = squares.map_or(head_pool.min(side), |squares| (side / squares).max(1));
            plan.head_pools.push(pool);
            plan.wirings.push(wiring);
        }
        Ok(plan)
    }

    pub(crate) fn stages(&self) -> usize {
        self.wirings.len()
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

    /// The shape of what the head on `layer` reads.
    pub(crate) fn head_input(&self, layer: usize) -> Shape {
        self.shapes[layer].averaged(self.head_pools[layer])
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
                && branches
                    .map(|branch| branch.source.reads())
                    .eq(wiring.reads.iter().copied())
        };
        stages.len() <= self.stages() && (1..).zip(stages).all(follows)
    }

    /// The most values in a row of any layer up to `depth`, or of a concatenation of them.
    pub(crate) fn widest(&self, depth: usize) -> usize {
        let values = self.shapes[..=depth].iter().map(|shape| shape.values());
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
        self.shapes.iter().map(|shape| shape.values()).sum()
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

fn check(wiring: &Wiring, round: usize) -> Result<()> {
    let in_range = (1..=MAX_WIDTH).contains(&wiring.width);
    let width = format_args!("{} in round {round}", wiring.width);
    require(in_range, "width", width, "from 1 to 1,048,576")?;
    let exists = |reads: &Reads| match *reads {
        Reads::Input | Reads::Concatenation => true,
        Reads::Round(earlier) => (1..round).contains(&earlier),
        Reads::Mixture | Reads::InputAndMixture => round > 1,
    };
    let valid = !wiring.reads.is_empty() && wiring.reads.iter().all(exists);
    let reads = format_args!("{:?} in round {round}", wiring.reads);
    require(valid, "reads", reads, "the input or earlier rounds")
}
