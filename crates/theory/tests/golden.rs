//! Checks every case of `bounds-golden.json`, whose values were computed to 50 digits.

use genboost_theory::*;
use ndarray::{Array2, Axis, aview1};
use serde::de::DeserializeOwned;
use serde_json::Value;

const TOLERANCE: f64 = 1e-10;

/// A case's inputs. A key that the case lacks is one that its formula does not read.
struct Inputs<'a>(&'a Value);

impl Inputs<'_> {
    fn get<T: DeserializeOwned>(&self, key: &str) -> T {
        T::deserialize(&self.0[key]).unwrap_or_else(|error| panic!("{key}: {error}"))
    }

    fn or<T: DeserializeOwned>(&self, key: &str, unread: T) -> T {
        self.0.get(key).map_or(unread, |_| self.get(key))
    }

    fn list(&self, key: &str) -> Vec<f64> {
        self.get(key)
    }

    fn margin_bound(&self) -> MarginBound {
        MarginBound {
            loss: self.get("loss"),
            classes: self.get("c"),
            margin: self.get("rho"),
            complexity: self.get("rad"),
            samples: self.get("m"),
            delta: self.get("delta"),
        }
    }

    fn ensemble(&self) -> EnsembleBound {
        EnsembleBound {
            loss: self.or("loss", 0.0),
            classes: self.get("c"),
            margin: self.get("rho"),
            complexity: self.or("rad", 0.0),
            families: self.get("p"),
            samples: self.get("m"),
            delta: self.or("delta", 0.5),
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule {
            scale: self.or("c0", 1.0),
            decay: self.or("s", 0.5),
        }
    }

    fn boosting(&self) -> BoostingBound {
        // The theorem's cases list a value for each round; a lemma's case has one number.
        let at = |key: &str, round: usize| {
            let value = &self.0[key];
            value.get(round).unwrap_or(value).as_f64().unwrap_or(0.0)
        };
        let round = |round| Round {
            slack: at("eps", round),
            block_complexity: at("r_g", round),
            score_complexity: at("r_wg", round),
        };
        BoostingBound {
            loss: LossConstants {
                lipschitz: self.get("L"),
                smoothness: self.or("M", 0.0),
            },
            scores: self.or("K", 1),
            head_norm: self.get("sigma"),
            block_norm: self.get("B"),
            initial_norm: self.or("F0", 0.0),
            edge: self.or("beta", 1.0),
            comparator_radius: self.or("Q", 0.0),
            initial_gap: self.or("gap0", 0.0),
            schedule: self.schedule(),
            batch: self.get("n"),
            delta: self.get("delta"),
            rounds: (0..self.or("T", self.or("t", 1))).map(round).collect(),
        }
    }

    fn rate(&self) -> Rate {
        Rate {
            exponent: self.get("alpha"),
            edge: self.get("beta"),
            schedule: self.schedule(),
            block_norm: self.get("B"),
            comparator_radius: self.get("Q"),
        }
    }

    fn sigmoid(&self) -> SigmoidBlocks {
        SigmoidBlocks {
            width: self.get("D"),
            inputs: self.get("d"),
            row_norm: self.get("Lambda"),
            input_norm: self.get("X"),
            batch: self.get("n"),
        }
    }

    fn class(&self, samples: &str) -> ClassComplexity {
        ClassComplexity {
            complexity: self.get("rad"),
            width: self.get("width"),
            samples: self.get(samples),
            delta: self.get("delta"),
        }
    }

    fn linear(&self) -> LinearClass {
        LinearClass {
            weight_norm: self.get("Lambda"),
            feature_norm: self.get("X"),
            samples: self.get("m"),
        }
    }

    fn trees(&self) -> Trees {
        Trees {
            thresholds: self.get("J"),
            samples: self.get("m"),
        }
    }

    fn tree(&self, splits: u64) -> TreeShape {
        TreeShape {
            splits,
            features: self.get("d"),
            samples: self.get("m"),
        }
    }

    fn pac_bayes(&self) -> PacBayes {
        PacBayes {
            loss: self.get("loss"),
            kl: self.get("KL"),
            samples: self.get("m"),
            delta: self.get("delta"),
        }
    }
}

fn evaluate(name: &str, x: &Inputs) -> Result<f64> {
    Ok(match name {
        "margin" => margin(aview1(&x.list("scores")), x.get("y"))?,
        "margin_loss" => Margins::new(x.list("margins"))?.loss(x.get("rho"))?,
        "ramp_loss" => Margins::new(x.list("margins"))?.ramp_loss(x.get("rho"))?,
        "kms_thm1" => x.margin_bound().quadratic()?.total(),
        "kms_thm2" => x.margin_bound().linear()?.total(),
        "kms_thm2_empirical" => x.margin_bound().linear_empirical()?.total(),
        "kms_n_printed" => x.ensemble().printed_draws()?.unproven_value(),
        "kms_n_proven" => x.ensemble().draws()?,
        "kms_n_lambert" => x.ensemble().stationary_draws()?,
        "kms_thm3_printed" => x.ensemble().printed()?.unproven_value(),
        "kms_thm3_arith" => x
            .ensemble()
            .printed_with_arithmetic_mended()?
            .unproven_value(),
        "kms_thm3_proven" => x.ensemble().bound()?.total(),
        "kms_thm3_at_n" => x.ensemble().at_draws(x.get("n"))?.total(),
        "kms_thm3_direct" => x.ensemble().direct()?.total(),
        "slr_eps" => WeakLearning {
            alignment: x.get("inner"),
            gradient_norm: x.get("grad_norm"),
            block_norm: x.get("B"),
        }
        .slack(x.get("beta"))?,
        "slr_prop41" => edge_from_weighted_error(x.get("beta"), x.get("n"))?,
        "slr_deviation_printed" => x.class("n").printed_uniform_deviation()?.unproven_value(),
        "slr_deviation_proven" => x.class("n").uniform_deviation()?.total(),
        "slr_e1_printed" => x
            .boosting()
            .printed_refit_error(x.get("t"))?
            .unproven_value(),
        "slr_e1_proven" => x.boosting().refit_error(x.get("t"))?.total(),
        "slr_e2_printed" => x.boosting().printed_gradient_error(1)?.unproven_value(),
        "slr_e2_proven" => x.boosting().gradient_error(1)?.total(),
        "slr_thm41_printed" => x.boosting().printed()?.unproven_value(),
        "slr_thm41_proven" => x.boosting().through_lemmas()?.total(),
        "slr_thm41_direct" => x.boosting().bound()?.total(),
        "slr_t0_printed" => x.rate().printed_burn_in()?.unproven_value(),
        "slr_t0_proven" => x.rate().burn_in()?,
        "sigmoid_rg_printed" => x.sigmoid().printed_block_complexity()?.unproven_value(),
        "sigmoid_rg_proven" => x.sigmoid().block_complexity()?,
        "sigmoid_rwg_proven" => x.sigmoid().score_complexity(x.get("K"), x.get("sigma"))?,
        "rad_expected" => x.class("m").expected()?,
        "rad_monte_carlo" => MonteCarlo {
            estimate: x.get("rad"),
            width: x.get("width"),
            samples: x.get("m"),
            draws: x.get("draws"),
        }
        .upper_bound(x.get("delta"))?,
        "rad_finite" => Behaviours {
            ln_count: x.get("ln_count"),
            width: x.get("width"),
            samples: x.get("m"),
        }
        .complexity()?,
        "rad_linear_l2" => x.linear().l2()?,
        "rad_linear_l1" => x.linear().l1(x.get("d"))?,
        "rad_stumps" => x.trees().stumps()?,
        "rad_tree_size" => x.trees().of_size(x.get("n"))?,
        "rad_tree_depth" => x.trees().of_depth(x.get("k"))?,
        "rad_tree_vc" => x.tree(x.get("n")).vc_complexity()?,
        "deepboost_penalty" => x.tree(x.get::<u64>("size") / 2).deepboost_penalty()?,
        "rad_stumps_exact" => {
            let rows: Vec<Vec<f64>> = x.get("rows");
            let rows = Array2::from_shape_fn((rows.len(), rows[0].len()), |(i, j)| rows[i][j]);
            Stumps::new(rows.view())?.exact()?
        }
        "maurer_head" => NormBoundedHead {
            loss: x.get("loss"),
            classes: x.get("c"),
            margin: x.get("rho"),
            weight_norm: x.get("Lambda"),
            feature_norm: x.get("X"),
            samples: x.get("m"),
            delta: x.get("delta"),
        }
        .bound()?
        .total(),
        "clopper_pearson" => HoldOut {
            errors: x.get("k"),
            samples: x.get("n"),
            delta: x.get("delta"),
        }
        .bound()?
        .total(),
        "kl_inverse" => kl_inverse(x.get("q"), x.get("b"))?,
        "pac_bayes_kl" => x.pac_bayes().gibbs()?.total(),
        "vote_first_order" => x.pac_bayes().first_order_vote()?.total(),
        "vote_tandem" => x.pac_bayes().tandem_vote()?.total(),
        "dirichlet_kl" => dirichlet_kl(&x.list("theta"), x.get("kappa"))?,
        "dirichlet_margin" => DirichletVote {
            loss: x.get("loss"),
            classes: x.get("c"),
            margin: x.get("rho"),
            concentration: x.get("kappa"),
            kl: x.get("KL"),
            samples: x.get("m"),
            delta: x.get("delta"),
        }
        .bound()?
        .total(),
        "gaussian_head" => GaussianHead {
            loss: x.get("loss"),
            distance: x.get("dist"),
            noise: x.get("sd"),
            samples: x.get("m"),
            delta: x.get("delta"),
        }
        .bound()?
        .total(),
        "gaussian_head_loss" => gaussian_head_loss(
            aview1(&x.list("scores")).insert_axis(Axis(0)),
            aview1(&[x.get("y")]),
            aview1(&[x.get("norm")]),
            x.get("sd"),
        )?,
        "deepboost_step" => DeepBoostStep {
            error: x.get("err"),
            penalty: x.get("P"),
            weight: x.get("alpha"),
        }
        .step()?,
        unknown => panic!("no formula is named {unknown}"),
    })
}

#[test]
fn every_reference_value_is_met() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("bounds-golden.json")).unwrap();
    assert!(!cases.is_empty());
    let mut misses = Vec::new();
    for case in &cases {
        let expected: f64 = case["value"].as_str().unwrap().parse().unwrap();
        match evaluate(case["name"].as_str().unwrap(), &Inputs(&case["inputs"])) {
            Ok(got) if (got - expected).abs() <= TOLERANCE * expected.abs() => {}
            got => misses.push(format!("{case} gave {got:?}")),
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
#[should_panic(expected = "no formula is named")]
fn an_unknown_name_fails() {
    evaluate("kms_thm4", &Inputs(&Value::Null)).unwrap();
}
