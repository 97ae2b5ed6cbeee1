//! Compiles the kernels with NVRTC from NVIDIA's wheels, which takes no GPU.

use anyhow::Result;

use super::verdict::Outcome;
use super::wheel::Wheel;
use crate::cargo::{ensure_selects_tests, tests};
use crate::shell::Run;

/// The tests that need NVRTC have this in their name.
const FILTER: &str = "nvrtc";

/// NVRTC for CUDA 12.
pub const CUDA_12: Wheel = Wheel { store: "nvrtc", package: "nvidia-cuda-nvrtc-cu12", version: "12.9.86" };
/// NVRTC for CUDA 13.
pub const CUDA_13: Wheel = Wheel { store: "nvrtc", package: "nvidia-cuda-nvrtc", version: "13.5.79" };

/// Runs the tests that need NVRTC with this one.
pub fn test(wheel: &Wheel) -> Result<Outcome> {
    wheel.provide(|folder| {
        // Unit tests do not count here: those in a module called `nvrtc` match without compiling anything.
        let mut integration_tests = tests("--quiet --test * --");
        ensure_selects_tests(integration_tests.arg(FILTER), &format!("with `{FILTER}` in its name"))?;
        tests("--quiet --tests --no-fail-fast --").arg(FILTER).env("HADRIX_NVRTC", folder).run()
    })
}
