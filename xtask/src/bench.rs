//! `cargo xtask bench`: builds what the `scripts/bench*.sh` run.

use std::path::PathBuf;

use anyhow::Result;

use crate::bundle::Bundle;
use crate::cargo::{Executables, cargo, has_mpi};

/// What the script reads of the outside data.
const DATA: [&str; 5] = ["detector", "raw/upgrade_mc_minbias_scifi_v5.mdf", "truth/pvs", "truth/tracks", "velo-200"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run nothing; write the program, its data and run.sh here, for a host without Rust
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// What to measure; `all` is one CPU thread, and the GPU if there is one
    #[arg(long, value_parser = ["cpu", "cuda", "all"], default_value = "all")]
    device: String,
    /// Which part to measure
    #[arg(long, value_parser = ["trigger", "files", "fit", "threads", "ranks", "tables", "all"], default_value = "all")]
    part: String,
}

/// Runs the benchmarks, or writes their bundle.
pub fn run(args: &Args) -> Result<()> {
    let packages = "--package hadrix --bin hadrix --package hadrix-fit --example fit_speed \
        --package hadrix-tables --example read_speed --package hadrix-plot --example size_chart";
    // Another host may have no MPI.
    let has_mpi = args.bundle.is_none() && has_mpi();
    let features = if has_mpi { "hadrix-fit/baseline,hadrix/mpi" } else { "hadrix-fit/baseline" };
    let built = Executables::build(&mut cargo(&format!("build --release {packages} --features {features}")))?;
    let scripts = [
        include_str!("../scripts/bench-trigger.sh"),
        include_str!("../scripts/bench-fit.sh"),
        include_str!("../scripts/bench-ranks.sh"),
        include_str!("../scripts/bench.sh"),
    ];
    let script = format!(
        "default_device={} default_part={} has_mpi={has_mpi}\n\n{}",
        args.device,
        args.part,
        scripts.join("\n")
    );
    let mut bundle = Bundle::create(args.bundle.as_deref(), "bench", &script)?;
    bundle.add_executable("hadrix", built.get("hadrix")?)?;
    bundle.add_executable("fit_speed", built.get("fit_speed")?)?;
    bundle.add_executable("read_speed", built.get("read_speed")?)?;
    bundle.add_executable("size_chart", built.get("size_chart")?)?;
    bundle.write("jax_fit.py".as_ref(), include_bytes!("../scripts/jax_fit.py"))?;
    bundle.write("tails.toml".as_ref(), include_bytes!("../scripts/tails.toml"))?;
    bundle.write("table_speed.py".as_ref(), include_bytes!("../scripts/table_speed.py"))?;
    bundle.write("peak.toml".as_ref(), include_bytes!("../scripts/peak.toml"))?;
    bundle.write("roofit.py".as_ref(), include_bytes!("../scripts/roofit.py"))?;
    bundle.write("few_lines.toml".as_ref(), include_bytes!("../scripts/few_lines.toml"))?;
    bundle.add_data(&DATA)?;
    bundle.finish()
}
