//! SGD and AdamW, applied to each tile of a gradient while it is still in registers.

#![allow(unsafe_code, reason = "it finishes the product's tiles")]

use genboost_boost::{Error, Optimizer, Result};

use super::InstructionSet;
use super::panels::Panels;
use super::prefetch::{Lookahead, prefetch};
use super::product::Product;
use super::tile::Finish;
use super::vector::{Lanes, Vector};

const ADAM_EPSILON: f32 = 1e-8;

/// An optimiser that this engine has.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Sgd { momentum: f64 },
    AdamW { beta1: f64, beta2: f64 },
}

impl Rule {
    pub(crate) fn new(optimizer: Optimizer) -> Result<Self> {
        match optimizer {
            Optimizer::Sgd { momentum } => Ok(Self::Sgd { momentum }),
            Optimizer::AdamW { beta1, beta2 } => Ok(Self::AdamW { beta1, beta2 }),
            _ => Err(Error::Unsupported("this optimiser")),
        }
    }

    /// The update of step `number`, counted from 1.
    pub(crate) fn at(self, number: usize, rate: f32, decay: f64) -> Update {
        match self {
            Self::Sgd { momentum } => Update::Sgd(Sgd {
                momentum: momentum as f32,
                decay: decay as f32,
                rate,
            }),
            Self::AdamW { beta1, beta2 } => {
                let correction = |beta: f64| 1.0 - beta.powf(number as f64);
                Update::AdamW(AdamW {
                    kept: (1.0 - f64::from(rate) * decay) as f32,
                    mean_share: (1.0 - beta1) as f32,
                    square_share: (1.0 - beta2) as f32,
                    root_correction: correction(beta2).sqrt().recip() as f32,
                    rate: (f64::from(rate) / correction(beta1)) as f32,
                })
            }
        }
    }
}

/// The constants of one step.
#[derive(Clone, Copy)]
pub(crate) enum Update {
    Sgd(Sgd),
    AdamW(AdamW),
}

#[derive(Clone, Copy)]
pub(crate) struct Sgd {
    momentum: f32,
    decay: f32,
    rate: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct AdamW {
    kept: f32,
    mean_share: f32,
    square_share: f32,
    root_correction: f32,
    rate: f32,
}

impl Sgd {
    #[inline(always)]
    fn apply<V: Vector>(self, gradient: V, weights: &mut Lanes, velocity: &mut Lanes) {
        let before = V::load(weights);
        let pull = before.mul_add(V::splat(self.decay), gradient);
        let moved = V::load(velocity).mul_add(V::splat(self.momentum), pull);
        moved.store(velocity);
        moved.mul_add(V::splat(-self.rate), before).store(weights);
    }
}

impl AdamW {
    #[inline(always)]
    fn apply<V: Vector>(
        self,
        gradient: V,
        weights: &mut Lanes,
        means: &mut Lanes,
        squares: &mut Lanes,
    ) {
        let (mean, square) = (V::load(means), V::load(squares));
        let mean = gradient.sub(mean).mul_add(V::splat(self.mean_share), mean);
        let square =
            (gradient.mul(gradient).sub(square)).mul_add(V::splat(self.square_share), square);
        mean.store(means);
        square.store(squares);
        let scale = (square.sqrt()).mul_add(V::splat(self.root_correction), V::splat(ADAM_EPSILON));
        let decayed = V::load(weights).mul(V::splat(self.kept));
        (mean.div(scale))
            .mul_add(V::splat(-self.rate), decayed)
            .store(weights);
    }
}

/// Trained values, and the optimiser's memory of them in the same shape.
pub(crate) struct Parameter {
    values: Panels,
    means: Panels,
    /// Only for AdamW.
    squares: Option<Panels>,
}

impl Parameter {
    pub(crate) fn new(
        rule: Rule,
        rows: usize,
        columns: usize,
        value: impl Fn(usize, usize) -> f32,
    ) -> Self {
        Self {
            values: Panels::from_fn(rows, columns, value),
            means: Panels::zeros(rows, columns),
            squares: matches!(rule, Rule::AdamW { .. }).then(|| Panels::zeros(rows, columns)),
        }
    }

    pub(crate) fn values(&self) -> &Panels {
        &self.values
    }

    /// What applies `update` as a gradient of this shape is finished.
    pub(super) fn descent(&mut self, update: Update) -> Descent {
        let (values, means) = (self.values.as_mut_ptr(), self.means.as_mut_ptr());
        match update {
            Update::Sgd(rule) => Descent::Sgd(Fused(rule, [values, means])),
            Update::AdamW(rule) => {
                let squares = self.squares.as_mut().expect("made for the same rule");
                Descent::AdamW(Fused(rule, [values, means, squares.as_mut_ptr()]))
            }
        }
    }
}

pub(super) enum Descent {
    Sgd(Fused<Sgd, 2>),
    AdamW(Fused<AdamW, 3>),
}

/// A rule, and the start of each matrix that it changes.
#[derive(Clone, Copy)]
pub(super) struct Fused<R, const MATRICES: usize>(R, [*mut f32; MATRICES]);

impl Finish for Fused<Sgd, 2> {
    #[inline(always)]
    fn prefetch(self, at: usize) {
        for matrix in self.1 {
            prefetch::<true>(matrix.wrapping_add(at));
        }
    }

    #[inline(always)]
    unsafe fn finish<V: Vector>(self, at: usize, gradient: V) {
        let Self(rule, [weights, velocity]) = self;
        // SAFETY: the caller keeps `at` inside these distinct matrices of one shape.
        unsafe { rule.apply(gradient, lanes(weights, at), lanes(velocity, at)) }
    }
}

impl Finish for Fused<AdamW, 3> {
    #[inline(always)]
    fn prefetch(self, at: usize) {
        for matrix in self.1 {
            prefetch::<true>(matrix.wrapping_add(at));
        }
    }

    #[inline(always)]
    unsafe fn finish<V: Vector>(self, at: usize, gradient: V) {
        let Self(rule, [weights, means, squares]) = self;
        // SAFETY: the caller keeps `at` inside these distinct matrices of one shape.
        unsafe {
            rule.apply(
                gradient,
                lanes(weights, at),
                lanes(means, at),
                lanes(squares, at),
            )
        }
    }
}

/// # Safety
/// The vector at `at` must lie in `matrix`, and nothing else may refer to it.
#[inline(always)]
unsafe fn lanes<'a>(matrix: *mut f32, at: usize) -> &'a mut Lanes {
    // SAFETY: the caller's promise.
    unsafe { &mut *matrix.add(at).cast() }
}

impl InstructionSet {
    /// Updates `parameter`, whose gradient is `a · b`.
    pub(crate) fn descend(
        self,
        parameter: &mut Parameter,
        update: Update,
        [a, b]: [&Panels; 2],
        ahead: &mut Lookahead,
    ) {
        let product = Product::<false>::new(a, b, &parameter.values);
        let sparse_panels = self.sparse_panels(a, b);
        match parameter.descent(update) {
            Descent::Sgd(fused) => vectorised!(self, |V| {
                // SAFETY: a parameter's matrices all have the shape that `product` checked.
                unsafe { product.in_one_pass::<V>(sparse_panels, fused, ahead) }
            }),
            Descent::AdamW(fused) => vectorised!(self, |V| {
                // SAFETY: as above.
                unsafe { product.in_one_pass::<V>(sparse_panels, fused, ahead) }
            }),
        }
    }

    /// Updates `parameter` by a `gradient` of its shape.
    pub(crate) fn descend_by(self, parameter: &mut Parameter, update: Update, gradient: &Panels) {
        let Parameter {
            values,
            means,
            squares,
        } = parameter;
        vectorised!(self, |V| {
            for row in 0..gradient.rows() {
                for at in 0..gradient.vectors() {
                    let gradient = V::load(gradient.lanes(row, at));
                    let (values, means) = (values.lanes_mut(row, at), means.lanes_mut(row, at));
                    match update {
                        Update::Sgd(rule) => rule.apply(gradient, values, means),
                        Update::AdamW(rule) => {
                            let squares = squares.as_mut().expect("made for the same rule");
                            rule.apply(gradient, values, means, squares.lanes_mut(row, at));
                        }
                    }
                }
            }
        });
    }
}
