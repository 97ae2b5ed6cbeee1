//! Values that are written in the expression language.

use hadrix_expr::{Graph, Scope, Unit, Value};

use crate::entry::number;
use crate::tree::{self, Node};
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

    /// The value as a list of what [`expression`](Self::expression) takes.
    pub fn expressions(&self) -> Result<Vec<Text>, Error> {
        self.expressions_of(&self.member.node, "a list of numbers or formulas", "[1, \"a\"]")
    }

    /// The value as a list of such lists.
    pub fn expression_rows(&self) -> Result<Vec<Vec<Text>>, Error> {
        let (wanted, example) = ("a list of lists of numbers or formulas", "[[1, 0], [\"a\", \"b\"]]");
        let rows = self.items_of(&self.member.node, wanted, example)?;
        rows.iter().map(|row| self.expressions_of(row, wanted, example)).collect()
    }

    fn expressions_of(&self, list: &Node, wanted: &str, example: &str) -> Result<Vec<Text>, Error> {
        let text = |item: &Node| {
            let value = match (&item.value, number(item)) {
                (tree::Value::Text(value), _) => value.clone(),
                (_, Ok(number)) if number.is_finite() => format!("{number:?}"),
                (_, number) => return Err(self.refuse(item, wanted, number.err().flatten())),
            };
            Ok(Text { value, span: item.span.clone() })
        };
        self.items_of(list, wanted, example)?.iter().map(text).collect()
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
