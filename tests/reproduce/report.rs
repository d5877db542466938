//! `reproduce report`: the same tables from the records alone, and the docs' marked regions.

use std::fs;

use crate::sandbox::{Sandbox, TINY, assert_has};

const FILES: [&str; 4] = ["tables.md", "tables.csv", "tables.tex", "report.html"];

#[test]
fn the_report_is_rebuilt_without_data_or_the_experiment_file() {
    let description = r#"description = '<script>x</script> 50% *a* \input{b}'"#;
    let experiment =
        (TINY.replace("sim1", "letter")).replace(r#"description = "For tests.""#, description);
    let sandbox = Sandbox::with_experiment(&experiment);
    sandbox.write_letter(0);
    sandbox.experiment("--seed 7 --method std");
    sandbox.experiment("--seed 7 --table 6");
    let read_all = || FILES.map(|file| sandbox.read(&format!("out/{file}")));
    let before = read_all();

    fs::remove_dir_all(sandbox.path("data")).unwrap();
    fs::remove_file(sandbox.path("experiment.toml")).unwrap();
    for file in FILES {
        fs::remove_file(sandbox.path("out").join(file)).unwrap();
    }
    assert_eq!(sandbox.run("report --out out").code, Some(0));
    assert_eq!(read_all(), before);
    assert_ne!(sandbox.cell("letter", "std")["accuracy"], "");
    assert_eq!(sandbox.cell("letter", "dense")["note"], "not run");

    let [markdown, _, latex, html] = before;
    assert_has(&markdown, r"\<script\>x\</script\> 50% \*a\*");
    assert_has(&latex, r"50\% *a* $\backslash$input\{b\}");
    assert_has(&html, "&lt;script&gt;");
    assert_eq!(html.matches("<svg").count(), 2);
    // Table 6 counts the whole file, not the sample.
    assert_has(
        &html,
        "letter (stand-in)</th><td>15000</td><td>5000</td><td>26</td>",
    );
}

#[test]
fn marked_regions_are_filled_and_checked() {
    let sandbox = Sandbox::with_experiment(TINY);
    sandbox.experiment("--table 1 --method std");
    let marker = "<!-- reproduce --table 1 --dataset sim1 --method std,dense --brief -->";
    let example = format!("```\n{marker}\n```\n");
    let page = format!("Before\n{marker}\nstale\n<!-- /reproduce -->\n{example}After");
    sandbox.write("README.md", &page);
    sandbox.write("docs/results.md", &page);
    let report =
        |flags: &str| sandbox.run(&format!("report --out out --docs README.md docs {flags}"));

    let stale = report("--check");
    assert_eq!(stale.code, Some(1));
    assert_has(&stale.stderr, "results.md differs");
    assert_eq!(sandbox.read("README.md"), page);

    assert_eq!(report("").code, Some(0));
    let filled = sandbox.read("README.md");
    assert_has(
        &filled,
        &format!(
            "| {}^degmw (91.53, ",
            sandbox.cell("sim1", "std")["accuracy"]
        ),
    );
    assert_has(&filled, "| not run (93.55)");
    assert_has(&filled, "tiny scale, a reduced run");
    assert!(filled.starts_with("Before\n") && filled.ends_with(&format!("{example}After")));
    assert!(!filled.contains("stale"));
    assert_eq!(report("--check").code, Some(0));

    sandbox.write("out/tables.csv", "edited");
    assert_has(&report("--check").stderr, "tables.csv differs");

    for (broken, expected) in [
        (
            format!("{marker}\nkeep me"),
            "line 1 has no <!-- /reproduce -->",
        ),
        (page.replace("sim1", "sim9"), "unknown data set `sim9`"),
    ] {
        sandbox.write("README.md", &broken);
        assert_has(&report("").stderr, expected);
        assert_eq!(sandbox.read("README.md"), broken);
    }
}

#[test]
fn tables_7_to_9_of_the_paper_scale_are_the_papers() {
    let finished = Sandbox::new().run("--scale paper --table 7,8,9 --dataset sim3,cifar10");
    let tables = finished
        .stdout
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let decays = "0.0001, 0.0005, 0.001, 0.005, 0.01";
    for row in [
        "| sim3 | 10, 15, 20 | 400, 800, 1600 | 0.1, 0.2 |".to_owned(),
        format!("| sim3: std, dense, cmplx | 256, 512, 1024 | up to 10 | {decays} |"),
        format!("| cifar10: end-to-end | 32, 64, 128 | 5, 10 | {decays} |"),
        format!("| sim3: adaboost, additive | 4096, 8192, 16384 | up to 10 | {decays} |"),
        format!("| cifar10: adaboost, additive | 128, 256, 350, 512 | up to 10 | {decays} |"),
    ] {
        assert_has(&tables, &row);
    }
}
