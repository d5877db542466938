//! A plain gradient step against finite differences of a forward pass written here in f64.

use std::sync::{Arc, Mutex};

use genboost_boost::network::{Activation, Block, Head, Source, Stage};
use genboost_boost::{Loss, Optimizer};
use ndarray::{Array1, Array2, ArrayView1};

use crate::common::{Data, METHODS, Tapped, small};

fn affine(weight: &Array2<f32>, bias: &Array1<f32>, input: &Array1<f64>) -> Array1<f64> {
    weight.mapv(f64::from).dot(input) + bias.mapv(f64::from)
}

fn resized(values: &Array1<f64>, width: usize) -> Array1<f64> {
    (0..width)
        .map(|i| values.get(i).copied().unwrap_or(0.0))
        .collect()
}

fn scores(stages: &[Stage], head: &Head, x: ArrayView1<f32>) -> Array1<f64> {
    let mut layers = vec![x.mapv(f64::from)];
    for stage in stages {
        let mut next = resized(layers.last().unwrap(), stage.width) * f64::from(stage.shortcut);
        for branch in &stage.branches {
            let mut input = layers[branch.source.last_layer()].clone();
            if let Source::Concatenation(last) = branch.source {
                input = layers[..=last].iter().flatten().copied().collect();
            }
            if let Some(alpha) = branch.source.alpha() {
                input = match branch.source {
                    Source::InputAndMixture(_) => resized(&layers[0], input.len()),
                    _ => Array1::zeros(input.len()),
                };
                for (layer, &share) in layers[1..].iter().zip(alpha) {
                    input += &(resized(layer, input.len()) * f64::from(share));
                }
            }
            let Block::Dense(dense) = &branch.block else {
                unreachable!()
            };
            let output =
                affine(&dense.weight, &dense.bias, &input).mapv(|z| match dense.activation {
                    Activation::Relu => z.max(0.0),
                    _ => 1.0 / (1.0 + (-z).exp()),
                });
            next.scaled_add(stage.step.into(), &output);
        }
        layers.push(next);
    }
    affine(&head.weight, &head.bias, layers.last().unwrap())
}

fn risk(loss: Loss, stages: &[Stage], head: &Head, data: &Data) -> f64 {
    let of_row = |(x, &y): (ArrayView1<f32>, &usize)| {
        let scores = scores(stages, head, x);
        let total = (&scores - scores[y]).exp().sum();
        if loss == Loss::CrossEntropy {
            total.ln()
        } else {
            total - 1.0
        }
    };
    let mean = data.x.outer_iter().zip(&data.y).map(of_row).sum::<f64>() / data.y.len() as f64;
    if loss == Loss::Exponential {
        mean.ln_1p()
    } else {
        mean
    }
}

fn parameters<'a>(stages: &'a mut [Stage], head: &'a mut Head) -> Vec<&'a mut f32> {
    let mut all = Vec::from_iter(head.weight.iter_mut().chain(&mut head.bias));
    for branch in stages.iter_mut().flat_map(|stage| &mut stage.branches) {
        if let Block::Dense(dense) = &mut branch.block {
            all.extend(dense.weight.iter_mut().chain(&mut dense.bias));
        }
        if let Some(alpha) = branch.source.alpha_mut() {
            all.extend(alpha);
        }
    }
    all
}

#[test]
fn every_parameter_of_every_method_moves_down_its_gradient() {
    let data = Data::new(9, 1);
    let cases = [
        (Loss::CrossEntropy, Activation::Relu),
        (Loss::Exponential, Activation::Sigmoid),
    ];
    for (method, (loss, activation)) in METHODS.into_iter().flat_map(|m| cases.map(|c| (m, c))) {
        let mut settings = small(method);
        (settings.loss, settings.activation) = (loss, activation);
        (settings.width, settings.epochs, settings.weight_decay) = (5, 1, 0.0);
        (settings.optimizer, settings.learning_rate) = (Optimizer::Sgd { momentum: 0.0 }, 0.5);

        let start = Arc::new(Mutex::new(None));
        let seen = start.clone();
        let engine = Tapped {
            on_problem: Some(Box::new(move |_, stages, head| {
                // A zero bias on a row of dead units would sit exactly on ReLU's kink.
                parameters(stages, head)
                    .into_iter()
                    .for_each(|value| *value += 0.01);
                *seen.lock().unwrap() = Some((stages.to_vec(), head.clone()));
            })),
            ..Tapped::default()
        };
        let model = data.fit_on(settings, engine);
        let (mut new, mut head) = start.lock().unwrap().take().unwrap();
        let (all, trained_head) = model.network(model.best_round()).unwrap();
        let (frozen, trained) = all.split_at(all.len() - new.len());

        let (mut trained, mut trained_head) = (trained.to_vec(), trained_head.clone());
        for (index, after) in parameters(&mut trained, &mut trained_head)
            .into_iter()
            .enumerate()
        {
            let before = *parameters(&mut new, &mut head)[index];
            let mut risk_at = |value: f32| {
                *parameters(&mut new, &mut head)[index] = value;
                risk(loss, &[frozen, &new].concat(), &head, &data)
            };
            let (low, high) = (before - 1e-5, before + 1e-5);
            let slope = (risk_at(high) - risk_at(low)) / f64::from(high - low);
            risk_at(before);
            let gradient = f64::from(before - *after) / 0.5;
            // f32 rounding of weights near 1, and of sums over a few dozen terms.
            let tolerance = 2e-6 + 1e-4 * slope.abs();
            assert!(
                (gradient - slope).abs() < tolerance,
                "{method} {loss:?}: {gradient} {slope}"
            );
        }
    }
}
