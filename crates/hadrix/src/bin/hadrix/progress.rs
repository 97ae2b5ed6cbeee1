//! Progress on standard error, shown only on a terminal.

use hadrix::files::Input;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

fn bar(total: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    total
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// A bar for reading these files. With a pipe among them, nobody knows how much is left.
pub fn for_files(paths: &[impl AsRef<std::path::Path>]) -> ProgressBar {
    let lengths =
        paths.iter().map(|path| Input::new(path).path().metadata().ok().filter(|it| it.is_file()).map(|it| it.len()));
    match lengths.sum() {
        Some(total) => {
            bar(Some(total), "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left")
        }
        None => bar(None, "{spinner} {decimal_bytes}, {decimal_bytes_per_sec}"),
    }
}

/// A bar for making this many events or toys.
pub fn for_items(total: u64, plural: &str) -> ProgressBar {
    bar(Some(total), &format!("{{wide_bar}} {{human_pos}} of {{human_len}} {plural}, {{eta}} left"))
}
