//! From strings to the levels that they spell, and to the numbers of codes.

use std::collections::BTreeMap;

use super::graph::{Graph, Value};
use super::proto::Setting;
use crate::columns::Categories;
use crate::encode::Levels;

/// A plain number, short enough that casting it cannot overflow.
const NUMERAL: &str = r" *[+-]?([0-9]{1,99}(\.[0-9]{0,99})?|\.[0-9]{1,99})([eE][+-]?[0-9]{1,2})? *";

/// The place of each of the `cells` among the `stored` levels, or else their count.
/// `spellings` are further cells, each with the category that it is read as.
pub(super) fn levels(
    graph: &mut Graph,
    cells: &str,
    stored: &Levels,
    spellings: &[(String, String)],
) -> Value {
    let own = stored.names().map(|level| (level, level));
    let all = Vec::from_iter(own.chain(spellings.iter().map(|(cell, read)| (&**cell, &**read))));
    let found = stored.of_rows(&Categories::new(all.iter().map(|spelling| spelling.1)));
    // A reader's word on a cell comes last, and so holds.
    let known = BTreeMap::from_iter(all.iter().zip(&*found).map(|((cell, _), &level)| {
        let words = cell.split(' ').filter(|word| !word.is_empty());
        (Vec::from_iter(words), level)
    }));
    let known = Vec::from_iter(
        known
            .into_iter()
            .filter_map(|(words, level)| Some((words, level?))),
    );

    // One word more than any level has tells a longer cell from them all.
    let count = known
        .iter()
        .map(|(words, _)| words.len())
        .max()
        .unwrap_or(0)
        + 1;
    let key =
        |(words, _): &(Vec<&str>, u16)| words.join(" ") + &" ".repeat(count - words.len().max(1));
    let tidy = first_words(graph, cells, count);
    let attributes = [
        Vec::from_iter(known.iter().map(key)).named("keys_strings"),
        Vec::from_iter(known.iter().map(|&(_, level)| i64::from(level))).named("values_int64s"),
        (stored.levels.len() as i64).named("default_int64"),
    ];
    graph.apply_ml("LabelEncoder", &tidy, attributes)
}

/// So many words of each cell, or empty ones where it has fewer, with one space between them.
/// No operator trims a string, and files often have a space after each comma.
fn first_words(graph: &mut Graph, cells: &str, count: usize) -> Value {
    let (rows, width) = (graph.apply("Shape", &[cells]), graph.indices([count]));
    let shape = graph.apply_with("Concat", &[&rows, &width], [0_i64.named("axis")]);
    let empty = graph.scalar("");
    let parts = [graph.words(cells), graph.apply("Expand", &[&empty, &shape])];
    let words = graph.join(&parts);
    let mut joined = graph.at(&words, 0);
    for place in 1..count {
        let (spaced, word) = (
            graph.by("StringConcat", &joined, " "),
            graph.at(&words, place),
        );
        joined = graph.apply("StringConcat", &[&spaced, &word]);
    }
    joined
}

/// The number that each of the `cells` spells, or NaN.
pub(super) fn numbers(graph: &mut Graph, cells: &str) -> Value {
    let pattern = NUMERAL.to_owned().named("pattern");
    let is_numeral = graph.apply_with("RegexFullMatch", &[cells], [pattern]);
    let none = graph.scalar("NaN");
    let numerals = graph.apply("Where", &[&is_numeral, cells, &none]);
    graph.cast::<f64>(&numerals)
}
