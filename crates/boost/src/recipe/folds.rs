//! The rows of a job, and which of them each member trains on and is judged by.

use ndarray::{Array1, ArrayView2};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::examples::Examples;
use crate::loss::{Loss, Score};

pub(super) struct Rows<'a> {
    pub(super) examples: Examples<'a>,
    /// With a mean of 1 over the rows in use.
    pub(super) weights: Vec<f32>,
    /// The rows that have a weight.
    pub(super) used: Vec<usize>,
    /// Validation rows from elsewhere, which take the place of every fold's held-out ones.
    pub(super) given: Option<Examples<'a>>,
}

pub(super) struct Fold {
    pub(super) train: Vec<usize>,
    pub(super) held_out: Vec<usize>,
    pub(super) validated: bool,
}

impl<'a> Rows<'a> {
    pub(super) fn new(examples: Examples<'a>, given: Option<Examples<'a>>) -> Self {
        let mut weights = examples.relative_weights();
        let used = Vec::from_iter((0..weights.len()).filter(|&row| weights[row] > 0.0));
        let share = used.len() as f32 / weights.len() as f32;
        weights.iter_mut().for_each(|weight| *weight *= share);
        Self {
            examples,
            weights,
            used,
            given,
        }
    }

    pub(super) fn are_all_alike(&self) -> bool {
        let features = self.examples.features;
        let first = features.row(self.used[0]);
        self.used.iter().all(|&row| features.row(row) == first)
    }

    /// The logarithm of each class's share of `rows`. An absent class gets a tiny share.
    pub(super) fn log_frequencies(&self, rows: &[usize]) -> Vec<f32> {
        let mut sums = vec![0.0; self.examples.classes];
        for &row in rows {
            sums[self.examples.labels[row]] += f64::from(self.weights[row]);
        }
        let total: f64 = sums.iter().sum();
        Vec::from_iter(sums.iter().map(|sum| (sum / total).max(1e-9).ln() as f32))
    }

    /// The labels and weights of `rows`.
    pub(super) fn truth(&self, rows: &[usize]) -> Truth {
        Truth {
            labels: rows.iter().map(|&row| self.examples.labels[row]).collect(),
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
        }
    }

    /// The score of `scores`, which has a row for each of `rows`.
    pub(super) fn score(&self, scores: ArrayView2<f32>, rows: &[usize]) -> Score {
        self.truth(rows).score(scores)
    }

    /// The fold that trains on every row.
    pub(super) fn whole(&self, validated: bool) -> Fold {
        Fold {
            train: self.used.clone(),
            held_out: Vec::new(),
            validated,
        }
    }

    /// Up to `count` folds that hold out different rows, each about `share` of every class.
    /// No fold holds out a class's last row, and there is no fold that holds out nothing.
    pub(super) fn folds(&self, count: usize, share: f64, seed: u64) -> Vec<Fold> {
        let labels = self.examples.labels;
        let mut order = self.used.clone();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        order.sort_by_key(|&row| labels[row]);

        let mut fold_of = vec![usize::MAX; labels.len()];
        let (mut owed, mut dealt) = (0.5, 0);
        for class in order.chunk_by(|&a, &b| labels[a] == labels[b]) {
            let most = if class.len() > 1 && count > 1 {
                class.len()
            } else {
                class.len() - 1
            };
            owed += share * count as f64 * class.len() as f64;
            for &row in &class[..most.min(owed as usize)] {
                fold_of[row] = dealt % count;
                dealt += 1;
            }
            owed = owed.fract();
        }
        let fold = |number: usize| {
            let (held_out, train) = self.used.iter().partition(|&&row| fold_of[row] == number);
            Fold {
                train,
                held_out,
                validated: true,
            }
        };
        (0..count.min(dealt)).map(fold).collect()
    }

    /// What the folds' held-out rows should be classified as, fold after fold.
    pub(super) fn held_out_truth(&self, folds: &[Fold]) -> Truth {
        let Some(given) = self.given else {
            let rows = folds.iter().flat_map(|fold| &fold.held_out);
            return self.truth(&Vec::from_iter(rows.copied()));
        };
        Truth {
            labels: given.labels.to_vec().repeat(folds.len()).into(),
            weights: given.relative_weights().repeat(folds.len()).into(),
        }
    }
}

/// The labels and weights of some rows.
pub(super) struct Truth {
    pub(super) labels: Array1<usize>,
    pub(super) weights: Array1<f32>,
}

impl Truth {
    /// These rows with `features`, and otherwise like `model`.
    pub(super) fn examples<'e>(
        &'e self,
        features: ArrayView2<'e, f32>,
        model: Examples<'e>,
    ) -> Examples<'e> {
        Examples {
            features,
            labels: self.labels.view(),
            weights: Some(self.weights.view()),
            ..model
        }
    }

    pub(super) fn score(&self, scores: ArrayView2<f32>) -> Score {
        let examples = Examples {
            features: scores.reborrow(),
            labels: self.labels.view(),
            weights: Some(self.weights.view()),
            classes: scores.ncols(),
            image: None,
        };
        Loss::CrossEntropy.score(scores, &examples)
    }
}
