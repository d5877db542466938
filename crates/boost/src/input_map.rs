//! The linear map `A` through which a round's blocks read the input, as `g(A x)`.
//!
//! It whitens the input, or stretches the directions along which the model so far changes. For the
//! latter `A = √M`, where `M` is the mean outer product of the model's input gradients, each scaled
//! to unit length (Radhakrishnan, Beaglehole, Pandit and Belkin, 2024). Once a block is trained, `A`
//! is multiplied into its weights, so the model is a plain network.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::network::{Block, Source, Stage};

/// The rows from which a map is estimated.
pub(crate) const SAMPLE_ROWS: usize = 4096;
/// With more columns than this, a map only scales each: a sample says too little of their pairs.
const MOST_MIXED_COLUMNS: usize = 512;
/// As a share of the mean eigenvalue. Whitening leaves out the directions of less variance, and
/// reweighting gives every direction at least this much.
const FLOOR: f32 = 1e-3;
/// The share by which an eigenvalue of a root may be short.
const ROOT_TOLERANCE: f32 = 1e-3;
/// Near `√3`, a step would take the largest eigenvalues so close to 0 that rounding loses them.
const MOST_STRETCH: f32 = 1.65;

/// `x ↦ (x - centre) · factor`, for a row `x`.
pub(crate) struct InputMap {
    centre: Array1<f32>,
    factor: Factor,
}

enum Factor {
    Full(Array2<f32>),
    Diagonal(Array1<f32>),
}

impl InputMap {
    /// For a `sample` of the input. It whitens if asked, and then reweights by any `gradients` at
    /// those rows. The sum of the columns' variances stays as it is.
    pub(crate) fn fit(
        sample: ArrayView2<f32>,
        whitens: bool,
        gradients: Option<Array2<f32>>,
    ) -> Self {
        let centre = sample.sum_axis(Axis(0)) / sample.nrows() as f32;
        let centred = &sample - &centre;
        let mut factor = Factor::Diagonal(Array1::ones(sample.ncols()));
        let mut gradients = gradients;
        if whitens && let Some(covariance) = Factor::mean_square(centred.view()) {
            let (root, inverse_root) = covariance.roots();
            gradients = gradients.map(|gradients| root.after(gradients.view()));
            // `C / (C + floor)` is 0 along a direction in which the sample does not vary.
            let inverse = inverse_root.then(&inverse_root);
            factor = covariance.then(&inverse).then(&inverse_root);
        }
        if let Some(mut gradients) = gradients {
            for mut gradient in gradients.rows_mut() {
                gradient /= gradient.dot(&gradient).sqrt().max(f32::MIN_POSITIVE);
            }
            if let Some(outer_product) = Factor::mean_square(gradients.view()) {
                factor = factor.then(&outer_product.roots().0);
            }
        }
        let size = (centred.pow2().sum() / factor.after(centred.view()).pow2().sum()).sqrt();
        let size = Array1::from_elem(centre.len(), if size.is_normal() { size } else { 1.0 });
        Self {
            centre,
            factor: factor.then(&Factor::Diagonal(size)),
        }
    }

    pub(crate) fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        self.factor.after((rows - &self.centre).view())
    }

    /// Turns the blocks that were trained on the mapped input into ones that read it as it is.
    pub(crate) fn fold_into(&self, stages: &mut [Stage]) {
        for branch in stages.iter_mut().flat_map(|stage| &mut stage.branches) {
            if let (Source::Layer(0), Block::Dense(dense)) = (&branch.source, &mut branch.block) {
                dense.weight = match &self.factor {
                    Factor::Full(matrix) => dense.weight.dot(&matrix.t()),
                    Factor::Diagonal(scales) => &dense.weight * scales,
                };
                dense.weight = dense.weight.as_standard_layout().into_owned();
                dense.bias -= &dense.weight.dot(&self.centre);
            }
        }
    }
}

impl Factor {
    /// `rowsᵀ rows`, scaled to a mean eigenvalue of 1. `None` if they are all zero.
    fn mean_square(rows: ArrayView2<f32>) -> Option<Self> {
        let squares = rows.pow2().sum_axis(Axis(0));
        let mean = squares.mean().filter(|mean| mean.is_normal())?;
        Some(match rows.ncols() > MOST_MIXED_COLUMNS {
            true => Self::Diagonal(squares / mean),
            false => Self::Full(rows.t().dot(&rows) / mean),
        })
    }

    /// The square root of such a matrix plus the floor, and that root's inverse. Newton and
    /// Schulz's coupled iteration finds both with products alone.
    fn roots(&self) -> (Self, Self) {
        let matrix = match self {
            Self::Full(matrix) => matrix,
            Self::Diagonal(values) => {
                let root = (values + FLOOR).sqrt();
                return (Self::Diagonal(root.clone()), Self::Diagonal(root.recip()));
            }
        };
        let identity = Array2::<f32>::eye(matrix.nrows());
        let matrix = matrix + &identity * FLOOR;
        let norm = matrix.pow2().sum().sqrt();
        let (mut root, mut inverse) = (matrix / norm, identity.clone());
        // The eigenvalues of `inverse · root` lie between the square of this and 1. Knowing it lets
        // each step be stretched (Chen and Chow, 2014), which halves their number.
        let mut least = (FLOOR / norm).sqrt();
        while least < 1.0 - ROOT_TOLERANCE {
            let stretch = (3.0 / (1.0 + least + least * least))
                .sqrt()
                .min(MOST_STRETCH);
            let (constant, slope) = (1.5 * stretch, 0.5 * stretch.powi(3));
            let step = &identity * constant - inverse.dot(&root) * slope;
            (root, inverse) = (root.dot(&step), step.dot(&inverse));
            least *= constant - slope * least * least;
        }
        (
            Self::Full(root * norm.sqrt()),
            Self::Full(inverse / norm.sqrt()),
        )
    }

    /// `rows · self`.
    fn after(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        match self {
            Self::Full(matrix) => rows.dot(matrix),
            Self::Diagonal(scales) => &rows * scales,
        }
    }

    /// `self · next`.
    fn then(&self, next: &Self) -> Self {
        match (self, next) {
            (Self::Diagonal(first), Self::Diagonal(second)) => Self::Diagonal(first * second),
            (Self::Diagonal(first), Self::Full(second)) => {
                Self::Full(second * &first.view().insert_axis(Axis(1)))
            }
            (Self::Full(first), _) => Self::Full(next.after(first.view())),
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::{Rng, SeedableRng};

    use super::*;

    fn uniform(rows: usize, columns: usize) -> Array2<f32> {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-1.0..1.0))
    }

    #[test]
    fn the_roots_of_a_wide_matrix_of_low_rank_multiply_back() {
        let rows = uniform(300, 5).dot(&uniform(5, 200));
        let matrix = Factor::mean_square(rows.view()).unwrap();
        let (identity, (root, inverse)) = (Array2::<f32>::eye(200), matrix.roots());
        let whole = |factor: &Factor| factor.after(identity.view());
        let largest = |misses: Array2<f32>| misses.fold(0.0_f32, |most, miss| most.max(miss.abs()));
        assert!(largest(whole(&root.then(&root)) - whole(&matrix)) < 0.01);
        assert!(largest(whole(&root.then(&inverse)) - &identity) < 0.01);
    }

    #[test]
    fn whitening_gives_equal_variances_and_no_correlation() {
        let mixing = array![[1.0, 0.9, 0.0], [0.0, 0.5, 2.0], [0.3, 0.0, 1.0]];
        let sample = uniform(2000, 3).dot(&mixing) + 5.0;
        let white = InputMap::fit(sample.view(), true, None).apply(sample);
        let covariance = white.t().dot(&white);
        let misses = &covariance / covariance[[0, 0]] - Array2::<f32>::eye(3);
        assert!(misses.iter().all(|miss| miss.abs() < 0.05), "{misses}");
    }

    #[test]
    fn whitening_does_not_magnify_a_direction_that_the_sample_lacks() {
        let sample = uniform(2000, 1).dot(&array![[1.0, -1.0]]);
        let off = InputMap::fit(sample.view(), true, None).apply(array![[1.0, 1.0]]);
        assert!(off.iter().all(|value| value.abs() < 0.1), "{off}");
    }

    #[test]
    fn reweighting_keeps_the_directions_of_the_gradients_whatever_their_lengths() {
        for columns in [4, MOST_MIXED_COLUMNS + 1] {
            let (sample, mut gradients) = (uniform(500, columns), Array2::zeros((500, columns)));
            for (row, mut gradient) in gradients.outer_iter_mut().enumerate() {
                gradient[row % 2] = [1e-3, 1e3][row % 2];
            }
            let mapped = InputMap::fit(sample.view(), false, Some(gradients)).apply(sample);
            let variances = mapped.var_axis(Axis(0), 0.0);
            assert!((variances[0] / variances[1] - 1.0).abs() < 0.2);
            assert!(variances[2] < 1e-3 * variances[0]);
            assert!((variances.sum() / columns as f32 - 1.0 / 3.0).abs() < 0.02);
        }
    }
}
