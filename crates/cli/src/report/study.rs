//! The figures behind the page.

use genboost_learn::{
    Certified, Dataset, Effect, Evaluation, Figures, Importance, Ranking, RoundScore, Slice,
    Summary,
};
use serde::Serialize;

use crate::data::Data;
use crate::error::Result;
use crate::model::Model;

/// The leading columns whose effect is shown.
const EFFECTS: usize = 6;

/// A model's figures on some rows, what it leans on, and where it errs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// As from [`Model::figures`].
    #[serde(flatten)]
    pub figures: Figures,
    /// As from [`Model::importance`].
    pub importance: Importance,
    /// Those of the most important columns.
    pub effects: Vec<Effect>,
    /// The parts of the rows on which it does worst.
    pub slices: Vec<Slice>,
    /// A certificate to show with them.
    #[serde(skip)]
    pub certified: Option<Certified>,
    #[serde(skip)]
    pub(super) about: About,
}

/// What the page says of the model itself.
#[derive(Clone, Debug)]
pub(super) struct About {
    /// Images have none.
    pub(super) target: Option<String>,
    pub(super) classes: Vec<String>,
    pub(super) summary: Summary,
    pub(super) curve: Vec<RoundScore>,
    /// Without a class of interest, that of the class which is found least often.
    pub(super) other_ranking: Option<Ranking>,
}

impl Model {
    /// Studies the model on the rows that have a label.
    pub fn report(&self, data: &Data) -> Result<Report> {
        let (dataset, figures) = self.scored(data)?;
        Report::new(self, &dataset, figures)
    }
}

impl Report {
    pub(crate) fn new(model: &Model, dataset: &Dataset, figures: Figures) -> Result<Self> {
        let fitted = &model.fitted;
        let importance = match model.schema() {
            Some(_) => fitted.importance(dataset)?,
            None => Importance::default(),
        };
        let names = Vec::from_iter(importance.columns.iter().map(|column| &*column.name));
        let useful = importance
            .columns
            .iter()
            .filter(|column| column.loss_rise() > 0.0);
        let effects =
            useful.filter_map(|column| fitted.effect(dataset.features(), &column.name).transpose());
        let hardest = match &figures {
            Figures::Classes(figures) if fitted.positive().is_none() => hardest_class(figures),
            _ => None,
        };
        let ranking = |class: usize| -> Result<_> {
            let mut fitted = fitted.clone();
            fitted.set_positive(class)?;
            Ok(fitted.evaluate(dataset)?.ranking)
        };
        Ok(Self {
            effects: effects.take(EFFECTS).collect::<Result<_, _>>()?,
            slices: match names.is_empty() {
                true => Vec::new(),
                false => fitted.worst_slices(dataset, &names)?,
            },
            certified: None,
            about: About {
                target: model.schema().map(|schema| schema.target().to_owned()),
                classes: model.classes().to_vec(),
                summary: fitted.summary(),
                curve: fitted.curve().to_vec(),
                other_ranking: hardest.map(ranking).transpose()?.flatten(),
            },
            figures,
            importance,
        })
    }
}

fn hardest_class(figures: &Evaluation) -> Option<usize> {
    let recalls =
        (figures.classes.iter().enumerate()).filter_map(|(class, own)| Some((class, own.recall?)));
    recalls
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(class, _)| class)
}
