//! One PNG or JPEG file, from its bytes to a row.

use std::fmt::Display;
use std::fs;
use std::io::Cursor;
use std::path::Path;

use image::imageops::{self, FilterType};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{unreadable, unusable};
use crate::{Error, ImageShape, Result};

const MAX_FILE_BYTES: u64 = 256 << 20;
/// Admits a 108-megapixel photograph. It is checked before any pixel is decoded.
const MAX_PIXELS: u64 = 120_000_000;
/// The weights of red, green and blue in the luma of ITU-R BT.601, which JPEG uses too.
const LUMA: [f32; 3] = [0.299, 0.587, 0.114];
/// A grey picture that was saved in colour may have channels this far apart, out of 255.
const GREY_TOLERANCE: u8 = 2;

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
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => Ok(format),
            _ => Err("it is neither PNG nor JPEG"),
        };
        let reader = ImageReader::with_format(Cursor::new(bytes), format.map_err(malformed(path))?);
        let decoder = reader.into_decoder().map_err(malformed(path))?;
        let (width, height) = decoder.dimensions();
        if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
            let reason = format!("it has {width} x {height} pixels, and the limit is {MAX_PIXELS}");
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
        Ok(self.decode()?.into_rgb8().pixels().any(|pixel| {
            let [red, green, blue] = pixel.0;
            red.abs_diff(green).max(green.abs_diff(blue)) > GREY_TOLERANCE
        }))
    }

    pub fn fill(self, row: &mut [f32], shape: ImageShape) -> Result<()> {
        let (width, height) = (shape.width as u32, shape.height as u32);
        // The filter widens as the picture shrinks, so fine detail is averaged and not aliased.
        let filter = FilterType::Triangle;
        let colours: Vec<f32> = match self.decode()? {
            DynamicImage::ImageRgb8(image) => (imageops::resize(&image, width, height, filter)
                .iter())
            .map(|&value| f32::from(value) / f32::from(u8::MAX))
            .collect(),
            image => (imageops::resize(&image.into_rgb16(), width, height, filter).iter())
                .map(|&value| f32::from(value) / f32::from(u16::MAX))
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

    /// The picture as a viewer shows it on a white page, in RGB of the file's own depth.
    fn decode(mut self) -> Result<DynamicImage> {
        let orientation = self.decoder.orientation().map_err(malformed(self.path))?;
        let mut image = DynamicImage::from_decoder(self.decoder).map_err(malformed(self.path))?;
        image.apply_orientation(orientation);
        let kind = image.color();
        if kind.has_alpha() {
            const FULL: u32 = u16::MAX as u32;
            let mut layered = image.into_rgba16();
            for pixel in layered.pixels_mut() {
                let [colours @ .., alpha] = &mut pixel.0;
                for value in colours {
                    *value = (FULL - (FULL - u32::from(*value)) * u32::from(*alpha) / FULL) as u16;
                }
            }
            image = layered.into();
        }
        Ok(match kind.bytes_per_pixel() == kind.channel_count() {
            true => image.into_rgb8().into(),
            false => image.into_rgb16().into(),
        })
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
