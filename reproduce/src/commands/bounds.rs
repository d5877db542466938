//! The table of margin bounds, which has runs and files of its own.

use std::path::Path;

use anyhow::Result;

/// The bounds' part of each page.
pub struct Page {
    pub markdown: String,
    pub text: String,
    pub html: String,
}

/// Trains what is missing, and returns notes for the user.
pub fn train(
    _folder: &Path,
    _scale: &str,
    _seed: u64,
    _datasets: &[String],
    _threads: usize,
) -> Result<Vec<String>> {
    Ok(Vec::new())
}

/// Gives `None` if the folder has no records of bounds.
pub fn page(_folder: &Path) -> Result<Option<Page>> {
    Ok(None)
}
