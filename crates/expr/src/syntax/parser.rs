//! A Pratt parser that gathers each run of like operators into one node.

use std::ops::Range;

use super::lexer::{BRACKETS, Token, tokens};
use super::{Ast, Call, MAX_DEPTH, MAX_LENGTH, Syntax};
use crate::suggest::{choices, did_you_mean, nearest};
use crate::unit::{Known, shift_decimal};
use crate::{Binary, Comparison, Error, ErrorKind, Unit};

const MAX_INDEX_DEPTH: usize = 8;

/// Reads an expression.
///
/// # Errors
/// At the first fault in the syntax or in the unit of a literal, and beyond [`MAX_LENGTH`]
/// or [`MAX_DEPTH`]. Names and types are checked later, when the tree is lowered.
pub fn parse(text: &str) -> Result<Ast, Error> {
    if text.len() > MAX_LENGTH {
        let length = text.len();
        let message = format!("the expression is {length} bytes long; the limit is {MAX_LENGTH}");
        return Err(Error::new(ErrorKind::Limit, 0..text.ceil_char_boundary(1), message));
    }
    let mut parser = Parser { text, tokens: tokens(text)?, position: 0, depth: 0 };
    let ast = parser.expression(Level::Any)?;
    match parser.peek() {
        Token::End => Ok(ast),
        Token::Close => Err(syntax_error(parser.span(), "this `)` has no `(` to close")),
        _ => Err(parser.expected_operator("an operator")),
    }
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Any,
    Or,
    And,
    Not,
    Compare,
    Sum,
    Product,
    Sign,
    Power,
}

fn infix_level(token: Token<'_>) -> Option<Level> {
    Some(match token {
        Token::Or => Level::Or,
        Token::And => Level::And,
        Token::Compare(_) => Level::Compare,
        Token::Arithmetic(Binary::Add | Binary::Sub) => Level::Sum,
        Token::Arithmetic(Binary::Pow) => Level::Power,
        Token::Arithmetic(_) => Level::Product,
        _ => return None,
    })
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    position: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.position].0
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.position].1.clone()
    }

    fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    fn accept(&mut self, token: Token<'_>) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    /// From `start` to the end of the last token taken.
    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.position - 1].1.end
    }

    fn finish(&self, start: usize, syntax: Syntax) -> Result<Ast, Error> {
        let depth = 1 + syntax.children().iter().map(|child| child.depth).max().unwrap_or(0);
        let span = self.span_from(start);
        if depth > MAX_DEPTH {
            return Err(too_deep(span));
        }
        Ok(Ast { syntax, span, depth })
    }

    /// An expression whose operators all bind more tightly than `outer`.
    fn expression(&mut self, outer: Level) -> Result<Ast, Error> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep(self.span()));
        }
        self.depth += 1;
        let start = self.span().start;
        let mut left = self.operand(outer)?;
        while let Some(level) = infix_level(self.peek()).filter(|&level| level > outer) {
            let syntax = match level {
                Level::Or => self.logic(left, level).map(Syntax::Or),
                Level::And => self.logic(left, level).map(Syntax::And),
                Level::Compare => self.comparisons(left),
                _ => self.arithmetic(left, level),
            };
            left = self.finish(start, syntax?)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn logic(&mut self, first: Ast, level: Level) -> Result<Vec<Ast>, Error> {
        let operator = self.peek();
        let mut operands = vec![first];
        while self.accept(operator) {
            operands.push(self.expression(level)?);
        }
        Ok(operands)
    }

    fn arithmetic(&mut self, first: Ast, level: Level) -> Result<Syntax, Error> {
        // An exponent takes any further `^` with it, so powers group from the right.
        let inner = if level == Level::Power { Level::Sign } else { level };
        let mut rest = Vec::new();
        while let Token::Arithmetic(op) = self.peek()
            && infix_level(self.peek()) == Some(level)
        {
            self.advance();
            rest.push((op, self.expression(inner)?));
        }
        Ok(Syntax::Arithmetic(Box::new(first), rest))
    }

    fn comparisons(&mut self, first: Ast) -> Result<Syntax, Error> {
        let mut rest: Vec<(Comparison, Ast)> = Vec::new();
        while let Token::Compare(op) = self.peek() {
            if rest.last().is_some_and(|last| !may_chain(last.0, op)) {
                return Err(syntax_error(self.span(), "these comparisons cannot form a chain")
                    .with_help("a chain runs one way, as in `2 < eta <= 5`; join others with `and`"));
            }
            self.advance();
            rest.push((op, self.expression(Level::Compare)?));
        }
        Ok(Syntax::Compare(Box::new(first), rest))
    }

    fn operand(&mut self, outer: Level) -> Result<Ast, Error> {
        let span = self.span();
        let start = span.start;
        let syntax = match self.peek() {
            Token::Open => return self.group(),
            Token::Arithmetic(Binary::Add) => {
                self.advance();
                return self.expression(Level::Sign);
            }
            Token::Arithmetic(Binary::Sub) => self.prefixed(Level::Sign).map(Syntax::Negate),
            Token::Not if outer <= Level::Not => self.prefixed(Level::Not).map(Syntax::Not),
            Token::Word("len") if self.tokens[self.position + 1].0 == Token::Open => self.length().map(Syntax::Name),
            Token::Word(name) if self.tokens[self.position + 1].0 == Token::Open => self.call(name, span),
            _ => self.atom(),
        };
        self.finish(start, syntax?)
    }

    fn prefixed(&mut self, level: Level) -> Result<Box<Ast>, Error> {
        self.advance();
        self.expression(level).map(Box::new)
    }

    fn group(&mut self) -> Result<Ast, Error> {
        let open = self.span();
        self.advance();
        let start = open.start;
        let mut inner = self.expression(Level::Any)?;
        self.close(open, "an operator or `)`")?;
        // A message about a name points at the name alone.
        if !matches!(inner.syntax, Syntax::Name(_)) {
            inner.span = self.span_from(start);
        }
        Ok(inner)
    }

    fn call(&mut self, name: &str, name_span: Range<usize>) -> Result<Syntax, Error> {
        self.advance();
        let open = self.span();
        self.advance();
        let mut arguments = Vec::new();
        while self.peek() != Token::Close {
            arguments.push(self.expression(Level::Any)?);
            if !self.accept(Token::Comma) {
                break;
            }
        }
        self.close(open, "an operator, `,` or `)`")?;
        Ok(Syntax::Call(Box::new(Call { name: name.into(), name_span, arguments })))
    }

    fn close(&mut self, open: Range<usize>, expected: &str) -> Result<(), Error> {
        match self.peek() {
            Token::End => Err(syntax_error(open, "this `(` is never closed")),
            _ if self.accept(Token::Close) => Ok(()),
            _ => Err(self.expected_operator(expected)),
        }
    }

    fn atom(&mut self) -> Result<Syntax, Error> {
        let syntax = match self.peek() {
            Token::Number(digits) => return self.number(digits),
            Token::Word("true") => Syntax::Boolean(true),
            Token::Word("false") => Syntax::Boolean(false),
            Token::Word("pi") => Syntax::Pi,
            Token::Word(_) | Token::QuotedName(_) => return self.name(0).map(Syntax::Name),
            Token::Text(text) => Syntax::Text(text.into()),
            _ => return Err(self.expected_value()),
        };
        self.advance();
        Ok(syntax)
    }

    /// A name, with any index: `pt[0]`, `pt[-1]` or `pt[best[0]]`.
    fn name(&mut self, depth: usize) -> Result<String, Error> {
        let (Token::Word(name) | Token::QuotedName(name)) = self.peek() else { return Err(self.bad_index()) };
        self.advance();
        if !self.accept(Token::OpenIndex) {
            return Ok(name.to_owned());
        }
        let sign = if self.accept(Token::Arithmetic(Binary::Sub)) { -1 } else { 1 };
        let index = match self.peek() {
            Token::Number(digits) => {
                let index = digits.parse::<u32>().map_err(|_| self.bad_index())?;
                self.advance();
                (sign * i64::from(index)).to_string()
            }
            _ if sign == 1 && depth < MAX_INDEX_DEPTH => self.name(depth + 1)?,
            _ => return Err(self.bad_index()),
        };
        if self.accept(Token::CloseIndex) { Ok(format!("{name}[{index}]")) } else { Err(self.bad_index()) }
    }

    fn bad_index(&self) -> Error {
        syntax_error(self.span(), "an index is a whole number or a column, as in `pt[0]` or `pt[best]`")
            .with_help(BRACKETS)
    }

    fn length(&mut self) -> Result<String, Error> {
        self.advance();
        self.advance();
        if let Token::Word(name) | Token::QuotedName(name) = self.peek() {
            self.advance();
            if self.accept(Token::Close) {
                return Ok(format!("len({name})"));
            }
        }
        Err(syntax_error(self.span(), "`len` takes the name of a column of lists, as in `len(pt)`"))
    }

    fn number(&mut self, digits: &str) -> Result<Syntax, Error> {
        let start = self.span().start;
        self.advance();
        let unit = match self.peek() {
            Token::Word(word) if operator_meant(word).is_none() => Some(self.unit(word)?),
            _ => None,
        };
        let span = self.span_from(start);
        let is_zero = !digits.bytes().take_while(|b| !b.is_ascii_alphabetic()).any(|b| b > b'0');
        let value = shift_decimal(digits, unit.map_or(0, |unit| unit.decade.into()))
            .filter(|value| value.is_finite() && (*value == 0.0) == is_zero)
            .ok_or_else(|| syntax_error(span.clone(), "this number does not fit a 64-bit float"))?;
        if let Some(unit) = unit {
            return Ok(Syntax::Quantity { base_value: value, unit: Unit(Some(unit)) });
        }
        // A long run of digits is an identifier, and its neighbour would match in its place.
        if digits.parse::<u64>().is_ok_and(|whole| u128::from(whole) != value as u128) {
            return Err(syntax_error(span, "a 64-bit float cannot hold this whole number exactly")
                .with_help(format!("write `{digits}.0` to accept the nearest one")));
        }
        Ok(Syntax::Number(value))
    }

    /// A unit and its power: `2 GeV^2` is two square GeV, as it is on paper.
    fn unit(&mut self, word: &str) -> Result<Known, Error> {
        let span = self.span();
        let Some(unit) = Known::named(word) else {
            let help = nearest(word, Known::names()).map(did_you_mean).or_else(|| {
                choices("units", Known::names()).map(|units| format!("to multiply, write `*` before it; {units}"))
            });
            let error = Error::new(ErrorKind::Name, span, format!("unknown unit `{word}`"));
            return Err(error.with_optional_help(help));
        };
        self.advance();
        if !self.accept(Token::Arithmetic(Binary::Pow)) {
            return Ok(unit);
        }
        let sign = if self.accept(Token::Arithmetic(Binary::Sub)) { -1.0 } else { 1.0 };
        let power = match self.peek() {
            Token::Number(digits) => digits.parse::<u8>().ok(),
            _ => None,
        };
        self.advance();
        power
            .and_then(|power| unit.power(sign * f64::from(power)))
            .filter(|_| self.peek() != Token::Arithmetic(Binary::Pow))
            .ok_or_else(|| {
                let message = "the power of a unit must be a small whole number";
                syntax_error(self.span_from(span.start), message)
                    .with_help("to raise the number too, use brackets: `(2 GeV)^n`")
            })
    }

    fn expected_value(&self) -> Error {
        let found = &self.text[self.span()];
        let message = match self.peek() {
            Token::End if self.position == 0 => "the expression is empty".into(),
            Token::End => format!("expected a value after `{found}`"),
            _ => format!("expected a value, found `{found}`"),
        };
        let help = match self.peek() {
            Token::Not => Some("use brackets: `(not ...)`".into()),
            Token::OpenIndex | Token::CloseIndex => Some(BRACKETS.into()),
            _ => None,
        };
        syntax_error(self.span(), message).with_optional_help(help)
    }

    fn expected_operator(&self, expected: &str) -> Error {
        let found = &self.text[self.span()];
        let help = match self.peek() {
            Token::Word(word) if Known::named(word).is_some() => {
                Some(format!("a unit follows a number, as in `1 {word}`"))
            }
            Token::Word(word) => operator_meant(word).or_else(|| nearest(word, ["and", "or"])).map(did_you_mean),
            Token::Open => Some("to multiply, write `*` before it".into()),
            Token::OpenIndex | Token::CloseIndex => Some(BRACKETS.into()),
            Token::Comma => Some("join conditions with `and`; write decimals with a point".into()),
            _ => None,
        };
        syntax_error(self.span(), format!("expected {expected}, found `{found}`")).with_optional_help(help)
    }
}

/// The operator that a word after a value most likely stands for.
fn operator_meant(word: &str) -> Option<&'static str> {
    let like_a_unit = Known::named(word).is_some() || nearest(word, Known::names()).is_some();
    nearest(word, ["and", "or"]).filter(|_| !like_a_unit)
}

fn may_chain(a: Comparison, b: Comparison) -> bool {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    matches!(
        (a, b),
        (Less | LessOrEqual, Less | LessOrEqual)
            | (Greater | GreaterOrEqual, Greater | GreaterOrEqual)
            | (Equal, Equal)
    )
}

fn syntax_error(span: Range<usize>, message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Syntax, span, message)
}

fn too_deep(span: Range<usize>) -> Error {
    let message = format!("the expression is nested more than {MAX_DEPTH} levels deep");
    Error::new(ErrorKind::Limit, span, message)
}
