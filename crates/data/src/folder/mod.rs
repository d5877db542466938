//! Users' folders of PNG and JPEG images, as rows.

mod errors;
mod picture;
mod walk;

use std::path::{Path, PathBuf};

use ndarray::Array2;
use rayon::prelude::*;

use self::errors::{unreadable, unusable};
use self::picture::Picture;
pub use self::picture::Rendering;
use self::walk::Listing;
use crate::split_names::{Split, split_of};
use crate::{Error, ImageShape, Result};

/// The longest side of a working shape.
const MAX_SIDE: usize = 4096;

/// The PNG and JPEG files of a folder, sorted by path. None is opened until it is needed.
///
/// ```no_run
/// use genboost_data::ImageFiles;
///
/// let train = ImageFiles::by_class("pets")?;
/// let shape = train.working_shape(32)?;
/// let (features, labels) = (train.read(shape)?, train.labels());
///
/// for chunk in ImageFiles::find("unsorted")?.chunks(shape, 1024) {
///     let (paths, features) = chunk?;
/// }
/// # Ok::<(), genboost_data::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ImageFiles {
    paths: Vec<PathBuf>,
    classes: Vec<String>,
    labels: Vec<usize>,
    skipped: Vec<PathBuf>,
}

impl ImageFiles {
    /// Lists a folder that has one subfolder for each class, with the images at any depth below.
    pub fn by_class(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = dir.as_ref();
        let top = Listing::of(dir)?;
        refuse_splits(dir, &top.folders)?;
        if let Some(image) = top.images.first() {
            let reason = "it has no class; move it into a subfolder named after its class";
            return Err(unusable(image, reason));
        }
        if top.folders.is_empty() {
            let reason = "it needs one subfolder of PNG or JPEG images for each class";
            return Err(unusable(dir, reason));
        }
        let mut files = Self {
            skipped: top.others,
            ..Self::default()
        };
        for (label, folder) in top.folders.iter().enumerate() {
            let name = (folder.file_name().and_then(|name| name.to_str()))
                .ok_or_else(|| unusable(folder, "a class's name must be UTF-8"))?;
            let class = Self::below(folder, dir)?;
            files.classes.push(name.to_owned());
            files.paths.extend(class.paths);
            files.labels.resize(files.paths.len(), label);
            files.skipped.extend(class.skipped);
        }
        Ok(files)
    }

    /// Lists the images at any depth of a folder, or takes one file. They have no classes.
    pub fn find(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !path.metadata().map_err(unreadable(path))?.is_file() {
            return Self::below(path, path);
        }
        Ok(Self {
            paths: vec![path.to_owned()],
            ..Self::default()
        })
    }

    fn below(dir: &Path, root: &Path) -> Result<Self> {
        let Listing { images, others, .. } = Listing::of_tree(dir, root)?;
        if images.is_empty() {
            return Err(unusable(dir, "it holds no PNG or JPEG file"));
        }
        Ok(Self {
            paths: images,
            skipped: others,
            ..Self::default()
        })
    }

    /// Whether the name ends in `.png`, `.jpg`, `.jpeg`, `.jpe` or `.jfif`, in any case.
    pub fn is_image(path: impl AsRef<Path>) -> bool {
        walk::is_image(path.as_ref())
    }

    /// The images, in the order of their rows.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The number of images.
    pub fn len(&self) -> usize {
        self.paths.len()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// The subfolders' names, sorted. Empty after [`find`](Self::find).
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each image's position in [`classes`](Self::classes). Empty after [`find`](Self::find).
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Files of other kinds, which the user may have meant to include. Hidden ones are left out.
    pub fn skipped(&self) -> &[PathBuf] {
        &self.skipped
    }

    /// About `count` of the images, evenly spaced within each class, and at least two of each.
    #[must_use]
    pub fn thinned(&self, count: usize) -> Self {
        let mut kept = Self {
            classes: self.classes.clone(),
            ..Self::default()
        };
        let mut start = 0;
        for class in self.labels.chunk_by(usize::eq) {
            let wanted = (class.len().saturating_mul(count) / self.len())
                .max(2)
                .min(class.len());
            let chosen = (0..wanted).map(|index| &self.paths[start + index * class.len() / wanted]);
            kept.paths.extend(chosen.cloned());
            kept.labels.resize(kept.paths.len(), class[0]);
            start += class.len();
        }
        kept
    }

    /// The rendering that suits these images. A model stores it with their shape.
    pub fn rendering(&self) -> Rendering {
        // A file that fails here is reported when it is read.
        let brightest = |path: &PathBuf| {
            Picture::open(path)
                .and_then(Picture::brightest_deep_value)
                .ok()?
        };
        Rendering::for_brightest(self.paths.par_iter().filter_map(brightest).max())
    }

    /// A shape to train in: the median height and width, shrunk in proportion until neither
    /// exceeds `longest_side`, with one channel if every image is grey and otherwise three.
    pub fn working_shape(&self, longest_side: usize) -> Result<ImageShape> {
        let sizes = self
            .paths
            .par_iter()
            .map(|path| Picture::open(path)?.size());
        // Collected first, so that the error is the first file's whichever thread is faster.
        let sizes = (sizes.collect::<Vec<_>>().into_iter()).collect::<Result<Vec<_>>>()?;
        let [height, width] = [0, 1].map(|axis| {
            let mut sides: Vec<usize> = sizes.iter().map(|size| size[axis]).collect();
            sides.sort_unstable();
            sides.get(sides.len() / 2).copied().unwrap_or(1)
        });
        let shrink = (longest_side.min(MAX_SIDE) as f64 / height.max(width) as f64).min(1.0);
        let shrunk = |side: usize| ((side as f64 * shrink).round() as usize).max(1);
        // A file that fails here is reported when it is read.
        let has_colour = |path: &PathBuf| Picture::open(path).and_then(Picture::has_colour);
        let colour = (self.paths.par_iter()).any(|path| has_colour(path).unwrap_or(false));
        Ok(ImageShape {
            height: shrunk(height),
            width: shrunk(width),
            channels: if colour { 3 } else { 1 },
        })
    }

    /// Every image as a row of values in 0..=1: upright, opaque, and stretched to `shape`.
    pub fn read(&self, shape: ImageShape) -> Result<Array2<f32>> {
        self.read_with(shape, Rendering::default())
    }

    /// As [`read`](Self::read), in a given rendering.
    pub fn read_with(&self, shape: ImageShape, rendering: Rendering) -> Result<Array2<f32>> {
        read(&self.paths, shape, rendering)
    }

    /// What [`read`](Self::read) gives, at most `rows` rows at a time, with their paths.
    pub fn chunks(
        &self,
        shape: ImageShape,
        rows: usize,
    ) -> impl Iterator<Item = Result<(&[PathBuf], Array2<f32>)>> {
        self.chunks_with(shape, Rendering::default(), rows)
    }

    /// As [`chunks`](Self::chunks), in a given rendering.
    pub fn chunks_with(
        &self,
        shape: ImageShape,
        rendering: Rendering,
        rows: usize,
    ) -> impl Iterator<Item = Result<(&[PathBuf], Array2<f32>)>> {
        (self.paths.chunks(rows.max(1)))
            .map(move |paths| Ok((paths, read(paths, shape, rendering)?)))
    }
}

/// Refuses folders such as `train` and `test`. A class of trains is no split, so there must be two.
fn refuse_splits(dir: &Path, folders: &[PathBuf]) -> Result<()> {
    let named = |split| {
        Vec::from_iter(
            folders
                .iter()
                .filter(|folder| split_of(folder) == Some(split)),
        )
    };
    let (training, held_out) = (named(Split::Training), named(Split::HeldOut));
    let ([train, ..], [_, ..]) = (&training[..], &held_out[..]) else {
        return Ok(());
    };
    let has_classes = Listing::of(train)?.folders.len() > 1;
    if !has_classes && training.len() + held_out.len() < folders.len() {
        return Ok(());
    }
    let reason = format!(
        "its folders are splits, not classes; give {} to train on or {} to test on, each with one subfolder for each class",
        train.display(),
        held_out[0].display()
    );
    Err(unusable(dir, reason))
}

fn read(paths: &[PathBuf], shape: ImageShape, rendering: Rendering) -> Result<Array2<f32>> {
    let sides_fit = shape.height.min(shape.width) >= 1 && shape.height.max(shape.width) <= MAX_SIDE;
    let (rows, columns) = (paths.len(), shape.features());
    let refusal = |reason: String| Error::WorkingShape { shape, reason };
    if !(sides_fit && matches!(shape.channels, 1 | 3)) {
        let reason = format!("sides must be 1 to {MAX_SIDE}, and channels 1 or 3");
        return Err(refusal(reason));
    }
    let mut values = Vec::new();
    (values.try_reserve_exact(rows.saturating_mul(columns)))
        .map_err(|_| refusal(format!("{rows} of them do not fit in memory")))?;
    values.resize(rows * columns, 0.0);
    let failure = (values.par_chunks_mut(columns).zip(paths)).find_map_first(|(row, path)| {
        let filled = Picture::open(path).and_then(|picture| picture.fill(row, shape, rendering));
        filled.err()
    });
    match failure {
        Some(error) => Err(error),
        None => Array2::from_shape_vec((rows, columns), values).map_err(|e| refusal(e.to_string())),
    }
}
