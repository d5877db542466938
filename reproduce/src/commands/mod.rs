//! What each command does, from its flags to its exit code.

pub mod bounds;
mod dry_run;
pub mod report;
pub mod train;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::cli::Options;
use crate::output::note;
use crate::study::Study;
use crate::study::protocol::Cell;

const DEFAULT_OUT: &str = "reproduce-out";

fn folder_for(out: Option<&Path>, scale: &str) -> PathBuf {
    out.map_or_else(|| Path::new(DEFAULT_OUT).join(scale), Path::to_owned)
}

fn limit_seeds(cells: &mut [Cell], options: &Options) {
    for cell in cells {
        cell.seeds
            .truncate(options.seeds.map_or(usize::MAX, NonZero::get));
    }
}

fn note_damage(study: &Study) {
    for path in &study.store.damaged {
        let path = path.display();
        note(&format!(
            "note: {path} is damaged, so its run counts as not done"
        ));
    }
}

/// Prints the problems, and exits with 1 if there are any.
fn conclude(problems: &[String]) -> ExitCode {
    for problem in problems {
        note(&format!("error: {problem}"));
    }
    ExitCode::from(u8::from(!problems.is_empty()))
}
