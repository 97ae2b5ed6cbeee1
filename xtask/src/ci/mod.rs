//! `cargo xtask ci`: every check that needs no GPU.

mod layers;
mod lints;
mod manual;
mod nvrtc;
mod peers;
pub mod sanitizers;
mod verdict;
mod wheel;

use std::env;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::cargo::{cargo, has_mpi, tests};
use crate::shell::Run;
use crate::{generate, package};
use verdict::{Outcome, Verdict};

struct Step {
    name: &'static str,
    check: fn() -> Result<Outcome>,
}

/// The quick ones come first.
const STEPS: &[Step] = &[
    Step { name: "format", check: lints::format },
    Step { name: "generated", check: || generate(true).map(Outcome::ran) },
    Step { name: "layers", check: layers::check },
    Step { name: "package", check: || package::archives().map(Outcome::ran) },
    Step { name: "workflows", check: lints::workflows },
    Step { name: "mypy", check: lints::python_types },
    // It leaves the C++ out. After Clippy, that would have to be compiled twice.
    Step { name: "docs", check: lints::docs },
    Step { name: "clippy", check: lints::clippy },
    Step { name: "facade", check: || cargo("check --package hadrix --no-default-features").run().map(Outcome::ran) },
    Step { name: "tests", check: all_tests },
    Step { name: "tutorials", check: manual::tutorials },
    Step { name: "downstream", check: manual::downstream },
    Step { name: "peers", check: peers::check },
    Step { name: "nvrtc-12", check: || nvrtc::test(&nvrtc::CUDA_12) },
    Step { name: "nvrtc-13", check: || nvrtc::test(&nvrtc::CUDA_13) },
    Step { name: "asan-ubsan", check: || sanitizers::test(&sanitizers::MEMORY) },
];

fn all_tests() -> Result<Outcome> {
    tests("--no-fail-fast").run()?;
    Ok(if has_mpi() { Outcome::Ran } else { Outcome::Unavailable("all passed, but MPI is not installed".to_owned()) })
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run only these steps
    #[arg(value_name = "STEP", value_parser = PossibleValuesParser::new(STEPS.iter().map(|step| step.name)))]
    steps: Vec<String>,
}

fn is_hosted() -> bool {
    env::var("CI").is_ok_and(|value| value == "true")
}

/// Runs the steps, also those after one that fails, and prints a table of them.
pub fn run(args: &Args) -> Result<()> {
    let may_skip = !is_hosted();
    let chosen = STEPS.iter().filter(|step| args.steps.is_empty() || args.steps.iter().any(|name| name == step.name));
    let start = Instant::now();
    let (mut table, mut failed) = (String::new(), Vec::new());
    for Step { name, check } in chosen {
        eprintln!("\n== {name}");
        let step_start = Instant::now();
        let verdict = Verdict::of(check(), may_skip);
        eprintln!("== {name}: {verdict}");
        table += &format!("{name:12}{:6.1} s  {verdict}\n", step_start.elapsed().as_secs_f64());
        if matches!(verdict, Verdict::Failed(_)) {
            failed.push(*name);
        }
    }
    println!("\n{table}{:12}{:6.1} s", "total", start.elapsed().as_secs_f64());
    ensure!(failed.is_empty(), "not every step passed; to try again, run `cargo xtask ci {}`", failed.join(" "));
    Ok(())
}
