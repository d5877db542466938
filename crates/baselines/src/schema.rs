//! The width and the labels of the training rows, and the checks that rest on them.

use genboost_boost::best_class;
use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::{Error, Result};

/// What a model remembers of its training rows.
///
/// Learners see classes numbered from 0 without gaps, whatever the caller's labels are.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    features: usize,
    /// The label of each class, in increasing order.
    labels: Vec<usize>,
}

impl Schema {
    /// Checks training data, and returns its schema and each row's class.
    pub(crate) fn learn(x: ArrayView2<f32>, y: ArrayView1<usize>) -> Result<(Self, Array1<usize>)> {
        check_labelled(x, y)?;
        let mut labels = y.to_vec();
        labels.sort_unstable();
        labels.dedup();
        labels.shrink_to_fit();
        if labels.len() < 2 {
            return Err(Error::OneClass);
        }
        let classes = y.mapv(|label| labels.partition_point(|&other| other < label));
        let schema = Self {
            features: x.ncols(),
            labels,
        };
        schema.check(x)?;
        Ok((schema, classes))
    }

    pub(crate) fn classes(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn label(&self, class: usize) -> usize {
        self.labels[class]
    }

    pub(crate) fn check(&self, x: ArrayView2<f32>) -> Result<()> {
        if x.ncols() != self.features {
            return Err(Error::FeatureCount {
                expected: self.features,
                got: x.ncols(),
            });
        }
        match x.indexed_iter().find(|(_, value)| !value.is_finite()) {
            Some(((row, column), _)) => Err(Error::NotFinite { row, column }),
            None => Ok(()),
        }
    }

    /// The label of the class with the highest score. A tie goes to the smallest label.
    pub(crate) fn winner<T: PartialOrd>(&self, scores: &[T]) -> usize {
        self.labels[best_class(scores)]
    }
}

/// Checks that there is data, with one label for each row.
pub(crate) fn check_labelled(x: ArrayView2<f32>, y: ArrayView1<usize>) -> Result<()> {
    if x.nrows() != y.len() {
        return Err(Error::LabelCount {
            rows: x.nrows(),
            labels: y.len(),
        });
    }
    if x.is_empty() {
        return Err(Error::Empty);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_tie_goes_to_the_smallest_label() {
        let x = array![[0.0], [1.0], [2.0]];
        let (schema, classes) = Schema::learn(x.view(), array![9, 4, 7].view()).unwrap();
        assert_eq!(classes, array![2, 0, 1]);
        assert_eq!(schema.winner(&[0.5, 2.0, 2.0]), 7);
    }
}
