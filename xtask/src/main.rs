//! The workspace's own tooling, run as `cargo xtask`. `docs/development.md` is its manual.
//!
//! It links only crates that need no C++, so that it still builds when the generated headers are stale.

mod bench;
mod bundle;
mod cargo;
mod ci;
mod codegen;
mod fuzz;
mod shell;
mod test_gpu;

use std::process::ExitCode;

use clap::Parser;

/// Checks, generated code, GPU tests and benchmarks of the workspace.
#[derive(Debug, Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Run every check that needs no GPU
    Ci(ci::Args),
    /// Write the headers that Rust and CUDA C share
    Codegen {
        /// Write nothing, and fail if a header is stale
        #[arg(long)]
        check: bool,
    },
    /// Fuzz the readers, and the decoders under sanitizers
    Fuzz(fuzz::Args),
    /// Run the tests on a GPU, compare it with the CPU, and run compute-sanitizer
    TestGpu(test_gpu::Args),
    /// Measure the trigger's speed, efficiency and memory
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Ci(args) => ci::run(&args),
        Task::Codegen { check } => codegen::run(check),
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
