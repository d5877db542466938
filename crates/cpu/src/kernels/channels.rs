//! What batch normalisation and the activation do to maps, channel by channel.

use super::InstructionSet;
use super::activation::Nonlinearity;
use super::maps::Maps;
use super::vector::{LANES, Lanes, Vector};

/// `(value - centre) · factor + shift`, with numbers of its own for each channel.
pub(crate) struct Affine(Vec<[Lanes; 3]>);

impl Affine {
    pub(crate) fn zeros(channels: usize) -> Self {
        Self(vec![[[0.0; LANES]; 3]; channels.div_ceil(LANES)])
    }

    pub(crate) fn set(&mut self, channel: usize, centre: f32, factor: f32, shift: f32) {
        for (lanes, value) in (self.0[channel / LANES].iter_mut()).zip([centre, factor, shift]) {
            lanes[channel % LANES] = value;
        }
    }

    #[inline(always)]
    fn plane<V: Vector>(&self, plane: usize) -> PlaneAffine<V> {
        let [centre, factor, shift] = &self.0[plane];
        PlaneAffine {
            centre: V::load(centre),
            factor: V::load(factor),
            shift: V::load(shift),
        }
    }
}

#[derive(Clone, Copy)]
struct PlaneAffine<V> {
    centre: V,
    factor: V,
    shift: V,
}

impl<V: Vector> PlaneAffine<V> {
    #[inline(always)]
    fn of(self, value: V) -> V {
        value.sub(self.centre).mul_add(self.factor, self.shift)
    }
}

/// Two sums for each channel.
pub(crate) type ChannelSums = [[f64; 2]];

#[inline(always)]
fn sums_of_plane(sums: &mut ChannelSums, plane: usize) -> impl Iterator<Item = &mut [f64; 2]> {
    sums.iter_mut().skip(plane * LANES).take(LANES)
}

impl InstructionSet {
    /// Adds each channel's values, and their squares.
    pub(crate) fn add_moments(self, maps: &Maps, sums: &mut ChannelSums) {
        let count = maps.shape().pixels() as f64;
        vectorised!(self, |V| {
            for plane in 0..maps.planes() {
                // Sums of differences from one value keep a small variance beside a large mean.
                let origin = maps.row(plane, maps.shape().height / 2)[0].0;
                let (mut gaps, mut squares) = (V::zero(), V::zero());
                for row in 0..maps.shape().height {
                    for pixel in maps.row(plane, row) {
                        let gap = V::load(&pixel.0).sub(V::load(&origin));
                        (gaps, squares) = (gaps.add(gap), gap.mul_add(gap, squares));
                    }
                }
                let (gaps, squares) = (gaps.to_array(), squares.to_array());
                for (lane, sums) in sums_of_plane(sums, plane).enumerate() {
                    let (origin, gaps) = (f64::from(origin[lane]), f64::from(gaps[lane]));
                    sums[0] += gaps + count * origin;
                    sums[1] += f64::from(squares[lane]) + origin * (2.0 * gaps + count * origin);
                }
            }
        });
    }

    /// `sum += step · f(affine(linear))`.
    pub(crate) fn activate_maps(
        self,
        f: Nonlinearity,
        step: f32,
        linear: &Maps,
        affine: &Affine,
        sum: &mut Maps,
    ) {
        vectorised!(self, |V| {
            for plane in 0..sum.planes() {
                let affine = affine.plane::<V>(plane);
                for row in 0..sum.shape().height {
                    let sums = sum.row_mut(plane, row).iter_mut();
                    for (sum, linear) in sums.zip(linear.row(plane, row)) {
                        f.value(affine.of(V::load(&linear.0)))
                            .mul_add(V::splat(step), V::load(&sum.0))
                            .store(&mut sum.0);
                    }
                }
            }
        });
    }

    /// `maps = affine(maps)`.
    pub(crate) fn rescale_maps(self, maps: &mut Maps, affine: &Affine) {
        vectorised!(self, |V| {
            for plane in 0..maps.planes() {
                let affine = affine.plane::<V>(plane);
                for row in 0..maps.shape().height {
                    for pixel in maps.row_mut(plane, row) {
                        affine.of(V::load(&pixel.0)).store(&mut pixel.0);
                    }
                }
            }
        });
    }

    /// Adds each channel's `g`, and `g · (linear - centre)`. Here `g` is the gradient of
    /// `affine(linear)`, given the `gradient` of `f` of it.
    pub(crate) fn add_gradient_moments(
        self,
        f: Nonlinearity,
        [linear, gradient]: [&Maps; 2],
        affine: &Affine,
        sums: &mut ChannelSums,
    ) {
        vectorised!(self, |V| {
            for plane in 0..linear.planes() {
                let affine = affine.plane::<V>(plane);
                let (mut plain, mut weighted) = (V::zero(), V::zero());
                for row in 0..linear.shape().height {
                    let pixels = linear.row(plane, row).iter();
                    for (value, gradient) in pixels.zip(gradient.row(plane, row)) {
                        let value = V::load(&value.0);
                        let gradient = f.pull_back(affine.of(value), V::load(&gradient.0));
                        plain = plain.add(gradient);
                        weighted = gradient.mul_add(value.sub(affine.centre), weighted);
                    }
                }
                let (plain, weighted) = (plain.to_array(), weighted.to_array());
                for (lane, sums) in sums_of_plane(sums, plane).enumerate() {
                    sums[0] += f64::from(plain[lane]);
                    sums[1] += f64::from(weighted[lane]);
                }
            }
        });
    }

    /// `result = step · factor · (g - correction(linear))`, with `g` as above.
    pub(crate) fn pull_back_maps(
        self,
        f: Nonlinearity,
        step: f32,
        [linear, gradient]: [&Maps; 2],
        [affine, correction]: [&Affine; 2],
        result: &mut Maps,
    ) {
        vectorised!(self, |V| {
            for plane in 0..linear.planes() {
                let (affine, correction) = (affine.plane::<V>(plane), correction.plane::<V>(plane));
                let factor = affine.factor.mul(V::splat(step));
                for row in 0..linear.shape().height {
                    let given = linear.row(plane, row).iter().zip(gradient.row(plane, row));
                    for (result, (value, gradient)) in
                        result.row_mut(plane, row).iter_mut().zip(given)
                    {
                        let value = V::load(&value.0);
                        f.pull_back(affine.of(value), V::load(&gradient.0))
                            .sub(correction.of(value))
                            .mul(factor)
                            .store(&mut result.0);
                    }
                }
            }
        });
    }
}
