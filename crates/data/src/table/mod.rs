//! Your own tables: reading them as they were saved, and giving each column its type.
//!
//! A [`Table`] comes from a file, a polars frame or an array. A [`Schema`] is inferred from it, given
//! the [`Roles`] of the columns, and turns any table with those columns into typed
//! [`Columns`](genboost_learn::Columns). It is stored with the model, and [`Schema::stream`] applies
//! it in constant memory. Whatever is left out or assumed on the way is reported as a [`Warning`].
//!
//! ```
//! use genboost_data::table::{ReadOptions, Roles, Schema, Table};
//!
//! let file = "size;soft;ripe\n1,5;TRUE;yes\n2,5;FALSE;no\n4;TRUE;yes\n";
//! let table = Table::from_reader(file.as_bytes(), &ReadOptions::default())?;
//! let (schema, _warnings) = Schema::infer(&table, &Roles::new("ripe"))?;
//! assert_eq!(schema.classes(), ["no", "yes"]);
//! assert_eq!(schema.labelled(&table)?.labels, [1, 0, 1]);
//!
//! let other = schema.read_from("Soft,Size\nfalse,2.5\n".as_bytes(), &ReadOptions::default())?;
//! let (columns, _warnings) = schema.columns(&other)?;
//! let sizes = columns.get("size").and_then(|values| values.numbers());
//! assert!(sizes.is_some_and(|sizes| sizes.iter().eq([2.5])));
//! # Ok::<(), genboost_data::table::Error>(())
//! ```

mod builder;
mod cells;
mod contents;
mod date;
mod description;
mod duration;
mod error;
mod labels;
mod limits;
mod names;
mod notation;
mod number;
mod options;
mod read;
mod reading;
mod room;
mod schema;
mod warning;

pub use builder::TableBuilder;
pub use contents::Table;
pub use description::{Description, Format};
pub use error::{Error, Place, Result};
pub use labels::Labels;
pub use limits::{MAX_CELL_BYTES, MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, MAX_ROW_BYTES};
pub use options::{ReadOptions, Role, Roles, TaskChoice};
/// The version of polars whose frames [`Table::from_frame`] takes.
pub use polars;
pub use schema::{Labelled, Schema, Stream, Survey};
pub use warning::Warning;
