//! Biases and nonlinearities, forward and backward.
//!
//! In training a matrix has one row for each unit and one column for each example. In prediction
//! it is the other way round. A bias is always one row.

use genboost_boost::network::Activation;
use genboost_boost::{Error, Result};

use super::InstructionSet;
use super::panels::{Panels, VECTORS};
use super::vector::{LANES, Vector};

/// An activation that this engine has.
#[derive(Clone, Copy)]
pub(crate) enum Nonlinearity {
    Identity,
    Relu,
    Sigmoid,
}

impl Nonlinearity {
    pub(crate) fn new(activation: Activation) -> Result<Self> {
        match activation {
            Activation::Relu => Ok(Self::Relu),
            Activation::Sigmoid => Ok(Self::Sigmoid),
            _ => Err(Error::Unsupported("this activation")),
        }
    }

    #[inline(always)]
    pub(super) fn value<V: Vector>(self, z: V) -> V {
        match self {
            Self::Identity => z,
            Self::Relu => V::zero().max(z),
            Self::Sigmoid => V::splat(1.0).div(V::zero().sub(z).exp().add(V::splat(1.0))),
        }
    }

    /// `gradient` times the slope at `z`.
    #[inline(always)]
    pub(super) fn pull_back<V: Vector>(self, z: V, gradient: V) -> V {
        match self {
            Self::Identity => gradient,
            Self::Relu => gradient.where_positive(z),
            Self::Sigmoid => {
                let value = self.value(z);
                gradient.mul(value).mul(V::splat(1.0).sub(value))
            }
        }
    }
}

impl InstructionSet {
    /// `sum += step · f(linear + bias)`, with one row for each example.
    pub(crate) fn activate_examples(
        self,
        f: Nonlinearity,
        step: f32,
        linear: &Panels,
        bias: &Panels,
        sum: &mut Panels,
    ) {
        let rows = sum.rows();
        vectorised!(self, |V| {
            for panel in 0..sum.panels() {
                let bias = bias.line(0, panel);
                for (sum, linear) in sum.panel_mut(panel)[..rows]
                    .iter_mut()
                    .zip(linear.panel(panel))
                {
                    for at in 0..VECTORS {
                        let value = f.value(V::load(&linear.0[at]).add(V::load(&bias.0[at])));
                        value
                            .mul_add(V::splat(step), V::load(&sum.0[at]))
                            .store(&mut sum.0[at]);
                    }
                }
            }
        });
    }

    /// `values = (values - centre) · factor`, with one row for each example.
    pub(crate) fn rescale(self, values: &mut Panels, centre: &Panels, factor: f32) {
        vectorised!(self, |V| {
            for panel in 0..values.panels() {
                for line in values.panel_mut(panel) {
                    for (values, centre) in line.0.iter_mut().zip(&centre.line(0, panel).0) {
                        V::load(values)
                            .sub(V::load(centre))
                            .mul(V::splat(factor))
                            .store(values);
                    }
                }
            }
        });
    }

    /// `sum += step · f(linear + bias)`, with one row for each unit.
    pub(crate) fn activate_units(
        self,
        f: Nonlinearity,
        step: f32,
        linear: &Panels,
        bias: &Panels,
        sum: &mut Panels,
    ) {
        let units = sum.rows();
        vectorised!(self, |V| {
            for panel in 0..sum.panels() {
                let lines = sum.panel_mut(panel).iter_mut().zip(linear.panel(panel));
                for (unit, (sum, linear)) in lines.take(units).enumerate() {
                    let bias = V::splat(bias.get(0, unit));
                    for (sum, linear) in sum.0.iter_mut().zip(&linear.0) {
                        let value = f.value(V::load(linear).add(bias));
                        value.mul_add(V::splat(step), V::load(sum)).store(sum);
                    }
                }
            }
        });
    }

    /// Replaces `linear` by its gradient, given that of the `sum` in [`Self::activate_units`].
    /// Returns the dot product of the two.
    pub(crate) fn pull_back(
        self,
        f: Nonlinearity,
        step: f32,
        linear: &mut Panels,
        bias: &Panels,
        sum_gradient: &Panels,
    ) -> f32 {
        let units = linear.rows();
        vectorised!(self, |V| {
            let mut dots = [V::zero(); VECTORS];
            for panel in 0..linear.panels() {
                let lines = linear
                    .panel_mut(panel)
                    .iter_mut()
                    .zip(sum_gradient.panel(panel));
                for (unit, (line, gradient)) in lines.take(units).enumerate() {
                    let bias = V::splat(bias.get(0, unit));
                    for (at, dot) in dots.iter_mut().enumerate() {
                        let value = V::load(&line.0[at]);
                        let gradient = V::load(&gradient.0[at]).mul(V::splat(step));
                        let gradient = f.pull_back(value.add(bias), gradient);
                        gradient.store(&mut line.0[at]);
                        *dot = gradient.mul_add(value, *dot);
                    }
                }
            }
            dots[0].add(dots[1]).add(dots[2].add(dots[3])).sum()
        })
    }

    /// Writes the sum of each row of `values`, whose padding must be zero, to the one row of `sums`.
    pub(crate) fn row_sums(self, values: &Panels, sums: &mut Panels) {
        vectorised!(self, |V| {
            for group in 0..sums.vectors() {
                let mut square = [V::zero(); LANES];
                for panel in 0..values.panels() {
                    let lines = &values.panel(panel)[group * LANES..][..LANES];
                    for (sum, line) in square.iter_mut().zip(lines) {
                        for lanes in &line.0 {
                            *sum = sum.add(V::load(lanes));
                        }
                    }
                }
                V::transpose(&mut square);
                let mut total = V::zero();
                for part in square {
                    total = total.add(part);
                }
                total.store(sums.lanes_mut(0, group));
            }
        });
    }

    /// Writes the sum of each column of `values` to the one row of `sums`.
    pub(crate) fn column_sums(self, values: &Panels, sums: &mut Panels) {
        vectorised!(self, |V| {
            for vector in 0..sums.vectors() {
                let mut total = V::zero();
                for row in 0..values.rows() {
                    total = total.add(V::load(values.lanes(row, vector)));
                }
                total.store(sums.lanes_mut(0, vector));
            }
        });
    }
}
