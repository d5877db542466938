//! The few columns that look enough like repeated ids to be worth a [probe](super::id_probe).

use std::cmp::Reverse;

use crate::columns::{Numbers, Values, spelling};
use crate::dataset::{Dataset, Features};
use crate::draws::Draws;
use crate::threads::map_columns;

/// A column of ids may be named for one of these, with one of the endings.
const OWNERS: &str = "account client cust customer device employee group household member participant \
                      patient person session speaker store student subject user";
const ENDINGS: [&str; 8] = ["", "id", "no", "nr", "num", "number", "code", "key"];
/// The groups that a column needs, with such a name and without.
const LEAST_NAMED_GROUPS: usize = 10;
const LEAST_GROUPS: usize = 30;
const MOST_SUSPECTS: usize = 3;
/// The rows that show whether a column has many whole numbers, and the most such columns to sort.
const GLANCE_ROWS: usize = 600;
const MOST_UNMARKED: usize = 32;
/// Rows of one id differ in their answers by at most this share of what rows of the next ids do.
const LIKENESS: f64 = 0.85;

pub(super) struct Suspect {
    pub(super) column: String,
    pub(super) groups: Draws,
}

/// Why a column may hold ids, from the weakest reason up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    WholeNumbers,
    CategoriesOrNoFeature,
    Name,
}

/// Among the `rows` of a dataset, which have these `strata`. The likeliest come first.
pub(super) fn suspects(dataset: &Dataset, rows: &[usize], strata: &[usize]) -> Vec<Suspect> {
    let Features::Table(table) = &dataset.features else {
        return Vec::new();
    };
    let left_out = dataset.left_out.iter().flat_map(|table| table.iter());
    let columns =
        (left_out.map(|column| (column, false))).chain(table.iter().map(|column| (column, true)));
    let time = dataset.times.as_ref().map(|times| &*times.column);
    let mut unmarked = 0..MOST_UNMARKED;
    let signed = columns.filter_map(|((name, values), is_feature)| {
        let sign = sign(name, values, rows, is_feature).filter(|_| Some(name) != time)?;
        (sign > Sign::WholeNumbers || unmarked.next().is_some()).then_some((sign, name, values))
    });
    let are_classes = dataset.target.labels().is_ok();
    let suspect = |(sign, name, values): (Sign, &str, &Values)| {
        let groups = groups(values, rows)?;
        let sizes = groups.sizes();
        let shared: usize = sizes.iter().filter(|&&size| size > 1).sum();
        let is_likely = match sign {
            Sign::Name => groups.count() >= LEAST_NAMED_GROUPS,
            _ => groups.count() >= LEAST_GROUPS && sizes.iter().all(|&size| 5 * size <= rows.len()),
        };
        let is_no_count = || {
            let numbers = values.numbers().filter(|_| sign == Sign::WholeNumbers);
            numbers.is_none_or(|numbers| {
                is_unordered(&numbers.of(rows), groups.count(), strata, are_classes)
            })
        };
        let column = name.to_owned();
        (is_likely && 3 * shared >= rows.len() && is_no_count())
            .then_some((sign, Suspect { column, groups }))
    };
    let mut found = Vec::from_iter(
        map_columns(rows.len(), signed, suspect)
            .into_iter()
            .flatten(),
    );
    found.sort_by_key(|(sign, suspect)| Reverse((*sign, suspect.groups.count())));
    (found.into_iter().take(MOST_SUSPECTS).map(|found| found.1)).collect()
}

fn sign(name: &str, values: &Values, rows: &[usize], is_feature: bool) -> Option<Sign> {
    let glance = |numbers: &Numbers| numbers.of(&rows[..rows.len().min(GLANCE_ROWS)]);
    let start = match values {
        Values::Numbers(numbers) => glance(numbers),
        _ if values.categories()?.levels.len() < LEAST_NAMED_GROUPS => return None,
        _ if is_named(name) => return Some(Sign::Name),
        _ => return Some(Sign::CategoriesOrNoFeature),
    };
    if !start
        .iter()
        .all(|value| value.is_nan() || value.fract() == 0.0)
    {
        return None;
    }
    let zeros = start.iter().filter(|&&value| value == 0.0).count();
    match is_feature {
        _ if is_named(name) => Some(Sign::Name),
        false => Some(Sign::CategoriesOrNoFeature),
        // This spares the work on counts and pixels.
        true => (3 * zeros < start.len() && start.iter().any(|value| value.abs() > 1.0))
            .then_some(Sign::WholeNumbers),
    }
}

fn is_named(name: &str) -> bool {
    let lower = name.to_lowercase();
    let letters = lower.replace(|c: char| !c.is_alphanumeric(), "");
    let mut stems = ENDINGS
        .iter()
        .filter_map(|ending| letters.strip_suffix(ending));
    spelling::is_named_id(name)
        || lower.starts_with("id_")
        || stems.any(|stem| OWNERS.split(' ').any(|owner| stem == owner))
}

/// A row without a value is a group by itself.
fn groups(values: &Values, rows: &[usize]) -> Option<Draws> {
    if let Some(categories) = values.categories() {
        let code = |&row: &usize| {
            let code = categories.codes[row];
            (!categories.levels[code as usize].is_empty())
                .then_some(code)
                .ok_or(row)
        };
        return Some(Draws::of_keys(rows.iter().map(code)));
    }
    let ids = values.numbers()?.of(rows).into_iter().zip(rows);
    Some(Draws::of_keys(ids.map(|(id, row)| {
        (!id.is_nan()).then_some(id.to_bits()).ok_or(row)
    })))
}

/// Whether rows with the same one of so many `distinct` values are more alike than rows with the
/// next. With a quantity such as an age, they are not.
fn is_unordered(values: &[f64], distinct: usize, strata: &[usize], are_classes: bool) -> bool {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mean_gap = |step: usize, is_same: bool| {
        let pairs = order.iter().zip(&order[step.min(order.len())..]);
        let pairs = pairs.filter(|&(&a, &b)| (values[a] == values[b]) == is_same);
        let gaps = pairs.map(|(&a, &b)| {
            strata[a]
                .abs_diff(strata[b])
                .min(if are_classes { 1 } else { usize::MAX })
        });
        gaps.clone().sum::<usize>() as f64 / gaps.count() as f64
    };
    mean_gap(1, true) < LIKENESS * mean_gap(values.len().div_ceil(distinct), false)
}
