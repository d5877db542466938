//! From a table's cells to its encoder's features, as `encode::features` reads them.

use std::collections::HashMap;

use ndarray::s;

use super::cells::OnnxCells;
use super::graph::{Graph, Value};
use super::{categories, scaling, times};
use crate::encode::{
    BAG_SCALE, Encoder, Encoding, Kind, Levels, PERIODS, SparseColumns, Statistics,
};
use crate::error::{Error, Result};

const NUMBER: &str = "a number, or a duration or time of day in seconds; NaN if missing";
const TIME: &str = "seconds since 1970-01-01 00:00 on the wall clock; NaN if missing";
const CATEGORY: &str = "a category; empty if missing";

/// The features as matrices of doubles, each with the feature that each of its columns is.
#[derive(Clone, Default)]
pub(super) struct Blocks {
    pub matrices: Vec<Value>,
    pub features: Vec<usize>,
}

/// All the features that are the same in every fold.
pub(super) struct Features<'m> {
    encoder: &'m Encoder,
    missing: &'m HashMap<String, Vec<f64>>,
    shared: Blocks,
    /// For each column with statistics by level: its place, their first feature, and the rows' levels.
    by_level: Vec<(usize, usize, Value)>,
}

/// A column of numbers that waits to be encoded together with the others.
struct Measured {
    name: String,
    cells: Value,
    first: usize,
    fill: f64,
    flag: bool,
    cycles: usize,
}

impl Blocks {
    fn push(&mut self, matrix: Value, features: impl IntoIterator<Item = usize>) {
        self.matrices.push(matrix);
        self.features.extend(features);
    }
}

impl<'m> Features<'m> {
    /// Declares an input for each column. The regressions are those of the `statistics`.
    pub fn new(
        graph: &mut Graph,
        encoder: &'m Encoder,
        statistics: &Statistics,
        cells: &'m OnnxCells,
    ) -> Result<Self> {
        let texts = encoder
            .sources()
            .into_iter()
            .filter(|source| source.kind == Kind::Text);
        let texts = Vec::from_iter(texts.map(|source| source.name));
        if !texts.is_empty() {
            return Err(Error::TextInOnnx(texts));
        }
        let mut features = Self {
            encoder,
            missing: &cells.missing,
            shared: Blocks::default(),
            by_level: Vec::new(),
        };
        let (mut measured, mut first) = (Vec::new(), 0);
        for (place, column) in encoder.columns.iter().enumerate() {
            let name = &column.name;
            match &column.encoding {
                &Encoding::Number { fill, flag, cycles } => {
                    let cells = match cycles {
                        _ if encoder.is_code(place) => categories::numbers(graph, name),
                        0 => graph.input::<f64>(name, &[], NUMBER),
                        _ => {
                            let seconds = graph.input::<f64>(name, &[], TIME);
                            times::days(graph, &seconds)
                        }
                    };
                    measured.push(Measured {
                        name: name.clone(),
                        cells,
                        first,
                        fill,
                        flag,
                        cycles,
                    });
                }
                Encoding::Levels(stored) => {
                    let strings = graph.input::<&str>(name, &[], CATEGORY);
                    let spellings = cells.spellings.get(name).map_or(&[][..], Vec::as_slice);
                    let levels = categories::levels(graph, &strings, stored, spellings);
                    features.add_levels(graph, stored, levels, place, first);
                }
                Encoding::Sparse(sparse) => {
                    features.add_sparse(graph, sparse, statistics, place, first)
                }
                Encoding::Text(_) => {}
            }
            first += encoder.width_of(column);
        }
        if !measured.is_empty() {
            features.add_numbers(graph, &measured);
        }
        Ok(features)
    }

    /// Every feature, for a member with these `statistics`.
    pub fn of_fold(&self, graph: &mut Graph, statistics: &Statistics) -> Blocks {
        let (mut blocks, width) = (self.shared.clone(), self.encoder.statistics);
        for (column, first, levels) in &self.by_level {
            let hundredths = &statistics.levels[*column];
            // The last row is that of an unknown level.
            let rows = hundredths.iter().copied().chain(vec![0; width]);
            let table = graph.constant(&[hundredths.len() / width.max(1) + 1, width], rows);
            let found = graph.apply("Gather", &[&table, levels]);
            let found = graph.cast::<f64>(&found);
            blocks.push(graph.by("Div", &found, 100.0), *first..first + width);
        }
        blocks
    }

    /// These named vectors of `cells` as the columns of a matrix, and where they are missing.
    fn matrix<'c>(
        &self,
        graph: &mut Graph,
        cells: impl Iterator<Item = (&'c String, &'c Value)> + Clone,
    ) -> [Value; 2] {
        let columns = Vec::from_iter(cells.clone().map(|(_, cells)| graph.column(cells)));
        let matrix = graph.join(&columns);
        // NaN is less than nothing.
        let sizes = graph.apply("Abs", &[&matrix]);
        let is_finite = graph.by("Less", &sizes, f64::INFINITY);
        let mut is_missing = graph.apply("Not", &[&is_finite]);
        let markers = Vec::from_iter(
            cells.map(|(name, _)| self.missing.get(name).map_or(&[][..], Vec::as_slice)),
        );
        for place in 0..markers.iter().map(|own| own.len()).max().unwrap_or(0) {
            let each = markers
                .iter()
                .map(|own| own.get(place).copied().unwrap_or(f64::INFINITY));
            let is_marker = graph.by_each("Equal", &matrix, each);
            is_missing = graph.apply("Or", &[&is_missing, &is_marker]);
        }
        [matrix, is_missing]
    }

    fn add_numbers(&mut self, graph: &mut Graph, columns: &[Measured]) {
        let [matrix, is_missing] = self.matrix(
            graph,
            columns.iter().map(|column| (&column.name, &column.cells)),
        );
        let fills = graph.vector(columns.iter().map(|column| column.fill));
        let filled = graph.apply("Where", &[&is_missing, &fills, &matrix]);
        (self.shared).push(filled.clone(), columns.iter().map(|column| column.first));

        let flagged = Vec::from_iter((0..columns.len()).filter(|&place| columns[place].flag));
        if !flagged.is_empty() {
            let flags = graph.select(&is_missing, flagged.iter().copied());
            let features = flagged.iter().map(|&place| columns[place].first + 1);
            self.shared.push(graph.cast::<f64>(&flags), features);
        }

        let cycles = (columns.iter().enumerate())
            .flat_map(|(place, column)| (0..column.cycles).map(move |cycle| (place, cycle)));
        let cycles = Vec::from_iter(cycles);
        if cycles.is_empty() {
            return;
        }
        let [days, is_missing] =
            [filled, is_missing].map(|all| graph.select(&all, cycles.iter().map(|cycle| cycle.0)));
        let turns = graph.by_each("Div", &days, cycles.iter().map(|cycle| PERIODS[cycle.1]));
        for (offset, waves) in times::sine_and_cosine(graph, &turns)
            .into_iter()
            .enumerate()
        {
            let feature = |&(place, cycle): &(usize, usize)| {
                columns[place].first + 1 + usize::from(columns[place].flag) + 2 * cycle + offset
            };
            (self.shared).push(
                graph.unless(&is_missing, 0.0, &waves),
                cycles.iter().map(feature),
            );
        }
    }

    fn add_levels(
        &mut self,
        graph: &mut Graph,
        stored: &Levels,
        levels: Value,
        column: usize,
        first: usize,
    ) {
        let (count, as_column) = (stored.indicators(), graph.column(&levels));
        let indicator = graph.by("Min", &as_column, stored.one_hot as i64);
        let is_set = graph.by_each("Equal", &indicator, 0..count as i64);
        self.shared
            .push(graph.cast::<f64>(&is_set), first..first + count);
        if stored.has_statistics() {
            let table = graph.vector(stored.frequencies.iter().copied().chain([0.0]));
            let frequencies = graph.apply("Gather", &[&table, &as_column]);
            self.shared
                .push(graph.cast::<f64>(&frequencies), [first + count]);
            self.by_level.push((column, first + count + 1, levels));
        }
    }

    fn add_sparse(
        &mut self,
        graph: &mut Graph,
        sparse: &SparseColumns,
        statistics: &Statistics,
        column: usize,
        first: usize,
    ) {
        let cells = Vec::from_iter(
            sparse
                .names
                .iter()
                .map(|name| graph.input::<f64>(name, &[], NUMBER)),
        );
        let [matrix, is_missing] = self.matrix(graph, sparse.names.iter().zip(&cells));
        let values = graph.unless(&is_missing, 0.0, &matrix);

        let sizes = graph.apply("Abs", &[&values]);
        let is_entry = graph.by("Greater", &sizes, 0.0);
        let entries = graph.cast::<f64>(&is_entry);
        let count = graph.by_each("ReduceSum", &entries, [1_i64]);
        let count = graph.by("Add", &count, 1.0);
        self.shared.push(graph.apply("Log", &[&count]), [first]);

        let in_units = graph.by_each("Div", &values, sparse.units.iter().copied());
        let bounded = graph.clamp(&in_units, -SparseColumns::FARTHEST, SparseColumns::FARTHEST);
        let bag = graph.by("Div", &bounded, sparse.length);
        let bag = graph.cast::<f32>(&bag);
        let regression = statistics.regressions.weights(column);
        let (weights, intercept) = (regression.slice(s![..-1, ..]), regression.slice(s![-1, ..]));
        let matrix = graph.constant(weights.shape(), weights.iter().copied());
        let sums = graph.apply("MatMul", &[&bag, &matrix]);
        let scores = graph.by_each("Add", &sums, intercept.iter().copied());
        let scores = graph.cast::<f64>(&scores);
        let bounded = scaling::scale(graph, &scores, &[BAG_SCALE]);
        self.shared
            .push(bounded, first + 1..first + 1 + intercept.len());
    }
}
