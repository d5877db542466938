//! Applying stages in turn, each on the evaluator if it can, and else on the host.

use crate::engine::{Evaluator, Layers};
use crate::error::Result;
use crate::network::{Head, Stage};
use crate::portable::Portable;

/// Applies each of `stages` that comes after the `layers` so far.
pub(crate) fn extend(
    layers: &mut Layers,
    evaluator: &dyn Evaluator,
    stages: &[Stage],
) -> Result<()> {
    (stages[layers.depth()..].iter()).try_for_each(|stage| push(layers, evaluator, stage))
}

/// Calls `visit` while the last of `layers` is the one that the weights of `head` multiply.
pub(crate) fn under_head<T>(
    layers: &mut Layers,
    evaluator: &dyn Evaluator,
    head: &Head,
    visit: impl FnOnce(&Layers) -> Result<T>,
) -> Result<T> {
    let Some(hidden) = &head.hidden else {
        return visit(layers);
    };
    push(layers, evaluator, hidden)?;
    let outcome = visit(layers);
    layers.pop();
    outcome
}

fn push(layers: &mut Layers, evaluator: &dyn Evaluator, stage: &Stage) -> Result<()> {
    let next = if evaluator.applies(stage) {
        evaluator.apply(stage, layers)?
    } else {
        let on_host = Portable.apply(stage, &layers.to_host()?)?;
        evaluator.load(on_host.to_array()?.view())?
    };
    layers.push(next, stage.shape());
    Ok(())
}
