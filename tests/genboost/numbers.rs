//! Targets that are numbers.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::*;

const FIT_PRICE: &str = "fit train.csv --target price --out model --rounds 2 --width 16";

/// Columns `area,town,stars,price`. The price has noise of up to 5,000 each way.
fn houses(rows: usize, seed: u64) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let row = |_| {
        let (area, town): (f64, usize) = (rng.gen_range(30.0..200.0), rng.gen_range(0..3));
        let price = area * [1000.0, 2000.0, 3500.0][town] + rng.gen_range(-5000.0..5000.0);
        let (town, stars) = (["Ash", "Bray", "Cole"][town], (area / 40.0) as usize + 1);
        format!("{area:.2},{town},{stars},{price:.2}\n")
    };
    "area,town,stars,price\n".to_owned() + &String::from_iter((0..rows).map(row))
}

fn last_column(table: &str) -> Vec<f64> {
    Vec::from_iter(
        cells(table)[1..]
            .iter()
            .map(|row| row.last().unwrap().parse().unwrap()),
    )
}

#[test]
fn every_command_takes_a_model_of_numbers() {
    let (sandbox, test) = (Sandbox::with(&houses(400, 1)), houses(300, 2));
    sandbox.write("test.csv", &test);
    assert_has(&sandbox.ok(FIT_PRICE).stderr, &["a number", "regression"]);

    let (truths, found) = (
        last_column(&test),
        last_column(&sandbox.ok("predict model test.csv").stdout),
    );
    let misses = Vec::from_iter(
        truths
            .iter()
            .zip(found)
            .map(|(truth, found)| (truth - found).abs()),
    );
    let rmse = (misses.iter().map(|miss| miss * miss).sum::<f64>() / 300.0).sqrt();
    let figures = sandbox.json("evaluate model test.csv --report page.html");
    let figure = |name: &str| figures[name].as_f64().unwrap();
    assert!((figure("rmse") / rmse - 1.0).abs() < 1e-4);
    assert!((figure("mae") * 300.0 / misses.iter().sum::<f64>() - 1.0).abs() < 1e-4);
    assert!(figure("r_squared") > 0.99 && figure("baseline_rmse") > 10.0 * rmse);
    assert!(sandbox.holds("page.html", "Residuals") && !sandbox.holds("page.html", "NaN"));
    for command in ["evaluate model test.csv", "inspect model"] {
        let said = sandbox.ok(command).stdout;
        assert!(
            said.contains("RMSE") && !said.contains("NaN") && !said.contains("ccuracy"),
            "{said}"
        );
    }

    let share = misses.iter().filter(|&&miss| miss > 6000.0).count() as f64 / 300.0;
    let bound = sandbox.json("certify model test.csv --tolerance 6000")["error_bound"].as_f64();
    assert!((share..share + 0.06).contains(&bound.unwrap()));
    sandbox.refuses("certify model test.csv", &["--tolerance"]);
    sandbox.refuses("certify model train.csv --tolerance 6000", &["trained on"]);
    sandbox.refuses("predict model test.csv --proba", &["--proba"]);

    let whole = sandbox.read("model");
    sandbox.ok(&FIT_PRICE.replace("--rounds 2", "--rounds 1"));
    sandbox.ok(&format!("{FIT_PRICE} --resume"));
    assert!(sandbox.read("model") == whole);
}

#[test]
fn few_whole_numbers_are_classes_unless_the_task_says_otherwise() {
    let sandbox = Sandbox::with(&houses(200, 1));
    let fit = "fit train.csv --target stars --out model --effort fast";
    assert_has(&sandbox.ok(fit).stderr, &["5 classes", "--task regress"]);
    sandbox.ok(&format!("{fit} --task regress"));
    assert!(
        sandbox.json("evaluate model train.csv")["r_squared"]
            .as_f64()
            .unwrap()
            > 0.9
    );
    assert_has(&sandbox.ok("inspect model").stdout, &["effort fast"]);
    sandbox.refuses(
        "fit train.csv --target town --out model --task regress",
        &["town", "number"],
    );
}

#[test]
fn weights_move_the_prediction_and_a_word_in_the_target_is_refused() {
    let rows = (0..200).map(|row| {
        format!(
            "{},{},{}\n",
            row % 2,
            [1, 9][row / 100],
            10.0 * (row / 100) as f64 + row as f64 / 1e3
        )
    });
    let table = "x,w,y\n".to_owned() + &String::from_iter(rows);
    let sandbox = Sandbox::with(&table);
    sandbox.ok("fit train.csv --target y --weight w --out model --effort fast");
    let found = last_column(&sandbox.ok("predict model train.csv").stdout);
    assert!(
        found.iter().all(|number| (8.5..9.7).contains(number)),
        "{found:?}"
    );
    sandbox.write("train.csv", table + "1,1,<0.1\n");
    sandbox.refuses("fit train.csv --target y --out model", &["<0.1"]);
}
