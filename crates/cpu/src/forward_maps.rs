//! The forward pass of a frozen convolutional stage, or of a head that pools, a few images at a time.

use genboost_boost::engine::Layers;
use genboost_boost::error::expect_count;
use genboost_boost::network::{Conv, Head, Stage, Term};
use genboost_boost::{Result, Shape};

use crate::forward::{self, PackedStage, for_each_strip, transposed};
use crate::kernels::{
    Affine, Combine, Filters, Image, InstructionSet, Maps, Nonlinearity, Patches, TAPS,
    images_at_once, without_denormals,
};
use crate::layer::Layer;
use crate::team;
use crate::wiring::{self, ConvBranch};

/// The multiply-adds that a thread takes on at once.
const WORK_PER_TURN: usize = 50_000_000;

/// A layer that a stage reads, or `None` for the one that it writes over, and that layer's shape.
type Source<'a> = (Option<&'a Layer>, Shape);

struct FrozenBranch<'a> {
    /// Each layer that it reads, with its share.
    terms: Vec<(Source<'a>, f32)>,
    input: Shape,
    filters: Filters,
    normalization: Affine,
    nonlinearity: Nonlinearity,
}

impl<'a> FrozenBranch<'a> {
    fn new(
        set: InstructionSet,
        branch: ConvBranch,
        size: Shape,
        shapes: &[Shape],
        source: impl Fn(usize) -> Result<Source<'a>>,
    ) -> Result<Self> {
        let (block, input) = (branch.block, branch.input(size));
        let term = |Term { layer, share, .. }| Ok((source(layer)?, share));
        let terms = branch.source.terms(shapes).into_iter();
        let terms: Vec<_> = terms.map(term).collect::<Result<_>>()?;
        let channels = terms.last().map_or(0, |((_, shape), _)| shape.channels);
        expect_count("inputs of a block", channels, input.channels)?;
        let mut normalization = Affine::zeros(size.channels);
        for channel in 0..size.channels {
            let factor = block.scale[channel] / (block.variance[channel] + Conv::EPSILON).sqrt();
            normalization.set(channel, block.mean[channel], factor, block.shift[channel]);
        }
        let mut filters = Filters::zeros(input.channels, size.channels);
        set.prepare_filters(&transposed(set, &block.weight), &mut filters);
        Ok(Self {
            terms,
            input,
            filters,
            normalization,
            nonlinearity: branch.nonlinearity,
        })
    }
}

/// One thread's working memory.
#[derive(Default)]
struct Scratch {
    inputs: Vec<Maps>,
    linears: Vec<Maps>,
    sums: Vec<Maps>,
    patches: [Patches; 2],
}

/// The layer that `stage` makes after `layers`. If their last one has been `taken` out, it must
/// have the same shape, and is written over.
pub(crate) fn next_layer(
    set: InstructionSet,
    threads: usize,
    stage: &Stage,
    layers: &Layers,
    taken: Option<Layer>,
) -> Result<Layer> {
    let (shape, shapes) = (stage.shape(), layers.shapes());
    let source = |layer: usize| match taken.is_some() && layer == layers.depth() {
        true => Ok((None, shape)),
        false => Ok((Some(layers.get(layer)?), shapes[layer])),
    };
    let branches = wiring::conv_branches(stage)?.into_iter();
    let branches = branches.map(|branch| FrozenBranch::new(set, branch, shape, shapes, source));
    let branches = branches.collect::<Result<Vec<_>>>()?;
    let previous = stage.added_layer(layers.depth()).map(source).transpose()?;
    let rescale = rescaling(stage)?;

    let forward = |first: usize, outputs: &mut [f32], scratch: &mut Scratch| {
        let count = outputs.len() / shape.values();
        let image = |row: usize, (layer, shape)| match layer {
            Some(layer) => Layer::image(layer, row, shape),
            None => Image {
                values: &outputs[(row - first) * shape.values()..][..shape.values()],
                shape,
            },
        };
        let linears = shaped(&mut scratch.linears, count, shape);
        let sums = shaped(&mut scratch.sums, count, shape);
        for (row, sum) in (first..).zip(&mut *sums) {
            let shortcut = previous.map(|source| image(row, source));
            start_sum(set, shortcut, shape, sum);
        }
        for branch in &branches {
            let inputs = shaped(&mut scratch.inputs, count, branch.input);
            for (row, input) in (first..).zip(&mut *inputs) {
                for (index, &(source, share)) in branch.terms.iter().enumerate() {
                    set.gather_image(image(row, source), Combine::term(index, share), input);
                }
            }
            set.convolve(inputs, &branch.filters, linears, &mut scratch.patches);
            for (linear, sum) in linears.iter().zip(&mut *sums) {
                let affine = &branch.normalization;
                set.activate_maps(branch.nonlinearity, stage.step, linear, affine, sum);
            }
        }
        for (sum, output) in sums.iter_mut().zip(outputs.chunks_mut(shape.values())) {
            if let Some(rescale) = &rescale {
                set.rescale_maps(sum, rescale);
            }
            set.average(sum, 1, output);
        }
    };

    let mut next = taken.unwrap_or_else(|| Layer::zeros(layers.rows(), shape.values()));
    let inputs = branches.iter().map(|branch| branch.input.channels);
    let work = shape.values() * TAPS * inputs.sum::<usize>();
    let together = images_at_once(shape);
    let rows_per_turn = WORK_PER_TURN
        .div_ceil(work.max(1))
        .next_multiple_of(together);
    let turns = next.values.chunks_mut(rows_per_turn * shape.values());
    let threads = threads.min(turns.len());
    team::share(turns.enumerate(), threads, |(turn, outputs), scratch| {
        let firsts = (turn * rows_per_turn..).step_by(together);
        for (first, outputs) in firsts.zip(outputs.chunks_mut(together * shape.values())) {
            without_denormals(|| forward(first, outputs, scratch));
        }
    });
    Ok(next)
}

/// The first `count` of `all`, with `shape` and arbitrary values. It allocates only to grow.
pub(crate) fn shaped(all: &mut Vec<Maps>, count: usize, shape: Shape) -> &mut [Maps] {
    all.resize_with(all.len().max(count), Maps::default);
    all[..count].iter_mut().for_each(|maps| maps.reshape(shape));
    &mut all[..count]
}

/// Makes `sum` the shortcut of a stage of `shape`, or zeros if it has none.
pub(crate) fn start_sum(
    set: InstructionSet,
    shortcut: Option<Image>,
    shape: Shape,
    sum: &mut Maps,
) {
    sum.reshape(shape);
    match shortcut {
        Some(image) => set.gather_image(image, Combine::Replace(1.0), sum),
        None => sum.clear(),
    }
}

fn rescaling(stage: &Stage) -> Result<Option<Affine>> {
    let Some(rescale) = &stage.rescale else {
        return Ok(None);
    };
    expect_count("centres", stage.width, rescale.centre.len())?;
    let mut affine = Affine::zeros(stage.width);
    for (channel, &centre) in rescale.centre.iter().enumerate() {
        affine.set(channel, centre, rescale.factor, 0.0);
    }
    Ok(Some(affine))
}

/// The scores of `head` on the last of `layers`.
pub(crate) fn scores(
    set: InstructionSet,
    threads: usize,
    head: &Head,
    layers: &Layers,
) -> Result<Layer> {
    let (last, shape) = (
        layers.get::<Layer>(layers.depth())?,
        layers.shapes()[layers.depth()],
    );
    let features = wiring::averages(shape, head.pool)?;
    let linear = PackedStage::head(set, head, 0, features)?;
    let mut scores = Layer::zeros(layers.rows(), linear.width);
    for_each_strip(
        &mut scores.values,
        linear.width,
        // Reading a value from memory takes as long as many multiply-adds.
        linear.work() + 16 * shape.values(),
        threads,
        |strip, output, (maps, averages, scratch): &mut (Maps, Vec<f32>, forward::Scratch)| {
            averages.resize(strip.rows * features, 0.0);
            for (row, averages) in (strip.first..).zip(averages.chunks_mut(features)) {
                start_sum(set, Some(last.image(row, shape)), shape, maps);
                set.average(maps, head.pool, averages);
            }
            linear.forward(|_| strip.alone(averages, features), output, scratch);
        },
    );
    Ok(scores)
}
