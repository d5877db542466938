//! The `genboost` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    genboost::command::main(std::env::args_os().skip(1).collect()).into()
}
