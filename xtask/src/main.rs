//! The workspace's own tooling, run as `cargo xtask`. `docs/development.md` is its manual.
//!
//! It links only crates that need no C++, so that it still builds when the generated headers are stale.

mod api;
mod bench;
mod bundle;
mod cargo;
mod ci;
mod codegen;
mod crates;
mod fuzz;
mod package;
mod readmes;
mod shell;
mod test_gpu;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

/// Checks, generated code, GPU tests and benchmarks of the workspace.
#[derive(Debug, Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Run every check that needs no GPU
    Ci(ci::Args),
    /// Write the headers that Rust and CUDA C share, and the crates' READMEs
    Codegen {
        /// Write nothing, and fail if a file is stale
        #[arg(long)]
        check: bool,
    },
    /// Write the list of each crate's public items
    Api,
    /// Install the program from git and from the packaged crates, and run its demo
    Package,
    /// Fuzz the readers, and the decoders under sanitizers
    Fuzz(fuzz::Args),
    /// Run the tests on a GPU, compare it with the CPU, and run compute-sanitizer
    TestGpu(test_gpu::Args),
    /// Measure speed, efficiency and memory
    Bench(bench::Args),
}

fn generate(check: bool) -> Result<()> {
    codegen::run(check).and_then(|()| readmes::run(check))
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Ci(args) => ci::run(&args),
        Task::Codegen { check } => generate(check),
        Task::Api => api::run(false).and_then(|ran| ran.then_some(()).context(api::OTHER_RUST)),
        Task::Package => package::run(),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::TestGpu(args) => test_gpu::run(&args),
        Task::Bench(args) => bench::run(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
