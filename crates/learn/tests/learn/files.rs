//! Models and checkpoints in files.

use std::panic::{AssertUnwindSafe, catch_unwind};

use genboost_boost::Error as Boost;
use genboost_learn::{Archive, Checkpoint, Dataset, Error, Estimator, Model, Result, Values};
use serde_json::{Value, json};

use crate::support::*;

/// A blend of networks and trees.
fn blend(table: &Table) -> Model {
    table.fit(holding_out(0.3, quick(|options| options.epochs = Some(40))))
}

/// Every kind of column, and statistics of the target.
fn mixed() -> Dataset {
    let each = || 0..200_u8;
    let size = |row: u8| [f64::from(row % 11), f64::NAN][usize::from(row == 5)];
    let columns = [
        ("size", numbers(each().map(size))),
        ("shop", categories(each().map(|row| row % 66))),
        ("day", Values::Times(each().map(f64::from).collect())),
    ];
    labelled(table(200, columns), |row| row % 11 + row % 66 / 9 > 8)
}

fn altered(sound: &Archive, entry: &str, place: &str, value: Value) -> Archive {
    let (mut archive, mut layout) = (sound.clone(), sound.get::<Value>(entry).unwrap());
    *layout.pointer_mut(place).unwrap() = value;
    archive.put(entry, &layout).unwrap();
    archive
}

/// The place of each value, with only the start of each list.
fn places(value: &Value, place: String) -> Vec<String> {
    let inner = |(name, value): (String, &Value)| places(value, format!("{place}/{name}"));
    let mut found: Vec<_> = match value {
        Value::Array(items) => (["0", "1"].map(String::from).into_iter().zip(items))
            .flat_map(inner)
            .collect(),
        Value::Object(fields) => (fields.keys().cloned().zip(fields.values()))
            .flat_map(inner)
            .collect(),
        _ => Vec::new(),
    };
    found.push(place);
    found
}

/// Changes each value of an entry in turn, to others of its type. `use_it` must never panic.
fn alter_each(sound: &Archive, entry: &str, use_it: impl Fn(&Archive) -> Result<()>) {
    use_it(sound).unwrap();
    let (layout, mut refused) = (sound.get::<Value>(entry).unwrap(), 0);
    for place in places(&layout, String::new()) {
        let values = match layout.pointer(&place).unwrap() {
            Value::Bool(truth) => vec![json!(!truth)],
            Value::Number(number) if number.is_f64() => vec![json!(-1e308), json!(5e-324)],
            Value::Number(_) => vec![json!(0), json!(3), json!(u64::MAX)],
            Value::Array(items) => vec![json!([]), json!(items.get(1..))],
            Value::Object(_) => vec![json!(null), json!({})],
            _ => vec![json!("size"), json!("trees")],
        };
        for value in values {
            let archive = altered(sound, entry, &place, value.clone());
            let outcome = catch_unwind(AssertUnwindSafe(|| use_it(&archive)));
            let outcome = outcome.unwrap_or_else(|_| panic!("{entry}{place} = {value}"));
            refused += usize::from(outcome.is_err());
        }
    }
    assert!(refused > 10);
}

#[test]
fn a_loaded_model_is_the_one_that_was_saved() {
    let (table, folder) = (Table::rings(200, 1), tempfile::tempdir().unwrap());
    let (saved, path) = (blend(&table), folder.path().join("model"));
    saved.save(&path).unwrap();
    let loaded = Model::load(&path).unwrap();
    let answers = |of: &Model| {
        let chances = of.predict(&table.features()).unwrap();
        (chances, of.summary(), of.training_rows().unwrap())
    };
    assert_eq!(answers(&loaded), answers(&saved));
    assert_eq!(loaded.curve(), saved.curve());
    assert!(archive(&loaded) == archive(&saved));

    std::fs::remove_file(Model::rows_path(&path)).unwrap();
    assert_eq!(Model::load(&path).unwrap().training_rows(), None);
    assert!(Checkpoint::load(&path).is_err());
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
    assert_refused(Model::load(&path), "cut or altered");

    saved.checkpoint().save(&path).unwrap();
    let checkpoint = Checkpoint::load(&path).unwrap();
    assert_eq!(*checkpoint.options(), saved.summary().options);
    assert!(matches!(Model::load(&path), Err(Error::NotAModel)));
}

#[test]
fn parts_that_do_not_fit_together_are_refused() {
    let model = blend(&Table::rings(200, 1));
    let families = model.summary().families;
    let trees = families.iter().position(|family| family.width.is_none());
    let trees = format!("estimator.family{}.member0", trees.unwrap());
    let refused = |archive: &Archive| {
        let outcome = Model::restore(archive, "nowhere");
        matches!(outcome, Err(Error::Boost(Boost::Damaged(_))))
    };
    let sound = archive(&model);
    assert!(!refused(&sound));

    for (entry, place, value) in [
        ("estimator", "/encoder/columns", json!([])),
        ("estimator", "/header/loss", json!({"cross-entropy": 2})),
        ("estimator", "/header/names", json!(["a"])),
        ("estimator", "/header/baseline/class", json!(3)),
        ("estimator", "/scalers", json!({})),
        ("estimator", "/parts/0/0/rounds", json!(0)),
        ("estimator", "/parts/0/1", json!([])),
        (&trees, "/columns", json!(5)),
        (&trees, "/start", json!([0.0])),
        (&trees, "/reports", json!([])),
    ] {
        assert!(refused(&altered(&sound, entry, place, value)), "{place}");
    }
    // A column that is not there, a child that is not there, a loop, and a tree that is too long.
    for (tensor, first) in [
        ("links", 9 << 32 | 1),
        ("links", 1 << 20),
        ("links", 1 << 32),
        ("sizes", u64::MAX),
    ] {
        let (mut archive, name) = (sound.clone(), format!("{trees}.{tensor}"));
        let mut values = archive.integers(&name).unwrap();
        values[0] = first;
        archive.put_integers(&name, &values);
        assert!(refused(&archive), "{tensor} {first}");
    }
}

#[test]
fn an_altered_model_is_refused_or_harmless() {
    let rows = mixed();
    let mut fitting = holding_out(0.3, quick(|_| ())).start(rows.clone()).unwrap();
    fitting.step(&mut ()).unwrap();
    alter_each(
        &archive(&fitting.finish().unwrap()),
        "estimator",
        |archive| {
            let model = Model::restore(archive, "nowhere")?;
            let _ = (model.summary(), model.doubts(), model.checkpoint());
            assert!(model.evaluate(&rows)?.log_loss.is_finite());
            Ok(())
        },
    );
}

#[test]
fn an_altered_checkpoint_is_refused_or_harmless() {
    let (rows, mut sound) = (mixed(), Archive::default());
    let estimator = holding_out(0.3, quick(|options| options.rounds = Some(3)));
    let mut fitting = estimator.clone().start(rows.clone()).unwrap();
    (0..2).for_each(|_| assert!(fitting.step(&mut ()).unwrap()));
    fitting.checkpoint().store(&mut sound, "it").unwrap();
    // Its scalers are fitted again if it has none.
    let bare = altered(&sound, "it", "/scalers", json!({}));
    let resume = |archive: &Archive, steps: usize| {
        let estimator = Estimator {
            resume: Some(Checkpoint::restore(archive, "it")?),
            ..estimator.clone()
        };
        let mut fitting = estimator.start(rows.clone())?;
        (0..steps).try_for_each(|_| fitting.step(&mut ()).map(drop))?;
        fitting.finish()?.predict(rows.features()).map(drop)
    };
    alter_each(&sound, "it", |archive| resume(archive, 2));
    alter_each(&bare, "it", |archive| resume(archive, 0));

    // The members are in the order of their families' names.
    let trees = sound.get::<Value>("it").unwrap()["members"][1][1].clone();
    let swapped = altered(&sound, "it", "/members/0/1", trees);
    assert_refused(resume(&swapped, 3), "do not fit together");
    let cut = altered(&sound, "it.member0", "/reports/0/cut_short", json!(true));
    resume(&cut, 3).unwrap();
}
