//! The checks of the sources that run none of their code.

use std::process::Command;

use anyhow::Result;

use super::verdict::Outcome;
use super::wheel::Wheel;
use crate::cargo::cargo;
use crate::shell::{Run, root};

const MYPY: Wheel = Wheel { store: "mypy", package: "mypy", version: "2.5.0" };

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
        cargo("check --workspace --all-targets --all-features").env("RUSTFLAGS", "-Dwarnings").run()?;
        return Ok(missing("clippy"));
    }
    cargo("clippy --workspace --all-targets --all-features --keep-going -- -Dwarnings").run().map(Outcome::ran)
}

/// Fails on any warning of rustdoc, such as a broken link.
pub fn docs() -> Result<Outcome> {
    let variables = [("RUSTDOCFLAGS", "-Dwarnings"), ("DOCS_RS", "1")];
    cargo("doc --workspace --no-deps --keep-going").envs(variables).run().map(Outcome::ran)
}

/// Fails if a Python script has a wrong or missing type. The peers that the scripts import need not be installed.
pub fn python_types() -> Result<Outcome> {
    MYPY.provide(|folder| {
        Command::new("python3")
            .args(["-m", "mypy", "--strict", "--ignore-missing-imports", "--no-site-packages", "--cache-dir=/dev/null"])
            .arg(root().join("xtask/scripts"))
            .env("PYTHONPATH", folder)
            .run()
    })
}
