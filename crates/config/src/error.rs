//! Errors that point into a file.

use std::fmt::Display;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// Why a file was refused. It prints with the file's name and the line at fault, underlined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error about the file `name` as a whole.
    pub fn whole_file(name: &str, message: impl Display) -> Self {
        Self(format!("{name}: {message}"))
    }

    pub(crate) fn at(name: &str, source: &str, span: Range<usize>, message: &str, help: Option<&str>) -> Self {
        let end = source.ceil_char_boundary(span.end);
        let span = source.floor_char_boundary(span.start.min(end))..end;
        let snippet = Snippet::source(source).path(name).annotation(AnnotationKind::Primary.span(span).label(help));
        Self(Renderer::plain().render(&[Level::ERROR.no_name().primary_title(message).element(snippet)]))
    }
}
