//! What is asked of a model afterwards: its figures, its certificate, and what it leans on.

mod baseline;
mod certify;
mod effects;
mod evaluate;
mod evaluation;
mod figures;
mod giveaways;
mod importance;
mod independence;
mod interval;
mod matches;
mod misses;
mod ranking;
mod residuals;
mod slices;
mod tally;

pub use baseline::Baseline;
pub use certify::{Certified, Terms};
pub use effects::{Effect, EffectPoint};
pub use evaluation::{ClassFigures, Evaluation};
pub use figures::{Figures, Measure};
pub(crate) use giveaways::giveaways;
pub use importance::{ColumnImportance, Importance};
pub use interval::Figure;
pub(crate) use matches::few_repeats;
pub use misses::Misses;
pub(crate) use ranking::Ranked;
pub use ranking::{CalibrationBin, OperatingPoint, Ranking};
pub(crate) use residuals::distance;
pub use residuals::{NumberEvaluation, ResidualBand, ResidualBin};
pub use slices::Slice;
pub(crate) use tally::log_loss;
