//! Margins, and the losses made from them.

use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::error::{
    Result, bad_entry, not_empty, positive, representable, require, same_length, several, share,
};

/// The label's score less the best other score. A tie gives 0, which counts as an error.
pub fn margin<F: Copy + Into<f64>>(scores: ArrayView1<F>, label: usize) -> Result<f64> {
    let row = scores.insert_axis(Axis(0));
    Ok(Margins::from_scores(row, ndarray::aview1(&[label]))?.values[0])
}

/// Checks that `scores` has rows, two classes or more, and a label for each row.
pub(crate) fn check_labelled<F>(scores: &ArrayView2<F>, labels: &ArrayView1<usize>) -> Result<()> {
    not_empty("scores", scores.nrows())?;
    several("classes", scores.ncols() as u64)?;
    same_length("labels", scores.nrows(), labels.len())?;
    match labels.iter().position(|&label| label >= scores.ncols()) {
        Some(at) => {
            let rule = "below the number of classes";
            Err(bad_entry("labels", rule, at, labels[at]))
        }
        None => Ok(()),
    }
}

pub(crate) fn check_row<F: Copy + Into<f64>>(
    name: &'static str,
    index: usize,
    row: ArrayView1<F>,
) -> Result<()> {
    // The fold has no early exit, so it vectorises; only a bad row is read twice.
    if row.fold(true, |fine, &value| fine & value.into().is_finite()) {
        return Ok(());
    }
    let bad = row.iter().map(|&v| v.into()).find(|v: &f64| !v.is_finite());
    Err(bad_entry(name, "finite", index, bad.unwrap_or(f64::NAN)))
}

/// One finite margin for each row of a sample.
///
/// ```
/// use genboost_theory::Margins;
/// use ndarray::array;
///
/// let scores = array![[2.0f32, 0.5, 1.0], [0.0, 0.25, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 3.0]];
/// let margins = Margins::from_scores(scores.view(), array![0, 1, 1, 2].view())?;
/// assert_eq!(margins.as_slice(), [1.0, 0.25, 0.0, 3.0]);
/// assert_eq!((margins.error(), margins.ramp_loss(0.5)?, margins.loss(0.5)?), (0.25, 0.375, 0.5));
/// # Ok::<(), genboost_theory::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Margins {
    values: Vec<f64>,
}

impl Margins {
    /// Takes margins that are already computed.
    pub fn new(margins: Vec<f64>) -> Result<Self> {
        not_empty("margins", margins.len())?;
        match margins.iter().position(|margin| !margin.is_finite()) {
            Some(at) => Err(bad_entry("margins", "finite", at, margins[at])),
            None => Ok(Self { values: margins }),
        }
    }

    /// Computes the margins of `scores`, rows by classes, for labels counted from 0.
    pub fn from_scores<F: Copy + Into<f64>>(
        scores: ArrayView2<F>,
        labels: ArrayView1<usize>,
    ) -> Result<Self> {
        check_labelled(&scores, &labels)?;
        let best = |part: ArrayView1<F>| {
            part.fold(f64::NEG_INFINITY, |best, &score| best.max(score.into()))
        };
        let mut values = Vec::with_capacity(labels.len());
        for (index, (row, &label)) in scores.outer_iter().zip(labels).enumerate() {
            check_row("scores", index, row)?;
            let (before, rest) = row.split_at(Axis(0), label);
            let rival = best(before).max(best(rest.split_at(Axis(0), 1).1));
            values.push(representable("a margin", row[label].into() - rival)?);
        }
        Ok(Self { values })
    }

    /// The margins, in the rows' order.
    pub fn as_slice(&self) -> &[f64] {
        &self.values
    }

    /// The number of rows.
    pub fn samples(&self) -> u64 {
        self.values.len() as u64
    }

    /// The number of misclassified rows, ties included.
    pub fn errors(&self) -> u64 {
        self.at_most(0.0)
    }

    /// The share of misclassified rows, ties included.
    pub fn error(&self) -> f64 {
        self.errors() as f64 / self.samples() as f64
    }

    /// The margin loss: the share of rows whose margin is at most `margin`.
    pub fn loss(&self, margin: f64) -> Result<f64> {
        let holds = margin.is_finite() && margin >= 0.0;
        require(holds, "margin", "finite and at least 0", margin)?;
        Ok(self.at_most(margin) as f64 / self.samples() as f64)
    }

    /// The mean of a ramp that falls from 1 at a margin of 0 to 0 at `margin`.
    pub fn ramp_loss(&self, margin: f64) -> Result<f64> {
        positive("margin", margin)?;
        let ramp = |value: &f64| (1.0 - value / margin).clamp(0.0, 1.0);
        Ok(self.values.iter().map(ramp).sum::<f64>() / self.samples() as f64)
    }

    /// The least margin that at least the share `level` of the rows do not exceed.
    pub fn quantile(&self, level: f64) -> Result<f64> {
        let rank = (share("level", level)? * self.samples() as f64).ceil() as usize;
        let mut values = self.values.clone();
        let at = rank.saturating_sub(1);
        Ok(*values.select_nth_unstable_by(at, f64::total_cmp).1)
    }

    fn at_most(&self, margin: f64) -> u64 {
        self.values.iter().filter(|&&value| value <= margin).count() as u64
    }
}
