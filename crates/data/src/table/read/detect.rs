//! Telling a file's format by its content, and opening it with that format's reader.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gzip::{self, Gzip};
use super::reader::{Expected, Reader};
use super::{arff, delimited, libsvm, numpy, parquet, workbook};
use crate::table::error::{Error, Result};
use crate::table::limits::MAX_ROW_BYTES;
use crate::table::options::ReadOptions;
use crate::table::room::Room;

pub(super) fn from_file(
    mut file: File,
    options: &ReadOptions,
    expected: Option<Expected>,
) -> Result<Reader> {
    let (start, metadata) = (peek(&mut file)?, file.metadata()?);
    if start.starts_with(parquet::SIGNATURE) && metadata.is_file() {
        let room = room_for(options)?.packed_in(metadata.len());
        return Ok(parquet::open(move || file.try_clone(), &room)?.with(options, room));
    }
    from_input(Box::new(Cursor::new(start).chain(file)), options, expected)
}

pub(in crate::table) fn from_input(
    mut input: Box<dyn Read + Send>,
    options: &ReadOptions,
    expected: Option<Expected>,
) -> Result<Reader> {
    let mut room = room_for(options)?;
    let mut start = peek(&mut input)?;
    let gzip = start.starts_with(gzip::SIGNATURE);
    if gzip {
        let packed = room.packed.insert(Arc::default()).clone();
        input = Box::new(Gzip::new(Cursor::new(start).chain(input), packed));
        start = peek(&mut input)?;
    }
    refuse_other_formats(&start)?;
    let binary = [
        parquet::SIGNATURE,
        numpy::SIGNATURE,
        workbook::ZIP,
        workbook::XLS,
    ];
    let mut reader = match binary
        .into_iter()
        .find(|signature| start.starts_with(signature))
    {
        // These are not read from front to back, so a pipe has to be read in full.
        Some(signature) => {
            let mut bytes = start;
            while input.by_ref().take(1 << 20).read_to_end(&mut bytes)? > 0 {
                room.check(0, 0, bytes.len())?;
            }
            room = room.packed_in(bytes.len() as u64);
            match signature {
                parquet::SIGNATURE => {
                    let bytes = Arc::<[u8]>::from(bytes);
                    parquet::open(move || Ok(Cursor::new(bytes.clone())), &room)?
                }
                numpy::SIGNATURE => numpy::open(&bytes)?,
                _ => workbook::open(&bytes, options, expected, &room)?,
            }
        }
        None => {
            let character_set = options.character_set()?;
            let decoded = DecodeReaderBytesBuilder::new()
                .encoding(character_set)
                .bom_override(true)
                .utf8_passthru(character_set.is_none())
                .strip_bom(true)
                .build(Cursor::new(start).chain(input));
            from_text(decoded, options, expected)?
        }
    };
    reader.table.description.gzip = gzip;
    Ok(reader.with(options, room))
}

fn from_text(
    mut input: impl Read + Send + 'static,
    options: &ReadOptions,
    expected: Option<Expected>,
) -> Result<Reader> {
    const STEP: usize = 1 << 18;
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let (mut start, mut breaks, mut whole) = (Vec::new(), 0, false);
    while !whole && breaks < 60 && start.len() < MAX_ROW_BYTES {
        let read = input.by_ref().take(STEP as u64).read_to_end(&mut start)?;
        let fresh = &start[start.len() - read..];
        if fresh.contains(&0) {
            return Err(Error::Unsupported {
                found: "binary, or UTF-16 without a byte-order mark, which needs --encoding utf-16le",
            });
        }
        breaks += fresh.iter().filter(|byte| is_break(byte)).count();
        whole = read < STEP;
    }
    let end = start
        .iter()
        .rposition(is_break)
        .filter(|_| !whole)
        .unwrap_or(start.len());
    let sample = start[..end].to_vec();
    let text = Box::new(BufReader::with_capacity(
        1 << 16,
        Cursor::new(start).chain(input),
    ));
    if arff::is_arff(&sample) {
        arff::open(text)
    } else if options.delimiter.is_none()
        && libsvm::is_libsvm(&sample).unwrap_or(expected.is_some_and(|expected| expected.libsvm))
    {
        libsvm::open(text, &sample)
    } else {
        delimited::open(text, &sample, options, expected)
    }
}

fn room_for(options: &ReadOptions) -> Result<Room> {
    options.check()?;
    Ok(Room {
        memory: options.memory,
        ..Room::default()
    })
}

fn peek(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.take(16).read_to_end(&mut start)?;
    Ok(start)
}

fn refuse_other_formats(start: &[u8]) -> Result<()> {
    const SIGNATURES: [(&[u8], &str); 17] = [
        (b"X\n\0\0", "an R object (rds)"),
        (b"RDX3\n", "an R workspace"),
        (b"\x80\x04\x95", "a Python pickle"),
        (b"\x80\x05\x95", "a Python pickle"),
        (b"\x93NUMPY\x02", "a NumPy array of records"),
        (b"BZh91AY", "compressed with bzip2, and only gzip is read"),
        (b"\xfd7zXZ", "compressed with xz, and only gzip is read"),
        (
            b"\x28\xb5\x2f\xfd",
            "compressed with zstd, and only gzip is read",
        ),
        (b"%PDF", "a PDF document"),
        (b"ARROW1", "an Arrow file"),
        (b"{\"", "JSON"),
        (b"{\n", "JSON"),
        (b"[{", "JSON"),
        (b"[\n", "JSON"),
        (b"<?xml", "XML"),
        (b"<!DOCTYPE", "a web page"),
        (b"<html", "a web page"),
    ];
    match SIGNATURES
        .iter()
        .find(|(signature, _)| start.starts_with(signature))
    {
        Some((_, found)) => Err(Error::Unsupported { found }),
        None => Ok(()),
    }
}
