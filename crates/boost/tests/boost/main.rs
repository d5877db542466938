//! What a researcher plugs in or takes out, on the CPU engine. The examples supply the plug-ins.

#![allow(clippy::unwrap_used, reason = "tests")]

mod bounds;
mod common;
mod compositions;
mod files;
mod inputs;
mod losses;
mod rounds;

#[allow(dead_code, reason = "their `main` is not called")]
#[path = "../../examples"]
mod examples {
    pub mod compositions;
    pub mod own_bound;
    pub mod own_loss;
    pub mod weak_learner;
}
