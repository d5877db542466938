use std::fmt::Debug;

use genboost_learn::{
    Archive, Categories, Columns, Dataset, Estimator, Features, Model, Monitor, Options, Recipe,
    Result, Target, Validation, Values,
};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const RECIPES: [Recipe; 2] = [Recipe::Tuned, Recipe::Paper];

pub struct Table {
    pub values: Array2<f32>,
    pub labels: Array1<usize>,
    pub classes: usize,
}

impl Table {
    /// Four columns, uniform from -2 to 2. `label` also gets a number that is uniform from 0 to 1.
    pub fn drawn(rows: usize, seed: u64, label: impl Fn(ArrayView1<f32>, f32) -> usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let values = Array2::from_shape_simple_fn((rows, 4), || rng.gen_range(-2.0..2.0));
        let labels = Array1::from_iter(values.outer_iter().map(|row| label(row, rng.r#gen())));
        let classes = labels.iter().max().unwrap() + 1;
        Self {
            values,
            labels,
            classes,
        }
    }

    /// Three classes with curved borders, and a tenth of the labels lost to class 0.
    pub fn rings(rows: usize, seed: u64) -> Self {
        Self::drawn(rows, seed, |x, noise| {
            (x[0].hypot(x[1]) as usize).min(2) * usize::from(noise > 0.1)
        })
    }

    pub fn features(&self) -> Features {
        features(self.values.view())
    }

    pub fn target(&self) -> Target {
        Target::classes(self.labels.view(), self.classes).unwrap()
    }

    pub fn dataset(&self) -> Dataset {
        Dataset::new(self.features(), self.target()).unwrap()
    }

    pub fn weighted(&self, weights: Array1<f32>) -> Dataset {
        let target = self.target().weighted(weights.view()).unwrap();
        Dataset::new(self.features(), target).unwrap()
    }

    pub fn fit(&self, estimator: Estimator) -> Model {
        estimator.fit(self.dataset()).unwrap()
    }

    pub fn accuracy(&self, model: &Model) -> f64 {
        model.evaluate(&self.dataset()).unwrap().accuracy
    }
}

pub fn features(values: ArrayView2<f32>) -> Features {
    Columns::from_array(values).into()
}

pub fn numbers(values: impl IntoIterator<Item = f64>) -> Values {
    Values::Numbers(values.into_iter().collect())
}

pub fn categories(levels: impl IntoIterator<Item = impl ToString>) -> Values {
    let levels = Vec::from_iter(levels.into_iter().map(|level| level.to_string()));
    Values::Categories(Categories::new(levels.iter().map(String::as_str)))
}

pub fn table<'a>(rows: usize, columns: impl IntoIterator<Item = (&'a str, Values)>) -> Features {
    let add = |table: Columns, (name, values)| table.with(name, values).unwrap();
    columns.into_iter().fold(Columns::new(rows), add).into()
}

/// With two classes.
pub fn labelled(features: Features, label: impl FnMut(usize) -> bool) -> Dataset {
    let labels = Array1::from_iter((0..features.rows()).map(label).map(usize::from));
    Dataset::new(features, Target::classes(labels.view(), 2).unwrap()).unwrap()
}

/// By a column named `id`.
pub fn grouped(dataset: Dataset, ids: Vec<usize>) -> Dataset {
    dataset
        .grouped("id", categories(ids).categories().unwrap())
        .unwrap()
}

/// The recipe's own choices, on one thread.
pub fn tuned() -> Estimator {
    Estimator {
        threads: 1,
        ..Estimator::default()
    }
}

/// Small networks, and then `change`.
pub fn quick(change: impl FnOnce(&mut Options)) -> Estimator {
    let mut estimator = tuned();
    (estimator.options.width, estimator.options.epochs) = (Some(16), Some(4));
    change(&mut estimator.options);
    estimator
}

pub fn holding_out(share: f64, estimator: Estimator) -> Estimator {
    Estimator {
        validation: Validation::Share(share),
        ..estimator
    }
}

pub fn validating_on(given: Dataset, estimator: Estimator) -> Estimator {
    Estimator {
        validation: Validation::Rows(given.into()),
        ..estimator
    }
}

pub fn monitored(estimator: Estimator, rows: Dataset, monitor: &mut dyn Monitor) -> Result<Model> {
    let mut fitting = estimator.start(rows)?;
    while fitting.step(monitor)? {}
    fitting.finish()
}

pub fn archive(model: &Model) -> Archive {
    let mut archive = Archive::default();
    model.store(&mut archive).unwrap();
    archive
}

/// As it would come back from a file, without its file of rows.
pub fn reloaded(model: &Model) -> Model {
    Model::restore(&archive(model), "nowhere").unwrap()
}

#[track_caller]
pub fn assert_close(found: ArrayView2<f32>, expected: ArrayView2<f32>, tolerance: f32) {
    assert_eq!(found.dim(), expected.dim());
    let gaps = (&found - &expected).abs();
    assert!(
        gaps.iter().all(|&gap| gap <= tolerance),
        "{found}\nis not\n{expected}"
    );
}

#[track_caller]
pub fn assert_refused(outcome: Result<impl Debug>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}
