//! The start of a fit: the split, the encoder, and what each family reads.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::time::Instant;

use genboost_boost::error::require;
use genboost_boost::{Settings, Task};
use ndarray::Axis;

use super::design::Design;
use super::estimator::{Estimator, Validation};
use super::facts::Facts;
use super::fitting::Fitting;
use super::id_probe::Probe;
use super::pool::Pool;
use super::resources::Resources;
use super::rows::Rows;
use super::screen::screen;
use super::suspects::suspects;
use crate::assess::{few_repeats, giveaways};
use crate::checkpoint::{Checkpoint, Origin};
use crate::dataset::Dataset;
use crate::encode::{CrossFit, Encoded, Encoder, UnknownCategories};
use crate::error::{Error, Result, sound};
use crate::loss::{self, Loss};
use crate::model::Model;
use crate::numbers::{Warp, pull_in_outliers};
use crate::pixels::Pixels;
use crate::recipe::{self, Family, Form, Recipe, Size};
use crate::split::{Fold, Splitter};
use crate::threads::{map_columns, with_threads};
use crate::training_rows::{Repeats, TrainingRows};
use crate::words::list;

impl Estimator {
    /// Takes every step of the fit.
    pub fn fit(self, dataset: Dataset) -> Result<Model> {
        let mut fitting = self.start(dataset)?;
        while fitting.step(&mut ())? {}
        fitting.finish()
    }

    /// Splits and encodes the rows, and leaves the steps to the caller.
    pub fn start(self, dataset: Dataset) -> Result<Fitting> {
        self.check()?;
        with_threads(self.threads, || self.start_in_pool(dataset))?
    }

    fn start_in_pool(mut self, dataset: Dataset) -> Result<Fitting> {
        let deadline = (self.time_limit).and_then(|limit| Instant::now().checked_add(limit));
        // Rows without a weight have no part in anything that is fitted.
        let weights = dataset.target.weights();
        let used = Vec::from_iter((0..weights.len()).filter(|&row| weights[row] > 0.0));
        let target = dataset.target.select(&used);
        let mut target = target.clone().weighted(target.weights().into())?;
        let mut numbers = dataset.numbers.select(Axis(0), &used);
        let strata = loss::strata(&target, numbers.view());
        let mut design = Design::new(&dataset, &used, &self.validation)?;
        let splitter = std::mem::take(&mut design.splitter);
        let (mut size, mut folds) =
            self.split(&dataset.features, target.task(), &strata, &splitter)?;
        // The paper's recipe never trains on its held-out rows, so nothing else is fitted to them.
        let fitted = match (self.options.recipe, folds.first()) {
            (Recipe::Paper, Some(fold)) => fold.train.clone(),
            _ => Vec::from_iter(0..size.rows),
        };

        let in_dataset = Vec::from_iter(fitted.iter().map(|&row| used[row]));
        let (mut checkpoint, mut warnings) = self.checkpoint(&dataset, &in_dataset)?;
        warnings.append(&mut design.warnings);
        let mut encoded = Encoded::new(&checkpoint.encoder, &dataset.features)?;
        let mut hashes = checkpoint.encoder.fingerprints(&dataset)?;
        let (were_kept, is_constant) = (
            Repeats::were_kept(&hashes),
            encoded.are_all_alike(&in_dataset)?,
        );
        if is_constant && size.image.is_none() {
            let answer = match size.task {
                Task::Classes(_) => "the class frequencies",
                Task::Numbers(_) => "the mean",
            };
            warnings.push(format!(
                "every feature is constant or left out, so the model can only predict {answer}"
            ));
        }
        warnings.extend(giveaways(&encoded, &dataset, &hashes));
        let repeats = match were_kept {
            true => Repeats::Kept,
            false => few_repeats(&encoded, hashes.len() + size.given_rows),
        };
        let suspects = match dataset.groups {
            Some(_) => Vec::new(),
            None => suspects(&dataset, &used, &strata),
        };
        let Dataset {
            names,
            features,
            left_out,
            ..
        } = dataset;
        drop((features, left_out));
        if used.len() < encoded.rows() {
            encoded = encoded.select(&used);
        }

        if let Validation::Rows(given) = std::mem::take(&mut self.validation) {
            let mut append = || -> Result<()> {
                target.append(&given.target)?;
                (numbers.append(Axis(0), given.numbers.view()))
                    .map_err(|error| genboost_boost::Error::Engine(error.into()))?;
                given.check_names(&names)?;
                encoded.append(&Encoded::new(&checkpoint.encoder, &given.features)?);
                // These rows chose the rounds, so they cannot certify the model either.
                hashes.extend(checkpoint.encoder.fingerprints(&given)?);
                let unknown = UnknownCategories::of(&checkpoint.encoder, &given.features)?;
                warnings
                    .extend(unknown.map(|unknown| format!("in the validation rows: {unknown}")));
                Ok(())
            };
            append().map_err(|error| Error::Validation(error.into()))?;
        }
        let (given_numbers, given_weights) = (numbers.clone(), target.weights().to_vec());
        if self.options.recipe == Recipe::Tuned && !numbers.is_empty() {
            let (mut weights, mut outliers) = (given_weights.clone(), 0);
            for column in numbers.columns_mut() {
                outliers += pull_in_outliers(&encoded, column, &mut weights, size.rows, &splitter)?;
            }
            target = target.weighted(weights[..].into())?;
            warnings.extend((outliers > 0).then(|| {
                format!(
                    "{outliers} of the target's values lie far from the others, with no column to account for it, so they count for little in the fit"
                )
            }));
        }
        let (loss, target) = Loss::fit(target, numbers.view(), &fitted)?;
        let probe = Probe {
            encoded: &encoded,
            target: &target,
            numbers: numbers.view(),
            loss: &loss,
        };
        let repeated_id = probe.find(suspects)?;
        let warp = Warp::fit(&target, &fitted);
        let warped = warp.map(|warp| warp.apply(&target)).transpose()?;

        size.features = checkpoint.encoder.width();
        size.is_spooled = encoded.pixels().is_some_and(Pixels::are_spooled);
        let sets_of_bins = if checkpoint.encoder.has_statistics() {
            folds.len() + 1
        } else {
            1
        };
        let mut resources = Resources::new(&self, &size, encoded.bytes(), sets_of_bins)?;
        resources.deadline = deadline;

        let mut families = recipe::network_families(&size, &self.options);
        let first_members = folds.len().max(1);
        let has_bags = checkpoint.encoder.bags().next().is_some();
        let refits = families.iter().any(|family| family.refits > 0);
        if folds.is_empty() || refits || (has_bags && self.options.recipe == Recipe::Tuned) {
            let train = Vec::from_iter(0..size.rows);
            folds.push(Fold {
                train,
                held_out: Vec::new(),
            });
        }
        let answers = loss::codes(&target, size.rows, checkpoint.encoder.statistics_in_use());
        let cross_fit = |(number, fold): (u64, &Fold)| {
            CrossFit::new(
                &encoded,
                &target,
                &answers,
                &fold.train,
                &splitter,
                self.options.seed ^ number,
            )
        };
        let mut rows = Rows {
            statistics: map_columns(size.rows, (0..).zip(&folds), cross_fit),
            scalers: std::mem::take(&mut checkpoint.scalers),
            bins: Vec::new(),
            screens: Vec::new(),
            encoded,
            target,
            warped: warp.zip(warped),
            folds,
            splitter: Splitter {
                groups: design.all_groups,
                times: splitter.times.filter(|_| size.given_rows == 0),
            },
            first_members,
        };
        match is_constant {
            true => families.clear(),
            false => self.prepare(&mut families, &mut rows, &size, &fitted)?,
        }
        checkpoint.check_members(&families)?;
        checkpoint.scalers = rows.scalers.clone();
        let facts = Facts {
            names,
            loss,
            numbers: given_numbers,
            weights: given_weights,
            fitted,
            given_rows: size.given_rows,
            training_rows: Arc::new(
                TrainingRows::new(hashes, Some(repeats)).with_groups(design.group_hashes),
            ),
            group_column: design.group_column,
            last_time: design.last_time,
            repeated_id,
            positive: self.positive,
            threshold: self.threshold,
            warnings,
        };
        let is_blend = recipe::is_blend(&size, &self.options);
        Ok(Fitting::new(
            Pool::new(rows, resources, checkpoint),
            families,
            is_blend,
            facts,
        ))
    }

    pub(super) fn check(&self) -> Result<()> {
        self.options.overriding(Settings::default()).check()?;
        require(self.threads >= 1, "threads", self.threads, "at least 1")?;
        if let Validation::Share(share) = self.validation {
            require(
                (0.0..1.0).contains(&share),
                "validation",
                share,
                "at least 0 and below 1",
            )?;
        }
        Ok(())
    }

    /// The state to start from, and any warnings of an encoder that had to be fitted on `rows`.
    fn checkpoint(
        &mut self,
        dataset: &Dataset,
        rows: &[usize],
    ) -> Result<(Checkpoint, Vec<String>)> {
        let (options, task) = (self.options.clone(), dataset.target.task());
        let fit = || match self.resume {
            Some(ref earlier) => (earlier.encoder.clone(), Vec::new()),
            None => {
                let (encoder, rare) = Encoder::fit(&dataset.features, rows, loss::dimensions(task));
                (Arc::new(encoder), rare)
            }
        };
        // A digest can only be taken in order, so the other threads fit meanwhile.
        let (digest, (encoder, rare)) = rayon::join(|| dataset.digest(), fit);
        let origin = Origin::Digests {
            rows: digest?,
            validation: match &self.validation {
                Validation::Auto if self.options.recipe == Recipe::Paper => {
                    recipe::PAPER_SHARE.to_string()
                }
                Validation::Auto => "auto".to_owned(),
                Validation::Share(share) => share.to_string(),
                Validation::Rows(given) => given.digest()?,
            },
        };
        if let Some(earlier) = self.resume.take() {
            earlier.check_continues(&origin, task, &options)?;
            return Ok((
                Checkpoint {
                    options,
                    origin,
                    ..earlier
                },
                Vec::new(),
            ));
        }
        let warning = (!rare.is_empty()).then(|| {
            format!(
                "left out, as each of their categories has too few rows to be stored: {}",
                list(&rare)
            )
        });
        let checkpoint = Checkpoint {
            options,
            task,
            origin,
            encoder,
            scalers: BTreeMap::new(),
            members: BTreeMap::new(),
        };
        Ok((checkpoint, Vec::from_iter(warning)))
    }

    /// Fits the scalers that the families want, and adds those of trees with their bins.
    fn prepare(
        &self,
        families: &mut Vec<Family>,
        rows: &mut Rows,
        size: &Size,
        fitted: &[usize],
    ) -> Result<()> {
        let has_forests = recipe::has_forests(size, &self.options);
        let forms = families.iter().filter_map(|family| family.form);
        for form in forms.chain(has_forests.then_some(Form::Unclipped)) {
            if let Entry::Vacant(place) = rows.scalers.entry(form) {
                place.insert(form.fit(&rows.encoded, fitted)?);
            }
        }
        if has_forests {
            let unclipped = &rows.scalers[&Form::Unclipped];
            sound(unclipped.inputs().len() == unclipped.features(), "scalers")?;
            let has_statistics = rows.encoded.encoder().has_statistics();
            let folds = rows.folds.iter().zip(&rows.statistics);
            for (fold, statistics) in folds.take(if has_statistics { usize::MAX } else { 1 }) {
                let (scaler, training) = (
                    &rows.scalers[&Form::Unclipped],
                    if has_statistics { &fold.train } else { fitted },
                );
                rows.bins.push((rows.encoded).bins(
                    scaler,
                    statistics,
                    training,
                    recipe::tree_bins(size),
                )?);
            }
            let of_fold = |(number, fold)| {
                let bins = &rows.bins[usize::min(number, rows.bins.len() - 1)];
                screen(&rows.encoded, bins, &rows.target, fold)
            };
            let screens = map_columns(size.rows, rows.folds.iter().enumerate(), of_fold);
            rows.screens = screens.into_iter().collect::<Result<_>>()?;
            let entries = rows.bins[0].entries_per_row();
            families.extend(recipe::forest_families(size, &self.options, entries));
        }
        Ok(())
    }
}
