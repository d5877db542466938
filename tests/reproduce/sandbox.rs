//! A temporary folder to run the binary in, and readers for what it writes there.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Two rows of one column, in a fraction of a second each.
pub const TINY: &str = r#"
scale = "tiny"
reduced = true
description = "For tests."

[datasets]
sim1 = { train_rows = 300, test_rows = 100 }

[[settings]]
methods = ["std", "dense"]
rounds = 2
width = 8
epochs = 2
"#;

/// A line of `tables.csv`, by column.
pub type Line = BTreeMap<String, String>;

pub struct Sandbox(TempDir);

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("with space ")
                .tempdir()
                .unwrap(),
        )
    }

    pub fn with_experiment(text: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("experiment.toml", text);
        sandbox
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The binary, with an environment that leads to nothing outside the sandbox.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reproduce"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_clear()
            .env("HOME", self.path("home"))
            .env("GENBOOST_DATA", self.path("data"))
            .env("GENBOOST_XGBOOST", self.path("no-such-library"))
            .env("GENBOOST_OFFLINE", "1");
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    /// Runs the sandbox's experiment into `out`. Unless `arguments` choose, Tables 1 to 4.
    pub fn try_experiment(&self, arguments: &str) -> Finished {
        let tables = if arguments.contains("--table") {
            ""
        } else {
            "--table 1,2,3,4"
        };
        self.run(&format!(
            "--experiment experiment.toml --out out --device cpu {tables} {arguments}"
        ))
    }

    /// The same, and it must succeed.
    pub fn experiment(&self, arguments: &str) -> Finished {
        let finished = self.try_experiment(arguments);
        assert_eq!(finished.code, Some(0), "{}", finished.stderr);
        finished
    }

    /// The records in `out`, by their path from there.
    pub fn records(&self) -> BTreeMap<String, Value> {
        let files = fs::read_dir(self.path("out/records")).into_iter().flatten();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        let paths = names
            .filter(|n| n.ends_with(".json"))
            .map(|n| format!("records/{n}"));
        let parse = |path: &str| serde_json::from_str(&self.read(&format!("out/{path}"))).unwrap();
        paths.map(|path| (path.clone(), parse(&path))).collect()
    }

    pub fn lines(&self) -> Vec<Line> {
        let reader = csv::Reader::from_path(self.path("out/tables.csv")).unwrap();
        reader.into_deserialize().map(Result::unwrap).collect()
    }

    pub fn cell(&self, dataset: &str, method: &str) -> Line {
        let wanted = |line: &Line| line["dataset"] == dataset && line["method"] == method;
        self.lines().into_iter().find(wanted).unwrap()
    }

    /// Writes 20,000 rows in the form of the Letter file. The first two features tell the class.
    pub fn write_letter(&self, salt: usize) {
        let row = |index: usize| {
            let class = (index * 7 + index / 26) % 26;
            let noise = (2..16).map(|column| format!(",{}", (index * column / 3 + salt) % 16));
            let letter = char::from(b'A' + class as u8);
            format!(
                "{letter},{},{}{}\n",
                class % 16,
                class / 16,
                noise.collect::<String>()
            )
        };
        let text: String = (0..20_000).map(row).collect();
        self.write("data/letter/letter-recognition.data", &text);
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected `{part}` in:\n{text}");
}
