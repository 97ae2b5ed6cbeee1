//! The checks of the sources that run none of their code.

use std::process::Command;

use anyhow::Result;

use super::verdict::Outcome;
use super::wheel::Wheel;
use crate::api;
use crate::cargo::{cargo, has_mpi};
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
    let features = if has_mpi() { "--all-features" } else { "--features hadrix-fit/baseline,hadrix-fuzz/libfuzzer" };
    if !cargo("clippy --version").works() {
        cargo(&format!("check --workspace --all-targets {features}")).env("RUSTFLAGS", "-Dwarnings").run()?;
        return Ok(missing("clippy"));
    }
    cargo(&format!("clippy --workspace --all-targets {features} --keep-going -- -Dwarnings")).run().map(Outcome::ran)
}

/// Fails on any warning of rustdoc, and if a crate's public items are not those of its list.
pub fn docs() -> Result<Outcome> {
    Ok(if api::run(true)? { Outcome::Ran } else { Outcome::Unavailable(api::OTHER_RUST.to_owned()) })
}

/// Fails if actionlint objects to a workflow.
pub fn workflows() -> Result<Outcome> {
    if !Command::new("actionlint").arg("--version").works() {
        return Ok(Outcome::Unavailable("actionlint is not installed".to_owned()));
    }
    let workflows = root().join(".github/workflows").read_dir()?.map(|entry| Ok(entry?.path()));
    let mut lint = Command::new("actionlint");
    lint.current_dir(root()).args(["-config-file", ".github/actionlint.yaml"]);
    lint.args(workflows.collect::<Result<Vec<_>>>()?).run().map(Outcome::ran)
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
