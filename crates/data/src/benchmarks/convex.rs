//! A stand-in for Convex, by the procedure of Larochelle et al. (2007): one white region on
//! black, of class 1 if it is convex.
//!
//! Each part is one fixed stream of images whose classes alternate.

use std::array;

use ndarray::{Array1, Array2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::images::GREY_28;
use super::simulation::Part;
use crate::{Result, Rows};

/// Part of the checksum. Raise the version when the rows change, so that old runs are redone.
pub(super) const IDENTITY: &str = "convex, version 2";
const SEED: u64 = 2007;
const SIDE: usize = GREY_28.height;

/// One word for each line, with bit `x` set where the pixel is white.
type Region = [u32; SIDE];

pub(super) fn size(part: Part) -> usize {
    match part {
        Part::Train => 8_000,
        Part::Test => 50_000,
    }
}

/// The first `limit` rows of a part.
pub(super) fn generate(part: Part, limit: usize) -> Result<Rows> {
    let mut rng = ChaCha8Rng::seed_from_u64(SEED);
    rng.set_stream(part as u64);
    let labels = Array1::from_shape_fn(limit.min(size(part)), |row| row % 2);
    let mut features = Array2::zeros((labels.len(), GREY_28.features()));
    for (mut row, &label) in features.rows_mut().into_iter().zip(&labels) {
        let region = match label {
            1 => convex(0.195, 19, &mut rng),
            _ => not_convex(&mut rng),
        };
        for (at, pixel) in row.iter_mut().enumerate() {
            *pixel = 255.0 * (region[at / SIDE] >> (at % SIDE) & 1) as f32;
        }
    }
    Rows::new(features, labels)
}

/// A uniform unit vector. It avoids `sin` and `cos`, whose last bit differs between systems.
pub(super) fn direction(rng: &mut impl Rng) -> (f32, f32) {
    loop {
        let (x, y): (f32, f32) = (rng.gen_range(-1.0..1.0), rng.gen_range(-1.0..1.0));
        let length = (x * x + y * y).sqrt();
        if (0.01..=1.0).contains(&length) {
            return (x / length, y / length);
        }
    }
}

/// The intersection of half-planes, each of which is the last with probability `stop`.
///
/// A half-plane that leaves too few pixels is drawn again. Starting the whole region again would
/// favour those with few sides, whose unions are so large that area would tell the class.
fn convex(stop: f64, least_pixels: u32, rng: &mut impl Rng) -> Region {
    let mut region = [u32::MAX; SIDE];
    loop {
        let cut = half_plane(rng);
        let smaller: Region = array::from_fn(|y| region[y] & cut[y]);
        if smaller.iter().map(|line| line.count_ones()).sum::<u32>() >= least_pixels {
            region = smaller;
            if rng.gen_bool(stop) {
                return region;
            }
        }
    }
}

fn half_plane(rng: &mut impl Rng) -> Region {
    let [x0, y0] = [(); 2].map(|()| rng.gen_range(-0.5..SIDE as f32 - 0.5));
    let (across, down) = direction(rng);
    let by_column: [f32; SIDE] = array::from_fn(|x| (x as f32 - x0) * across);
    array::from_fn(|y| {
        let least = (y0 - y as f32) * down;
        (0..SIDE).fold(0, |line, x| line | u32::from(by_column[x] >= least) << x)
    })
}

fn not_convex(rng: &mut impl Rng) -> Region {
    loop {
        let mut union = [0; SIDE];
        for _ in 0..rng.gen_range(2..=4) {
            let piece = convex(0.07, 10, rng);
            union = array::from_fn(|y| union[y] | piece[y]);
        }
        if has_gap(&union) {
            return union;
        }
    }
}

/// Whether a black pixel lies midway between two white ones, which no convex region allows.
fn has_gap(region: &Region) -> bool {
    (0..SIDE * SIDE).any(|at| {
        let (y, x) = (at / SIDE, at % SIDE);
        let mirrored = |line: u32| (u64::from(line).reverse_bits() >> (63 - 2 * x)) as u32;
        let mut opposite_lines = region[y..].iter().zip(region[..=y].iter().rev());
        region[y] >> x & 1 == 0
            && opposite_lines.any(|(&below, &above)| below & mirrored(above) != 0)
    })
}
