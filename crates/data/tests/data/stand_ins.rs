//! The two generated image sets.

use genboost_data::{Benchmark, Sample};
use ndarray::{ArrayView1, s};

use crate::publishers::{CIFAR, idx_files, lay_out};
use crate::support::{Folder, assert_says, sha256};

const ROT_BACK: Benchmark = Benchmark::MnistRotBackGenerated;

type Point = (i32, i32);

/// Whether a black pixel lies in the white pixels' convex hull, found by gift wrapping.
fn hull_holds_black(image: ArrayView1<'_, f32>) -> bool {
    let points = |value: f32| -> Vec<Point> {
        let places = (0..784).filter(|&at| image[at as usize] == value);
        places.map(|at| (at / 28, at % 28)).collect()
    };
    let (white, black) = (points(255.0), points(0.0));
    assert_eq!(white.len() + black.len(), 784);
    let side = |a: Point, b: Point, c: Point| (b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0);
    let distance = |a: Point, b: Point| (a.0 - b.0).abs() + (a.1 - b.1).abs();
    let (mut inside, mut from) = (black, white[0]);
    inside.retain(|point| (white[0]..white[white.len() - 1]).contains(point));
    loop {
        let further = |best, &point| {
            let lead = (side(from, best, point), distance(from, point));
            if lead > (0, distance(from, best)) {
                point
            } else {
                best
            }
        };
        let to = white.iter().fold(from, further);
        inside.retain(|&point| side(from, to, point) <= 0);
        from = to;
        if from == white[0] {
            return !inside.is_empty();
        }
    }
}

#[test]
fn a_generated_region_is_convex_exactly_if_its_label_says_so() {
    let store = Folder::new().store();
    let load = |rows| {
        let sample = Sample::all().train_rows(rows).test_rows(rows);
        store.load(Benchmark::ConvexGenerated, sample).unwrap()
    };
    let (data, fewer) = (load(400), load(10));
    let images = data.train.features();
    for (image, &label) in images.outer_iter().zip(data.train.labels()) {
        assert_eq!(hull_holds_black(image), label == 0);
        assert!(image.sum() >= 255.0 * [10.0, 19.0][label]);
    }
    assert_eq!(data.train.labels().sum(), 200);
    // The published parameters give both classes about the same area.
    let area = |class: usize| images.slice(s![class..;2, ..]).sum();
    assert!((0.7..1.4).contains(&(area(0) / area(1))));
    assert_eq!(fewer.train.features(), images.slice(s![..10, ..]));
    assert_ne!(fewer.train, fewer.test);

    // If this changes, raise the generator's version.
    let bytes: Vec<u8> = images.iter().map(|&pixel| pixel as u8).collect();
    assert_eq!(&sha256(bytes)[..12], "d6daf3b43390");

    let counts = store.counts(Benchmark::ConvexGenerated).unwrap();
    let sizes = (counts.train_rows, counts.test_rows, counts.classes);
    assert_eq!(sizes, (8_000, 50_000, 2));
}

/// Each digit is a dot 8.5 pixels above the centre. Photograph `i` is all of grey `i + 1`.
fn sources(train: &[u8]) -> Folder {
    let dot = |_, y, x| 255 * u8::from((4..7).contains(&y) && (12..16).contains(&x));
    let folder = lay_out("mnist", &idx_files(train, &[3, 4], dot));
    for (name, batch) in CIFAR.into_iter().zip(0_u8..) {
        let record = |i: u8| [vec![0], vec![2 * batch + i; 3072]].concat();
        folder.write(&format!("cifar10/{name}"), [record(1), record(2)].concat());
    }
    folder
}

#[test]
fn the_parts_of_rot_back_share_no_digit_and_no_photograph() {
    let folder = sources(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    let data = folder.load(ROT_BACK).unwrap();
    assert_eq!(data.train.labels().to_vec(), [0, 1]);
    assert_eq!(data.test.labels().to_vec(), [2, 3, 4, 5, 6, 7, 8, 9, 3, 4]);
    let parts = [data.train.features(), data.test.features()];
    let corners = parts.iter().flat_map(|part| part.column(0).to_vec());
    assert!(corners.map(|grey| grey.round() as u8).eq(1..=12));
    assert!(!data.fingerprint.matches_manifest);

    let counts = folder.store().counts(ROT_BACK).unwrap();
    assert_eq!((counts.train_rows, counts.test_rows), (2, 10));
    let other = sources(&[0; 10]).store().verify(ROT_BACK).unwrap();
    assert_ne!(other.checksum, data.fingerprint.checksum);
    let error = Folder::new().load(ROT_BACK).unwrap_err();
    assert_says(&error, &["no data for mnist"]);
}

#[test]
fn digits_turn_about_the_centre_by_uniform_angles() {
    let folder = sources(&[0; 1500]);
    let test = folder.load(ROT_BACK).unwrap().test;
    let mut octants = [0; 8];
    for image in test.features().outer_iter() {
        let dot: Vec<usize> = (0..784).filter(|&at| image[at] > 128.0).collect();
        let mean = |of: fn(&usize) -> usize| {
            dot.iter().map(of).sum::<usize>() as f32 / dot.len() as f32 - 13.5
        };
        let (y, x) = (mean(|at| at / 28), mean(|at| at % 28));
        assert!((y.hypot(x) - 8.5).abs() < 0.6);
        octants[(y.atan2(x) / std::f32::consts::FRAC_PI_4 + 8.5) as usize % 8] += 1;
    }
    // Each count has mean 150 and deviation 11.
    assert!(
        octants.iter().all(|n| (110..190).contains(n)),
        "{octants:?}"
    );

    let fewer = folder.store().load(ROT_BACK, Sample::all().test_rows(1100));
    let start = test.features().slice_move(s![..1100, ..]);
    assert_eq!(fewer.unwrap().test.features(), start);
}
