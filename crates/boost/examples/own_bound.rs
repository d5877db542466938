//! A bound of your own, alone and in a certificate.
//!
//! `cargo run -p genboost-boost --example own_bound`

use genboost_boost::theory::{self, Bound};
use genboost_boost::{ErrorBound, Evidence, Observed, Result};

/// Chebyshev's inequality for the mean of the errors, whose variance is at most `1 / 4m`.
#[derive(Debug)]
pub struct Chebyshev;

impl ErrorBound for Chebyshev {
    fn name(&self) -> &'static str {
        "Chebyshev"
    }

    fn bound(&self, observed: &Observed, delta: f64) -> theory::Result<Bound> {
        let rows = observed.rows as f64;
        let terms = [
            ("empirical loss", observed.errors as f64 / rows),
            ("confidence", (4.0 * rows * delta).sqrt().recip()),
        ];
        Bound::on_error(self.name(), &terms)
    }
}

fn main() -> Result<()> {
    let evidence = Evidence::of_errors(200, 5000)?;
    println!("{}\n", Chebyshev.bound(evidence.observed(), 0.05)?);
    println!("{}", evidence.with_bound(Chebyshev).certify(0.05)?);
    Ok(())
}
