//! Streams a file through a model: a chunk is read, answered and printed before the next.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use genboost::learn::{Features, UnknownCategories};
use genboost::table::Schema;
use genboost::{Data, Model, ReadOptions};
use genboost_data::{ImageFiles, ImageShape, Rendering};

use crate::destination::is_stdin;
use crate::input;
use crate::output::{note, warn};

const IMAGES_AT_A_TIME: usize = 256;

/// Takes a chunk's rows, and their paths if they are images.
type Handler<'a> = &'a mut dyn FnMut(&[PathBuf], &Features) -> Result<()>;

/// Hands each chunk of `file` to `answer`, and then says how the file was read.
pub fn for_each(model: &Model, file: &Path, options: &ReadOptions, answer: Handler) -> Result<()> {
    if let Some((shape, rendering)) = model.image_shape().zip(model.image_rendering()) {
        images(file, shape, rendering, answer)?;
    }
    if let Some(schema) = model.schema() {
        table(model, schema, file, options, answer).with_context(|| input::name(file))?;
    }
    Ok(())
}

fn table(
    model: &Model,
    schema: &Schema,
    file: &Path,
    options: &ReadOptions,
    answer: Handler,
) -> Result<()> {
    let is_images = Data::is_image_folder(file) || ImageFiles::is_image(file);
    ensure!(!is_images, "the model reads a table, not images");
    let mut stream = match is_stdin(file) {
        true => schema.stream_from(io::stdin(), options)?,
        false => schema.stream(file, options)?,
    };
    let mut unknown = UnknownCategories::default();
    for chunk in &mut stream {
        let features = chunk?.into();
        unknown.add(model.fitted().encoder(), &features)?;
        answer(&[], &features)?;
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

fn images(path: &Path, shape: ImageShape, rendering: Rendering, answer: Handler) -> Result<()> {
    ensure!(
        path.is_dir() || ImageFiles::is_image(path),
        "the model reads images, but {} is neither a folder nor a PNG or JPEG file",
        input::name(path)
    );
    let files = ImageFiles::find(path)?;
    input::describe_images(path, &files);
    for chunk in files.chunks_with(shape, rendering, IMAGES_AT_A_TIME) {
        let (paths, pixels) = chunk?;
        answer(paths, &Features::images(pixels, shape.into())?)?;
    }
    Ok(())
}
