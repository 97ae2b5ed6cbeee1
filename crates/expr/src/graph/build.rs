//! Adds operations to a graph, folding constants and applying exact identities.
//!
//! Folding runs the interpreter's own kernels, so `log(x) == log(7.4)` holds at `x = 7.4`.

use super::{Binary, Comparison, Graph, Node, Op, Unary};
use crate::kernels::{self, Operand::Same, once};

impl Graph {
    /// `op(a)`.
    pub fn unary(&mut self, op: Unary, a: Node) -> Node {
        let a = self.real(a);
        if let Some(a) = self.as_constant(a) {
            return self.constant(once(|out| kernels::unary(op, out, Same(a))));
        }
        match (op, self.op(a)) {
            (Unary::Neg, Op::Unary(Unary::Neg, inner)) => inner,
            (Unary::Abs, Op::Unary(Unary::Abs, _)) => a,
            (Unary::Abs, Op::Unary(Unary::Neg, inner)) => self.unary(op, inner),
            _ => self.intern(Op::Unary(op, a)),
        }
    }

    /// `op(a, b)`.
    pub fn binary(&mut self, op: Binary, a: Node, b: Node) -> Node {
        let (a, b) = (self.real(a), self.real(b));
        if op == Binary::Pow
            && let Some(product) = self.small_power(a, b)
        {
            return product;
        }
        if let (Some(a), Some(b)) = (self.as_constant(a), self.as_constant(b)) {
            return self.constant(once(|out| kernels::binary(op, out, Same(a), Same(b))));
        }
        let commutes = matches!(op, Binary::Add | Binary::Mul);
        let key = |node| (self.as_constant(node).is_some(), node);
        let (a, b) = if commutes && key(a) > key(b) { (b, a) } else { (a, b) };
        self.identity(op, a, b).unwrap_or_else(|| self.intern(Op::Binary(op, a, b)))
    }

    /// Whether `a` and `b` stand in the relation `op`.
    pub fn compare(&mut self, op: Comparison, a: Node, b: Node) -> Node {
        let (a, b) = (self.real(a), self.real(b));
        if let (Some(a), Some(b)) = (self.as_constant(a), self.as_constant(b)) {
            return self.truth(once(|out| kernels::compare(op, out, Same(a), Same(b))) != 0.0);
        }
        self.intern(match op {
            Comparison::Greater => Op::Compare(Comparison::Less, b, a),
            Comparison::GreaterOrEqual => Op::Compare(Comparison::LessOrEqual, b, a),
            Comparison::Equal | Comparison::NotEqual => Op::Compare(op, a.min(b), a.max(b)),
            Comparison::Less | Comparison::LessOrEqual => Op::Compare(op, a, b),
        })
    }

    /// Makes a boolean of a real, such as a column of 0 and 1. Zero and NaN are false.
    pub fn nonzero(&mut self, a: Node) -> Node {
        if self.is_boolean(a) {
            return a;
        }
        let (magnitude, zero) = (self.unary(Unary::Abs, a), self.constant(0.0));
        self.compare(Comparison::Greater, magnitude, zero)
    }

    /// Whether bit `index` of the whole number `a` is set. NaN and infinities have no bits.
    pub(crate) fn bit(&mut self, a: Node, index: u8) -> Node {
        match self.as_constant(a) {
            Some(a) => self.truth(once(|out| kernels::bit(index, out, Same(a))) != 0.0),
            None => self.intern(Op::Bit(a, index)),
        }
    }

    /// `not a`. It never turns `<` into `>=`, since a NaN fails both.
    pub fn not(&mut self, a: Node) -> Node {
        let a = self.nonzero(a);
        match self.op(a) {
            Op::Truth(value) => self.truth(!value),
            Op::Not(inner) => inner,
            _ => self.intern(Op::Not(a)),
        }
    }

    /// `a and b`.
    pub fn and(&mut self, a: Node, b: Node) -> Node {
        self.logic(Op::And, false, a, b)
    }

    /// `a or b`.
    pub fn or(&mut self, a: Node, b: Node) -> Node {
        self.logic(Op::Or, true, a, b)
    }

    /// `a` where `condition` holds and `b` elsewhere. A NaN on the other side does no harm.
    pub fn select(&mut self, condition: Node, a: Node, b: Node) -> Node {
        let condition = self.nonzero(condition);
        let alike = self.is_boolean(a) == self.is_boolean(b);
        let (a, b) = if alike { (a, b) } else { (self.real(a), self.real(b)) };
        match self.op(condition) {
            _ if a == b => a,
            Op::Truth(true) => a,
            Op::Truth(false) => b,
            Op::Not(inner) => self.intern(Op::Select(inner, b, a)),
            _ => self.intern(Op::Select(condition, a, b)),
        }
    }

    /// The node itself if it is real, and otherwise 0 or 1.
    pub(crate) fn real(&mut self, a: Node) -> Node {
        if !self.is_boolean(a) {
            return a;
        }
        let (one, zero) = (self.constant(1.0), self.constant(0.0));
        self.select(a, one, zero)
    }

    /// `and` or `or`, where an operand equal to `decisive` settles the result.
    fn logic(&mut self, op: fn(Node, Node) -> Op, decisive: bool, a: Node, b: Node) -> Node {
        let (a, b) = (self.nonzero(a), self.nonzero(b));
        for (a, b) in [(a, b), (b, a)] {
            match self.op(a) {
                Op::Truth(value) => return if value == decisive { a } else { b },
                Op::Not(inner) if inner == b => return self.truth(decisive),
                _ => {}
            }
        }
        if a == b { a } else { self.intern(op(a.min(b), a.max(b))) }
    }

    fn small_power(&mut self, base: Node, exponent: Node) -> Option<Node> {
        let one = self.constant(1.0);
        Some(match self.as_constant(exponent)? {
            -1.0 => self.binary(Binary::Div, one, base),
            0.0 => one,
            1.0 => base,
            2.0 => self.binary(Binary::Mul, base, base),
            exponent @ (3.0 | 4.0) => {
                let square = self.binary(Binary::Mul, base, base);
                self.binary(Binary::Mul, square, if exponent == 3.0 { base } else { square })
            }
            _ => return None,
        })
    }

    /// A cheaper node with the same bits. A constant term or factor is in `b`.
    fn identity(&mut self, op: Binary, a: Node, b: Node) -> Option<Node> {
        Some(match (op, self.as_constant(b)) {
            (Binary::Mul | Binary::Div, Some(1.0)) => a,
            (Binary::Mul | Binary::Div, Some(-1.0)) => self.unary(Unary::Neg, a),
            // -0 + 0 is 0, so only the zero of the other sign may be dropped.
            (Binary::Add, Some(zero @ 0.0)) if zero.is_sign_negative() => a,
            (Binary::Sub, Some(zero @ 0.0)) if zero.is_sign_positive() => a,
            (Binary::Div, Some(divisor)) if has_exact_reciprocal(divisor) => {
                let reciprocal = self.constant(1.0 / divisor);
                self.binary(Binary::Mul, a, reciprocal)
            }
            (Binary::Min | Binary::Max, _) if a == b => a,
            _ => match (op, self.op(a), self.op(b)) {
                (Binary::Add, _, Op::Unary(Unary::Neg, b)) => self.binary(Binary::Sub, a, b),
                (Binary::Add, Op::Unary(Unary::Neg, a), _) => self.binary(Binary::Sub, b, a),
                (Binary::Sub, _, Op::Unary(Unary::Neg, b)) => self.binary(Binary::Add, a, b),
                _ => return None,
            },
        })
    }
}

/// Whether `value` is a power of two whose reciprocal both precisions can hold.
fn has_exact_reciprocal(value: f64) -> bool {
    value.to_bits() << 12 == 0 && (value as f32).is_normal() && (value.recip() as f32).is_normal()
}
