//! One image file, from its bytes to a row.

use std::fmt::Display;
use std::fs;
use std::io::Cursor;
use std::num::NonZero;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use serde::{Deserialize, Serialize};

use super::errors::{unreadable, unusable};
use crate::{Error, ImageShape, Result};

const MAX_FILE_BYTES: u64 = 256 << 20;
/// Admits a 108-megapixel photograph. It is checked before any pixel is decoded.
const MAX_PIXELS: u64 = 120_000_000;
/// JPEG's own limit. Resizing takes memory in proportion to the width, however low a picture is.
const MAX_SIDE: u32 = 65_535;
const MAX_DECODED_BYTES: u64 = 512 << 20;
/// Pictures that decode to more than this take turns, so that threads do not multiply the memory.
const LARGE_BYTES: u64 = 96 << 20;
static LARGE_TURN: Mutex<()> = Mutex::new(());
/// The weights of red, green and blue in the luma of ITU-R BT.601, which JPEG uses too.
const LUMA: [f32; 3] = [0.299, 0.587, 0.114];
/// A grey picture that was saved in colour may have channels this far apart, out of 255.
const GREY_TOLERANCE: u8 = 2;

/// How the values in a file become a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rendering {
    /// The value that is white in a file of 16 bits. Instruments often fill only 10, 12 or 14.
    pub deep_white: NonZero<u16>,
    /// Whether a drawing in white on nothing is laid over black. All else is laid over white.
    pub dark_backdrop: bool,
}

impl Default for Rendering {
    fn default() -> Self {
        Self {
            deep_white: NonZero::<u16>::MAX,
            dark_backdrop: true,
        }
    }
}

impl Rendering {
    /// White is the top of the fewest bits, from 8 on, that hold the `brightest` 16-bit value.
    pub(super) fn for_brightest(brightest: Option<u16>) -> Self {
        let top = u16::MAX >> brightest.map_or(0, |value| value.leading_zeros().min(8));
        Self {
            deep_white: NonZero::new(top).unwrap_or(NonZero::<u16>::MAX),
            ..Self::default()
        }
    }
}

/// A file whose header has been read and found acceptable.
pub(super) struct Picture<'a> {
    path: &'a Path,
    decoder: Box<dyn ImageDecoder>,
}

impl<'a> Picture<'a> {
    /// The content decides the format, since downloaded images often have the wrong extension.
    pub fn open(path: &'a Path) -> Result<Self> {
        if path.metadata().map_err(unreadable(path))?.len() > MAX_FILE_BYTES {
            let reason = format!("it is larger than the limit of {MAX_FILE_BYTES} bytes");
            return Err(unusable(path, reason));
        }
        let bytes = fs::read(path).map_err(unreadable(path))?;
        let format = match image::guess_format(&bytes) {
            Ok(ImageFormat::Jpeg) if !jpeg_is_whole(&bytes) => Err("it is cut short"),
            Ok(format) if format.reading_enabled() => Ok(format),
            _ => Err("it is neither PNG nor JPEG, nor BMP, GIF or WebP"),
        };
        let reader = ImageReader::with_format(Cursor::new(bytes), format.map_err(malformed(path))?);
        let decoder = reader.into_decoder().map_err(malformed(path))?;
        let (width, height) = decoder.dimensions();
        if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height)))
            || width.max(height) > MAX_SIDE
            || decoder.total_bytes() > MAX_DECODED_BYTES
        {
            let reason = format!(
                "it has {width} x {height} pixels in {} MiB, and the limits are {MAX_SIDE} to a side, {MAX_PIXELS} in all and {} MiB",
                decoder.total_bytes().div_ceil(1 << 20),
                MAX_DECODED_BYTES >> 20
            );
            return Err(unusable(path, reason));
        }
        let decoder = Box::new(decoder);
        Ok(Self { path, decoder })
    }

    /// The height and width when upright.
    pub fn size(mut self) -> Result<[usize; 2]> {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let (width, height) = self.decoder.dimensions();
        let size = match self.decoder.orientation().map_err(malformed(self.path))? {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => [width, height],
            _ => [height, width],
        };
        Ok(size.map(|side| side as usize))
    }

    pub fn has_colour(self) -> Result<bool> {
        if !self.decoder.color_type().has_color() {
            return Ok(false);
        }
        let _turn = self.turn();
        Ok(self.decode(true)?.into_rgb8().pixels().any(|pixel| {
            let [red, green, blue] = pixel.0;
            red.abs_diff(green).max(green.abs_diff(blue)) > GREY_TOLERANCE
        }))
    }

    /// The highest value of a colour, if the file has 16 bits.
    pub fn brightest_deep_value(self) -> Result<Option<u16>> {
        let kind = self.decoder.color_type();
        if kind.bytes_per_pixel() == kind.channel_count() {
            return Ok(None);
        }
        let _turn = self.turn();
        let image = self.decode(true)?;
        let pixels = image
            .as_flat_samples_u16()
            .map_or(&[][..], |flat| flat.samples);
        let colours = usize::from(kind.channel_count()) - usize::from(kind.has_alpha());
        let pixels = pixels.chunks_exact(kind.channel_count().into());
        Ok(pixels.flat_map(|pixel| &pixel[..colours]).copied().max())
    }

    fn turn(&self) -> Option<MutexGuard<'static, ()>> {
        let is_large = self.decoder.total_bytes() > LARGE_BYTES;
        is_large.then(|| LARGE_TURN.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn fill(self, row: &mut [f32], shape: ImageShape, rendering: Rendering) -> Result<()> {
        let _turn = self.turn();
        let (width, height) = (shape.width as u32, shape.height as u32);
        // The filter widens as the picture shrinks, so fine detail is averaged and not aliased.
        let image = (self.decode(rendering.dark_backdrop)?).resize_exact(
            width,
            height,
            FilterType::Triangle,
        );
        let colours: Vec<f32> = match image.as_flat_samples_u16() {
            None => (image.into_rgb8().iter())
                .map(|&value| f32::from(value) / f32::from(u8::MAX))
                .collect(),
            Some(_) => (image.into_rgb16().iter())
                .map(|&value| (f32::from(value) / f32::from(rendering.deep_white.get())).min(1.0))
                .collect(),
        };
        if shape.channels == 3 {
            row.copy_from_slice(&colours);
            return Ok(());
        }
        for (grey, [red, green, blue]) in row.iter_mut().zip(colours.as_chunks().0) {
            // In this form a pixel that is grey already keeps its exact value.
            *grey = green + LUMA[0] * (red - green) + LUMA[2] * (blue - green);
        }
        Ok(())
    }

    /// The picture upright and opaque, in the file's own channels and depth.
    fn decode(mut self, dark_backdrop: bool) -> Result<DynamicImage> {
        let orientation = self.decoder.orientation().map_err(malformed(self.path))?;
        let mut image = DynamicImage::from_decoder(self.decoder).map_err(malformed(self.path))?;
        image.apply_orientation(orientation);
        match &mut image {
            DynamicImage::ImageLumaA8(image) => flatten(image, 2, dark_backdrop),
            DynamicImage::ImageRgba8(image) => flatten(image, 4, dark_backdrop),
            DynamicImage::ImageLumaA16(image) => flatten(image, 2, dark_backdrop),
            DynamicImage::ImageRgba16(image) => flatten(image, 4, dark_backdrop),
            _ => {}
        }
        Ok(image)
    }
}

/// Lays pixels that end in their alpha over white, or over black if they would vanish on white.
fn flatten<T>(values: &mut [T], channels: usize, dark_backdrop: bool)
where
    T: image::Primitive + Into<u32> + TryFrom<u32>,
{
    const FULL: u32 = u16::MAX as u32;
    let unit = FULL / T::DEFAULT_MAX_VALUE.into();
    let deep = |value: T| value.into() * unit;
    let (mut visible, mut light) = (0, 0);
    for pixel in values.chunks_exact(channels) {
        let (colours, alpha) = (&pixel[..channels - 1], u64::from(deep(pixel[channels - 1])));
        visible += alpha;
        light += alpha * u64::from(colours.iter().all(|&value| deep(value) > FULL / 5 * 4));
    }
    let on_black = dark_backdrop && light * 10 > visible * 9;
    for pixel in values.chunks_exact_mut(channels) {
        let alpha = deep(std::mem::replace(
            &mut pixel[channels - 1],
            T::DEFAULT_MAX_VALUE,
        ));
        for value in &mut pixel[..channels - 1] {
            let laid = match on_black {
                true => deep(*value) * alpha / FULL,
                false => FULL - (FULL - deep(*value)) * alpha / FULL,
            };
            *value = T::try_from((laid + unit / 2) / unit).unwrap_or(T::DEFAULT_MAX_VALUE);
        }
    }
}

/// Whether the end marker follows the picture. The decoder would paint a missing end grey.
///
/// Segments before the first scan are skipped whole, as they may hold a thumbnail's own end.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    let mut rest = bytes;
    loop {
        let skip = match *rest {
            [] => return false,
            [0xFF, START_OF_SCAN, ..] => return rest.windows(2).any(|pair| pair == END_OF_IMAGE),
            [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] => {
                2 + usize::from(u16::from_be_bytes([high, low]))
            }
            _ => 1,
        };
        rest = rest.get(skip..).unwrap_or_default();
    }
}

fn malformed<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |reason| Error::Malformed {
        path: path.to_owned(),
        reason: reason.to_string(),
    }
}
