//! Recipes as data: the families that a fit of some size grows. Held-out rows decide the rest.

mod cost;
mod families;
mod family;
mod forests;
mod images;
mod networks;
mod options;
mod size;

pub(crate) use families::{
    MAX_TREE_OUTPUTS, PAPER_SHARE, forward_folds, has_forests, is_blend, network_families,
    validation_folds,
};
pub(crate) use family::{Family, Form, Learner};
pub(crate) use forests::{forest_families, tree_bins};
pub use options::{Effort, Options, Recipe};
pub(crate) use size::Size;
