//! The tuned recipe's families of trees.

use genboost_trees::{Bins, Grower};

use super::family::{Family, Form, Learner};
use super::size::{COSTLY, SMALL_ROWS, Size};
use crate::forest::ForestSettings;

/// The most bins that trees cut a feature into.
pub(crate) fn tree_bins(size: &Size) -> usize {
    let most = if size.dimensions() == 1 { 256 } else { 64 };
    (size.rows / 8).min(16_384 / size.features).clamp(32, most)
}

/// Shallow and deep trees, or one cheaper family where the `bins` make trees costly.
pub(crate) fn forest_families(size: &Size, bins: &Bins) -> Vec<Family> {
    let (rows, small) = (size.rows, size.rows <= SMALL_ROWS);
    let family = |name, grower, row_share, patience, rounds| Family {
        name,
        form: Some(Form::Unclipped),
        warps: false,
        learner: Learner::Trees(ForestSettings {
            grower,
            row_share,
            patience,
        }),
        rounds,
        refits: size.refits(),
    };
    let shallow = Grower {
        depth: 4,
        step: if small { 0.1 } else { 0.15 },
        largest_value: 1.0,
        ridge: if small { 3.0 } else { 1.0 },
        least_rows_to_split: (rows / 4).clamp(2, 10),
        column_share: 0.3,
        cuts_tried: if small { 8 } else { 64 },
        ..Grower::default()
    };
    let lanes = shallow.lanes(size.dimensions()).div_ceil(2);
    let row_cost = bins.entries_per_row() * lanes as f64 + 4.0 * size.task.outputs() as f64;
    if rows as f64 * row_cost > COSTLY {
        let subsampled = Grower {
            depth: (rows.ilog2() as usize).saturating_sub(8).clamp(6, 14),
            step: 0.2,
            least_rows_to_split: 50,
            cuts_tried: 16,
            ..shallow
        };
        return vec![family("trees", subsampled, 0.5, 2, 36)];
    }
    let deep = Grower {
        depth: (rows.ilog2() as usize).saturating_sub(3).clamp(8, 14),
        step: if small { 0.07 } else { 0.1 },
        ridge: if small { 1.0 } else { 2.0 },
        least_rows_to_split: if small { 6 } else { 20 },
        cuts_tried: if small { 3 } else { 6 },
        ..shallow.clone()
    };
    vec![
        family("deep trees", deep, 0.8, 3, 60),
        family("trees", shallow, if small { 0.6 } else { 0.8 }, 4, 100),
    ]
}
