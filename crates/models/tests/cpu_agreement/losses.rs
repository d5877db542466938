//! The same for numeric targets, and for a loss of the user's own.

use genboost_boost::{Loss, LossFunction, Method, Truth, Update};
use genboost_cpu::CpuEngine;
use ndarray::s;

use crate::common::{Watched, largest_difference};
use crate::{Case, TOLERANCE};

/// The squared loss for numbers, and cross-entropy for classes.
#[derive(Debug)]
struct Written;

impl LossFunction for Written {
    fn value(&self, scores: &[f32], truth: Truth) -> f64 {
        f64::from(match truth {
            Truth::Class(label) => scores.iter().map(|s| s.exp()).sum::<f32>().ln() - scores[label],
            Truth::Numbers(numbers) => (scores.iter().zip(numbers))
                .map(|(s, y)| (s - y).powi(2) / 2.0)
                .sum(),
        })
    }

    fn gradient(&self, scores: &[f32], truth: Truth, gradient: &mut [f32]) {
        let total: f32 = scores.iter().map(|score| score.exp()).sum();
        for (output, slope) in gradient.iter_mut().enumerate() {
            *slope = match truth {
                Truth::Class(label) => scores[output].exp() / total - f32::from(output == label),
                Truth::Numbers(numbers) => scores[output] - numbers[output],
            };
        }
    }
}

/// Weighted rows, whose target is classes unless it has `outputs`.
fn case(loss: Loss, update: Update, outputs: Option<usize>) -> Case {
    let mut case = Case::new(Method::Dense);
    (case.settings.loss, case.settings.update) = (loss, update);
    case.settings.learning_rate = 0.002;
    case.numbers = outputs.map(|outputs| case.data.x.slice(s![.., ..outputs]).abs());
    case.weights = Some((0..301).map(|row| (row % 4) as f32).collect());
    case
}

#[test]
fn squared_and_huber_with_one_output_and_with_several() {
    for update in [Update::Exact, Update::Gradient] {
        for loss in [Loss::Squared, Loss::Huber { delta: 0.4 }] {
            case(loss, update, Some(1)).check();
            case(loss, update, Some(3)).check();
        }
    }
}

#[test]
fn a_loss_written_by_the_user_takes_the_steps_of_the_built_in_one() {
    for update in [Update::Exact, Update::Gradient] {
        for (loss, outputs) in [
            (Loss::CrossEntropy, None),
            (Loss::Squared, Some(1)),
            (Loss::Squared, Some(3)),
        ] {
            let mut case = case(loss, update, outputs);
            let built_in = case.fit(Watched::new(CpuEngine::new(1)));
            case.plug_in = |booster| booster.with_loss(Written).unwrap();
            let own = case.fit(Watched::new(CpuEngine::new(1)));
            assert!(largest_difference(&built_in.0, &own.0) < TOLERANCE);
            assert!(largest_difference(&built_in.1, &own.1) < TOLERANCE);
            case.check();
        }
    }
}
