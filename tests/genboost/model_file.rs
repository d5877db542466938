//! A damaged model file.

use crate::sandbox::*;

#[test]
fn a_cut_altered_or_newer_file_is_refused() {
    let sandbox = Sandbox::fitted();
    let model = sandbox.read("model");
    let replaced = |old: &str, new: &str| {
        let at = model
            .windows(old.len())
            .position(|bytes| bytes == old.as_bytes())
            .unwrap();
        [&model[..at], new.as_bytes(), &model[at + old.len()..]].concat()
    };
    let mut flipped = model.clone();
    flipped[model.len() - 100] ^= 1;
    let vast_header = [&(1_u64 << 60).to_le_bytes(), &model[8..]].concat();
    let damaged = [
        model[..model.len() - 1].to_vec(),
        model[..100].to_vec(),
        Vec::new(),
        flipped,
        vast_header,
        replaced("oak", "yew"),
        sandbox.read("test.csv"),
    ];
    for bytes in damaged {
        sandbox.write("bad", bytes);
        sandbox.refuses("predict bad test.csv", &["bad", "cut or altered"]);
    }
    sandbox.write("new", replaced(r#"format\":2"#, r#"format\":3"#));
    sandbox.refuses("inspect new", &["format 3", "upgrade"]);
}
