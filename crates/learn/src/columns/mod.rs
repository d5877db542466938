//! Typed columns. A column is typed once, by whoever reads it, and keeps that type until a family
//! asks for the form that it wants.

mod categories;
mod numbers;
pub mod spelling;
mod table;

pub use categories::Categories;
pub use numbers::Numbers;
pub use table::{Columns, Values};
