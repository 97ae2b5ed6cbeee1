//! Turns a syntax tree into nodes, checking names, types and units on the way.

mod compare;
mod functions;
mod measure;
mod scope;

use std::ops::Range;

use measure::{Measure, Real, Units};
use scope::Typed;
pub use scope::{Scope, UnitPolicy, Value};

use crate::suggest::{choices, did_you_mean, nearest};
use crate::syntax::{Ast, MAX_DEPTH, Syntax, spelling};
use crate::unit::Known;
use crate::{Binary, Error, ErrorKind, Graph, Node, Unary, Unit};

/// The depth of an expression together with those that its scope lowers on its behalf.
const MAX_TOTAL_DEPTH: usize = 2 * MAX_DEPTH;

impl Graph {
    /// Adds an expression that must be a condition.
    ///
    /// # Errors
    /// At the first unknown name, or mismatch of types or units.
    pub fn lower_condition(&mut self, ast: &Ast, scope: &mut impl Scope) -> Result<Node, Error> {
        Lowering { graph: self, scope }.condition(ast)
    }

    /// Adds an expression that must be a number.
    ///
    /// # Errors
    /// As for [`Graph::lower_condition`].
    pub fn lower_real(&mut self, ast: &Ast, scope: &mut impl Scope) -> Result<Node, Error> {
        self.lower_real_in(ast, scope, Unit::UNKNOWN)
    }

    /// Adds an expression that must be a number in `unit`, such as the mean of a shape.
    ///
    /// It is treated as if it were compared with a variable declared in that unit, so under
    /// [`UnitPolicy::Base`] the result is in the base unit of that dimension.
    ///
    /// # Errors
    /// As for [`Graph::lower_condition`].
    pub fn lower_real_in(&mut self, ast: &Ast, scope: &mut impl Scope, unit: Unit) -> Result<Node, Error> {
        let mut lowering = Lowering { graph: self, scope };
        let value = lowering.real(ast)?;
        let mut units = lowering.units(ast.span());
        let node = units.graph.constant(1.0);
        let target = units.admit(Real { node, measure: Measure::of(unit) });
        Ok(units.align(value, target)?.0)
    }

    /// Adds an expression of any type, such as a definition that a [`Scope`] will give a name.
    ///
    /// # Errors
    /// As for [`Graph::lower_condition`].
    pub fn lower(&mut self, ast: &Ast, scope: &mut impl Scope) -> Result<Value, Error> {
        Lowering { graph: self, scope }.value(ast).map(Value)
    }
}

struct Lowering<'a> {
    graph: &'a mut Graph,
    scope: &'a mut dyn Scope,
}

impl Lowering<'_> {
    fn units(&mut self, span: Range<usize>) -> Units<'_> {
        Units { graph: self.graph, policy: self.scope.unit_policy(), span }
    }

    fn real(&mut self, ast: &Ast) -> Result<Real, Error> {
        expect_real(self.value(ast)?, ast)
    }

    fn condition(&mut self, ast: &Ast) -> Result<Node, Error> {
        match self.value(ast)? {
            Typed::Boolean(node) => Ok(node),
            found => Err(wrong_type("a condition", found, ast)),
        }
    }

    fn value(&mut self, ast: &Ast) -> Result<Typed, Error> {
        if self.graph.lowering_depth == MAX_TOTAL_DEPTH {
            return Err(too_deep(ast));
        }
        self.graph.lowering_depth += 1;
        let value = match ast.syntax() {
            Syntax::Number(value) => Ok(self.number(*value, Measure::Bare)),
            Syntax::Quantity { base_value, unit } => {
                let measure = unit.0.map_or(Measure::Unknown, |unit| Measure::Literal(unit.base()));
                Ok(self.number(*base_value, measure))
            }
            Syntax::Pi => self.pi(ast),
            Syntax::Boolean(value) => Ok(Typed::Boolean(self.graph.truth(*value))),
            Syntax::Text(_) => Err(stray_text(ast)),
            Syntax::Name(name) => self.variable(name, ast),
            Syntax::Call(call) => self.call(call, ast.span()),
            Syntax::Negate(a) => self.unary(Unary::Neg, a),
            Syntax::Not(a) => self.condition(a).map(|a| Typed::Boolean(self.graph.not(a))),
            Syntax::Arithmetic(first, rest) => self.arithmetic(first, &mut rest.iter().map(|(op, ast)| (*op, ast))),
            Syntax::Compare(first, rest) => self.chain(first, rest),
            Syntax::And(operands) => self.logic(Graph::and, true, operands),
            Syntax::Or(operands) => self.logic(Graph::or, false, operands),
        };
        self.graph.lowering_depth -= 1;
        value
    }

    fn number(&mut self, value: f64, measure: Measure) -> Typed {
        Typed::Real(Real { node: self.graph.constant(value), measure })
    }

    /// Pions are called `pi` too, and neither meaning may hide the other quietly.
    fn pi(&mut self, ast: &Ast) -> Result<Typed, Error> {
        if self.scope.names().iter().any(|name| name == "pi") {
            let message = "`pi` is both a constant and a variable here";
            return Err(Error::new(ErrorKind::Name, ast.span(), message)
                .with_help("put it in backticks for the variable, or write `acos(-1)` for the constant"));
        }
        Ok(self.number(std::f64::consts::PI, Measure::Bare))
    }

    fn variable(&mut self, name: &str, ast: &Ast) -> Result<Typed, Error> {
        match self.scope.variable(self.graph, name) {
            Some(value) => Ok(self.admit(value, ast.span())),
            None => Err(self.unknown_variable(name, ast)),
        }
    }

    /// Gives a value from the scope the type and unit that it claims.
    fn admit(&mut self, value: Value, span: Range<usize>) -> Typed {
        match value.0 {
            Typed::Real(real) => Typed::Real(self.units(span).admit(real)),
            Typed::Boolean(node) => Typed::Boolean(self.graph.nonzero(node)),
            text @ Typed::Text { .. } => text,
        }
    }

    fn arithmetic(&mut self, first: &Ast, rest: &mut dyn Iterator<Item = (Binary, &Ast)>) -> Result<Typed, Error> {
        let mut result = self.real(first)?;
        for (op, ast) in rest {
            let next = self.real(ast)?;
            result = self.units(first.span().start..ast.span().end).binary(op, result, next)?;
        }
        Ok(Typed::Real(result))
    }

    fn logic(
        &mut self,
        join: fn(&mut Graph, Node, Node) -> Node,
        neutral: bool,
        operands: &[Ast],
    ) -> Result<Typed, Error> {
        let mut result = self.graph.truth(neutral);
        for ast in operands {
            let next = self.condition(ast)?;
            result = join(self.graph, result, next);
        }
        Ok(Typed::Boolean(result))
    }

    #[cold]
    fn unknown_variable(&self, name: &str, ast: &Ast) -> Error {
        let names = self.scope.names();
        let names = names.iter().map(String::as_str);
        let recased = names.clone().any(|known| known.eq_ignore_ascii_case(name));
        let is_function = functions::is_function(name) || self.scope.functions().iter().any(|f| f == name);
        let help = if is_function && !recased {
            Some(format!("`{name}` is a function; write `{name}(...)`"))
        } else if name.len() > 1 && Known::named(name).is_some() && !recased {
            Some(format!("a unit follows a number, as in `1 {name}`"))
        } else if let Some(meant) = nearest(name, names.clone()) {
            Some(match spelling(meant) {
                plain if plain == meant => did_you_mean(meant),
                quoted => format!("did you mean {quoted}, with the backticks?"),
            })
        } else {
            // Any slip in so short a word as `pi` is more likely another name, such as `pt`.
            let pi = name.eq_ignore_ascii_case("pi").then_some("pi");
            pi.or_else(|| nearest(name, ["true", "false"])).map(did_you_mean).or_else(|| choices("names", names))
        };
        Error::new(ErrorKind::Name, ast.span(), format!("unknown name `{name}`")).with_optional_help(help)
    }
}

fn expect_real(value: Typed, ast: &Ast) -> Result<Real, Error> {
    match value {
        Typed::Real(real) => Ok(real),
        found => Err(wrong_type("a number", found, ast)),
    }
}

#[cold]
fn wrong_type(expected: &str, found: Typed, ast: &Ast) -> Error {
    let message = format!("expected {expected}, found {}", found.describe());
    Error::new(ErrorKind::Type, ast.span(), message).with_help(match found {
        Typed::Real(_) => "compare it with something, as in `x > 0`",
        Typed::Boolean(_) => "write `if(condition, 1, 0)` to count it",
        Typed::Text { .. } => "compare it with 'quoted' text, using `==` or `!=`",
    })
}

#[cold]
fn stray_text(ast: &Ast) -> Error {
    Error::new(ErrorKind::Type, ast.span(), "quoted text can only be compared with a text column")
        .with_help("a name takes backticks, not quotes")
}

#[cold]
fn too_deep(ast: &Ast) -> Error {
    let message = format!("definitions are nested more than {MAX_TOTAL_DEPTH} levels deep");
    Error::new(ErrorKind::Limit, ast.span(), message).with_help("does one refer to itself?")
}
