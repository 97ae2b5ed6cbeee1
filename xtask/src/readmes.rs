//! Makes each crate's README of its front page.

use std::fs;

use anyhow::{Context, Result};

use crate::crates::{Crate, published};
use crate::shell::{read, renew};

const WITH_KERNELS: [&str; 4] = ["hadrix-kernels-cu", "hadrix-reconstruction", "hadrix-selections", "hadrix-trigger"];

/// `line`, with just the text of each link to an item, such as `` [`run`](Trigger::run) ``.
fn unlinked(line: &str) -> String {
    let (mut plain, mut rest) = (String::new(), line);
    while let Some((before, (text, after))) = rest.split_once('[').and_then(|(a, b)| Some((a, b.split_once(']')?))) {
        let target = after.strip_prefix('(').and_then(|after| after.split_once(')'));
        let is_in_code = (plain.matches('`').count() + before.matches('`').count()) % 2 == 1;
        let is_item = !is_in_code && target.map_or(text.starts_with('`'), |(target, _)| !target.contains("://"));
        plain += &if is_item { format!("{before}{text}") } else { format!("{before}[{text}]") };
        rest = target.filter(|_| is_item).map_or(after, |(_, after)| after);
    }
    plain + rest
}

fn markdown(source: &str) -> String {
    let (mut text, mut block) = (String::new(), None);
    for line in source.lines().map_while(|line| line.strip_prefix("//!")) {
        let line = line.strip_prefix(' ').unwrap_or(line);
        let shown = match (line.strip_prefix("```"), block) {
            (Some(_), Some(_)) => block.take().map(|_| line.to_owned()),
            (Some(""), None) => Some(format!("```{}", block.insert("rust"))),
            (Some(language), None) => Some(format!("```{}", block.insert(language))),
            (None, Some("rust")) if line == "#" || line.trim_start().starts_with("# ") => None,
            (None, Some(_)) => Some(line.to_owned()),
            (None, None) if line.starts_with('#') => Some(format!("#{line}")),
            (None, None) => Some(unlinked(line)),
        };
        text.extend(shown.map(|line| line + "\n"));
    }
    text
}

/// Rewrites those that are stale, or with `check`, fails if any is. The program has the workspace's own.
pub fn run(check: bool) -> Result<()> {
    for Crate { name, rust_version, folder, .. } in published()?.into_iter().filter(|it| it.name != "hadrix") {
        let front = markdown(&read(&folder.join("src/lib.rs"))?);
        let compiler = if WITH_KERNELS.contains(&&*name) { " and a C++17 compiler" } else { "" };
        let example = if front.contains('?') { "Examples belong in a function that returns a `Result`.\n" } else { "" };
        let text = format!(
            "<!-- Generated from src/lib.rs by `cargo xtask codegen`. -->\n\n# {name}\n\n{front}\n\
             It is a layer of hadrix, which takes LHCb raw data to a fitted physics result, and needs Rust {rust_version}{compiler}.\n\
             {example}The [API docs](https://docs.rs/{name}) have the rest, and [`hadrix`](https://crates.io/crates/hadrix) has the overview.\n\
             The licence is MIT or Apache-2.0, at your choice.\n"
        );
        renew(&folder.join("README.md"), &text, check)?;
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            fs::metadata(folder.join(licence)).with_context(|| format!("{name} needs a link to {licence}"))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_to_items_and_hidden_lines_go() {
        let source = "//! A [`B`], [its c](B::c), `d[0]` and [e](https://e.org).\n//! ```\n//! # use x;\n//! v[i](j);\n//! ```\nmod m;";
        let expected = "A `B`, its c, `d[0]` and [e](https://e.org).\n```rust\nv[i](j);\n```\n";
        assert_eq!(super::markdown(source), expected);
    }
}
