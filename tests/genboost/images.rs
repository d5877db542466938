//! Folders of images.

use image::{DynamicImage, Rgb, RgbImage};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::*;

const FIT_IMAGES: &str = "fit train --out model --image-size 8 --rounds 2 --width 8 --epochs 30";

/// Noisy pictures with a bright bar across or down, in mixed sizes, colours and formats.
pub fn draw(sandbox: &Sandbox, folder: &str, each: usize, seed: u64) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    for (class, number) in ["across", "down"]
        .into_iter()
        .flat_map(|c| (0..each).map(move |n| (c, n)))
    {
        let side = rng.gen_range(12..24);
        let picture = DynamicImage::from(RgbImage::from_fn(side, side, |x, y| {
            let place = if class == "across" { y } else { x };
            let light = if (side / 3..2 * side / 3).contains(&place) {
                180
            } else {
                0
            };
            Rgb([(); 3].map(|()| light + rng.gen_range(0..70)))
        }));
        let (picture, extension) = match number % 3 {
            0 => (picture, "JPG"),
            1 => (picture.grayscale(), "png"),
            _ => (picture.to_rgba8().into(), "png"),
        };
        let path = sandbox.path(&format!("{folder}/{class}/{number:02}.{extension}"));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        picture.save(path).unwrap();
    }
}

#[test]
fn a_folder_fits_predicts_evaluates_and_certifies() {
    let sandbox = Sandbox::new();
    draw(&sandbox, "train", 40, 1);
    draw(&sandbox, "test", 10, 2);
    sandbox.write("train/down/notes.txt", "not a picture");
    let ran = sandbox.ok(FIT_IMAGES);
    ran.warns_once(&["notes.txt"]);

    let other = if cfg!(feature = "torch") {
        "torch"
    } else {
        "auto"
    };
    for engine in ["cpu", other] {
        let rows = cells(
            &sandbox
                .ok(&format!("predict model test --engine {engine}"))
                .stdout,
        );
        assert_eq!((&*rows[0].join(","), rows.len()), ("file,prediction", 21));
        assert!(rows[1..].iter().all(|row| row[0].contains(&row[1])));
    }
    let one = sandbox.json("predict model test/down/01.png --proba");
    assert!(one["probabilities"]["down"].as_f64().unwrap() > 0.5);
    assert_eq!(
        sandbox.json("evaluate model test --report page.html")["accuracy"],
        1.0
    );
    assert_eq!(sandbox.json("certify model test")["rows"], 20);
    sandbox.refuses("certify model train", &["trained on"]);

    std::fs::remove_dir_all(sandbox.path("test/across")).unwrap();
    assert_eq!(sandbox.json("evaluate model test")["confusion"][1][1], 10);
    std::fs::rename(sandbox.path("test/down"), sandbox.path("test/up")).unwrap();
    sandbox.refuses("evaluate model test", &["\"up\"", "\"across\", \"down\""]);
    sandbox.write("table.csv", plants(5, 1));
    sandbox.refuses("predict model table.csv", &["reads images"]);
}

#[test]
fn mistakes_in_a_folder_are_named() {
    let sandbox = Sandbox::new();
    draw(&sandbox, "train", 6, 1);
    sandbox.ok(&format!("{FIT_IMAGES} --engine cpu"));
    sandbox.refuses(&format!("{FIT_IMAGES} --target kind"), &["no columns"]);
    sandbox.write(
        "train/down/cut.png",
        &sandbox.read("train/down/01.png")[..60],
    );
    sandbox.refuses(FIT_IMAGES, &["cut.png"]);
    std::fs::remove_dir_all(sandbox.path("train/down")).unwrap();
    sandbox.refuses(FIT_IMAGES, &["two classes", "across"]);
}

#[test]
fn a_time_limit_cuts_a_round_short_and_one_that_is_not_reached_changes_nothing() {
    let sandbox = Sandbox::new();
    draw(&sandbox, "train", 40, 1);
    sandbox.ok(FIT_IMAGES);
    let unlimited = sandbox.read("model");
    sandbox.ok(&format!("{FIT_IMAGES} --time-limit 1h"));
    assert!(sandbox.read("model") == unlimited);
    let ran = sandbox.ok("fit train --out model --epochs 1000000 --time-limit 0.3");
    ran.warns_once(&["time limit ended"]);
    assert_eq!(sandbox.json("evaluate model train")["rows"], 80);
}

#[test]
fn a_method_that_only_libtorch_convolves_takes_it_or_is_refused_at_the_start() {
    let sandbox = Sandbox::new();
    draw(&sandbox, "train", 6, 0);
    let fit = format!("{FIT_IMAGES} --method dense-sum --precision f32");
    let refused = sandbox.refuses(
        &format!("{fit} --engine cpu"),
        &["cannot train this method"],
    );
    assert!(!refused.stderr.contains("round 1"));
    match cfg!(feature = "torch") {
        true => assert_has(&sandbox.ok(&fit).stderr, &["round 2"]),
        false => drop(sandbox.refuses(&fit, &["needs libtorch"])),
    }
}
