//! For the build script of a crate whose kernels use the headers of `hadrix-kernels-cu`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::Header;

fn variable(name: &str) -> io::Result<String> {
    let advice = "call this from the build script of a crate that has hadrix-kernels-cu in its [dependencies]";
    env::var(name).map_err(|_| io::Error::other(format!("{name} is not set; {advice}")))
}

/// Writes `header` as `NAME.cuh` in `OUT_DIR`, compiles each `.cu` file in `folder` for the CPU, and links them.
///
/// They can include that header and those of `hadrix-kernels-cu`, and get the flags with which the CPU rounds as a GPU
/// does. [`kernel!`](crate::kernel) then finds their kernels.
///
/// # Errors
/// If the crate does not depend on `hadrix-kernels-cu` directly, if the folder cannot be read, or if the C++ compiler
/// is absent or refuses a file.
pub fn compile(name: &str, header: Header, folder: impl AsRef<Path>) -> io::Result<()> {
    let (folder, out) = (folder.as_ref(), PathBuf::from(variable("OUT_DIR")?));
    let (headers, flags) = (variable("DEP_HADRIX_KERNELS_INCLUDE")?, variable("DEP_HADRIX_KERNELS_FLAGS")?);
    println!("cargo::rerun-if-changed={}\ncargo::rerun-if-changed={headers}", folder.display());
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    fs::write(out.join(format!("{name}.cuh")), header.finish())?;

    // Documentation links nothing.
    if env::var_os("DOCS_RS").is_some() {
        return Ok(());
    }
    let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        listed.map_err(|error| io::Error::new(error.kind(), format!("cannot read {}: {error}", folder.display())))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cu"));
    files.sort();
    let mut build = cc::Build::new();
    build.cpp(true).debug(false).includes([headers.into(), out]).flags(flags.split_whitespace()).files(files);
    build.try_compile(name).map_err(io::Error::other)
}
