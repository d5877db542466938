//! Images that are shifted and mirrored anew each time that they are trained on.

use ndarray::{Array2, ArrayView2};

use crate::settings::Settings;
use crate::shape::Shape;

/// Each of `images`, moved as its number among `draws` says. The pixels at an edge fill what a
/// shift uncovers.
pub(crate) fn augmented(
    images: ArrayView2<f32>,
    shape: Shape,
    settings: &Settings,
    draws: &[usize],
) -> Array2<f32> {
    let (reach, places) = (settings.shift, 2 * settings.shift + 1);
    let (images, mut moved) = (images.as_standard_layout(), Array2::zeros(images.dim()));
    let all = images.as_slice().unwrap_or_default().chunks(shape.values());
    let outputs = (moved.as_slice_mut().unwrap_or_default()).chunks_mut(shape.values());
    for ((image, output), draw) in all.zip(outputs).zip(draws) {
        let mirrors = settings.flip && draw % 2 == 1;
        let (down, across) = (draw / 2 % places, draw / 2 / places % places);
        let from =
            |place: usize, by: usize, size: usize| (place + by).saturating_sub(reach).min(size - 1);
        for (y, line) in output.chunks_mut(shape.width * shape.channels).enumerate() {
            let start = from(y, down, shape.height) * shape.width;
            for (x, pixel) in line.chunks_mut(shape.channels).enumerate() {
                let x = if mirrors { shape.width - 1 - x } else { x };
                let source = (start + from(x, across, shape.width)) * shape.channels;
                pixel.copy_from_slice(&image[source..][..shape.channels]);
            }
        }
    }
    moved
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ndarray::array;

    use super::*;

    fn variants(shift: usize, flip: bool) -> BTreeSet<Vec<u8>> {
        let settings = Settings {
            shift,
            flip,
            ..Settings::default()
        };
        let image = array![[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]];
        let moved = |draw| augmented(image.view(), Shape::new(2, 3, 1), &settings, &[draw]);
        let bytes = |draw| moved(draw).iter().map(|&value| value as u8).collect();
        (0..100).map(bytes).collect()
    }

    #[test]
    fn every_shift_and_mirror_image_occurs_and_no_other() {
        assert_eq!(variants(0, false), [vec![1, 2, 3, 4, 5, 6]].into());
        assert!(variants(0, true).contains([3, 2, 1, 6, 5, 4].as_slice()));
        let shifted = variants(1, false);
        assert!(shifted.contains([5, 6, 6, 5, 6, 6].as_slice()));
        assert!(shifted.contains([1, 1, 2, 4, 4, 5].as_slice()));
        assert_eq!((shifted.len(), variants(1, true).len()), (9, 18));
    }
}
