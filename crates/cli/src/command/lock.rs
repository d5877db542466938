//! One writer at a time for a model, its checkpoint and its file of rows.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use same_file::Handle;

use super::destination::{self, Kind};

/// The system's lock on `MODEL.lock`. It ends with the process, so a killed fit blocks no other.
pub struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    pub fn take(model: &Path, inputs: &[&Path]) -> Result<Self> {
        let path = model.with_added_extension("lock");
        destination::check("the lock", &path, Kind::Lock, inputs)?;
        loop {
            let file = File::options().create(true).append(true).open(&path);
            let file = file.with_context(|| format!("cannot write {}", path.display()))?;
            // Any other failure is that of a file system without locks.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!(
                    "another fit is writing {}; wait for it, or give another --out",
                    model.display()
                );
            }
            // The last holder may have removed the file between the two steps above.
            let held = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|now| now == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
