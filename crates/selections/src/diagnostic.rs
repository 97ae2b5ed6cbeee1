//! Errors that point into a configuration file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// Why a configuration was refused. It prints with the file's name and the line at fault, underlined.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

/// A configuration's name and text.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub name: String,
    pub text: String,
}

impl ConfigError {
    /// An error about the file as a whole.
    pub(crate) fn whole_file(name: &str, message: impl std::fmt::Display) -> Self {
        Self(format!("{name}: {message}"))
    }
}

impl File {
    pub fn error(&self, span: Range<usize>, message: &str, help: Option<&str>) -> ConfigError {
        let end = self.text.ceil_char_boundary(span.end);
        let span = self.text.floor_char_boundary(span.start.min(end))..end;
        let snippet =
            Snippet::source(&self.text).path(&self.name).annotation(AnnotationKind::Primary.span(span).label(help));
        ConfigError(Renderer::plain().render(&[Level::ERROR.no_name().primary_title(message).element(snippet)]))
    }
}

/// Advice on a name that is not among `known`: the nearest if one is near, and otherwise all of them.
pub(crate) fn suggest<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), other);
    let near = |other: &&str| name.len() <= 2 * other.len() + 2 && distance(other) <= other.len().div_ceil(3);
    match known.clone().filter(near).min_by_key(|other| distance(other)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected one of {}", known.map(|other| format!("`{other}`")).collect::<Vec<_>>().join(", ")),
    }
}
