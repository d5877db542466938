//! linfa's `Fit` for a [`Booster`], and its `Predict` for a [`Model`].

use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, Data, Ix2};

use crate::booster::Booster;
use crate::error::{Error, Result};
use crate::examples::Examples;
use crate::model::Model;
use crate::training::Training;

/// What linfa's `predict`, which cannot fail, gives every row of features that the model cannot
/// read. [`Model::classify`] returns the reason instead.
pub const NO_CLASS: usize = usize::MAX;

/// The classes are 0 up to the largest label. The data set's weights are used.
impl<D, T> Fit<ArrayBase<D, Ix2>, T, Error> for Booster
where
    D: Data<Elem = f32>,
    T: AsSingleTargets<Elem = usize>,
{
    type Object = Model;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Model> {
        let labels = dataset.targets.as_single_targets();
        let classes = labels
            .fold(1, |top, &label| label.max(top))
            .saturating_add(1);
        let mut examples = Examples::new(dataset.records.view(), labels, classes)?;
        if !dataset.weights.is_empty() {
            examples = examples.weighted(dataset.weights.view())?;
        }
        self.train(Training::new(examples))
    }
}

impl<D: Data<Elem = f32>> PredictInplace<ArrayBase<D, Ix2>, Array1<usize>> for Model {
    fn predict_inplace(&self, features: &ArrayBase<D, Ix2>, classes: &mut Array1<usize>) {
        let predicted = self.classify(features.view());
        *classes = predicted.unwrap_or_else(|_| self.default_target(features));
    }

    fn default_target(&self, features: &ArrayBase<D, Ix2>) -> Array1<usize> {
        Array1::from_elem(features.nrows(), NO_CLASS)
    }
}
