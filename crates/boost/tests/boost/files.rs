//! Model files: whole ones open and predict as before, and no other does.

use genboost_boost::{Archive, Method, Model};
use ndarray::{Array2, array};
use serde_json::{Value, json};

use crate::common::{assert_close, assert_fails};

/// Commit b71d0f7 wrote it: three networks, some rows, and the scores that it gave them.
const FORMAT_1: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/fixtures/format1.safetensors"
);

#[test]
fn format_1_opens_and_predicts_as_it_did() {
    let archive = Archive::load(FORMAT_1).unwrap();
    assert_eq!(archive.format(), 1);
    let rows: Array2<f32> = archive.array("rows").unwrap();
    for (name, model, method) in [
        ("model", Model::load(FORMAT_1), Method::Hybrid),
        ("conv", Model::restore(&archive, "conv"), Method::Dense),
        // Its settings say `dense`, which its stages belie.
        (
            "composed",
            Model::restore(&archive, "composed"),
            Method::Custom,
        ),
    ] {
        let (model, expected) = (model.unwrap(), archive.array(&format!("{name}-scores")));
        assert_close(
            &model.scores(rows.view()).unwrap(),
            &expected.unwrap(),
            1e-5,
        );
        assert_eq!(model.settings().method, method);
    }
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
        // The lowest bit would make the format a newer one, which has its own message.
        changed[place] ^= 2;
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
    let whole = Archive::load(FORMAT_1).unwrap();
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

#[test]
fn entries_past_the_limit_of_a_safetensors_header_are_stored_and_replaced() {
    let (mut archive, table) = (Archive::default(), "level ".repeat(6_000_000));
    for name in ["a", "b", "c", "d"] {
        archive.put(name, &table).unwrap();
    }
    archive.put("d", &"small").unwrap();
    let bytes = archive.to_bytes().unwrap();
    assert!((100_000_000..110_000_000).contains(&bytes.len()));
    let read = Archive::from_bytes(&bytes).unwrap();
    assert!(read.contains("a") && read.get::<String>("c").unwrap() == table);
    assert_eq!(read.get::<String>("d").unwrap(), "small");
}
