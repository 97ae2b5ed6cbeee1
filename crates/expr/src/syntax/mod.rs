//! The syntax tree, and the parser that builds it.

mod lexer;
mod parser;

use std::ops::Range;

pub(crate) use lexer::spelling;
pub use parser::parse;

use crate::{Binary, Comparison, Unit};

/// The longest expression, in bytes.
pub const MAX_LENGTH: usize = 1 << 20;

/// The most levels of brackets, calls and operators inside each other.
///
/// A run of like operators, such as `a + b - c`, is one level however long it is.
pub const MAX_DEPTH: usize = 256;

/// An expression, or a part of one, with its place in the text.
///
/// Only [`parse`] makes one, so a walk over it recurses at most [`MAX_DEPTH`] times.
#[derive(Clone, Debug, PartialEq)]
pub struct Ast {
    syntax: Syntax,
    span: Range<usize>,
    depth: usize,
}

/// The forms that an expression takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Syntax {
    /// A bare number.
    Number(f64),
    /// A number with a unit.
    Quantity {
        /// The value in MeV, mm, ns and rad: 2000 for `2 GeV`.
        base_value: f64,
        /// The unit as written.
        unit: Unit,
    },
    /// `pi`.
    Pi,
    /// `true` or `false`.
    Boolean(bool),
    /// `'text'`, without the quotes.
    Text(String),
    /// A variable, without any backticks. An item or the length of a list is one too, called `pt[0]` or `len(pt)`.
    Name(String),
    /// `name(arguments)`, which includes `if`.
    Call(Box<Call>),
    /// `-a`.
    Negate(Box<Ast>),
    /// `not a`.
    Not(Box<Ast>),
    /// `a + b - c`, `a * b / c` or `a ^ b`, applied from left to right.
    Arithmetic(Box<Ast>, Vec<(Binary, Ast)>),
    /// `a < b <= c`, which holds if each neighbouring pair does.
    Compare(Box<Ast>, Vec<(Comparison, Ast)>),
    /// `a and b and c`.
    And(Vec<Ast>),
    /// `a or b or c`.
    Or(Vec<Ast>),
}

/// A call of a function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call {
    /// The function's name.
    pub name: String,
    /// The bytes of the name in the text.
    pub name_span: Range<usize>,
    /// The arguments, in order.
    pub arguments: Vec<Ast>,
}

impl Ast {
    /// The outermost form of the expression.
    pub fn syntax(&self) -> &Syntax {
        &self.syntax
    }

    /// The bytes of the expression in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Every use of a variable, in the order of the text.
    pub fn variables(&self) -> Vec<(&str, Range<usize>)> {
        let variables = self.parts().filter_map(|ast| match &ast.syntax {
            Syntax::Name(name) => Some((name.as_str(), ast.span())),
            _ => None,
        });
        variables.collect()
    }

    /// Every quoted text.
    #[doc(hidden)]
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|ast| if let Syntax::Text(text) = &ast.syntax { Some(&**text) } else { None })
    }

    /// The variables that stand beside quoted text in a comparison.
    #[doc(hidden)]
    pub fn compared_with_text(&self) -> Vec<&str> {
        let comparisons =
            self.parts().filter(|ast| matches!(ast.syntax, Syntax::Compare(..))).map(|ast| ast.syntax.children());
        let sides =
            comparisons.filter(|sides| sides.iter().any(|side| matches!(side.syntax, Syntax::Text(_)))).flatten();
        sides.filter_map(|side| if let Syntax::Name(name) = &side.syntax { Some(&**name) } else { None }).collect()
    }

    /// The expression and all that it is made of, in the order of the text.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let ast = pending.pop()?;
            pending.extend(ast.syntax.children().into_iter().rev());
            Some(ast)
        })
    }
}

impl Syntax {
    fn children(&self) -> Vec<&Ast> {
        fn run<'a, T>(first: &'a Ast, rest: &'a [(T, Ast)]) -> Vec<&'a Ast> {
            std::iter::once(first).chain(rest.iter().map(|link| &link.1)).collect()
        }
        match self {
            Self::Number(_) | Self::Quantity { .. } | Self::Pi => Vec::new(),
            Self::Boolean(_) | Self::Text(_) | Self::Name(_) => Vec::new(),
            Self::Call(call) => call.arguments.iter().collect(),
            Self::Negate(operand) | Self::Not(operand) => vec![operand],
            Self::Arithmetic(first, rest) => run(first, rest),
            Self::Compare(first, rest) => run(first, rest),
            Self::And(operands) | Self::Or(operands) => operands.iter().collect(),
        }
    }
}
