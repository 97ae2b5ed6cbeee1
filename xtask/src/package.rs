//! `cargo xtask package`: installs the program as users will, and runs its demo away from the sources.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{cargo, target_folder};
use crate::crates::published;
use crate::shell::{Run, root, temporary_folder};

/// Makes the archives in `target/package`, and builds nothing.
pub fn archives() -> Result<()> {
    cargo("package --workspace --locked --allow-dirty --no-verify --quiet").run()
}

/// `source` adds to `cargo install` where the program comes from.
fn install_and_try(folder: &Path, source: impl FnOnce(&mut Command) -> &mut Command) -> Result<()> {
    let mut install = cargo("install --force --root .");
    source(install.current_dir(folder).env("CARGO_TARGET_DIR", folder.join("target"))).run()?;
    Command::new(folder.join("bin/hadrix")).current_dir(folder).arg("demo").run()
}

/// From the last commit with `--git`, and then from the archives alone.
pub fn run() -> Result<()> {
    let scratch = temporary_folder()?;
    let (folder, url) = (scratch.path(), format!("file://{}", root().display()));
    install_and_try(folder, |install| install.args(["--locked", "--git", &url, "hadrix"]))?;

    archives()?;
    let (target, mut patches, mut program) = (target_folder()?, Vec::new(), None);
    for package in published()? {
        let name = format!("{}-{}", package.name, package.version);
        let archive = target.join(format!("package/{name}.crate"));
        Command::new("tar").current_dir(folder).arg("-xzf").arg(archive).read()?;
        match &*package.name {
            "hadrix" => program = Some(name),
            // The registry may not have this version yet.
            other => patches.push(format!("--config=patch.crates-io.{other}.path={:?}", folder.join(name))),
        }
    }
    install_and_try(folder, |install| install.args(patches).arg("--path").args(program))
}
