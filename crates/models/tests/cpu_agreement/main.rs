//! From the same start, the CPU engine's every loss and final weight match libtorch's, on each
//! instruction set and with 1 to 3 threads.

#![allow(clippy::unwrap_used, reason = "tests")]

#[allow(dead_code, reason = "shared with the CPU engine's own tests")]
mod common;
mod convolutions;
mod losses;

use std::sync::Arc;

use genboost_boost::network::{Activation, Block, Source, Stage};
use genboost_boost::{
    Booster, Examples, FirstBlock, Loss, Method, Model, Optimizer, Settings, Training, Update,
};
use genboost_cpu::{CpuEngine, InstructionSet};
use genboost_models::{Device, TorchEngine};
use ndarray::{Array1, Array2};

use crate::common::{Data, Watched, largest_difference, odd};

/// Sums in another order differ by about 1e-7, and that grows over a few dozen steps. Each step
/// moves the weights by a hundred times this tolerance, so a wrong gradient cannot hide in it.
const TOLERANCE: f32 = 2e-5;
/// Adam divides a gradient by its own size, so rounding decides the step of one that is near zero.
const ADAM_TOLERANCE: f32 = 5e-4;
/// bf16 keeps eight bits of each factor.
const BF16_TOLERANCE: f32 = 1e-2;

const METHODS: [Method; 6] = [
    Method::Additive,
    Method::Std,
    Method::Dense,
    Method::Cmplx,
    Method::Hybrid,
    Method::EndToEnd,
];

struct Case {
    settings: Settings,
    data: Data,
    /// In place of the data's classes.
    numbers: Option<Array2<f32>>,
    weights: Option<Array1<f32>>,
    plug_in: fn(Booster) -> Booster,
    start: fn(&mut [Stage]),
}

impl Case {
    /// Five steps a round, the last of them short.
    fn new(method: Method) -> Self {
        Self {
            settings: odd(method),
            data: Data::new(301, 19, 5),
            numbers: None,
            weights: None,
            plug_in: |booster| booster,
            start: |_| (),
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    fn fit(&self, mut engine: Watched) -> (Vec<f32>, Vec<f32>) {
        engine.start = self.start;
        let mut examples = match &self.numbers {
            Some(numbers) => Examples::numbers(self.data.x.view(), numbers.view()).unwrap(),
            None => self.data.examples(),
        };
        if let Some(weights) = &self.weights {
            examples = examples.weighted(weights.view()).unwrap();
        }
        let booster = Booster::new(self.settings.clone(), Arc::new(engine.clone())).unwrap();
        let model = (self.plug_in)(booster)
            .train(Training::new(examples))
            .unwrap();
        (engine.losses.lock().unwrap().clone(), all_weights(&model))
    }

    #[track_caller]
    fn check(&self) {
        let torch = TorchEngine::new(Device::Cpu, 1).unwrap();
        let (losses, weights) = self.fit(Watched::new(torch.with_full_precision()));
        assert!(losses.len() >= 5);
        let tolerance = match self.settings.optimizer {
            Optimizer::AdamW { .. } => ADAM_TOLERANCE,
            _ => TOLERANCE,
        };
        for set in InstructionSet::available() {
            for threads in 1..=3 {
                let ours = self.fit(Watched::new(
                    CpuEngine::new(threads).with_instruction_set(set),
                ));
                assert_eq!((ours.0.len(), ours.1.len()), (losses.len(), weights.len()));
                let gaps = [
                    largest_difference(&losses, &ours.0),
                    largest_difference(&weights, &ours.1),
                ];
                assert!(
                    gaps.iter().all(|&gap| gap < tolerance),
                    "losses and weights differ by {gaps:?} on {set} with {threads} threads: {:?}",
                    self.settings
                );
            }
        }
    }
}

fn all_weights(model: &Model) -> Vec<f32> {
    let (stages, head) = model.network(model.reports().len()).unwrap();
    let mut all = Vec::from_iter(head.weight.iter().chain(&head.bias).copied());
    for branch in stages
        .iter()
        .chain(&head.hidden)
        .flat_map(|stage| &stage.branches)
    {
        if let Block::Dense(dense) = &branch.block {
            all.extend(dense.weight.iter().chain(&dense.bias));
        }
        if let Block::Conv(conv) = &branch.block {
            all.extend(&conv.weight);
            all.extend(
                [&conv.scale, &conv.shift, &conv.mean, &conv.variance]
                    .into_iter()
                    .flatten(),
            );
        }
        if let Some(alpha) = branch.source.alpha() {
            all.extend(alpha);
        }
    }
    all
}

fn read_mixtures(stages: &mut [Stage]) {
    for (earlier, stage) in stages.iter_mut().enumerate().skip(1) {
        stage.branches[0].source = Source::Mixture(Array1::from_elem(earlier, 0.5));
    }
}

fn adam(settings: &mut Settings) {
    settings.optimizer = Optimizer::AdamW {
        beta1: 0.9,
        beta2: 0.95,
    };
    (settings.learning_rate, settings.weight_decay) = (0.002, 0.5);
}

#[test]
fn every_method_with_sgd() {
    for method in METHODS {
        Case::new(method)
            .with(|settings| settings.weight_decay = 0.02)
            .check();
    }
}

#[test]
fn every_method_with_adamw() {
    for method in METHODS {
        Case::new(method).with(adam).check();
    }
}

#[test]
fn the_input_added_to_the_mixture_or_side_by_side_with_the_layers() {
    for method in [Method::DenseSum, Method::DenseConcat] {
        Case::new(method).with(adam).check();
        Case::new(method)
            .with(|settings| settings.update = Update::Gradient)
            .check();
        // Layers both narrower and wider than the input, and than each other.
        Case::new(method)
            .with(|settings| {
                (settings.widths, settings.input_dropout) = (vec![7, 131, 12, 150], 0.1)
            })
            .check();
    }
}

#[test]
fn those_sources_in_stages_trained_together() {
    let sum: fn(Booster) -> Booster = |booster| booster.with_composition(Method::DenseSum);
    for plug_in in [sum, |booster| booster.with_composition(Method::DenseConcat)] {
        Case {
            plug_in,
            ..Case::new(Method::EndToEnd)
        }
        .check();
    }
}

#[test]
fn both_updates_with_both_losses_and_row_weights() {
    for update in [Update::Exact, Update::Gradient] {
        for loss in [Loss::CrossEntropy, Loss::Exponential] {
            let mut case = Case::new(Method::Dense);
            (case.settings.update, case.settings.loss) = (update, loss);
            case.weights = Some((0..301).map(|row| (row % 4) as f32).collect());
            case.check();
        }
    }
}

#[test]
fn dropout_smoothing_and_normalizing() {
    for method in [Method::Hybrid, Method::EndToEnd] {
        let regularise = |settings: &mut Settings| {
            (
                settings.dropout,
                settings.input_dropout,
                settings.label_smoothing,
            ) = (0.2, 0.1, 0.1);
            (settings.normalize, settings.carry_head) = (true, true);
        };
        Case::new(method).with(regularise).check();
    }
}

#[test]
fn blocks_of_several_layers_under_heads_with_a_hidden_one() {
    for method in METHODS {
        let deepen = |settings: &mut Settings| {
            (settings.layers, settings.head_widths) = (vec![2, 1, 3], vec![0, 40]);
            (settings.activation, settings.normalize) = (Activation::Sigmoid, true);
        };
        Case::new(method).with(deepen).check();
    }
}

#[test]
fn a_reweighted_or_whitened_input() {
    for (method, whiten) in [
        (Method::Reweighted, false),
        (Method::Reweighted, true),
        (Method::Dense, true),
    ] {
        let change = |settings: &mut Settings| {
            (settings.whiten, settings.activation) = (whiten, Activation::Sigmoid)
        };
        Case::new(method).with(change).check();
    }
}

#[test]
fn sigmoid_blocks() {
    for method in [Method::Dense, Method::EndToEnd] {
        Case::new(method)
            .with(|settings| settings.activation = Activation::Sigmoid)
            .check();
    }
}

#[test]
fn narrowing() {
    for method in [Method::Cmplx, Method::Hybrid] {
        Case::new(method)
            .with(|settings| settings.growth = Some(-37))
            .check();
    }
}

#[test]
fn a_head_alone() {
    Case::new(Method::Std)
        .with(|settings| settings.first_block = FirstBlock::Random)
        .check();
}

#[test]
fn extreme_shapes() {
    for (columns, classes, width, batch_size) in
        [(1, 2, 1, 1), (150, 70, 48, 16), (32, 26, 128, 64)]
    {
        let mut case = Case::new(Method::Dense);
        case.data = Data::new(3 * batch_size + 1, columns, classes);
        (
            case.settings.width,
            case.settings.batch_size,
            case.settings.epochs,
        ) = (width, batch_size, 2);
        case.check();
    }
}

#[test]
fn a_mixture_that_starts_at_zero() {
    let mut case = Case::new(Method::Dense);
    case.start = |stages| {
        for branch in stages.iter_mut().flat_map(|stage| &mut stage.branches) {
            if let (Source::Mixture(alpha), Block::Dense(dense)) =
                (&mut branch.source, &mut branch.block)
            {
                alpha.fill(0.0);
                dense.bias.fill(0.1);
            }
        }
    };
    case.check();
}

#[test]
fn stages_trained_together_that_read_a_mixture() {
    let mut case = Case::new(Method::EndToEnd);
    case.start = read_mixtures;
    // The model's own stages still read one layer, so `α` shows only through the losses and blocks.
    case.check();
}

#[test]
fn columns_that_are_mostly_zeros() {
    for (change, width) in [(adam as fn(&mut Settings), 131), (|_| (), 407)] {
        let mut case = Case::new(Method::Dense).with(change);
        (case.settings.width, case.settings.rounds) = (width, 2);
        case.data = Data::new(301, 150, 5);
        case.data.x.mapv_inplace(|x| x * f32::from(x.abs() > 1.2));
        case.check();
    }
}

#[test]
fn units_that_are_seldom_active() {
    for (change, batch_size) in [(adam as fn(&mut Settings), 50), (|_| (), 70)] {
        let mut case = Case::new(Method::Hybrid).with(change);
        (case.settings.width, case.settings.batch_size) = (200, batch_size);
        case.start = |stages| {
            for branch in stages.iter_mut().flat_map(|stage| &mut stage.branches) {
                if let Block::Dense(dense) = &mut branch.block {
                    dense.bias.fill(-0.3);
                }
            }
        };
        case.check();
    }
}

#[test]
fn wide_blocks_in_bf16_stay_near_f32_and_narrow_ones_are_f32() {
    for method in [Method::Dense, Method::EndToEnd] {
        let case = Case::new(method).with(|settings| settings.width = 519);
        let exact = case.fit(Watched::new(TorchEngine::new(Device::Cpu, 1).unwrap()));
        for set in InstructionSet::available() {
            let ours = case.fit(Watched::new(
                CpuEngine::new(2).with_instruction_set(set).with_bf16(),
            ));
            for gap in [
                largest_difference(&exact.0, &ours.0),
                largest_difference(&exact.1, &ours.1),
            ] {
                assert!((TOLERANCE..BF16_TOLERANCE).contains(&gap), "{gap} on {set}");
            }
        }
    }
    let [plain, asked] = [CpuEngine::new(2), CpuEngine::new(2).with_bf16()]
        .map(|engine| Case::new(Method::Dense).fit(Watched::new(engine)));
    assert_eq!(plain, asked);
}
