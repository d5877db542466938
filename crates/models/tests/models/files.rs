//! Model files: whole ones open and predict as before, and no other does.

use std::path::PathBuf;

use genboost_boost::{Archive, Method, Model};
use ndarray::{Array2, array};
use serde_json::{Value, json};

use crate::common::{Data, assert_fails, largest_difference, small, small_conv};

fn fixture() -> PathBuf {
    [
        env!("CARGO_MANIFEST_DIR"),
        "tests/fixtures/format1.safetensors",
    ]
    .iter()
    .collect()
}

/// The fixture was written once, and must never be written again.
#[test]
fn format_1_opens_and_predicts_as_it_did() {
    let archive = Archive::load(fixture()).unwrap();
    for name in ["dense", "conv"] {
        let part =
            |part: &str| -> Array2<f32> { archive.array(&format!("{name}-{part}")).unwrap() };
        let scores = Model::restore(&archive, name)
            .unwrap()
            .scores(part("rows").view());
        assert!(largest_difference(&scores.unwrap(), &part("scores")) < 1e-5);
    }
}

#[test]
fn a_saved_model_loads_whole_and_saves_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    for (data, settings) in [
        (Data::new(50, 1), small(Method::EndToEnd)),
        (Data::strokes(20, 1), small_conv(Method::Hybrid)),
    ] {
        let model = data.fit(settings);
        model.save(&first).unwrap();
        let loaded = Model::load(&first).unwrap();
        assert_eq!(
            (loaded.reports(), loaded.settings()),
            (model.reports(), model.settings())
        );
        assert_eq!(
            loaded.scores(data.x.view()).unwrap(),
            model.scores(data.x.view()).unwrap()
        );
        loaded.save(&second).unwrap();
        assert_eq!(
            std::fs::read(&first).unwrap(),
            std::fs::read(&second).unwrap()
        );
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
    assert_fails(Model::load(folder.path().join("third")), "third");
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let mut archive = Archive::default();
    archive.put("note", &"text").unwrap();
    archive.put_array("floats", array![[1.0, 2.0], [3.0, 4.0]].view());
    archive.put_integers("integers", &[u64::MAX]);
    let bytes = archive.to_bytes().unwrap();
    assert_eq!(Archive::from_bytes(&bytes).unwrap(), archive);
    for place in 0..bytes.len() {
        assert_fails(Archive::from_bytes(&bytes[..place]), "cut or altered");
        let mut changed = bytes.clone();
        changed[place] ^= 1;
        assert_fails(Archive::from_bytes(&changed), "cut or altered");
    }
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    let mut bytes = Archive::default().to_bytes().unwrap();
    let marker = br#"format\":"#;
    let place = bytes
        .windows(marker.len())
        .position(|window| window == marker)
        .unwrap();
    bytes[place + marker.len()] = b'9';
    assert_fails(Archive::from_bytes(&bytes), "format 9");
}

#[test]
fn a_layout_that_contradicts_its_tensors_is_refused() {
    let whole = Archive::load(fixture()).unwrap();
    for (pointer, value) in [
        ("/classes", json!(u64::MAX)),
        ("/input/height", json!(0)),
        ("/head_pools/0", json!(0)),
        ("/head_pools/0", json!(1000)),
        ("/stages/0/shape/channels", json!(1_u64 << 40)),
        ("/stages/1/shape/height", json!(1_u64 << 40)),
        ("/stages/0/branches/0/layer", json!(1)),
        ("/stages/1/branches", json!([])),
        ("/reports/1/depth", json!(3)),
    ] {
        let (mut archive, mut layout) = (whole.clone(), whole.get::<Value>("conv").unwrap());
        *layout.pointer_mut(pointer).unwrap() = value;
        archive.put("conv", &layout).unwrap();
        assert_fails(Model::restore(&archive, "conv"), "does not fit");
    }
}
