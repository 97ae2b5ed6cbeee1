//! Follows units through arithmetic, converts literals, and refuses what cannot be meant.

use std::ops::Range;

use crate::unit::{Known, shift_decimal};
use crate::{Binary, Error, ErrorKind, Graph, Node, Unit, UnitPolicy};

/// What is known of the unit of a real value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    /// Made of bare numbers, so it goes with anything.
    Bare,
    Unknown,
    /// In this unit.
    Declared(Known),
    /// In this unit, unless a bare factor carries a unit of its own, as in `0.1 * pt`.
    Presumed(Known),
    /// Takes its unit from a literal. It is held in this base unit until it meets another.
    Literal(Known),
}

use Measure::{Bare, Declared, Literal, Presumed, Unknown};

impl Measure {
    pub fn of(unit: Unit) -> Self {
        unit.0.map_or(Unknown, Declared)
    }

    fn unit(self) -> Option<Known> {
        match self {
            Bare | Unknown => None,
            Declared(unit) | Presumed(unit) | Literal(unit) => Some(unit),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Real {
    pub node: Node,
    pub measure: Measure,
}

/// Arithmetic with units, on the part of the text at `span`.
pub(super) struct Units<'a> {
    pub graph: &'a mut Graph,
    pub policy: UnitPolicy,
    pub span: Range<usize>,
}

impl Units<'_> {
    /// A value from the scope, in the units that the policy computes in.
    pub fn admit(&mut self, value: Real) -> Real {
        let node = self.graph.real(value.node);
        match (self.policy, value.measure) {
            (UnitPolicy::Base, Declared(unit)) => {
                Real { node: self.shift(node, unit.decade.into()), measure: Declared(unit.base()) }
            }
            _ => Real { node, ..value },
        }
    }

    /// The value's number, where there is no unit left for a literal to convert to.
    pub fn settle(&self, value: Real) -> Result<Node, Error> {
        match (self.policy, value.measure) {
            (UnitPolicy::Declared, Literal(_)) => Err(self
                .error("there is no declared unit here for a number with a unit to convert to")
                .with_help("declare the unit of what it is compared with, or write a bare number")),
            _ => Ok(value.node),
        }
    }

    /// Two values in one unit, to be compared, added or chosen between.
    pub fn align(&mut self, a: Real, b: Real) -> Result<(Node, Node, Measure), Error> {
        let (Some(left), Some(right)) = (a.measure.unit(), b.measure.unit()) else {
            let measure = match (a.measure, b.measure) {
                (Bare, other) | (other, Bare) => other,
                (Unknown, other) | (other, Unknown) => other,
                _ => Unknown,
            };
            return Ok((self.settle(a)?, self.settle(b)?, measure));
        };
        if left.powers != right.powers {
            return match (a.measure, b.measure) {
                (Presumed(_), Declared(_) | Presumed(_)) | (Declared(_), Presumed(_)) => Ok((a.node, b.node, Unknown)),
                _ => Err(self.error(format!("the units do not match: {} and {}", left.describe(), right.describe()))),
            };
        }
        Ok(match (a.measure, b.measure) {
            (Literal(_), other) => (self.convert(a.node, right), b.node, other),
            (other, Literal(_)) => (a.node, self.convert(b.node, left), other),
            _ if left != right => return Err(self.mixed_scales(left, right)),
            (Presumed(_), other) | (other, _) => (a.node, b.node, other),
        })
    }

    /// `op(a, b)`, with the rule for units that suits `op`.
    pub fn binary(&mut self, op: Binary, a: Real, b: Real) -> Result<Real, Error> {
        let (a, b, measure) = match op {
            Binary::Mul | Binary::Div => self.factors(op, a, b)?,
            Binary::Pow => {
                if let Literal(_) = b.measure {
                    return Err(self
                        .error("an exponent cannot have a unit")
                        .with_help("a unit belongs to the number just before it; write `1e3 MeV`, not `10^3 MeV`"));
                }
                (a.node, b.node, self.raised(a, self.graph.as_constant(b.node))?)
            }
            Binary::Atan2 => {
                let (a, b, measure) = self.align(a, b)?;
                (a, b, if measure == Bare { Bare } else { Declared(Known::ONE) })
            }
            Binary::Add | Binary::Sub | Binary::Min | Binary::Max => self.align(a, b)?,
            Binary::Hypot | Binary::Fmod => self.align(a, b)?,
        };
        Ok(Real { node: self.graph.binary(op, a, b), measure })
    }

    /// The measure of `base` raised to a power, which is `None` if it is not a constant.
    pub fn raised(&self, base: Real, exponent: Option<f64>) -> Result<Measure, Error> {
        let unit = base.measure.unit().and_then(|unit| match unit {
            Known::ONE => Some(unit),
            _ => unit.power(exponent?),
        });
        Ok(match (base.measure, unit) {
            (Bare, _) => Bare,
            (Declared(_), Some(unit)) => Declared(unit),
            (Presumed(_), Some(unit)) => Presumed(unit),
            (Literal(_), Some(unit)) => Literal(unit),
            _ => self.settle(base).map(|_| Unknown)?,
        })
    }

    /// The argument of a function such as `sin` or `log`, and the measure of its result.
    pub fn argument(&self, value: Real) -> Result<Real, Error> {
        let measure = match value.measure {
            Bare => Bare,
            Literal(Known::ONE) => return Ok(Real { measure: Declared(Known::ONE), ..value }),
            Declared(unit) | Presumed(unit) if !unit.has_dimension() && unit != Known::ONE => {
                return Err(self
                    .error(format!("this function takes radians or a pure number, not {unit}"))
                    .with_help("divide the argument by `1 rad`"));
            }
            _ => Declared(Known::ONE),
        };
        Ok(Real { node: self.settle(value)?, measure })
    }

    /// The operands of a product or quotient, and the measure of the result.
    fn factors(&mut self, op: Binary, a: Real, b: Real) -> Result<(Node, Node, Measure), Error> {
        let sign = if op == Binary::Div { -1.0 } else { 1.0 };
        let (mut left, mut right) = match (a.measure, b.measure) {
            (Bare, Bare) => return Ok((a.node, b.node, Bare)),
            (Unknown, _) | (_, Unknown) => return Ok((self.settle(a)?, self.settle(b)?, Unknown)),
            (left, right) => (left.unit().unwrap_or(Known::ONE), right.unit().unwrap_or(Known::ONE)),
        };
        let alike = left.powers == right.powers;
        let (mut x, mut y) = (a.node, b.node);
        let kind: fn(Known) -> Measure = match (a.measure, b.measure) {
            // An angle stays a literal when it is scaled; a ratio such as GeV/MeV does not.
            (Literal(_), Bare) | (Bare, Literal(_)) => Literal,
            (Literal(_), other @ (Declared(_) | Presumed(_))) if alike => {
                (x, left) = (self.convert(x, right), right);
                if other == Declared(right) { Declared } else { Presumed }
            }
            (other @ (Declared(_) | Presumed(_)), Literal(_)) if alike => {
                (y, right) = (self.convert(y, left), left);
                if other == Declared(left) { Declared } else { Presumed }
            }
            (Literal(_), _) | (_, Literal(_)) => {
                (x, left) = (self.shift(x, left.decade.into()), left.base());
                (y, right) = (self.shift(y, right.decade.into()), right.base());
                |unit| if unit.has_dimension() { Literal(unit) } else { Declared(unit) }
            }
            _ if alike && left.has_dimension() && left != right => {
                return Err(self.mixed_scales(left, right));
            }
            (Declared(_), Declared(_)) => Declared,
            _ => Presumed,
        };
        let unit = right.power(sign).and_then(|right| left.times(right));
        match unit {
            Some(unit) => Ok((x, y, kind(unit))),
            None => Ok((self.settle(a)?, self.settle(b)?, Unknown)),
        }
    }

    /// A value in base units, in `unit`.
    fn convert(&mut self, node: Node, unit: Known) -> Node {
        self.shift(node, -i32::from(unit.decade))
    }

    /// `node` times a power of ten. A constant becomes what typing its digits would give.
    fn shift(&mut self, node: Node, decades: i32) -> Node {
        if decades == 0 {
            return node;
        }
        let constant = self.graph.as_constant(node);
        if let Some(shifted) = constant.and_then(|c| shift_decimal(&format!("{c:e}"), decades)) {
            return self.graph.constant(shifted);
        }
        let factor = self.graph.constant(shift_decimal("1", decades.abs()).unwrap_or(f64::NAN));
        self.graph.binary(if decades > 0 { Binary::Mul } else { Binary::Div }, node, factor)
    }

    /// Converting one side would go wrong wherever the user has already done so by hand.
    fn mixed_scales(&self, left: Known, right: Known) -> Error {
        let unit = if left == Known::ONE { right } else { left };
        self.error(format!("the units do not match: {} and {}", left.describe(), right.describe()))
            .with_help(format!("divide each by the same literal, as in `x / (1 {unit})`"))
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Unit, self.span.clone(), message)
    }
}
