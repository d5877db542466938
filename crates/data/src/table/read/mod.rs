//! From bytes to a [`Table`], whole or a chunk at a time.

mod delimited;
mod dialect;
mod frame;
mod header;
mod libsvm;
mod records;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub(super) use frame::append_frame;

use super::MAX_ROW_BYTES;
use super::cells::Column;
use super::contents::Table;
use super::description::Format;
use super::error::{Error, Result};
use super::options::ReadOptions;

type Input = Box<dyn Read + Send>;
type Text = Box<dyn BufRead + Send>;

/// What an encoder knows of the columns that a file should have.
#[derive(Clone, Copy)]
pub(super) struct Expected<'a> {
    pub names: &'a [String],
    pub delimiter: Option<char>,
    /// Whether training read LIBSVM, where a row may be a label and nothing else.
    pub libsvm: bool,
    /// The widths that a file without a header may have, in rising order.
    pub widths: [usize; 3],
}

/// A format's way to go on reading.
trait Rows: Send {
    /// Adds about `rows` rows to `table`, and none only at the end of the input.
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()>;
}

pub(super) struct Reader {
    rows: Box<dyn Rows>,
    /// The latest chunk.
    pub table: Table,
}

impl Reader {
    pub fn from_file(
        mut file: File,
        options: &ReadOptions,
        expected: Option<Expected>,
    ) -> Result<Self> {
        let start = peek(&mut file)?;
        if start.starts_with(frame::PARQUET) && file.metadata()?.is_file() {
            return frame::open(move || file.try_clone())?.with(options);
        }
        Self::from_input(Box::new(Cursor::new(start).chain(file)), options, expected)
    }

    pub fn from_input(
        mut input: Input,
        options: &ReadOptions,
        expected: Option<Expected>,
    ) -> Result<Self> {
        options.check()?;
        let mut start = peek(&mut input)?;
        let gzip = start.starts_with(b"\x1f\x8b");
        if gzip {
            input = Box::new(Gzip(MultiGzDecoder::new(Cursor::new(start).chain(input))));
            start = peek(&mut input)?;
        }
        refuse_other_formats(&start)?;
        let mut reader = if start.starts_with(frame::PARQUET) {
            // Parquet keeps its index at the end, so a pipe has to be read in full.
            input.read_to_end(&mut start)?;
            let bytes = std::sync::Arc::<[u8]>::from(start);
            frame::open(move || Ok(Cursor::new(bytes.clone())))?
        } else {
            let decoded = DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .strip_bom(true)
                .build(Cursor::new(start).chain(input));
            Self::from_text(decoded, options, expected)?
        };
        reader.table.description.gzip = gzip;
        reader.with(options)
    }

    fn from_text(
        mut input: impl Read + Send + 'static,
        options: &ReadOptions,
        expected: Option<Expected>,
    ) -> Result<Self> {
        const STEP: usize = 1 << 18;
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let (mut start, mut breaks, mut whole) = (Vec::new(), 0, false);
        while !whole && breaks < 60 && start.len() < MAX_ROW_BYTES {
            let read = input.by_ref().take(STEP as u64).read_to_end(&mut start)?;
            let fresh = &start[start.len() - read..];
            if fresh.contains(&0) {
                return Err(Error::Unsupported {
                    found: "binary, or UTF-16 without a byte-order mark",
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
        if options.delimiter.is_none()
            && libsvm::is_libsvm(&sample)
                .unwrap_or(expected.is_some_and(|expected| expected.libsvm))
        {
            libsvm::open(text, &sample)
        } else {
            delimited::open(text, &sample, options, expected)
        }
    }

    fn with(mut self, options: &ReadOptions) -> Result<Self> {
        options.check()?;
        self.table.options = options.clone();
        Ok(self)
    }

    /// Replaces the table's rows with the next ones.
    pub fn advance(&mut self, rows: usize) -> Result<()> {
        let before = self.table.description.rows;
        self.table.lines.clear();
        self.table.columns.fill(Column::default());
        self.rows.append(&mut self.table, rows)?;
        self.table.learn_notation();
        self.table.description.rows += before;
        Ok(())
    }

    /// Every row, with each column that the file has.
    pub fn rest(mut self) -> Result<Table> {
        self.advance(usize::MAX)?;
        if self.table.rows() == 0 {
            return Err(Error::NoRows);
        }
        Ok(self.table)
    }

    /// Every row, without the empty and unnamed columns that a spreadsheet leaves at the right.
    pub fn all(self) -> Result<Table> {
        let mut table = self.rest()?;
        if table.description.format == Format::Delimited && !table.description.header {
            let width = table
                .columns
                .iter()
                .rposition(|column| !column.is_blank())
                .map_or(0, |last| last + 1);
            table.columns.truncate(width);
            table.names.truncate(width);
            table.description.columns = width;
        }
        Ok(table)
    }
}

fn peek(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.take(16).read_to_end(&mut start)?;
    Ok(start)
}

fn refuse_other_formats(start: &[u8]) -> Result<()> {
    const SIGNATURES: [(&[u8], &str); 14] = [
        (
            b"PK\x03\x04",
            "a spreadsheet workbook (xlsx, ods) or a zip archive",
        ),
        (b"\xd0\xcf\x11\xe0", "an Excel workbook (xls)"),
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

/// Says in errors that the fault lies in the compression.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("its gzip data is cut short or damaged ({error})"),
            )
        })
    }
}
