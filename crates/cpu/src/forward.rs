//! The forward pass of a frozen dense stage or a head, on a strip of rows at a time.

use genboost_boost::error::expect_count;
use genboost_boost::network::{Head, Stage};
use genboost_boost::{Result, Shape};
use ndarray::{Array1, Array2};

use crate::kernels::{
    Combine, InstructionSet, Joined, Lookahead, Nonlinearity, Panels, Rows, without_denormals,
};
use crate::{team, wiring};

/// The rows that go through a stage together. Each strip reads all the weights once.
const STRIP: usize = 96;

/// The multiply-adds that repay starting a thread.
const WORK_PER_THREAD: usize = 20_000_000;

/// A stage with its weights laid out for the product. A head is a stage of one linear block.
pub(crate) struct PackedStage {
    set: InstructionSet,
    pub(crate) width: usize,
    shortcut: Option<usize>,
    step: f32,
    branches: Vec<PackedBranch>,
    rescale: Option<(Panels, f32)>,
}

struct PackedBranch {
    /// Each layer that it reads, with its share.
    terms: Vec<(usize, f32)>,
    concatenated: bool,
    /// One row for each input.
    weights: Panels,
    bias: Panels,
    nonlinearity: Nonlinearity,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Scratch {
    input: Panels,
    linear: Panels,
    sum: Panels,
    joined: Joined,
}

impl PackedStage {
    /// A stage on top of layers of these `shapes`.
    pub(crate) fn new(set: InstructionSet, stage: &Stage, shapes: &[Shape]) -> Result<Self> {
        let pack = |branch: wiring::DenseBranch| {
            let inputs = branch.block.weight.ncols();
            expect_count("inputs of a block", branch.source.width(shapes), inputs)?;
            let terms = branch.source.terms(shapes).into_iter();
            Ok(PackedBranch {
                terms: terms.map(|term| (term.layer, term.share)).collect(),
                concatenated: branch.is_concatenated(),
                weights: transposed(set, &branch.block.weight),
                bias: one_row(&branch.block.bias),
                nonlinearity: branch.nonlinearity,
            })
        };
        let rescale = stage.rescale.as_ref();
        if let Some(rescale) = rescale {
            expect_count("centres", stage.width, rescale.centre.len())?;
        }
        Ok(Self {
            set,
            width: stage.width,
            shortcut: stage.added_layer(shapes.len() - 1),
            step: stage.step,
            branches: wiring::branches(stage)?
                .into_iter()
                .map(pack)
                .collect::<Result<_>>()?,
            rescale: rescale.map(|rescale| (one_row(&rescale.centre), rescale.factor)),
        })
    }

    /// The linear part of a head, on a `layer` that is `width` wide.
    pub(crate) fn head(
        set: InstructionSet,
        head: &Head,
        layer: usize,
        width: usize,
    ) -> Result<Self> {
        wiring::check_head(head, width)?;
        let branch = PackedBranch {
            terms: vec![(layer, 1.0)],
            concatenated: false,
            weights: transposed(set, &head.weight),
            bias: one_row(&head.bias),
            nonlinearity: Nonlinearity::Identity,
        };
        Ok(Self {
            set,
            width: head.bias.len(),
            shortcut: None,
            step: 1.0,
            branches: vec![branch],
            rescale: None,
        })
    }

    /// The layers that it reads.
    pub(crate) fn reads(&self) -> impl Iterator<Item = usize> {
        let terms = self.branches.iter().flat_map(|branch| &branch.terms);
        terms.map(|&(layer, _)| layer).chain(self.shortcut)
    }

    /// The multiply-adds for one row.
    pub(crate) fn work(&self) -> usize {
        let inputs = self.branches.iter().map(|branch| branch.weights.rows());
        inputs.sum::<usize>() * self.width.max(crate::kernels::LANES)
    }

    /// Fills `output` with the stage's values for the rows that `layer` gives of each layer.
    pub(crate) fn forward<'a>(
        &self,
        layer: impl Fn(usize) -> Rows<'a>,
        output: &mut [f32],
        scratch: &mut Scratch,
    ) {
        let (set, rows) = (self.set, output.len() / self.width);
        let Scratch {
            input,
            linear,
            sum,
            joined,
        } = scratch;
        linear.reshape(rows, self.width);
        sum.reshape(rows, self.width);
        match self.shortcut {
            Some(previous) => set.gather(layer(previous), Combine::Replace(1.0), sum),
            None => sum.clear(),
        }
        for branch in &self.branches {
            input.reshape(rows, branch.weights.rows());
            let terms = branch.terms.iter();
            match branch.concatenated {
                true => set.concatenate(terms.map(|&(source, _)| layer(source)), joined, input),
                false => set.mix(terms.map(|&(source, share)| (layer(source), share)), input),
            }
            set.multiply_sparse(input, &branch.weights, linear, &mut Lookahead::default());
            set.activate_examples(branch.nonlinearity, self.step, linear, &branch.bias, sum);
        }
        if let Some((centre, factor)) = &self.rescale {
            set.rescale(sum, centre, *factor);
        }
        set.scatter(sum, Combine::Replace(1.0), output, self.width, 0);
    }
}

/// Rows of the input that are computed together.
#[derive(Clone, Copy)]
pub(crate) struct Strip {
    pub(crate) first: usize,
    pub(crate) rows: usize,
}

impl Strip {
    /// This strip of a matrix that has all the rows.
    pub(crate) fn of(self, values: &[f32], width: usize) -> Rows<'_> {
        self.alone(&values[self.first * width..], width)
    }

    /// A matrix that has only this strip's rows.
    pub(crate) fn alone(self, values: &[f32], width: usize) -> Rows<'_> {
        static IN_ORDER: [usize; STRIP] = {
            let (mut rows, mut row) = ([0; STRIP], 0);
            while row < STRIP {
                rows[row] = row;
                row += 1;
            }
            rows
        };
        Rows::new(values, width, &IN_ORDER[..self.rows])
    }
}

/// Shares the rows of `output`, each `width` wide and costing `work` multiply-adds, among up to
/// `threads` threads. Each thread has a state `S` of its own.
pub(crate) fn for_each_strip<S: Default>(
    output: &mut [f32],
    width: usize,
    work: usize,
    threads: usize,
    fill: impl Fn(Strip, &mut [f32], &mut S) + Sync,
) {
    let threads = threads.min((output.len() / width).saturating_mul(work) / WORK_PER_THREAD);
    let strips = output.chunks_mut(STRIP * width).enumerate();
    team::share(strips, threads, |(index, output), state| {
        let strip = Strip {
            first: index * STRIP,
            rows: output.len() / width,
        };
        without_denormals(|| fill(strip, output, state));
    });
}

fn one_row(values: &Array1<f32>) -> Panels {
    Panels::from_fn(1, values.len(), |_, column| values[column])
}

pub(crate) fn transposed(set: InstructionSet, weight: &Array2<f32>) -> Panels {
    let (outputs, inputs) = weight.dim();
    let weight = weight.as_standard_layout();
    let all = Vec::from_iter(0..outputs);
    let rows = Rows::new(weight.as_slice().unwrap_or_default(), inputs, &all);
    let (mut straight, mut turned) = (
        Panels::zeros(outputs, inputs),
        Panels::zeros(inputs, outputs),
    );
    set.gather(rows, Combine::Replace(1.0), &mut straight);
    set.transpose(&straight, &mut turned);
    turned
}
