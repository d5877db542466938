//! A stand-in for MNIST-rot-back-image: an MNIST digit, turned by a uniform angle, over a patch
//! of a grey CIFAR-10 photograph. A pixel is the brighter of the two.
//!
//! Training rows use the first fifth of each source's training images, and test rows all the
//! others, so the parts share no digit and no photograph. No digit is used twice.

use std::ops::Range;

use ndarray::{Array2, ArrayView1, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::content::sha256;
use super::convex::direction;
use super::images::{Decoded, Format, GREY_28};
use super::simulation::Part;
use super::{Benchmark, Fingerprint, Store};
use crate::{Result, Rows};

/// Part of the checksum. Raise the version when the rows change, so that old runs are redone.
const IDENTITY: &str = "rot-back, version 1";
const SEED: u64 = 2008;
const SIDE: usize = GREY_28.height;
const PHOTO_SIDE: usize = 32;
/// The weights of red, green and blue in ITU-R BT.601's luma.
const LUMA: [f32; 3] = [0.299, 0.587, 0.114];
/// Rows made at a time, which bounds the memory that their sources take.
const BATCH: usize = 1024;

pub(super) struct Sources<'a> {
    digits: &'a Decoded,
    photos: &'a Decoded,
}

impl Store {
    pub(super) fn with_rot_back<T>(&self, read: impl Fn(Sources<'_>) -> Result<T>) -> Result<T> {
        self.with_decoded(Benchmark::Mnist, Format::Idx, |digits| {
            self.with_decoded(Benchmark::Cifar10, Format::Cifar, |photos| {
                read(Sources { digits, photos })
            })
        })
    }
}

impl Sources<'_> {
    pub fn fingerprint(&self) -> Fingerprint {
        let (digits, photos) = (&self.digits.fingerprint, &self.photos.fingerprint);
        let identity = [IDENTITY, &digits.checksum, &photos.checksum].concat();
        Fingerprint {
            checksum: sha256(identity.as_bytes()),
            matches_manifest: digits.matches_manifest && photos.matches_manifest,
            verified: digits.verified && photos.verified,
        }
    }

    /// The classes of a part's rows.
    pub fn labels(&self, part: Part) -> ArrayView1<'_, usize> {
        let rows = self.digits_of(part);
        self.digits.labels.slice_axis(Axis(0), rows.into())
    }

    fn digits_of(&self, part: Part) -> Range<usize> {
        let size = match part {
            Part::Train => 12_000,
            Part::Test => 50_000,
        };
        let pool = pool(self.digits, part);
        pool.start..pool.end.min(pool.start + size)
    }

    /// The first `limit` rows of a part.
    pub fn generate(&self, part: Part, limit: usize) -> Result<Rows> {
        let mut rng = ChaCha8Rng::seed_from_u64(SEED);
        rng.set_stream(part as u64);
        let digits: Vec<usize> = self.digits_of(part).take(limit).collect();
        let photos: Vec<usize> = pool(self.photos, part).cycle().take(digits.len()).collect();
        let mut features = Array2::zeros((digits.len(), GREY_28.features()));
        let mut rows = features.rows_mut().into_iter();
        for (digits, photos) in digits.chunks(BATCH).zip(photos.chunks(BATCH)) {
            let (digits, photos) = (self.digits.rows(digits)?, self.photos.rows(photos)?);
            let (digits, photos) = (digits.features(), photos.features());
            let sources = digits.outer_iter().zip(photos.outer_iter());
            for ((digit, photo), mut row) in sources.zip(&mut rows) {
                let turn = direction(&mut rng);
                let [top, left] = [(); 2].map(|()| rng.gen_range(0..=(PHOTO_SIDE - SIDE) as u32));
                for (at, pixel) in row.iter_mut().enumerate() {
                    let (y, x) = (at / SIDE, at % SIDE);
                    let behind = 3 * ((y + top as usize) * PHOTO_SIDE + x + left as usize);
                    let grey: f32 = (0..3).map(|c| LUMA[c] * photo[behind + c]).sum();
                    *pixel = turned(digit, turn, y, x).max(grey).min(255.0);
                }
            }
        }
        let labels = digits.iter().map(|&at| self.digits.labels[at]).collect();
        Rows::new(features, labels)
    }
}

fn pool(source: &Decoded, part: Part) -> Range<usize> {
    let border = source.train_rows.div_ceil(5);
    match part {
        Part::Train => 0..border,
        Part::Test => border..source.labels.len(),
    }
}

/// A pixel of the digit after a turn about its centre, interpolated bilinearly.
fn turned(digit: ArrayView1<'_, f32>, (cos, sin): (f32, f32), y: usize, x: usize) -> f32 {
    const CENTRE: f32 = (SIDE - 1) as f32 / 2.0;
    let (y, x) = (y as f32 - CENTRE, x as f32 - CENTRE);
    let (y, x) = (CENTRE + cos * y - sin * x, CENTRE + sin * y + cos * x);
    let (top, left) = (y.floor(), x.floor());
    let inside = |at: f32| (0.0..SIDE as f32).contains(&at);
    let pixel = |y: f32, x: f32| match inside(y) && inside(x) {
        true => digit[y as usize * SIDE + x as usize],
        false => 0.0,
    };
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let line = |y| mix(pixel(y, left), pixel(y, left + 1.0), x - left);
    mix(line(top), line(top + 1.0), y - top)
}
