//! The graph of operations, in which each distinct computation occurs once.

mod build;
mod gradient;
mod loops;
mod nest;
mod op;
mod rewrite;

use std::collections::HashMap;

pub(crate) use nest::{Item, Loop};
pub use op::{ArrayId, Binary, Comparison, Input, Op, Unary};
use smallvec::SmallVec;

use crate::Array;

/// A real or boolean value in a [`Graph`].
///
/// It means something only to the graph that made it, and to later clones of that graph.
/// Any other graph panics or takes it for a node of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(usize);

impl Node {
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Type {
    Real,
    Boolean,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    op: Op,
    ty: Type,
    /// Whether it depends on a column.
    per_row: bool,
    /// A bit for the level of each index that it depends on, and is not itself summed over.
    indices: u64,
    /// How many values are alive at once while it is computed, were nothing shared.
    pressure: u32,
}

/// A set of expressions that share their common parts.
///
/// Building the same operation twice gives the same [`Node`]. Constants are folded, and an
/// identity is applied only if it holds for every value, NaN, infinities and -0 included:
/// `x * 1` becomes `x`, but `x * 0` and `x - x` stay.
///
/// The building methods cannot fail: they take a boolean as 0 or 1 where they need a real,
/// and a real through [`Graph::nonzero`] where they need a boolean. Text is held to
/// stricter rules when it is [lowered](Graph::lower).
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Operands come before their users.
    entries: Vec<Entry>,
    known: HashMap<Op, Node>,
    arrays: Vec<Array>,
    array_ids: HashMap<Array, ArrayId>,
    /// The sums whose bodies are being built.
    open_loops: usize,
    /// Kept here because a scope can start one lowering inside another.
    pub(crate) lowering_depth: usize,
}

impl Graph {
    /// An empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// A real value for each row, from the column with this index.
    pub fn column(&mut self, index: u32) -> Node {
        self.intern(Op::Input(Input::Column(index)))
    }

    /// A real value that is the same for all rows of a call.
    pub fn scalar(&mut self, index: u32) -> Node {
        self.intern(Op::Input(Input::Scalar(index)))
    }

    /// A real constant.
    pub fn constant(&mut self, value: f64) -> Node {
        let value = if value.is_nan() { f64::NAN } else { value };
        self.intern(Op::Constant(value.to_bits()))
    }

    /// A boolean constant.
    pub fn truth(&mut self, value: bool) -> Node {
        self.intern(Op::Truth(value))
    }

    /// The value of a node that has folded to a constant; 0 or 1 for a boolean.
    pub fn as_constant(&self, node: Node) -> Option<f64> {
        match self.op(node) {
            Op::Constant(bits) => Some(f64::from_bits(bits)),
            Op::Truth(value) => Some(f64::from(value)),
            _ => None,
        }
    }

    /// Whether the node is a condition rather than a number.
    pub fn is_boolean(&self, node: Node) -> bool {
        self.entries[node.0].ty == Type::Boolean
    }

    /// Whether the node has one value for all rows: it depends on no column, nor on the index of a sum around it.
    pub fn is_uniform(&self, node: Node) -> bool {
        !self.entries[node.0].per_row && !self.is_open(node)
    }

    /// The columns and scalars that `outputs` depend on, each once.
    pub fn inputs(&self, outputs: &[Node]) -> Vec<Input> {
        let input = |node| match self.op(node) {
            Op::Input(input) => Some(input),
            _ => None,
        };
        self.schedule(outputs).into_iter().filter_map(input).collect()
    }

    /// What the node computes.
    #[doc(hidden)]
    pub fn op(&self, node: Node) -> Op {
        self.entries[node.0].op
    }

    /// How many nodes it has, used or not.
    #[doc(hidden)]
    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// The nodes that `outputs` need, operands first, in an order that keeps few alive at once.
    ///
    /// The body of a sum is its operand, so [open](Self::is_open) nodes are among them.
    #[doc(hidden)]
    pub fn schedule(&self, outputs: &[Node]) -> Vec<Node> {
        let mut order = Vec::new();
        // Operands come before their users, so nothing beyond the last output is met.
        let mut seen = vec![false; outputs.iter().max().map_or(0, |last| last.0 + 1)];
        let mut pending: Vec<_> = outputs.iter().rev().map(|&node| (node, false)).collect();
        while let Some((node, operands_done)) = pending.pop() {
            if operands_done {
                order.push(node);
            } else if !std::mem::replace(&mut seen[node.0], true) {
                pending.push((node, true));
                pending.extend(self.operands_by_pressure(node).into_iter().map(|operand| (operand, false)));
            }
        }
        order
    }

    /// The most demanding operand comes last, so that a stack takes it first (Sethi and Ullman's order).
    fn operands_by_pressure(&self, node: Node) -> SmallVec<[Node; 3]> {
        let mut operands = self.op(node).operand_list();
        operands.sort_by_key(|&operand| (self.entries[operand.0].pressure, operand));
        operands
    }

    fn intern(&mut self, op: Op) -> Node {
        if let Some(&node) = self.known.get(&op) {
            return node;
        }
        let ty = match op {
            Op::Constant(_) | Op::Input(_) | Op::Unary(..) | Op::Binary(..) => Type::Real,
            Op::Lookup(..) | Op::Rank(..) | Op::Index(_) | Op::Sum { .. } => Type::Real,
            Op::Truth(_) | Op::Compare(..) | Op::Bit(..) => Type::Boolean,
            Op::Not(_) | Op::And(..) | Op::Or(..) => Type::Boolean,
            Op::Select(_, a, _) => self.entries[a.0].ty,
        };
        let mut operands = op.operand_list();
        let per_row =
            matches!(op, Op::Input(Input::Column(_))) || operands.iter().any(|operand| self.entries[operand.0].per_row);
        let indices = match op {
            Op::Index(level) => 1 << level,
            Op::Sum { level, body, .. } => self.indices(body) & !(1 << level),
            _ => operands.iter().fold(0, |all, &operand| all | self.indices(operand)),
        };
        let pressure_of = |operand: &Node| self.entries[operand.0].pressure;
        operands.sort_by_key(pressure_of);
        let waiting = operands.iter().rev().zip(0..);
        let pressure = waiting.map(|(operand, held)| pressure_of(operand) + held).max();
        let node = Node(self.entries.len());
        self.entries.push(Entry { op, ty, per_row, indices, pressure: pressure.unwrap_or(1) });
        self.known.insert(op, node);
        node
    }
}
