//! Classifiers in files.

use genboost_boost::recipe::{Checkpoint, Classifier, Validation};
use genboost_boost::{Archive, Error};
use ndarray::Ix2;
use serde_json::{Value, json};

use crate::support::{Table, archive, quick};

fn fitted(table: &Table) -> Classifier {
    let job = table
        .job()
        .options(quick(|options| options.epochs = Some(40)));
    job.validation(Validation::Share(0.3)).run().unwrap()
}

#[test]
fn a_loaded_classifier_is_the_one_that_was_saved() {
    let (table, folder) = (Table::rings(200, 1), tempfile::tempdir().unwrap());
    let (saved, path) = (fitted(&table), folder.path().join("classifier"));
    saved.save(&path).unwrap();
    let loaded = Classifier::load(&path).unwrap();
    let probabilities = |of: &Classifier| of.probabilities(table.features.view()).unwrap();
    assert_eq!(probabilities(&loaded), probabilities(&saved));
    assert_eq!(
        (loaded.summary(), loaded.curve()),
        (saved.summary(), saved.curve())
    );
}

#[test]
fn parts_that_do_not_fit_together_are_refused() {
    let classifier = fitted(&Table::rings(200, 1));
    let families = classifier.summary().families;
    let trees = families.iter().position(|family| family.width.is_none());
    let trees = format!("it.family{}.member0", trees.unwrap());
    let refused =
        |archive: &Archive| matches!(Classifier::restore(archive, "it"), Err(Error::Damaged(_)));
    let sound = archive(&classifier);
    assert!(!refused(&sound));

    for (place, value) in [
        ("/header/origin/columns", json!(5)),
        ("/header/origin/classes", json!(1_u64 << 40)),
        ("/parts/0/rounds", json!(0)),
        ("/parts/0/numbers", json!([])),
    ] {
        let (mut archive, mut layout) = (sound.clone(), sound.get::<Value>("it").unwrap());
        *layout.pointer_mut(place).unwrap() = value;
        archive.put("it", &layout).unwrap();
        assert!(refused(&archive), "{place}");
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

/// A classifier and its checkpoint, with the rows and probabilities of the release that wrote them.
#[test]
fn a_file_of_format_1_still_predicts() {
    let archive = Archive::from_bytes(
        &std::fs::read(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/recipe/format-1.safetensors"
        ))
        .unwrap(),
    )
    .unwrap();
    let (rows, expected) = (
        archive.array("rows").unwrap(),
        archive.array::<Ix2>("probabilities").unwrap(),
    );
    let classifier = Classifier::restore(&archive, "it").unwrap();
    let found = classifier.probabilities(rows.view()).unwrap();
    assert!((found - expected).iter().all(|gap| gap.abs() < 1e-5));
    Checkpoint::restore(&archive, "checkpoint").unwrap();
}

#[test]
#[ignore = "writes the file of a new format"]
fn write_fixture() {
    let table = Table::rings(60, 1);
    let job = table.job().options(quick(|options| {
        (options.width, options.epochs) = (Some(6), Some(60))
    }));
    let classifier = job
        .validation(Validation::Rows(Table::rings(40, 2).examples()))
        .run()
        .unwrap();
    let mut archive = archive(&classifier);
    classifier
        .checkpoint()
        .store(&mut archive, "checkpoint")
        .unwrap();
    archive.put_array("rows", table.features.view());
    archive.put_array(
        "probabilities",
        classifier
            .probabilities(table.features.view())
            .unwrap()
            .view(),
    );
    archive.save("tests/recipe/format-new.safetensors").unwrap();
}
