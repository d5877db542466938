//! Whether a fit can go on from a model, and from which of its rounds.

use crate::booster::Blocks;
use crate::error::{Error, Result};
use crate::method::Method;
use crate::model::Model;
use crate::network::{Block, Branch};
use crate::plan::Plan;

/// The whole rounds of `earlier`, as the start of a fit that would otherwise begin as `fresh`.
pub(crate) fn continued(
    fresh: Model,
    mut earlier: Model,
    plan: &Plan,
    blocks: &Blocks,
) -> Result<Model> {
    if (earlier.input, earlier.task) != (fresh.input, fresh.task) {
        return Err(Error::Resume("other columns or classes"));
    }
    let whole = earlier
        .reports
        .iter()
        .take_while(|report| !report.cut_short);
    let planned = earlier.settings.rounds;
    earlier.keep_rounds(whole.count().min(fresh.settings.rounds));

    let is_custom = |model: &Model| model.settings.method == Method::Custom;
    if is_custom(&earlier) && !is_custom(&fresh) {
        return Err(Error::Resume("another composition"));
    }
    // A composition may well begin as a named method does.
    if is_custom(&fresh) && earlier.settings.method != Method::EndToEnd {
        earlier.settings.method = Method::Custom;
    }
    earlier.settings.rounds = if fresh.settings.has_fixed_rounds() {
        planned
    } else {
        fresh.settings.rounds
    };
    earlier.settings.flip = fresh.settings.flip;
    if earlier.settings != fresh.settings {
        return Err(Error::Resume("other settings"));
    }
    if !plan.is_followed_by(&earlier.stages) {
        return Err(Error::Resume("another composition"));
    }

    let is_alike = |branch: &Branch| match (&branch.block, blocks) {
        (Block::Module(module), Blocks::Modules(architecture)) => {
            module.name == architecture.name()
        }
        (Block::Module(_), _) | (_, Blocks::Modules(_)) => false,
        (Block::Custom(_), Blocks::BuiltIn) => false,
        _ => true,
    };
    if !earlier
        .stages
        .iter()
        .flat_map(|stage| &stage.branches)
        .all(is_alike)
    {
        return Err(Error::Resume("another kind of block"));
    }
    if let Blocks::Modules(architecture) = blocks {
        earlier.attach(architecture)?;
    }
    earlier.objective = fresh.objective;
    Ok(earlier)
}
