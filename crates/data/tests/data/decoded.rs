//! The decoded copy of an image benchmark in the cache.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use genboost_data::Benchmark;

use crate::publishers::{CIFAR, CONVEX, Files, amat_files, cifar_batch, cifar_files};
use crate::support::Folder;

/// A file that has only just been written is never copied.
fn age(path: &Path) {
    let file = File::options().write(true).open(path).unwrap();
    (file.set_modified(UNIX_EPOCH + Duration::from_secs(1 << 30))).unwrap();
}

fn old(benchmark: Benchmark, files: Files) -> Folder {
    let folder = Folder::new();
    for (name, bytes) in files {
        age(&folder.write(&format!("{benchmark}/{name}"), bytes));
    }
    folder
}

#[test]
fn the_copy_gives_the_same_rows_and_mends_itself() {
    for (benchmark, files) in [
        (Benchmark::Cifar10, cifar_files()),
        (Benchmark::Convex, amat_files(CONVEX, &[0, 1])),
    ] {
        let folder = old(benchmark, files);
        let expected = folder.load(benchmark).unwrap();
        let path = folder.0.path().join(format!("cache/decoded/{benchmark}"));
        age(&path);
        let written = || path.metadata().unwrap().modified().unwrap();
        let first = written();
        assert_eq!(folder.load(benchmark).unwrap(), expected);
        assert_eq!(written(), first, "a sound copy is not made again");

        let sound = fs::read(&path).unwrap();
        let flipped = [3, 20, 150, sound.len() - 1].map(|at| {
            let mut bytes = sound.clone();
            bytes[at] ^= 0x80;
            bytes
        });
        let cut = [0, 100, sound.len() - 1].map(|length| sound[..length].to_vec());
        for damaged in flipped.iter().chain(&cut) {
            fs::write(&path, damaged).unwrap();
            assert_eq!(folder.load(benchmark).unwrap(), expected);
            assert_eq!(fs::read(&path).unwrap(), sound);
        }
    }
}

#[test]
#[cfg(unix)]
fn a_file_replaced_by_one_of_the_same_size_and_date_is_noticed() {
    let folder = old(Benchmark::Cifar10, cifar_files());
    let before = folder.load(Benchmark::Cifar10).unwrap();
    let other = folder.write("other", cifar_batch(&[2, 3]));
    age(&other);
    let path = other.with_file_name("cifar10").join(CIFAR[5]);
    fs::rename(&other, &path).unwrap();
    let after = folder.load(Benchmark::Cifar10).unwrap();
    assert_eq!(after.test.labels().to_vec(), [2, 3]);
    assert_ne!(after.fingerprint, before.fingerprint);

    fs::remove_file(path).unwrap();
    assert!(folder.load(Benchmark::Cifar10).is_err());
}

#[test]
fn a_cache_that_cannot_be_written_is_no_obstacle() {
    let folder = old(Benchmark::Cifar10, cifar_files());
    fs::create_dir(folder.0.path().join("cache")).unwrap();
    fs::write(folder.0.path().join("cache/decoded"), "").unwrap();
    assert_eq!(folder.load(Benchmark::Cifar10).unwrap().train.len(), 10);
}
