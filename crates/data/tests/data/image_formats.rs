//! The image benchmarks' formats and archives, sound and damaged.

use std::path::PathBuf;
use std::{env, fs};

use genboost_data::{Benchmark, Error, Sample};

use crate::publishers::*;
use crate::support::{Folder, assert_says, connect4, gzip, sha256};

#[track_caller]
fn assert_refused(benchmark: Benchmark, files: &Files, name: &str, bytes: &[u8], fault: &str) {
    let folder = lay_out(benchmark, files);
    let path = folder.write(&format!("{benchmark}/{name}"), bytes);
    let error = folder.load(benchmark).unwrap_err();
    assert!(matches!(error, Error::Malformed { .. }), "{error}");
    assert_says(&error, &[path.to_str().unwrap(), fault]);
}

#[test]
fn every_format_gives_channels_last_rows_and_their_counts() {
    let fashion = idx_files(&[3, 4], &[8], |label, y, x| pixel(label, y, x, 0));
    let (convex, rot_back) = (amat_files(CONVEX, &[0, 1]), amat_files(ROT_BACK, &[9, 0]));
    let batches = [0, 9, 1, 9, 2, 9, 3, 9, 4, 9];
    for (benchmark, files, train, test, classes) in [
        (Benchmark::FashionMnist, fashion, &[3, 4][..], &[8][..], 3),
        (Benchmark::Cifar10, cifar_files(), &batches, &[5, 9], 7),
        (Benchmark::Svhn, svhn_files(), &[0, 1, 9], &[5, 0], 4),
        (Benchmark::Convex, convex, &[0, 1], &[1], 2),
        (Benchmark::MnistRotBackImage, rot_back, &[9, 0], &[1], 3),
    ] {
        let folder = lay_out(benchmark, &files);
        let (data, shape) = (folder.load(benchmark).unwrap(), benchmark.image_shape());
        assert_pixels(&data.train, shape.unwrap(), train);
        assert_pixels(&data.test, shape.unwrap(), test);
        assert!(!data.fingerprint.matches_manifest && !data.fingerprint.verified);
        assert_eq!(folder.store().verify(benchmark).unwrap(), data.fingerprint);

        let counts = folder.store().counts(benchmark).unwrap();
        let rows = (counts.train_rows, counts.features);
        assert_eq!(rows, data.train.features().dim());
        assert_eq!((counts.test_rows, counts.classes), (test.len(), classes));

        let sample = Sample::all().train_rows(2).test_rows(1).seed(3);
        let part = folder.store().load(benchmark, sample).unwrap();
        assert_eq!(part.train, data.train.sample(2, 3));
        assert_eq!(part.test, data.test.sample(1, 3));
    }
}

#[test]
fn an_archive_gives_what_its_unpacked_files_give() {
    let (convex, rot_back) = (amat_files(CONVEX, &[0, 1]), amat_files(ROT_BACK, &[7]));
    let tar_gz: fn(&Files) -> Vec<u8> = |files| gzip(tar(files));
    let rot_back_zip = "mnist_rotation_back_image_new.zip";
    let cifar = Benchmark::Cifar10;
    for (benchmark, mut files, name, pack) in [
        (cifar, cifar_files(), "cifar-10-binary.tar.gz", tar_gz),
        (cifar, cifar_files(), "cifar-10-binary.tar", tar),
        (Benchmark::Convex, convex, "convex.zip", zip),
        (Benchmark::MnistRotBackImage, rot_back, rot_back_zip, zip),
    ] {
        let expected = lay_out(benchmark, &files).load(benchmark).unwrap();
        let flat = |(name, bytes): &(&'static str, Vec<u8>)| {
            (name.rsplit('/').next().unwrap(), bytes.clone())
        };
        let moved_up = lay_out(benchmark, &files.iter().map(flat).collect());
        assert_eq!(moved_up.load(benchmark).unwrap(), expected);

        files.push(("readme.html", b"<p>".into()));
        let whole = pack(&files);
        let packed = lay_out(benchmark, &vec![(name, whole.clone())]);
        assert_eq!(packed.load(benchmark).unwrap(), expected);

        assert_refused(benchmark, &vec![], name, &whole[..whole.len() / 2], "");
        assert_refused(benchmark, &vec![], name, b"<html>", "does not unpack");
        files[0].1.truncate(100);
        assert_refused(benchmark, &vec![], name, &pack(&files), files[0].0);
        let fault = format!("does not hold {}", files.remove(0).0);
        assert_refused(benchmark, &vec![], name, &pack(&files), &fault);

        let error = lay_out(benchmark, &files).load(benchmark).unwrap_err();
        assert_says(&error, &["save http", name, "the unpacked files lack"]);
    }
}

#[test]
fn a_member_past_its_limit_is_refused() {
    let member = |name| format!("[[benchmarks.convex.files]]\nname = '{name}'\nmax_bytes = 999\n");
    let manifest = format!(
        "version = 1\n[benchmarks.convex]\ncredit = ''\n\
         archive = {{ name = 'convex.zip', max_bytes = 999 }}\n{}",
        CONVEX.map(member).concat()
    );
    let archive = zip(&amat_files(CONVEX, &[0]));
    let folder = lay_out("convex", &vec![("convex.zip", archive)]);
    let store = folder.store().with_manifest(&manifest).unwrap();
    let error = store.verify(Benchmark::Convex).unwrap_err();
    assert_says(&error, &["convex.zip", "limit of 999 bytes"]);
}

#[test]
fn a_malformed_cifar_batch_names_itself_and_its_fault() {
    for (bytes, fault) in [
        (&cifar_batch(&[1, 2])[..5000], "got 5000 bytes"),
        (&[], "got 0 bytes"),
        (&cifar_batch(&[1, 10]), "label number 2 is 10"),
    ] {
        assert_refused(Benchmark::Cifar10, &cifar_files(), CIFAR[2], bytes, fault);
    }
}

#[test]
fn a_malformed_amat_file_names_itself_and_its_fault() {
    let (files, good) = (amat_files(CONVEX, &[0]), amat(&[0, 1]));
    let first_pixel = |text| good.replacen("0.0000000e0", text, 1);
    for (text, fault) in [
        (good[..good.len() - 12].to_owned(), "on line 2, got 784"),
        (first_pixel("0 0 0"), "on line 1, got 787"),
        (first_pixel("nan"), "line 1, field 1 is not a pixel"),
        (first_pixel("255"), "line 1, field 1 is not a pixel"),
        (
            amat(&[0, 7]),
            "line 2, field 785 is not a class from 0 to 1",
        ),
        (good.replace("1.000e+00", "0.5"), "field 785 is not a class"),
        (String::new(), "empty"),
    ] {
        assert_refused(Benchmark::Convex, &files, CONVEX[1], text.as_bytes(), fault);
    }

    let folder = lay_out("convex", &amat_files(CONVEX, &[0, 1]));
    let clean = folder.load(Benchmark::Convex).unwrap();
    let windows = format!("\u{feff}{}\r\n", good.replace('\n', "\r\n"));
    folder.write("convex/convex_train.amat", windows);
    assert_eq!(folder.load(Benchmark::Convex).unwrap(), clean);
}

#[test]
fn a_malformed_mat_file_names_itself_and_its_fault() {
    let [x, y] = svhn_arrays(&[1, 2]);
    let whole = mat(&[mat_compressed(&x), mat_compressed(&y)]);
    let with_x = |class, sizes: &[u32], length| {
        mat(&[mat_array("X", class, sizes, &vec![0; length]), y.clone()])
    };
    let [_, three_labels] = svhn_arrays(&[1, 2, 3]);
    let mut long = mat(&[x.clone(), y.clone()]);
    long[132..136].fill(255);
    for (bytes, fault) in [
        (whole[..whole.len() - 9].to_vec(), "middle of a variable"),
        (long, "middle of a variable"),
        (b"<html>".to_vec(), "level-5 MAT"),
        (mat(&[mat_compressed(&mat_compressed(&x))]), "type 15"),
        (with_x(9, &[32, 32, 3, 1 << 30], 8), "claim more than"),
        (with_x(9, &[1 << 30, 1 << 30, 0], 0), "claim more than"),
        (with_x(6, &[32, 32, 3, 100_000], 8), "claim more than"),
        (with_x(9, &[32, 32, 3, 2], 8), "does not match its header"),
        (with_x(9, &[2, 32, 32, 3], 6144), "got [2, 32, 32, 3]"),
        (with_x(9, &[32, 32, 3, 0], 0), "N above 0"),
        (with_x(6, &[32, 32, 3, 2], 6144), "not an array of bytes"),
        (mat(std::slice::from_ref(&x)), "no array y"),
        (mat(&[x.clone(), three_labels]), "3 labels for 2 images"),
        (mat(&svhn_arrays(&[1, 0])), "label number 2 is 0"),
    ] {
        let name = "test_32x32.mat";
        assert_refused(Benchmark::Svhn, &svhn_files(), name, &bytes, fault);
    }
}

#[test]
fn no_changed_byte_in_a_mat_header_causes_a_panic() {
    let folder = lay_out("svhn", &svhn_files());
    let whole = mat(&svhn_arrays(&[1]));
    let mut refused = 0;
    for at in (120..210).chain(whole.len() - 80..whole.len()) {
        for value in [0, 5, 15, 0x80, 0xff] {
            let mut bytes = whole.clone();
            bytes[at] = value;
            folder.write("svhn/test_32x32.mat", bytes);
            if let Err(error) = folder.load(Benchmark::Svhn) {
                assert_says(&error, &["test_32x32.mat"]);
                refused += 1;
            }
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn a_file_under_anothers_name_is_refused() {
    let manifest = format!(
        "version = 1\n[benchmarks.connect4]\ncredit = ''\n\
         files = [{{ name = 'games', sha256 = '{}', max_bytes = 999 }}]",
        sha256(connect4())
    );
    let folder = Folder::new();
    folder.write("covtype/covtype.data", connect4());
    let store = folder.store().with_manifest(&manifest).unwrap();
    let error = store.fingerprint(Benchmark::CovType).unwrap_err();
    assert_says(&error, &["covtype.data", "a copy of connect4/games"]);
}

#[test]
#[ignore = "needs these samples in the folder GENBOOST_FORMATS"]
fn samples_of_the_real_files_load() {
    let dir = PathBuf::from(env::var_os("GENBOOST_FORMATS").expect("GENBOOST_FORMATS is set"));
    let svhn = ["train_32x32.mat", "test_32x32.mat"];
    let rot_back = "mnist_rot_back_image_sample60.amat";
    for (benchmark, sample, names, rows) in [
        (Benchmark::Svhn, "svhn_recropped_300.mat", svhn, 300),
        (Benchmark::Convex, "convex_sample60.amat", CONVEX, 60),
        (Benchmark::MnistRotBackImage, rot_back, ROT_BACK, 60),
    ] {
        let bytes = fs::read(dir.join(sample)).unwrap();
        let folder = lay_out(benchmark, &names.map(|name| (name, bytes.clone())).into());
        let counts = folder.store().counts(benchmark).unwrap();
        assert_eq!(
            (counts.train_rows, counts.classes),
            (rows, benchmark.classes())
        );
        let images = folder.load(benchmark).unwrap().test;
        let brightest = images.features().fold(0.0, |a: f32, &b| a.max(b));
        assert_eq!(brightest, 255.0);
    }
    let packed = fs::read(dir.join("connect-4.data.Z")).unwrap();
    let folder = lay_out("connect4", &vec![("connect-4.data.Z", packed)]);
    assert!(folder.store().verify(Benchmark::Connect4).unwrap().verified);
}
