//! Telling a file's format by its content, and opening it with that format's reader.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gzip::{self, Gzip};
use super::layout::Layout;
use super::live::{self, Judge};
use super::reader::{Expected, Reader};
use super::start::Start;
use super::text::{Source, Text};
use super::{numpy, parquet, workbook};
use crate::table::error::{Error, Result};
use crate::table::options::ReadOptions;
use crate::table::room::Room;

type Input = Box<dyn Read + Send>;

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
    input: Input,
    options: &ReadOptions,
    expected: Option<Expected>,
) -> Result<Reader> {
    open(input, options, expected, |mut text| {
        let start = Start::read(&mut text)?;
        let layout = Layout::of(start.sample(), options, expected)?;
        layout.open(Text::new(start.bytes, Source::Blocking(text)))
    })
}

/// As [`from_input`], but text is read as it arrives.
pub(in crate::table) fn from_pipe(
    input: Input,
    options: &ReadOptions,
    expected: Expected,
    judge: Judge,
) -> Result<Reader> {
    open(input, options, Some(expected), |text| {
        live::open(text, options, expected, judge)
    })
}

fn open(
    mut input: Input,
    options: &ReadOptions,
    expected: Option<Expected>,
    open_text: impl FnOnce(Input) -> Result<Reader>,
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
        None => open_text(decoded(start, input, options)?)?,
    };
    reader.table.description.gzip = gzip;
    Ok(reader.with(options, room))
}

/// `start` and the `rest`, in UTF-8.
fn decoded(start: Vec<u8>, rest: Input, options: &ReadOptions) -> Result<Input> {
    let character_set = options.character_set()?;
    // A decoder waits for three bytes, in case they are a byte-order mark.
    let is_plain = character_set.is_none() && start.first().is_none_or(u8::is_ascii);
    let input = Cursor::new(start).chain(rest);
    if is_plain {
        return Ok(Box::new(input));
    }
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(character_set)
        .bom_override(true)
        .utf8_passthru(character_set.is_none())
        .strip_bom(true)
        .build(input);
    Ok(Box::new(decoded))
}

fn room_for(options: &ReadOptions) -> Result<Room> {
    options.check()?;
    Ok(Room {
        memory: options.memory,
        ..Room::default()
    })
}

/// Enough to tell any signature, but a pipe is not kept waiting past its first line.
fn peek(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut start, mut length) = ([0; 16], 0);
    while length < start.len() && memchr::memchr2(b'\n', b'\r', &start).is_none() {
        match input.read(&mut start[length..]) {
            Ok(0) => break,
            Ok(read) => length += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(start[..length].to_vec())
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
