//! The installed pair of programs, with a stand-in for the one that has libtorch.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::images::draw;
use crate::sandbox::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_genboost");
const IS_LIGHT: bool = !cfg!(feature = "torch");

/// Installs the program, behind a link, beside a script that prints its arguments and its input.
fn install(sandbox: &Sandbox) {
    for folder in ["root/bin", "root/lib/genboost"] {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    fs::hard_link(PROGRAM, sandbox.path("root/bin/genboost")).unwrap();
    symlink("root/bin/genboost", sandbox.path("link")).unwrap();
    let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/genboost/stand-in");
    symlink(stand_in, sandbox.path("root/lib/genboost/genboost-torch")).unwrap();
}

/// Whether the stand-in got the job, which must then be untouched.
#[track_caller]
fn is_handed_over(sandbox: &Sandbox, arguments: &str) -> bool {
    sandbox.write("input", plants(3, 1));
    let files = || fs::read_dir(sandbox.path("")).unwrap().count();
    let files_before = files();
    let output = Command::new(sandbox.path("link"))
        .args(arguments.split_whitespace())
        .current_dir(sandbox.path(""))
        .env("CUDA_VISIBLE_DEVICES", "")
        .stdin(File::open(sandbox.path("input")).unwrap())
        .output()
        .unwrap();
    if output.status.code() != Some(7) {
        return false;
    }
    let expected = format!("{arguments}\n{}", plants(3, 1));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
    assert_eq!((output.stderr.len(), files()), (0, files_before));
    true
}

#[test]
fn only_the_build_with_torch_links_libtorch() {
    let libraries = Command::new("ldd").arg(PROGRAM).output().unwrap().stdout;
    let libraries = String::from_utf8(libraries).unwrap();
    assert_has(&libraries, &["libc."]);
    assert_eq!(libraries.contains("libtorch"), !IS_LIGHT, "{libraries}");
}

#[test]
fn a_job_on_a_table_is_handed_over_only_if_it_asks_for_libtorch() {
    let sandbox = Sandbox::fitted();
    install(&sandbox);
    for (job, takes_torch) in [
        (
            "fit - --target kind --out new --engine torch --epochs 1",
            true,
        ),
        ("predict model - --device cuda:99", true),
        ("evaluate model - --report page --device cuda:99", true),
        ("predict model -", false),
        ("predict model - --engine cpu --device cuda", false),
        (&format!("{FIT} --method dense-sum"), false),
    ] {
        let expected = takes_torch && IS_LIGHT;
        assert_eq!(is_handed_over(&sandbox, job), expected, "{job}");
    }
}

#[test]
fn images_are_handed_over_for_a_method_that_only_libtorch_trains() {
    let sandbox = Sandbox::with(&plants(100, 1));
    install(&sandbox);
    draw(&sandbox, "train", 4, 1);
    let fit = "fit train --out model --image-size 8 --rounds 1 --width 8 --epochs 1";
    assert!(!is_handed_over(&sandbox, fit));
    let dense_sum = format!("{fit} --method dense-sum --threads 1");
    assert_eq!(is_handed_over(&sandbox, &dense_sum), IS_LIGHT);
    let on_cpu = format!("{dense_sum} --engine cpu");
    assert!(!is_handed_over(&sandbox, &on_cpu));

    // A fit that is resumed takes its method from the model.
    sandbox.ok(&format!("{FIT} --method dense-concat"));
    let resumed = "fit train --out model --resume";
    assert_eq!(is_handed_over(&sandbox, resumed), IS_LIGHT);
}
