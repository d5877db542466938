//! `genboost strip`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::destination;
use super::input::{self, Dialect, Subject};
use super::lock::Lock;
use super::output::{note, warn};

#[derive(Args)]
pub struct Arguments {
    /// A model from `genboost fit`
    model: PathBuf,
    /// The table that it was trained on, in which its categories are counted
    file: Option<PathBuf>,
    /// Where to write the copy. The rows' hashes go to MODEL.rows beside it
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        model: path,
        file,
        out,
        dialect,
    } = arguments;
    let inputs = Vec::from_iter([path].into_iter().chain(file).map(PathBuf::as_path));
    destination::check_model(out, &inputs)?;
    let _lock = Lock::take(out, &inputs)?;
    let mut model = input::load(path)?;
    let doubtful = match file {
        Some(file) => {
            let subject = Subject {
                model: path.clone(),
                file: file.clone(),
            };
            let training = subject.read(&model, dialect)?;
            model
                .strip(Some(&training))
                .with_context(|| input::name(file))?
        }
        None => model.strip(None)?,
    };
    model.save(out)?;
    if !doubtful.is_empty() {
        warn([format!(
            "the copy still holds the categories of {doubtful:?}, some of which may be rare; \
             give the training file after the model, so that they can be counted"
        )]);
    }
    note(format_args!("Wrote {}", out.display()));
    destination::note_rows(out);
    Ok(())
}
