//! From scores to decisions: thresholds, answers with a guarantee, and reasons.

mod answers;
mod calibrate;
mod calibration;
mod explain;
mod shapley;
mod spread;
mod threshold;
mod thresholding;

pub use answers::{Answerer, Answers, Questions};
pub use calibrate::{Calibrated, Offer};
pub(crate) use calibration::Calibration;
pub use calibration::CalibrationSummary;
pub use explain::{Explanation, Reason};
pub(crate) use spread::Spread;
pub(crate) use threshold::{Decision, usual_positive};
pub use threshold::{Threshold, ThresholdRule};
