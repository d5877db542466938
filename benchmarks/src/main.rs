//! Does one job for the scripts in this folder. The job is the argument and the answer is the
//! output, both as JSON.

mod fit;
mod rows;
mod trees;

use std::time::Instant;
use std::{env, thread};

use anyhow::{Context, Result};
use genboost_cpu::{InstructionSet, measure};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Job {
    Export(rows::Export),
    Fit(Box<fit::Fit>),
    Peak { threads: usize },
    Trees(trees::Fit),
}

fn main() -> Result<()> {
    let job = env::args()
        .nth(1)
        .context("run this through `cargo xtask bench`")?;
    let answer = match serde_json::from_str(&job)? {
        Job::Export(export) => export.run()?,
        Job::Fit(fit) => fit.run()?,
        Job::Peak { threads } => peak(threads),
        Job::Trees(fit) => fit.run()?,
    };
    println!("{answer}");
    Ok(())
}

/// The best of five runs of nothing but multiply-adds, on all threads at once.
fn peak(threads: usize) -> Value {
    let set = InstructionSet::best();
    let run = |_| {
        let start = Instant::now();
        let done: u64 = thread::scope(|scope| {
            let spawn = |_| scope.spawn(|| measure::multiply_adds(set, 20_000_000));
            let threads = Vec::from_iter((0..threads).map(spawn));
            threads.into_iter().flat_map(|thread| thread.join()).sum()
        });
        2.0 * done as f64 / start.elapsed().as_secs_f64()
    };
    json!({ "flops": (0..5).map(run).fold(0.0, f64::max), "instructions": set.to_string() })
}
