//! Applying stages in turn, each on the evaluator if it can, and else on the host.

use crate::engine::{Evaluator, Layers};
use crate::error::Result;
use crate::network::Stage;
use crate::portable::Portable;

/// Applies each of `stages` that comes after the `layers` so far.
pub(crate) fn extend(
    layers: &mut Layers,
    evaluator: &dyn Evaluator,
    stages: &[Stage],
) -> Result<()> {
    for stage in &stages[layers.depth()..] {
        let next = if evaluator.applies(stage) {
            evaluator.apply(stage, layers)?
        } else {
            let on_host = Portable.apply(stage, &layers.to_host()?)?;
            evaluator.load(on_host.to_array()?.view())?
        };
        layers.push(next, stage.shape());
    }
    Ok(())
}
