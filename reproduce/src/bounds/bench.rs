//! What the studies of one run share.

use std::sync::Arc;

use genboost_cpu::CpuEngine;

use super::sizes::Sizes;

/// The probability that any one bound or certificate fails.
pub const DELTA: f64 = 0.05;

pub struct Bench {
    pub sizes: Sizes,
    pub seed: u64,
    pub engine: Arc<CpuEngine>,
}
