//! `genboost fit`

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;

use super::decision::{Promise, chance};
use super::destination::{self, Kind};
use super::job::{self, Job};
use super::lock::Lock;
use super::output::{self, note, warn};
use super::progress::Progress;
use super::{calibrate, figures, hand_over, input, inspect};
use crate::{Checkpoint, Data, Method, Model, Note, Tested};

#[derive(Args)]
pub struct Arguments {
    /// Where to write the model. MODEL.rows, beside it, is as private as the data
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Go on from the last checkpoint of a fit to the same --out, or add --rounds to its model
    #[arg(long)]
    resume: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Set this share of the rows aside, and evaluate, certify and calibrate the model on them
    #[arg(long, value_name = "SHARE", value_parser = chance)]
    test: Option<f64>,
    /// Also write one self-contained page about those rows
    #[arg(long, value_name = "FILE.html", requires = "test")]
    report: Option<PathBuf>,
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    promise: Promise,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (start, Arguments { job, out, .. }) = (job::program_start(), arguments);
    let (checkpoint_path, inputs) = (out.with_added_extension("checkpoint"), job.inputs());
    let method = arguments.method_on_images(&checkpoint_path);
    hand_over::if_torch_is_wanted(&job.machine.compute(), method)?;
    arguments.check(&checkpoint_path, &inputs)?;
    let _lock = Lock::take(out, &inputs)?;
    let checkpoint = arguments.earlier_fit(&checkpoint_path)?;
    let options = checkpoint.as_ref().map(|earlier| earlier.options().clone());

    let data = job.read()?;
    let images = matches!(data, Data::Images(_)).then(|| data.rows());
    let (mut progress, mut warnings) = (Progress::new(), Vec::new());
    let mut fit = (job.fit(data, options.unwrap_or_default(), start)?)
        .checkpoint_to(&checkpoint_path)
        .monitor(&mut progress)
        .on_note(|message| {
            output::tell(message);
            if let Note::Warning(text) = message {
                warnings.push(text.to_owned());
            }
        });
    if let Some(checkpoint) = checkpoint {
        fit = fit.resume(checkpoint);
    }
    let outcome = match arguments.test {
        Some(share) => (fit.run_tested(share, &arguments.promise.terms(false)))
            .map(|tested| (tested.model.clone(), Some(tested))),
        None => fit.run().map(|model| (model, None)),
    };
    let (model, tested) = outcome.map_err(|error| job::explain(error, &job.file))?;
    drop(progress);

    model.save(out)?;
    // The model holds all that a later --resume needs.
    let _ = fs::remove_file(&checkpoint_path);
    let summary = model.fitted().summary();
    if summary.cut_short && model.is_resumable() {
        let is_sample = tested.is_none() && images.is_some_and(|all| summary.rows < all);
        let remedy = if is_sample {
            ""
        } else {
            "; --resume goes on with it"
        };
        warn([format!("the time limit ended the fit early{remedy}")]);
    }
    conclude(
        arguments,
        &model,
        tested.as_ref(),
        warnings,
        start.elapsed(),
    )
}

fn conclude(
    arguments: &Arguments,
    model: &Model,
    tested: Option<&Tested>,
    mut said: Vec<String>,
    took: Duration,
) -> Result<()> {
    let (out, seconds) = (&arguments.out, took.as_secs_f64());
    note(format_args!("Wrote {} after {seconds:.1} s", out.display()));
    destination::note_rows(out);
    let (mut all, mut text) = (inspect::figures(model)?, inspect::training(model));
    if let Some(tested) = tested {
        // The certificate's own warnings are among these, or in its statement.
        let new = (tested.figures.warnings().iter()).filter(|warning| !said.contains(warning));
        let new = Vec::from_iter(new.map(|warning| format!("in the test rows: {warning}")));
        warn(&new);
        said.extend(new);
        all["test"] = output::value(&tested.figures)?;
        all["certificate"] = output::value(&tested.certified)?;
        all["calibration"] = output::value(&tested.calibrated)?;
        text += &format!(
            "\n{}\nOn the test rows:\n{}\n{}",
            calibrate::text(model, &tested.calibrated),
            figures::headline(model, &tested.figures),
            tested.certified.statement().join("\n"),
        );
        if let Some(path) = &arguments.report {
            figures::write_report(
                &tested.report()?,
                path,
                out,
                "the rows set aside from",
                &arguments.job.file,
            )?;
        }
    }
    all["seconds"] = json!(seconds);
    all["warnings"] = json!(said);
    output::result(arguments.json, &all, || text)
}

impl Arguments {
    /// Finds a bad flag or path before the work.
    fn check(&self, checkpoint: &Path, inputs: &[&Path]) -> Result<()> {
        ensure!(
            self.test.is_some() || !self.promise.is_given(),
            "--delta and --tolerance are for the certificate that --test gives"
        );
        destination::check_model(&self.out, inputs)?;
        destination::check("the checkpoint", checkpoint, Kind::Companion, inputs)?;
        if let Some(path) = &self.report {
            destination::check("--report", path, Kind::Report, inputs)?;
            let lock = self.out.with_added_extension("lock");
            let own = [&*self.out, &Model::rows_path(&self.out), checkpoint, &lock];
            ensure!(
                !own.into_iter()
                    .any(|own| destination::is_same_place(own, path)),
                "--report {} is one of the model's files",
                path.display()
            );
        }
        destination::check_stdout(inputs)
    }

    /// The method, if the fit is of images. [`Self::earlier_fit`] reports what cannot be read here.
    fn method_on_images(&self, checkpoint: &Path) -> Option<Method> {
        Data::is_image_folder(&self.job.file).then_some(())?;
        if self.job.method().is_some() || !self.resume {
            return self.job.method();
        }
        let earlier = match checkpoint.exists() {
            true => Checkpoint::load(checkpoint),
            false => Model::load(self.out.is_file().then_some(&self.out)?)
                .ok()?
                .checkpoint(),
        };
        earlier.ok()?.options().method
    }

    /// What `--resume` goes on from.
    fn earlier_fit(&self, path: &Path) -> Result<Option<Checkpoint>> {
        let (checkpoint, out) = (path.display(), self.out.display());
        if !self.resume {
            if path.exists() {
                warn([format!(
                    "starting afresh; --resume would go on from {checkpoint}"
                )]);
            }
            return Ok(None);
        }
        let remedy = "cannot resume (without --resume, the fit starts afresh)";
        if path.exists() {
            note(format_args!("Resuming from {checkpoint}"));
            Checkpoint::load(path).map(Some).context(remedy)
        } else if self.out.exists() {
            note(format_args!("Resuming from {out}"));
            let model = input::load(&self.out).context(remedy)?;
            let summary = model.fitted().summary();
            if summary.calibration.is_some() && self.test.is_none() {
                warn(["the new model will need `genboost calibrate` again"]);
            }
            if summary.threshold.is_some() && self.job.decision.rule().is_none() {
                warn(["the new model will have no threshold, unless its flag is given again"]);
            }
            Ok(Some(model.checkpoint()?))
        } else {
            note(format_args!(
                "There is no {checkpoint} to resume, so the fit starts afresh"
            ));
            Ok(None)
        }
    }
}
