//! The IDX format of MNIST: two zero bytes, a type, a count of dimensions, each dimension as a
//! big-endian `u32`, then the values.

use super::pictures::{GREY_28, Pictures, check_labels};
use crate::Result;
use crate::benchmarks::content::Content;

const UNSIGNED_BYTE: u8 = 0x08;

/// Reads a file of grey images and the file of their labels.
pub(super) fn read(images: &Content, labels: &Content, pictures: &mut Pictures) -> Result<()> {
    let (count, pixels) = items(images, &[GREY_28.height, GREY_28.width])?;
    let (label_count, codes) = items(labels, &[])?;
    if label_count != count {
        return Err(labels.malformed(format!(
            "it has {label_count} labels for the {count} images of {}",
            images.path.display()
        )));
    }
    check_labels(labels, codes.iter().copied())?;
    pictures.labels.extend(codes);
    pictures.pixels.extend(pixels);
    Ok(())
}

/// The number of items and their bytes. The header is only ever compared with what is there.
fn items<'a>(file: &'a Content, item_shape: &[usize]) -> Result<(usize, &'a [u8])> {
    let dimensions = 1 + item_shape.len();
    let magic = [0, 0, UNSIGNED_BYTE, dimensions as u8];
    let (header, values) = (file.bytes.strip_prefix(&magic))
        .and_then(|rest| rest.split_at_checked(4 * dimensions))
        .ok_or_else(|| {
            file.malformed(format!(
                "it lacks the IDX header of a {dimensions}-dimensional array of bytes"
            ))
        })?;
    let sizes: Vec<usize> = (header.as_chunks().0.iter())
        .map(|&size| u32::from_be_bytes(size) as usize)
        .collect();
    let (count, shape) = (sizes[0], &sizes[1..]);
    if shape != item_shape {
        return Err(file.malformed(format!(
            "expected items of shape {item_shape:?}, got {shape:?}"
        )));
    }
    if count == 0 {
        return Err(file.malformed("it holds no items"));
    }
    let expected = count as u64 * item_shape.iter().product::<usize>() as u64;
    if values.len() as u64 != expected {
        return Err(file.malformed(format!(
            "its header promises {expected} bytes of values, and {} follow",
            values.len()
        )));
    }
    Ok((count, values))
}
