//! The hold-out bound for rows that come in groups, such as the visits of one patient.
//!
//! Groups are independent, and the rows within one may depend on each other in any way. A group's
//! share of wrong rows lies between 0 and 1, so Theorem 1 of Hoeffding (1963) bounds its mean.

use crate::bound::{Bound, LOSS};
use crate::error::{Result, count, require, surprise};
use crate::pac_bayes::kl_inverse;

/// The inputs of the hold-out bound over groups.
///
/// ```
/// let held_out = genboost_theory::GroupHoldOut { loss: 0.1, groups: 200, delta: 0.05 };
/// assert_eq!(format!("{:.3}", held_out.bound()?.total()), "0.160");
/// # Ok::<(), genboost_theory::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroupHoldOut {
    /// The mean over the groups of each one's share of misclassified rows.
    pub loss: f64,
    /// `n`, the number of held-out groups.
    pub groups: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl GroupHoldOut {
    /// The largest `p` with `kl(loss, p) <= ln(1/δ) / n`. It bounds the expected share of a new
    /// group's rows that are misclassified.
    pub fn bound(&self) -> Result<Bound> {
        let Self { loss, .. } = *self;
        require((0.0..=1.0).contains(&loss), "loss", "from 0 to 1", loss)?;
        let upper = kl_inverse(loss, surprise(self.delta)? / count("groups", self.groups)?)?;
        let terms = [(LOSS, loss), ("confidence", upper - loss)];
        Bound::on_error("hold-out bound over groups (Hoeffding)", &terms)
    }
}
