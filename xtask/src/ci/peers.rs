//! Has uproot, pyarrow and NumPy read the tables that the program writes.

use std::env;
use std::process::Command;

use anyhow::Result;

use super::verdict::Outcome;
use super::wheel::Wheel;
use crate::cargo::{Executables, integration_tests};
use crate::shell::{Run, root};

const UPROOT: Wheel = Wheel { store: "uproot", package: "uproot", version: "5.7.9" };
const PYARROW: Wheel = Wheel { store: "pyarrow", package: "pyarrow", version: "27.0.0" };

pub fn check() -> Result<Outcome> {
    let mut inner = Outcome::Ran;
    let outer = UPROOT.provide(|uproot| {
        inner = PYARROW.provide(|pyarrow| {
            // The tests have built the program already.
            let built = Executables::build(integration_tests(&["cli"]).arg("--no-run"))?;
            let mut python = Command::new("python3");
            python.arg("-B").arg(root().join("xtask/scripts/table_peers.py")).arg(built.get("hadrix")?);
            python.env("PYTHONPATH", env::join_paths([uproot, pyarrow])?).run()
        })?;
        Ok(())
    })?;
    Ok(if matches!(outer, Outcome::Ran) { inner } else { outer })
}
