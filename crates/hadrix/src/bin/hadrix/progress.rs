//! Progress on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

fn bar(total: u64, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {counts}, {{eta}} left"));
    ProgressBar::new(total)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// A bar for reading these files.
pub fn for_files(paths: &[impl AsRef<std::path::Path>]) -> ProgressBar {
    let total = paths.iter().flat_map(|path| path.as_ref().metadata()).map(|metadata| metadata.len()).sum();
    bar(total, "{decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}")
}

/// A bar for making this many events.
pub fn for_events(total: u64) -> ProgressBar {
    bar(total, "{human_pos} of {human_len} events")
}
