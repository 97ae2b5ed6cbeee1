//! Keeps spreadsheets from running text as a formula, in a way that reading undoes.
//!
//! Such text gets an apostrophe in front. So does text that looks as if it had been given one already.

/// Whether a spreadsheet might call or refer to something on opening `text`. Labels such as `+-` and `-1` are safe.
pub(super) fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start();
    text.starts_with(['=', '@']) || (text.starts_with(['+', '-']) && text.contains(['(', '|', '!']))
}

pub(super) fn without_guard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}
