//! The workspace's packages, as Cargo describes them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cargo::metadata;

/// A package that is published.
pub struct Crate {
    pub name: String,
    pub version: String,
    pub rust_version: String,
    pub folder: PathBuf,
}

/// All those, in the order of their folders.
pub fn published() -> Result<Vec<Crate>> {
    let one = |package: &Value| {
        let text = |key: &str| package[key].as_str().with_context(|| format!("{} has no {key}", package["name"]));
        Ok(Crate {
            name: text("name")?.to_owned(),
            version: text("version")?.to_owned(),
            rust_version: text("rust_version")?.to_owned(),
            folder: Path::new(text("manifest_path")?).with_file_name(""),
        })
    };
    let metadata = metadata()?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let mut all = packages.filter(|package| package["publish"].is_null()).map(one).collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| a.folder.cmp(&b.folder));
    Ok(all)
}
