//! `cargo xtask test-gpu`: builds what `scripts/test-gpu.sh` runs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, anyhow};
use hadrix_runtime::Device;

use crate::bundle::Bundle;
use crate::cargo::{Executables, cargo, ensure_selects_tests};

/// The integration tests that use a device.
const TESTS: [&str; 7] = ["runtime", "reconstruction", "selections", "trigger", "container", "fit", "cli"];

/// What those tests read of the outside data.
const DATA: [&str; 13] = [
    "detector",
    "fit/D0KpiData.csv.gz",
    "fit/Zmumu_Run2011A.csv",
    "fit/dimuon_mass_Run2010B.csv",
    "fit/goofit-dalitz.json",
    "fit/psi2S_Run2011A.csv",
    "fit/reference-fits.json",
    "fit/shapes.json",
    "raw",
    "truth/muon-hits",
    "truth/pvs",
    "truth/tracks",
    "velo-200",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run nothing; write the executables, their data and run.sh here, for a GPU host without Rust
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
}

/// Runs the GPU tests, or writes their bundle.
pub fn run(args: &Args) -> Result<()> {
    if args.bundle.is_none() {
        Device::cuda()
            .map_err(|cause| anyhow!("test-gpu needs a GPU, but {cause}. To test on another host, use --bundle DIR"))?;
    }
    // Cargo builds the program too, since `cli` is a test of its package.
    // Without MPI, which the other host may lack.
    let mut build = cargo("test --workspace --release --no-run");
    let built = Executables::build(build.args(TESTS.iter().flat_map(|name| ["--test", name])))?;

    let script = format!("tests='{}'\n\n{}", TESTS.join(" "), include_str!("../scripts/test-gpu.sh"));
    let mut bundle = Bundle::create(args.bundle.as_deref(), "test-gpu", &script)?;
    bundle.add_executable("hadrix", built.get("hadrix")?)?;
    for name in TESTS {
        ensure_selects_tests(&mut Command::new(built.get(name)?), &format!("in `{name}`"))?;
        bundle.add_executable(&format!("test-{name}"), built.get(name)?)?;
    }
    bundle.add_data(&DATA)?;
    bundle.finish()
}
