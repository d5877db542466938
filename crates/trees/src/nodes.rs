//! The nodes of a tree.

/// A row goes on to node `next`, or to the one after if its `feature` is above `cut`. A leaf
/// leads to itself, so that every walk takes the same number of steps, without a branch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Node {
    pub(crate) feature: u32,
    pub(crate) cut: f32,
    pub(crate) next: u32,
    pub(crate) leaf: u32,
}
