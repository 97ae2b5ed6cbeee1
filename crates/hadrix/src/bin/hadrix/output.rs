//! Refuses output paths that would destroy data or mix two outputs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hadrix::files::{AtomicFile, Input, same_file};
use hadrix::tables::{Field, Location};

/// Endings of files that are of another format, or that a run reads: geometry, truth and configurations.
const FOREIGN: [&str; 9] = ["mdf", "jsonl", "mep", "root", "csv", "parquet", "npy", "bin", "toml"];

/// Whether `path` leads to the file or pipe that standard output or standard error goes to.
#[cfg(unix)]
fn is_a_standard_stream(path: &Path) -> bool {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    // A terminal or /dev/null can take both.
    let Some(target) = path.metadata().ok().filter(|target| !target.file_type().is_char_device()) else { return false };
    let is_target = |stream: BorrowedFd<'_>| {
        let metadata = stream.try_clone_to_owned().and_then(|stream| std::fs::File::from(stream).metadata());
        metadata.is_ok_and(|stream| (stream.dev(), stream.ino()) == (target.dev(), target.ino()))
    };
    is_target(std::io::stdout().as_fd()) || is_target(std::io::stderr().as_fd())
}

#[cfg(not(unix))]
fn is_a_standard_stream(_: &Path) -> bool {
    false
}

/// Checks that an output is none of `inputs`, and does not go where the messages do.
pub fn check_apart<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let path = &Location::of_output(path).path;
    let name = path.display();
    ensure!(
        path != Path::new("-") && !is_a_standard_stream(path),
        "cannot write {name}: the summary and the messages go there; name a file or a pipe of its own"
    );
    let is_input = inputs.into_iter().any(|input| same_file(Input::new(input).path(), path));
    ensure!(!is_input, "cannot write {name}: it is an input too");
    Ok(())
}

/// Checks that an output can be created, and holds nothing open that a signal would leave behind.
pub fn check_creatable(path: &Path) -> Result<()> {
    let path = &Location::of_output(path).path;
    // Opening and closing a pipe would end its reader's input.
    if !path.metadata().is_ok_and(|target| !target.is_file() && !target.is_dir()) {
        AtomicFile::create(path)?;
    }
    Ok(())
}

/// Checks the path for a table.
pub fn check_table<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    check_apart(path, inputs)?;
    hadrix::tables::check_writable(path)?;
    check_creatable(path)
}

/// The fields, with names that the format of `path` takes: a branch cannot be called `pt[0]`.
pub fn fields_for(path: &Path, fields: impl Iterator<Item = Field>, mut tell: impl FnMut(String)) -> Vec<Field> {
    const RESERVED: [char; 4] = ['[', ']', '/', ':'];
    let (path, mut fields) = (Location::of_output(path).path, Vec::from_iter(fields));
    let is_root = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("root"));
    for field in fields.iter_mut().filter(|field| is_root && field.name.contains(RESERVED)) {
        let name = field.name.replace(']', "").replace(RESERVED, "_");
        tell(format!("`{}` is called `{name}` in {}", field.name, path.display()));
        field.name = name;
    }
    fields
}

/// Checks the path for an output in the format whose usual ending is `format`.
pub fn check(path: &Path, format: &str) -> Result<()> {
    check_apart(path, [])?;
    let name = path.display();
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    ensure!(
        ending == format || !FOREIGN.contains(&&*ending),
        "cannot write {name}: this output is {}; give it a name that ends in .{format}",
        format.to_uppercase()
    );
    Ok(())
}
