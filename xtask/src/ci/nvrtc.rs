//! Compiles the kernels with NVRTC from NVIDIA's wheels, which takes no GPU.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::verdict::Outcome;
use crate::cargo::{cargo, ensure_selects_tests, target_folder};
use crate::shell::{Run, create_folder, remove_folder};

/// The tests that need NVRTC have this in their name.
const FILTER: &str = "nvrtc";

/// A release of NVRTC as a Python package.
pub struct Wheel {
    package: &'static str,
    version: &'static str,
}

/// NVRTC for CUDA 12.
pub const CUDA_12: Wheel = Wheel { package: "nvidia-cuda-nvrtc-cu12", version: "12.9.86" };
/// NVRTC for CUDA 13.
pub const CUDA_13: Wheel = Wheel { package: "nvidia-cuda-nvrtc", version: "13.5.79" };

impl Wheel {
    /// Its folder in `store`. That appears by renaming, so it is complete if it exists.
    fn fetch(&self, store: &Path) -> Result<PathBuf> {
        create_folder(store)?;
        let lock = File::create(store.join("lock")).and_then(|file| file.lock().map(|()| file));
        let _lock = lock.with_context(|| format!("cannot lock {}", store.display()))?;

        let folder = store.join(self.version);
        if !folder.is_dir() {
            let partial = store.join("partial");
            remove_folder(&partial)?;
            Command::new("python3")
                .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"])
                .args(["--no-deps", "--only-binary=:all:", "--retries=2", "--target"])
                .arg(&partial)
                .arg(format!("{}=={}", self.package, self.version))
                .run()?;
            fs::rename(&partial, &folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        Ok(folder)
    }
}

/// Runs the tests that need NVRTC with this one, which the first call fetches.
pub fn test(wheel: &Wheel) -> Result<Outcome> {
    let folder = match wheel.fetch(&target_folder()?.join("nvrtc")) {
        Ok(folder) => folder,
        Err(cause) => {
            eprintln!("{cause:#}");
            let Wheel { package, version } = wheel;
            return Ok(Outcome::Unavailable(format!("cannot fetch {package} {version} with `python3 -m pip`")));
        }
    };
    // Unit tests do not count here: those in a module called `nvrtc` match without compiling anything.
    let mut integration_tests = cargo("test --quiet --workspace --test * --");
    ensure_selects_tests(integration_tests.arg(FILTER), &format!("with `{FILTER}` in its name"))?;
    let mut tests = cargo("test --quiet --workspace --tests --no-fail-fast --");
    tests.arg(FILTER).env("HADRIX_NVRTC", folder).run().map(Outcome::ran)
}
