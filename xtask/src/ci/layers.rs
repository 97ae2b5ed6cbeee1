//! Keeps each crate from pulling in what its users do not need.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::verdict::Outcome;
use crate::cargo::cargo;
use crate::shell::Run;

const WITHOUT_CPP: [&str; 16] = [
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
    "ranks",
    "fit",
];
const NEED_CPP: [&str; 2] = ["cc", "hadrix-kernels-cu"];

/// Each crate of `downstream/`, and the layers that it may build.
const DOWNSTREAM: [(&str, &str); 5] = [
    ("read-banks", "blocks raw-layout"),
    ("flatten-tree", "goofit-params"),
    ("own-kernel", "abi runtime"),
    ("own-shape", "abi blocks config expr files fit goofit-params minimize plot ranks runtime tables"),
    (
        "container",
        "abi blocks config detector event-model expr files kernels-cu ranks raw-layout reconstruction runtime \
         selections simulation tables trigger",
    ),
];

/// The packages that a user of `hadrix-NAME` builds besides.
fn dependencies(name: &str, options: &str) -> Result<Vec<String>> {
    let tree = cargo(&format!("tree --package hadrix-{name} --edges no-dev --prefix none {options}")).read()?;
    Ok(tree.lines().skip(1).filter_map(|line| line.split(' ').next()).map(String::from).collect())
}

/// A package that needs C++ among those, with all features on. `zstd` and `mpi`, which features bring, need only C.
fn cpp_dependency(name: &str) -> Result<Option<&'static str>> {
    // That of `abi` is for compiling kernels.
    let features = if name == "abi" { "" } else { "--all-features" };
    let all = dependencies(name, features)?;
    let in_c = ["zstd", "mpi"].iter().filter(|package| all.iter().any(|it| it == *package));
    let pruned: String = in_c.map(|package| format!(" --prune {package}")).collect();
    let rest = dependencies(name, &format!("{features}{pruned}"))?;
    Ok(NEED_CPP.into_iter().find(|package| rest.iter().any(|it| it == package)))
}

/// Fails if one of those crates has come to depend on C++, or an example on a further layer.
pub fn check() -> Result<Outcome> {
    let mut offences = BTreeSet::new();
    for name in WITHOUT_CPP {
        offences.extend(cpp_dependency(name)?.map(|it| format!("hadrix-{name} depends on {it}, and so needs C++")));
    }
    for (name, allowed) in DOWNSTREAM {
        let all = dependencies(&format!("example-{name}"), "")?;
        let layers = all.iter().filter_map(|package| package.strip_prefix("hadrix-"));
        let others = layers.filter(|layer| !allowed.split(' ').any(|it| it == *layer));
        offences.extend(others.map(|layer| format!("downstream/{name} pulls in hadrix-{layer}")));
    }
    ensure!(offences.is_empty(), "{}", Vec::from_iter(offences).join("; "));
    Ok(Outcome::Ran)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_crate_with_kernels_is_found_to_need_cpp() {
        assert_eq!(super::cpp_dependency("reconstruction").unwrap(), Some("cc"));
    }
}
