//! Fetches Python packages into the target folder.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::verdict::Outcome;
use crate::cargo::target_folder;
use crate::shell::{Run, create_folder, remove_folder};

/// A release of a Python package.
pub struct Wheel {
    /// The folder in the target folder that holds its releases.
    pub store: &'static str,
    pub package: &'static str,
    pub version: &'static str,
}

impl Wheel {
    /// Runs a check with the package's folder, which the first call fetches.
    pub fn provide(&self, check: impl FnOnce(PathBuf) -> Result<()>) -> Result<Outcome> {
        match self.fetch() {
            Ok(folder) => check(folder).map(Outcome::ran),
            Err(cause) => {
                eprintln!("{cause:#}");
                let Self { package, version, .. } = self;
                Ok(Outcome::Unavailable(format!("cannot fetch {package} {version} with `python3 -m pip`")))
            }
        }
    }

    /// The folder appears by renaming, so it is complete if it exists.
    fn fetch(&self) -> Result<PathBuf> {
        let store = target_folder()?.join(self.store);
        create_folder(&store)?;
        let lock = File::create(store.join("lock")).and_then(|file| file.lock().map(|()| file));
        let _lock = lock.with_context(|| format!("cannot lock {}", store.display()))?;

        let folder = store.join(self.version);
        if !folder.is_dir() {
            let partial = store.join("partial");
            remove_folder(&partial)?;
            Command::new("python3")
                .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"])
                .args(["--only-binary=:all:", "--retries=2", "--target"])
                .arg(&partial)
                .arg(format!("{}=={}", self.package, self.version))
                .run()?;
            fs::rename(&partial, &folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        Ok(folder)
    }
}
