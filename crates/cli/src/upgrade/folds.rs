//! The rows that format 1 held out.

use genboost_learn::split::shuffled;
use genboost_learn::{Features, Options, Recipe, Validation};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::reading::Labelled;

const PAPER_SHARE: f64 = 0.2;

/// The number of folds, and the share of the rows in each.
fn plan(rows: &Labelled, validation: &Validation, options: &Options) -> (usize, f64) {
    let count = rows.with_weight().len() as f64;
    match (validation, options.recipe, &rows.features) {
        (&Validation::Share(share), ..) => (1, share),
        (_, Recipe::Paper, _) => (1, PAPER_SHARE),
        (.., Features::Images { .. }) => (1, (2500.0 / count).min(0.15)),
        _ if count <= 3000.0 => (6, 1.0 / 6.0),
        _ => (2, (1500.0 / count).clamp(0.04, 1.0 / 6.0)),
    }
}

/// Those that the paper's recipe took out of a table, before its encoder was fitted.
pub(super) fn before_encoding(
    rows: &Labelled,
    validation: &Validation,
    options: &Options,
) -> Vec<usize> {
    let ((_, share), labels) = (plan(rows, validation, options), &rows.labels);
    let (mut order, mut rng) = (
        Vec::from_iter(0..labels.len()),
        ChaCha8Rng::seed_from_u64(options.seed),
    );
    order.sort_by_key(|&row| labels[row]);
    let held = order
        .chunk_by_mut(|&a, &b| labels[a] == labels[b])
        .flat_map(|class| {
            class.shuffle(&mut rng);
            let wanted = (share * class.len() as f64).round() as usize;
            class[..wanted.min(class.len() - 1)].to_vec()
        });
    held.collect()
}

/// Those of each fold in any other fit.
pub(super) fn after_encoding(
    rows: &Labelled,
    validation: &Validation,
    options: &Options,
) -> Vec<Vec<usize>> {
    let ((count, share), used, labels) = (
        plan(rows, validation, options),
        rows.with_weight(),
        &rows.labels,
    );
    let mut order = Vec::from_iter(
        shuffled(used.len(), options.seed)
            .into_iter()
            .map(|place| used[place]),
    );
    order.sort_by_key(|&row| labels[row]);
    let (mut owed, mut held) = (0.5, Vec::new());
    for class in order.chunk_by(|&a, &b| labels[a] == labels[b]) {
        let most = class.len() - usize::from(class.len() == 1 || count == 1);
        owed += share * count as f64 * class.len() as f64;
        held.extend_from_slice(&class[..most.min(owed as usize)]);
        owed = owed.fract();
    }
    let fold = |number: usize| held.iter().copied().skip(number).step_by(count).collect();
    (0..count.min(held.len())).map(fold).collect()
}

impl Labelled {
    pub(super) fn with_weight(&self) -> Vec<usize> {
        let has_weight = |row: &usize| {
            self.weights
                .as_ref()
                .is_none_or(|weights| weights[*row] > 0.0)
        };
        (0..self.labels.len()).filter(has_weight).collect()
    }

    /// Takes the `held` rows out, if there are any.
    pub(super) fn hold_out(&mut self, mut held: Vec<usize>) -> Result<Option<Self>> {
        held.sort_unstable();
        let select = |rows: &[usize], warnings| -> Result<Self> {
            Ok(Self {
                features: self.features.select(rows)?,
                rows: rows.iter().map(|&row| self.rows[row]).collect(),
                numbers: Vec::new(),
                groups: None,
                times: None,
                left_out: None,
                labels: rows.iter().map(|&row| self.labels[row]).collect(),
                weights: (self.weights.as_ref())
                    .map(|weights| rows.iter().map(|&row| weights[row]).collect()),
                warnings,
            })
        };
        let kept =
            Vec::from_iter((0..self.labels.len()).filter(|row| held.binary_search(row).is_err()));
        let held = (!held.is_empty())
            .then(|| select(&held, Vec::new()))
            .transpose()?;
        *self = select(&kept, self.warnings.clone())?;
        Ok(held)
    }
}
