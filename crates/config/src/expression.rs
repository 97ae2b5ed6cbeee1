//! Values that are written in the expression language.

use hadrix_expr::{Graph, Scope, Unit, Value};

use crate::{Entry, Error, Text};

struct NoNames;

impl Scope for NoNames {
    fn variable(&mut self, _: &mut Graph, _: &str) -> Option<Value> {
        None
    }

    fn names(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Entry<'_> {
    /// The value as the text of an expression, for which a finite number needs no quotes.
    pub fn expression(&self) -> Result<Text, Error> {
        if !self.is_number() {
            return self.text();
        }
        Ok(Text { value: format!("{:?}", self.finite(self.number()?)?), span: self.span() })
    }

    /// The value as a finite amount of the dimension of `unit`, in MeV, mm, ns and rad: `200` or `"0.2 GeV"`.
    pub fn quantity(&self, unit: Unit) -> Result<f64, Error> {
        if !self.is_number() && !self.is_text() {
            return Err(self.must_be("a number, or a number with its unit in quotes", None));
        }
        let (text, mut graph) = (self.expression()?, Graph::new());
        let node = hadrix_expr::parse(&text.value)
            .and_then(|ast| graph.lower_real_in(&ast, &mut NoNames, unit))
            .map_err(|error| self.file.expression_error(&text, &error))?;
        self.finite(graph.as_constant(node).unwrap_or(f64::NAN))
    }

    fn finite(&self, number: f64) -> Result<f64, Error> {
        if number.is_finite() { Ok(number) } else { Err(self.must_be("a finite number", None)) }
    }
}
