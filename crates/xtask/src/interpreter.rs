//! Finds a Python that PyTorch has a wheel for, and its pip.

use std::ffi::OsString;
use std::io;
use std::ops::RangeInclusive;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::cache::Draft;
use crate::support::{ask, run, variable};

/// The minor versions of Python 3 for which PyTorch 2.11 has wheels.
pub const SUPPORTED: RangeInclusive<u32> = 10..=14;

/// The first Python whose minor version is within `wanted`.
pub fn find(wanted: RangeInclusive<u32>) -> Result<OsString> {
    let candidates = match variable("GENBOOST_PYTHON") {
        Some(chosen) => vec![chosen],
        None => {
            let versioned = wanted
                .clone()
                .rev()
                .map(|minor| format!("python3.{minor}").into());
            ["python3".into()].into_iter().chain(versioned).collect()
        }
    };
    let mut finding = format!("{} does not run", candidates[0].display());
    for python in candidates {
        let script = "import sys; print('%d.%d' % sys.version_info[:2])";
        let Some(version) = ask(Command::new(&python).args(["-c", script])) else {
            continue;
        };
        if wanted.clone().any(|minor| version == format!("3.{minor}")) {
            return Ok(python);
        }
        finding = format!("{} is version {version}", python.display());
    }
    let needed = match wanted.into_inner() {
        (first, last) if first == last => format!("3.{first}"),
        (first, last) => format!("3.{first} to 3.{last}"),
    };
    bail!("Python {needed} is needed, but {finding}. Install one, or name one in GENBOOST_PYTHON")
}

/// A way to run pip for one entry of the cache.
pub struct Pip<'a> {
    python: OsString,
    draft: &'a Draft,
}

impl<'a> Pip<'a> {
    /// Uses Python's own pip, or else the one that comes with a new virtual environment.
    pub fn new(draft: &'a Draft) -> Result<Self> {
        let python = find(SUPPORTED)?;
        if ask(Command::new(&python).args(["-m", "pip", "--version"])).is_some() {
            return Ok(Self { python, draft });
        }
        let venv = draft.scratch.join("venv");
        ask(Command::new(&python).args(["-m", "venv"]).arg(&venv)).with_context(|| {
            format!(
                "{} has no pip. Install it (on Debian or Ubuntu: `apt install python3-pip`), \
                 or name another Python in GENBOOST_PYTHON",
                python.display()
            )
        })?;
        Ok(Self {
            python: venv.join("bin/python").into(),
            draft,
        })
    }

    /// Installs wheels in the draft. `--target` touches no environment, so a Python that the
    /// system's package manager owns allows it.
    pub fn install(&self, args: &[&str]) -> Result<()> {
        run(Command::new(&self.python)
            .args(["-m", "pip", "install", "--target"])
            .arg(&self.draft.target)
            .args([
                "--only-binary=:all:",
                "--no-compile",
                "--no-user",
                "--no-input",
            ])
            .args(["--disable-pip-version-check", "--no-warn-conflicts"])
            .args(args)
            .env("PIP_REQUIRE_VIRTUALENV", "false")
            .env("PIP_ROOT_USER_ACTION", "ignore")
            // pip unpacks gigabytes there first, and /tmp may be small.
            .env("TMPDIR", &self.draft.scratch)
            // Keeps the entry locked for as long as pip lives.
            .stdin(self.draft.lock.try_clone()?)
            // Standard output is kept for the command that the user asked for.
            .stdout(io::stderr()))
    }
}
