//! Blocks of the user's own that an engine trains, such as a tch module.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{Array2, ArrayD, ArrayView2};

use crate::error::{Error, Result};

/// A block's arrays, by name.
pub type Weights = BTreeMap<String, ArrayD<f32>>;

/// The code of a block, apart from its weights. Only an engine that knows the type can train it:
/// `genboost_models::TorchModule` is the one for libtorch.
pub trait Architecture: Any + Debug + Send + Sync {
    /// What a model file calls it.
    fn name(&self) -> &str;

    /// The starting weights of a block with so many inputs and outputs.
    fn initialize(&self, inputs: usize, outputs: usize, seed: u64) -> Result<Weights>;

    /// `outputs` values for each row of `inputs`.
    fn forward(
        &self,
        weights: &Weights,
        inputs: ArrayView2<f32>,
        outputs: usize,
    ) -> Result<Array2<f32>>;
}

/// A block of an [`Architecture`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Module {
    /// The architecture's name.
    pub name: String,
    /// Its weights.
    pub weights: Weights,
    /// A file holds no code, so a loaded block lacks this until it is given again.
    pub(crate) architecture: Option<Arc<dyn Architecture>>,
}

impl Module {
    /// Its code.
    pub fn architecture(&self) -> Result<&dyn Architecture> {
        self.architecture.as_deref().ok_or_else(|| Error::PlugIn {
            what: format!("block {:?}", self.name),
            method: "with_block",
        })
    }
}
