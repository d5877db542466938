//! What a model or a checkpoint remembers of having begun in format 1.

use genboost_learn::{Archive, Options};
use serde::{Deserialize, Serialize};

const ENTRY: &str = "format_1";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Past {
    pub(super) origin: Origin,
    /// Whether a library's caller gave its features as an array, which nothing scaled.
    pub(super) is_bare: bool,
    /// Format 1 stored every category, however few rows had it.
    pub(super) holds_rare_levels: bool,
}

/// What a fit was given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    pub columns: usize,
    pub classes: usize,
    /// A digest of the encoded rows.
    pub rows: String,
    /// The same of given rows, or else a share, or `auto`.
    pub validation: String,
    pub options: Options,
}

impl Past {
    pub fn is_in(archive: &Archive) -> bool {
        archive.contains(ENTRY)
    }

    pub fn store(past: Option<&Self>, archive: &mut Archive) -> genboost_boost::Result<()> {
        past.map_or(Ok(()), |past| archive.put(ENTRY, past))
    }

    pub fn restore(archive: &Archive) -> genboost_boost::Result<Option<Self>> {
        archive.get_optional(ENTRY)
    }
}
