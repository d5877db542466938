//! A rough cost of a run: for `--dry-run`, to start the long ones first and to tell the time left.
//!
//! The CPU engine's constants are fitted to the records of the `standard` scale, on one core with
//! AVX-512. The time left depends only on their ratios, as it is scaled by how fast the work has
//! gone so far.

use genboost_boost::{Method, Settings, Update};
use genboost_learn::{Estimator, Options, Task};

use crate::data::HOLD_OUT;
use crate::fit::{Recipe, Resources, Trees};
use crate::study::layout::LAYOUT;
use crate::study::run::{Run, Stage};

/// A process with libtorch loaded and no data.
const PROCESS: Cost = Cost {
    seconds: 0.5,
    bytes: 380e6,
};
/// Loading and scaling one value.
const PER_VALUE: f64 = 1e-8;
/// One value in one level of one tree.
const PER_TREE_VALUE: f64 = 8e-10;
/// Past this many features, a node's histograms outgrow the cache and a value costs more.
const CACHED_FEATURES: f64 = 700.0;
const VALUE_BYTES: f64 = 4.0;
/// The time to apply a frozen block, as a share of the time to train it.
const FORWARD_SHARE: f64 = 0.45;
/// How much longer a block takes when the gradient also passes through it, to a mixture.
const THROUGH_TO_MIXTURE: f64 = 1.2;
/// The same to the block before.
const THROUGH_TO_BLOCK: f64 = 2.0;
/// The time to mix in one earlier value, as a share of that of a block's output.
const MIXTURE_SHARE: f64 = 0.5;
/// What each thread after the first adds to a fit's speed.
const FURTHER_THREAD: f64 = 0.6;

/// Seconds for the parts of a training step.
struct Speed {
    /// One layer in one step, outside the arithmetic.
    layer: f64,
    /// One weight and one row or pixel, forward and backward.
    product: f64,
    /// One output of a block: its activation, normalisation and shortcut.
    output: f64,
}

const CPU_DENSE: Speed = Speed {
    layer: 3e-6,
    product: 1.7e-11,
    output: 7e-10,
};
const CPU_CONV: Speed = Speed {
    layer: 2e-5,
    product: 4.5e-12,
    output: 2.8e-9,
};
const TORCH_DENSE: Speed = Speed {
    layer: 7e-5,
    product: 6e-11,
    output: 1e-9,
};
const TORCH_CONV: Speed = Speed {
    layer: 2e-4,
    product: 2e-11,
    output: 4e-9,
};

impl Speed {
    fn of(resources: &Resources, shape: Shape) -> &'static Self {
        match (resources.prefers_torch(), shape.image.is_some()) {
            (false, false) => &CPU_DENSE,
            (false, true) => &CPU_CONV,
            (true, false) => &TORCH_DENSE,
            (true, true) => &TORCH_CONV,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    /// The largest resident size.
    pub bytes: f64,
}

/// A run's rows, as expected before they are loaded.
#[derive(Clone, Copy)]
struct Shape {
    rows: f64,
    scored_rows: f64,
    features: f64,
    classes: f64,
    /// That of an image, if it is convolved.
    image: Option<genboost_boost::Shape>,
}

impl Shape {
    fn pixels(self) -> f64 {
        self.image.map_or(1, |image| image.pixels()) as f64
    }

    fn of(run: &Run) -> Self {
        let data = &LAYOUT.datasets[&run.dataset];
        let within = |limit: Option<usize>, all: usize| limit.unwrap_or(all).min(all) as f64;
        let rows = within(run.limits.train_rows, data.train_rows);
        let (rows, scored_rows) = match run.stage {
            Stage::Search => (rows * (1.0 - HOLD_OUT), rows * HOLD_OUT),
            Stage::Final => (rows, within(run.limits.test_rows, data.test_rows)),
        };
        let image = run.dataset.parse().ok();
        let image = image.and_then(genboost_data::Benchmark::image_shape);
        let image = image.filter(|_| data.conv);
        Self {
            rows,
            scored_rows,
            features: data.features as f64,
            classes: data.classes as f64,
            image: image.map(Into::into),
        }
    }
}

fn memory(resources: &Resources) -> f64 {
    resources.memory.map_or(f64::MAX, |bytes| bytes as f64)
}

/// On a CPU, whatever the device.
pub fn cost(run: &Run, resources: &Resources) -> Cost {
    let shape = Shape::of(run);
    let speed = Speed::of(resources, shape);
    let memory = memory(resources);
    let fit = match Recipe::read(run.learner, &run.settings, run.seed) {
        Ok(Recipe::Boost(settings)) => networks(&settings, settings.method, shape, speed, memory),
        // Its members keep no features.
        Ok(Recipe::AdaBoost(members)) => Cost {
            bytes: 4.0 * VALUE_BYTES * shape.rows * shape.features,
            ..networks(&members.settings, Method::Additive, shape, speed, f64::MAX)
        },
        Ok(Recipe::Tuned(options)) => tuned(options, shape, resources),
        Ok(Recipe::XgBoost(settings)) => trees(&settings, shape),
        Err(_) => Cost::default(),
    };
    let values = (shape.rows + shape.scored_rows) * shape.features;
    let threads = 1.0 + FURTHER_THREAD * (resources.threads - 1) as f64;
    Cost {
        seconds: PROCESS.seconds + PER_VALUE * values + fit.seconds / threads,
        bytes: PROCESS.bytes + fit.bytes.min(memory).max(2.0 * VALUE_BYTES * values),
    }
}

/// The relative times of a boosted fit's rounds. A wide block over a few columns can take a
/// thirtieth of the time of the block after it.
pub struct Pace(Vec<f64>);

impl Pace {
    pub fn of(settings: &Settings, run: &Run, resources: &Resources) -> Self {
        if settings.method == Method::EndToEnd {
            return Self(vec![1.0]);
        }
        let shape = Shape::of(run);
        let speed = Speed::of(resources, shape);
        Self(Rounds::of(settings, settings.method, shape, speed, memory(resources)).seconds)
    }

    /// The share of the time that has passed after `rounds`, the last of them perhaps in part.
    pub fn share_after(&self, rounds: f64) -> f64 {
        let passed = (self.0.iter().enumerate())
            .map(|(before, time)| time * (rounds - before as f64).clamp(0.0, 1.0));
        passed.sum::<f64>() / self.0.iter().sum::<f64>()
    }
}

/// What one row costs in a block.
struct Block {
    /// To train on it once.
    seconds: f64,
    /// To apply it once it is frozen.
    frozen_seconds: f64,
    /// The values of its features.
    values: f64,
}

fn blocks(settings: &Settings, method: Method, shape: Shape, speed: &Speed) -> Vec<Block> {
    let conv = shape.image.is_some();
    let (kernel, default_growth) = if conv { (9.0, 8) } else { (1.0, 5) };
    let growth = match method {
        Method::Cmplx | Method::Hybrid => {
            (settings.growth).unwrap_or(settings.width as isize / default_growth) as f64
        }
        _ => 0.0,
    };
    let per_layer = speed.layer / settings.batch_size as f64;
    let mut blocks = Vec::new();
    let (mut pixels, mut before, mut earlier_values) = (shape.pixels(), 0.0, 0.0);
    for round in 0..settings.rounds {
        let written =
            (settings.widths.get(round).or(settings.widths.last())).map(|&width| width as f64);
        let width = written
            .unwrap_or(settings.width as f64 + growth * round as f64)
            .max(1.0);
        if settings.pool && round > 0 && width > before {
            pixels /= 4.0;
        }
        let block = |inputs: f64| {
            per_layer + pixels * width * (speed.product * kernel * inputs + speed.output)
        };
        let (first, inner) = (block(shape.features / shape.pixels()), block(before));
        let head = per_layer + speed.product * width * shape.classes;
        let mixture = MIXTURE_SHARE * speed.output * earlier_values;
        let reads_input = round == 0 || matches!(method, Method::Additive | Method::Reweighted);
        let seconds = match method {
            _ if reads_input => first + head,
            Method::Dense | Method::Hybrid => first + THROUGH_TO_MIXTURE * inner + mixture + head,
            Method::EndToEnd => THROUGH_TO_BLOCK * inner,
            _ => inner + head,
        };
        let layers = settings.layers.get(round).or(settings.layers.last());
        let further = layers.map_or(0.0, |&layers| (layers as f64 - 1.0) * block(width));
        let values = pixels * width;
        blocks.push(Block {
            seconds: seconds + THROUGH_TO_BLOCK * further,
            frozen_seconds: FORWARD_SHARE * (further + if reads_input { first } else { inner }),
            values,
        });
        earlier_values += values;
        before = width;
    }
    blocks
}

/// The cost of a fit's rounds.
struct Rounds {
    /// For one row in one epoch of each.
    seconds: Vec<f64>,
    bytes: f64,
}

impl Rounds {
    /// Layers that do not fit in `memory` are computed again in each epoch.
    fn of(settings: &Settings, method: Method, shape: Shape, speed: &Speed, memory: f64) -> Self {
        let blocks = blocks(settings, method, shape, speed);
        // The gradient update freezes its block before it trains the head, so the last layer is kept too.
        let frozen_in = |round: usize| match method {
            Method::EndToEnd => 0,
            _ => round + usize::from(settings.update == Update::Gradient),
        };
        let bytes_at = |depth: usize| {
            let layers = blocks[..depth].iter().rev().map(|block| block.values);
            let kept: f64 = match method {
                Method::Dense | Method::DenseSum | Method::DenseConcat | Method::Hybrid => {
                    layers.sum()
                }
                _ => layers.take(2).sum(),
            };
            VALUE_BYTES * shape.rows * (kept + 2.0 * shape.features)
        };
        let cached = (1..=frozen_in(blocks.len() - 1))
            .take_while(|&depth| bytes_at(depth) <= memory)
            .count();
        let seconds = |(round, block): (usize, &Block)| {
            let again = blocks[..frozen_in(round)].iter().skip(cached);
            block.seconds + again.map(|block| block.frozen_seconds).sum::<f64>()
        };
        Self {
            seconds: blocks.iter().enumerate().map(seconds).collect(),
            bytes: (0..=cached).map(bytes_at).fold(0.0, f64::max),
        }
    }
}

fn networks(settings: &Settings, method: Method, shape: Shape, speed: &Speed, memory: f64) -> Cost {
    let rounds = Rounds::of(settings, method, shape, speed, memory);
    let passes = match settings.update {
        Update::Gradient => 1.5,
        _ => 1.0,
    };
    let rows = shape.rows * (settings.epochs as f64 * passes + 1.0) + shape.scored_rows / 3.0;
    Cost {
        seconds: rows * rounds.seconds.iter().sum::<f64>(),
        bytes: rounds.bytes,
    }
}

/// The estimator's own figures, beside the columns that it is given.
fn tuned(options: Options, shape: Shape, resources: &Resources) -> Cost {
    let estimator = Estimator {
        options,
        threads: resources.threads,
        ..Estimator::default()
    };
    let input = (shape.image).unwrap_or(genboost_boost::Shape::flat(shape.features as usize));
    let task = Task::Classes(shape.classes as usize);
    let outlook = estimator.outlook(shape.rows as usize, input, task);
    outlook.map_or_else(
        |_| Cost::default(),
        |outlook| Cost {
            seconds: outlook.seconds,
            bytes: outlook.bytes as f64 + VALUE_BYTES * shape.rows * shape.features,
        },
    )
}

fn trees(settings: &Trees, shape: Shape) -> Cost {
    let per_round = if shape.classes > 2.0 {
        shape.classes
    } else {
        1.0
    };
    let levels = settings.rounds as f64 * per_round * settings.depth as f64;
    let per_value = PER_TREE_VALUE * (1.0 + shape.features / CACHED_FEATURES);
    Cost {
        seconds: per_value * levels * shape.rows * shape.features,
        bytes: 4.0 * VALUE_BYTES * shape.rows * shape.features,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cheap_first_round_is_a_small_share_of_the_time() {
        let pace = Pace(vec![1.0, 7.0, 8.0]);
        let shares = [0.0, 0.5, 1.0, 2.5, 3.0].map(|rounds| pace.share_after(rounds));
        assert_eq!(shares, [0.0, 0.03125, 0.0625, 0.75, 1.0]);
    }

    #[test]
    fn a_round_pays_for_the_layers_before_it_that_are_not_kept() {
        let settings = Settings {
            rounds: 3,
            ..Settings::default()
        };
        let shape = Shape {
            rows: 1000.0,
            scored_rows: 0.0,
            features: 8.0,
            classes: 2.0,
            image: None,
        };
        let [kept, again] = [f64::MAX, 0.0]
            .map(|memory| Rounds::of(&settings, Method::Dense, shape, &CPU_DENSE, memory).seconds);
        assert_eq!(again[0], kept[0]);
        let blocks = blocks(&settings, Method::Dense, shape, &CPU_DENSE);
        let frozen = blocks[0].frozen_seconds + blocks[1].frozen_seconds;
        assert!(0.0 < frozen && frozen < kept[0] + kept[1]);
        assert_eq!(again[2], kept[2] + frozen);
    }
}
