//! Long runs of the targets in `crates/fuzz`, with libFuzzer.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::{Executables, cargo, target_folder};
use crate::ci::sanitizers::MEMORY;
use crate::shell::{Run, create_folder};

const DECODERS: &str = "decoders";
const TARGETS: [&str; 10] =
    ["mdf", "mep", "reports", "geometry", "root", "csv", "npy", "expression", "model", DECODERS];
/// What `cargo fuzz` uses to see which branches an input takes. It needs no nightly compiler.
const COVERAGE: &str = "--cfg=fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
/// An input that takes more seconds is a hang, and an allocation of more megabytes a bomb.
const LIMITS: [&str; 3] = ["-timeout=60", "-malloc_limit_mb=256", "-max_len=65536"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What to fuzz; by default each in turn
    #[arg(value_parser = TARGETS)]
    target: Option<String>,
    /// How long to fuzz each target
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    seconds: u32,
}

/// Builds the fuzzer for the target `name`, and gives the command that starts it.
fn fuzzer(name: &str, folder: &Path) -> Result<Command> {
    // Naming a target keeps the flags away from build scripts.
    let mut build = cargo("build --package hadrix-fuzz --example libfuzzer --target host-tuple --features libfuzzer");
    build.arg("--target-dir").arg(folder).env("RUSTFLAGS", COVERAGE);
    if name != DECODERS {
        build.arg("--no-default-features").args((name == "model").then_some("--features=model"));
        return Ok(Command::new(Executables::build(&mut build)?.get("libfuzzer")?));
    }
    ensure!(MEMORY.available(folder)?, "no program runs with the sanitizers; install their libraries");
    let built = Executables::build(MEMORY.instrument_with_coverage(&mut build))?;
    MEMORY.ensure_instrumented(built.get("libfuzzer")?)?;
    MEMORY.command(built.get("libfuzzer")?)
}

/// Fuzzes until the time is up or an input fails. The corpus is kept for the next run.
pub fn run(args: &Args) -> Result<()> {
    let folder = target_folder()?.join("fuzz");
    for name in TARGETS.into_iter().filter(|&name| args.target.as_deref().is_none_or(|wanted| wanted == name)) {
        let (corpus, findings) = (folder.join("corpus").join(name), folder.join("findings"));
        create_folder(&corpus)?;
        create_folder(&findings)?;
        let mut command = fuzzer(name, &folder)?;
        command.env("HADRIX_FUZZ_TARGET", name).env("HADRIX_FUZZ_CORPUS", &corpus).arg(&corpus).args(LIMITS);
        command.arg(format!("-artifact_prefix={}-", findings.join(name).display()));
        command.arg(format!("-max_total_time={}", args.seconds)).arg("-print_final_stats=1");
        command
            .run()
            .with_context(|| format!("fuzzing `{name}` failed; look for its input in {}", findings.display()))?;
    }
    Ok(())
}
