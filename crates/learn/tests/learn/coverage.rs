//! How often each statistical promise fails, on sources whose truth is known.

use genboost_boost::Evidence;
use genboost_learn::conformal::{Quantiles, Risks};
use genboost_learn::{Columns, Dataset, Evaluation, Figures, Measure};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

const DRAWS: usize = 600;

/// Rows in groups of one to `most`. Those of a group share their label and most of their score.
#[derive(Clone, Copy, Debug)]
struct Source {
    classes: usize,
    /// The share of the last class.
    rarest: f64,
    skill: f32,
    most: usize,
}

impl Source {
    fn evaluate(
        self,
        groups: usize,
        rng: &mut ChaCha8Rng,
    ) -> Vec<(Measure, genboost_learn::Figure)> {
        let (mut scores, mut labels, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for group in 0..groups {
            let label = match rng.gen_bool(self.rarest) {
                true => self.classes - 1,
                false => rng.gen_range(0..self.classes - 1),
            };
            let shared = Vec::from_iter((0..self.classes).map(|class| {
                self.skill * f32::from(class == label)
                    + rng.gen_range(-1.0..1.0)
                    + rng.gen_range(-1.0..1.0)
            }));
            for _ in 0..rng.gen_range(1..=self.most) {
                let odds = Vec::from_iter(
                    shared
                        .iter()
                        .map(|score| (score + rng.gen_range(-0.3..0.3)).exp()),
                );
                scores.extend(odds.iter().map(|own| own / odds.iter().sum::<f32>()));
                labels.push(label);
                ids.push(group);
            }
        }
        let scores = Array2::from_shape_vec((labels.len(), self.classes), scores).unwrap();
        let names = Vec::from_iter((0..self.classes).map(|class| class.to_string()));
        let positive = (self.classes == 2).then_some(1);
        Figures::Classes(
            Evaluation::new(scores.view(), &labels, &names, positive, Some(&ids)).unwrap(),
        )
        .measures()
    }
}

#[test]
fn intervals_of_classes_hold_their_figures() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for (classes, rarest, skill, most, groups) in [
        (2, 0.5, 1.0, 1, 60),
        (2, 0.05, 1.5, 1, 400),
        (2, 0.1, 3.0, 1, 200),
        (2, 0.3, 1.0, 12, 50),
        (4, 0.1, 1.5, 5, 120),
    ] {
        let source = Source {
            classes,
            rarest,
            skill,
            most,
        };
        let truths = source.evaluate(400_000 / most, &mut rng);
        let (mut held, mut widths, mut squares) = ([0; 5], [0.0; 5], [0.0; 5]);
        for _ in 0..DRAWS {
            for (place, (_, figure)) in source
                .evaluate(groups, &mut rng)
                .into_iter()
                .take(5)
                .enumerate()
            {
                let ([low, high], truth) = (figure.interval.unwrap(), truths[place].1.value);
                held[place] += usize::from((low..=high).contains(&truth));
                widths[place] += (high - low) / DRAWS as f64;
                squares[place] += (figure.value - truth).powi(2) / DRAWS as f64;
            }
        }
        for (place, (measure, _)) in truths.iter().take(5).enumerate() {
            let (coverage, excess) = (
                held[place] as f64 / DRAWS as f64,
                widths[place] / (3.92 * squares[place].sqrt()),
            );
            assert!(coverage > 0.925, "{measure:?} of {source:?}: {coverage}");
            // Where hardly any row is wrong, an interval must allow for those that were not seen.
            assert!(
                excess < 2.2 || skill > 2.0,
                "{measure:?} of {source:?}: {excess}"
            );
        }
    }
}

#[test]
fn intervals_of_numbers_hold_their_figures() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut draw = |groups: usize| {
        let shifts = Vec::from_iter(
            (0..groups).map(|_| rng.gen_range(-1.0..1.0) + rng.gen_range(-1.0..1.0)),
        );
        let x = Array2::from_shape_simple_fn((4 * groups, 1), || rng.gen_range(-2.0..2.0));
        let y = Array2::from_shape_fn(x.dim(), |(row, _)| x[[row, 0]] + shifts[row / 4]);
        let dataset = Dataset::of_numbers(Columns::from_array(x.view()), y).unwrap();
        (dataset, Vec::from_iter((0..4 * groups).map(|row| row / 4)))
    };
    let model = holding_out(0.0, quick(|options| options.rounds = Some(1)))
        .fit(draw(500).0)
        .unwrap();
    let mut measures = |groups| {
        let (dataset, ids) = draw(groups);
        model.figures(&grouped(dataset, ids)).unwrap().measures()
    };
    let (truths, mut held) = (measures(50_000), [0; 3]);
    for _ in 0..DRAWS {
        for (place, (_, figure)) in measures(80).into_iter().enumerate() {
            let [low, high] = figure.interval.unwrap();
            held[place] += usize::from((low..=high).contains(&truths[place].1.value));
        }
    }
    assert!(
        held.iter()
            .all(|&held| (0.925..0.98).contains(&(held as f64 / DRAWS as f64))),
        "{held:?}"
    );
}

#[test]
fn a_certificate_of_groups_holds_where_one_of_rows_fails() {
    let (mut rng, delta, mut failures) = (ChaCha8Rng::seed_from_u64(2), 0.1, [0; 2]);
    for _ in 0..DRAWS {
        // One group in five is all wrong.
        let groups = Vec::from_iter((0..60).map(|_| {
            let rows = rng.gen_range(5..20);
            (rows * usize::from(rng.gen_bool(0.2)), rows)
        }));
        let of_groups = Evidence::of_groups(&groups).unwrap();
        let of_rows =
            Evidence::of_errors(of_groups.observed().errors, of_groups.observed().rows).unwrap();
        for (failures, evidence) in failures.iter_mut().zip([of_groups, of_rows]) {
            *failures += usize::from(evidence.certify(delta).unwrap().best().unwrap().value < 0.2);
        }
    }
    let [of_groups, of_rows] = failures.map(|failures| failures as f64 / DRAWS as f64);
    assert!(of_groups <= delta && of_rows > 2.0 * delta, "{failures:?}");
}

#[test]
fn a_quantile_covers_as_promised_and_little_more() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for (draws, most, coverage) in [(9, 1, 0.9), (50, 1, 0.9), (3000, 1, 0.9505), (30, 20, 0.8)] {
        let mut covered = 0.0;
        for _ in 0..DRAWS {
            let (mut scores, mut groups) = (Vec::new(), Vec::new());
            for group in 0..draws {
                // Easy groups are the large ones, so counting rows would cover too little.
                let score: f64 = rng.r#gen();
                let rows = (most as f64 * (1.0 - score)) as usize + 1;
                scores.extend(vec![score; rows]);
                groups.extend(vec![group; rows]);
            }
            // A new group's score is uniform, so the quantile is its own coverage.
            covered += Quantiles::new(&scores, Some(&groups))
                .unwrap()
                .at(coverage)
                .unwrap()
                / DRAWS as f64;
        }
        let (noise, rank) = (0.04 / (draws as f64).sqrt(), 1.0 / (draws + 1) as f64);
        assert!(
            (coverage - noise..coverage + rank + 0.001 + noise).contains(&covered),
            "{covered} of {draws}"
        );
    }
    assert_refused(
        Quantiles::new(&[1.0; 8], None).unwrap().at(0.9),
        "at least 9 rows",
    );
}

#[test]
fn abstention_passes_its_error_at_most_delta_of_the_time() {
    let (mut rng, delta, most) = (ChaCha8Rng::seed_from_u64(4), 0.2, 0.05);
    // The error among the rows below a doubt, and the chance of one at that doubt.
    type Rates = (fn(f64) -> f64, fn(f64) -> f64);
    let rising: Rates = (|doubt| 0.1 * doubt, |doubt| 0.2 * doubt);
    let just_too_high: Rates = (|_| 0.051, |_| 0.051);
    for ((below, at), copies, least_answered) in
        [(rising, 1, 0.2), (rising, 4, 0.2), (just_too_high, 1, 0.0)]
    {
        let (mut failures, mut answered) = (0, 0.0);
        for _ in 0..DRAWS / 2 {
            let (mut doubts, mut are_wrong, mut groups) = (Vec::new(), Vec::new(), Vec::new());
            for group in 0..1500 {
                let doubt: f64 = rng.r#gen();
                doubts.extend(vec![doubt; copies]);
                are_wrong.extend(vec![rng.gen_bool(at(doubt)); copies]);
                groups.extend(vec![group; copies]);
            }
            if let Ok(rule) = Risks::new(&doubts, &are_wrong, Some(&groups))
                .unwrap()
                .abstention(most, delta)
            {
                let cut = rule.below.unwrap_or(1.0);
                failures += usize::from(below(cut) > most);
                answered += cut / (DRAWS / 2) as f64;
            }
        }
        assert!(failures as f64 <= delta * (DRAWS / 2) as f64, "{failures}");
        assert!(answered >= least_answered, "{answered}");
    }
}

#[test]
fn the_rows_that_an_error_asks_for_suffice() {
    let risks = |rows: usize| {
        let doubts = Vec::from_iter((0..rows).map(|row| row as f64));
        Risks::new(&doubts, &vec![false; rows], None).unwrap()
    };
    assert_refused(risks(298).abstention(0.01, 0.05), "at least 299 rows");
    assert_eq!(risks(299).abstention(0.01, 0.05).unwrap().answered, 1.0);
    let hopeless = Risks::new(&[0.5; 400], &[true, false].repeat(200), None).unwrap();
    assert_refused(
        hopeless.abstention(0.1, 0.05),
        "the least that can be promised is about 5",
    );
}
