//! What is asked of a model afterwards: its figures, its certificate, and what it leans on.

mod baseline;
mod certify;
mod evaluate;
mod evaluation;
mod giveaways;
mod importance;
mod matches;
mod misses;
mod residuals;

pub use baseline::Baseline;
pub use certify::{Certified, LeakCheck};
pub use evaluation::{CalibrationBin, ClassFigures, Evaluation};
pub(crate) use giveaways::giveaways;
pub use importance::{ColumnImportance, Importance};
pub(crate) use matches::few_repeats;
pub use misses::Misses;
pub use residuals::{NumberEvaluation, ResidualBand, ResidualBin};
