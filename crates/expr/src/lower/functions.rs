//! The built-in functions.

use std::ops::Range;

use super::Lowering;
use super::measure::Real;
use super::scope::Typed;
use crate::suggest::{did_you_mean, nearest};
use crate::syntax::{Ast, Call};
use crate::{Binary, Comparison, Error, ErrorKind, Unary};

/// The highest bit that every whole number in an `f64` still has.
const HIGHEST_BIT: u8 = 52;

#[derive(Clone, Copy)]
enum Function {
    Unary(Unary),
    Binary(Binary),
    /// Applied from left to right to two or more arguments.
    Fold(Binary),
    If,
    Bit,
    IsNan,
}

const OTHERS: [(&str, Function); 9] = [
    ("if", Function::If),
    ("min", Function::Fold(Binary::Min)),
    ("max", Function::Fold(Binary::Max)),
    ("hypot", Function::Fold(Binary::Hypot)),
    ("pow", Function::Binary(Binary::Pow)),
    ("atan2", Function::Binary(Binary::Atan2)),
    ("fmod", Function::Binary(Binary::Fmod)),
    ("bit", Function::Bit),
    ("isnan", Function::IsNan),
];

/// Names from other languages that spelling alone would not lead to ours.
const SYNONYMS: [(&str, &str); 7] = [
    ("ln", "log"),
    ("where", "if"),
    ("power", "pow"),
    ("minimum", "min"),
    ("maximum", "max"),
    ("arctan2", "atan2"),
    ("arcsin", "asin"),
];

fn functions() -> impl Iterator<Item = (&'static str, Function)> {
    Unary::FUNCTIONS.iter().map(|&op| (op.name(), Function::Unary(op))).chain(OTHERS)
}

pub(super) fn is_function(name: &str) -> bool {
    functions().any(|function| function.0 == name)
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Range<usize>) -> Result<Typed, Error> {
        if let Some(value) = self.scope.call(self.graph, call)? {
            return Ok(self.admit(value, span));
        }
        let Some((_, function)) = functions().find(|function| function.0 == call.name) else {
            return Err(self.unknown_function(call));
        };
        match (function, &call.arguments[..]) {
            (Function::Unary(op), [a]) => self.unary(op, a),
            (Function::Binary(op), [a, rest @ ..]) if rest.len() == 1 => {
                self.arithmetic(a, &mut rest.iter().map(|b| (op, b)))
            }
            (Function::Fold(op), [a, rest @ ..]) if !rest.is_empty() => {
                self.arithmetic(a, &mut rest.iter().map(|b| (op, b)))
            }
            (Function::If, [condition, a, b]) => self.choice(condition, a, b),
            (Function::Bit, [a, index]) => self.bit(a, index),
            (Function::IsNan, [a]) => {
                let a = self.real(a)?.node;
                Ok(Typed::Boolean(self.graph.compare(Comparison::NotEqual, a, a)))
            }
            _ => Err(wrong_count(call, function, span)),
        }
    }

    pub(super) fn unary(&mut self, op: Unary, argument: &Ast) -> Result<Typed, Error> {
        let a = self.real(argument)?;
        let units = self.units(argument.span());
        let Real { node, measure } = match op {
            Unary::Neg | Unary::Abs => a,
            Unary::Floor | Unary::Ceil | Unary::Round => Real { node: units.settle(a)?, ..a },
            Unary::Sqrt => Real { measure: units.raised(a, Some(0.5))?, ..a },
            _ => units.argument(a)?,
        };
        Ok(Typed::Real(Real { node: self.graph.unary(op, node), measure }))
    }

    fn choice(&mut self, condition: &Ast, a: &Ast, b: &Ast) -> Result<Typed, Error> {
        let condition = self.condition(condition)?;
        Ok(match self.value(a)? {
            Typed::Boolean(first) => {
                let second = self.condition(b)?;
                Typed::Boolean(self.graph.select(condition, first, second))
            }
            first => {
                let (first, second) = (super::expect_real(first, a)?, self.real(b)?);
                let span = a.span().start..b.span().end;
                let (first, second, measure) = self.units(span).align(first, second)?;
                Typed::Real(Real { node: self.graph.select(condition, first, second), measure })
            }
        })
    }

    fn bit(&mut self, a: &Ast, index: &Ast) -> Result<Typed, Error> {
        let (whole, position) = (self.real(a)?, self.real(index)?);
        let whole = self.units(a.span()).settle(whole)?;
        let position = self.graph.as_constant(position.node);
        match (0..=HIGHEST_BIT).find(|&bit| position == Some(bit.into())) {
            Some(bit) => Ok(Typed::Boolean(self.graph.bit(whole, bit))),
            None => {
                let message = format!("the bit must be a constant whole number from 0 to {HIGHEST_BIT}");
                Err(Error::new(ErrorKind::Argument, index.span(), message)
                    .with_help("give the bit's position, not a mask: `bit(x, 3)` tests the value 8"))
            }
        }
    }

    fn unknown_function(&self, call: &Call) -> Error {
        let name = call.name.as_str();
        let own = self.scope.functions();
        let known = own.iter().map(String::as_str).chain(functions().map(|f| f.0 as &str));
        let help = if self.scope.names().contains(&call.name) {
            Some(format!("`{name}` is a variable; to multiply, write `*` after it"))
        } else {
            let synonym = SYNONYMS.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
            synonym.or_else(|| nearest(name, known.chain(["not"]))).map(did_you_mean)
        };
        Error::new(ErrorKind::Name, call.name_span.clone(), format!("unknown function `{name}`"))
            .with_optional_help(help)
    }
}

fn wrong_count(call: &Call, function: Function, span: Range<usize>) -> Error {
    let wanted = match function {
        Function::Unary(_) | Function::IsNan => "1 argument",
        Function::Binary(_) | Function::Bit => "2 arguments",
        Function::Fold(_) => "2 or more arguments",
        Function::If => "3 arguments (condition, then, otherwise)",
    };
    let message = format!("`{}` takes {wanted}, not {}", call.name, call.arguments.len());
    Error::new(ErrorKind::Argument, span, message)
}
