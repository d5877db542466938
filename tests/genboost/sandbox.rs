//! A temporary folder to run the binary in, and small tables to give it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use tempfile::TempDir;

/// Fits `train.csv` with the default recipe, kept small.
pub const FIT: &str = "fit train.csv --target kind --out model --rounds 2 --width 16 --epochs 16";
/// The same with the paper's recipe, which is one network.
pub const FIT_PAPER: &str = "fit train.csv --target kind --out model --recipe paper --width 16";

pub struct Sandbox(TempDir);

pub struct Ran {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::with_prefix_in("my files ", env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// A folder that holds `table` as `train.csv`.
    pub fn with(table: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("train.csv", table);
        sandbox
    }

    /// A folder with `train.csv`, `test.csv`, and a `model` of the first.
    pub fn fitted() -> Self {
        let sandbox = Self::with(&plants(300, 1));
        sandbox.write("test.csv", plants(200, 2));
        sandbox.ok(FIT);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Whether the file's bytes hold `text`.
    pub fn holds(&self, name: &str, text: &str) -> bool {
        (self.read(name).windows(text.len())).any(|bytes| bytes == text.as_bytes())
    }

    /// The binary, with an empty environment.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_genboost"));
        command.args(arguments.split_whitespace());
        command.current_dir(self.0.path()).env_clear();
        command
    }

    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        assert_eq!(output.status.code(), Some(code), "{arguments}: {stderr}");
        Ran { stdout, stderr }
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Ran {
        self.exits(0, arguments)
    }

    /// The command must fail, print no result, and have each of `words` in its error.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) -> Ran {
        let ran = self.exits(1, arguments);
        assert_eq!(ran.stdout, "");
        let (_, error) = ran.stderr.split_once("error: ").unwrap();
        assert_has(error, words);
        ran
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json")).stdout).unwrap()
    }

    /// The cells that `predict --proba` prints for `table`, the header first.
    #[track_caller]
    pub fn predict(&self, table: &str) -> Vec<Vec<String>> {
        self.write("new.csv", table);
        cells(&self.ok("predict model new.csv --proba").stdout)
    }

    #[track_caller]
    pub fn accuracy(&self, file: &str) -> f64 {
        let figures = self.json(&format!("evaluate model {file}"));
        figures["accuracy"].as_f64().unwrap()
    }
}

impl Ran {
    /// The warnings that have all of `words`.
    pub fn warnings(&self, words: &[&str]) -> usize {
        let warnings = self
            .stderr
            .lines()
            .filter(|line| line.starts_with("warning: "));
        warnings
            .filter(|line| words.iter().all(|word| line.contains(word)))
            .count()
    }

    #[track_caller]
    pub fn warns_once(&self, words: &[&str]) {
        assert_eq!(self.warnings(words), 1, "{words:?} in {}", self.stderr);
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in {text}");
    }
}

/// Columns `height,girth,soil,noise,kind`. The first three decide the kind: `oak`, `elm` or `fir`.
pub fn plants(rows: usize, seed: u64) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let row = |_| {
        let [height, girth, noise] = [(); 3].map(|()| rng.gen_range(0.0..10.0));
        let soil = ["clay", "loam", "sand"][rng.gen_range(0..3)];
        let kind = match soil {
            "sand" => "fir",
            _ if height > girth => "elm",
            _ => "oak",
        };
        format!("{height:.4},{girth:.4},{soil},{noise:.4},{kind}\n")
    };
    "height,girth,soil,noise,kind\n".to_owned() + &String::from_iter((0..rows).map(row))
}

pub fn cells(table: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).from_reader(table.as_bytes());
    let rows = reader.into_deserialize().map(Result::unwrap);
    rows.collect()
}

/// `table` after `change` has seen each row and its number, which is 0 for the header.
pub fn edit(table: &str, mut change: impl FnMut(usize, &mut Vec<String>)) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (number, mut row) in cells(table).into_iter().enumerate() {
        change(number, &mut row);
        if !row.is_empty() {
            writer.write_record(row).unwrap();
        }
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// Two rows of `predict --proba` agree, but for the rounding of sums taken in another order.
#[track_caller]
pub fn assert_same_prediction(got: &[String], expected: &[String]) {
    assert_eq!((&got[0], got.len()), (&expected[0], expected.len()));
    for (got, expected) in probabilities(got).zip(probabilities(expected)) {
        assert!((got - expected).abs() < 1e-4, "{got} against {expected}");
    }
}

pub fn probabilities(row: &[String]) -> impl Iterator<Item = f64> {
    row[1..].iter().map(|cell| cell.parse().unwrap())
}
