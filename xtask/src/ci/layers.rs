//! Keeps the C++ compiler out of the crates that promise to build without one.

use anyhow::{Result, ensure};

use super::verdict::Outcome;
use crate::cargo::cargo;
use crate::shell::Run;

const WITHOUT_CPP: [&str; 14] = [
    "abi",
    "blocks",
    "files",
    "raw-layout",
    "event-model",
    "expr",
    "config",
    "goofit-params",
    "minimize",
    "tables",
    "plot",
    "detector",
    "runtime",
    "simulation",
];
const NEED_CPP: [&str; 2] = ["cc", "hadrix-kernels-cu"];

/// A package that needs C++ among those that a user of `hadrix-NAME` builds, with all its features on.
///
/// `zstd`, which features of three of them bring, needs only C.
fn cpp_dependency(name: &str) -> Result<Option<&'static str>> {
    let mut tree = cargo(&format!("tree --package hadrix-{name} --all-features --edges no-dev --prefix none"));
    let tree = tree
        .args(if ["blocks", "raw-layout", "tables"].contains(&name) { &["--prune", "zstd"][..] } else { &[] })
        .read()?;
    Ok(NEED_CPP.into_iter().find(|&package| tree.lines().any(|line| line.split(' ').next() == Some(package))))
}

/// Fails if one of those crates has come to depend on C++.
pub fn check() -> Result<Outcome> {
    let mut offences = Vec::new();
    for name in WITHOUT_CPP {
        offences.extend(cpp_dependency(name)?.map(|package| format!("hadrix-{name} depends on {package}")));
    }
    ensure!(offences.is_empty(), "{}, so cannot be built without C++", offences.join(" and "));
    Ok(Outcome::Ran)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_crate_with_kernels_is_found_to_need_cpp() {
        assert_eq!(super::cpp_dependency("reconstruction").unwrap(), Some("cc"));
    }
}
