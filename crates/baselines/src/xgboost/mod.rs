//! Gradient-boosted trees, trained by the XGBoost library itself.

mod binding;
mod locate;

use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::error::{check_count, check_learning_rate};
use crate::schema::Schema;
use crate::{Ensemble, Error, Result};
use binding::{Api, Booster, Matrix};

/// XGBoost counts rounds and depth in C `int`s.
const MAX_COUNT: usize = i32::MAX as usize;
const MAX_THREADS: usize = 4096;

/// How to train an [`XgBoost`] model. Parameters that are not here keep XGBoost's defaults.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct XgBoostParams {
    /// The number of rounds; 100 by default. With three classes or more, each grows a tree per class.
    pub trees: usize,
    /// The most levels in a tree; 6 by default.
    pub depth: usize,
    /// The factor on each tree's output; 0.3 by default.
    pub learning_rate: f64,
    /// The threads used to train and to predict; 1 by default.
    pub threads: usize,
    /// XGBoost's seed. It samples no rows or columns by default, so every seed gives the same trees.
    pub seed: u64,
}

impl Default for XgBoostParams {
    fn default() -> Self {
        Self {
            trees: 100,
            depth: 6,
            learning_rate: 0.3,
            threads: 1,
            seed: 0,
        }
    }
}

impl XgBoostParams {
    /// Trains on the rows of `x`, labelled by `y`, with the logistic loss for two classes and the
    /// softmax loss for more.
    pub fn train(&self, x: ArrayView2<f32>, y: ArrayView1<usize>) -> Result<XgBoost> {
        check_count("trees", self.trees, MAX_COUNT)?;
        check_count("depth", self.depth, MAX_COUNT)?;
        check_count("threads", self.threads, MAX_THREADS)?;
        check_learning_rate(self.learning_rate)?;
        let (schema, classes) = Schema::learn(x, y)?;

        let api = Api::get()?;
        let mut matrix = Matrix::new(api, x, self.threads)?;
        matrix.set_classes(classes.view())?;
        let mut booster = Booster::new(&matrix)?;
        booster.set(c"verbosity", 0)?;
        booster.set(c"tree_method", "hist")?;
        booster.set(c"max_depth", self.depth)?;
        booster.set(c"eta", self.learning_rate)?;
        booster.set(c"nthread", self.threads)?;
        booster.set(c"seed", self.seed.cast_signed())?;
        if schema.classes() == 2 {
            booster.set(c"objective", "binary:logistic")?;
        } else {
            booster.set(c"objective", "multi:softprob")?;
            booster.set(c"num_class", schema.classes())?;
        }
        for round in 0..self.trees as i32 {
            booster.update(round, &matrix)?;
        }
        Ok(XgBoost {
            api,
            booster,
            schema,
            params: self.clone(),
        })
    }
}

/// A trained XGBoost model.
///
/// The library is the file named by `GENBOOST_XGBOOST` if that is set. Otherwise it is the one that
/// `cargo xtask install` linked next to the program, or that `cargo xtask setup` put in the cache.
#[derive(Debug)]
pub struct XgBoost {
    api: &'static Api,
    booster: Booster,
    schema: Schema,
    params: XgBoostParams,
}

impl XgBoost {
    /// Loads the library and returns its version, such as `3.2.0`.
    ///
    /// Fails with [`Error::XgBoostNotFound`] where it is not installed.
    pub fn version() -> Result<String> {
        let [major, minor, patch] = Api::get()?.version();
        Ok(format!("{major}.{minor}.{patch}"))
    }

    /// Each row's raw scores after `round` rounds, row after row: one log-odds for two classes,
    /// else one score per class.
    fn margins(&self, matrix: &Matrix, round: usize) -> Result<Vec<f32>> {
        let margins = self.booster.margins(matrix, round)?;
        let expected = matrix.rows() * self.outputs();
        if margins.len() != expected {
            let got = margins.len();
            return Err(Error::XgBoost(format!(
                "it gave {got} scores, not {expected}"
            )));
        }
        Ok(margins)
    }

    fn outputs(&self) -> usize {
        match self.schema.classes() {
            2 => 1,
            classes => classes,
        }
    }

    fn labels(&self, matrix: &Matrix, round: usize) -> Result<Array1<usize>> {
        if matrix.rows() == 0 {
            return Ok(Array1::zeros(0));
        }
        let margins = self.margins(matrix, round)?;
        let label = |row: &[f32]| match *row {
            [log_odds] => self.schema.winner(&[0.0, log_odds]),
            _ => self.schema.winner(row),
        };
        Ok(margins.chunks(self.outputs()).map(label).collect())
    }

    fn matrix(&self, x: ArrayView2<f32>) -> Result<Matrix> {
        self.schema.check(x)?;
        Matrix::new(self.api, x, self.params.threads)
    }
}

impl Ensemble for XgBoost {
    fn rounds(&self) -> usize {
        self.params.trees
    }

    fn classify_at(&self, x: ArrayView2<f32>, round: usize) -> Result<Array1<usize>> {
        check_count("round", round, self.rounds())?;
        self.labels(&self.matrix(x)?, round)
    }

    fn classify_by_round(
        &self,
        x: ArrayView2<f32>,
        visit: &mut dyn FnMut(Array1<usize>),
    ) -> Result<()> {
        // XGBoost keeps a matrix's last scores, and applies only the rounds added since.
        let matrix = self.matrix(x)?;
        for round in 1..=self.rounds() {
            visit(self.labels(&matrix, round)?);
        }
        Ok(())
    }
}
