//! SVHN's cropped digits: a MAT file whose `X` is (line, column, channel, image) with the first
//! index running fastest, and whose `y` calls the digit 0 "10".

use matfile::NumericData;

use super::mat;
use super::pictures::{COLOUR_32, Pictures};
use crate::Result;
use crate::benchmarks::content::Content;

const SIDE: usize = COLOUR_32.height;
const PLANE: usize = SIDE * SIDE;

pub(super) fn read(file: &Content, pictures: &mut Pictures) -> Result<()> {
    let arrays = mat::parse(file)?;
    let array = |name| {
        (arrays.find_by_name(name)).ok_or_else(|| file.malformed(format!("it has no array {name}")))
    };
    let (x, y) = (array("X")?, array("y")?);
    let NumericData::UInt8 { real: pixels, .. } = x.data() else {
        return Err(file.malformed("X is not an array of bytes"));
    };
    if !matches!(x.size()[..], [SIDE, SIDE, 3] | [SIDE, SIDE, 3, (1..)]) {
        return Err(file.malformed(format!(
            "expected X of shape [32, 32, 3, N] with N above 0, got {:?}",
            x.size()
        )));
    }
    let (images, _) = pixels.as_chunks::<{ COLOUR_32.features() }>();
    let labels: Vec<f64> = match y.data() {
        NumericData::Double { real, .. } => real.clone(),
        NumericData::UInt8 { real, .. } => real.iter().map(|&label| label.into()).collect(),
        _ => return Err(file.malformed("y is not an array of doubles or bytes")),
    };
    if labels.len() != images.len() {
        let (labels, images) = (labels.len(), images.len());
        return Err(file.malformed(format!("it has {labels} labels for {images} images")));
    }
    for ((image, label), number) in images.iter().zip(labels).zip(1..) {
        if label.fract() != 0.0 || !(1.0..=10.0).contains(&label) {
            return Err(file.malformed(format!(
                "label number {number} is {label}, and the labels are 1 to 10"
            )));
        }
        pictures.labels.push(label as u8 % 10);
        pictures.pixels.extend((0..PLANE).flat_map(|pixel| {
            let at = pixel % SIDE * SIDE + pixel / SIDE;
            [image[at], image[PLANE + at], image[2 * PLANE + at]]
        }));
    }
    Ok(())
}
