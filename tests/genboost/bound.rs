//! `bound`. The formulas have their own tests; these check that each flag reaches its symbol.

use approx::assert_relative_eq;

use crate::sandbox::*;

const MARGIN: &str =
    "--loss 0.05 --classes 26 --margin 0.5 --complexity 0.001 --samples 1000000 --delta 0.01";

fn totals(arguments: &str) -> Vec<f64> {
    let answer = Sandbox::new().json(&format!("bound {arguments}"));
    let bounds = answer["bounds"].as_array().unwrap().iter();
    bounds
        .map(|bound| bound["total"].as_f64().unwrap())
        .collect()
}

#[test]
fn the_margin_bounds_are_the_papers_formulas() {
    let confidence = (100_f64.ln() / 2e6).sqrt();
    let margin = totals(&format!("margin {MARGIN}"));
    assert_relative_eq!(
        margin[0],
        0.05 + 4.0 * 26.0 * 0.002 + confidence,
        epsilon = 1e-12
    );
    assert_relative_eq!(
        margin[1],
        0.05 + 2.0 * 676.0 * 0.002 + confidence,
        epsilon = 1e-12
    );
    let direct = totals(&format!("ensemble {MARGIN} --families 4"))[1];
    assert_relative_eq!(
        direct,
        margin[0] + 208.0 * (4_f64.ln() / 2e6).sqrt(),
        epsilon = 1e-12
    );
    let hold_out = totals("hold-out --errors 0 --samples 100");
    assert_relative_eq!(hold_out[0], 1.0 - 0.05_f64.powf(0.01), epsilon = 1e-12);

    let question = "bound samples --gap 0.1 --classes 10 --margin 0.5";
    let needed = ((80.0 + (20_f64.ln() / 2.0).sqrt()) / 0.1).powi(2).ceil();
    assert_eq!(Sandbox::new().json(question)["linear"], needed);
}

#[test]
fn one_round_of_boosting_is_the_recurrence_by_hand() {
    let total = totals(
        "boosting --rounds 1 --batch 10000 --classes 3 --edge 0.5 --slack 0.01 --scale 0.1 \
         --decay 0.7 --head-norm 2 --block-norm 4 --comparator-radius 10 --score-complexity 0.03",
    );
    let descent = (1.0 - 0.1 * 0.5 * 4.0 / 10.0) * 3_f64.ln() + 0.25 * 0.8 * 0.8 + 0.1 * 0.01;
    let deviation = 2_f64.sqrt() * 2.0 * (0.4 + 0.2) * (2.0 * 60_f64.ln() / 1e4).sqrt();
    assert_relative_eq!(
        total[0],
        descent + 4.0 * 0.1 * 0.03 + deviation,
        epsilon = 1e-12
    );
}

#[test]
fn the_words_set_apart_what_is_no_guarantee() {
    let sandbox = Sandbox::new();
    assert_has(
        &sandbox.ok(&format!("bound margin {MARGIN}")).stdout,
        &["vacuous"],
    );
    let ensemble = sandbox.ok(&format!("bound ensemble {MARGIN} --families 4"));
    assert_has(&ensemble.stdout, &["Not a guarantee", "not peer reviewed"]);
    sandbox.refuses("bound hold-out --errors 5 --samples 4", &["errors"]);
}
