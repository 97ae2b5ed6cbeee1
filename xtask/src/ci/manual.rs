//! Runs the commands of the README and the tutorials, as their readers will.
//!
//! A page's blocks marked `sh` run in order, in one shell and in a new folder. Each line of a block marked `text` must
//! then be in what the last one printed, give or take spaces; `...` stands for anything.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::verdict::Outcome;
use crate::cargo::{Executables, integration_tests, target_folder};
use crate::shell::{Run, read, root, temporary_folder};

const PAGES: [&str; 4] =
    ["README.md", "docs/tutorials/trigger.md", "docs/tutorials/fit.md", "docs/tutorials/dalitz.md"];
const EXTENDING: &str = "docs/tutorials/extending.md";
/// Printed after each block.
const MARK: &str = "\u{1e}";

/// Each block of commands, and what it is said to print.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for (language, body) in page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        match (language, found.last_mut()) {
            ("sh", _) => found.push((body, "")),
            ("text", Some(last)) => last.1 = body,
            _ => {}
        }
    }
    found
}

/// The first line of `said` that is not in `printed`.
fn missing<'a>(said: &'a str, printed: &str) -> Option<&'a str> {
    let squeezed = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let has = |line: &str, wanted: &str| {
        let line = squeezed(line);
        wanted.split("...").try_fold(&*line, |rest, part| Some(rest.split_once(&squeezed(part))?.1)).is_some()
    };
    said.lines().find(|wanted| !printed.lines().any(|line| has(line, wanted)))
}

fn follow(name: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<()> {
    eprintln!("following {name}");
    let (page, folder) = (read(&root().join(name))?, temporary_folder()?);
    let blocks = blocks(&page);
    ensure!(!blocks.is_empty(), "{name} has no commands");
    // The pages name files from the top of the checkout.
    Command::new("cp").arg("-r").args(["docs", "downstream"].map(|it| root().join(it))).arg(folder.path()).read()?;
    let script: String = blocks.iter().map(|(commands, _)| format!("{commands}\nprintf '{MARK}'\n")).collect();
    let mut shell = Command::new("sh");
    let output = prepare(shell.args(["-ec", &format!("exec 2>&1\n{script}")]).current_dir(folder.path())).output();
    let output = output.context("cannot start sh")?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let ends = printed.matches(MARK).count();
    for (index, ((commands, said), printed)) in blocks.iter().zip(printed.split(MARK)).enumerate() {
        ensure!(index < ends, "in {name}, this failed ({}):\n{commands}\n\n{printed}", output.status);
        if let Some(line) = missing(said, printed) {
            anyhow::bail!("in {name}, this does not print `{line}`:\n{commands}\n\n{printed}");
        }
    }
    Ok(())
}

/// The pages that use the program.
pub fn tutorials() -> Result<Outcome> {
    // The tests have built the program already.
    let built = Executables::build(integration_tests(&["cli"]).arg("--no-run"))?;
    let others = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(
        built.get("hadrix")?.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&others)),
    )?;
    PAGES.iter().try_for_each(|page| follow(page, |shell| shell.env("PATH", &path))).map(Outcome::ran)
}

/// The page that builds and runs the crates of `downstream/` outside the workspace.
pub fn downstream() -> Result<Outcome> {
    let (page, target) = (read(&root().join(EXTENDING))?, target_folder()?.join("downstream"));
    for example in root().join("downstream").read_dir()? {
        let name = example?.file_name();
        ensure!(page.contains(&format!("\ntry {}", name.display())), "{EXTENDING} does not try {}", name.display());
    }
    follow(EXTENDING, |shell| shell.env("HADRIX", root()).env("CARGO_TARGET_DIR", target)).map(Outcome::ran)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_belongs_to_the_block_before_it() {
        let page = "A\n```sh\nls\n```\nB\n```toml\nx\n```\n```sh\npwd\n```\n```text\n/\n```\n";
        assert_eq!(blocks(page), [("ls", ""), ("pwd", "/")]);
    }

    #[test]
    fn a_line_must_be_printed_in_its_order() {
        assert_eq!(missing("a  b ... d\nmu", "x\na b c d\nmu 1"), None);
        assert_eq!(missing("mu\nd ... a", "a b c d\nmu 1"), Some("d ... a"));
    }
}
