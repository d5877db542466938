//! Files in the user's data folder.

use genboost_data::{Benchmark, Error, Sample, Store};

use crate::publishers::idx;
use crate::support::{Folder, assert_says, connect4, gzip, letter, sha256};

const LETTER: &str = "letter/letter-recognition.data";
const IMAGES: &str = "mnist/train-images-idx3-ubyte.gz";
const LABELS: &str = "mnist/train-labels-idx1-ubyte.gz";

fn mnist() -> Folder {
    let folder = Folder::new();
    let pixels: Vec<u8> = (0..2 * 784).map(|at| at as u8).collect();
    folder.write(IMAGES, idx(&[2, 28, 28], &pixels));
    folder.write(LABELS, idx(&[2], &[9, 0]));
    let image = idx(&[1, 28, 28], &[255; 784]);
    folder.write("mnist/t10k-images-idx3-ubyte.gz", image);
    folder.write("mnist/t10k-labels-idx1-ubyte.gz", idx(&[1], &[4]));
    folder
}

/// Row `i` has `i` as its first feature.
fn covtype(rows: usize) -> String {
    let line = |row| format!("{row},-3,{}{}\n", "0,".repeat(52), row % 7 + 1);
    (0..rows).map(line).collect()
}

#[test]
fn a_changed_file_loads_and_is_flagged() {
    let folder = Folder::new();
    folder.write(LETTER, letter(8));
    let data = folder.load(Benchmark::Letter).unwrap();
    assert_eq!(data.train.labels().to_vec(), [0, 1, 2, 3, 4, 5]);
    assert_eq!(data.test.labels().to_vec(), [6, 7]);
    assert!((data.test.features().row(0).iter().map(|&x| x as u8)).eq(6..22));
    assert_eq!(data.classes, 26);
    assert_eq!(data.fingerprint.checksum, sha256(letter(8)));
    assert!(!data.fingerprint.matches_manifest);
    let fingerprint = folder.store().fingerprint(Benchmark::Letter).unwrap();
    assert_eq!(fingerprint, data.fingerprint);
    assert!(!folder.0.path().join("cache").exists());
}

#[test]
fn saving_in_an_editor_changes_nothing() {
    for (benchmark, name, clean) in [
        (Benchmark::Letter, LETTER, letter(8)),
        (Benchmark::Connect4, "connect4/connect-4.data", connect4()),
    ] {
        let folder = Folder::new();
        folder.write(name, &clean);
        let expected = folder.load(benchmark).unwrap();
        let windows = format!("\u{feff}{}\r\n\r\n", clean.replace('\n', "\r\n"));
        for saved in [&windows, clean.trim_end(), &format!("{clean}\n \n")] {
            folder.write(name, saved);
            assert_eq!(folder.load(benchmark).unwrap(), expected);
        }
    }
}

#[test]
fn a_malformed_table_names_its_file_and_fault() {
    let good = letter(4);
    for (text, fault) in [
        (good[..good.len() - 12].to_owned(), "on line 4, got 14"),
        (good.replace("B,", "B,0,"), "on line 2, got 18"),
        (good.replace("B,", "\nB,"), "on line 2, got 1"),
        (good.replace("C,2", "C,two"), "line 3, field 2 is not a"),
        (good.replace("C,2", "C,2x"), "line 3, field 2 is not a"),
        (good.replace("C,2", "C,inf"), "line 3, field 2 is not a"),
        (good.replace("C,2", "C,"), "line 3, field 2 is not a"),
        (good.replace("D", "\"?"), "line 4, field 1 is not one of A"),
        ("<html>Not found</html>".to_owned(), "on line 1, got 1"),
        (letter(1), "one row"),
        (String::new(), "empty"),
    ] {
        let folder = Folder::new();
        let path = folder.write(LETTER, text);
        let error = folder.load(Benchmark::Letter).unwrap_err();
        assert_says(&error, &[path.to_str().unwrap(), fault]);
    }
}

#[test]
fn the_random_split_is_fixed_and_a_sample_stays_inside_it() {
    let folder = Folder::new();
    folder.write("covtype/covtype.data.gz", gzip(covtype(21)));
    let data = folder.load(Benchmark::CovType).unwrap();
    let test_ids = data.test.features().column(0).to_vec();
    assert_eq!(test_ids, [9.0, 8.0, 12.0, 11.0, 5.0]);
    for (id, &label) in test_ids.iter().zip(data.test.labels()) {
        assert_eq!(*id as usize % 7, label);
    }
    for seed in 0..5 {
        let sample = Sample::all().train_rows(10).seed(seed);
        let part = folder.store().load(Benchmark::CovType, sample).unwrap();
        assert_eq!((part.train.len(), &part.test), (10, &data.test));
        let features = part.train.features();
        assert!(features.column(0).iter().all(|id| !test_ids.contains(id)));
    }

    let unpacked = Folder::new();
    unpacked.write("covtype/covtype.data", covtype(21));
    assert_eq!(unpacked.load(Benchmark::CovType).unwrap(), data);
}

#[test]
fn idx_images_are_rows_of_pixels() {
    let data = mnist().load(Benchmark::Mnist).unwrap();
    assert_eq!(data.train.features().dim(), (2, 784));
    assert_eq!(data.train.features()[[1, 3]], (787 % 256) as f32);
    assert_eq!(data.train.labels().to_vec(), [9, 0]);
    assert_eq!(data.test.labels().to_vec(), [4]);

    let changed = mnist();
    changed.write(LABELS, idx(&[2], &[9, 1]));
    let fingerprint = changed.store().fingerprint(Benchmark::Mnist).unwrap();
    assert_ne!(fingerprint.checksum, data.fingerprint.checksum);
}

#[test]
fn a_malformed_idx_file_names_itself_and_its_fault() {
    let whole = idx(&[2, 28, 28], &[7; 2 * 784]);
    for (name, bytes, fault) in [
        (IMAGES, whole[..whole.len() - 9].to_vec(), "does not unpack"),
        (IMAGES, idx(&[u32::MAX, 28, 28], &[0; 784]), "784 follow"),
        (IMAGES, idx(&[u32::MAX; 3], &[]), "shape [28, 28]"),
        (IMAGES, idx(&[0, 28, 28], &[]), "no items"),
        (IMAGES, idx(&[2], &[1, 1]), "IDX header"),
        (IMAGES, gzip([0, 0, 8, 3, 0]), "IDX header"),
        (LABELS, idx(&[1], &[1]), "1 labels for the 2 images"),
        (LABELS, idx(&[2], &[1, 10]), "label number 2 is 10"),
    ] {
        let folder = mnist();
        let path = folder.write(name, bytes);
        let error = folder.load(Benchmark::Mnist).unwrap_err();
        assert_says(&error, &[path.to_str().unwrap(), fault]);
    }
}

#[test]
fn missing_data_says_which_file_to_put_where() {
    let folder = Folder::new();
    folder.write(LABELS, idx(&[1], &[1]));
    let error = folder.load(Benchmark::Mnist).unwrap_err();
    assert!(matches!(&error, Error::Missing { files, .. } if files.len() == 3));
    let path = folder.0.path().join("data").join(IMAGES);
    assert_says(&error, &[path.to_str().unwrap(), "https://", "not been"]);

    let store = Store::new(folder.0.path()).with_offline(true);
    let error = store.fingerprint(Benchmark::Connect4).unwrap_err();
    let advice = "DIR/connect4/connect-4.data.Z and set GENBOOST_DATA=DIR";
    assert_says(&error, &[advice]);
}

#[test]
fn every_benchmark_is_generated_or_in_the_manifest() {
    for &benchmark in Benchmark::ALL {
        assert_eq!(benchmark.name().parse::<Benchmark>().unwrap(), benchmark);
        let generated = Folder::new().store().fingerprint(benchmark).is_ok();
        let name = benchmark.name();
        assert_eq!(
            generated,
            name.starts_with("sim") || name == "convex-generated"
        );
        assert_eq!(generated, benchmark.credit().is_none());
    }
    let error = "leter".parse::<Benchmark>().unwrap_err();
    assert_says(&error, &["\"leter\"", "letter, connect4"]);
}
