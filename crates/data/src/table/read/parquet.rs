//! Parquet files, a slice of rows at a time.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use polars::io::mmap::MmapBytesReader;
use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::{ArrowDataType, DataFrame, ParquetReader, PolarsResult, SerReader};

use super::frame::{append_frame, empty_table};
use super::reader::{Reader, Rows};
use crate::table::contents::Table;
use crate::table::description::Format;
use crate::table::error::{Error, Result};
use crate::table::room::{self, Room};

pub(super) const SIGNATURE: &[u8] = b"PAR1";

/// About this many bytes are decoded at once, however large a row group is. No header says how
/// long the decoded texts are, so slices start small and grow while they stay below that.
const SLICE_BYTES: usize = 32 << 20;
const FIRST_SLICE_ROWS: usize = 32;
const SLICE_GROWTH: usize = 8;

struct Parquet<F> {
    /// Gives the file again, as each read uses up a polars reader.
    reopen: F,
    metadata: FileMetadataRef,
    /// The file's columns that are read.
    projection: Vec<usize>,
    rows: usize,
    /// Rows that are decoded and not yet handed on, and how many came before them.
    slice: DataFrame,
    done: usize,
    next_slice_rows: usize,
}

pub(super) fn open<R: MmapBytesReader>(
    reopen: impl Fn() -> io::Result<R> + Send + 'static,
    room: &Room,
) -> Result<Reader> {
    let (schema, metadata) = guarded(|| {
        let mut reader = ParquetReader::new(reopen()?);
        Ok((reader.schema()?, reader.get_metadata()?.clone()))
    })?;
    let columns = schema
        .iter_values()
        .map(|field| (field.name.as_str(), is_single(field.dtype())));
    let (table, projection) = empty_table(columns, Format::Parquet)?;
    let (mut rows, mut unpacked) = (0_usize, 0_usize);
    for group in &metadata.row_groups {
        rows = rows.saturating_add(group.num_rows());
        unpacked = unpacked.saturating_add(group.total_byte_size());
    }
    room.check_growth(room::size(rows, projection.len(), unpacked))?;
    let parquet = Parquet {
        reopen,
        metadata,
        rows: if projection.is_empty() { 0 } else { rows },
        projection,
        slice: DataFrame::empty(),
        done: 0,
        next_slice_rows: FIRST_SLICE_ROWS,
    };
    Ok(Reader {
        rows: Box::new(parquet),
        table,
    })
}

/// Whether a cell of this type is one number, time or text.
fn is_single(kind: &ArrowDataType) -> bool {
    use ArrowDataType::{
        Dictionary, Extension, FixedSizeList, Interval, LargeList, List, Map, Struct, Union,
    };
    match kind {
        Dictionary(_, values, _) => is_single(values),
        List(_) | LargeList(_) | FixedSizeList(..) | Struct(_) | Map(..) | Union(_)
        | Interval(_) | Extension(_) => false,
        _ => true,
    }
}

/// polars panics on some damaged files, and on types that it was built without.
fn guarded<T>(read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => result.map_err(|error| Error::Parquet {
            reason: error.to_string(),
        }),
        Err(_) => Err(Error::Parquet {
            reason: "it has a page or a column type that cannot be decoded".to_owned(),
        }),
    }
}

impl<R: MmapBytesReader, F: Fn() -> io::Result<R> + Send> Rows for Parquet<F> {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        let width = self.projection.len();
        table
            .room
            .check(rows.min(self.rows - self.done), width, 0)?;
        while table.rows() < rows && self.done < self.rows {
            if self.slice.height() == 0 {
                let wanted = self.next_slice_rows.min(self.rows - self.done);
                self.slice = guarded(|| {
                    let mut reader = ParquetReader::new((self.reopen)()?);
                    reader.set_metadata(self.metadata.clone());
                    let reader = reader.with_projection(Some(self.projection.clone()));
                    reader.with_slice(Some((self.done, wanted))).finish()
                })?;
                if self.slice.height() != wanted {
                    let reason = "it holds fewer rows than it declares".to_owned();
                    return Err(Error::Parquet { reason });
                }
                let row_bytes = self.slice.estimated_size() / wanted + width;
                self.next_slice_rows = (SLICE_BYTES / row_bytes).clamp(1, SLICE_GROWTH * wanted);
            }
            let taken = self.slice.height().min(rows - table.rows());
            let (head, tail) = self.slice.split_at(taken as i64);
            append_frame(table, &head, self.done)?;
            self.slice = tail;
            self.done += taken;
        }
        Ok(())
    }
}
