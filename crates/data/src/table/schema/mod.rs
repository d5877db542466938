//! The schema: the type that training found for each column, applied to any table.

mod apply;
mod codes;
mod content;
mod design;
mod fields;
mod infer;
mod matching;
mod spellings;
mod stream;
mod typed;

pub use apply::Labelled;
pub use fields::Schema;
pub use infer::Survey;
pub use stream::Stream;
