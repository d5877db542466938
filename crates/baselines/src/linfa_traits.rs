//! linfa's `Fit` and `Predict` for each baseline.

use genboost_boost::NO_CLASS;
use linfa::DatasetBase;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, Data, Ix1, Ix2};

use crate::{
    AdaBoost, AdaBoostParams, DeepBoost, DeepBoostParams, Ensemble, Error, Result, XgBoost,
    XgBoostParams,
};

macro_rules! implement_linfa_traits {
    ($params:ty => $model:ty) => {
        impl<X, Y> Fit<ArrayBase<X, Ix2>, ArrayBase<Y, Ix1>, Error> for $params
        where
            X: Data<Elem = f32>,
            Y: Data<Elem = usize>,
        {
            type Object = $model;

            /// Trains on the records and targets. The dataset's weights are not used.
            fn fit(
                &self,
                dataset: &DatasetBase<ArrayBase<X, Ix2>, ArrayBase<Y, Ix1>>,
            ) -> Result<$model> {
                self.train(dataset.records.view(), dataset.targets.view())
            }
        }

        impl<X: Data<Elem = f32>> PredictInplace<ArrayBase<X, Ix2>, Array1<usize>> for $model {
            /// Gives every row [`NO_CLASS`] where [`Ensemble::classify`] would return an error.
            fn predict_inplace(&self, x: &ArrayBase<X, Ix2>, y: &mut Array1<usize>) {
                *y = self
                    .classify(x.view())
                    .unwrap_or_else(|_| self.default_target(x));
            }

            fn default_target(&self, x: &ArrayBase<X, Ix2>) -> Array1<usize> {
                Array1::from_elem(x.nrows(), NO_CLASS)
            }
        }
    };
}

implement_linfa_traits!(AdaBoostParams => AdaBoost);
implement_linfa_traits!(DeepBoostParams => DeepBoost);
implement_linfa_traits!(XgBoostParams => XgBoost);
