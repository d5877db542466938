//! Small steps with processes and files that several commands take.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

/// An environment variable, where empty counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The value of `flag`, if `args` are that option and nothing else.
pub fn only_option<'a>(args: &'a [OsString], flag: &str) -> Option<&'a OsStr> {
    let value = match args {
        [first, value] if first == flag => value,
        [joined] => OsStr::from_bytes(
            joined
                .as_bytes()
                .strip_prefix(format!("{flag}=").as_bytes())?,
        ),
        _ => return None,
    };
    (!value.is_empty()).then_some(value)
}

pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}

/// What a command prints, if it exists and succeeds.
pub fn ask(command: &mut Command) -> Option<String> {
    let output = command.stdin(Stdio::null()).output().ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Turns this process into `command`, which thereby gets the signals and gives the exit code.
pub fn hand_over(command: &mut Command) -> Result<()> {
    let error = command.exec();
    Err(error).with_context(|| format!("cannot run {}", command.get_program().display()))
}

/// Has `create` make a file beside `path`, then moves it there in one step.
pub fn replace(path: &Path, create: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let draft = path.with_added_extension(format!("{}.tmp", process::id()));
    let outcome = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| create(&draft))
        .and_then(|()| fs::rename(&draft, path));
    if outcome.is_err() {
        let _ = fs::remove_file(&draft);
    }
    outcome.with_context(|| format!("cannot write {}", path.display()))
}

/// Makes `path` a symbolic link to `target`.
pub fn link(path: &Path, target: &Path) -> Result<()> {
    if fs::read_link(path).is_ok_and(|current| current == target) {
        return Ok(());
    }
    replace(path, |draft| symlink(target, draft))
}
