//! Streams a file through a model: a chunk is read, answered and printed before the next.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use genboost_data::{ImageFiles, ImageShape, Rendering};

use super::destination::is_stdin;
use super::input;
use super::output::{note, warn};
use super::sink::Sink;
use crate::learn::{Features, UnknownCategories};
use crate::table::{Schema, Table};
use crate::{Data, Model, ReadOptions};

const IMAGES_AT_A_TIME: usize = 256;

/// Some rows to answer.
pub struct Chunk<'a> {
    /// Their paths, if they are images.
    pub paths: &'a [PathBuf],
    /// Or their cells.
    pub table: Option<&'a Table>,
    pub features: &'a Features,
    /// The count to which their unknown categories are added.
    pub unknown: &'a mut UnknownCategories,
}

type Handler<'a> = &'a dyn Fn(Chunk, &mut Sink) -> Result<()>;

/// Has `answer` print each chunk of `file` to `sink`, and then says how the file was read.
pub fn for_each(
    model: &Model,
    file: &Path,
    options: &ReadOptions,
    mut sink: Sink,
    answer: Handler,
) -> Result<()> {
    if let Some((shape, rendering)) = model.image_shape().zip(model.image_rendering()) {
        images(file, shape, rendering, &mut sink, answer)?;
    }
    if let Some(schema) = model.schema() {
        table(schema, file, options, &mut sink, answer).with_context(|| input::name(file))?;
    }
    sink.finish()
}

fn table(
    schema: &Schema,
    file: &Path,
    options: &ReadOptions,
    sink: &mut Sink,
    answer: Handler,
) -> Result<()> {
    let is_images = Data::is_image_folder(file) || ImageFiles::is_image(file);
    ensure!(!is_images, "the model reads a table, not images");
    let mut printed = Ok(());
    let mut stream = match is_stdin(file) {
        true if sink.is_live() => {
            schema.stream_live(io::stdin(), options, || printed = sink.print_header())?
        }
        true => schema.stream_from(io::stdin(), options)?,
        false => schema.stream(file, options)?,
    };
    printed?;
    let mut unknown = UnknownCategories::default();
    while let Some(columns) = stream.next() {
        let chunk = Chunk {
            paths: &[],
            table: Some(stream.table()),
            features: &columns?.into(),
            unknown: &mut unknown,
        };
        answer(chunk, sink)?;
    }
    note(format_args!(
        "Read {}: {}",
        input::name(file),
        stream.description()
    ));
    warn(stream.warnings());
    warn(unknown.any());
    Ok(())
}

fn images(
    path: &Path,
    shape: ImageShape,
    rendering: Rendering,
    sink: &mut Sink,
    answer: Handler,
) -> Result<()> {
    ensure!(
        path.is_dir() || ImageFiles::is_image(path),
        "the model reads images, but {} is neither a folder nor a PNG or JPEG file",
        input::name(path)
    );
    let files = ImageFiles::find(path)?;
    input::describe_images(path, &files);
    for chunk in files.chunks_with(shape, rendering, IMAGES_AT_A_TIME) {
        let (paths, pixels) = chunk?;
        let chunk = Chunk {
            paths,
            table: None,
            features: &Features::images(pixels, shape.into())?,
            unknown: &mut UnknownCategories::default(),
        };
        answer(chunk, sink)?;
    }
    Ok(())
}
