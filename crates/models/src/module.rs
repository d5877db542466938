//! Blocks that users write in tch.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use genboost_boost::error::expect_count;
use genboost_boost::{Architecture, Error, Module, Weights};
use ndarray::{Array2, ArrayD, ArrayView2};
use tch::nn::{self, ModuleT, VarStore};
use tch::{Device, Tensor};

use crate::tensors::{Result, download_into, download_matrix, unsupported, upload};

type Build = dyn Fn(&nn::Path, i64, i64) -> Box<dyn ModuleT> + Send + Sync;

/// tch starts weights from one generator for the whole process, so modules are built in turn.
static GENERATOR: Mutex<()> = Mutex::new(());

/// A tch module as a block, for [`Booster::with_block`](genboost_boost::Booster::with_block).
///
/// ```
/// use genboost_models::TorchModule;
/// use genboost_models::tch::nn;
///
/// let tanh = TorchModule::new("tanh", |path, inputs, outputs| {
///     let linear = nn::linear(path, inputs, outputs, Default::default());
///     nn::func(move |rows| rows.apply(&linear).tanh())
/// });
/// ```
///
/// The fit's seed decides the starting weights, by seeding libtorch's own generator. Any random
/// draws in training come from there too, and repeat only while no other thread makes any.
pub struct TorchModule {
    name: String,
    build: Box<Build>,
}

impl TorchModule {
    /// `build` makes a module from rows of `inputs` values to rows of `outputs`, with every
    /// variable under `path`. A model file holds those variables, and the `name`.
    pub fn new<M: ModuleT + 'static>(
        name: &str,
        build: impl Fn(&nn::Path, i64, i64) -> M + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            build: Box::new(move |path, inputs, outputs| Box::new(build(path, inputs, outputs))),
        }
    }

    fn build(
        &self,
        [inputs, outputs]: [usize; 2],
        device: Device,
        seed: Option<u64>,
    ) -> Result<Built> {
        let store = VarStore::new(device);
        let _turn = GENERATOR.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(seed) = seed {
            tch::manual_seed(seed as i64);
        }
        let module = guarded(|| (self.build)(&store.root(), inputs as i64, outputs as i64))?;
        let mut variables = Vec::new();
        for (name, tensor) in store.variables() {
            let trained = tensor.requires_grad();
            let tensor = tensor.f_set_requires_grad(false)?;
            variables.push(Variable {
                name,
                tensor,
                trained,
            });
        }
        variables.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Built {
            module,
            variables,
            outputs,
        })
    }

    fn load(&self, weights: &Weights, widths: [usize; 2], device: Device) -> Result<Built> {
        let mut built = self.build(widths, device, None)?;
        expect_count(
            "variables in the block",
            weights.len(),
            built.variables.len(),
        )?;
        for Variable { name, tensor, .. } in &mut built.variables {
            let stored = weights
                .get(name)
                .filter(|stored| stored.shape() == shape_of(tensor));
            let misfit =
                || Error::Engine(format!("no stored weights fit the variable {name:?}").into());
            tensor.f_copy_(&upload(stored.ok_or_else(misfit)?.view(), device)?)?;
        }
        Ok(built)
    }
}

impl fmt::Debug for TorchModule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("TorchModule")
            .field(&self.name)
            .finish()
    }
}

impl Architecture for TorchModule {
    fn name(&self) -> &str {
        &self.name
    }

    fn initialize(
        &self,
        inputs: usize,
        outputs: usize,
        seed: u64,
    ) -> genboost_boost::Result<Weights> {
        Ok(self
            .build([inputs, outputs], Device::Cpu, Some(seed))?
            .weights()?)
    }

    fn forward(
        &self,
        weights: &Weights,
        inputs: ArrayView2<f32>,
        outputs: usize,
    ) -> genboost_boost::Result<Array2<f32>> {
        let built = self.load(weights, [inputs.ncols(), outputs], Device::Cpu)?;
        Ok(download_matrix(
            &built.forward(&upload(inputs, Device::Cpu)?, false)?,
        )?)
    }
}

/// A module on a device.
pub(crate) struct Built {
    module: Box<dyn ModuleT>,
    /// By name.
    variables: Vec<Variable>,
    outputs: usize,
}

struct Variable {
    name: String,
    tensor: Tensor,
    /// Running statistics and the like are stored, but not trained.
    trained: bool,
}

impl Built {
    /// `widths` are those of its input and its output.
    pub(crate) fn new(module: &Module, widths: [usize; 2], device: Device) -> Result<Self> {
        let architecture: &dyn Any = module.architecture()?;
        let own = architecture.downcast_ref::<TorchModule>();
        own.ok_or(unsupported("blocks that are not written in tch"))?
            .load(&module.weights, widths, device)
    }

    /// Whether [`Self::new`] knows the module's architecture.
    pub(crate) fn knows(module: &Module) -> bool {
        (module.architecture())
            .is_ok_and(|architecture| (architecture as &dyn Any).is::<TorchModule>())
    }

    pub(crate) fn forward(&self, input: &Tensor, training: bool) -> Result<Tensor> {
        let output = guarded(|| self.module.forward_t(input, training))?;
        let ((rows, _), (got_rows, columns)) = (input.size2()?, output.size2()?);
        expect_count("rows from the block", rows as usize, got_rows as usize)?;
        expect_count("columns from the block", self.outputs, columns as usize)?;
        Ok(output)
    }

    pub(crate) fn parameters(&self) -> Vec<&Tensor> {
        let trained = self.variables.iter().filter(|variable| variable.trained);
        trained.map(|variable| &variable.tensor).collect()
    }

    pub(crate) fn weights(&self) -> Result<Weights> {
        let download = |Variable { name, tensor, .. }: &Variable| {
            let mut values = ArrayD::zeros(shape_of(tensor));
            download_into(tensor, &mut values).map(|()| (name.clone(), values))
        };
        self.variables.iter().map(download).collect()
    }
}

fn shape_of(tensor: &Tensor) -> Vec<usize> {
    tensor
        .size()
        .into_iter()
        .map(|length| length as usize)
        .collect()
}

/// tch's plain operators panic where libtorch fails, as on a mismatch of shapes.
fn guarded<T>(users_code: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(users_code)).map_err(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .and_then(|text| text.lines().next());
        Error::Engine(format!("the block panicked: {}", cause.unwrap_or("no cause given")).into())
            .into()
    })
}
