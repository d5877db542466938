//! The loss of a batch and its gradient. Scores have one row for each class and one column for
//! each example, so 2 classes fill the vectors as well as 26 do.

use super::InstructionSet;
use super::panels::Panels;
use super::vector::Vector;

/// A loss that has a kernel.
#[derive(Clone, Copy)]
pub(crate) enum Criterion {
    CrossEntropy { smoothing: f32 },
    Exponential,
    Huber { delta: f32 },
}

impl InstructionSet {
    /// Returns the loss, and replaces `scores` by its gradient. Labels are one-hot `targets`.
    /// The one row of `shares` has each example's weight, divided by the number of examples.
    pub(crate) fn loss(
        self,
        criterion: Criterion,
        scores: &mut Panels,
        targets: &Panels,
        shares: &Panels,
    ) -> f32 {
        vectorised!(self, |V| match criterion {
            Criterion::CrossEntropy { smoothing } =>
                cross_entropy::<V>(scores, targets, shares, smoothing),
            Criterion::Exponential => exponential::<V>(scores, targets, shares),
            Criterion::Huber { delta } => huber::<V>(scores, targets, shares, delta),
        })
    }
}

#[inline(always)]
fn cross_entropy<V: Vector>(
    scores: &mut Panels,
    labels: &Panels,
    shares: &Panels,
    smoothing: f32,
) -> f32 {
    let classes = scores.rows();
    let (kept, spread) = (
        V::splat(1.0 - smoothing),
        V::splat(smoothing / classes as f32),
    );
    let mut loss = V::zero();
    for at in 0..scores.vectors() {
        let mut largest = V::load(scores.lanes(0, at));
        for class in 1..classes {
            largest = largest.max(V::load(scores.lanes(class, at)));
        }
        let (mut total, mut expected) = (V::zero(), V::zero());
        for class in 0..classes {
            let gap = V::load(scores.lanes(class, at)).sub(largest);
            let target = V::load(labels.lanes(class, at)).mul_add(kept, spread);
            let odds = gap.exp();
            (total, expected) = (total.add(odds), target.mul_add(gap, expected));
            odds.store(scores.lanes_mut(class, at));
        }
        let (share, inverse) = (V::load(shares.lanes(0, at)), V::splat(1.0).div(total));
        for class in 0..classes {
            let chance = V::load(scores.lanes(class, at)).mul(inverse);
            let target = V::load(labels.lanes(class, at)).mul_add(kept, spread);
            chance
                .sub(target)
                .mul(share)
                .store(scores.lanes_mut(class, at));
        }
        let logarithm = V::load(&total.to_array().map(f32::ln));
        loss = logarithm.sub(expected).mul_add(share, loss);
    }
    loss.sum()
}

/// `ln(1 + Σ share · Σ e^gap)`, over the gaps from the label's score to the other classes'.
#[inline(always)]
fn exponential<V: Vector>(scores: &mut Panels, labels: &Panels, shares: &Panels) -> f32 {
    let classes = scores.rows();
    let mut largest = V::zero();
    for at in 0..scores.vectors() {
        let mut own = V::zero();
        for class in 0..classes {
            own = V::load(labels.lanes(class, at)).mul_add(V::load(scores.lanes(class, at)), own);
        }
        for class in 0..classes {
            let gap = V::load(scores.lanes(class, at)).sub(own);
            gap.store(scores.lanes_mut(class, at));
            largest = largest.max(gap);
        }
    }
    // Taking the largest gap out of the logarithm keeps the exponentials finite.
    let largest = largest.to_array().into_iter().fold(0.0, f32::max);
    let mut total = V::zero();
    for at in 0..scores.vectors() {
        for class in 0..classes {
            let cost = V::load(scores.lanes(class, at))
                .sub(V::splat(largest))
                .exp();
            let is_other = V::splat(1.0).sub(V::load(labels.lanes(class, at)));
            let cost = cost.mul(is_other).mul(V::load(shares.lanes(0, at)));
            cost.store(scores.lanes_mut(class, at));
            total = total.add(cost);
        }
    }
    let total = total.sum() + (-largest).exp();
    for at in 0..scores.vectors() {
        let mut others = V::zero();
        for class in 0..classes {
            others = others.add(V::load(scores.lanes(class, at)));
        }
        for class in 0..classes {
            let own = V::load(labels.lanes(class, at)).mul(others);
            let gradient = V::load(scores.lanes(class, at)).sub(own);
            gradient
                .div(V::splat(total))
                .store(scores.lanes_mut(class, at));
        }
    }
    total.ln() + largest
}

#[inline(always)]
fn huber<V: Vector>(scores: &mut Panels, targets: &Panels, shares: &Panels, delta: f32) -> f32 {
    let mut loss = V::zero();
    for at in 0..scores.vectors() {
        for class in 0..scores.rows() {
            let miss = V::load(scores.lanes(class, at)).sub(V::load(targets.lanes(class, at)));
            let slope = miss.clamp(delta);
            let gradient = slope.mul(V::load(shares.lanes(0, at)));
            loss = gradient.mul_add(slope.mul_add(V::splat(-0.5), miss), loss);
            gradient.store(scores.lanes_mut(class, at));
        }
    }
    loss.sum()
}
