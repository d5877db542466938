//! Runs the real `xtask` in a throwaway checkout, with mocks of Python, pip, cargo and `nvidia-smi`.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod commands;
mod mending;
mod sandbox;
mod setup;
