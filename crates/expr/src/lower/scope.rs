//! What the caller tells the language about names.

use super::measure::{Measure, Real};
use crate::syntax::Call;
use crate::{Error, Graph, Node, Unit};

/// Gives meaning to the names in an expression.
pub trait Scope {
    /// The value of a variable, or `None` if there is none of that name.
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value>;

    /// The names of the variables, from which to suggest one after a typo.
    fn names(&self) -> Vec<String>;

    /// The value of a call, or `None` to leave it to the built-in functions.
    ///
    /// The arguments come as syntax. Pass them to [`Graph::lower_real`] or its kin, with this
    /// scope or another.
    fn call(&mut self, graph: &mut Graph, call: &Call) -> Result<Option<Value>, Error> {
        let _ = (graph, call);
        Ok(None)
    }

    /// The names that [`Scope::call`] knows, from which to suggest one after a typo.
    fn functions(&self) -> Vec<String> {
        Vec::new()
    }

    /// The distinct texts of a dictionary named in [`Value::text`]. A text's code is its index.
    ///
    /// Comparing with any other text is an error, since that is usually a typo.
    fn dictionary(&self, id: u32) -> &[String] {
        let _ = id;
        &[]
    }

    /// What a literal such as `2 GeV` means.
    fn unit_policy(&self) -> UnitPolicy {
        UnitPolicy::Base
    }

    /// Whether `a != b` holds if either is NaN, as in IEEE 754. If not, every comparison with a NaN is false.
    fn nan_is_unequal(&self) -> bool {
        true
    }
}

/// The units in which an expression is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnitPolicy {
    /// As in trigger lines: everything is in MeV, mm, ns and rad, so `2 GeV` is 2000.
    /// A variable in another unit is converted.
    Base,
    /// As in model files: variables stay in their own units. A literal converts to the unit
    /// of what it meets, and is an error where that is not declared.
    Declared,
}

/// A node, with what the language must know to check its use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value(pub(super) Typed);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Typed {
    Real(Real),
    Boolean(Node),
    Text { codes: Node, dictionary: u32 },
}

impl Value {
    /// A number in the given unit.
    pub fn real(node: Node, unit: Unit) -> Self {
        Self(Typed::Real(Real { node, measure: Measure::of(unit) }))
    }

    /// A condition. A real node, such as a column of 0 and 1, is read as by [`Graph::nonzero`].
    pub fn boolean(node: Node) -> Self {
        Self(Typed::Boolean(node))
    }

    /// Text, held as indices into the [dictionary](Scope::dictionary) with the given id.
    pub fn text(codes: Node, dictionary: u32) -> Self {
        Self(Typed::Text { codes, dictionary })
    }

    /// The node, if this is a number.
    pub fn as_real(self) -> Option<Node> {
        match self.0 {
            Typed::Real(real) => Some(real.node),
            _ => None,
        }
    }

    /// The node, if this is a condition.
    pub fn as_boolean(self) -> Option<Node> {
        match self.0 {
            Typed::Boolean(node) => Some(node),
            _ => None,
        }
    }
}

impl Typed {
    /// Completes "found ..." in a message.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Real(_) => "a number",
            Self::Boolean(_) => "a condition",
            Self::Text { .. } => "text",
        }
    }
}
