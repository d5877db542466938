//! Arrays of numbers from `numpy.save`, as tables without a header.

use std::io;

use npyz::{Deserialize, NpyFile, Order};

use super::reader::{Reader, Rows};
use crate::table::cells::Column;
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
use crate::table::error::{Error, Result};
use crate::table::room::check_columns;

/// Version 1. NumPy writes later ones only for records with many or foreign names.
pub(super) const SIGNATURE: &[u8] = b"\x93NUMPY\x01";

/// Adds the value at an index to a column.
type Push = Box<dyn Fn(usize, &mut Column) + Send>;

/// Reads a file as one type, and gives `None` if it holds another.
type ReadAs = fn(&[u8]) -> Option<io::Result<Push>>;

struct Array {
    push: Push,
    left: std::ops::Range<usize>,
    /// From one row to the next, and from one column to the next.
    strides: [usize; 2],
}

fn unreadable(reason: impl ToString) -> Error {
    Error::Numpy {
        reason: reason.to_string(),
    }
}

pub(super) fn open(bytes: &[u8]) -> Result<Reader> {
    let file = NpyFile::new(bytes).map_err(unreadable)?;
    let (rows, columns) = match *file.shape() {
        [rows] => (rows as usize, 1),
        [rows, columns] if columns > 0 => (rows as usize, columns as usize),
        _ => return Err(unreadable("a table is an array of rows by columns")),
    };
    check_columns(columns)?;
    if rows.saturating_mul(columns) > bytes.len() {
        return Err(unreadable("it is cut short"));
    }
    let strides = match file.order() {
        Order::C => [columns, 1],
        Order::Fortran => [1, rows],
    };
    macro_rules! whole {
        ($kind:ty) => {
            |bytes| {
                values(bytes, |value: $kind, column| {
                    column.push_whole(value as f64, || value.to_string())
                })
            }
        };
    }
    let kinds: [ReadAs; 11] = [
        |bytes| values(bytes, |value: f64, column| column.push_number(value)),
        |bytes| values(bytes, |value: f32, column| column.push_number(value.into())),
        |bytes| {
            values(bytes, |value: bool, column| {
                column.push_number(value.into())
            })
        },
        whole!(i8),
        whole!(i16),
        whole!(i32),
        whole!(i64),
        whole!(u8),
        whole!(u16),
        whole!(u32),
        whole!(u64),
    ];
    let push = (kinds.iter().find_map(|read| read(bytes)))
        .ok_or_else(|| unreadable("only floats of 32 or 64 bits, integers and booleans are read"))?
        .map_err(unreadable)?;
    Ok(Reader {
        rows: Box::new(Array {
            push,
            left: 0..rows,
            strides,
        }),
        table: Table::new(
            vec![String::new(); columns],
            Description::new(Format::Numpy),
        )?,
    })
}

fn values<T: Deserialize + Copy + Send + 'static>(
    bytes: &[u8],
    push: fn(T, &mut Column),
) -> Option<io::Result<Push>> {
    let values: io::Result<Vec<T>> = NpyFile::new(bytes).ok()?.data().ok()?.collect();
    Some(
        values.map(|values| -> Push { Box::new(move |index, column| push(values[index], column)) }),
    )
}

impl Rows for Array {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        for row in self.left.by_ref().take(rows) {
            for (index, column) in table.columns.iter_mut().enumerate() {
                (self.push)(row * self.strides[0] + index * self.strides[1], column);
            }
            table.add_row(row + 1, 0)?;
        }
        Ok(())
    }
}
