//! What is wrong with an expression, and where.

use std::ops::Range;

/// A fault in the text of an expression.
///
/// It displays as the message alone, so that the caller can show [`Error::span`] in
/// whichever file the text came from.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

// Boxed, because every frame of the recursive passes holds several `Result`s.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    span: Range<usize>,
    message: String,
    help: Option<String>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not an expression.
    Syntax,
    /// The text is too long or too deeply nested.
    Limit,
    /// A variable, function, unit or text is unknown or ambiguous.
    Name,
    /// A number, a condition or text stands where another of these is needed.
    Type,
    /// Units disagree, or a literal has no unit to convert to.
    Unit,
    /// A function has the wrong number of arguments, or one that it cannot take.
    Argument,
}

impl Error {
    /// An error about the bytes `span` of the text, for a [`Scope`](crate::Scope) to return.
    pub fn new(kind: ErrorKind, span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, span, message: message.into(), help: None }))
    }

    /// Adds advice on how to mend the expression.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        self.with_optional_help(Some(help.into()))
    }

    pub(crate) fn with_optional_help(mut self, help: Option<String>) -> Self {
        self.0.help = help;
        self
    }

    /// The class of the fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The bytes of the text at fault. The range is empty only if the text is.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// Advice on how to mend the expression, where there is any.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}
