//! Expressions that remember where they were written.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use hadrix_config::{File, Text};
use hadrix_expr::Ast;

use crate::Error;

/// Where something was written, so that an error can point at it.
#[derive(Clone, Default)]
pub(crate) enum Place {
    /// In a Rust program.
    #[default]
    Code,
    Span(File, Range<usize>),
    /// At these bytes of an expression.
    Within(Written, Range<usize>),
}

/// It leaves out the file, which may hold a secret.
impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Place")
    }
}

impl Place {
    pub fn error(&self, message: &str, help: Option<&str>) -> Error {
        Error::Model(match self {
            Self::Code => {
                let help = help.map(|help| format!("; {help}")).unwrap_or_default();
                hadrix_config::Error::whole_file("the model", format_args!("{message}{help}"))
            }
            Self::Span(file, span) => file.error(span.clone(), message, help),
            Self::Within(written, span) => match &*written.0 {
                Writing::Code { role, text } => match File::new(text, role) {
                    Ok(file) => file.error(span.clone(), message, help),
                    Err(_) => return Self::Code.error(message, help),
                },
                Writing::File(file, text) => file.error_in(text, span.clone(), message, help),
            },
        })
    }

    /// `message`, with the line that it is about if there is one.
    pub fn annotate(&self, message: String) -> String {
        if matches!(self, Self::Code) { message } else { self.error(&message, None).to_string() }
    }
}

/// Some bytes of a definition, or else of the model's own formula. Its channel makes a [`Place`] of it.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub definition: Option<String>,
    pub span: Range<usize>,
}

/// The text of an expression, not yet parsed.
#[derive(Clone)]
pub(crate) struct Written(Arc<Writing>);

enum Writing {
    /// Given in Rust, with what to call it in messages.
    Code {
        role: String,
        text: String,
    },
    File(File, Text),
}

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub ast: Arc<Ast>,
    written: Written,
}

impl fmt::Debug for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}

impl Written {
    pub fn code(role: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Arc::new(Writing::Code { role: role.into(), text: text.into() }))
    }

    pub fn in_file(file: &File, text: Text) -> Self {
        Self(Arc::new(Writing::File(file.clone(), text)))
    }

    pub fn text(&self) -> &str {
        match &*self.0 {
            Writing::Code { text, .. } => text,
            Writing::File(_, text) => &text.value,
        }
    }

    fn place(&self, span: Range<usize>) -> Place {
        Place::Within(self.clone(), span)
    }

    fn locate(&self, error: &hadrix_expr::Error) -> Error {
        self.place(error.span()).error(&error.to_string(), error.help())
    }

    pub fn parse(self) -> Result<Formula, Error> {
        match hadrix_expr::parse(self.text()) {
            Ok(ast) => Ok(Formula { ast: ast.into(), written: self }),
            Err(error) => Err(self.locate(&error)),
        }
    }
}

impl Formula {
    pub fn text(&self) -> &str {
        self.written.text()
    }

    pub fn place(&self, span: Range<usize>) -> Place {
        self.written.place(span)
    }

    /// Shows an error in a part of the formula.
    pub fn locate(&self, error: &hadrix_expr::Error) -> Error {
        self.written.locate(error)
    }

    /// An error about the formula as a whole.
    pub fn error(&self, message: &str, help: Option<&str>) -> Error {
        self.place(self.ast.span()).error(message, help)
    }
}
