//! `genboost export`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::decision::Given;
use super::destination::{self, Kind};
use super::input;
use super::output::{note, warn};
use crate::Model;

#[derive(Args)]
pub struct Arguments {
    /// A model from `genboost fit`
    model: PathBuf,
    /// Where to write the graph
    #[arg(long, value_name = "FILE.onnx")]
    out: PathBuf,
    #[command(flatten)]
    decision: Given,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        model: path, out, ..
    } = arguments;
    destination::check("--out", out, Kind::Onnx, &[path, &Model::rows_path(path)])?;
    let mut model = input::load(path)?;
    arguments.decision.apply(&mut model)?;
    let graph = model.to_onnx().with_context(|| input::name(path))?;
    destination::write_whole(out, &graph)?;
    if model.needs_stripping() {
        warn([
            "this model comes from format 1, so the graph may name rare categories; export a copy from `genboost strip` to share",
        ]);
    }
    note(format_args!("Wrote {}", out.display()));
    Ok(())
}
