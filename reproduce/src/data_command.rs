//! `reproduce data`: lists, fetches and verifies the data sets.

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, ValueEnum};
use genboost_data::{Benchmark, Counts, DownloadEvent, Error, Fingerprint, Store};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{note, print};

/// Lists, fetches or verifies the data sets.
///
/// The exit code is 1 if a set is damaged, if verify finds one that is not the publisher's, or
/// if one that fetch or verify was asked for is missing.
#[derive(Args)]
pub struct Arguments {
    /// What to do
    #[arg(default_value = "list")]
    action: Action,
    /// The data sets, such as letter or cifar10 [default: all]
    #[arg(value_name = "NAME", value_delimiter = ',')]
    names: Vec<Benchmark>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Action {
    /// Show which sets are here, and how to get the others
    List,
    /// Download the sets that are not here
    Fetch,
    /// Hash and parse every file that is here
    Verify,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    Unconfirmed,
    Changed,
    /// Absent, with or without an address to download from.
    Missing {
        published: bool,
    },
    Damaged,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let store = match arguments.action {
        Action::Fetch => Store::from_env().with_observer(download_display()),
        Action::List | Action::Verify => Store::from_env().with_offline(true),
    };
    let benchmarks = match &arguments.names[..] {
        [] => Benchmark::ALL,
        names => names,
    };
    print(&line("Name", ["Train", "Test", "Classes"], "State"))?;
    let (mut advice, mut failed) = (Vec::new(), false);
    for &benchmark in benchmarks {
        let found = examine(&store, benchmark, arguments.action);
        let state = State::of(&found);
        let sizes = match found {
            Ok((_, counts)) => [counts.train_rows, counts.test_rows, counts.classes].map(Some),
            Err(error) => {
                advice.push(error.to_string());
                [None; 3]
            }
        };
        let sizes = sizes.map(|size| size.map_or("-".to_owned(), |size| size.to_string()));
        print(&line(benchmark.name(), sizes, state.describe()))?;
        failed |= arguments.fails_on(state);
    }
    // A stand-in repeats the advice for the set that it is made from.
    let mut given = HashSet::new();
    for text in advice.iter().filter(|&text| given.insert(text)) {
        print(&format!("\n{text}\n"))?;
    }
    if arguments.action == Action::List && !arguments.names.is_empty() {
        for credit in benchmarks.iter().filter_map(|benchmark| benchmark.credit()) {
            print(&format!("\n{credit}\n"))?;
        }
    }
    Ok(ExitCode::from(u8::from(failed)))
}

fn examine(
    store: &Store,
    benchmark: Benchmark,
    action: Action,
) -> Result<(Fingerprint, Counts), Error> {
    let fingerprint = match action {
        Action::Verify => store.verify(benchmark)?,
        Action::List | Action::Fetch => store.fingerprint(benchmark)?,
    };
    Ok((fingerprint, store.counts(benchmark)?))
}

fn line(name: &str, [train, test, classes]: [impl std::fmt::Display; 3], state: &str) -> String {
    format!("{name:<24} {train:>8} {test:>7} {classes:>8}  {state}\n")
}

/// Names each download on standard error, under a progress bar.
pub fn download_display() -> impl Fn(DownloadEvent<'_>) + Send + Sync {
    let bar = ProgressBar::no_length();
    if let Ok(style) = ProgressStyle::with_template("{bar:30} {bytes}/{total_bytes}, {eta} left") {
        bar.set_style(style);
    }
    move |event| match event {
        DownloadEvent::Started { url, .. } => {
            note(&format!("Downloading {url}"));
            bar.reset();
        }
        DownloadEvent::Progress { received, total } => {
            bar.set_length(total.unwrap_or(received));
            bar.set_position(received);
        }
        _ => bar.finish_and_clear(),
    }
}

impl Arguments {
    fn fails_on(&self, state: State) -> bool {
        let named = !self.names.is_empty();
        match (state, self.action) {
            (State::Damaged, _) | (State::Changed, Action::Verify) => true,
            (State::Missing { published }, Action::Fetch) => published || named,
            (State::Missing { .. }, Action::Verify) => named,
            _ => false,
        }
    }
}

impl State {
    fn of(found: &Result<(Fingerprint, Counts), Error>) -> Self {
        match found {
            Ok((fingerprint, _)) if fingerprint.verified => Self::Ready,
            Ok((fingerprint, _)) if fingerprint.matches_manifest => Self::Unconfirmed,
            Ok(_) => Self::Changed,
            Err(Error::Missing { files, .. }) if !files.iter().any(|file| file.damaged) => {
                let published = files.iter().any(|file| !file.urls.is_empty());
                Self::Missing { published }
            }
            Err(_) => Self::Damaged,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Unconfirmed => "ready; only its archive has a checksum to verify",
            Self::Changed => "differs from the publisher's files",
            Self::Missing { published: true } => "missing; `reproduce data fetch` downloads it",
            Self::Missing { published: false } => "missing",
            Self::Damaged => "damaged",
        }
    }
}
