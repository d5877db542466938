//! An image benchmark after decoding, and its copy in the cache.
//!
//! Hashing and decoding take seconds, and a small run needs a few hundred rows. The copy gives
//! single rows at once. It is disposable: whatever is wrong with it, it is made again.
//!
//! It holds the header's length, the header's CRC-32, the header, then the pixels. The header
//! holds the key, the fingerprint, the number of training rows, and each row's label and CRC-32.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use ndarray::{Array1, Array2};

use super::{Depth, Format};
use crate::benchmarks::content::Content;
use crate::benchmarks::store::write_atomically;
use crate::benchmarks::{Benchmark, Fingerprint, Store};
use crate::{Error, Result, Rows};

/// Raise it when the layout or a reader's output changes.
const VERSION: u32 = 1;
const DIGEST_LENGTH: usize = 64;

pub(in crate::benchmarks) struct Decoded {
    pub fingerprint: Fingerprint,
    /// Of the training rows, then of the test rows.
    pub labels: Array1<usize>,
    pub train_rows: usize,
    format: Format,
    pixels: Pixels,
}

enum Pixels {
    Memory(Vec<u8>),
    Copy {
        file: File,
        start: u64,
        checks: Vec<u32>,
    },
}

impl Store {
    /// Applies `read` to the copy, or to the files themselves if there is no sound, current copy.
    pub(in crate::benchmarks) fn with_decoded<T>(
        &self,
        benchmark: Benchmark,
        format: Format,
        read: impl Fn(&Decoded) -> Result<T>,
    ) -> Result<T> {
        // Taken first, so that a change during the reading makes the copy stale.
        let place = (self.decoded_path(benchmark))
            .zip(self.stamp(benchmark))
            .map(|(path, stamp)| (path, format!("{VERSION} {stamp}")));
        let copy = (place.as_ref()).and_then(|(path, key)| Decoded::open(path, key, format));
        if let Some(Ok(value)) = copy.as_ref().map(&read) {
            return Ok(value);
        }
        let files = self.files(benchmark)?;
        let decoded = Decoded::new(format, &files, self.identify(benchmark, &files))?;
        drop(files);
        if let Some((path, key)) = place {
            // A cache that is full or read-only only makes the next load slower.
            let _ = decoded.save(&path, &key);
        }
        read(&decoded)
    }
}

impl Decoded {
    pub fn new(format: Format, files: &[Content], fingerprint: Fingerprint) -> Result<Self> {
        let (pictures, train_rows) = format.read(files)?;
        Ok(Self {
            fingerprint,
            labels: pictures.labels.into_iter().map(usize::from).collect(),
            train_rows,
            format,
            pixels: Pixels::Memory(pictures.pixels),
        })
    }

    /// The rows at these positions of [`labels`](Self::labels).
    pub fn rows(&self, positions: &[usize]) -> Result<Rows> {
        let mut features = Array2::zeros((positions.len(), self.format.shape().features()));
        let mut image = vec![0; self.format.bytes_per_image()];
        for (mut row, &position) in features.rows_mut().into_iter().zip(positions) {
            self.read(position, &mut image).map_err(|cause| Error::Io {
                action: "read",
                path: "the decoded copy".into(),
                cause,
            })?;
            let values = row.as_slice_mut().expect("a new array is row-major");
            match self.format.depth() {
                Depth::Byte => (values.iter_mut().zip(&image))
                    .for_each(|(value, &byte)| *value = f32::from(byte)),
                Depth::Float => (values.iter_mut().zip(image.as_chunks().0))
                    .for_each(|(value, &bytes)| *value = f32::from_le_bytes(bytes)),
            }
        }
        let labels = positions.iter().map(|&at| self.labels[at]).collect();
        Rows::new(features, labels)
    }

    fn read(&self, position: usize, image: &mut [u8]) -> io::Result<()> {
        let offset = position * image.len();
        match &self.pixels {
            Pixels::Memory(pixels) => Cursor::new(&pixels[offset..]).read_exact(image),
            Pixels::Copy {
                file,
                start,
                checks,
            } => {
                let mut file = file;
                file.seek(SeekFrom::Start(start + offset as u64))?;
                file.read_exact(image)?;
                if crc(image) != checks[position] {
                    return Err(io::ErrorKind::InvalidData.into());
                }
                Ok(())
            }
        }
    }

    fn save(&self, path: &Path, key: &str) -> io::Result<()> {
        let Pixels::Memory(pixels) = &self.pixels else {
            return Ok(());
        };
        let fingerprint = &self.fingerprint;
        let mut header = [key, &fingerprint.checksum].concat().into_bytes();
        header.extend([fingerprint.matches_manifest, fingerprint.verified].map(u8::from));
        header.extend((self.train_rows as u32).to_le_bytes());
        let images = pixels.chunks(self.format.bytes_per_image());
        for (&label, image) in self.labels.iter().zip(images) {
            header.push(label as u8);
            header.extend(crc(image).to_le_bytes());
        }
        let opening = [header.len() as u32, crc(&header)].map(u32::to_le_bytes);
        write_atomically(path, &[opening.as_flattened(), &header, pixels])
    }

    fn open(path: &Path, key: &str, format: Format) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let mut opening = [[0; 4]; 2];
        file.read_exact(opening.as_flattened_mut()).ok()?;
        let [length, check] = opening.map(u32::from_le_bytes);
        let mut header = Vec::new();
        (&file).take(length.into()).read_to_end(&mut header).ok()?;
        if crc(&header) != check {
            return None;
        }
        let rest = header.strip_prefix(key.as_bytes())?;
        let (checksum, rest) = rest.split_at_checked(DIGEST_LENGTH)?;
        let (&[matches_manifest, verified], rest) = rest.split_first_chunk()?;
        let (&train_rows, rest) = rest.split_first_chunk()?;
        let (rows, _) = rest.as_chunks::<5>();
        let train_rows = u32::from_le_bytes(train_rows) as usize;
        let checks = (rows.iter()).map(|&[_, check @ ..]| u32::from_le_bytes(check));
        (train_rows < rows.len()).then_some(Self {
            fingerprint: Fingerprint {
                checksum: str::from_utf8(checksum).ok()?.to_owned(),
                matches_manifest: matches_manifest == 1,
                verified: verified == 1,
            },
            labels: rows.iter().map(|row| usize::from(row[0])).collect(),
            train_rows,
            format,
            pixels: Pixels::Copy {
                start: file.stream_position().ok()?,
                file,
                checks: checks.collect(),
            },
        })
    }
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
