//! Replaces a file in one step.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Leaves at `path` either the old content or all of the new, whenever the process is killed.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let mut builder = tempfile::Builder::new();
        // Temporary files are private by default. Results should follow the umask.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(
            std::path::absolute(path)?
                .parent()
                .context("it has no folder")?,
        )?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
