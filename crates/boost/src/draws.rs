//! Epochs that draw their rows by weight.

use rand::Rng;
use rand::distributions::WeightedIndex;

pub(crate) struct Draws<'a> {
    rows: &'a [usize],
    places: WeightedIndex<f64>,
    /// The weight of each drawn row, at which the expected loss is the weighted one.
    pub(crate) weight: f32,
}

impl<'a> Draws<'a> {
    /// Gives `None` if none of `rows` has any weight.
    pub(crate) fn new(rows: &'a [usize], weights: &[f32]) -> Option<Self> {
        let weights = rows.iter().map(|&row| f64::from(weights[row]));
        let mean = weights.clone().sum::<f64>() / rows.len() as f64;
        // `WeightedIndex` panics on an infinite total.
        mean.is_finite().then_some(())?;
        Some(Self {
            rows,
            places: WeightedIndex::new(weights).ok()?,
            weight: mean as f32,
        })
    }

    pub(crate) fn fill(&self, order: &mut [usize], rng: &mut impl Rng) {
        order.fill_with(|| self.rows[rng.sample(&self.places)]);
    }
}
