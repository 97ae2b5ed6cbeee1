//! Strings, and where each of their characters is written.

use std::ops::Range;

/// A string of a [`File`](crate::File).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// The string, with its escapes resolved.
    pub value: String,
    /// Where it stands in the file, with its quotes.
    pub span: Range<usize>,
}

impl Text {
    /// Where the bytes `within` of the value stand in `source`, unless this is no string of that source.
    pub(crate) fn locate(&self, source: &str, within: Range<usize>) -> Option<Range<usize>> {
        let quoted = source.get(self.span.clone())?;
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| quoted.starts_with(quote))?;
        let has_escapes = quote.starts_with('"');
        let mut rest = &quoted[quote.len()..];
        // A line end straight after the opening quotes is no part of the value.
        rest = rest.strip_prefix('\n').unwrap_or(rest);

        let position = |rest: &str| self.span.end - rest.len();
        let (mut start, mut end) = (None, position(rest));
        for (index, character) in self.value.char_indices().take_while(|&(index, _)| index < within.end) {
            if has_escapes {
                rest = skip_continuations(rest);
            }
            if index >= within.start {
                start.get_or_insert(position(rest));
            }
            rest = match rest.as_bytes() {
                [b'\\', b'x', ..] if has_escapes => rest.get(4..),
                [b'\\', b'u', ..] if has_escapes => rest.get(6..),
                [b'\\', b'U', ..] if has_escapes => rest.get(10..),
                [b'\\', ..] if has_escapes => rest.get(2..),
                _ => rest.strip_prefix(character),
            }?;
            end = position(rest);
        }
        Some(start.unwrap_or(end)..end)
    }
}

/// A backslash at the end of a line stands for nothing, and neither does the white space after it.
fn skip_continuations(mut rest: &str) -> &str {
    const SPACE: [char; 3] = [' ', '\t', '\n'];
    while let Some(after) = rest.strip_prefix('\\').filter(|after| after.starts_with(SPACE)) {
        rest = after.trim_start_matches(SPACE);
    }
    rest
}
