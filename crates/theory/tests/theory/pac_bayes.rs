//! P11: the hold-out bound and the PAC-Bayes bounds.

use genboost_theory::strategies::{hold_out, log_uniform, loss, pac_bayes};
use genboost_theory::{HoldOut, PacBayes, dirichlet_kl, hoeffding, kl_inverse, vote_kl};
use proptest::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::seeded;

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn p11_clopper_pearson_beats_chernoff_beats_hoeffding(x in hold_out()) {
        let rate = x.errors as f64 / x.samples as f64;
        let chernoff = kl_inverse(rate, -x.delta.ln() / x.samples as f64)?;
        at_most!(x.bound()?.total(), chernoff);
        at_most!(chernoff, rate + hoeffding(x.samples, x.delta)?);
    }

    #[test]
    fn p11_clopper_pearson_is_monotone(x in hold_out(), factor in 1.0..3.0) {
        let total = x.bound()?.total();
        at_most!(total, HoldOut { errors: (x.errors + 1).min(x.samples), ..x }.bound()?.total());
        at_most!(total, HoldOut { delta: x.delta / factor, ..x }.bound()?.total());
        at_most!(HoldOut { samples: x.samples + 1, ..x }.bound()?.total(), total);
    }

    #[test]
    fn clopper_pearson_inverts_the_binomial_of_statrs(samples in 2..2000u64, rate in 0.0..0.9, delta in 0.001..0.999) {
        let errors = (rate * samples as f64) as u64;
        let upper = HoldOut { errors, samples, delta }.bound()?.total();
        prop_assert!((Binomial::new(upper, samples)?.cdf(errors) / delta - 1.0).abs() < 1e-8);
    }

    #[test]
    fn p11_kl_inverse_rises_in_both_arguments(loss in loss(), budget in log_uniform(1e-15, 50.0), factor in 1.0..3.0) {
        let upper = kl_inverse(loss, budget)?;
        prop_assert!(loss <= upper && upper <= 1.0);
        at_most!(upper, kl_inverse(loss * factor, budget)?);
        at_most!(upper, kl_inverse(loss, budget * factor)?);
    }

    #[test]
    fn p11_equal_weights_cost_nothing(voters in 1..500usize, weight in log_uniform(1e-6, 1e6)) {
        let weights = vec![weight; voters];
        prop_assert!(dirichlet_kl(&weights, voters as f64)? < 1e-9);
        prop_assert!(vote_kl(&weights)? < 1e-12);
    }

    #[test]
    fn the_vote_bounds_are_multiples_of_the_gibbs_bound(x in pac_bayes()) {
        prop_assert!((x.first_order_vote()?.total() / x.gibbs()?.total() - 2.0).abs() < 1e-12);
        let pairs = PacBayes { kl: 2.0 * x.kl, ..x };
        prop_assert!((x.tandem_vote()?.total() / pairs.gibbs()?.total() - 4.0).abs() < 1e-12);
    }
}

#[test]
fn one_voter_of_eight_costs_ln_8() {
    let kl = vote_kl(&[0.0, 0.0, 5.0, 0.0, 0.0, 0.0, 0.0, 0.0]).unwrap();
    assert!((kl - 8f64.ln()).abs() < 1e-15);
}
