//! `reproduce data`.

use crate::sandbox::{Finished, Sandbox, assert_has};

/// The data set's line of the table, with single spaces.
fn line(finished: &Finished, name: &str) -> String {
    let mut lines = finished.stdout.lines();
    let line = lines.find(|line| line.split(' ').next() == Some(name));
    let words: Vec<_> = line.unwrap().split_whitespace().collect();
    words.join(" ")
}

#[test]
fn the_list_says_how_to_get_what_is_missing() {
    let sandbox = Sandbox::new();
    let list = sandbox.run("data");
    assert_eq!(list.code, Some(0), "{}", list.stderr);
    assert_has(&line(&list, "convex-generated"), "8000 50000 2 ready");
    assert_has(&line(&list, "svhn"), "- - - missing");
    let path = sandbox.path("data/convex/convex.zip");
    assert_has(&list.stdout, &format!("convex.zip as {}", path.display()));
    assert_eq!(list.stdout.matches("no data for mnist:").count(), 1);
    assert_has(&sandbox.run("data list svhn").stdout, "non-commercial");
    assert_has(&sandbox.run("data list svnh").stderr, "cifar10, svhn");
}

#[test]
fn the_exit_code_tells_of_missing_changed_and_damaged_sets() {
    let sandbox = Sandbox::new();
    let codes = |names: &str| {
        let code = |action| sandbox.run(&format!("data {action} {names}")).code.unwrap();
        ["list", "fetch", "verify"].map(code)
    };
    assert_eq!(codes("sim1,sim2"), [0, 0, 0]);
    assert_eq!(codes(""), [0, 1, 0]);
    assert_eq!(codes("letter"), [0, 1, 1]);

    sandbox.write_letter(0);
    assert_eq!(codes("letter"), [0, 0, 1]);
    let changed = line(&sandbox.run("data verify"), "letter");
    assert_has(&changed, "15000 5000 26 differs");

    let file = "data/letter/letter-recognition.data";
    sandbox.write(file, &sandbox.read(file)[..999]);
    assert_eq!(codes("letter"), [1, 1, 1]);
    assert_has(&sandbox.run("data verify").stdout, file);
}
