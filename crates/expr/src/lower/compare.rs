//! Comparisons of numbers, conditions and text.

use std::ops::Range;

use super::Lowering;
use super::scope::Typed;
use crate::suggest::{choices, nearest};
use crate::syntax::{Ast, Syntax};
use crate::{Comparison, Error, ErrorKind, Node};

/// One side of a comparison. Quoted text has no value until it meets a dictionary.
#[derive(Clone, Copy)]
enum Side<'a> {
    Value(Typed),
    Quoted(&'a str, &'a Ast),
}

impl Side<'_> {
    fn describe(self) -> &'static str {
        match self {
            Self::Value(value) => value.describe(),
            Self::Quoted(..) => "quoted text",
        }
    }
}

impl Lowering<'_> {
    pub(super) fn chain(&mut self, first: &Ast, rest: &[(Comparison, Ast)]) -> Result<Typed, Error> {
        let mut all = self.graph.truth(true);
        let (mut left, mut start) = (self.side(first)?, first.span().start);
        for (op, ast) in rest {
            let right = self.side(ast)?;
            let holds = self.compare(*op, left, right, start..ast.span().end)?;
            all = self.graph.and(all, holds);
            (left, start) = (right, ast.span().start);
        }
        Ok(Typed::Boolean(all))
    }

    fn side<'a>(&mut self, ast: &'a Ast) -> Result<Side<'a>, Error> {
        match ast.syntax() {
            Syntax::Text(text) => Ok(Side::Quoted(text, ast)),
            _ => self.value(ast).map(Side::Value),
        }
    }

    #[inline(never)] // Keeps its locals out of the frames that recurse.
    fn compare(&mut self, op: Comparison, left: Side<'_>, right: Side<'_>, span: Range<usize>) -> Result<Node, Error> {
        use Side::{Quoted, Value};
        use Typed::{Boolean, Real, Text};
        let error = |message: String| Error::new(ErrorKind::Type, span.clone(), message);
        let (a, b) = match (left, right) {
            (Value(Real(a)), Value(Real(b))) => {
                let (a, b, _) = self.units(span).align(a, b)?;
                if op == Comparison::NotEqual && !self.scope.nan_is_unequal() {
                    let below = self.graph.compare(Comparison::Less, a, b);
                    let above = self.graph.compare(Comparison::Greater, a, b);
                    return Ok(self.graph.or(below, above));
                }
                return Ok(self.graph.compare(op, a, b));
            }
            (Value(Boolean(a)), Value(Boolean(b))) => (a, b),
            (Value(Text { codes, dictionary }), Quoted(text, ast))
            | (Quoted(text, ast), Value(Text { codes, dictionary })) => (codes, self.code(dictionary, text, ast)?),
            (Value(Text { codes: a, dictionary }), Value(Text { codes: b, dictionary: other })) => {
                if dictionary != other {
                    return Err(error("these two text columns cannot be compared".into())
                        .with_help("compare each with 'quoted' text"));
                }
                (a, b)
            }
            _ => {
                let help = match (left, right) {
                    (Value(Boolean(_)), Value(Real(_))) | (Value(Real(_)), Value(Boolean(_))) => {
                        Some("use the condition by itself, or after `not`".into())
                    }
                    (Quoted(..), Value(Real(_))) | (Value(Real(_)), Quoted(..)) => {
                        Some("a number needs no quotes, and a name takes backticks".into())
                    }
                    _ => None,
                };
                let message = format!("cannot compare {} with {}", left.describe(), right.describe());
                return Err(error(message).with_optional_help(help));
            }
        };
        if !matches!(op, Comparison::Equal | Comparison::NotEqual) {
            return Err(error(format!("{} can only be compared with `==` or `!=`", left.describe())));
        }
        Ok(self.graph.compare(op, a, b))
    }

    fn code(&mut self, dictionary: u32, text: &str, ast: &Ast) -> Result<Node, Error> {
        let texts = self.scope.dictionary(dictionary).iter().map(String::as_str);
        if let Some(code) = texts.clone().position(|known| known == text) {
            return Ok(self.graph.constant(code as f64));
        }
        let help = nearest(text, texts.clone())
            .map(|meant| format!("did you mean '{meant}'?"))
            .or_else(|| choices("values", texts));
        let message = format!("the column never holds '{text}'");
        Err(Error::new(ErrorKind::Name, ast.span(), message).with_optional_help(help))
    }
}
