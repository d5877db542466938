//! The report: all that some labelled rows say of a model, as figures and as one page.
//!
//! The page has no script and loads nothing. It names only those categories that the model holds
//! and that ten or more of the rows have.

mod classes;
mod columns;
mod frame;
mod html;
mod lead;
mod numbers;
mod page;
mod ranking;
mod study;
pub mod tables;
mod training;

pub use study::Report;
