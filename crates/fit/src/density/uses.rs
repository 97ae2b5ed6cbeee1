//! Which columns a node depends on.

use std::collections::HashMap;
use std::ops::{BitAnd, BitOr, Sub};

use hadrix_expr::{Graph, Input, Node, Op};

/// The graph's columns are the observables, from here the conditions, and from [`FIRST_PART`] stand-ins for parts.
pub(crate) const FIRST_CONDITION: u32 = 32;
pub(crate) const FIRST_PART: u32 = 1 << 30;

/// A set of observables, by their indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Set(u32);

impl Set {
    pub const EMPTY: Self = Self(0);

    pub fn first(count: usize) -> Self {
        (0..count).fold(Self::EMPTY, Self::with)
    }

    pub fn with(self, observable: usize) -> Self {
        Self(self.0 | 1 << observable)
    }

    pub fn contains(self, observable: usize) -> bool {
        self.0 >> observable & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..FIRST_CONDITION as usize).filter(move |&observable| self.contains(observable))
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Set {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    pub observables: Set,
    pub conditions: bool,
    pub parts: bool,
    pub scalars: bool,
}

impl Uses {
    /// For each node of a schedule.
    pub fn of_each(graph: &Graph, order: &[Node]) -> HashMap<Node, Self> {
        let mut all: HashMap<Node, Self> = HashMap::with_capacity(order.len());
        for &node in order {
            let none = Self::default();
            let uses = match graph.op(node) {
                Op::Input(Input::Scalar(_)) => Self { scalars: true, ..none },
                Op::Input(Input::Column(FIRST_PART..)) => Self { parts: true, ..none },
                Op::Input(Input::Column(FIRST_CONDITION..)) => Self { conditions: true, ..none },
                Op::Input(Input::Column(index)) => Self { observables: Set::EMPTY.with(index as usize), ..none },
                op => op.operands().map(|operand| all[&operand]).fold(none, |a, b| Self {
                    observables: a.observables | b.observables,
                    conditions: a.conditions | b.conditions,
                    parts: a.parts | b.parts,
                    scalars: a.scalars | b.scalars,
                }),
            };
            all.insert(node, uses);
        }
        all
    }

    pub fn of(graph: &Graph, node: Node) -> Self {
        Self::of_each(graph, &graph.schedule(&[node]))[&node]
    }

    /// Whether it uses no columns but these observables.
    pub fn is_within(self, observables: Set) -> bool {
        !self.conditions && !self.parts && (self.observables - observables).is_empty()
    }
}
