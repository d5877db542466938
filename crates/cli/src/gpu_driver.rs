//! Whether the machine may have a GPU, told without loading libtorch or CUDA.

use std::env;
use std::ffi::OsStr;
use std::path::Path;

/// CUDA reaches a card through one of these: the driver's control device, the loaded driver whose
/// devices are made on first use, and the devices of WSL and of Jetson boards.
const SIGNS: [&str; 5] = [
    "dev/nvidiactl",
    "proc/driver/nvidia",
    "dev/dxg",
    "dev/nvgpu",
    "dev/nvhost-ctrl-gpu",
];

/// It errs toward yes, which only costs the time that libtorch takes to find none.
pub(crate) fn may_have_gpu() -> bool {
    let visible = env::var_os("CUDA_VISIBLE_DEVICES");
    shows_gpu(Path::new("/"), visible.as_deref())
}

fn shows_gpu(root: &Path, visible: Option<&OsStr>) -> bool {
    let is_hidden = visible.is_some_and(|devices| devices.is_empty() || devices == "-1");
    !is_hidden && SIGNS.iter().any(|sign| root.join(sign).exists())
}

#[cfg(test)]
mod tests {
    use std::{fs, io};

    use super::*;

    #[test]
    fn a_driver_shows_unless_its_devices_are_hidden() -> io::Result<()> {
        let root = tempfile::tempdir()?;
        let shows = |visible: Option<&str>| shows_gpu(root.path(), visible.map(OsStr::new));
        assert!(!shows(None) && !shows(Some("0")));
        fs::create_dir_all(root.path().join("proc/driver/nvidia"))?;
        assert!(shows(None) && shows(Some("1,0")));
        assert!(!shows(Some("")) && !shows(Some("-1")));
        Ok(())
    }
}
