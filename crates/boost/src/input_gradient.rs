//! The gradient of a dense network's loss in its input, by a backward pass in plain ndarray.

use ndarray::{Array2, ArrayView2, Zip, s};

use crate::engine::{Evaluator, Layers};
use crate::error::{Error, Result};
use crate::forward::extend;
use crate::loss::Objective;
use crate::network::{Activation, Block, Head, Stage};
use crate::portable::{self, Portable, add_resized};
use crate::shape::Shape;
use crate::target::Target;

/// For each of `rows`, the direction in which its loss grows fastest. The lengths mean nothing.
pub(crate) fn input_gradients(
    (stages, head): (&[Stage], &Head),
    rows: ArrayView2<f32>,
    objective: &Objective,
    target: &Target,
) -> Result<Array2<f32>> {
    let stages = [stages, head.hidden.as_slice()].concat();
    let mut layers = Layers::new(&Portable, rows, Shape::flat(rows.ncols()))?;
    extend(&mut layers, &Portable, &stages)?;
    let mut slopes = objective.gradients(Portable.scores(head, &layers)?.view(), target)?;
    // Those of a row that is well learnt would vanish in single precision.
    for mut slope in slopes.rows_mut() {
        slope /= slope.fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    }

    let zeros = |shape: &Shape| Array2::zeros((rows.nrows(), shape.channels));
    let mut earlier = Vec::from_iter(layers.shapes()[..stages.len()].iter().map(zeros));
    let mut gradient = slopes.dot(&head.weight);
    for stage in stages.iter().rev() {
        gradient *= stage.rescale.as_ref().map_or(1.0, |rescale| rescale.factor);
        for branch in &stage.branches {
            let Block::Dense(dense) = &branch.block else {
                return Err(Error::Unsupported(
                    "reweighting by other blocks than dense ones",
                ));
            };
            let input = portable::read(&branch.source, &layers, stage.shape())?;
            let mut linear = portable::transform(&branch.block, input.view(), stage.shape())?;
            Zip::from(&mut linear)
                .and(&gradient)
                .for_each(|output, gradient| {
                    *output = stage.step * gradient * slope_at(dense.activation, *output);
                });
            let of_input = linear.dot(&dense.weight);
            for term in branch.source.terms(layers.shapes()) {
                let part = of_input.slice(s![.., term.offset..]);
                add_resized(earlier[term.layer].view_mut(), term.share, part);
            }
        }
        if let Some(added) = stage.added_layer(earlier.len() - 1) {
            add_resized(earlier[added].view_mut(), 1.0, gradient.view());
        }
        gradient = earlier.pop().ok_or(Error::Empty)?;
    }
    Ok(gradient)
}

/// The activation's derivative where it has this `output`.
fn slope_at(activation: Activation, output: f32) -> f32 {
    match activation {
        Activation::Relu => f32::from(output > 0.0),
        Activation::Sigmoid => output * (1.0 - output),
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::SeedableRng;

    use super::*;
    use crate::init;
    use crate::method::Method;
    use crate::network::Rescale;
    use crate::plan::Plan;
    use crate::settings::Settings;

    #[test]
    fn they_point_as_finite_differences_do() {
        let (row, mut rng) = (
            array![[0.3, -0.8, 0.5]],
            rand_chacha::ChaCha8Rng::seed_from_u64(2),
        );
        let target = Target::classes(array![1].view(), 3).unwrap();
        for method in [Method::Hybrid, Method::DenseSum, Method::DenseConcat] {
            let settings = Settings {
                method,
                rounds: 3,
                width: 5,
                layers: vec![1, 2, 1],
                activation: Activation::Sigmoid,
                ..Settings::default()
            };
            let plan = Plan::new(&method, &settings, Shape::flat(3)).unwrap();
            let stage = |number| init::stage(number, &plan, &settings, None, &mut rng).unwrap();
            let mut stages = Vec::from_iter((1..=4).map(stage));
            stages[0].rescale = Some(Rescale {
                centre: ndarray::Array1::ones(5),
                factor: 3.0,
            });
            let head = init::head(3, 4, &plan, None, &mut rng);
            let objective = settings.loss.objective(0.0).unwrap();
            let loss = |column: usize, shift: f32| {
                let mut moved = row.clone();
                moved[[0, column]] += shift;
                let mut layers = Layers::new(&Portable, moved.view(), Shape::flat(3)).unwrap();
                extend(&mut layers, &Portable, &stages).unwrap();
                let scores = Portable.scores(&head, &layers).unwrap();
                objective.score(scores.view(), &target).unwrap().loss as f32
            };
            let expected = array![0, 1, 2].mapv(|column| loss(column, 0.02) - loss(column, -0.02));
            let found = input_gradients((&stages, &head), row.view(), &objective, &target).unwrap();
            let found = found.row(0);
            let cosine =
                found.dot(&expected) / (found.dot(&found) * expected.dot(&expected)).sqrt();
            assert!(cosine > 0.9999, "{method}: {cosine}");
        }
    }
}
