//! The checks of the Rust sources that run none of their code.

use anyhow::Result;

use super::verdict::Outcome;
use crate::cargo::cargo;
use crate::shell::Run;

fn missing(component: &str) -> Outcome {
    Outcome::Unavailable(format!("{component} is not installed; run `rustup component add {component}`"))
}

/// Fails if rustfmt would change a file.
pub fn format() -> Result<Outcome> {
    if !cargo("fmt --version").works() {
        return Ok(missing("rustfmt"));
    }
    cargo("fmt --all --check").run().map(Outcome::ran)
}

/// Fails on any warning in any target. Without Clippy, the compiler's own warnings still count.
pub fn clippy() -> Result<Outcome> {
    if !cargo("clippy --version").works() {
        cargo("check --workspace --all-targets").env("RUSTFLAGS", "-Dwarnings").run()?;
        return Ok(missing("clippy"));
    }
    cargo("clippy --workspace --all-targets --keep-going -- -Dwarnings").run().map(Outcome::ran)
}

/// Fails on any warning of rustdoc, such as a broken link.
pub fn docs() -> Result<Outcome> {
    cargo("doc --workspace --no-deps --keep-going").env("RUSTDOCFLAGS", "-Dwarnings").run().map(Outcome::ran)
}
