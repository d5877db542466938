//! A model as an ONNX graph, in standard operators alone.
//!
//! ```text
//! cells -> features -> each form's inputs -> networks and trees -> blend -> answers
//! ```
//!
//! Up to the members' inputs the graph takes the steps of prediction in their order and in double
//! precision, so that a value on a tree's cut falls to the same side.

mod answers;
mod categories;
mod cells;
mod export;
mod features;
mod graph;
mod network;
mod proto;
mod scaling;
mod times;
mod trees;

pub use cells::OnnxCells;
