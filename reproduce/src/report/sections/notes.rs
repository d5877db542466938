//! The notes that qualify a table of accuracies.

use std::collections::BTreeSet;

use crate::report::entry::{Entry, as_shown};
use crate::study::layout::{LAYOUT, distinct};

/// A figure within this many points of the paper's, on either side, counts as near it.
const NEAR: f64 = 1.5;

pub fn notes(entries: &[&Entry]) -> Vec<String> {
    let mut notes = Vec::from_iter(legend(entries).into_iter().chain(comparison(entries)));
    let stand_ins = entries.iter().filter(|entry| entry.stand_in);
    for dataset in distinct(stand_ins.map(|entry| entry.dataset)) {
        let what = LAYOUT.datasets[dataset].stand_in.as_deref();
        let what = what.unwrap_or("its files are not the publisher's");
        notes.push(format!(
            "{dataset} is a stand-in ({what}) and has no published figure."
        ));
    }
    let mut remark = |say: &dyn Fn(&Entry) -> Option<String>| {
        for text in distinct(entries.iter().filter_map(|entry| say(entry))) {
            let places = places(entries, |entry| say(entry).as_ref() == Some(&text));
            notes.push(format!("{text}: {places}."));
        }
    };
    remark(&|entry| {
        let (ours, papers) = entry.narrowed.filter(|_| !entry.fits.is_empty())?;
        Some(format!(
            "Narrowed to {ours} channels, where the paper tries up to {papers}"
        ))
    });
    remark(&|entry| {
        let seeds = entry.fits.len();
        (seeds > 1).then(|| format!("Mean ± standard deviation over {seeds} seeds"))
    });
    remark(&|entry| {
        let (first, rest) = entry.note.as_ref()?.split_at_checked(1)?;
        Some(match rest.split_once(": ") {
            Some((what, why)) => format!("{}{what} ({why})", first.to_uppercase()),
            None => first.to_uppercase() + rest,
        })
    });
    notes
}

/// Explains the marks that the entries have.
pub fn legend(entries: &[&Entry]) -> Option<String> {
    let used = BTreeSet::from_iter(entries.iter().flat_map(|entry| &entry.deviations));
    let marks = used.iter().map(|deviation| deviation.mark());
    let meanings = Vec::from_iter(marks.map(|mark| format!("{}, {}", mark.letter, mark.meaning)));
    (!meanings.is_empty()).then(|| {
        format!(
            "Raised letters say how a cell leaves the paper's protocol: {}.",
            meanings.join("; ")
        )
    })
}

/// Counts the figures near the paper's, and those above and below.
fn comparison(entries: &[&Entry]) -> Option<String> {
    let of_entry = |entry: &&Entry| {
        Vec::from_iter(
            entry
                .columns()
                .into_iter()
                .filter_map(|round| entry.difference(round)),
        )
    };
    let differences = Vec::from_iter(entries.iter().flat_map(of_entry).map(as_shown));
    let side = |sign: f64, word: &str| {
        let far = differences
            .iter()
            .map(|points| points * sign)
            .filter(|&points| points > NEAR);
        match far.clone().reduce(f64::max) {
            Some(most) => format!("{} further {word} (by up to {most:.2})", far.count()),
            None => format!("none further {word}"),
        }
    };
    let near = differences.iter().filter(|points| points.abs() <= NEAR);
    (differences.len() > 1).then(|| {
        format!(
            "Of the {} figures that the paper also has: {} within {NEAR} points of it, {}, {}.",
            differences.len(),
            near.count(),
            side(1.0, "above"),
            side(-1.0, "below")
        )
    })
}

/// Names the entries for which `holds`, as briefly as whole rows and columns allow.
fn places(entries: &[&Entry], holds: impl Fn(&Entry) -> bool) -> String {
    // A cell that is empty does not break up a row or column of filled ones.
    let about_figures = entries.iter().all(|e| !holds(e) || !e.fits.is_empty());
    let mut entries = entries.to_vec();
    entries.retain(|entry| !about_figures || !entry.fits.is_empty());
    if entries.iter().all(|entry| holds(entry)) {
        return if about_figures {
            "every figure"
        } else {
            "every cell"
        }
        .to_owned();
    }
    let mut columns = Vec::new();
    for dataset in distinct(entries.iter().map(|entry| entry.dataset)) {
        let column = || entries.iter().filter(|entry| entry.dataset == dataset);
        let methods: Vec<_> = column().filter(|e| holds(e)).map(|e| e.method).collect();
        if !methods.is_empty() {
            columns.push((
                dataset,
                (methods.len() < column().count()).then_some(methods),
            ));
        }
    }
    let group = |methods: &Option<Vec<&str>>| {
        let alike = columns.iter().filter(|(_, others)| others == methods);
        let datasets = alike.map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        match methods {
            Some(methods) => format!("{} on {datasets}", methods.join(", ")),
            None => datasets,
        }
    };
    let groups = distinct(columns.iter().map(|(_, methods)| methods));
    groups.into_iter().map(group).collect::<Vec<_>>().join("; ")
}
