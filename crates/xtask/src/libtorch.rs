//! Chooses the libtorch to build with, and links it into the checkout for plain `cargo`.

use std::env::consts::DLL_SUFFIX;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::support::{link, replace, variable};
use crate::wheels::{self, TORCH_VERSION};

/// The link that `.cargo/config.toml` gives as `LIBTORCH`, from the checkout's root.
const LINK: &str = ".genboost/libtorch";
/// Says which libtorch the last build through the link used.
const STAMP: &str = ".genboost/libtorch.txt";

pub struct Libtorch {
    pub folder: PathBuf,
    /// Whether the user's own `LIBTORCH` named it.
    pub is_users: bool,
}

impl Libtorch {
    /// Checks the user's libtorch or installs ours, and points the checkout's link at it.
    pub fn prepare(root: &Path) -> Result<Self> {
        let libtorch = match users_folder(root)? {
            Some(folder) => {
                check(&folder).with_context(|| {
                    format!(
                        "LIBTORCH is {}; unset it to have libtorch {TORCH_VERSION} installed",
                        folder.display()
                    )
                })?;
                Self {
                    folder,
                    is_users: true,
                }
            }
            None => Self {
                folder: wheels::torch(None)?.join("torch"),
                is_users: false,
            },
        };
        link(&root.join(LINK), &libtorch.folder.canonicalize()?)?;
        Ok(libtorch)
    }

    /// Calls `discard_build` if the link leads to another libtorch than it did at the last build.
    /// Cargo sees only the text of `LIBTORCH`, which stays the same.
    pub fn on_change(&self, root: &Path, discard_build: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.is_users {
            return Ok(());
        }
        let cuda = self.folder.join("lib/libtorch_cuda.so").exists();
        let current = format!("{}\ncuda: {cuda}\n", self.folder.canonicalize()?.display());
        let stamp = root.join(STAMP);
        match fs::read_to_string(&stamp) {
            Ok(previous) if previous == current => return Ok(()),
            Ok(_) => discard_build()?,
            Err(_) => {}
        }
        replace(&stamp, |draft| fs::write(draft, current))
    }
}

/// `LIBTORCH`, unless it is only the default that cargo took from `.cargo/config.toml`.
pub fn users_folder(root: &Path) -> Result<Option<PathBuf>> {
    let Some(folder) = variable("LIBTORCH").map(PathBuf::from) else {
        return Ok(None);
    };
    let checkout = folder
        .ancestors()
        .nth(2)
        .and_then(|above| above.canonicalize().ok());
    if folder.ends_with(LINK) && checkout.as_deref() == Some(root) {
        return Ok(None);
    }
    // torch-sys is rebuilt when the text changes, so an absolute path is left as it was typed.
    Ok(Some(if folder.is_absolute() {
        folder
    } else {
        path::absolute(folder)?
    }))
}

fn check(folder: &Path) -> Result<()> {
    let library = format!("lib/libtorch{DLL_SUFFIX}");
    ensure!(
        folder.join(&library).is_file(),
        "it is not a libtorch, as it has no {library} (in a Python environment, name the folder \
         site-packages/torch)"
    );
    let Some(version) = version(folder) else {
        bail!("it has no C++ headers that give its version, under include/torch");
    };
    // torch-sys has the same switch.
    let bypassed = env::var_os("LIBTORCH_BYPASS_VERSION_CHECK").is_some();
    ensure!(
        version == TORCH_VERSION || bypassed,
        "it is version {version}, not {TORCH_VERSION}"
    );
    Ok(())
}

fn version(folder: &Path) -> Option<String> {
    // The second is where older releases keep the numbers.
    let headers = ["headeronly/version.h", "csrc/api/include/torch/version.h"];
    headers.iter().find_map(|header| {
        let text = fs::read_to_string(folder.join("include/torch").join(header)).ok()?;
        let number = |part: &str| {
            let definition = format!("#define TORCH_VERSION_{part} ");
            text.lines()
                .find_map(|line| line.strip_prefix(&definition))
                .map(str::trim)
        };
        Some([number("MAJOR")?, number("MINOR")?, number("PATCH")?].join("."))
    })
}
