//! One module for each command.

pub mod bench;
pub mod install;
pub mod pytest;
pub mod python;
pub mod reproduce;
pub mod setup;
pub mod test;
