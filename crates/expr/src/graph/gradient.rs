//! Reverse-mode derivatives, as further nodes of the same graph.
//!
//! The textbook method sends a zero into the branch of an `if` that was not taken, where it
//! can meet an infinite or NaN slope and poison the sum. Here each adjoint carries the
//! condition under which it counts, and is replaced by zero only after the last product.

use std::collections::HashSet;
use std::f64::consts::{FRAC_2_SQRT_PI, LOG2_E, LOG10_E};

use super::Binary::{Add, Div, Mul, Sub};
use super::{Binary, Comparison, Graph, Node, Op, Unary};

/// The derivative of the output by one node: `value` where `guard` holds, and zero elsewhere.
#[derive(Clone, Copy)]
struct Adjoint {
    value: Node,
    guard: Node,
}

impl Graph {
    /// The partial derivatives of `output` by each of `variables`.
    ///
    /// A variable may be any real node, and is held independent of the others. Conditions,
    /// rounding and look-ups have slope zero, as has `abs` at zero. `if`, `min` and `max` take the
    /// slope of the side that they choose, whatever the other side holds. The results are
    /// ordinary nodes, so they can be differentiated again.
    ///
    /// ```
    /// use hadrix_expr::{Graph, Unary};
    ///
    /// let mut graph = Graph::new();
    /// let x = graph.scalar(0);
    /// let sine = graph.unary(Unary::Sin, x);
    /// assert_eq!(graph.gradient(sine, &[x]), [graph.unary(Unary::Cos, x)]);
    /// ```
    pub fn gradient(&mut self, output: Node, variables: &[Node]) -> Vec<Node> {
        let adjoints = self.adjoints(output, variables);
        let result = |adjoint: Option<Adjoint>| match adjoint {
            Some(adjoint) => self.masked(adjoint),
            None => self.constant(0.0),
        };
        adjoints.into_iter().map(result).collect()
    }

    /// Of each variable, unless it is zero everywhere.
    fn adjoints(&mut self, output: Node, variables: &[Node]) -> Vec<Option<Adjoint>> {
        let independent: HashSet<Node> = variables.iter().copied().collect();
        let order = self.schedule(&[output]);
        let mut active = vec![false; self.node_count()];
        for &node in &order {
            let op = self.op(node);
            active[node.0] = !self.is_boolean(node)
                && (independent.contains(&node) || (op.has_slope() && op.operands().any(|it| active[it.0])));
        }

        let mut adjoints: Vec<Option<Adjoint>> = vec![None; self.node_count()];
        if active[output.0] {
            adjoints[output.0] = Some(Adjoint { value: self.constant(1.0), guard: self.truth(true) });
        }
        for &node in order.iter().rev().filter(|node| !independent.contains(node)) {
            let Some(adjoint) = adjoints[node.0] else { continue };
            let shares = match self.op(node) {
                Op::Sum { level, count, body } => {
                    let mut reads = self.prerequisites(node);
                    reads.retain(|read| active[read.0]);
                    let slopes = self.adjoints(body, &reads).into_iter();
                    let shares = slopes.map(|slope| Some(self.through_sum(level, count, slope?, adjoint)));
                    reads.into_iter().zip(shares).collect::<Vec<_>>()
                }
                op => {
                    let operands = op.operands().enumerate().filter(|(_, operand)| active[operand.0]);
                    operands.map(|(position, operand)| (operand, self.share(node, position, adjoint))).collect()
                }
            };
            for (operand, share) in shares {
                adjoints[operand.0] = match (adjoints[operand.0], share) {
                    (Some(earlier), Some(share)) => Some(self.accumulate(earlier, share)),
                    (earlier, share) => earlier.or(share),
                };
            }
        }
        variables.iter().map(|variable| adjoints[variable.0]).collect()
    }

    /// What a sum passes on to a node that its body reads with this slope. The sum's own adjoint stays outside the
    /// new sum, which can therefore share its loop.
    fn through_sum(&mut self, level: u8, count: u32, slope: Adjoint, adjoint: Adjoint) -> Adjoint {
        let (term, guard) = if self.uses_index(slope.guard, level) {
            let (taken, zero) = (self.sum_at(level, count, slope.guard), self.constant(0.0));
            (self.masked(slope), self.compare(Comparison::Greater, taken, zero))
        } else {
            (slope.value, slope.guard)
        };
        let total = self.sum_at(level, count, term);
        Adjoint { value: self.binary(Mul, adjoint.value, total), guard: self.and(adjoint.guard, guard) }
    }

    fn masked(&mut self, adjoint: Adjoint) -> Node {
        let zero = self.constant(0.0);
        self.select(adjoint.guard, adjoint.value, zero)
    }

    fn accumulate(&mut self, a: Adjoint, b: Adjoint) -> Adjoint {
        if a.guard == b.guard {
            return Adjoint { value: self.binary(Add, a.value, b.value), guard: a.guard };
        }
        let (first, second) = (self.masked(a), self.masked(b));
        Adjoint { value: self.binary(Add, first, second), guard: self.or(a.guard, b.guard) }
    }

    /// What `node` passes on to its operand at `position`, unless that is zero everywhere.
    fn share(&mut self, node: Node, position: usize, adjoint: Adjoint) -> Option<Adjoint> {
        let value = match self.op(node) {
            Op::Unary(op, x) => self.through_unary(op, x, node, adjoint.value)?,
            Op::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
                let wins = if op == Binary::Min { Comparison::Less } else { Comparison::Greater };
                let a_wins = self.compare(wins, a, b);
                let a_is_nan = self.compare(Comparison::NotEqual, a, a);
                let takes_a = self.or(a_wins, a_is_nan);
                return Some(self.branch(adjoint, takes_a, position == 0));
            }
            Op::Binary(op, a, b) => self.through_binary(op, [a, b], position == 0, node, adjoint.value),
            Op::Select(condition, ..) => return Some(self.branch(adjoint, condition, position == 1)),
            Op::Constant(_) | Op::Truth(_) | Op::Input(_) | Op::Compare(..) => return None,
            Op::Lookup(..) | Op::Rank(..) | Op::Index(_) | Op::Sum { .. } => return None,
            Op::Bit(..) | Op::Not(_) | Op::And(..) | Op::Or(..) => return None,
        };
        Some(Adjoint { value, ..adjoint })
    }

    fn branch(&mut self, adjoint: Adjoint, condition: Node, taken_if: bool) -> Adjoint {
        let taken = if taken_if { condition } else { self.not(condition) };
        Adjoint { guard: self.and(adjoint.guard, taken), ..adjoint }
    }

    /// `seed` times the slope of `y = op(x)`.
    fn through_unary(&mut self, op: Unary, x: Node, y: Node, seed: Node) -> Option<Node> {
        let one = self.constant(1.0);
        let (apply, factor, scale) = match op {
            Unary::Floor | Unary::Ceil | Unary::Round | Unary::Hold => return None,
            Unary::Neg => (Mul, one, -1.0),
            Unary::Abs => (Mul, self.sign(x), 1.0),
            Unary::Sqrt => (Div, y, 0.5),
            Unary::Exp => (Mul, y, 1.0),
            Unary::Expm1 => (Mul, self.unary(Unary::Exp, x), 1.0),
            Unary::Log => (Div, x, 1.0),
            Unary::Log1p => (Div, self.binary(Add, one, x), 1.0),
            Unary::Log2 => (Div, x, LOG2_E),
            Unary::Log10 => (Div, x, LOG10_E),
            Unary::Sin => (Mul, self.unary(Unary::Cos, x), 1.0),
            Unary::Cos => (Mul, self.unary(Unary::Sin, x), -1.0),
            Unary::Tan => (Mul, self.one_plus_square(y), 1.0),
            Unary::Asin | Unary::Acos => {
                let square = self.difference_of_squares(one, x);
                (Div, self.unary(Unary::Sqrt, square), if op == Unary::Asin { 1.0 } else { -1.0 })
            }
            Unary::Atan => (Div, self.one_plus_square(x), 1.0),
            Unary::Sinh => (Mul, self.unary(Unary::Cosh, x), 1.0),
            Unary::Cosh => (Mul, self.unary(Unary::Sinh, x), 1.0),
            Unary::Tanh => {
                // 1 - y^2 would lose every digit in the tails.
                let cosh = self.unary(Unary::Cosh, x);
                (Div, self.binary(Mul, cosh, cosh), 1.0)
            }
            Unary::Asinh => (Div, self.binary(Binary::Hypot, x, one), 1.0),
            Unary::Acosh => (Div, self.unary(Unary::Sinh, y), 1.0),
            Unary::Atanh => (Div, self.difference_of_squares(one, x), 1.0),
            Unary::Erfcx => {
                let (product, offset) = (self.binary(Mul, x, y), self.constant(0.5 * FRAC_2_SQRT_PI));
                (Mul, self.binary(Sub, product, offset), 2.0)
            }
            Unary::Erf | Unary::Erfc => {
                let square = self.binary(Mul, x, x);
                let exponent = self.unary(Unary::Neg, square);
                let sign = if op == Unary::Erf { 1.0 } else { -1.0 };
                (Mul, self.unary(Unary::Exp, exponent), sign * FRAC_2_SQRT_PI)
            }
        };
        let scale = self.constant(scale);
        let seed = self.binary(Mul, seed, scale);
        Some(self.binary(apply, seed, factor))
    }

    /// `seed` times the slope of `y = op(a, b)`, by `a` if `first` and otherwise by `b`.
    fn through_binary(&mut self, op: Binary, [a, b]: [Node; 2], first: bool, y: Node, seed: Node) -> Node {
        let (this, other) = if first { (a, b) } else { (b, a) };
        let slope = match (op, first) {
            (Add | Binary::Min | Binary::Max, _) | (Sub | Binary::Fmod, true) => return seed,
            (Sub, false) => return self.unary(Unary::Neg, seed),
            (Mul, _) => other,
            (Div, true) => return self.binary(Div, seed, b),
            (Div, false) => {
                // The quotient is shared with the first operand's slope.
                let quotient = self.binary(Div, seed, b);
                let product = self.binary(Mul, quotient, y);
                return self.unary(Unary::Neg, product);
            }
            (Binary::Pow, true) => {
                let one = self.constant(1.0);
                let lower = self.binary(Sub, b, one);
                let power = self.binary(Binary::Pow, a, lower);
                let power = self.zero_where_zero(b, power);
                self.binary(Mul, b, power)
            }
            (Binary::Pow, false) => {
                let log = self.unary(Unary::Log, a);
                let log = self.zero_where_zero(a, log);
                self.binary(Mul, y, log)
            }
            (Binary::Atan2, _) => {
                let radius = self.binary(Binary::Hypot, a, b);
                let along = if first { other } else { self.unary(Unary::Neg, other) };
                let direction = self.binary(Div, along, radius);
                self.binary(Div, direction, radius)
            }
            (Binary::Hypot, _) => self.binary(Div, this, y),
            (Binary::Fmod, false) => {
                let removed = self.binary(Sub, y, a);
                let multiples = self.binary(Div, removed, b);
                self.unary(Unary::Round, multiples)
            }
        };
        self.binary(Mul, seed, slope)
    }

    /// `value`, or zero where `test` is zero: the limit of a power's slope there.
    fn zero_where_zero(&mut self, test: Node, value: Node) -> Node {
        let zero = self.constant(0.0);
        let is_zero = self.compare(Comparison::Equal, test, zero);
        self.select(is_zero, zero, value)
    }

    /// -1 or 1, or else the zero or NaN that `x` is.
    fn sign(&mut self, x: Node) -> Node {
        let [minus, zero, plus] = [-1.0, 0.0, 1.0].map(|value| self.constant(value));
        let negative = self.compare(Comparison::Less, x, zero);
        let positive = self.compare(Comparison::Greater, x, zero);
        // Rounding leaves zero and NaN as they are, and has no slope of its own.
        let neither = self.unary(Unary::Floor, x);
        let rest = self.select(negative, minus, neither);
        self.select(positive, plus, rest)
    }

    fn one_plus_square(&mut self, x: Node) -> Node {
        let (one, square) = (self.constant(1.0), self.binary(Mul, x, x));
        self.binary(Add, one, square)
    }

    /// `a^2 - b^2`, without cancellation.
    fn difference_of_squares(&mut self, a: Node, b: Node) -> Node {
        let (difference, sum) = (self.binary(Sub, a, b), self.binary(Add, a, b));
        self.binary(Mul, difference, sum)
    }
}
