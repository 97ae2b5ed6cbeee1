//! `cargo xtask bench`: builds what `scripts/bench.sh` runs.

use std::path::PathBuf;

use anyhow::Result;

use crate::bundle::Bundle;
use crate::cargo::{Executables, cargo};

/// What the script reads of the outside data.
const DATA: [&str; 4] =
    ["detector/beamline.bin", "detector/velo_geometry.bin", "raw/upgrade_mc_minbias_scifi_v5.mdf", "velo-200"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run nothing; write the program, its data and run.sh here, for a host without Rust
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// What to measure; `all` is one CPU thread, and the GPU if there is one
    #[arg(long, value_parser = ["cpu", "cuda", "all"], default_value = "all")]
    device: String,
}

/// Runs the benchmarks, or writes their bundle.
pub fn run(args: &Args) -> Result<()> {
    let built = Executables::build(&mut cargo("build --release --package hadrix --bin hadrix"))?;
    let script = format!("default_device={}\n\n{}", args.device, include_str!("../scripts/bench.sh"));
    let mut bundle = Bundle::create(args.bundle.as_deref(), "bench", &script)?;
    bundle.add_executable("hadrix", built.get("hadrix")?)?;
    bundle.add_data(&DATA)?;
    bundle.finish()
}
