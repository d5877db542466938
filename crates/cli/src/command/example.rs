//! `genboost example`

use std::fmt::Write;

use anyhow::Result;
use clap::Args;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::output;

const HEADER: &str =
    "customer,contract,months,monthly_fee,gigabytes,support_calls,autopay,churned\n";
const BYTES_AT_ONCE: usize = 1 << 16;

#[derive(Args)]
pub struct Arguments {
    /// The customers to make up
    #[arg(long, value_name = "N", default_value_t = 4000)]
    rows: usize,
    /// Another seed gives other customers from the same source
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(&Arguments { rows, seed }: &Arguments) -> Result<()> {
    let (mut rng, mut text) = (ChaCha8Rng::seed_from_u64(seed), HEADER.to_owned());
    for number in 1..=rows {
        writeln!(text, "C{seed}-{number:05},{}", customer(&mut rng))?;
        if text.len() >= BYTES_AT_ONCE {
            output::write(std::mem::take(&mut text).as_bytes())?;
        }
    }
    output::write(text.as_bytes())
}

/// Those who are new, are free to go, keep calling or pay much for little use are the likelier to leave.
fn customer(rng: &mut impl Rng) -> String {
    let contracts = [
        ("monthly", 0.0),
        ("monthly", 0.0),
        ("one year", -1.8),
        ("two years", -3.2),
    ];
    let (contract, bond) = contracts[rng.gen_range(0..4_u32) as usize];
    let months = (1.0 + 71.0 * rng.r#gen::<f64>().powf(1.5)).round();
    let (fee, gigabytes): (f64, f64) = (
        rng.gen_range(20.0..110.0),
        60.0 * rng.r#gen::<f64>().powi(2),
    );
    let calls = (0..9).take_while(|_| rng.gen_bool(0.5)).count();
    let autopay = rng.gen_bool(0.6);
    let log_odds = -2.6
        + bond
        + 3.5 * (-months / 12.0).exp()
        + 1.1 * calls.saturating_sub(1) as f64
        + 0.05 * (fee - 40.0 - 2.0 * gigabytes).max(0.0)
        - f64::from(autopay);
    let churned = rng.gen_bool(1.0 / (1.0 + (-log_odds).exp()));
    let [autopay, churned] = [autopay, churned].map(|truth| if truth { "yes" } else { "no" });
    format!("{contract},{months},{fee:.2},{gigabytes:.1},{calls},{autopay},{churned}")
}
