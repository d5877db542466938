//! Checked settings, the engine that runs them, and any parts of the user's own.

use std::sync::Arc;

use crate::architecture::Architecture;
use crate::composition::Composition;
use crate::engine::Engine;
use crate::error::{Error, Result, require};
use crate::loss::{Loss, LossFunction, Objective};
use crate::memory::{Budget, Memory};
use crate::method::Method;
use crate::plan::Plan;
use crate::settings::{BlockKind, Settings, Update};
use crate::shape::Shape;
use crate::weak_learner::WeakLearner;

/// Checked settings, and the engine that runs them.
#[derive(Clone, Debug)]
pub struct Booster {
    pub(crate) settings: Settings,
    pub(crate) engine: Arc<dyn Engine>,
    composition: Option<Arc<dyn Composition>>,
    loss: Option<Arc<dyn LossFunction>>,
    pub(crate) blocks: Blocks,
}

/// Where a round's new blocks come from.
#[derive(Clone, Debug)]
pub(crate) enum Blocks {
    BuiltIn,
    Modules(Arc<dyn Architecture>),
    Learnt(Arc<dyn WeakLearner>),
}

impl Booster {
    /// Checks the settings.
    pub fn new(settings: Settings, engine: Arc<dyn Engine>) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            settings,
            engine,
            composition: None,
            loss: None,
            blocks: Blocks::BuiltIn,
        })
    }

    /// Wires the rounds with `composition`, and sets the method to [`Method::Custom`]. Only
    /// [`Method::EndToEnd`] stays, which trains the composition's blocks together.
    #[must_use]
    pub fn with_composition(mut self, composition: impl Composition + 'static) -> Self {
        // A guarantee admits only the method's own wiring, and checks the composition against it.
        if self.settings.method != Method::EndToEnd && self.settings.guarantee.is_none() {
            self.settings.method = Method::Custom;
        }
        self.composition = Some(Arc::new(composition));
        self
    }

    /// Minimises `loss`, and sets the settings' own to [`Loss::Custom`].
    pub fn with_loss(mut self, loss: impl LossFunction + 'static) -> Result<Self> {
        self.settings.loss = Loss::Custom;
        self.settings.check()?;
        self.loss = Some(Arc::new(loss));
        Ok(self)
    }

    /// Makes each new block one of this `architecture`, which the engine must know.
    pub fn with_block(self, architecture: impl Architecture) -> Result<Self> {
        self.with_blocks(Blocks::Modules(Arc::new(architecture)))
    }

    /// Takes the blocks from `learner`. The update must be [`Update::Gradient`].
    pub fn with_weak_learner(self, learner: impl WeakLearner + 'static) -> Result<Self> {
        let gradient = self.settings.update == Update::Gradient;
        require(gradient, "update", "exact", "gradient for a weak learner")?;
        self.with_blocks(Blocks::Learnt(Arc::new(learner)))
    }

    fn with_blocks(self, blocks: Blocks) -> Result<Self> {
        let dense = self.settings.block == BlockKind::Dense;
        require(dense, "block", "conv", "dense for blocks of your own")?;
        let unbounded = self.settings.guarantee.is_none();
        require(
            unbounded,
            "guarantee",
            "given",
            "left out for blocks of your own",
        )?;
        Ok(Self { blocks, ..self })
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What a fit needs for so many training and validation `rows` of the shape `input`.
    pub fn memory(&self, rows: usize, input: Shape, outputs: usize) -> Result<Memory> {
        Ok(self.budget(&self.plan(input)?, rows, outputs).memory())
    }

    /// The same for rows that are [`Streamed`](crate::Streamed).
    pub fn streamed_memory(&self, rows: usize, input: Shape, outputs: usize) -> Result<Memory> {
        let plan = self.plan(input)?;
        Ok(self.budget(&plan, rows, outputs).streamed().memory())
    }

    pub(crate) fn budget<'p>(&self, plan: &'p Plan, rows: usize, outputs: usize) -> Budget<'p> {
        Budget {
            plan,
            rows,
            outputs,
            holds_input: true,
            caches: !self.settings.augments(),
            batch_size: self.settings.batch_size,
            value_bytes: match self.settings.block {
                BlockKind::Dense => size_of::<f32>(),
                BlockKind::Conv => self.engine.map_value_bytes(),
            },
        }
    }

    pub(crate) fn composition(&self) -> Result<&dyn Composition> {
        match (&self.composition, &self.settings.method) {
            (Some(own), _) => Ok(&**own),
            (None, Method::Custom) => Err(Error::PlugIn {
                what: "composition".to_owned(),
                method: "with_composition",
            }),
            (None, method) => Ok(method),
        }
    }

    pub(crate) fn plan(&self, input: Shape) -> Result<Plan> {
        let plan = Plan::new(self.composition()?, &self.settings, input)?;
        let is_foldable = matches!(self.blocks, Blocks::BuiltIn) || !plan.maps_input();
        let rule = "the built-in one for a whitened or reweighted input";
        require(is_foldable, "block", "your own", rule).map(|()| plan)
    }

    pub(crate) fn objective(&self) -> Result<Objective> {
        match &self.loss {
            Some(own) => Ok(Objective::Custom(own.clone())),
            None => self.settings.loss.objective(self.settings.label_smoothing),
        }
    }
}
