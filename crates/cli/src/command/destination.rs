//! Files that a command writes. A bad path is found before the work, not after it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use genboost_data::ImageFiles;
use same_file::Handle;
use tempfile::NamedTempFile;

use super::output::note;
use crate::Model;
use crate::table::Table;

/// So much of a file shows whether a command wrote it.
const START_BYTES: usize = 256;

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Model,
    /// A file beside the model, whose name the user did not choose.
    Companion,
    Lock,
    Report,
    /// With the model's first class, which names the second column under `--proba`, and the header.
    Predictions(&'a str, &'a str),
    Features,
    Onnx,
}

impl Kind<'_> {
    /// Whether a file that starts so is empty, or an earlier one of this kind.
    fn is_own(self, start: &[u8]) -> bool {
        let starts = |texts: &[&str]| texts.iter().any(|text| start.starts_with(text.as_bytes()));
        start.is_empty()
            || match self {
                Self::Model | Self::Companion => start.get(4..9) == Some(b"\0\0\0\0{"),
                Self::Lock => false,
                Self::Report => starts(&["<!doctype html>"]),
                Self::Predictions(class, header) => starts(&[
                    &header[..header.floor_char_boundary(START_BYTES)],
                    "prediction\n",
                    &format!("prediction,{class},"),
                    "{\"prediction\":",
                    "{\"kept\":",
                ]),
                Self::Features => starts(&["phi_1,", "phi_1\n", "{\"features\":"]),
                // The producer's name follows the format's version.
                Self::Onnx => start.get(4..12) == Some(b"genboost"),
            }
    }
}

/// Fails unless `path`, given as `flag`, can be written without harm to any of `inputs`.
pub fn check(flag: &str, path: &Path, kind: Kind, inputs: &[&Path]) -> Result<()> {
    let shown = path.display();
    ensure!(path != Path::new("-"), "{flag} must name a file, not -");
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    ensure!(
        !path.is_dir() && !names_folder,
        "{flag} {shown} is a folder: name a file"
    );
    if path.exists() {
        ensure!(path.is_file(), "{flag} {shown} is not an ordinary file");
        let unreadable = || format!("cannot read {shown}, which would be overwritten");
        let existing = Handle::from_path(path).with_context(unreadable)?;
        let mut start = Vec::new();
        (existing
            .as_file()
            .take(START_BYTES as u64)
            .read_to_end(&mut start))
        .with_context(unreadable)?;
        let is_foreign = !kind.is_own(&start);
        // A folder of images takes long to search, and a file that genboost wrote is none of them.
        let is_it =
            |input: &&Path| reads(input, &existing) || (is_foreign && has_image(input, &existing));
        ensure!(
            !inputs.iter().any(is_it),
            "{flag} {shown} is also an input, and would be overwritten"
        );
        if is_foreign {
            ensure!(
                !matches!(kind, Kind::Companion | Kind::Lock),
                "{flag} would overwrite {shown}, which genboost did not write"
            );
            ensure!(
                !inputs.iter().any(|input| is_pipe(input)),
                "{flag} {shown} may be the input that is piped in, and would be overwritten; if it is not, remove it first"
            );
        }
    }
    Draft::new(path).map(drop)
}

/// The same for a model and its file of rows.
pub fn check_model(path: &Path, inputs: &[&Path]) -> Result<()> {
    check("--out", path, Kind::Model, inputs)?;
    check(
        "the file of rows",
        &Model::rows_path(path),
        Kind::Companion,
        inputs,
    )
}

/// Says which of a model's two files must not be shared.
pub fn note_rows(model: &Path) {
    let rows = Model::rows_path(model);
    if rows.exists() {
        note(format_args!(
            "{} lets evaluate and certify detect leaks. It is as private as the data: share only the model",
            rows.display()
        ));
    }
}

/// Fails if the shell sends standard output to one of `inputs`.
pub fn check_stdout(inputs: &[&Path]) -> Result<()> {
    let stdout = Handle::stdout().ok().filter(is_file);
    let clashes = stdout.is_some_and(|stdout| inputs.iter().any(|input| reads(input, &stdout)));
    ensure!(
        !clashes,
        "standard output goes to a file that is also an input"
    );
    Ok(())
}

/// Whether `file` is `input`, or one of its parts, under any name or link.
fn reads(input: &Path, file: &Handle) -> bool {
    match input {
        _ if is_stdin(input) => Handle::stdin().is_ok_and(|stdin| stdin == *file),
        _ if input.is_dir() => Table::parts(input)
            .unwrap_or_default()
            .iter()
            .any(|part| is(part, file)),
        _ => is(input, file),
    }
}

fn has_image(input: &Path, file: &Handle) -> bool {
    input.is_dir()
        && ImageFiles::find(input)
            .unwrap_or_default()
            .paths()
            .iter()
            .any(|image| is(image, file))
}

fn is(path: &Path, file: &Handle) -> bool {
    // Opening a named pipe would wait for its writer.
    path.is_file() && Handle::from_path(path).is_ok_and(|found| found == *file)
}

/// Whether two paths, of files that need not exist yet, name the same place.
pub fn is_same_place(a: &Path, b: &Path) -> bool {
    a.file_name() == b.file_name()
        && same_file::is_same_file(folder_of(a), folder_of(b)).unwrap_or(false)
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn is_pipe(input: &Path) -> bool {
    match is_stdin(input) {
        true => !Handle::stdin().is_ok_and(|stdin| is_file(&stdin)),
        false => input.exists() && !input.is_file() && !input.is_dir(),
    }
}

fn is_file(handle: &Handle) -> bool {
    handle
        .as_file()
        .metadata()
        .is_ok_and(|metadata| metadata.is_file())
}

/// A file that takes the place of `path` when it is finished, and otherwise leaves no trace.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        let folder = folder_of(path);
        ensure!(
            folder.is_dir(),
            "{}: there is no folder {}",
            unwritable(path),
            folder.display()
        );
        // Unlike a temporary file's own, these permissions are those of any new file.
        let file = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft));
        let file = file.with_context(|| unwritable(path))?;
        if let Ok(earlier) = fs::metadata(path) {
            // A file system without permissions has none to keep.
            let _ = file.as_file().set_permissions(earlier.permissions());
        }
        Ok(Self {
            file,
            path: path.to_owned(),
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file
            .write_all(bytes)
            .with_context(|| unwritable(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        let Self { file, path } = self;
        file.as_file()
            .sync_all()
            .with_context(|| unwritable(&path))?;
        file.persist(&path)
            .map(drop)
            .with_context(|| unwritable(&path))
    }
}

/// Replaces the file at `path` whole, or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut draft = Draft::new(path)?;
    draft.write(bytes)?;
    draft.finish()
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
