//! Builds the API docs, and keeps a list of each crate's public items.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::cargo::{cargo, target_folder};
use crate::crates::published;
use crate::shell::{Run, read, root, write};

const FILE: &str = "api.txt";
/// The version of rustdoc's JSON that `public-api` reads. It is that of the workspace's oldest Rust.
const FORMAT: &str = "\"format_version\":57}";
pub const OTHER_RUST: &str = "the public items can be listed only with the Rust of `rust-version` in Cargo.toml";

/// As docs.rs does: with no C++, no CUDA and no network. Any warning is an error.
pub fn build_docs() -> Result<()> {
    cargo("fetch --locked --quiet").run()?;
    let mut doc = cargo("doc --offline --lib --no-deps --keep-going");
    doc.args(published()?.iter().flat_map(|it| ["--package", &it.name]));
    doc.env("RUSTDOC", root().join("xtask/scripts/rustdoc-with-json.sh"));
    doc.envs([("RUSTDOCFLAGS", "-Dwarnings"), ("DOCS_RS", "1")]).run()
}

fn items(json: &Path) -> Result<BTreeSet<String>> {
    // What follows from a type's fields is left out, except that it may cross threads.
    let is_noise =
        |item: &String| ["Freeze", "Unpin", "UnwindSafe", "StructuralPartialEq"].iter().any(|it| item.contains(it));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let derived = ["clone", "eq", "fmt", "hash", "cmp", "partial_cmp"].map(|name| format!("::{name}(&self"));
    let is_implied = |item: &String| item.starts_with("pub fn") && derived.iter().any(|it| item.contains(it));
    let short = |item: String| {
        let paths = ["core::marker::", "core::result::", "core::option::", "alloc::string::", "alloc::vec::"];
        paths.iter().fold(item, |item, path| item.replace(path, ""))
    };
    Ok(api.items().map(ToString::to_string).filter(|item| !is_noise(item) && !is_implied(item)).map(short).collect())
}

/// Rewrites the lists, or with `check`, fails if any is stale. Returns false if this Rust cannot make them.
pub fn run(check: bool) -> Result<bool> {
    build_docs()?;
    let (docs, mut stale) = (target_folder()?.join("doc"), Vec::new());
    for package in published()? {
        let (json, path) = (docs.join(package.name.replace('-', "_") + ".json"), package.folder.join(FILE));
        if !read(&json)?.trim_end().ends_with(FORMAT) {
            return Ok(false);
        }
        let (now, before) = (items(&json)?, read(&path).unwrap_or_default().lines().map(String::from).collect());
        if now != before {
            before.difference(&now).for_each(|item| eprintln!("- {item}"));
            now.difference(&before).filter(|_| check).for_each(|item| eprintln!("+ {item}"));
            stale.push(package.name);
            if !check {
                write(&path, &now.iter().map(|item| format!("{item}\n")).collect::<String>())?;
            }
        }
    }
    ensure!(
        !check || stale.is_empty(),
        "the public items of {} have changed. One that was released must stay; for new ones, run `cargo xtask api`",
        stale.join(", ")
    );
    Ok(true)
}
