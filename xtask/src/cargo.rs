//! Calls Cargo, and finds what it built.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{Run, root};

/// Cargo in the workspace's folder, with these arguments, which are split at spaces.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root()).args(arguments.split_whitespace());
    command
}

/// What Cargo knows of the workspace's own packages.
pub fn metadata() -> Result<Value> {
    Ok(serde_json::from_str(&cargo("metadata --no-deps --format-version 1").read()?)?)
}

/// Where Cargo builds: `target/`, unless `CARGO_TARGET_DIR` or Cargo's configuration says otherwise.
pub fn target_folder() -> Result<PathBuf> {
    metadata()?["target_directory"].as_str().map(PathBuf::from).context("`cargo metadata` names no target folder")
}

/// Whether the feature `mpi` can be built and tested here.
pub fn has_mpi() -> bool {
    static FOUND: LazyLock<bool> =
        LazyLock::new(|| ["mpicc", "mpirun"].iter().all(|program| Command::new(program).arg("--version").works()));
    *FOUND
}

/// `cargo test` with these arguments, and with MPI if it is installed.
///
/// Selecting the whole workspace keeps the dependencies' features the same for any choice, so nothing is built twice.
pub fn tests(arguments: &str) -> Command {
    cargo(&format!("test --workspace {} {arguments}", if has_mpi() { "--features hadrix/mpi" } else { "" }))
}

/// The same for the integration tests with these names.
pub fn integration_tests(names: &[&str]) -> Command {
    let mut command = tests("");
    command.args(names.iter().flat_map(|name| ["--test", name]));
    command
}

/// Fails unless `command`, a test executable or a `cargo test ... --`, selects a test. A run of none would pass.
pub fn ensure_selects_tests(command: &mut Command, what: &str) -> Result<()> {
    let list = command.arg("--list").read()?;
    ensure!(list.lines().any(|line| line.ends_with(": test")), "there is no test {what}");
    Ok(())
}

/// The programs and integration tests of a build, by the name of their target.
pub struct Executables(BTreeMap<String, PathBuf>);

impl Executables {
    /// Runs `command`, a `cargo build` or a `cargo test --no-run`.
    pub fn build(command: &mut Command) -> Result<Self> {
        let messages = command.arg("--message-format=json-render-diagnostics").read()?;
        let executable = |line: &str| {
            let message: Value = serde_json::from_str(line).ok()?;
            Some((message["target"]["name"].as_str()?.to_owned(), message["executable"].as_str()?.into()))
        };
        Ok(Self(messages.lines().filter_map(executable).collect()))
    }

    /// The file of the target with this name.
    pub fn get(&self, name: &str) -> Result<&Path> {
        self.0.get(name).map(PathBuf::as_path).with_context(|| format!("Cargo built no executable called `{name}`"))
    }
}
