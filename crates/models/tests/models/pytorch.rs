//! A few steps of each method against the numbers of `pytorch_reference.py`.

use genboost_boost::network::{Block, Source};
use genboost_boost::{BlockKind, Portable, Settings, Shape};
use ndarray::{Array1, Array2};

use crate::common::{Data, Tapped, largest_difference};

#[derive(serde::Deserialize)]
struct Case {
    settings: Settings,
    scores: Vec<Vec<f32>>,
}

fn wave(rows: usize, columns: usize, phase: f64) -> Array2<f32> {
    let value = |index: usize| (0.5 * (phase + (index * index) as f64).sin()) as f32;
    Array2::from_shape_fn((rows, columns), |(i, j)| value(i * columns + j))
}

fn set_linear(weight: &mut Array2<f32>, bias: &mut Array1<f32>, phase: usize) {
    *weight = wave(weight.nrows(), weight.ncols(), phase as f64);
    *bias = wave(1, bias.len(), phase as f64 + 0.5).row(0).to_owned();
}

fn engine_with_the_scripts_start() -> Tapped {
    Tapped {
        on_problem: Some(Box::new(|first, stages, head| {
            set_linear(&mut head.weight, &mut head.bias, 20);
            for (round, stage) in (first..).zip(stages) {
                for branch in &mut stage.branches {
                    let phase = if branch.source == Source::Layer(0) {
                        round
                    } else {
                        round + 10
                    };
                    match &mut branch.block {
                        Block::Dense(dense) => {
                            set_linear(&mut dense.weight, &mut dense.bias, phase)
                        }
                        Block::Conv(conv) => {
                            set_linear(&mut conv.weight, &mut conv.shift.clone(), phase)
                        }
                        _ => unreachable!(),
                    }
                }
            }
        })),
        ..Tapped::default()
    }
}

#[test]
fn each_method_ends_on_pytorchs_scores() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("pytorch_reference.json")).unwrap();
    assert_eq!(cases.len(), 19);
    for Case { settings, scores } in cases {
        let image = (settings.block == BlockKind::Conv).then_some(Shape::new(5, 6, 3));
        let data = Data {
            x: wave(7, image.map_or(3, Shape::values), 0.0) * 4.0,
            y: (0..7).map(|row| row % 3).collect(),
            image,
        };
        let model = data.fit_on(settings.clone(), engine_with_the_scripts_start());
        assert_eq!(model.reports().len(), scores.len());
        for (round, expected) in (1..).zip(scores) {
            let expected = Array2::from_shape_vec((7, 3), expected).unwrap();
            let ours = model.scores_with(&Portable, data.x.view(), round).unwrap();
            // The rows are summed in another order, and the reference has six decimals.
            assert!(
                largest_difference(&ours, &expected) < 2e-5,
                "{settings:?} round {round}"
            );
        }
    }
}
