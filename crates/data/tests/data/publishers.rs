//! Small made-up files in the image benchmarks' formats. Every pixel tells its own position.

use std::io::{Cursor, Write};

use flate2::{Compression, write::ZlibEncoder};
use genboost_data::{ImageShape, Rows};
use zip::write::SimpleFileOptions;

use crate::support::{Folder, gzip};

pub const CIFAR: [&str; 6] = [
    "cifar-10-batches-bin/data_batch_1.bin",
    "cifar-10-batches-bin/data_batch_2.bin",
    "cifar-10-batches-bin/data_batch_3.bin",
    "cifar-10-batches-bin/data_batch_4.bin",
    "cifar-10-batches-bin/data_batch_5.bin",
    "cifar-10-batches-bin/test_batch.bin",
];
pub const CONVEX: [&str; 2] = ["convex_train.amat", "50k/convex_test.amat"];
pub const ROT_BACK: [&str; 2] = [
    "mnist_all_background_images_rotation_normalized_train_valid.amat",
    "mnist_all_background_images_rotation_normalized_test.amat",
];

/// A benchmark's files, by their names in its folder or archive.
pub type Files = Vec<(&'static str, Vec<u8>)>;

pub fn lay_out(benchmark: impl ToString, files: &Files) -> Folder {
    let folder = Folder::new();
    for (name, bytes) in files {
        folder.write(&format!("{}/{name}", benchmark.to_string()), bytes);
    }
    folder
}

pub fn pixel(label: u8, y: usize, x: usize, channel: usize) -> u8 {
    (usize::from(label) + 7 * y + 3 * x + 80 * channel) as u8
}

#[track_caller]
pub fn assert_pixels(rows: &Rows, shape: ImageShape, labels: &[u8]) {
    assert!(rows.labels().iter().map(|&l| l as u8).eq(labels.to_vec()));
    let size = (labels.len(), shape.height, shape.width, shape.channels);
    let images = rows.features().into_shape_with_order(size).unwrap();
    for ((image, y, x, channel), value) in images.indexed_iter() {
        let expected = f32::from(pixel(labels[image], y, x, channel));
        // Text keeps eight digits.
        assert!((value - expected).abs() < 1e-3, "{image} {y} {x} {channel}");
    }
}

pub fn idx(sizes: &[u32], values: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0, 0, 8, sizes.len() as u8];
    bytes.extend(sizes.iter().flat_map(|size| size.to_be_bytes()));
    bytes.extend(values);
    gzip(bytes)
}

pub fn idx_files(train: &[u8], test: &[u8], value: impl Fn(u8, usize, usize) -> u8) -> Files {
    let value = &value;
    let images = |labels: &[u8]| {
        let image = |&label| (0..784).map(move |at| value(label, at / 28, at % 28));
        let pixels: Vec<u8> = labels.iter().flat_map(image).collect();
        idx(&[labels.len() as u32, 28, 28], &pixels)
    };
    let labels = |labels: &[u8]| idx(&[labels.len() as u32], labels);
    vec![
        ("train-images-idx3-ubyte.gz", images(train)),
        ("train-labels-idx1-ubyte.gz", labels(train)),
        ("t10k-images-idx3-ubyte.gz", images(test)),
        ("t10k-labels-idx1-ubyte.gz", labels(test)),
    ]
}

pub fn cifar_batch(labels: &[u8]) -> Vec<u8> {
    let planes = |label| (0..3072).map(move |at| pixel(label, at / 32 % 32, at % 32, at / 1024));
    let record = |&label| [label].into_iter().chain(planes(label));
    labels.iter().flat_map(record).collect()
}

/// Batch `i` has the labels `i` and 9.
pub fn cifar_files() -> Files {
    let batch = |(name, label)| (name, cifar_batch(&[label, 9]));
    CIFAR.into_iter().zip(0..).map(batch).collect()
}

pub fn amat(labels: &[u8]) -> String {
    let line = |&label: &u8| {
        let value = |at: usize| f64::from(pixel(label, at % 28, at / 28, 0)) / 255.0;
        let pixels: String = (0..784).map(|at| format!("  {:.7e}", value(at))).collect();
        format!("{pixels} {label}.000e+00\n")
    };
    labels.iter().map(line).collect()
}

pub fn amat_files([train, test]: [&'static str; 2], labels: &[u8]) -> Files {
    vec![(train, amat(labels).into()), (test, amat(&[1]).into())]
}

fn element(kind: u32, body: &[u8]) -> Vec<u8> {
    let tag = [kind, body.len() as u32].map(u32::to_le_bytes);
    [tag.as_flattened(), body].concat()
}

/// A MAT variable whose values are stored as bytes, as MATLAB stores small whole numbers.
pub fn mat_array(name: &str, class: u8, sizes: &[u32], values: &[u8]) -> Vec<u8> {
    let sizes: Vec<u8> = sizes.iter().flat_map(|size| size.to_le_bytes()).collect();
    let flags = [class, 0, 0, 0, 0, 0, 0, 0];
    let mut body = Vec::new();
    for (kind, part) in [
        (6, &flags[..]),
        (5, &sizes),
        (1, name.as_bytes()),
        (2, values),
    ] {
        body.extend(element(kind, part));
        body.resize(body.len().next_multiple_of(8), 0);
    }
    element(14, &body)
}

pub fn mat_compressed(variable: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(variable).unwrap();
    element(15, &encoder.finish().unwrap())
}

pub fn mat(variables: &[Vec<u8>]) -> Vec<u8> {
    let header = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file");
    [header.into_bytes(), variables.concat()].concat()
}

/// `X` and `y`, for labels as the publisher writes them.
pub fn svhn_arrays(labels: &[u8]) -> [Vec<u8>; 2] {
    let image =
        |&label| (0..3072).map(move |at| pixel(label % 10, at % 32, at / 32 % 32, at / 1024));
    let pixels: Vec<u8> = labels.iter().flat_map(image).collect();
    let count = labels.len() as u32;
    [
        mat_array("X", 9, &[32, 32, 3, count], &pixels),
        mat_array("y", 6, &[count, 1], labels),
    ]
}

pub fn svhn_files() -> Files {
    let train = svhn_arrays(&[10, 1, 9]).map(|array| mat_compressed(&array));
    vec![
        ("train_32x32.mat", mat(&train)),
        ("test_32x32.mat", mat(&svhn_arrays(&[5, 10]))),
    ]
}

pub fn tar(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files.iter().rev() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn zip(files: &Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files.iter().rev() {
        (writer.start_file(name, SimpleFileOptions::default())).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
