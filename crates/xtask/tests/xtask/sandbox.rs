use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const TORCH: &str = "my cache/torch-2.11.0/torch";
pub const XGBOOST: &str = "my cache/xgboost-3.2.0/xgboost/lib/libxgboost.so";
pub const LINK: &str = "my checkout/.genboost/libtorch";

/// A checkout, a cache and a target folder, all with spaces in their paths.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        fs::create_dir_all(sandbox.path("my checkout/crates/xtask")).unwrap();
        fs::create_dir_all(sandbox.path("my target/debug")).unwrap();
        fs::hard_link(
            env!("CARGO_BIN_EXE_xtask"),
            sandbox.path("my target/debug/xtask"),
        )
        .unwrap();
        sandbox
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// `xtask`, with the environment that `cargo xtask` would give it.
    pub fn xtask(&self, args: &[&str]) -> Command {
        let mocks = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mocks");
        let mut command = Command::new(self.path("my target/debug/xtask"));
        command
            .args(args)
            .current_dir(self.path(""))
            .env_clear()
            .env(
                "PATH",
                format!("{mocks}:{}", std::env::var("PATH").unwrap()),
            )
            .env("CARGO", format!("{mocks}/cargo"))
            .env("CARGO_MANIFEST_DIR", self.path("my checkout/crates/xtask"))
            .env("LIBTORCH", self.path(LINK))
            .env("GENBOOST_PYTHON", format!("{mocks}/python3"))
            .env("GENBOOST_CACHE", "my cache")
            .env("MOCK_LOG", self.path("log"))
            .env("MOCK_TARGET", self.path("my target"));
        command
    }

    /// The calls of the mocks that mention `text`.
    pub fn calls(&self, text: &str) -> Vec<String> {
        let log = fs::read_to_string(self.path("log")).unwrap_or_default();
        log.lines()
            .filter(|line| line.contains(text))
            .map(str::to_owned)
            .collect()
    }
}

/// Runs a command that must end with `code`, and returns its standard output and error.
#[track_caller]
pub fn finish(command: &mut Command, code: i32) -> (String, String) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{stderr}");
    (String::from_utf8(output.stdout).unwrap(), stderr)
}

#[track_caller]
pub fn assert_says(command: &mut Command, code: i32, words: &str) {
    let (_, stderr) = finish(command, code);
    assert!(stderr.contains(words), "{stderr}");
}
