//! CIFAR-10's binary batches: records of a label, then the red, green and blue planes.

use super::pictures::{COLOUR_32, Pictures, check_labels};
use crate::Result;
use crate::benchmarks::content::Content;

const PLANE: usize = COLOUR_32.height * COLOUR_32.width;
const RECORD: usize = 1 + COLOUR_32.features();

pub(super) fn read(file: &Content, pictures: &mut Pictures) -> Result<()> {
    let (records, rest) = file.bytes.as_chunks::<RECORD>();
    if records.is_empty() || !rest.is_empty() {
        return Err(file.malformed(format!(
            "expected one or more whole records of {RECORD} bytes, got {} bytes",
            file.bytes.len()
        )));
    }
    check_labels(file, records.iter().map(|record| record[0]))?;
    for [label, planes @ ..] in records {
        pictures.labels.push(*label);
        let pixel = |at| [planes[at], planes[PLANE + at], planes[2 * PLANE + at]];
        pictures.pixels.extend((0..PLANE).flat_map(pixel));
    }
    Ok(())
}
